#include "server/room/room_table.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/room_lease.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

// A cluster writes a still room this often too, so that a kill takes back little of its tick.
#define REWRITE_SECONDS 0.7

static void swap(room_entry *a, room_entry *b) {
    room_entry first = *a;
    *a = *b;
    *b = first;
}

room_entry *room_table_find(room_manager *manager, const char *name) {
    for (size_t i = 0; i < manager->count; i++)
        if (strcmp(manager->rooms[i].name, name) == 0)
            return &manager->rooms[i];
    return NULL;
}

// For one that is not awake. Its place in the server's count is the caller's.
static void remove_entry(room_manager *manager, room_entry *entry) {
    buffer_free(&entry->record);
    *entry = manager->rooms[--manager->count];
}

void room_table_tidy(room_manager *manager, room_entry *entry) {
    if (!entry || entry->room || entry->parked ||
        (entry->record.size && !room_table_are_stored(manager)))
        return;
    if (entry->held)
        batcher_copy(manager->to_warden, 0, MAIL_KEEP, NULL,
                     &(keep_mail){.held = entry->held, .releases = true}, sizeof(keep_mail));
    remove_entry(manager, entry);
    atomic_fetch_sub(manager->server_rooms, 1);
}

void room_table_free(room_manager *manager) {
    while (manager->count)
        remove_entry(manager, manager->rooms);
}

// ---- Saving

// Events go with the record that shows their outcome, so that after a crash the two agree.
static void send_to_warden(room_manager *manager, room_entry *entry, const byte_buffer *record,
                           bool touched) {
    byte_buffer *events = &entry->room->unsaved_events;
    keep_mail *news = batcher_add(manager->to_warden, 0, MAIL_KEEP, NULL,
                                  sizeof *news + record->size + events->size);
    *news = (keep_mail){.held = entry->held,
                        .scene = room_scene(entry->room),
                        .users = room_user_count(entry->room),
                        .touched = touched,
                        .saved_room_size = record->size,
                        .events_size = events->size};
    memcpy(news->bytes, record->bytes, record->size);
    if (events->size)
        memcpy(news->bytes + record->size, events->bytes, events->size);
    buffer_free(events);
}

static void save(room_manager *manager, room_entry *entry, bool final, double now) {
    byte_buffer *record =
        room_table_are_stored(manager) ? &manager->context.scratch : &entry->record;
    save_summary summary = room_save(entry->room, final, now, record);
    bool is_new = final || summary.content_hash != entry->saved.content_hash;
    if (manager->to_warden && (is_new || entry->room->unsaved_events.size ||
                               now - entry->written_at >= REWRITE_SECONDS)) {
        entry->written_at = now;
        send_to_warden(manager, entry, record, summary.touched);
    } else if (manager->keeper && is_new) {
        store_row row = {
            .scene = room_scene(entry->room), .touched = summary.touched, .record = *record};
        memcpy(row.room, entry->name, sizeof row.room);
        sqlite_store_save(manager->keeper, &row);
    }
    entry->saved = summary;
    entry->saved_at = now;
}

void room_table_save(room_manager *manager, room_entry *entry, double now) {
    save(manager, entry, false, now);
}

// Returns where the entry now is.
static room_entry *put_to_sleep(room_manager *manager, room_entry *entry, double now) {
    if (room_was_used(entry->room))
        save(manager, entry, true, now);
    room_lease_end(entry->room);
    entry->scene = room_scene(entry->room);
    room_free(entry->room);
    entry->room = NULL;
    swap(entry, &manager->rooms[--manager->awake]);
    return &manager->rooms[manager->awake];
}

void room_table_put_away(room_manager *manager, room_entry *entry, double now) {
    room_table_tidy(manager, put_to_sleep(manager, entry, now));
}

