#include "scene/world.h"

#include <stdlib.h>
#include <string.h>

#include "collision/user.h"
#include "scene/inbox.h"
#include "scene/joints.h"
#include "scene/list.h"
#include "scene/loose.h"
#include "scene/sockets.h"

// After this long with no input, a user's hands count as untracked.
#define SILENCE_SECONDS 1.0

typedef struct {
    user_state state;
    user_cache cache;
    inbox inputs;
    double silent_seconds;
    bool spectator;
} member;

typedef struct {
    uint32_t id;
    member *user; // Owned.
} seat;

struct world {
    const scene *loaded;
    surroundings all;  // Owns its objects.
    uint64_t *changed; // For each object.
    uint64_t any_changed;
    joint_set joints;
    socket_set sockets;
    loose *falling;
    list seats;     // In order of id.
    list presences; // One for each seat.
    uint32_t last_id;
    uint64_t tick;
    uint64_t stamp; // The tick that a change made now belongs to.
    list events;
    size_t reported; // So many of the events belong to the last step; the rest, to the next.
};

static void place_object(world *room, uint32_t id) {
    const placement *place = &room->loaded->description.objects[id - 1].place;
    object_move(room->all, id, scene_pose(room->loaded, place->position, place->rotation));
}

static bool furnish(world *room) {
    const scene_description *description = &room->loaded->description;
    for (uint32_t i = 0; i < room->all.object_count; i++) {
        const source_object *source = &description->objects[i];
        room->all.objects[i] = (object_state){.shape = (uint32_t)source->mesh,
                                              .solid = source->collider != COLLIDER_NONE,
                                              .pushable = source->push};
        place_object(room, i + 1);
    }
    if (!joints_fit(&room->joints, &room->all, description->objects) ||
        !sockets_open(&room->sockets, room->loaded, room->all))
        return false;
    room->falling = loose_create(room->all, description->objects);
    return room->falling;
}

world *world_create(const scene *loaded) {
    world *room = malloc(sizeof *room);
    if (!room)
        return NULL;
    uint32_t count = (uint32_t)loaded->description.object_count;
    *room = (world){.loaded = loaded,
                    .all = {.baked = loaded->baked,
                            .objects = calloc(count + 1, sizeof(object_state)),
                            .object_count = count},
                    .changed = calloc(count + 1, sizeof(uint64_t)),
                    .seats = LIST_OF(seat),
                    .presences = LIST_OF(presence),
                    .stamp = 1,
                    .events = LIST_OF(step_event)};
    if (room->all.objects && room->changed && furnish(room))
        return room;
    world_free(room);
    return NULL;
}

static seat *seat_at(const world *room, size_t index) {
    return (seat *)room->seats.items + index;
}

static int compare_to_seat(const void *id, const void *place) {
    uint32_t wanted = *(const uint32_t *)id;
    uint32_t seated = ((const seat *)place)->id;
    return (wanted > seated) - (wanted < seated);
}

static seat *seat_of(const world *room, uint32_t id) {
    return bsearch(&id, room->seats.items, room->seats.count, sizeof(seat), compare_to_seat);
}

static void free_member(member *user) {
    inbox_clear(&user->inputs);
    free(user);
}

void world_free(world *room) {
    if (!room)
        return;
    for (size_t i = 0; i < room->seats.count; i++)
        free_member(seat_at(room, i)->user);
    list_free(&room->seats);
    list_free(&room->events);
    list_free(&room->presences);
    loose_free(room->falling);
    joints_free(&room->joints);
    sockets_close(&room->sockets);
    free(room->all.objects);
    free(room->changed);
    free(room);
}

static user_context context_of(world *room, const seat *place, event_list *events) {
    events->count = 0;
    member *user = place->user;
    presence *own = user->spectator ? NULL : &room->all.users[place - seat_at(room, 0)];
    return (user_context){&user->state, &user->cache, room->all, events, own};
}

static void mark_changed(world *room, uint32_t object) {
    room->any_changed = room->changed[object - 1] = room->stamp;
}

static void record(world *room, step_event event) {
    step_event *added = list_add(&room->events, 1);
    if (added)
        *added = event;
}

static void settle(world *room, const event_list *events, vec3 eyes);

static void record_socket(world *room, step_event cause, event_kind kind, uint32_t socket) {
    cause.kind = kind;
    cause.reason = REASON_NONE;
    cause.socket = socket;
    if (socket)
        record(room, cause);
}

// An object that was let go passes to a hand that is waiting for it, or else into a socket, or
// falls.
static void pass_on(world *room, const step_event *release, vec3 eyes) {
    uint32_t object = release->object;
    for (size_t i = 0; i < room->seats.count && !object_at(room->all, object)->holder; i++) {
        event_list events;
        user_claim(context_of(room, seat_at(room, i), &events));
        settle(room, &events, eyes);
    }
    if (release->reason == REASON_OPENED)
        record_socket(room, *release, EVENT_SOCKET, sockets_offer(&room->sockets, object, eyes));
    loose_wake(room->falling, object);
}

// Records what one user did, and draws its consequences for the room.
static void settle(world *room, const event_list *events, vec3 eyes) {
    for (int i = 0; i < events->count; i++)
        record(room, events->items[i]);
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB) {
            record_socket(room, *event, EVENT_UNSOCKET,
                          sockets_vacate(&room->sockets, event->object));
            loose_take(room->falling, event->object);
        } else if (event->kind == EVENT_RELEASE) {
            pass_on(room, event, eyes);
        } else {
            continue;
        }
        mark_changed(room, event->object);
    }
}

