#include "server/room.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/limits.h"
#include "server/log.h"
#include "server/memory.h"
#include "server/roster.h"
#include "server/snapshot.h"

// If the I/O threads still hold this many, they are behind, and a send is skipped.
enum { SNAPSHOTS = 8, KEEP_SCRATCH_BYTES = 128 << 10 };

struct room {
    room_context *context;
    char name[PROTO_MAX_ROOM_NAME + 1];
    const catalog_entry *setting;
    world *world;
    roster users;
    bool awake;
    double stepped, next_send;
    uint64_t sends;
    snapshot *snapshots[SNAPSHOTS];
};

room *room_create(room_context *context, const char *name, const catalog_entry *setting) {
    world *simulation = world_create(setting->loaded);
    if (!simulation)
        return NULL;
    room *place = memory_zeroed(1, sizeof *place);
    *place = (room){.context = context, .setting = setting, .world = simulation};
    snprintf(place->name, sizeof place->name, "%s", name);
    return place;
}

static void fall_asleep(room *place) {
    place->awake = false;
    for (int i = 0; i < SNAPSHOTS; i++) {
        snapshot_release(place->snapshots[i]);
        place->snapshots[i] = NULL;
    }
    roster_free(&place->users);
}

void room_free(room *place) {
    fall_asleep(place);
    world_free(place->world);
    free(place);
}

const char *room_name(const room *place) {
    return place->name;
}

bool room_touched(const room *place) {
    return world_objects_changed(place->world) != 0;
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
    for (const member *user = place->users.first; user; user = user->next)
        if (user != except && user->link)
            courier_copy(place->context->to_io, user->link->io_thread, MAIL_PARCEL, user->link,
                         &(parcel_mail){parcel_retain(shared)}, sizeof(parcel_mail));
    parcel_release(shared);
}

static void announce(room *place, const member *except, proto_event event) {
    event.tick = world_tick(place->world);
    broadcast(place, except, &(server_message){.kind = SERVER_EVENT, .event = event});
}

// The caller frees the bytes of its objects.
static proto_solver describe_solver(const room *place) {
    size_t size = world_write_objects(place->world, NULL, 0);
    uint8_t *objects = memory_zeroed(size, 1);
    world_write_objects(place->world, objects, size);
    return (proto_solver){
        CATALOG_SOLVER, CATALOG_BAKED, place->setting->solver_version, {objects, size}};
}

