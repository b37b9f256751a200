#include "server/storage/memory_storage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/local_storage.h"

// The scenes that are served never change, so it needs only its latest save.
typedef struct memory_room {
    lease lease; // First, so that a lease leads to its room.
    struct memory_room *next;
    char name[PROTO_MAX_ROOM_NAME + 1];
    bool open, touched;
    bool counted; // Towards max_rooms. Only the lease's holder changes it.
    const char *scene;
    byte_buffer saved;
    uint64_t save_number;
} memory_room;

typedef struct {
    local_storage local;
    pthread_mutex_t lock; // For the rest, and for the rooms.
    memory_room *first;
    size_t counted;
    uint64_t saves;
} memory_storage;

static memory_storage *lock(storage *storage) {
    memory_storage *memory = (memory_storage *)storage;
    pthread_mutex_lock(&memory->lock);
    return memory;
}

// The pointer to the room, or else the NULL at the end of the list.
static memory_room **find(memory_storage *memory, const char *name) {
    memory_room **at = &memory->first;
    while (*at && strcmp((*at)->name, name) != 0)
        at = &(*at)->next;
    return at;
}

static void forget(memory_storage *memory, memory_room **at) {
    memory_room *room = *at;
    *at = room->next;
    memory->counted -= room->counted;
    buffer_free(&room->saved);
    free(room);
}

static bool goes_first(const memory_room *a, const memory_room *b) {
    return a->touched != b->touched ? b->touched : a->save_number < b->save_number;
}

static void count_room(memory_storage *memory, memory_room *room) {
    if (room->counted)
        return;
    room->counted = true;
    if (++memory->counted <= memory->local.options.max_rooms)
        return;
    memory_room **victim = NULL;
    for (memory_room **at = &memory->first; *at; at = &(*at)->next)
        if (!(*at)->open && (!victim || goes_first(*at, *victim)))
            victim = at;
    if (victim) {
        LOG(LOG_WARNING, "room_forgotten", log_text("room", (*victim)->name));
        forget(memory, victim);
    }
}

static void open_room(storage *storage, const char *name, open_listener listener) {
    opened_room opened = {0};
    snprintf(opened.room, sizeof opened.room, "%s", name);
    memory_storage *memory = lock(storage);
    memory_room **at = find(memory, name);
    if (!*at) {
        *at = memory_zeroed(1, sizeof **at);
        (*at)->lease.until = INFINITY;
        memcpy((*at)->name, opened.room, sizeof opened.room);
    }
    (*at)->open = true;
    opened.lease = &(*at)->lease;
    copy_saved_room(&opened.saved, (*at)->saved);
    pthread_mutex_unlock(&memory->lock);
    listener.opened(&opened, listener.context);
}

static void add_event(storage *storage, lease *lease, const logged_event *event) {
    memory_room *room = (memory_room *)lease;
    if (!room->counted) {
        memory_storage *memory = lock(storage);
        count_room(memory, room);
        pthread_mutex_unlock(&memory->lock);
    }
    local_storage_add_event(storage, lease, event);
}

static void save_room(storage *storage, lease *lease, const room_update *update) {
    memory_room *room = (memory_room *)lease;
    memory_storage *memory = lock(storage);
    count_room(memory, room);
    room->scene = update->scene;
    room->touched = update->touched;
    room->save_number = ++memory->saves;
    copy_saved_room(&room->saved, update->saved);
    pthread_mutex_unlock(&memory->lock);
}

static void delete_room(storage *storage, lease *lease) {
    memory_room *room = (memory_room *)lease;
    memory_storage *memory = lock(storage);
    buffer_free(&room->saved);
    memory->counted -= room->counted;
    room->counted = false;
    pthread_mutex_unlock(&memory->lock);
}

static void close_room(storage *storage, lease *lease) {
    memory_room *room = (memory_room *)lease;
    memory_storage *memory = lock(storage);
    room->open = false;
    if (!room->saved.size)
        forget(memory, find(memory, room->name));
    pthread_mutex_unlock(&memory->lock);
}

static bool find_room(storage *storage, const char *name, const char *scene, byte_buffer *saved,
                      bool *awake, plain_fault *fault) {
    (void)fault;
    memory_storage *memory = lock(storage);
    const memory_room *room = *find(memory, name);
    if (room && (!scene || (room->scene && strcmp(room->scene, scene) == 0)))
        copy_saved_room(saved, room->saved);
    pthread_mutex_unlock(&memory->lock);
    *awake = false;
    return true;
}

static bool list_rooms(storage *storage, const room_query *query, plain_fault *fault) {
    (void)fault;
    memory_storage *memory = lock(storage);
    for (const memory_room *room = memory->first; room; room = room->next)
        if (room->saved.size && room_query_matches(query, room->name))
            query->visit(
                &(stored_room){.name = room->name, .scene = room->scene, .saved = room->saved},
                query->context);
    pthread_mutex_unlock(&memory->lock);
    return true;
}

static bool close_storage(storage *storage, failure *error) {
    memory_storage *memory = (memory_storage *)storage;
    bool written = local_storage_close(&memory->local, error);
    while (memory->first)
        forget(memory, &memory->first);
    free(memory);
    return written;
}

storage *memory_storage_open(storage_options options, failure *error) {
    memory_storage *memory = memory_zeroed(1, sizeof *memory);
    storage *storage = &memory->local.storage;
    *storage = (struct storage){.open_room = open_room,
                                .save_room = save_room,
                                .delete_room = delete_room,
                                .close_room = close_room,
                                .find_room = find_room,
                                .list_rooms = list_rooms,
                                .close = close_storage};
    pthread_mutex_init(&memory->lock, NULL);
    if (!local_storage_open(&memory->local, options, NULL, &(bool){false}, error)) {
        close_storage(storage, error);
        return NULL;
    }
    storage->add_event = add_event;
    return storage;
}
