#include "world/dynamics/sleep.h"

#include "collision/object/depenetrate.h"
#include "world/dynamics/depenetrate_group.h"
#include "world/dynamics/hands.h"

#define DEFAULT_DENSITY 300 // Kilograms a cubic metre of its bounding box.
#define LEAST_MASS 0.005F

// A slower bump leaves a sleeper where it is. From above it takes more, so that a thing can be put
// down on another.
#define WAKING_SPEED 0.1F
#define WAKING_SPEED_FROM_ABOVE 0.3F

// A hit may wedge a brick between its neighbours. One layer of them wakes for each time that its
// momentum would give the brick this speed.
#define JARRING_SPEED 2.0F

#define SUPPORT_MARGIN 0.01F // Things placed by eye rest on what is this near below them.
#define BURDEN_TRAVEL 0.001F // A support that has moved less still bears what it bore.

// An object rests once no point of it has strayed further than this for so long. The allowance
// grows by as much again each second that it is awake, so that nothing rocks for ever.
#define STILL_DISTANCE 0.0005F
#define STILL_MOST_DISTANCE 0.01F
#define STILL_SECONDS 0.3F

// One that sinks at this share of a step's free fall may just have lost its support. It is given as
// long again to leave, and is otherwise jammed.
#define FALLING_SHARE 0.2F

float sleep_mass(const loose *bodies, object_slot slot) {
    vec3 half = shape_of(bodies, slot)->half;
    float given = bodies->mass(slot, bodies->context);
    return max_f(given > 0 ? given : 8 * half.x * half.y * half.z * DEFAULT_DENSITY, LEAST_MASS);
}

static bool gives_way(object_slot slot, const void *bodies) {
    return is_sleeper(bodies, slot);
}

// Wakes a sleeper, and none of its neighbours.
static awake_object *wake_one(loose *bodies, object_slot slot, wake_cause cause) {
    object_state *state = state_of(bodies, slot);
    unpack_around(bodies, slot);
    object_state before = *state;
    float most = max_f(cause == WAKE_RELEASED ? state->radius : 0, MOST_LOOSENING);
    bool freed = loosen_by(bodies->all, slot, (loosening){most, gives_way, bodies}, &bodies->cache);
    bool stuck = state->overlap == OVERLAP_SCENE || (!freed && cause == WAKE_STRUCK);
    if (!bodies->solver)
        bodies->solver = dynamics_create();
    awake_object *added = stuck || !bodies->solver ? NULL : list_add(&bodies->awake, 1);
    if (!added) {
        object_move(bodies->all, slot, before.pose);
        *state = before;
        return NULL;
    }
    *added = (awake_object){.object = slot,
                            .anchor = state->pose,
                            .body = rigid_create(bodies->solver, shape_of(bodies, slot))};
    rigid_place(added->body, state->pose);
    object_notes *notes = notes_of(bodies, slot);
    notes->awake = (uint32_t)bodies->awake.count;
    notes->disturbed = true;
    hands_forget_sleeper(bodies, slot);
    notes->resisted.object = 0;
    added->leaving = state->moves != before.moves;
    if (added->leaving)
        tell_moved(bodies, slot);
    return added;
}

// In a stack or a row that was authored flush, one has room only once the next has made some.
static void wake_tangled(loose *bodies, object_slot slot) {
    object_state *state = state_of(bodies, slot);
    query_set near;
    cargo_gather(&near, bodies->all, slot, state->pose, FINE_SKIN, &bodies->cache);
    for (uint32_t i = 0; i < near.count; i++)
        if (is_sleeper(bodies, near.slots[i]) &&
            cargo_cuts_object(bodies->all, slot, state->pose, near.slots[i]))
            wake_one(bodies, near.slots[i], WAKE_UNSUPPORTED);
}