static void send_welcome(room *place, const member *user) {
    const scene *loaded = place->setting->loaded;
    proto_user *users = memory_zeroed(place->users.count, sizeof *users);
    size_t count = 0;
    for (const member *other = place->users.first; other; other = other->next)
        users[count++] = (proto_user){other->id, other->name, other->role};

    uint32_t object_count = world_object_count(place->world);
    proto_item *objects = memory_zeroed(object_count, sizeof *objects);
    for (uint32_t i = 0; i < object_count; i++) {
        objects[i] = place->setting->items[i];
        objects[i].now = snapshot_object(place->world, loaded, i + 1);
    }
    proto_welcome welcome = {.id = user->id,
                             .resume = user->secret,
                             .tick_rate = place->context->tick_rate,
                             .send_rate = place->context->send_rate,
                             .scene_name = loaded->description.name,
                             .scene_url = place->setting->url,
                             .origin = {loaded->origin[0], loaded->origin[1], loaded->origin[2]},
                             .users = users,
                             .user_count = count,
                             .objects = objects,
                             .object_count = object_count,
                             .sockets = place->setting->sockets,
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

static void send_states(room *place, double now) {
    snapshot *filled = spare_snapshot(place);
    if (!filled)
        return;
    snapshot_begin(filled, place->world, place->setting->loaded);
    uint64_t since = UINT64_MAX; // The last state of whoever is furthest behind.
    for (const member *user = place->users.first; user; user = user->next) {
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
    for (member *user = place->users.first; user; user = user->next) {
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

static void resume(room *place, member *user, channel *link) {
    if (user->link) { // The client noticed before we did that its old link is dead.
        courier_error(place->context->to_io, user->link, ERROR_REPLACED,
                      "this user has resumed on another connection");
        world_suspend(place->world, user->id);
    }
    world_resume(place->world, user->id);
    roster_link(user, link);
    send_welcome(place, user);
    log_line("room %s: user %u resumed", place->name, user->id);
}

void room_join(room *place, channel *link, const join_mail *request, double now) {
    if (!place->awake) {
        place->awake = true;
        place->stepped = now;
        place->next_send = 0;
    }
    member *user = roster_find_secret(&place->users, request->resume);
    if (user) {
        resume(place, user, link);
        return;
    }
    if (place->context->shed) {
        courier_error(place->context->to_io, link, ERROR_OVERLOADED,
                      "the server has no processor time for another user");
        return;
    }
    if (!roster_make_space(&place->users)) {
        courier_error(place->context->to_io, link, ERROR_ROOM_FULL,
                      "the room is at its limit of %d users", LIMIT_ROOM_USERS);
        return;
    }
    uint32_t id =
        world_join(place->world, (world_member){.spectator = request->role == ROLE_SPECTATOR,
                                                .ghost = request->ghost});
    if (!id) {
        courier_error(place->context->to_io, link, ERROR_NO_MEMORY,
                      "the server has no memory for another user");
        return;
    }
    user = roster_add(&place->users, place, id, request);
    roster_link(user, link);
    send_welcome(place, user);
    announce(
        place, user,
        (proto_event){
            .kind = "join", .user = id, .name = user->name, .has_role = true, .role = user->role});
    log_line("room %s: user %u joined as %s: %s", place->name, id, names_of_roles[user->role],
             user->name);
}

static void part(member *user, parting how, double now) {
    roster_link(user, NULL);
    if (how == PARTING_LOST) {
        user->lost_at = now;
        world_suspend(user->place->world, user->id);
        log_line("room %s: user %u lost their link", user->place->name, user->id);
    } else {
        user->leaving = how == PARTING_CLOSED ? LEAVE_CLOSED : LEAVE_ERROR;
    }
}

static void submit(member *user, const user_input *input, double now) {
    courier *post = user->place->context->to_io;
    switch (world_submit(user->place->world, user->id, input)) {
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
    const member *receiver = roster_find(&place->users, sent->to);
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
        proto_pong pong = {{letter->payload, letter->size}, world_tick(place->world)};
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
    const step_event *events = world_events(place->world, &count);
    for (size_t i = 0; i < count; i++)
        announce(place, NULL,
                 (proto_event){.kind = names_event_kind(events[i].kind),
                               .reason = names_event_reason(events[i].reason),
                               .user = events[i].user,
                               .object = events[i].object,
                               .name = scene_socket_name(place->setting->loaded, events[i].socket),
                               .has_hand = events[i].user && events[i].object,
                               .hand = events[i].hand});
}

// Users leave the world before a step and the roster after it, so that everyone hears what they
// let go of before hearing that they are gone.
static void step(room *place, double now) {
    for (member *user = place->users.first; user; user = user->next) {
        if (!user->link && !user->leaving && now - user->lost_at >= TIME_TO_RESUME)
            user->leaving = LEAVE_LOST;
        if (user->leaving)
            world_leave(place->world, user->id);
    }
    world_step(place->world, now > place->stepped ? now - place->stepped : 0);
    place->stepped = now;
    announce_step(place);

    for (member *user; (user = roster_take_leaver(&place->users)); free(user)) {
        announce(
            place, NULL,
            (proto_event){
                .kind = "leave", .user = user->id, .name = user->name, .reason = user->leaving});
        log_line("room %s: user %u left (%s)", place->name, user->id, user->leaving);
    }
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
    step(place, now);
    if (send_is_due(place, now))
        send_states(place, now);
    if (place->users.count == 0 && world_at_rest(place->world))
        fall_asleep(place);
    return place->awake;
}
