#include "server/lobby.h"

#include <stdlib.h>
#include <string.h>

#include "server/log.h"
#include "server/memory.h"

// With the archive's own delay, this keeps the store well within a second of the room.
#define SAVE_SECONDS 0.25

static void swap(lobby_entry *a, lobby_entry *b) {
    lobby_entry first = *a;
    *a = *b;
    *b = first;
}

static lobby_entry *find(lobby *rooms, const char *name) {
    for (size_t i = 0; i < rooms->count; i++)
        if (strcmp(rooms->rooms[i].name, name) == 0)
            return &rooms->rooms[i];
    return NULL;
}

// For one that is not awake. Its place in the server's count is the caller's.
static void remove_entry(lobby *rooms, lobby_entry *entry) {
    buffer_free(&entry->record);
    *entry = rooms->rooms[--rooms->count];
}

// Drops an entry that has nothing left in it.
static void tidy(lobby *rooms, lobby_entry *entry) {
    if (!entry || entry->place || entry->parked || (entry->record.size && !rooms->keeper))
        return;
    remove_entry(rooms, entry);
    atomic_fetch_sub(rooms->server_rooms, 1);
}

// ---- Saving

static void save(lobby *rooms, lobby_entry *entry, bool final, double now) {
    byte_buffer *record = rooms->keeper ? &rooms->context.scratch : &entry->record;
    record_summary summary = room_record(entry->place, final, now, record);
    if (rooms->keeper && (final || summary.gist != entry->saved.gist)) {
        store_row row = {
            .scene = room_scene(entry->place), .touched = summary.touched, .record = *record};
        memcpy(row.room, entry->name, sizeof row.room);
        archive_save(rooms->keeper, &row);
    }
    entry->saved = summary;
    entry->saved_at = now;
}

static void put_away(lobby *rooms, lobby_entry *entry, double now) {
    if (room_was_used(entry->place))
        save(rooms, entry, true, now);
    room_free(entry->place);
    entry->place = NULL;
    swap(entry, &rooms->rooms[--rooms->awake]);
    tidy(rooms, &rooms->rooms[rooms->awake]);
}

void lobby_close(lobby *rooms, double now) {
    while (rooms->awake)
        put_away(rooms, rooms->rooms, now);
    while (rooms->count)
        remove_entry(rooms, rooms->rooms);
    buffer_free(&rooms->context.scratch);
}

// ---- Joining

static bool goes_first(const lobby_entry *a, const lobby_entry *b) {
    if (a->saved.touched != b->saved.touched)
        return !a->saved.touched;
    return a->saved_at < b->saved_at;
}

// Claims a place in the server's count of rooms, if need be from one that was put away.
static bool make_space(lobby *rooms) {
    size_t count = atomic_load(rooms->server_rooms);
    while (count < rooms->most_rooms)
        if (atomic_compare_exchange_weak(rooms->server_rooms, &count, count + 1))
            return true;
    if (rooms->keeper || rooms->awake == rooms->count)
        return false;

    lobby_entry *victim = &rooms->rooms[rooms->awake];
    for (size_t i = rooms->awake + 1; i < rooms->count; i++)
        if (goes_first(&rooms->rooms[i], victim))
            victim = &rooms->rooms[i];
    LOG(LOG_WARNING, "room_forgotten", log_text("room", victim->name));
    remove_entry(rooms, victim);
    return true;
}

// Each function from here on that refuses a client tells them why.
static bool may_create(lobby *rooms, channel *link, const join_mail *request) {
    if (!room_may_admit(&rooms->context, link, request))
        return false;
    if (catalog_find(rooms->scenes, request->scene))
        return true;
    courier_error(rooms->context.to_io, link, ERROR_UNKNOWN_SCENE,
                  "this server has no scene named \"%s\"", request->scene);
    return false;
}

static lobby_entry *add_entry(lobby *rooms, channel *link, const join_mail *request) {
    if (!rooms->keeper && !may_create(rooms, link, request)) // Before any room gives way to it.
        return NULL;
    if (!make_space(rooms)) {
        courier_error(rooms->context.to_io, link, ERROR_TOO_MANY_ROOMS,
                      "the server is at its limit of %zu rooms", rooms->most_rooms);
        return NULL;
    }
    lobby_entry *entry = &rooms->rooms[rooms->count++];
    *entry = (lobby_entry){0};
    memcpy(entry->name, request->room, sizeof entry->name);
    if (rooms->keeper) {
        entry->parked = memory_zeroed(1, sizeof *entry->parked);
        archive_load(rooms->keeper, entry->name, rooms->room_thread);
    }
    return entry;
}

static void refuse_unreadable(lobby *rooms, channel *link) {
    courier_error(rooms->context.to_io, link, ERROR_STORAGE,
                  "the room's saved state cannot be read; the server's log says why");
}