void room_table_delete(room_manager *manager, room_entry *entry, double now) {
    if (entry->room)
        entry = put_to_sleep(manager, entry, now);
    LOG(LOG_INFO, "room_deleted", log_text("room", entry->name));
    buffer_free(&entry->record);
    entry->saved = (save_summary){0};
    entry->silent_owners = 0;
    if (entry->held) {
        batcher_copy(manager->to_warden, 0, MAIL_KEEP, NULL,
                     &(keep_mail){.held = entry->held, .deletes = true}, sizeof(keep_mail));
    } else if (manager->keeper) {
        store_row row = {.deletes = true};
        memcpy(row.room, entry->name, sizeof row.room);
        sqlite_store_save(manager->keeper, &row);
    }
}

// ---- Waking

static bool goes_first(const room_entry *a, const room_entry *b) {
    if (a->saved.touched != b->saved.touched)
        return !a->saved.touched;
    return a->saved_at < b->saved_at;
}

// Claims a place in the server's count of rooms, if need be from one that was put away.
static bool make_space(room_manager *manager) {
    size_t count = atomic_load(manager->server_rooms);
    while (count < manager->most_rooms)
        if (atomic_compare_exchange_weak(manager->server_rooms, &count, count + 1))
            return true;
    if (room_table_are_stored(manager) || manager->awake == manager->count)
        return false;

    room_entry *victim = &manager->rooms[manager->awake];
    for (size_t i = manager->awake + 1; i < manager->count; i++)
        if (goes_first(&manager->rooms[i], victim))
            victim = &manager->rooms[i];
    LOG(LOG_WARNING, "room_forgotten", log_text("room", victim->name));
    remove_entry(manager, victim);
    return true;
}

static void claim(room_manager *manager, const room_entry *entry, bool withdrawn) {
    claim_mail wish = {.room_thread = manager->room_thread, .withdrawn = withdrawn};
    memcpy(wish.room, entry->name, sizeof wish.room);
    batcher_copy(manager->to_warden, 0, MAIL_CLAIM, NULL, &wish, sizeof wish);
}

static void load(room_manager *manager, room_entry *entry) {
    entry->parked = memory_zeroed(1, sizeof *entry->parked);
    if (manager->keeper)
        sqlite_store_load(manager->keeper, entry->name, manager->room_thread);
    else
        claim(manager, entry, false);
}

void room_table_withdraw(room_manager *manager, const byte_buffer *parked) {
    for (size_t i = manager->awake; i < manager->count; i++)
        if (manager->rooms[i].parked == parked)
            claim(manager, &manager->rooms[i], true);
}

room_entry *room_table_add(room_manager *manager, const char *name, plain_fault *fault) {
    if (manager->to_warden && manager->context.draining) {
        room_table_explain(ERROR_SHUTDOWN, fault);
        return NULL;
    }
    if (!make_space(manager)) {
        fault_set(fault, ERROR_TOO_MANY_ROOMS, "the server is at its limit of %zu rooms",
                  manager->most_rooms);
        return NULL;
    }
    room_entry *entry = &manager->rooms[manager->count++];
    *entry = (room_entry){0};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    if (room_table_are_stored(manager))
        load(manager, entry);
    return entry;
}

void room_table_explain(error_code refusal, plain_fault *fault) {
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

room *room_table_wake(room_manager *manager, room_entry *entry, const char *scene_name, double now,
                      plain_fault *fault) {
    room *room = entry->room;
    if (room)
        return room;
    failure error;
    if (entry->record.size) {
        room = room_restore(&manager->context, entry->name, &entry->record, manager->scenes, now,
                            &error);
        if (!room) {
            LOG(LOG_ERROR, "room_unreadable", log_text("room", entry->name),
                log_text("message", error.message));
            room_table_explain(ERROR_STORAGE, fault);
        }
    } else {
        room = room_create(&manager->context, entry->name,
                           catalog_find(manager->scenes, scene_name), now);
        if (!room)
            fault_set(fault, ERROR_NO_MEMORY, "the server has no memory for another room");
    }
    if (room) {
        buffer_free(&entry->record);
        room->held = entry->held;
        saved_room_skip_ids(&room->state, entry->silent_owners);
        entry->room = room;
        swap(entry, &manager->rooms[manager->awake++]);
    }
    return room;
}
