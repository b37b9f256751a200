#include "server/room/changeover/changeover.h"

#include <string.h>

#include "server/room/broadcast.h"
#include "server/room/events.h"
#include "server/room/recorder.h"
#include "server/room/welcome.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "world/migration.h"

#define RETRY_SECONDS 5.0

enum { LOGGED_NAMES = 10 };

// ---- Orphans

// The log names only the first few.
static void report_list(room *room, list *orphans, bool restored, const command_source *source) {
    byte_buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < orphans->count; i++) {
        orphan *each = orphan_at(orphans, i);
        if (!restored && !each->is_new)
            continue;
        each->is_new = false;
        events_store_orphan(room, each, source);
        if (count++ < LOGGED_NAMES)
            memory_print(&names, count > 1 ? ", %s" : "%s", each->object.name);
    }
    memory_append(&names, "", 1);
    if (count)
        LOG(restored ? LOG_INFO : LOG_WARNING, restored ? "restored" : "orphaned",
            log_text("room", room->name), log_text("scene", room->contents.served->name),
            log_number("count", (double)count), log_text("names", (const char *)names.bytes));
    buffer_free(&names);
}

void changeover_report_orphans(room *room, const command_source *source) {
    room_orphans *orphans = &room->contents.orphans;
    report_list(room, &orphans->kept, false, source);
    report_list(room, &orphans->restored, true, source);
    orphans_free_list(&orphans->restored);
    if (orphans->dropped)
        LOG(LOG_WARNING, "orphans_dropped", log_text("room", room->name),
            log_number("count", (double)orphans->dropped));
    orphans->dropped = 0;
}

void changeover_forget_orphans(room *room, const room_event *event) {
    static const event_kind TOUCHES[] = {EVENT_GRAB, EVENT_MOVED, EVENT_REMOVED, EVENT_LOCKED,
                                         EVENT_UNLOCKED};
    room_orphans *orphans = &room->contents.orphans;
    if (!orphans->kept.count)
        return;
    if (strcmp(event->message.kind, names_event_kind(EVENT_RESET)) == 0)
        orphans_free(orphans);
    for (size_t i = 0; event->object_name && i < sizeof TOUCHES / sizeof *TOUCHES; i++)
        if (strcmp(event->message.kind, names_event_kind(TOUCHES[i])) == 0)
            orphans_forget_place(orphans, event->object_name);
}

// ---- Telling the clients

static void describe(const room_contents *contents, object_slot slot, byte_buffer *out) {
    proto_item item = snapshot_item(contents->world, contents->served, slot);
    item.now = (proto_object){.id = item.now.id};
    plain_put_item(out, &item);
    memory_require(!out->failed);
}

// Whether the other room lists the object under the same id, and alike but for where it is.
static bool is_in_both(const room_contents *one, object_slot slot, const room_contents *other) {
    object_slot same = world_object_slot(other->world, world_view_object(one->world, slot).id);
    if (!same)
        return false;
    byte_buffer first = {0}, second = {0};
    describe(one, slot, &first);
    describe(other, same, &second);
    bool alike = first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return alike;
}

static bool takes_events(const room_member *member) {
    return member->channel && !member->takes_welcomes;
}

// Tells those who get no new `welcome` of each object that `one` has and `other` lacks.
static void list_difference(room *room, event_kind kind, const room_contents *one,
                            const room_contents *other) {
    bool wanted = false;
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        wanted |= takes_events(member);
    for (object_slot slot = 1; wanted && slot <= world_object_count(one->world); slot++) {
        if (!world_view_object(one->world, slot).id || is_in_both(one, slot, other))
            continue;
        proto_item item = snapshot_item(one->world, one->served, slot);
        server_message message = {.kind = SERVER_EVENT,
                                  .event = {.kind = names_event_kind(kind),
                                            .tick = world_tick(one->world),
                                            .object = item.now.id,
                                            .item = kind == EVENT_ADDED ? &item : NULL}};
        broadcast_to_some(room, takes_events, &message);
    }
}