void sleep_untangle(loose *bodies, object_slot slot) {
    object_state *state = state_of(bodies, slot);
    uint32_t moves = state->moves;
    // One that could not be freed passes through what it is in, and is not tried at every step.
    if (state->overlap == OVERLAP_NONE)
        loosen(bodies->all, slot, &bodies->cache);
    else
        state->overlap = cargo_overlap(bodies->all, slot, state->pose, &bodies->cache);
    if (state->moves != moves) {
        rigid_place(awake_of(bodies, slot)->body, state->pose);
        tell_moved(bodies, slot);
    }
}

// A sleeper does not yield, so all that share in a push or a hit have to wake before the solver
// runs.
static void disturb(loose *bodies, awake_object moving, const touch *met) {
    float speed = -vec_dot(rigid_velocity_at(moving.body, met->point), met->normal);
    bool from_above = met->normal.y > 0.5F;
    bool hit = speed > (from_above ? WAKING_SPEED_FROM_ABOVE : WAKING_SPEED);
    bool in_the_way = vec_dot(moving.pressed, met->normal) < -0.5F;
    bool arriving = met->fresh && moving.still_seconds == 0 && moving.awake_seconds > 0 &&
                    notes_of(bodies, met->other)->disturbed;
    bool asleep = is_sleeper(bodies, met->other);
    if (!hit && !in_the_way && !arriving && moving.jarred < 1)
        return;
    awake_object *other = sleep_wake(bodies, met->other, WAKE_STRUCK);
    if (!other)
        return;
    if (in_the_way)
        other->pressed = moving.pressed;
    else if (hit && !from_above)
        other->pressed = vec_scale(met->normal, -1);
    float kick = speed * sleep_mass(bodies, moving.object) / sleep_mass(bodies, met->other);
    if (asleep)
        other->jarred = max_f(moving.jarred - 1, hit && !from_above ? kick / JARRING_SPEED : 0);
}

void sleep_wake_touched(loose *bodies, object_slot slot) {
    touch met;
    for (touch_cursor at = touches_of(&bodies->touches, slot); touches_next(&at, &met);)
        if (met.other)
            disturb(bodies, *awake_of(bodies, slot), &met);
}

static void note_lift(capsule part, const contact *met, void *lifted) {
    (void)part;
    *(bool *)lifted |= met->hit.normal.y < -0.1F;
}

// An authored object rests on another if raising that one would lift it. Once it has been
// simulated, it may as well be leaning on anything that it touches.
static bool rests_on(const loose *bodies, object_slot sleeper, object_slot support, pose at) {
    query_set one;
    query_set_of_object(&one, bodies->all, sleeper);
    if (notes_of(bodies, sleeper)->disturbed)
        return cargo_contacts(&one, support, at, CONTACT_MARGIN, NULL, NULL);
    vec3 shift;
    if (!loosen_find_shift(&one, support, at, &shift))
        return state_of(bodies, sleeper)->centre.y > cargo_middle(bodies->all, support, at).y;
    pose from = {vec_add(at.position, shift), at.rotation};
    pose to = {vec_raise(from.position, SUPPORT_MARGIN), at.rotation};
    object_state *state = state_of(bodies, support);
    overlap wedged = state->overlap;
    state->overlap = OVERLAP_NONE; // From there it is clear of the one thing that counts.
    bool lifted = false;
    cargo_sweep(&one, support, from, to, note_lift, &lifted);
    state->overlap = wedged;
    return lifted;
}

// A support that was raised out of the table takes its load up with it, or would swallow a thin
// one.
static void raise_with(loose *bodies, object_slot load, float rise) {
    object_state *state = state_of(bodies, load);
    pose raised = {vec_raise(state->pose.position, rise), state->pose.rotation};
    mesh_bvh walls = baked_statics(bodies->all.baked, LAYER_FINE);
    if (rise <= 0 || rise > MOST_LOOSENING || notes_of(bodies, load)->disturbed ||
        bvh_overlaps(&walls, (capsule){state->centre, vec_raise(state->centre, rise), 0}) ||
        cargo_overlap(bodies->all, load, raised, &bodies->cache) == OVERLAP_SCENE)
        return;
    object_move(bodies->all, load, raised);
    tell_moved(bodies, load);
}

