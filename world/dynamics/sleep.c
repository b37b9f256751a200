#include "world/dynamics/sleep.h"

#include <math.h>

#include "collision/object/depenetrate.h"
#include "world/dynamics/depenetrate_group.h"
#include "world/dynamics/hands.h"
#include "world/dynamics/mass.h"

// A slower bump leaves a sleeper where it is. From above it takes more, so that a thing can be put
// down on another.
#define WAKING_SPEED 0.1F
#define WAKING_SPEED_FROM_ABOVE 0.3F

// A hit may wedge a brick between its neighbours. One layer of them wakes for each time that its
// momentum would give the brick this speed.
#define JARRING_SPEED 2.0F

#define SUPPORT_MARGIN 0.01F  // Things placed by eye rest on what is this near below them.
#define SUPPORT_TRAVEL 0.001F // A support that has moved less still bears what it bore.

// An object rests once no point of it has strayed further than this for so long. The allowance
// grows by as much again each second that it is awake, so that nothing rocks for ever.
#define STILL_DISTANCE 0.0005F
#define HEAP_HASTE                                                                                 \
    3.0F // In a heap it grows so many times as fast, since all must be still at once.
#define STILL_MOST_DISTANCE 0.01F
#define STILL_SECONDS 0.3F
#define LONG_STILL_SECONDS 2.0F // After this it waits for its own neighbours, but not for theirs.

// One that sinks at this share of a step's free fall may just have lost its support. It is given as
// long again to leave, and is otherwise jammed.
#define FALLING_SHARE 0.2F

static bool gives_way(object_slot slot, const void *dynamics) {
    return is_sleeper(dynamics, body_of(dynamics, slot));
}

// Wakes a sleeper, and none of its neighbours.
static awake_object *wake_one(dynamics *dynamics, object_slot slot, wake_cause cause) {
    object_state *state = state_of(dynamics, slot);
    depenetrate_group(dynamics, slot);
    object_state before = *state;
    float most = max_f(cause == WAKE_RELEASED ? state->radius : 0, MOST_DEPENETRATION);
    bool freed = depenetrate_by(&dynamics->collision, slot,
                                (depenetration){most, gives_way, dynamics}, &dynamics->cache);
    bool stuck = state->overlap == OVERLAP_SCENE || (!freed && cause == WAKE_PUSHED);
    rigid_body *body = stuck ? NULL : rigid_create(mass_spread_of(&dynamics->collision, slot));
    awake_object *added = body ? list_add(&dynamics->awake, 1) : NULL;
    if (!added) {
        rigid_free(body);
        object_move(&dynamics->collision, slot, before.pose);
        *state = before;
        return NULL;
    }
    *added = (awake_object){.object = slot, .anchor = state->pose, .body = body, .spreads = true};
    rigid_place(added->body, state->pose);
    object_notes *notes = notes_of(dynamics, slot);
    notes->awake = (uint32_t)dynamics->awake.count;
    notes->disturbed = true;
    hands_forget_sleeper(dynamics, slot);
    notes->resisted.object = 0;
    added->leaving = state->moves != before.moves;
    if (added->leaving)
        tell_moved(dynamics, slot);
    return added;
}

// In a stack or a row that was authored flush, one has space only once the next has made some.
static void wake_tangled(dynamics *dynamics, object_slot slot) {
    object_state *state = state_of(dynamics, slot);
    query_set near;
    object_gather(&near, &dynamics->collision, slot, state->pose, FINE_SKIN, &dynamics->cache);
    for (uint32_t i = 0; i < near.count; i++)
        if (is_sleeper(dynamics, body_of(dynamics, near.slots[i])) &&
            object_cuts_object(&dynamics->collision, slot, state->pose, near.slots[i]))
            wake_one(dynamics, body_of(dynamics, near.slots[i]), WAKE_UNSUPPORTED);
}

void sleep_untangle(dynamics *dynamics, object_slot slot) {
    object_state *state = state_of(dynamics, slot);
    uint32_t moves = state->moves;
    // One that could not be freed passes through what it is in, and is not tried at every step.
    if (state->overlap == OVERLAP_NONE)
        depenetrate(&dynamics->collision, slot, &dynamics->cache);
    else
        state->overlap = object_overlap(&dynamics->collision, slot, state->pose, &dynamics->cache);
    if (state->moves != moves) {
        rigid_place(awake_of(dynamics, slot)->body, state->pose);
        tell_moved(dynamics, slot);
    }
}

