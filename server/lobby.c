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
    entry->scene = room_scene(entry->place);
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

// ---- Waking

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

// With an archive, the new entry waits for its record.
static lobby_entry *add_entry(lobby *rooms, const char *name, plain_fault *fault) {
    if (!make_space(rooms)) {
        fault_set(fault, ERROR_TOO_MANY_ROOMS, "the server is at its limit of %zu rooms",
                  rooms->most_rooms);
        return NULL;
    }
    lobby_entry *entry = &rooms->rooms[rooms->count++];
    *entry = (lobby_entry){0};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    if (rooms->keeper) {
        entry->parked = memory_zeroed(1, sizeof *entry->parked);
        archive_load(rooms->keeper, entry->name, rooms->room_thread);
    }
    return entry;
}

static bool exists(const lobby_entry *entry) {
    return entry && (entry->place || entry->record.size);
}

static void explain_load(error_code refusal, plain_fault *fault) {
    fault_set(fault, refusal, "%s",
              refusal == ERROR_STORAGE
                  ? "the room's saved state cannot be read; the server's log says why"
                  : "the server's store can take no more rooms");
}

// The entry's room: as it is, from its record, or else new on a scene that is served. The entry
// may move.
static room *wake(lobby *rooms, lobby_entry *entry, const char *scene_name, double now,
                  plain_fault *fault) {
    room *place = entry->place;
    if (place)
        return place;
    failure error;
    if (entry->record.size) {
        place =
            room_restore(&rooms->context, entry->name, &entry->record, rooms->scenes, now, &error);
        if (!place) {
            LOG(LOG_ERROR, "room_unreadable", log_text("room", entry->name),
                log_text("message", error.message));
            explain_load(ERROR_STORAGE, fault);
        }
    } else {
        place =
            room_create(&rooms->context, entry->name, catalog_find(rooms->scenes, scene_name), now);
        if (!place)
            fault_set(fault, ERROR_NO_MEMORY, "the server has no memory for another room");
    }
    if (place) {
        buffer_free(&entry->record);
        entry->place = place;
        swap(entry, &rooms->rooms[rooms->awake++]);
    }
    return place;
}

// ---- Joining

static void refuse(lobby *rooms, channel *link, const plain_fault *fault) {
    courier_error(rooms->context.to_io, link, fault->code, "%s", fault->message);
}

// If not, it tells the client why.
static bool may_create(lobby *rooms, channel *link, const join_mail *request) {
    if (!room_may_admit(&rooms->context, link, request))
        return false;
    if (catalog_find(rooms->scenes, request->scene))
        return true;
    courier_error(rooms->context.to_io, link, ERROR_UNKNOWN_SCENE,
                  "this server has no scene named \"%s\"", request->scene);
    return false;
}

static void enter(lobby *rooms, lobby_entry *entry, channel *link, const join_mail *request,
                  double now) {
    if (!exists(entry) && !may_create(rooms, link, request))
        return;
    plain_fault fault;
    room *place = wake(rooms, entry, request->scene, now, &fault);
    if (place)
        room_join(place, link, request, now);
    else
        refuse(rooms, link, &fault);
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
    // Before any room gives way to it.
    if (!entry && !rooms->keeper && !may_create(rooms, letter->channel, request))
        return;
    plain_fault fault;
    entry = entry ? entry : add_entry(rooms, request->room, &fault);
    if (!entry) {
        refuse(rooms, letter->channel, &fault);
    } else if (entry->parked) {
        letter->channel->parked = entry->parked;
        park(rooms, letter);
    } else {
        enter(rooms, entry, letter->channel, request, now);
        tidy(rooms, find(rooms, request->room));
    }
}

// ---- Errands. One whose room is not here goes on without it, and the clerk sees to the rest.

static void list_rooms(const lobby *rooms, listing *page) {
    for (const lobby_entry *entry = rooms->rooms; entry < rooms->rooms + rooms->count; entry++) {
        if (entry->place)
            listing_offer(page, entry->name, room_scene(entry->place),
                          room_user_count(entry->place), true);
        else if (entry->record.size)
            listing_offer(page, entry->name, entry->scene, 0, false);
    }
}

static bool may_create_for(const lobby *rooms, errand *job) {
    if (job->kind != ERRAND_CREATE)
        return false;
    if (rooms->context.draining)
        return fault_set(&job->fault, ERROR_SHUTDOWN, "the server is about to stop");
    return !rooms->context.shed || fault_set(&job->fault, ERROR_OVERLOADED,
                                             "the server has no processor time for another room");
}

static void change_room(lobby *rooms, lobby_entry *entry, errand *job, double now) {
    job->archive_asked = true;
    job->created = !exists(entry);
    if (job->created && !may_create_for(rooms, job))
        return;
    room *place = wake(rooms, entry, job->scene, now, &job->fault);
    if (place)
        room_attend(place, job);
}

static void attend(lobby *rooms, const mail *letter, double now) {
    errand *job = errand_in(letter);
    lobby_entry *entry = find(rooms, job->room);
    if (job->kind == ERRAND_ROOMS) {
        list_rooms(rooms, &job->page);
    } else if (job->kind == ERRAND_CREATE || job->kind == ERRAND_COMMAND) {
        if (!entry && (rooms->keeper || may_create_for(rooms, job)))
            entry = add_entry(rooms, job->room, &job->fault);
        if (entry && entry->parked) {
            mailbox_keep(entry->parked, letter);
            return;
        }
        if (entry)
            change_room(rooms, entry, job, now);
        tidy(rooms, find(rooms, job->room));
    } else if (entry && entry->place) {
        room_attend(entry->place, job);
    } else if (exists(entry)) {
        errand_find_record(job, &entry->record);
    }
    errand_send(rooms->context.to_clerk, 0, job);
}

// ---- Mail

static void finish_loading(lobby *rooms, const loaded_mail *loaded, double now) {
    lobby_entry *entry = find(rooms, loaded->room);
    byte_buffer *parked = entry->parked;
    entry->parked = NULL;
    if (loaded->size)
        memcpy(memory_extend(&entry->record, loaded->size), loaded->record, loaded->size);
    plain_fault fault;
    explain_load(loaded->refusal, &fault);
    for (const mail *letter = NULL; (letter = mailbox_next(parked, letter));) {
        channel *link = letter->channel;
        link->parked = NULL;
        if (letter->kind == MAIL_ERRAND) {
            errand *job = errand_in(letter);
            if (fault.code)
                job->fault = fault;
            else
                change_room(rooms, find(rooms, loaded->room), job, now);
            errand_send(rooms->context.to_clerk, 0, job);
        } else if (letter->kind != MAIL_JOIN) {
            lobby_deliver(rooms, letter, now);
        } else if (fault.code) {
            refuse(rooms, link, &fault);
        } else {
            enter(rooms, find(rooms, loaded->room), link, (const join_mail *)letter->payload, now);
        }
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
    } else if (letter->kind == MAIL_ERRAND) {
        attend(rooms, letter, now);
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