// Packed states are about the scene's origin and its solver, so they cannot go on with no welcome.
static void turn_away(room *room, room_member *member, double now) {
    broadcast_error(room->context, member->channel, ERROR_SCENE_CHANGED,
                    "the room's scene has changed; connect again and resume");
    roster_connect(member, NULL);
    member->lost_at = now;
    world_suspend(room->contents.world, member->id);
}

static void tell_clients(room *room, const room_contents *before, bool was_capturing, double now) {
    for (room_member *member = room->contents.users.first; member; member = member->next) {
        member->baseline = member->recorded_baseline = (delta_baseline){0};
        if (takes_events(member) && member->channel->packed)
            turn_away(room, member, now);
    }
    if (was_capturing)
        recorder_admit(room);
    list_difference(room, EVENT_REMOVED, before, &room->contents);
    list_difference(room, EVENT_ADDED, &room->contents, before);
    for (room_member *member = room->contents.users.first; member; member = member->next) {
        if (!member->channel || !member->takes_welcomes)
            continue;
        world_resume(room->contents.world, member->id);
        member->behind = true;
        welcome_send(room, member);
    }
}

// ---- The change

// All but the users are saved.
void changeover_begin(room *room, double now, byte_buffer *saved) {
    world_collect(room->contents.world);
    events_emit_world(room, NULL);
    room_contents bare = room->contents;
    bare.users = bare.absent = (roster){0};
    saved_room_write(&bare, (save_time){now, room->context->date_offset},
                     (save_kind){.final = true}, saved);
}

bool changeover_finish(room *room, room_contents *next, const failure *error,
                       const command_source *source, double now) {
    const served_scene *served = next->served;
    if (error || !migration_change_scene(room->contents.world, next->world)) {
        LOG(LOG_ERROR, "scene_change_failed", log_text("room", room->name),
            log_text("scene", served->name),
            log_text("message", error ? error->message : "no memory"));
        room_contents_free(next);
        room->next_changeover = now + RETRY_SECONDS;
        return false;
    }
    world_collect(room->contents.world);
    events_emit_world(room, source);
    // Each file of a recording is of one scene.
    bool was_capturing = room->capture.builder.handle;
    if (was_capturing)
        recorder_close(room, RECORDING_CONTINUED);

    room_contents before = room->contents;
    next->users = before.users;
    next->absent = before.absent;
    before.users = before.absent = (roster){0};
    for (room_member *member = next->absent.first; member; member = member->next)
        member->stance.edited = true;
    room->contents = *next;
    welcome_forget(room);
    room->first_tick = world_tick(next->world) + 1;
    room->kept = true;
    tell_clients(room, &before, was_capturing, now);
    room_contents_free(&before);

    events_emit_scene(room, source);
    LOG(LOG_INFO, "scene_changed", log_text("room", room->name), log_text("scene", served->name),
        log_text("version", served->version), log_text("subject", source ? source->subject : NULL));
    changeover_report_orphans(room, source);
    world_collect(room->contents.world);
    events_emit_world(room, source);
    return true;
}

bool changeover_run(room *room, const served_scene *served, const command_source *source,
                    double now) {
    byte_buffer saved = {0};
    changeover_begin(room, now, &saved);
    room_contents next = {.served = served};
    failure error;
    bool restored =
        saved_room_read(&saved, NULL, (save_time){now, room->context->date_offset}, &next, &error);
    buffer_free(&saved);
    return changeover_finish(room, &next, restored ? NULL : &error, source, now);
}

static const served_scene *acquire_newer(const room *room, double now) {
    return now < room->next_changeover ? NULL : catalog_acquire_newer(room->contents.served);
}

bool changeover_is_due(const room *room, double now) {
    const served_scene *newer = acquire_newer(room, now);
    served_scene_release(newer);
    return newer;
}

bool changeover_follow(room *room, double now) {
    const served_scene *newer = acquire_newer(room, now);
    if (newer)
        changeover_run(room, newer, NULL, now);
    return newer;
}
