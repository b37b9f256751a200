#include "scene/loose/ride.h"

#include "collision/cargo.h"
#include "collision/passengers.h"
#include "collision/tolerance.h"
#include "scene/loose/sleep.h"

#define RESTING_SLOPE 0.3F // The least upward part of a normal that bears an object.

// A passenger this near to something else would stop its carrier, and so is one no longer. Below it
// there is less leeway, since a drawer's bottom may be thin.
#define SNAG_GAP 0.001F
#define SNAG_GAP_BELOW 0.0003F

#define WAKING_TILT 0.05F // Radians.

// Passengers get used to a new velocity in about this long, and feel nothing unless it gets this
// far ahead of them: a change of about 1.3 m/s at once, or 6 m/s every second. They then feel
// everything for a while.
#define EASING_SECONDS 0.12F
#define JOLT_SPEED 0.75F
#define JOLT_SECONDS 0.3

static bool is_carrier(const loose *bodies, uint32_t object) {
    const object_state *state = object_at(bodies->all, object);
    return state->holder || state->joint;
}

static vec3 felt_on(const loose *bodies, uint32_t carrier) {
    const drive *driven = carrier ? &notes_of(bodies, carrier)->driven : NULL;
    return driven && driven->until + EASING_SECONDS > bodies->clock ? driven->felt
                                                                    : (vec3){0, 0, 0};
}

void ride_on(loose *bodies, uint32_t object, uint32_t carrier) {
    uint32_t old = object_at(bodies->all, object)->carrier;
    if (old == carrier)
        return;
    const awake_object *moving = awake_of(bodies, object);
    if (moving)
        rigid_add_velocity(moving->body, vec_sub(felt_on(bodies, old), felt_on(bodies, carrier)));
    passengers_seat(bodies->all, object, carrier);
}

// The carrier that something moves with, as far as is known in this step.
static uint32_t party_of(const loose *bodies, uint32_t object) {
    if (!object || is_carrier(bodies, object))
        return object;
    const awake_object *moving = awake_of(bodies, object);
    return moving ? moving->carrier : object_at(bodies->all, object)->carrier;
}

static bool board(const loose *bodies, awake_object *moving) {
    touch met;
    for (touch_cursor at = touches_of(&bodies->touches, moving->object); touches_next(&at, &met);)
        if (met.normal.y > RESTING_SLOPE && (moving->carrier = party_of(bodies, met.other)))
            return true;
    return false;
}

static bool alight(const loose *bodies, awake_object *moving) {
    touch met;
    for (touch_cursor at = touches_of(&bodies->touches, moving->object); touches_next(&at, &met);) {
        if (met.gap < (met.normal.y > 0.7F ? SNAG_GAP_BELOW : SNAG_GAP) &&
            party_of(bodies, met.other) != moving->carrier) {
            moving->carrier = 0;
            return true;
        }
    }
    return false;
}

// Both spread through a heap, one object to the next.
static void spread(const loose *bodies, bool aboard,
                   bool (*change)(const loose *, awake_object *)) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < bodies->awake.count; i++)
            if ((awake_at(bodies, i)->carrier != 0) == aboard)
                changed |= change(bodies, awake_at(bodies, i));
    }
}

void ride_sort(loose *bodies) {
    for (size_t i = 0; i < bodies->awake.count; i++)
        awake_at(bodies, i)->carrier = 0;
    spread(bodies, false, board);
    spread(bodies, true, alight);
    for (size_t i = 0; i < bodies->awake.count; i++)
        ride_on(bodies, awake_at(bodies, i)->object, awake_at(bodies, i)->carrier);
}

static pose carried(pose from, pose to, pose passenger) {
    pose moved = pose_compose(to, pose_relative(from, passenger));
    moved.rotation = quat_unit(moved.rotation);
    return moved;
}

// The user's step has swept the passenger with its carrier, unless that was teleported or put in a
// socket. It then comes along only where it fits, and is on the carrier's side of every wall.
static bool has_room(const vicinity *near, uint32_t object, pose from, pose to, uint32_t carrier) {
    vec3 middle = baked_shape(near->all.baked, object_at(near->all, object)->shape)->centre;
    vec3 arrival = pose_apply(to, middle);
    surface walls = baked_statics(near->all.baked, LAYER_FINE);
    return !cargo_cuts(near, object, to) &&
           !(surface_overlaps(&walls, (capsule){pose_apply(from, middle), arrival, 0}) &&
             surface_overlaps(&walls,
                              (capsule){object_at(near->all, carrier)->centre, arrival, 0}));
}

