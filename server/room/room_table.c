#include "server/room/room_table.h"

#include <stdio.h>
#include <string.h>

#include "server/room/changeover/changeover.h"
#include "server/runtime/log.h"

// Returns where `entry` now is.
static room_entry *swap(room_entry *entry, room_entry *other) {
    room_entry first = *entry;
    *entry = *other;
    *other = first;
    return other;
}

room_entry *room_table_find(room_table *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->rooms[i].opened.room, name) == 0)
            return &table->rooms[i];
    return NULL;
}

// ---- Opening

static void explain(error_code refusal, plain_fault *fault) {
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

static void mail_opened(const opened_room *opened, void *mailbox) {
    mailbox_post(mailbox, MAIL_OPENED, NULL, opened, sizeof *opened);
}

static bool count_another(room_table *table) {
    for (size_t count = *table->open_rooms; count < table->most_rooms;)
        if (atomic_compare_exchange_weak(table->open_rooms, &count, count + 1))
            return true;
    return false;
}

room_entry *room_table_open(room_table *table, const char *name, plain_fault *fault) {
    storage *storage = table->context.storage;
    if (storage->shared && table->context.draining) {
        explain(ERROR_SHUTDOWN, fault);
        return NULL;
    }
    if (!count_another(table)) {
        fault_set(fault, ERROR_TOO_MANY_ROOMS, "the server is at its limit of %zu rooms",
                  table->most_rooms);
        return NULL;
    }
    room_entry *entry = &table->rooms[table->count++];
    *entry = (room_entry){.opening = true};
    snprintf(entry->opened.room, sizeof entry->opened.room, "%s", name);
    storage->open_room(storage, name, (open_listener){mail_opened, table->mailbox});
    return entry;
}

static room *make_room(room_table *table, const opened_room *opened, const char *scene_name,
                       double now, plain_fault *fault) {
    room *room = NULL;
    failure error;
    if (opened->refusal) {
        explain(opened->refusal, fault);
    } else if (!opened->saved.size) {
        const served_scene *served = catalog_acquire(table->scenes, scene_name);
        if (!served)
            fault_set(fault, ERROR_UNKNOWN_SCENE, "the scene has been deleted, or does not load");
        else if (room = room_create(&table->context, opened->room, opened->lease, served, now),
                 !room)
            fault_set(fault, ERROR_NO_MEMORY, "the server has no memory for another room");
    } else if (room = room_restore(&table->context, opened, table->scenes, now, &error), !room) {
        LOG(LOG_ERROR, "room_unreadable", log_text("room", opened->room),
            log_text("message", error.message));
        explain(ERROR_STORAGE, fault);
    }
    return room;
}

room_entry *room_table_add(room_table *table, room_entry *entry, room *room) {
    entry->room = room;
    entry->saved_bytes = entry->opened.saved.size;
    buffer_free(&entry->opened.saved);
    saved_room_skip_ids(&room->contents, entry->opened.silent_owners);
    return swap(entry, &table->rooms[table->awake++]);
}

room *room_table_wake(room_table *table, room_entry *entry, const char *scene_name, double now,
                      plain_fault *fault) {
    if (!entry->room) {
        room *made = make_room(table, &entry->opened, scene_name, now, fault);
        if (!made)
            return NULL;
        entry = room_table_add(table, entry, made);
    }
    if (!room_is_running(entry->room, now)) {
        fault_set(fault, ERROR_UNAVAILABLE, ROOM_PAUSED);
        return NULL;
    }
    changeover_follow(entry->room, now);
    return entry->room;
}

// ---- Saving and closing

static void save(room_table *table, room_entry *entry, bool final, double now) {
    room_context *context = &table->context;
    save_summary summary = room_save(entry->room, final, now, &context->scratch);
    room_update update = {.scene = room_scene(entry->room),
                          .saved = context->scratch,
                          .users = entry->room->contents.users.count,
                          .touched = summary.touched,
                          .changed = final || summary.content_hash != entry->content_hash};
    context->storage->save_room(context->storage, entry->opened.lease, &update);
    entry->content_hash = summary.content_hash;
    entry->saved_at = now;
    entry->saved_bytes = context->scratch.size;
}

void room_table_save(room_table *table, room_entry *entry, double now) {
    if (table->context.storage->durable)
        save(table, entry, false, now);
}

room_entry *room_table_sleep(room_table *table, room_entry *entry, double now) {
    if (room_was_used(entry->room))
        save(table, entry, true, now);
    room_announce_move(entry->room);
    room_free(entry->room);
    entry->room = NULL;
    return swap(entry, &table->rooms[--table->awake]);
}

void room_table_delete(room_table *table, room_entry *entry, double now) {
    if (entry->room)
        entry = room_table_sleep(table, entry, now);
    LOG(LOG_INFO, "room_deleted", log_text("room", entry->opened.room));
    buffer_free(&entry->opened.saved);
    entry->opened.refusal = ERROR_NONE;
    entry->opened.silent_owners = 0;
    entry->content_hash = 0;
    table->context.storage->delete_room(table->context.storage, entry->opened.lease);
}

void room_table_close(room_table *table, room_entry *entry) {
    if (!entry || entry->room || entry->opening)
        return;
    if (entry->opened.lease)
        table->context.storage->close_room(table->context.storage, entry->opened.lease);
    buffer_free(&entry->opened.saved);
    *entry = table->rooms[--table->count];
    atomic_fetch_sub(table->open_rooms, 1);
}
