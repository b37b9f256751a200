#include "server/storage/room_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

void room_list_offer(room_list *page, const char *name, listed_room room) {
    if (strcmp(name, page->after) <= 0 || (*page->only && strcmp(name, page->only) != 0))
        return;
    listed_room *added = memory_extend(&page->rooms, sizeof *added);
    *added = room;
    added->order = page->rooms.size;
    snprintf(added->name, sizeof added->name, "%s", name);
}

static int compare(const void *a, const void *b) {
    const listed_room *first = a;
    const listed_room *second = b;
    int by_name = strcmp(first->name, second->name);
    return by_name ? by_name : (first->order > second->order) - (first->order < second->order);
}

size_t room_list_sort(room_list *page) {
    listed_room *rooms = (listed_room *)page->rooms.bytes;
    size_t count = page->rooms.size / sizeof *rooms;
    if (count)
        qsort(rooms, count, sizeof *rooms, compare);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || strcmp(rooms[i].name, rooms[kept - 1].name) != 0)
            rooms[kept++] = rooms[i];
    page->rooms.size = kept * sizeof *rooms;
    return kept;
}
