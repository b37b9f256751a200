#include "server/room/events.h"

#include <math.h>

#include "server/runtime/log.h"

static void emit(room *room, room_event event) {
    event.message.tick = world_tick(room->contents.world);
    event.message.by = event.source ? event.source->user : 0;
    room_note_sent(room, room->contents.users.count, 0);
    for (room_listener *const *listener = room->listeners; *listener; listener++)
        (*listener)(room, &event);
}

// Unlike roster_find it finds those who are leaving, whose last events these may be.
static const room_member *find_user(const room *room, user_id id) {
    const room_member *member = id ? room->contents.users.first : NULL;
    while (member && member->id != id)
        member = member->next;
    return member;
}

static bool is_edit(const step_event *event) {
    event_kind kind = event->kind;
    return event->object && (kind == EVENT_ADDED || kind == EVENT_REMOVED || kind == EVENT_MOVED ||
                             kind == EVENT_LOCKED || kind == EVENT_UNLOCKED);
}

// The scene's word for the end that a joint has come to, or NULL.
static const char *label_of(const room *room, const step_event *event) {
    if (event->kind != EVENT_STOP || (event->reason != REASON_MIN && event->reason != REASON_MAX))
        return NULL;
    size_t source = world_view_info(room->contents.world, event->slot).source;
    return room->contents.served->items[source].joint.labels[event->reason == REASON_MAX];
}

static void emit_step_event(room *room, const step_event *happened, const command_source *source) {
    const world *world = room->contents.world;
    const scene *scene = room->contents.served->scene;
    room_event event = {.message = {.kind = names_event_kind(happened->kind),
                                    .reason = names_event_reason(happened->reason),
                                    .label = label_of(room, happened),
                                    .user = happened->user,
                                    .object = happened->object,
                                    .name = happened->zone
                                                ? scene_zone_name(scene, happened->zone)
                                                : scene_socket_name(scene, happened->socket),
                                    .has_hand = happened->user && happened->object,
                                    .hand = happened->hand},
                        .member = find_user(room, happened->user),
                        .source = source};
    uint8_t edit[WORLD_EDIT_BYTES];
    if (is_edit(happened))
        event.message.solver = (proto_value){edit, world_write_edit(world, happened->slot, edit)};
    if (happened->layer) {
        event.message.name = scene_layer_name(scene, happened->layer);
        event.message.solver = (proto_value){edit, world_write_layers(world, edit)};
    }
    proto_item added;
    if (happened->kind == EVENT_ADDED) {
        added = snapshot_item(world, room->contents.served, happened->slot);
        event.message.item = &added;
    }
    if (happened->object) {
        event.object_name = world_view_info(world, happened->slot).name;
        event.holder = find_user(room, world_view_object(world, happened->slot).holder);
    }
    emit(room, event);
}

void events_emit_world(room *room, const command_source *source) {
    size_t count = 0;
    const step_event *events = world_events(room->contents.world, &count);
    for (size_t i = 0; i < count; i++)
        emit_step_event(room, &events[i], source);
}

void events_emit_join(room *room, const room_member *member, const char *reason) {
    proto_event message = {.kind = "join",
                           .reason = reason,
                           .user = member->id,
                           .name = member->name,
                           .has_role = true,
                           .role = member->role};
    emit(room, (room_event){message, .member = member, .unaware = member});
}

void events_emit_leave(room *room, const room_member *member, const command_source *source) {
    proto_event message = {
        .kind = "leave", .user = member->id, .name = member->name, .reason = member->leaving};
    emit(room, (room_event){message, .member = member, .source = source});
    LOG(LOG_INFO, "leave", log_text("room", room->name), log_number("user", member->id),
        log_text("reason", member->leaving));
}

void events_emit_recording(room *room, const char *kind, const char *reason,
                           const command_source *source) {
    proto_event message = {.kind = kind, .name = room->contents.recording.text, .reason = reason};
    emit(room, (room_event){message, .source = source});
}

void events_emit_scene(room *room, const command_source *source) {
    proto_event message = {.kind = "scene_changed", .name = room->contents.served->name};
    emit(room, (room_event){message, .source = source});
}

// ---- The event log

// The scene's id for the nearest thing that moves by itself, of an object and what carries it.
static uint32_t machine_behind(const room *room, object_id id) {
    const world *world = room->contents.world;
    for (object_slot slot; id && (slot = world_object_slot(world, id));
         id = world_view_object(world, slot).carrier) {
        size_t source = world_view_info(world, slot).source;
        const proto_item *item = &room->contents.served->items[source];
        if (proto_item_is_powered(item) || item->joint.has_spring)
            return (uint32_t)source + 1;
    }
    return 0;
}

static flood_cause cause_of(const room *room, const room_event *event) {
    if (event->source)
        return (flood_cause){room->name, event->source->subject, event->source->user,
                             .joined_at = -INFINITY};
    const room_member *member = event->member ? event->member : event->holder;
    return member
               ? (flood_cause){room->name, member->subject, member->id,
                               .joined_at = member->joined_at}
               : (flood_cause){room->name, .machine = machine_behind(room, event->message.object)};
}

void events_store(room *room, const room_event *event) {
    room_context *context = room->context;
    const proto_event *message = &event->message;
    logged_event logged = {
        .room = room->name,
        .numbers = {[FIELD_DATE] = (int64_t)((context->date_offset + context->now) * 1000),
                    [FIELD_TICK] = (int64_t)message->tick,
                    [FIELD_USER] = message->user,
                    [FIELD_OBJECT] = message->object,
                    [FIELD_BY] = message->by},
        .texts = {[FIELD_KIND] = message->kind,
                  [FIELD_USER_NAME] = event->member ? event->member->name : NULL,
                  [FIELD_SUBJECT] = event->member ? event->member->subject : NULL,
                  [FIELD_ROLE] = message->has_role ? names_of_roles[message->role] : NULL,
                  [FIELD_HAND] = message->has_hand ? names_of_hands[message->hand] : NULL,
                  [FIELD_OBJECT_NAME] = event->object_name,
                  [FIELD_NAME] = message->name,
                  [FIELD_REASON] = message->reason,
                  [FIELD_LABEL] = message->label,
                  [FIELD_BY_NAME] = event->source ? event->source->name : NULL,
                  [FIELD_BY_SUBJECT] = event->source ? event->source->subject : NULL},
        .in_flood = flood_charge(&context->floods, cause_of(room, event), context->now)};
    context->storage->add_event(context->storage, room->lease, &logged);
}

void events_store_orphan(room *room, const orphan *orphan, const command_source *source) {
    const saved_object *object = &orphan->object;
    proto_event message = {.kind = object->orphaned ? "orphaned" : "restored",
                           .reason = object->orphaned ? orphan_reasons[object->orphaned] : NULL,
                           .tick = world_tick(room->contents.world),
                           .name = orphan->is_layer ? object->name : NULL};
    events_store(room, &(room_event){message, .object_name = orphan->is_layer ? NULL : object->name,
                                     .source = source});
}
