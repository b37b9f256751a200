#include "clients/solver/predicted_state.h"

#include <stdlib.h>
#include <string.h>

#include "collision/object/riders.h"
#include "collision/object/socket.h"

#define RESTING_GAP 0.003F
#define LEAST_UPWARD 0.5F

// After a longer gap between states, machines go to where they should be in one stride.
enum { MOST_TICKS = 600 };

bool predicted_state_fit(predicted_state *state, collision_world shared) {
    bool fits = list_lengthen(&state->objects, shared.object_count, sizeof(object_state)) &&
                list_lengthen(&state->broadphase, broadphase_groups_for(shared.object_count),
                              sizeof(broadphase_group));
    if (fits)
        state->collision = shared;
    state->collision.objects = state->objects.items;
    state->collision.broadphase = state->broadphase.items;
    return fits;
}

void predicted_state_close(predicted_state *state) {
    free(state->objects.items);
    free(state->broadphase.items);
}

void predicted_state_copy(predicted_state *to, const predicted_state *from) {
    uint32_t count = from->collision.object_count;
    to->user = from->user;
    to->tick = from->tick;
    to->missed = from->missed;
    to->unsure = from->unsure;
    memcpy(to->collision.objects, from->collision.objects, count * sizeof(object_state));
    memcpy(to->collision.broadphase, from->collision.broadphase,
           broadphase_groups_for(count) * sizeof(broadphase_group));
}

bool predicted_state_is_running(const predicted_state *state) {
    for (uint32_t i = 0; i < state->collision.joint_count; i++)
        if (drive_is_running(&state->collision, state->collision.joints[i]))
            return true;
    return false;
}

static void run_once(predicted_state *state, user_cache *cache, machine_time time) {
    const collision_world *collision = &state->collision;
    machine_context context = {.collision = *collision,
                               .users = &(machine_user){&state->user, cache, 0},
                               .user_count = 1,
                               .cache = &(grid_cache){.filled = false}};
    for (uint32_t i = 0; i < collision->joint_count; i++)
        if (drive_is_running(collision, collision->joints[i]))
            drive_run(&context, collision->joints[i], time);
}

void predicted_state_run(predicted_state *state, user_cache *cache, machine_time until) {
    int32_t ticks = (int32_t)(until.tick - state->tick);
    if (ticks < 0)
        return;
    user_update_collider(
        (user_context){&state->user, cache, state->collision, NULL, state->collision.users});
    state->tick = until.tick - (uint32_t)(ticks < MOST_TICKS ? ticks : MOST_TICKS);
    while (state->tick != until.tick && predicted_state_is_running(state))
        run_once(state, cache, (machine_time){++state->tick, 0, until.tick_seconds});
    state->tick = until.tick;
    if (until.fraction > 0)
        run_once(state, cache, until);
}

static void bring_riders(const collision_world *collision, object_slot carrier, pose before) {
    pose now = object_at(collision, carrier)->pose;
    for (object_slot slot = 0; (slot = riders_next(collision, carrier_of_object(carrier), slot));)
        object_move(collision, slot, rider_carried(before, now, object_at(collision, slot)->pose));
}

typedef struct {
    object_slot carrier;
    bool borne, elsewhere;
} footing;

static void note_footing(capsule part, const contact *met, void *context) {
    (void)part;
    footing *found = context;
    found->borne |= met->object == found->carrier && met->hit.normal.y > LEAST_UPWARD;
    found->elsewhere |= met->object != found->carrier;
}

// The server decides this by its simulation, and says so a round trip later. Until then, a drawer
// would stick at what lies in it.
static void predict_riders(const collision_world *collision, object_slot carrier,
                           grid_cache *cache) {
    query_set around;
    object_gather(&around, collision, carrier, object_at(collision, carrier)->pose, RESTING_GAP,
                  cache);
    for (uint32_t i = 0; i < around.count; i++) {
        object_slot slot = around.slots[i];
        const object_state *object = object_at(collision, slot);
        if (!object_is_free(object))
            continue;
        query_set near;
        object_gather(&near, collision, slot, object->pose, RESTING_GAP, cache);
        footing found = {.carrier = carrier};
        object_contacts(&near, slot, object->pose, RESTING_GAP, note_footing, &found);
        if (found.borne && !found.elsewhere)
            rider_set_carrier(collision, slot, carrier_of_object(carrier));
    }
}

void predicted_state_step(predicted_state *state, user_cache *cache, const user_input *input,
                          event_list *events) {
    const collision_world *collision = &state->collision;
    object_slot carried[HAND_SIDES];
    pose before[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *hand = &state->user.hands[side];
        carried[side] = hand->carrying ? hand->holding : 0;
        before[side] = object_frame(collision, carried[side]);
    }
    events->count = 0;
    user_step((user_context){&state->user, cache, *collision, events, collision->users}, input);

    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (carried[side])
            bring_riders(collision, carried[side], before[side]);
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB) {
            rider_set_carrier(collision, event->slot, 0);
            predict_riders(collision, event->slot, &cache->hands[event->hand].statics);
        }
        object_state *object =
            event->kind == EVENT_RELEASE ? object_at(collision, event->slot) : NULL;
        if (object && event->reason == REASON_OPENED)
            socket_offer(collision, event->slot, state->user.rig.head.position,
                         &cache->hands[event->hand].statics);
        if (object && vec_length(object->velocity) > FLYING_SPEED)
            object->solid = false;
    }
}