static room *wake(lobby *rooms, lobby_entry *entry, channel *link, const join_mail *request,
                  double now) {
    room *place = NULL;
    failure error;
    if (entry->record.size) {
        place =
            room_restore(&rooms->context, entry->name, &entry->record, rooms->scenes, now, &error);
        if (!place) {
            LOG(LOG_ERROR, "room_unreadable", log_text("room", entry->name),
                log_text("message", error.message));
            refuse_unreadable(rooms, link);
        }
    } else if (may_create(rooms, link, request)) {
        place = room_create(&rooms->context, entry->name,
                            catalog_find(rooms->scenes, request->scene), now);
        if (!place)
            courier_error(rooms->context.to_io, link, ERROR_NO_MEMORY,
                          "the server has no memory for another room");
    }
    if (place) {
        buffer_free(&entry->record);
        entry->place = place;
        swap(entry, &rooms->rooms[rooms->awake++]);
    }
    return place;
}

static void enter(lobby *rooms, lobby_entry *entry, channel *link, const join_mail *request,
                  double now) {
    room *place = entry->place ? entry->place : wake(rooms, entry, link, request, now);
    if (place)
        room_join(place, link, request, now);
}

// A client need not wait for `welcome`, so all that it sends waits with its `hello`.
static void park(lobby *rooms, const mail *letter) {
    channel *link = letter->channel;
    bool fitted = link->parked_bytes <= LIMIT_PARKED_BYTES;
    link->parked_bytes += sizeof *letter + letter->size;
    if (fitted || letter->kind == MAIL_PART)
        mailbox_keep(link->parked, letter);
    if (fitted && link->parked_bytes > LIMIT_PARKED_BYTES)
        courier_error(rooms->context.to_io, link, ERROR_FLOODED,
                      "more than %d bytes are waiting for the room to load", LIMIT_PARKED_BYTES);
}

static void join(lobby *rooms, const mail *letter, double now) {
    const join_mail *request = (const join_mail *)letter->payload;
    lobby_entry *entry = find(rooms, request->room);
    if (!entry)
        entry = add_entry(rooms, letter->channel, request);
    if (entry && entry->parked) {
        letter->channel->parked = entry->parked;
        park(rooms, letter);
    } else if (entry) {
        enter(rooms, entry, letter->channel, request, now);
        tidy(rooms, find(rooms, request->room));
    }
}

static void finish_loading(lobby *rooms, const loaded_mail *loaded, double now) {
    lobby_entry *entry = find(rooms, loaded->room);
    byte_buffer *parked = entry->parked;
    entry->parked = NULL;
    if (loaded->size)
        memcpy(memory_extend(&entry->record, loaded->size), loaded->record, loaded->size);
    for (const mail *letter = NULL; (letter = mailbox_next(parked, letter));) {
        channel *link = letter->channel;
        link->parked = NULL;
        if (letter->kind != MAIL_JOIN)
            lobby_deliver(rooms, letter, now);
        else if (loaded->refusal == ERROR_STORAGE)
            refuse_unreadable(rooms, link);
        else if (loaded->refusal)
            courier_error(rooms->context.to_io, link, loaded->refusal,
                          "the server's store can take no more rooms");
        else
            enter(rooms, find(rooms, loaded->room), link, (const join_mail *)letter->payload, now);
    }
    buffer_free(parked);
    free(parked);
    tidy(rooms, find(rooms, loaded->room));
}

void lobby_deliver(lobby *rooms, const mail *letter, double now) {
    channel *link = letter->channel;
    if (letter->kind == MAIL_LOADED) {
        finish_loading(rooms, (const loaded_mail *)letter->payload, now);
    } else if (letter->kind == MAIL_JOIN) {
        join(rooms, letter, now);
    } else if (link->parked) {
        park(rooms, letter);
    } else {
        if (link->member)
            room_deliver(letter, now);
        if (letter->kind == MAIL_PART)
            courier_add(rooms->context.to_io, link->io_thread, MAIL_RELEASE, link, 0);
    }
}

void lobby_tick(lobby *rooms, double now) {
    room_context *context = &rooms->context;
    context->connected = context->lost = 0;
    for (size_t i = rooms->awake; i-- > 0;) {
        lobby_entry *entry = &rooms->rooms[i];
        if (!room_tick(entry->place, now))
            put_away(rooms, entry, now);
        else if (rooms->keeper && now - entry->saved_at >= SAVE_SECONDS)
            save(rooms, entry, false, now);
    }
    tallies_set(context->own, TALLY_USERS, context->connected);
    tallies_set(context->own, TALLY_LOST_USERS, context->lost);
    tallies_set(context->own, TALLY_ROOMS, rooms->awake);
}