static void count_users(world *room) {
    room->all.users = room->presences.items;
    room->all.user_count = (uint32_t)(room->presences.count = room->seats.count);
}

uint32_t world_join(world *room, world_member joining) {
    member *user = calloc(1, sizeof *user);
    seat *added = user && list_add(&room->presences, 1) ? list_add(&room->seats, 1) : NULL;
    count_users(room);
    if (!added) {
        free(user);
        return 0;
    }
    *added = (seat){++room->last_id, user};
    user->inputs = inbox_start();
    user->spectator = joining.spectator;
    event_list events;
    user_start(context_of(room, added, &events), added->id, joining.ghost);
    return added->id;
}

void world_leave(world *room, uint32_t user) {
    seat *place = seat_of(room, user);
    event_list events;
    user_context leaving = context_of(room, place, &events);
    user_release(leaving, REASON_LEFT);
    vec3 eyes = leaving.state->rig.head.position;
    free_member(place->user);
    size_t index = (size_t)(place - seat_at(room, 0));
    size_t after = --room->seats.count - index;
    memmove(place, place + 1, after * sizeof *place);
    memmove(room->all.users + index, room->all.users + index + 1, after * sizeof(presence));
    count_users(room);
    settle(room, &events, eyes);
}

void world_suspend(world *room, uint32_t user) {
    member *lost = seat_of(room, user)->user;
    inbox_clear(&lost->inputs);
    lost->silent_seconds = 0;
}

void world_resume(world *room, uint32_t user) {
    member *back = seat_of(room, user)->user;
    inbox_clear(&back->inputs);
    back->state.seq = 0;
}

world_receipt world_submit(world *room, uint32_t user, const user_input *input) {
    return inbox_put(&seat_of(room, user)->user->inputs, input);
}

// Draws the consequences of what a hand moved and struck in its last step.
static void follow_hand(world *room, const user_state *user, hand_side side) {
    const hand *used = &user->hands[side];
    if (used->moved) {
        mark_changed(room, used->moved);
        event_reason stop = joints_arrival(&room->joints, room->all, used->moved);
        if (stop != REASON_NONE)
            record(room, (step_event){.kind = EVENT_STOP,
                                      .reason = stop,
                                      .user = user->id,
                                      .object = used->moved,
                                      .hand = side});
    }
    if (used->struck.object)
        loose_strike(room->falling, &used->struck);
}

static void apply_input(world *room, const seat *place, const user_input *input) {
    user_state *user = &place->user->state;
    if (place->user->spectator) {
        user->seq = input->seq;
        return;
    }
    event_list events;
    user_step(context_of(room, place, &events), input);
    settle(room, &events, user->rig.head.position);
    follow_hand(room, user, HAND_LEFT);
    follow_hand(room, user, HAND_RIGHT);
}

static void step_member(world *room, const seat *place, double elapsed) {
    member *user = place->user;
    inbox_earn(&user->inputs, elapsed);
    user->silent_seconds += elapsed;
    for (const user_input *input; (input = inbox_take(&user->inputs));) {
        apply_input(room, place, input);
        user->silent_seconds = 0;
    }
    double beyond = user->silent_seconds - SILENCE_SECONDS;
    if (beyond > 0) {
        event_list events;
        user_lose_hands(context_of(room, place, &events),
                        (float)(beyond < elapsed ? beyond : elapsed));
        settle(room, &events, user->state.rig.head.position);
    }
}

static void object_fell(uint32_t object, bool lost, void *context) {
    world *room = context;
    mark_changed(room, object);
    if (lost) {
        place_object(room, object);
        record(room, (step_event){.kind = EVENT_RESPAWN, .object = object});
    }
}

void world_step(world *room, double elapsed) {
    step_event *events = room->events.items;
    room->events.count -= room->reported;
    if (room->events.count > 0)
        memmove(events, events + room->reported, room->events.count * sizeof *events);

    room->tick++;
    for (size_t i = 0; i < room->seats.count; i++)
        step_member(room, seat_at(room, i), elapsed);
    loose_step(room->falling, (float)elapsed, object_fell, room);
    room->reported = room->events.count;
    room->stamp = room->tick + 1;
}

const step_event *world_events(const world *room, size_t *count) {
    *count = room->reported;
    return room->events.items;
}

bool world_at_rest(const world *room) {
    for (size_t i = 0; i < room->seats.count; i++) {
        const hand *hands = seat_at(room, i)->user->state.hands;
        if (hands[HAND_LEFT].holding || hands[HAND_RIGHT].holding)
            return false;
    }
    return loose_at_rest(room->falling) && room->events.count == room->reported;
}

uint64_t world_tick(const world *room) {
    return room->tick;
}

void world_view_avatar(const world *room, uint32_t user, avatar_view *view) {
    user_show(&seat_of(room, user)->user->state, view);
}

rig_view world_view_rig(const world *room, uint32_t user) {
    return user_show_rig(&seat_of(room, user)->user->state);
}

uint32_t world_object_count(const world *room) {
    return room->all.object_count;
}

object_view world_view_object(const world *room, uint32_t object) {
    const object_state *state = object_at(room->all, object);
    return (object_view){state->pose,       state->holder, state->hands,
                         state->joint != 0, state->value,  state->socket};
}

uint64_t world_object_changed(const world *room, uint32_t object) {
    return room->changed[object - 1];
}

uint64_t world_objects_changed(const world *room) {
    return room->any_changed;
}
