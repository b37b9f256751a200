#include "server/room/room_table.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/room_lease.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

// A cluster writes a still room this often too, so that a kill takes back little of its tick.
#define REWRITE_SECONDS 0.7

static void swap(lobby_entry *a, lobby_entry *b) {
    lobby_entry first = *a;
    *a = *b;
    *b = first;
}

lobby_entry *entries_find(lobby *rooms, const char *name) {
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

void entries_tidy(lobby *rooms, lobby_entry *entry) {
    if (!entry || entry->place || entry->parked ||
        (entry->record.size && !entries_are_stored(rooms)))
        return;
    if (entry->held)
        courier_copy(rooms->to_warden, 0, MAIL_KEEP, NULL,
                     &(keep_mail){.held = entry->held, .releases = true}, sizeof(keep_mail));
    remove_entry(rooms, entry);
    atomic_fetch_sub(rooms->server_rooms, 1);
}

void entries_free(lobby *rooms) {
    while (rooms->count)
        remove_entry(rooms, rooms->rooms);
}

// ---- Saving

// Events go with the record that shows their outcome, so that after a crash the two agree.
static void send_to_warden(lobby *rooms, lobby_entry *entry, const byte_buffer *record,
                           bool touched) {
    byte_buffer *events = &entry->place->unsaved_events;
    keep_mail *news = courier_add(rooms->to_warden, 0, MAIL_KEEP, NULL,
                                  sizeof *news + record->size + events->size);
    *news = (keep_mail){.held = entry->held,
                        .scene = room_scene(entry->place),
                        .users = room_user_count(entry->place),
                        .touched = touched,
                        .record_size = record->size,
                        .events_size = events->size};
    memcpy(news->bytes, record->bytes, record->size);
    if (events->size)
        memcpy(news->bytes + record->size, events->bytes, events->size);
    buffer_free(events);
}

static void save(lobby *rooms, lobby_entry *entry, bool final, double now) {
    byte_buffer *record = entries_are_stored(rooms) ? &rooms->context.scratch : &entry->record;
    record_summary summary = room_record(entry->place, final, now, record);
    bool is_new = final || summary.gist != entry->saved.gist;
    if (rooms->to_warden && (is_new || entry->place->unsaved_events.size ||
                             now - entry->written_at >= REWRITE_SECONDS)) {
        entry->written_at = now;
        send_to_warden(rooms, entry, record, summary.touched);
    } else if (rooms->keeper && is_new) {
        store_row row = {
            .scene = room_scene(entry->place), .touched = summary.touched, .record = *record};
        memcpy(row.room, entry->name, sizeof row.room);
        archive_save(rooms->keeper, &row);
    }
    entry->saved = summary;
    entry->saved_at = now;
}

void entries_save(lobby *rooms, lobby_entry *entry, double now) {
    save(rooms, entry, false, now);
}

// Returns where the entry now is.
static lobby_entry *put_to_sleep(lobby *rooms, lobby_entry *entry, double now) {
    if (room_was_used(entry->place))
        save(rooms, entry, true, now);
    tenure_end(entry->place);
    entry->scene = room_scene(entry->place);
    room_free(entry->place);
    entry->place = NULL;
    swap(entry, &rooms->rooms[--rooms->awake]);
    return &rooms->rooms[rooms->awake];
}

void entries_put_away(lobby *rooms, lobby_entry *entry, double now) {
    entries_tidy(rooms, put_to_sleep(rooms, entry, now));
}

void entries_delete(lobby *rooms, lobby_entry *entry, double now) {
    if (entry->place)
        entry = put_to_sleep(rooms, entry, now);
    LOG(LOG_INFO, "room_deleted", log_text("room", entry->name));
    buffer_free(&entry->record);
    entry->saved = (record_summary){0};
    entry->silent_owners = 0;
    if (entry->held) {
        courier_copy(rooms->to_warden, 0, MAIL_KEEP, NULL,
                     &(keep_mail){.held = entry->held, .deletes = true}, sizeof(keep_mail));
    } else if (rooms->keeper) {
        store_row row = {.deletes = true};
        memcpy(row.room, entry->name, sizeof row.room);
        archive_save(rooms->keeper, &row);
    }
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
    if (entries_are_stored(rooms) || rooms->awake == rooms->count)
        return false;

    lobby_entry *victim = &rooms->rooms[rooms->awake];
    for (size_t i = rooms->awake + 1; i < rooms->count; i++)
        if (goes_first(&rooms->rooms[i], victim))
            victim = &rooms->rooms[i];
    LOG(LOG_WARNING, "room_forgotten", log_text("room", victim->name));
    remove_entry(rooms, victim);
    return true;
}

static void claim(lobby *rooms, const lobby_entry *entry, bool withdrawn) {
    claim_mail wish = {.room_thread = rooms->room_thread, .withdrawn = withdrawn};
    memcpy(wish.room, entry->name, sizeof wish.room);
    courier_copy(rooms->to_warden, 0, MAIL_CLAIM, NULL, &wish, sizeof wish);
}

static void load(lobby *rooms, lobby_entry *entry) {
    entry->parked = memory_zeroed(1, sizeof *entry->parked);
    if (rooms->keeper)
        archive_load(rooms->keeper, entry->name, rooms->room_thread);
    else
        claim(rooms, entry, false);
}

void entries_withdraw(lobby *rooms, const byte_buffer *parked) {
    for (size_t i = rooms->awake; i < rooms->count; i++)
        if (rooms->rooms[i].parked == parked)
            claim(rooms, &rooms->rooms[i], true);
}

lobby_entry *entries_add(lobby *rooms, const char *name, plain_fault *fault) {
    if (rooms->to_warden && rooms->context.draining) {
        entries_explain(ERROR_SHUTDOWN, fault);
        return NULL;
    }
    if (!make_space(rooms)) {
        fault_set(fault, ERROR_TOO_MANY_ROOMS, "the server is at its limit of %zu rooms",
                  rooms->most_rooms);
        return NULL;
    }
    lobby_entry *entry = &rooms->rooms[rooms->count++];
    *entry = (lobby_entry){0};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    if (entries_are_stored(rooms))
        load(rooms, entry);
    return entry;
}

void entries_explain(error_code refusal, plain_fault *fault) {
    const char *why = "the server's store can take no more rooms";
    if (refusal == ERROR_STORAGE)
        why = "the room's saved state cannot be read; the server's log says why, and deleting the "
              "room through the API frees its name";
    else if (refusal == ERROR_SHUTDOWN)
        why = "the server is about to stop";
    else if (refusal == ERROR_UNAVAILABLE)
        why = "the server could not get the room's lease: Redis does not answer, or the node that "
              "has the room has not let it go";
    fault_set(fault, refusal, "%s", why);
}

room *entries_wake(lobby *rooms, lobby_entry *entry, const char *scene_name, double now,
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
            entries_explain(ERROR_STORAGE, fault);
        }
    } else {
        place =
            room_create(&rooms->context, entry->name, catalog_find(rooms->scenes, scene_name), now);
        if (!place)
            fault_set(fault, ERROR_NO_MEMORY, "the server has no memory for another room");
    }
    if (place) {
        buffer_free(&entry->record);
        place->held = entry->held;
        record_skip_ids(&place->parts, entry->silent_owners);
        entry->place = place;
        swap(entry, &rooms->rooms[rooms->awake++]);
    }
    return place;
}