// A sleeper does not yield, so all that share in a push or a hit have to wake before the solver
// runs.
static void disturb(dynamics *dynamics, awake_object moving, const touch *met) {
    float speed = -vec_dot(rigid_velocity_at(moving.body, met->point), met->normal);
    bool from_above = met->normal.y > 0.5F;
    bool hit = speed > (from_above ? WAKING_SPEED_FROM_ABOVE : WAKING_SPEED);
    bool in_the_way = vec_dot(moving.pressed, met->normal) < -0.5F;
    bool arriving = met->fresh && moving.still_seconds == 0 && moving.awake_seconds > 0 &&
                    notes_of(dynamics, met->other)->disturbed;
    bool asleep = is_sleeper(dynamics, met->other);
    if (!hit && !in_the_way && !arriving && moving.jarred < 1)
        return;
    awake_object *other = sleep_wake(dynamics, met->other, WAKE_PUSHED);
    if (!other)
        return;
    if (in_the_way)
        other->pressed = moving.pressed;
    else if (hit && !from_above)
        other->pressed = vec_scale(met->normal, -1);
    float kick = speed * mass_of(&dynamics->collision, moving.object) /
                 mass_of(&dynamics->collision, met->other);
    if (asleep)
        other->jarred = max_f(moving.jarred - 1, hit && !from_above ? kick / JARRING_SPEED : 0);
}

void sleep_wake_touched(dynamics *dynamics, object_slot slot) {
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, slot); touches_next(&at, &met);)
        if (met.other)
            disturb(dynamics, *awake_of(dynamics, slot), &met);
}

static void note_lift(capsule part, const contact *met, void *lifted) {
    (void)part;
    *(bool *)lifted |= met->hit.normal.y < -0.1F;
}

// An authored object rests on another if raising that one would lift it. Once it has been
// simulated, it may as well be leaning on anything that it touches.
static bool rests_on(const dynamics *dynamics, object_slot sleeper, object_slot support, pose at) {
    if (notes_of(dynamics, sleeper)->disturbed)
        return touches_would_meet(&dynamics->touches, sleeper, support, at);
    query_set one;
    query_set_start(&one, &dynamics->collision, (mesh_bvh){0});
    query_set_add_parts(&one, sleeper);
    vec3 shift;
    if (!depenetrate_find_shift(&one, support, at, &shift))
        return state_of(dynamics, sleeper)->centre.y >
               object_centre_at(&dynamics->collision, support, at).y;
    pose from = {vec_add(at.position, shift), at.rotation};
    pose to = {vec_raise(from.position, SUPPORT_MARGIN), at.rotation};
    object_state *state = state_of(dynamics, support);
    overlap wedged = state->overlap;
    state->overlap = OVERLAP_NONE; // From there it is clear of the one thing that counts.
    bool lifted = false;
    object_sweep(&one, support, from, to, note_lift, &lifted);
    state->overlap = wedged;
    return lifted;
}

// A support that was raised out of the table takes its load up with it, or would swallow a thin
// one.
static void raise_with(dynamics *dynamics, object_slot load, float rise) {
    object_state *state = state_of(dynamics, load);
    pose raised = {vec_raise(state->pose.position, rise), state->pose.rotation};
    mesh_bvh walls = baked_statics(dynamics->collision.baked, FILTER_FINE);
    if (rise <= 0 || rise > MOST_DEPENETRATION || notes_of(dynamics, load)->disturbed ||
        bvh_overlaps(&walls, (capsule){state->centre, vec_raise(state->centre, rise), 0}) ||
        object_overlap(&dynamics->collision, load, raised, &dynamics->cache) == OVERLAP_SCENE)
        return;
    object_move(&dynamics->collision, load, raised);
    tell_moved(dynamics, load);
}

