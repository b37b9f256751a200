#include "scene/world.h"

#include <stdlib.h>
#include <string.h>

#include "collision/user.h"
#include "scene/inbox.h"
#include "scene/list.h"
#include "scene/loose.h"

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
    loose *falling;
    list seats; // In order of id.
    uint32_t last_id;
    uint64_t tick;
    uint64_t stamp; // The tick that a change made now belongs to.
    list events;
    size_t reported; // So many of the events belong to the last step; the rest, to the next.
};

static void place_object(world *room, uint32_t id) {
    const placement *place = &room->loaded->description.objects[id - 1].place;
    const double *q = place->rotation;
    quat rotation = quat_unit((quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]});
    object_move(room->all, id,
                (pose){baked_from_world(room->all.baked, place->position), rotation});
}

world *world_create(const scene *loaded) {
    world *room = malloc(sizeof *room);
    if (!room)
        return NULL;
    const source_object *sources = loaded->description.objects;
    uint32_t count = (uint32_t)loaded->description.object_count;
    *room = (world){.loaded = loaded,
                    .all = {loaded->baked, calloc(count + 1, sizeof(object_state)), count},
                    .changed = calloc(count + 1, sizeof(uint64_t)),
                    .seats = LIST_OF(seat),
                    .stamp = 1,
                    .events = LIST_OF(step_event)};
    room->falling = loose_create(room->all, sources);
    if (!room->all.objects || !room->changed || !room->falling) {
        world_free(room);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        room->all.objects[i] = (object_state){.shape = (uint32_t)sources[i].mesh,
                                              .solid = sources[i].collider != COLLIDER_NONE,
                                              .fixed = sources[i].joint.type != JOINT_NONE};
        place_object(room, i + 1);
    }
    return room;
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
    loose_free(room->falling);
    free(room->all.objects);
    free(room->changed);
    free(room);
}

static user_context context_of(world *room, member *user, event_list *events) {
    events->count = 0;
    return (user_context){&user->state, &user->cache, room->all, events};
}

static void mark_changed(world *room, uint32_t object) {
    room->any_changed = room->changed[object - 1] = room->stamp;
}

static void record(world *room, step_event event) {
    step_event *added = list_add(&room->events, 1);
    if (added)
        *added = event;
}

static void settle(world *room, const event_list *events);

// An object that was let go passes to a hand that is waiting for it, or else falls.
static void pass_on(world *room, uint32_t object) {
    for (size_t i = 0; i < room->seats.count && !object_at(room->all, object)->holder; i++) {
        event_list events;
        user_claim(context_of(room, seat_at(room, i)->user, &events));
        settle(room, &events);
    }
    loose_wake(room->falling, object);
}

// Records what one user did, and draws its consequences for the room.
static void settle(world *room, const event_list *events) {
    for (int i = 0; i < events->count; i++)
        record(room, events->items[i]);
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB)
            loose_take(room->falling, event->object);
        else if (event->kind == EVENT_RELEASE)
            pass_on(room, event->object);
        else
            continue;
        mark_changed(room, event->object);
    }
}

uint32_t world_join(world *room, world_member joining) {
    member *user = calloc(1, sizeof *user);
    seat *added = user ? list_add(&room->seats, 1) : NULL;
    if (!added) {
        free(user);
        return 0;
    }
    *added = (seat){++room->last_id, user};
    user->inputs = inbox_start();
    user->spectator = joining.spectator;
    event_list events;
    user_start(context_of(room, user, &events), added->id, joining.ghost);
    return added->id;
}

void world_leave(world *room, uint32_t user) {
    seat *place = seat_of(room, user);
    event_list events;
    user_release(context_of(room, place->user, &events), REASON_LEFT);
    free_member(place->user);
    seat *end = seat_at(room, --room->seats.count);
    memmove(place, place + 1, (size_t)(end - place) * sizeof *place);
    settle(room, &events);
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

static void apply_input(world *room, member *user, const user_input *input) {
    if (user->spectator) {
        user->state.seq = input->seq;
        return;
    }
    event_list events;
    user_step(context_of(room, user, &events), input);
    settle(room, &events);
    for (const hand *used = user->state.hands; used < user->state.hands + HAND_SIDES; used++) {
        if (used->carrying)
            mark_changed(room, used->holding);
        blow struck = hand_blow(used, user->state.rig.frame.rotation);
        if (struck.object)
            loose_strike(room->falling, struck.object, struck.tool, struck.velocity);
    }
}

static void step_member(world *room, member *user, double elapsed) {
    inbox_earn(&user->inputs, elapsed);
    user->silent_seconds += elapsed;
    for (const user_input *input; (input = inbox_take(&user->inputs));) {
        apply_input(room, user, input);
        user->silent_seconds = 0;
    }
    double beyond = user->silent_seconds - SILENCE_SECONDS;
    if (beyond > 0) {
        event_list events;
        user_lose_hands(context_of(room, user, &events),
                        (float)(beyond < elapsed ? beyond : elapsed));
        settle(room, &events);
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
        step_member(room, seat_at(room, i)->user, elapsed);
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
    return (object_view){state->pose, state->holder, state->hands};
}

uint64_t world_object_changed(const world *room, uint32_t object) {
    return room->changed[object - 1];
}

uint64_t world_objects_changed(const world *room) {
    return room->any_changed;
}
