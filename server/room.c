#include "server/room.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/limits.h"
#include "server/log.h"
#include "server/memory.h"
#include "server/snapshot.h"

// If the I/O threads still hold this many, they are behind, and a send is skipped.
enum { SNAPSHOTS = 8, KEEP_SCRATCH_BYTES = 128 << 10 };

struct room {
    room_context *context;
    char name[PROTO_MAX_ROOM_NAME + 1];
    room_parts parts;
    double stepped, next_send;
    uint64_t sends;
    snapshot *snapshots[SNAPSHOTS];
};

static room *make_room(room_context *context, const char *name, double now) {
    room *place = memory_zeroed(1, sizeof *place);
    *place = (room){.context = context, .stepped = now};
    snprintf(place->name, sizeof place->name, "%s", name);
    return place;
}

room *room_create(room_context *context, const char *name, const catalog_entry *setting,
                  double now) {
    world *simulation = world_create(setting->loaded);
    if (!simulation)
        return NULL;
    room *place = make_room(context, name, now);
    place->parts = (room_parts){.setting = setting, .world = simulation};
    return place;
}

room *room_restore(room_context *context, const char *name, const byte_buffer *record,
                   const catalog *scenes, double now, failure *error) {
    room *place = make_room(context, name, now);
    if (record_read(record, scenes, (record_time){now, context->epoch}, &place->parts, error))
        return place;
    room_free(place);
    return NULL;
}

record_summary room_record(const room *place, bool final, double now, byte_buffer *out) {
    return record_write(&place->parts, (record_time){now, place->context->epoch}, final, out);
}

void room_free(room *place) {
    for (int i = 0; i < SNAPSHOTS; i++)
        snapshot_release(place->snapshots[i]);
    roster_free(&place->parts.users);
    roster_free(&place->parts.absent);
    world_free(place->parts.world);
    free(place);
}

const char *room_scene(const room *place) {
    return place->parts.setting->loaded->description.name;
}

bool room_was_used(const room *place) {
    return world_last_id(place->parts.world) > 0;
}

// ---- Sending

// The bytes last until the next call.
static const byte_buffer *encode(room *place, const server_message *message) {
    byte_buffer *scratch = &place->context->scratch;
    memory_recycle(scratch, KEEP_SCRATCH_BYTES);
    plain_encode_server(scratch, message);
    memory_require(!scratch->failed);
    return scratch;
}

static void send_to(room *place, const member *user, const server_message *message) {
    if (!user->link)
        return;
    const byte_buffer *encoded = encode(place, message);
    courier_copy(place->context->to_io, user->link->io_thread, MAIL_MESSAGE, user->link,
                 encoded->bytes, encoded->size);
}

static void broadcast(room *place, const member *except, const server_message *message) {
    const byte_buffer *encoded = encode(place, message);
    parcel *shared = parcel_create(encoded->bytes, encoded->size);
    for (const member *user = place->parts.users.first; user; user = user->next)
        if (user != except && user->link)
            courier_copy(place->context->to_io, user->link->io_thread, MAIL_PARCEL, user->link,
                         &(parcel_mail){parcel_retain(shared)}, sizeof(parcel_mail));
    parcel_release(shared);
}

static void announce(room *place, const member *except, proto_event event) {
    event.tick = world_tick(place->parts.world);
    broadcast(place, except, &(server_message){.kind = SERVER_EVENT, .event = event});
}

// The caller frees the bytes of its objects.
static proto_solver describe_solver(const room *place) {
    size_t size = world_write_objects(place->parts.world, NULL, 0);
    uint8_t *objects = memory_zeroed(size, 1);
    world_write_objects(place->parts.world, objects, size);
    return (proto_solver){
        CATALOG_SOLVER, CATALOG_BAKED, place->parts.setting->solver_version, {objects, size}};
}