static void bring(loose *bodies, uint32_t object, uint32_t carrier, pose from, pose to) {
    pose start = object_at(bodies->all, object)->pose;
    pose end = carried(from, to, start);
    vicinity near;
    passengers_vicinity(&near, bodies->all, object, end, 2 * CONTACT_MARGIN);
    bool crowded = cargo_contacts(&near, object, end, FINE_SKIN + SNAG_GAP, NULL, NULL);
    bool comes = has_room(&near, object, start, end, carrier);
    if (comes) {
        object_move(bodies->all, object, end);
        tell_moved(bodies, object);
        object_notes *notes = notes_of(bodies, object);
        notes->burden = carried(from, to, notes->burden);
        awake_object *moving = awake_of(bodies, object);
        if (moving) {
            moving->anchor = carried(from, to, moving->anchor);
            rigid_place(moving->body, end);
        }
    }
    // Waking waits until all have come, or it would find them inside one another.
    notes_of(bodies, object)->snagged = crowded || !comes;
}

// Wakes the passengers, or only those that are snagged.
static void rouse(loose *bodies, uint32_t carrier, bool all, vec3 velocity) {
    for (uint32_t id = 0; (id = passengers_next(bodies->all, carrier, id));) {
        awake_object *moving =
            all || notes_of(bodies, id)->snagged ? sleep_wake(bodies, id, WAKE_UNSUPPORTED) : NULL;
        if (moving)
            rigid_add_velocity(moving->body, velocity);
    }
}

void ride_along(loose *bodies, uint32_t carrier) {
    drive *driven = &notes_of(bodies, carrier)->driven;
    pose now = object_at(bodies->all, carrier)->pose;
    driven->before = driven->after;
    driven->after = now;
    if (cargo_travel(bodies->all, carrier, driven->before, now) == 0)
        return;
    for (uint32_t id = 0; (id = passengers_next(bodies->all, carrier, id));)
        bring(bodies, id, carrier, driven->before, now);
    vec3 up = quat_rotate(quat_inverse(now.rotation), (vec3){0, 1, 0});
    bool tilted = vec_distance(up, driven->up) > WAKING_TILT;
    if (tilted)
        driven->up = up;
    rouse(bodies, carrier, tilted, (vec3){0, 0, 0});
}

void ride_end(loose *bodies, uint32_t carrier) {
    rouse(bodies, carrier, true, (vec3){0, 0, 0});
    for (uint32_t id = 0; (id = passengers_next(bodies->all, carrier, id));)
        ride_on(bodies, id, 0);
}

// The part of the carrier's motion that the arm made. Walking, turning and teleporting jolt
// nothing.
static vec3 arm_velocity(const loose *bodies, uint32_t carrier, vec3 effort) {
    const drive *driven = &notes_of(bodies, carrier)->driven;
    vec3 middle = shape_of(bodies, carrier)->centre;
    vec3 motion = vec_sub(pose_apply(driven->after, middle), pose_apply(driven->before, middle));
    vec3 way = vec_unit(motion, motion);
    float speed = clamp_f(vec_dot(effort, way), 0, vec_length(motion) / driven->seconds);
    return vec_scale(way, speed);
}

void loose_follow(loose *bodies, uint32_t object, vec3 effort, float seconds) {
    drive *driven = &notes_of(bodies, object)->driven;
    vec3 felt = felt_on(bodies, object);
    ride_along(bodies, object);
    driven->seconds = seconds;
    driven->until = bodies->clock + 0.9 * seconds;
    vec3 lag = vec_sub(arm_velocity(bodies, object, effort), felt);
    if (vec_length(lag) > JOLT_SPEED)
        driven->jolted_until = bodies->clock + JOLT_SECONDS;
    bool jolted = driven->jolted_until > bodies->clock;
    if (jolted)
        rouse(bodies, object, true, vec_scale(lag, -1));
    driven->felt = vec_mad(felt, lag, jolted ? 1 : seconds / (seconds + EASING_SECONDS));
    sleep_wake_burden(bodies, object, false);
}

vec3 ride_drift(const loose *bodies, uint32_t object, uint32_t other, vec3 point) {
    const drive *driven = other ? &notes_of(bodies, other)->driven : NULL;
    if (!driven || driven->until <= bodies->clock ||
        object_at(bodies->all, object)->carrier == other)
        return (vec3){0, 0, 0};
    vec3 was = pose_apply(driven->before, pose_unapply(driven->after, point));
    return vec_limit(vec_scale(vec_sub(point, was), 1 / driven->seconds), THROW_MAX_SPEED);
}
