#include "server/room/broadcast.h"

#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/event_log.h"

enum { KEEP_SCRATCH_BYTES = 128 << 10 };

// The bytes last until the next call.
static const byte_buffer *encode(room *place, const server_message *message) {
    byte_buffer *scratch = &place->context->scratch;
    memory_recycle(scratch, KEEP_SCRATCH_BYTES);
    plain_encode_server(scratch, message);
    memory_require(!scratch->failed);
    return scratch;
}

void herald_send(room *place, const member *user, const server_message *message) {
    if (!user->link)
        return;
    const byte_buffer *encoded = encode(place, message);
    courier_copy(place->context->to_io, user->link->io_thread, MAIL_MESSAGE, user->link,
                 encoded->bytes, encoded->size);
}

void herald_broadcast(room *place, const member *except, const server_message *message) {
    const byte_buffer *encoded = encode(place, message);
    parcel *shared = parcel_create(encoded->bytes, encoded->size);
    for (const member *user = place->parts.users.first; user; user = user->next)
        if (user != except && user->link)
            courier_copy(place->context->to_io, user->link->io_thread, MAIL_PARCEL, user->link,
                         &(parcel_mail){parcel_retain(shared)}, sizeof(parcel_mail));
    parcel_release(shared);
}

proto_item herald_item(const room *place, uint32_t slot) {
    const room_parts *parts = &place->parts;
    world_item known = world_view_item(parts->world, slot);
    proto_item listed = parts->setting->items[known.source];
    listed.like = known.spawned ? listed.name : NULL;
    listed.name = known.name;
    listed.now = snapshot_object(parts->world, parts->setting->loaded, slot);
    listed.locked = listed.joint.locked = world_view_object(parts->world, slot).locked;
    return listed;
}

// Whom and what an event is about, for the names in the log. Any may be NULL.
typedef struct {
    const member *user;
    const char *object_name;
    const commander *by;
    const member *holder; // Of the object.
} parties;

static flood_cause cause_of(const room *place, parties about) {
    if (about.by)
        return (flood_cause){place->name, about.by->subject, about.by->user, -INFINITY};
    const member *user = about.user ? about.user : about.holder;
    return user ? (flood_cause){place->name, user->subject, user->id, user->joined_at}
                : (flood_cause){.room = place->name};
}

static void log_event(room *place, const proto_event *event, parties about) {
    room_context *context = place->context;
    log_entry entry = {
        .room = place->name,
        .numbers = {[FIELD_DATE] = (int64_t)((context->epoch + context->now) * 1000),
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
        .in_flood = flood_charge(&context->floods, cause_of(place, about), context->now)};
    size_t size = entry_packed_size(&entry);
    entry_pack(&entry, place->held ? memory_extend(&place->unsaved_events, size)
                                   : courier_add(context->to_clerk, 0, MAIL_EVENT, NULL, size));
}

static void announce(room *place, const member *except, proto_event event, parties about) {
    event.tick = world_tick(place->parts.world);
    event.by = about.by ? about.by->user : 0;
    herald_broadcast(place, except, &(server_message){.kind = SERVER_EVENT, .event = event});
    if (place->context->to_clerk)
        log_event(place, &event, about);
    if (place->camera.film.tape) {
        event.solver = (proto_value){0};
        reel_add_event(&place->camera.film, place->stepped,
                       encode(place, &(server_message){.kind = SERVER_EVENT, .event = event}));
    }
}

// Unlike roster_find it finds those who are leaving, whose last events these may be.
static const member *find_user(const room *place, uint32_t id) {
    const member *user = id ? place->parts.users.first : NULL;
    while (user && user->id != id)
        user = user->next;
    return user;
}

static bool is_edit(const step_event *event) {
    event_kind kind = event->kind;
    return event->object && (kind == EVENT_ADDED || kind == EVENT_REMOVED || kind == EVENT_MOVED ||
                             kind == EVENT_LOCKED || kind == EVENT_UNLOCKED);
}

static void announce_step_event(room *place, const step_event *happened, const commander *by) {
    const scene *loaded = place->parts.setting->loaded;
    proto_event event = {.kind = names_event_kind(happened->kind),
                         .reason = names_event_reason(happened->reason),
                         .user = happened->user,
                         .object = happened->object,
                         .name = happened->zone ? scene_zone_name(loaded, happened->zone)
                                                : scene_socket_name(loaded, happened->socket),
                         .has_hand = happened->user && happened->object,
                         .hand = happened->hand};
    uint8_t edit[WORLD_EDIT_BYTES];
    if (is_edit(happened))
        event.solver =
            (proto_value){edit, world_write_edit(place->parts.world, happened->slot, edit)};
    proto_item added;
    if (happened->kind == EVENT_ADDED) {
        added = herald_item(place, happened->slot);
        event.item = &added;
    }
    parties about = {.user = find_user(place, happened->user), .by = by};
    if (happened->object) {
        about.object_name = world_view_item(place->parts.world, happened->slot).name;
        about.holder =
            find_user(place, world_view_object(place->parts.world, happened->slot).holder);
    }
    announce(place, NULL, event, about);
}

void herald_events(room *place, const commander *by) {
    size_t count = 0;
    const step_event *events = world_events(place->parts.world, &count);
    for (size_t i = 0; i < count; i++)
        announce_step_event(place, &events[i], by);
}

void herald_join(room *place, const member *user, const char *reason) {
    proto_event event = {.kind = "join",
                         .reason = reason,
                         .user = user->id,
                         .name = user->name,
                         .has_role = true,
                         .role = user->role};
    announce(place, user, event, (parties){.user = user});
}

void herald_leave(room *place, const member *user, const commander *by) {
    proto_event event = {
        .kind = "leave", .user = user->id, .name = user->name, .reason = user->leaving};
    announce(place, user, event, (parties){.user = user, .by = by});
    herald_log_user("leave", user, user->leaving);
}

void herald_recording(room *place, const char *kind, const char *reason, const commander *by) {
    proto_event event = {.kind = kind, .name = place->parts.recording.text, .reason = reason};
    announce(place, NULL, event, (parties){.by = by});
}

void herald_log_user(const char *event, const member *user, const char *reason) {
    LOG(LOG_INFO, event, log_text("room", user->place->name), log_number("user", user->id),
        log_text("reason", reason));
}