static void send_welcome(room *place, const member *user, const char *resume) {
    const scene *loaded = place->parts.setting->loaded;
    proto_user *users = memory_zeroed(place->parts.users.count, sizeof *users);
    size_t count = 0;
    for (const member *other = place->parts.users.first; other; other = other->next)
        users[count++] = (proto_user){other->id, other->name, other->role};

    uint32_t object_count = world_object_count(place->parts.world);
    proto_item *objects = memory_zeroed(object_count, sizeof *objects);
    for (uint32_t i = 0; i < object_count; i++) {
        objects[i] = place->parts.setting->items[i];
        objects[i].now = snapshot_object(place->parts.world, loaded, i + 1);
    }
    proto_welcome welcome = {.id = user->id,
                             .resume = resume,
                             .tick_rate = place->context->tick_rate,
                             .send_rate = place->context->send_rate,
                             .scene_name = loaded->description.name,
                             .scene_url = place->parts.setting->url,
                             .origin = {loaded->origin[0], loaded->origin[1], loaded->origin[2]},
                             .users = users,
                             .user_count = count,
                             .objects = objects,
                             .object_count = object_count,
                             .sockets = place->parts.setting->sockets,
                             .socket_count = loaded->description.socket_count};
    if (user->link->packed)
        welcome.solver = describe_solver(place);
    send_to(place, user, &(server_message){.kind = SERVER_WELCOME, .welcome = welcome});
    free((void *)welcome.solver.objects.bytes);
    free(objects);
    free(users);
}

static snapshot *spare_snapshot(room *place) {
    for (int i = 0; i < SNAPSHOTS; i++) {
        if (!place->snapshots[i])
            place->snapshots[i] = snapshot_create();
        if (!snapshot_shared(place->snapshots[i]))
            return place->snapshots[i];
    }
    return NULL;
}

static codec codec_of(const channel *link) {
    return link->packed ? CODEC_PACKED : CODEC_PLAIN;
}

static void send_states(room *place, size_t receivers, double now) {
    snapshot *filled = spare_snapshot(place);
    tallies_add(place->context->own, TALLY_STATES_SKIPPED + SKIP_OVERLOAD,
                receivers * (place->context->shed + !filled));
    if (!filled)
        return;
    snapshot_begin(filled, place->parts.world, place->parts.setting->loaded);
    uint64_t since = UINT64_MAX; // The last state of whoever is furthest behind.
    for (const member *user = place->parts.users.first; user; user = user->next) {
        if (!user->link)
            continue;
        uint64_t sent = atomic_load(&user->link->sent_tick);
        since = sent < since ? sent : since;
        filled->editions[codec_of(user->link)].wanted = true;
    }
    if (since == UINT64_MAX)
        return;

    // No I/O thread sees the mail, and so the snapshot, before the courier is flushed.
    filled->number = ++place->sends;
    filled->time = now;
    for (member *user = place->parts.users.first; user; user = user->next) {
        size_t index = user->role == ROLE_SPECTATOR
                           ? SIZE_MAX
                           : snapshot_add_avatar(filled, user->id, &user->chain);
        if (!user->link)
            continue;
        state_mail state = {snapshot_retain(filled),
                            snapshot_add_seat(filled, user->id, codec_of(user->link), index,
                                              atomic_load(&user->link->sent_tick))};
        courier_copy(place->context->to_io, user->link->io_thread, MAIL_STATE, user->link, &state,
                     sizeof state);
    }
    snapshot_add_objects(filled, since);
}

// ---- Coming and going

static void log_user(const char *event, const member *user, const char *reason) {
    LOG(LOG_INFO, event, log_text("room", user->place->name), log_number("user", user->id),
        log_text("reason", reason));
}

static void resume(room *place, member *user, channel *link, const join_mail *request) {
    if (user->link) { // The client noticed before we did that its old link is dead.
        courier_error(place->context->to_io, user->link, ERROR_REPLACED,
                      "this user has resumed on another connection");
        world_suspend(place->parts.world, user->id);
    }
    world_resume(place->parts.world, user->id);
    roster_link(user, link);
    send_welcome(place, user, request->resume);
    log_user("resume", user, NULL);
}

