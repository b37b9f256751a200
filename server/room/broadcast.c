#include "server/room/broadcast.h"

#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/event_log.h"

enum { KEEP_SCRATCH_BYTES = 128 << 10 };

// The bytes last until the next call.
static const byte_buffer *encode(room *room, const server_message *message) {
    byte_buffer *scratch = &room->context->scratch;
    memory_recycle(scratch, KEEP_SCRATCH_BYTES);
    plain_encode_server(scratch, message);
    memory_require(!scratch->failed);
    return scratch;
}

void broadcast_send(room *room, const room_member *member, const server_message *message) {
    if (!member->channel)
        return;
    const byte_buffer *encoded = encode(room, message);
    batcher_copy(room->context->to_io, member->channel->io_thread, MAIL_MESSAGE, member->channel,
                 encoded->bytes, encoded->size);
}

void broadcast_to_all(room *room, const room_member *except, const server_message *message) {
    const byte_buffer *encoded = encode(room, message);
    shared_message *shared = shared_message_create(encoded->bytes, encoded->size);
    for (const room_member *user = room->state.users.first; user; user = user->next)
        if (user != except && user->channel)
            batcher_copy(room->context->to_io, user->channel->io_thread, MAIL_SHARED, user->channel,
                         &(shared_mail){shared_message_retain(shared)}, sizeof(shared_mail));
    shared_message_release(shared);
}

proto_item broadcast_item(const room *room, uint32_t slot) {
    const room_state *state = &room->state;
    object_info_view known = world_view_info(state->world, slot);
    proto_item listed = state->served->items[known.source];
    listed.like = known.spawned ? listed.name : NULL;
    listed.name = known.name;
    listed.now = snapshot_object(state->world, state->served->scene, slot);
    listed.locked = listed.joint.locked = world_view_object(state->world, slot).locked;
    return listed;
}

// Whom and what an event is about, for the names in the log. Any may be NULL.
typedef struct {
    const room_member *user;
    const char *object_name;
    const command_source *by;
    const room_member *holder; // Of the object.
} parties;

static flood_cause cause_of(const room *room, parties about) {
    if (about.by)
        return (flood_cause){room->name, about.by->subject, about.by->user, -INFINITY};
    const room_member *member = about.user ? about.user : about.holder;
    return member ? (flood_cause){room->name, member->subject, member->id, member->joined_at}
                  : (flood_cause){.room = room->name};
}

static void log_event(room *room, const proto_event *event, parties about) {
    room_context *context = room->context;
    logged_event entry = {
        .room = room->name,
        .numbers = {[FIELD_DATE] = (int64_t)((context->date_offset + context->now) * 1000),
                    [FIELD_TICK] = (int64_t)event->tick,
                    [FIELD_USER] = event->user,
                    [FIELD_OBJECT] = event->object,
                    [FIELD_BY] = event->by},
        .texts = {[FIELD_KIND] = event->kind,
                  [FIELD_USER_NAME] = about.user ? about.user->name : NULL,
                  [FIELD_SUBJECT] = about.user ? about.user->subject : NULL,
                  [FIELD_ROLE] = event->has_role ? names_of_roles[event->role] : NULL,
                  [FIELD_HAND] = event->has_hand ? names_of_hands[event->hand] : NULL,
                  [FIELD_OBJECT_NAME] = about.object_name,
                  [FIELD_NAME] = event->name,
                  [FIELD_REASON] = event->reason,
                  [FIELD_BY_NAME] = about.by ? about.by->name : NULL,
                  [FIELD_BY_SUBJECT] = about.by ? about.by->subject : NULL},
        .in_flood = flood_charge(&context->floods, cause_of(room, about), context->now)};
    size_t size = logged_event_packed_size(&entry);
    logged_event_pack(&entry, room->held
                                  ? memory_extend(&room->unsaved_events, size)
                                  : batcher_add(context->to_clerk, 0, MAIL_EVENT, NULL, size));
}

static void announce(room *room, const room_member *except, proto_event event, parties about) {
    event.tick = world_tick(room->state.world);
    event.by = about.by ? about.by->user : 0;
    broadcast_to_all(room, except, &(server_message){.kind = SERVER_EVENT, .event = event});
    if (room->context->to_clerk)
        log_event(room, &event, about);
    if (room->capture.builder.handle) {
        event.solver = (proto_value){0};
        block_builder_add_event(
            &room->capture.builder, room->stepped,
            encode(room, &(server_message){.kind = SERVER_EVENT, .event = event}));
    }
}

// Unlike roster_find it finds those who are leaving, whose last events these may be.
static const room_member *find_user(const room *room, uint32_t id) {
    const room_member *member = id ? room->state.users.first : NULL;
    while (member && member->id != id)
        member = member->next;
    return member;
}

static bool is_edit(const step_event *event) {
    event_kind kind = event->kind;
    return event->object && (kind == EVENT_ADDED || kind == EVENT_REMOVED || kind == EVENT_MOVED ||
                             kind == EVENT_LOCKED || kind == EVENT_UNLOCKED);
}

static void announce_step_event(room *room, const step_event *happened, const command_source *by) {
    const scene *scene = room->state.served->scene;
    proto_event event = {.kind = names_event_kind(happened->kind),
                         .reason = names_event_reason(happened->reason),
                         .user = happened->user,
                         .object = happened->object,
                         .name = happened->zone ? scene_zone_name(scene, happened->zone)
                                                : scene_socket_name(scene, happened->socket),
                         .has_hand = happened->user && happened->object,
                         .hand = happened->hand};
    uint8_t edit[WORLD_EDIT_BYTES];
    if (is_edit(happened))
        event.solver =
            (proto_value){edit, world_write_edit(room->state.world, happened->slot, edit)};
    proto_item added;
    if (happened->kind == EVENT_ADDED) {
        added = broadcast_item(room, happened->slot);
        event.item = &added;
    }
    parties about = {.user = find_user(room, happened->user), .by = by};
    if (happened->object) {
        about.object_name = world_view_info(room->state.world, happened->slot).name;
        about.holder = find_user(room, world_view_object(room->state.world, happened->slot).holder);
    }
    announce(room, NULL, event, about);
}

void broadcast_events(room *room, const command_source *by) {
    size_t count = 0;
    const step_event *events = world_events(room->state.world, &count);
    for (size_t i = 0; i < count; i++)
        announce_step_event(room, &events[i], by);
}

void broadcast_join(room *room, const room_member *member, const char *reason) {
    proto_event event = {.kind = "join",
                         .reason = reason,
                         .user = member->id,
                         .name = member->name,
                         .has_role = true,
                         .role = member->role};
    announce(room, member, event, (parties){.user = member});
}

void broadcast_leave(room *room, const room_member *member, const command_source *by) {
    proto_event event = {
        .kind = "leave", .user = member->id, .name = member->name, .reason = member->leaving};
    announce(room, member, event, (parties){.user = member, .by = by});
    broadcast_log_user("leave", member, member->leaving);
}

void broadcast_recording(room *room, const char *kind, const char *reason,
                         const command_source *by) {
    proto_event event = {.kind = kind, .name = room->state.recording.text, .reason = reason};
    announce(room, NULL, event, (parties){.by = by});
}

void broadcast_log_user(const char *event, const room_member *member, const char *reason) {
    LOG(LOG_INFO, event, log_text("room", member->room->name), log_number("user", member->id),
        log_text("reason", reason));
}