static void wake_supported(dynamics *dynamics, object_slot object, bool leaving) {
    object_notes *notes = notes_of(dynamics, object);
    object_state *state = state_of(dynamics, object);
    if (!notes->supports ||
        (!leaving && travel_of(&dynamics->collision, object, notes->support_pose, state->pose) <
                         SUPPORT_TRAVEL))
        return;
    notes->supports = false;
    query_set near;
    object_gather(&near, &dynamics->collision, object, notes->support_pose, SUPPORT_MARGIN,
                  &dynamics->cache);
    pose was = notes->support_pose;
    for (uint32_t i = 0; i < near.count; i++) {
        object_slot slot = body_of(dynamics, near.slots[i]);
        if (!is_sleeper(dynamics, slot) || slot == notes->came_off ||
            assembly_has(&dynamics->collision, slot, object) ||
            object_rides_on(&dynamics->collision, slot, carrier_of_object(object)) ||
            !rests_on(dynamics, slot, object, was))
            continue;
        raise_with(dynamics, slot, state->pose.position.y - was.position.y);
        awake_object *woken = wake_one(dynamics, slot, WAKE_UNSUPPORTED);
        if (woken)
            woken->leaving |= leaving;
    }
}

void sleep_spread(dynamics *dynamics, object_slot slot) {
    if (!awake_of(dynamics, slot)->spreads)
        return;
    awake_of(dynamics, slot)->spreads = false;
    wake_supported(dynamics, slot, awake_of(dynamics, slot)->leaving);
    if (state_of(dynamics, slot)->overlap != OVERLAP_NONE)
        wake_tangled(dynamics, slot);
}

// Those woken from this index on wake others in their turn.
static void spread_waking(dynamics *dynamics, size_t first) {
    for (size_t i = first; i < dynamics->awake.count && i < first + MOST_AT_ONCE; i++)
        sleep_spread(dynamics, awake_at(dynamics, i)->object);
}

awake_object *sleep_wake(dynamics *dynamics, object_slot slot, wake_cause cause) {
    if (is_sleeper(dynamics, slot) && wake_one(dynamics, slot, cause))
        spread_waking(dynamics, dynamics->awake.count - 1);
    return awake_of(dynamics, slot);
}

static void note_foothold(capsule part, const contact *met, void *stands) {
    (void)part;
    *(bool *)stands |= met->hit.normal.y > 0.1F;
}

// Contacts do not tell which part of a loose assembly bears a load, or the assembly itself. So
// whenever one moves on its joint, both are looked for where it was.
static void follow_part(dynamics *dynamics, object_slot part) {
    object_notes *notes = notes_of(dynamics, part);
    const object_state *state = state_of(dynamics, part);
    pose was = pose_compose(state_of(dynamics, state->parent)->pose, notes->local);
    if (travel_of(&dynamics->collision, part, was, state->pose) < SUPPORT_TRAVEL)
        return;
    notes->local = state->local;
    notes->supports = true;
    notes->support_pose = was;
    object_slot root = assembly_root(&dynamics->collision, part);
    if (!is_sleeper(dynamics, root) || !notes_of(dynamics, root)->disturbed)
        return;
    query_set near;
    object_gather(&near, &dynamics->collision, part, was, CONTACT_MARGIN, &dynamics->cache);
    query_set_remove_parts(&near, root);
    bool stands = false;
    object_contacts(&near, part, was, CONTACT_MARGIN, note_foothold, &stands);
    if (stands)
        wake_one(dynamics, root, WAKE_UNSUPPORTED);
}

void sleep_wake_supported(dynamics *dynamics, object_slot slot, bool leaving) {
    size_t first = dynamics->awake.count;
    if (state_of(dynamics, slot)->parent &&
        !state_of(dynamics, assembly_root(&dynamics->collision, slot))->joint)
        follow_part(dynamics, slot);
    // Contacts name a loose assembly by its root, and each part of an anchored one by itself.
    if (leaving && body_of(dynamics, slot) != slot) {
        notes_of(dynamics, slot)->supports = false; // The assembly may have moved since its mark.
        sleep_mark_support(dynamics, slot);
    }
    bool whole =
        body_of(dynamics, slot) != slot || !assembly_is_anchored(&dynamics->collision, slot);
    for (object_slot part = slot; part;
         part = whole ? 0 : assembly_next(&dynamics->collision, slot, part))
        wake_supported(dynamics, part, leaving);
    spread_waking(dynamics, first);
}

void sleep_mark_support(dynamics *dynamics, object_slot slot) {
    object_notes *notes = notes_of(dynamics, slot);
    if (!notes->supports)
        notes->support_pose = state_of(dynamics, slot)->pose;
    notes->supports = true;
}

void sleep_mark_neighbours(dynamics *dynamics, object_slot slot) {
    query_set near;
    object_gather(&near, &dynamics->collision, slot, state_of(dynamics, slot)->pose, CONTACT_MARGIN,
                  &dynamics->cache);
    for (uint32_t i = 0; i < near.count; i++)
        sleep_mark_support(dynamics, body_of(dynamics, near.slots[i]));
}