static void wake_load(loose *bodies, object_slot object, bool leaving) {
    object_notes *notes = notes_of(bodies, object);
    object_state *state = state_of(bodies, object);
    if (!notes->burdened ||
        (!leaving && cargo_travel(bodies->all, object, notes->burden, state->pose) < BURDEN_TRAVEL))
        return;
    notes->burdened = false;
    query_set near;
    cargo_gather(&near, bodies->all, object, notes->burden, SUPPORT_MARGIN, &bodies->cache);
    pose was = notes->burden;
    for (uint32_t i = 0; i < near.count; i++) {
        object_slot slot = near.slots[i];
        if (!is_sleeper(bodies, slot) ||
            object_rides_on(bodies->all, slot, carrier_of_object(object)) ||
            !rests_on(bodies, slot, object, was))
            continue;
        raise_with(bodies, slot, state->pose.position.y - was.position.y);
        awake_object *woken = wake_one(bodies, slot, WAKE_UNSUPPORTED);
        if (woken)
            woken->leaving |= leaving;
    }
}

// Those woken from this index on wake others in their turn. A wall of bricks is too deep to
// recurse.
static void spread_waking(loose *bodies, size_t first) {
    for (size_t i = first; i < bodies->awake.count; i++) {
        object_slot slot = awake_at(bodies, i)->object;
        wake_load(bodies, slot, awake_at(bodies, i)->leaving);
        if (state_of(bodies, slot)->overlap != OVERLAP_NONE)
            wake_tangled(bodies, slot);
    }
}

awake_object *sleep_wake(loose *bodies, object_slot slot, wake_cause cause) {
    if (is_sleeper(bodies, slot) && wake_one(bodies, slot, cause))
        spread_waking(bodies, bodies->awake.count - 1);
    return awake_of(bodies, slot);
}

void sleep_wake_burden(loose *bodies, object_slot slot, bool leaving) {
    size_t first = bodies->awake.count;
    wake_load(bodies, slot, leaving);
    spread_waking(bodies, first);
}

void sleep_burden(loose *bodies, object_slot slot) {
    object_notes *notes = notes_of(bodies, slot);
    if (!notes->burdened)
        notes->burden = state_of(bodies, slot)->pose;
    notes->burdened = true;
}

bool sleep_if_still(loose *bodies, awake_object *moving, float dt) {
    object_slot slot = moving->object;
    pose now = state_of(bodies, slot)->pose;
    moving->awake_seconds += dt;
    moving->still_seconds += dt;
    float allowance = min_f(STILL_DISTANCE * (1 + moving->awake_seconds), STILL_MOST_DISTANCE);
    if (cargo_travel(bodies->all, slot, moving->anchor, now) > allowance) {
        moving->anchor = now;
        moving->still_seconds = 0;
    }
    bool falling = -rigid_velocity(moving->body).y > FALLING_SHARE * GRAVITY * dt;
    if (moving->still_seconds < (falling ? 2 * STILL_SECONDS : STILL_SECONDS))
        return false;
    touch met;
    for (touch_cursor at = touches_of(&bodies->touches, slot); touches_next(&at, &met);)
        if (met.other)
            sleep_burden(bodies, met.other);
    object_notes *notes = notes_of(bodies, slot);
    for (const shove *push = moving->shoves; push < moving->shoves + HAND_SIDES; push++)
        if (push->until > bodies->clock)
            notes->resisted = push->struck;
    notes->resisted_at = bodies->clock;
    hands_note_sleeper(bodies, moving);
    sleep_remove(bodies, slot);
    return true;
}

void sleep_remove(loose *bodies, object_slot slot) {
    awake_object *moving = awake_of(bodies, slot);
    if (!moving)
        return;
    rigid_free(moving->body);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        rigid_free(moving->shoves[side].ram);
    *moving = *awake_at(bodies, --bodies->awake.count);
    notes_of(bodies, moving->object)->awake = notes_of(bodies, slot)->awake;
    notes_of(bodies, slot)->awake = 0;
}