bool room_may_admit(const room_context *context, channel *link, const join_mail *request) {
    if (request->expired)
        courier_error(context->to_io, link, ERROR_TOKEN_EXPIRED,
                      "the token has expired, and there is no user for it to resume");
    else if (context->draining)
        courier_error(context->to_io, link, ERROR_SHUTDOWN, "the server is about to stop");
    else if (context->shed)
        courier_error(context->to_io, link, ERROR_OVERLOADED,
                      "the server has no processor time for another user");
    else
        return true;
    return false;
}

// Gives a place in the world and on the roster to one who was `absent`, or else to a new user.
static member *add_user(room *place, member *absent, const join_mail *request,
                        char new_secret[ROSTER_SECRET_LENGTH + 1]) {
    if (!absent) {
        uint32_t id = world_join(place->parts.world,
                                 (world_member){request->role == ROLE_SPECTATOR, request->ghost});
        return id ? roster_add(&place->parts.users, id, request, new_secret) : NULL;
    }
    if (!world_rejoin(place->parts.world, absent->id,
                      (world_member){absent->role == ROLE_SPECTATOR, absent->ghost},
                      &absent->stance))
        return NULL;
    roster_remove(&place->parts.absent, absent);
    roster_insert(&place->parts.users, absent);
    return absent;
}

void room_join(room *place, channel *link, const join_mail *request, double now) {
    const room_context *context = place->context;
    member *user = roster_find_resumed(&place->parts.users, request, now);
    if (user) {
        resume(place, user, link, request);
        return;
    }
    member *absent = roster_find_resumed(&place->parts.absent, request, now);
    if (!absent && !room_may_admit(context, link, request))
        return;
    if (!roster_make_space(&place->parts.users, context->most_users)) {
        courier_error(context->to_io, link, ERROR_ROOM_FULL, "the room is at its limit of %u users",
                      context->most_users);
        return;
    }
    char new_secret[ROSTER_SECRET_LENGTH + 1] = "";
    user = add_user(place, absent, request, new_secret);
    if (!user) {
        courier_error(context->to_io, link, ERROR_NO_MEMORY,
                      "the server has no memory for another user");
        return;
    }
    user->place = place;
    roster_link(user, link);
    send_welcome(place, user, absent ? request->resume : new_secret);
    announce(place, user,
             (proto_event){.kind = "join",
                           .user = user->id,
                           .name = user->name,
                           .has_role = true,
                           .role = user->role});
    LOG(LOG_INFO, absent ? "resume" : "join", log_text("room", place->name),
        log_number("user", user->id), log_text("role", names_of_roles[user->role]),
        log_text("subject", user->subject), log_text("name", user->name));
}

static void part(member *user, parting how, double now) {
    roster_link(user, NULL);
    if (how == PARTING_LOST) {
        user->lost_at = now;
        world_suspend(user->place->parts.world, user->id);
        log_user("lost", user, NULL);
    } else {
        user->leaving = how == PARTING_CLOSED ? LEAVE_CLOSED : LEAVE_ERROR;
    }
}

static void submit(member *user, const user_input *input, double now) {
    courier *post = user->place->context->to_io;
    switch (world_submit(user->place->parts.world, user->id, input)) {
    case WORLD_QUEUED:
        return;
    case WORLD_OUT_OF_ORDER:
        courier_error(post, user->link, ERROR_OUT_OF_ORDER,
                      "`seq` must rise from 1 with each input, and %u did not", input->seq);
        return;
    case WORLD_FLOODED:
        courier_error(post, user->link, ERROR_FLOODED,
                      "more than five seconds of inputs are waiting: their `dt` adds up faster "
                      "than time passes");
        break;
    case WORLD_NO_MEMORY:
        courier_error(post, user->link, ERROR_NO_MEMORY, "the server has no memory for an input");
        break;
    }
    part(user, PARTING_ERROR, now);
}