static bool count_step(const dynamics *dynamics, awake_object *moving, float dt) {
    object_slot slot = moving->object;
    pose now = state_of(dynamics, slot)->pose;
    moving->awake_seconds += dt;
    moving->still_seconds += dt;
    float allowance =
        min_f(STILL_DISTANCE * (1 + moving->awake_seconds * (moving->in_heap ? HEAP_HASTE : 1)),
              STILL_MOST_DISTANCE);
    if (travel_of(&dynamics->collision, slot, moving->anchor, now) > allowance) {
        moving->anchor = now;
        moving->still_seconds = 0;
    } else if (moving->still_seconds > STILL_SECONDS &&
               fmodf(moving->still_seconds, STILL_SECONDS) < dt) {
        moving->anchor = now; // It may have to wait for others, and a creep must not add up.
    }
    bool falling = -rigid_velocity(moving->body).y > FALLING_SHARE * GRAVITY * dt;
    return moving->still_seconds >= (falling ? 2 * STILL_SECONDS : STILL_SECONDS);
}

static bool has_restless_neighbour(const dynamics *dynamics, const awake_object *moving) {
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, moving->object);
         touches_next(&at, &met);) {
        const awake_object *other = stepped_of(dynamics, met.other);
        if (other && !other->may_sleep &&
            (moving->still_seconds < LONG_STILL_SECONDS || other->still_seconds < STILL_SECONDS))
            return true;
    }
    return false;
}

void sleep_count_step(dynamics *dynamics, float dt) {
    for (size_t i = 0; i < dynamics->stepped; i++)
        awake_at(dynamics, i)->may_sleep = count_step(dynamics, awake_at(dynamics, i), dt);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < dynamics->stepped; i++) {
            awake_object *moving = awake_at(dynamics, i);
            if (moving->may_sleep && has_restless_neighbour(dynamics, moving)) {
                moving->may_sleep = false;
                changed = true;
            }
        }
    }
}

void sleep_begin(dynamics *dynamics, awake_object *moving) {
    object_slot slot = moving->object;
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, slot); touches_next(&at, &met);)
        if (met.other)
            sleep_mark_support(dynamics, met.other);
    if (state_of(dynamics, slot)->overlap != OVERLAP_NONE) // It has no contact with what it is in.
        sleep_mark_neighbours(dynamics, slot);
    object_notes *notes = notes_of(dynamics, slot);
    for (const active_push *active = moving->pushes; active < moving->pushes + HAND_SIDES; active++)
        if (active->until > dynamics->clock)
            notes->resisted = active->push;
    notes->resisted_at = dynamics->clock;
    hands_note_sleeper(dynamics, moving);
    sleep_remove(dynamics, slot);
}

void sleep_swap(dynamics *dynamics, size_t a, size_t b) {
    if (a == b)
        return;
    awake_object moved = *awake_at(dynamics, a);
    *awake_at(dynamics, a) = *awake_at(dynamics, b);
    *awake_at(dynamics, b) = moved;
    notes_of(dynamics, awake_at(dynamics, a)->object)->awake = (uint32_t)a + 1;
    notes_of(dynamics, moved.object)->awake = (uint32_t)b + 1;
}

static void reverse(dynamics *dynamics, size_t first, size_t end) {
    for (; first + 1 < end; first++, end--)
        sleep_swap(dynamics, first, end - 1);
}

void sleep_put_first(dynamics *dynamics, size_t first) {
    if (first == 0 || first >= dynamics->awake.count)
        return;
    reverse(dynamics, 0, first);
    reverse(dynamics, first, dynamics->awake.count);
    reverse(dynamics, 0, dynamics->awake.count);
}

void sleep_remove(dynamics *dynamics, object_slot slot) {
    awake_object *moving = awake_of(dynamics, slot);
    if (!moving)
        return;
    rigid_free(moving->body);
    *touches_motion_of(&dynamics->touches, slot) = (touch_motion){0};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        rigid_free(moving->pushes[side].pusher);
    *moving = *awake_at(dynamics, --dynamics->awake.count);
    notes_of(dynamics, moving->object)->awake = notes_of(dynamics, slot)->awake;
    notes_of(dynamics, slot)->awake = 0;
}
