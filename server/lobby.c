#include "server/lobby.h"

#include <string.h>

#include "server/log.h"

void lobby_free(lobby *rooms) {
    for (size_t i = 0; i < rooms->count; i++)
        room_free(rooms->rooms[i].place);
    rooms->count = rooms->awake = 0;
    buffer_free(&rooms->context.scratch);
}

static void swap(lobby_entry *a, lobby_entry *b) {
    lobby_entry first = *a;
    *a = *b;
    *b = first;
}

static bool goes_first(const lobby_entry *a, const lobby_entry *b) {
    if (room_touched(a->place) != room_touched(b->place))
        return !room_touched(a->place);
    return a->slept_at < b->slept_at;
}

// Claims a place in the server's count of rooms, if need be from a sleeping one.
static bool make_space(lobby *rooms) {
    size_t count = atomic_load(rooms->server_rooms);
    while (count < LIMIT_ROOMS)
        if (atomic_compare_exchange_weak(rooms->server_rooms, &count, count + 1))
            return true;
    if (rooms->awake == rooms->count)
        return false;

    lobby_entry *victim = &rooms->rooms[rooms->awake];
    for (size_t i = rooms->awake + 1; i < rooms->count; i++)
        if (goes_first(&rooms->rooms[i], victim))
            victim = &rooms->rooms[i];
    log_line("room %s: forgotten, since there are %d rooms", room_name(victim->place), LIMIT_ROOMS);
    room_free(victim->place);
    *victim = rooms->rooms[--rooms->count];
    return true;
}

// Returns NULL, after telling the client why, if there can be no such room.
static lobby_entry *create_room(lobby *rooms, channel *link, const join_mail *request) {
    courier *post = rooms->context.to_io;
    const catalog_entry *setting = catalog_find(rooms->scenes, request->scene);
    if (!setting) {
        courier_error(post, link, ERROR_UNKNOWN_SCENE, "this server has no scene named \"%s\"",
                      request->scene);
        return NULL;
    }
    if (!make_space(rooms)) {
        courier_error(post, link, ERROR_TOO_MANY_ROOMS, "the server is at its limit of %d rooms",
                      LIMIT_ROOMS);
        return NULL;
    }
    room *place = room_create(&rooms->context, request->room, setting);
    if (!place) {
        atomic_fetch_sub(rooms->server_rooms, 1);
        courier_error(post, link, ERROR_NO_MEMORY, "the server has no memory for another room");
        return NULL;
    }
    rooms->rooms[rooms->count] = (lobby_entry){.place = place};
    return &rooms->rooms[rooms->count++];
}

static void join(lobby *rooms, channel *link, const join_mail *request, double now) {
    lobby_entry *entry = NULL;
    for (size_t i = 0; i < rooms->count && !entry; i++)
        if (strcmp(room_name(rooms->rooms[i].place), request->room) == 0)
            entry = &rooms->rooms[i];
    if (!entry)
        entry = create_room(rooms, link, request);
    if (!entry)
        return;
    room_join(entry->place, link, request, now);
    if (entry >= &rooms->rooms[rooms->awake])
        swap(entry, &rooms->rooms[rooms->awake++]);
}

void lobby_deliver(lobby *rooms, const mail *letter, double now) {
    channel *link = letter->channel;
    if (letter->kind == MAIL_JOIN)
        join(rooms, link, (const join_mail *)letter->payload, now);
    else if (link->member)
        room_deliver(letter, now);
    if (letter->kind == MAIL_PART)
        courier_add(rooms->context.to_io, link->io_thread, MAIL_RELEASE, link, 0);
}

void lobby_tick(lobby *rooms, double now) {
    for (size_t i = rooms->awake; i-- > 0;) {
        lobby_entry *entry = &rooms->rooms[i];
        if (!room_tick(entry->place, now)) {
            entry->slept_at = now;
            swap(entry, &rooms->rooms[--rooms->awake]);
        }
    }
}