static void relay(member *user, const relay_mail *sent) {
    room *place = user->place;
    server_message message = {.kind = SERVER_RELAY,
                              .relay = {sent->topic, {sent->data, sent->size}, sent->to, user->id}};
    if (!sent->to) {
        broadcast(place, user, &message);
        return;
    }
    const member *receiver = roster_find(&place->parts.users, sent->to);
    if (receiver && receiver->link)
        send_to(place, receiver, &message);
    else
        courier_error(place->context->to_io, user->link, ERROR_UNKNOWN_USER,
                      "`to` names user %u, who is not connected to this room", sent->to);
}

void room_deliver(const mail *letter, double now) {
    member *user = letter->channel->member;
    room *place = user->place;
    if (letter->kind == MAIL_INPUT) {
        submit(user, (const user_input *)letter->payload, now);
    } else if (letter->kind == MAIL_RELAY) {
        relay(user, (const relay_mail *)letter->payload);
    } else if (letter->kind == MAIL_PING) {
        proto_pong pong = {{letter->payload, letter->size}, world_tick(place->parts.world)};
        send_to(place, user, &(server_message){.kind = SERVER_PONG, .pong = pong});
    } else if (letter->kind == MAIL_ERROR) {
        courier_copy(place->context->to_io, user->link->io_thread, MAIL_ERROR, user->link,
                     letter->payload, letter->size);
    } else if (letter->kind == MAIL_PART) {
        part(user, *(const parting *)letter->payload, now);
    }
}

// ---- The tick

static void announce_step(room *place) {
    size_t count = 0;
    const step_event *events = world_events(place->parts.world, &count);
    for (size_t i = 0; i < count; i++)
        announce(
            place, NULL,
            (proto_event){.kind = names_event_kind(events[i].kind),
                          .reason = names_event_reason(events[i].reason),
                          .user = events[i].user,
                          .object = events[i].object,
                          .name = scene_socket_name(place->parts.setting->loaded, events[i].socket),
                          .has_hand = events[i].user && events[i].object,
                          .hand = events[i].hand});
}

// Users leave the world before a step and the roster after it, so that everyone hears what they
// let go of before hearing that they are gone. Returns how many are connected.
static size_t step(room *place, double now) {
    size_t connected = 0;
    for (member *user = place->parts.users.first; user; user = user->next) {
        connected += user->link != NULL;
        if (!user->leaving && !roster_is_staying(user, now))
            user->leaving = LEAVE_LOST;
        if (user->leaving)
            world_leave(place->parts.world, user->id);
    }
    world_step(place->parts.world, now > place->stepped ? now - place->stepped : 0);
    place->stepped = now;
    announce_step(place);

    for (member *user; (user = roster_take_leaver(&place->parts.users)); free(user)) {
        announce(
            place, NULL,
            (proto_event){
                .kind = "leave", .user = user->id, .name = user->name, .reason = user->leaving});
        log_user("leave", user, user->leaving);
    }
    return connected;
}

// Sends keep to the clock and not to a count of ticks, so a late tick costs no state.
static bool send_is_due(room *place, double now) {
    double period = (1.0 + place->context->shed) / place->context->send_rate;
    double half_tick = 0.5 / place->context->tick_rate;
    if (now < place->next_send - half_tick)
        return false;
    // Starting again from this tick keeps the sends midway between the thresholds of two ticks.
    bool restart = now - place->next_send > 2 * period;
    place->next_send = (restart ? now : place->next_send) + period;
    return true;
}

bool room_tick(room *place, double now) {
    size_t connected = step(place, now);
    if (send_is_due(place, now))
        send_states(place, connected, now);

    room_context *context = place->context;
    context->connected += connected;
    context->lost += place->parts.users.count - connected;
    world_contacts contacts = world_take_contacts(place->parts.world);
    tallies_add(context->own, TALLY_CONTACTS_KEPT, contacts.kept);
    tallies_add(context->own, TALLY_CONTACTS_TESTED, contacts.tested);
    return place->parts.users.count > 0 || !world_at_rest(place->parts.world);
}
