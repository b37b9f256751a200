#include "world/dynamics/riding.h"

#include "collision/object/object_sweep.h"
#include "collision/object/riders.h"
#include "collision/object/weight.h"
#include "world/dynamics/hands.h"
#include "world/dynamics/sleep.h"

#define RESTING_SLOPE 0.3F // The least upward part of a normal that bears an object.

// A rider this near to something else would stop its carrier, and so is one no longer. Below it
// there is less leeway, since a drawer's bottom may be thin.
#define BLOCKING_GAP 0.001F
#define BLOCKING_GAP_BELOW 0.0003F
#define FLOOR_SLOPE 0.7F
#define FLUSH_GAP 0.0005F // A deck that is no further below the floor is flush with it.

#define WAKING_TILT 0.05F // Radians.

// Riders get used to a new velocity in about this long, and feel nothing unless it gets this far
// ahead of them: a change of about 1.3 m/s at once, or 6 m/s every second. They then feel
// everything for a while.
#define EASING_SECONDS 0.12F
#define JOLT_SPEED 0.75F
#define JOLT_SECONDS 0.3

#define DRIVEN_STEPS 1.5 // A machine is taken to go on as it did for so many ticks.

#define FOLLOWED_SECONDS 0.5 // A hand is followed for this long after anything last touched it.

static followed_hand *followed_at(const dynamics *dynamics, size_t index) {
    return (followed_hand *)dynamics->followed_hands.items + index;
}

static followed_hand *find_hand(const dynamics *dynamics, carrier_ref carrier) {
    for (size_t i = 0; i < dynamics->followed_hands.count; i++)
        if (followed_at(dynamics, i)->carrier == carrier)
            return followed_at(dynamics, i);
    return NULL;
}

// NULL for (0) the static scene, and for a hand that is not followed.
static carrier_motion *motion_of(const dynamics *dynamics, carrier_ref carrier) {
    if (!carrier_is_hand(carrier))
        return carrier ? &notes_of(dynamics, carrier_slot(carrier))->carrying : NULL;
    followed_hand *followed = find_hand(dynamics, carrier);
    return followed ? &followed->carrying : NULL;
}

// Returns false when out of memory.
static bool follow_hand(dynamics *dynamics, const solid_hand *solid) {
    followed_hand *followed = find_hand(dynamics, solid->carrier);
    if (!followed && (followed = list_add(&dynamics->followed_hands, 1)))
        *followed = (followed_hand){.carrier = solid->carrier,
                                    .hand = solid->hand,
                                    .carrying.after = solid->hand->proxy.form.palm};
    if (followed)
        followed->needed_at = dynamics->clock;
    return followed;
}

static void note_change(const dynamics *dynamics, carrier_ref carrier) {
    followed_hand *followed = find_hand(dynamics, carrier);
    if (followed)
        followed->changed = true;
}

void riding_adopt(dynamics *dynamics, object_slot slot) {
    const solid_hand *solid = dynamics->hands.items;
    for (size_t i = 0; i < dynamics->hands.count; i++)
        if (solid[i].carrier == state_of(dynamics, slot)->carrier)
            follow_hand(dynamics, &solid[i]);
}

void riding_settled(dynamics *dynamics, object_slot slot) {
    note_change(dynamics, state_of(dynamics, slot)->carrier);
}

carrier_ref riding_next_changed_hand(dynamics *dynamics) {
    for (size_t i = 0; i < dynamics->followed_hands.count; i++) {
        followed_hand *followed = followed_at(dynamics, i);
        if (followed->changed) {
            followed->changed = false;
            return followed->carrier;
        }
    }
    return 0;
}

void riding_forget_hands(dynamics *dynamics, const hand *gone) {
    for (size_t i = dynamics->followed_hands.count; i-- > 0;) {
        followed_hand *followed = followed_at(dynamics, i);
        if (followed->hand->proxy.has_riders)
            followed->needed_at = dynamics->clock;
        if (gone ? followed->hand == gone
                 : followed->needed_at + FOLLOWED_SECONDS < dynamics->clock)
            *followed = *followed_at(dynamics, --dynamics->followed_hands.count);
    }
}

static bool is_carrier(const dynamics *dynamics, object_slot slot) {
    const object_state *state = state_of(dynamics, slot);
    return state->holder || state->joint ||
           (state->parent &&
            state_of(dynamics, assembly_root(&dynamics->collision, slot))->joint) ||
           assembly_is_driven(&dynamics->collision, slot);
}

static vec3 velocity_at(const carrier_motion *carrying, vec3 point) {
    vec3 was = pose_apply(carrying->before, pose_unapply(carrying->after, point));
    return vec_limit(vec_scale(vec_sub(point, was), 1 / carrying->seconds), THROW_MAX_SPEED);
}

// The velocity that a rider at this point is used to.
static vec3 felt_on(const dynamics *dynamics, carrier_ref carrier, vec3 point) {
    const carrier_motion *carrying = motion_of(dynamics, carrier);
    if (carrying && carrying->driven)
        return carrying->until > dynamics->clock ? velocity_at(carrying, point) : (vec3){0, 0, 0};
    return carrying && carrying->until + EASING_SECONDS > dynamics->clock ? carrying->felt
                                                                          : (vec3){0, 0, 0};
}

void riding_set_carrier(dynamics *dynamics, object_slot slot, carrier_ref carrier) {
    carrier_ref old = state_of(dynamics, slot)->carrier;
    if (old == carrier)
        return;
    const awake_object *moving = awake_of(dynamics, slot);
    vec3 centre = state_of(dynamics, slot)->centre;
    if (moving)
        rigid_add_velocity(moving->body, vec_sub(felt_on(dynamics, old, centre),
                                                 felt_on(dynamics, carrier, centre)));
    if ((old && !carrier_is_hand(old)) || (carrier && !carrier_is_hand(carrier)))
        tell_moved(dynamics, slot);
    rider_set_carrier(&dynamics->collision, slot, carrier);
    note_change(dynamics, old);
    note_change(dynamics, carrier);
}

// The carrier that something moves with, as far as is known in this step.
static carrier_ref carrier_under(const dynamics *dynamics, object_slot slot) {
    if (!slot || is_carrier(dynamics, slot))
        return carrier_of_object(slot);
    const awake_object *moving = stepped_of(dynamics, slot);
    return moving ? moving->carrier : state_of(dynamics, slot)->carrier;
}

// The hand that the object lies on. Of two, it keeps the one that it has.
static carrier_ref hand_under(dynamics *dynamics, const awake_object *moving) {
    carrier_ref had = state_of(dynamics, moving->object)->carrier;
    carrier_ref found = moving->over_carrier ? had : 0;
    if (weight_share(&dynamics->collision, moving->object, 1) > 1)
        return 0;
    for (size_t i = 0; i < moving->hand_touch_count; i++) {
        const hand_touch *met = hand_touches_of(dynamics, moving) + i;
        if (follow_hand(dynamics, &met->on) && met->normal.y > RESTING_SLOPE &&
            (!found || met->on.carrier == had))
            found = met->on.carrier;
    }
    return found;
}

static bool inherit_carrier(const dynamics *dynamics, awake_object *moving) {
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, moving->object); touches_next(&at, &met);)
        if (met.normal.y > RESTING_SLOPE && (moving->carrier = carrier_under(dynamics, met.other)))
            return true;
    return false;
}

// What is in the air over the machine that it was on stays in that machine's frame.
static bool keep_machine(const dynamics *dynamics, awake_object *moving) {
    const object_state *object = state_of(dynamics, moving->object);
    if (!object->carrier || carrier_is_hand(object->carrier) ||
        !assembly_is_driven(&dynamics->collision, carrier_slot(object->carrier)))
        return false;
    region over = state_of(dynamics, carrier_slot(object->carrier))->box;
    over.high.y += BODY_MAX_HEIGHT;
    if (region_contains(over, (region){object->centre, object->centre}))
        moving->carrier = object->carrier;
    return moving->carrier;
}

// The parts between two joints move as one.
static carrier_ref rigid_with(const dynamics *dynamics, carrier_ref carrier) {
    if (!carrier || carrier_is_hand(carrier))
        return carrier;
    object_slot slot = carrier_slot(carrier);
    while (!state_of(dynamics, slot)->joint && state_of(dynamics, slot)->parent)
        slot = state_of(dynamics, slot)->parent;
    return carrier_of_object(slot);
}

// A gate on a lift goes with the lift too.
static bool goes_with(const dynamics *dynamics, carrier_ref other, carrier_ref carrier) {
    return other == carrier ||
           (other && !carrier_is_hand(other) && !carrier_is_hand(carrier) &&
            assembly_has(&dynamics->collision, carrier_slot(rigid_with(dynamics, carrier)),
                         carrier_slot(other)));
}

// A deck may be flush with the floor, as a turntable is. It then has what stands with its middle on
// it. A machine can afford that, since it scrapes off a rider that would stop it.
static bool is_on_flush_deck(const dynamics *dynamics, const awake_object *moving,
                             float floor_gap) {
    if (carrier_is_hand(moving->carrier) ||
        !assembly_is_driven(&dynamics->collision, carrier_slot(moving->carrier)))
        return false;
    const object_state *object = state_of(dynamics, moving->object);
    capsule plumb = {object->centre, vec_raise(object->centre, -object->radius - CONTACT_MARGIN),
                     0};
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, moving->object); touches_next(&at, &met);)
        if (met.normal.y > FLOOR_SLOPE && met.gap < floor_gap + FLUSH_GAP && met.other &&
            goes_with(dynamics, carrier_under(dynamics, met.other), moving->carrier) &&
            object_nearest(&dynamics->collision, met.other, plumb, NULL))
            return true;
    return false;
}

static bool drop_carrier(const dynamics *dynamics, awake_object *moving) {
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, moving->object);
         touches_next(&at, &met);) {
        bool below = met.normal.y > FLOOR_SLOPE;
        if (met.gap < (below ? BLOCKING_GAP_BELOW : BLOCKING_GAP) &&
            !goes_with(dynamics, carrier_under(dynamics, met.other), moving->carrier) &&
            !(below && !met.other && is_on_flush_deck(dynamics, moving, met.gap))) {
            moving->carrier = 0;
            return true;
        }
    }
    return false;
}

// Both spread through a heap, one object to the next.
static void spread(const dynamics *dynamics, bool riding,
                   bool (*change)(const struct dynamics *, awake_object *)) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < dynamics->stepped; i++)
            if ((awake_at(dynamics, i)->carrier != 0) == riding)
                changed |= change(dynamics, awake_at(dynamics, i));
    }
}

void riding_find_carriers(dynamics *dynamics) {
    for (size_t i = 0; i < dynamics->stepped; i++)
        awake_at(dynamics, i)->carrier = hand_under(dynamics, awake_at(dynamics, i));
    spread(dynamics, false, inherit_carrier);
    spread(dynamics, false, keep_machine);
    spread(dynamics, true, drop_carrier);
    for (size_t i = 0; i < dynamics->stepped; i++)
        riding_set_carrier(dynamics, awake_at(dynamics, i)->object, awake_at(dynamics, i)->carrier);
}

// What the simulation knows of a rider follows it, if it `came` with its carrier.
static void note_brought(dynamics *dynamics, object_slot slot, pose from, pose to, bool came) {
    object_notes *notes = notes_of(dynamics, slot);
    // Waking waits until all have come, or it would find them inside one another.
    notes->blocked = !came;
    if (!came)
        return;
    pose end = state_of(dynamics, slot)->pose;
    query_set near;
    rider_gather(&near, &dynamics->collision, slot, end, 2 * CONTACT_MARGIN);
    notes->blocked = object_contacts(&near, slot, end, FINE_SKIN + BLOCKING_GAP, NULL, NULL);
    notes->support_pose = rider_carried(from, to, notes->support_pose);
    tell_moved(dynamics, slot);
    awake_object *moving = awake_of(dynamics, slot);
    if (moving) {
        moving->anchor = rider_carried(from, to, moving->anchor);
        rigid_place(moving->body, end);
    }
}

// Wakes the riders, or only those that are blocked.
static void wake_riders(dynamics *dynamics, carrier_ref carrier, bool all, vec3 velocity) {
    for (object_slot slot = 0; (slot = riders_next(&dynamics->collision, carrier, slot));) {
        awake_object *moving = all || notes_of(dynamics, slot)->blocked
                                   ? sleep_wake(dynamics, slot, WAKE_UNSUPPORTED)
                                   : NULL;
        if (moving)
            rigid_add_velocity(moving->body, velocity);
    }
}

// Riders sleep on, unless their carrier has tilted.
static bool has_tilted(carrier_motion *carrying) {
    vec3 up = quat_rotate(quat_inverse(carrying->after.rotation), (vec3){0, 1, 0});
    bool tilted = vec_distance(up, carrying->up) > WAKING_TILT;
    if (tilted)
        carrying->up = up;
    return tilted;
}

// The object's parts are where they are, and have brought their riders.
static void note_in_place(dynamics *dynamics, object_slot top) {
    for (object_slot part = top; part; part = assembly_next(&dynamics->collision, top, part))
        notes_of(dynamics, part)->carrying.after = state_of(dynamics, part)->pose;
}

static void move_on(dynamics *dynamics, carrier_ref carrier, carrier_motion *carrying, pose now) {
    carrying->before = carrying->after;
    carrying->after = now;
    if (pose_equal(carrying->before, now))
        return;
    for (object_slot slot = 0; (slot = riders_next(&dynamics->collision, carrier, slot));) {
        // The part that it lies on may have moved by its own joint as well.
        carrier_ref under = state_of(dynamics, slot)->carrier;
        pose from = under == carrier ? carrying->before : motion_of(dynamics, under)->after;
        pose to = under == carrier ? now : state_of(dynamics, carrier_slot(under))->pose;
        note_brought(dynamics, slot, from, to,
                     carrier_is_hand(carrier) ||
                         rider_bring(&dynamics->collision, slot, from, to,
                                     state_of(dynamics, carrier_slot(under))->centre));
    }
    if (!carrier_is_hand(carrier))
        note_in_place(dynamics, carrier_slot(carrier));
    wake_riders(dynamics, carrier, has_tilted(carrying), (vec3){0, 0, 0});
}

void riding_bring(dynamics *dynamics, object_slot slot) {
    move_on(dynamics, carrier_of_object(slot), &notes_of(dynamics, slot)->carrying,
            state_of(dynamics, slot)->pose);
}

void riding_end(dynamics *dynamics, carrier_ref carrier) {
    wake_riders(dynamics, carrier, true, (vec3){0, 0, 0});
    for (object_slot slot = 0; (slot = riders_next(&dynamics->collision, carrier, slot));)
        riding_set_carrier(dynamics, slot, 0);
}

// The part of the carrier's motion that the arm made. Walking, turning and teleporting jolt
// nothing.
static vec3 arm_velocity(const carrier_motion *carrying, vec3 middle, vec3 effort) {
    vec3 motion =
        vec_sub(pose_apply(carrying->after, middle), pose_apply(carrying->before, middle));
    vec3 way = vec_unit(motion, motion);
    float speed = clamp_f(vec_dot(effort, way), 0, vec_length(motion) / carrying->seconds);
    return vec_scale(way, speed);
}

// The carrier has come to `now`. `middle` is in its frame.
static void follow(dynamics *dynamics, carrier_ref carrier, pose now, vec3 middle, vec3 effort,
                   float seconds) {
    carrier_motion *carrying = motion_of(dynamics, carrier);
    vec3 felt = felt_on(dynamics, carrier, pose_apply(now, middle));
    carrying->driven = false;
    move_on(dynamics, carrier, carrying, now);
    carrying->seconds = seconds;
    carrying->until = dynamics->clock + 0.9 * seconds;
    vec3 lag = vec_sub(arm_velocity(carrying, middle, effort), felt);
    if (vec_length(lag) > JOLT_SPEED)
        carrying->jolted_until = dynamics->clock + JOLT_SECONDS;
    bool jolted = carrying->jolted_until > dynamics->clock;
    if (jolted)
        wake_riders(dynamics, carrier, true, vec_scale(lag, -1));
    carrying->felt = vec_mad(felt, lag, jolted ? 1 : seconds / (seconds + EASING_SECONDS));
}

void riding_follow(dynamics *dynamics, object_slot slot, vec3 effort, float seconds) {
    follow(dynamics, carrier_of_object(slot), state_of(dynamics, slot)->pose,
           shape_of(dynamics, slot)->centre, effort, seconds);
    sleep_wake_supported(dynamics, slot, false);
}

void riding_follow_hand(dynamics *dynamics, carrier_ref carrier, vec3 effort, float seconds) {
    const followed_hand *followed = find_hand(dynamics, carrier);
    if (!followed)
        return;
    const hand_form *form = &followed->hand->proxy.form;
    follow(dynamics, carrier, form->palm, form_palm_middle(form), effort, seconds);
}

vec3 riding_drift(const dynamics *dynamics, object_slot slot, carrier_ref other, vec3 point) {
    const carrier_motion *carrying = motion_of(dynamics, other);
    carrier_ref own = state_of(dynamics, slot)->carrier;
    if (!carrying || carrying->until <= dynamics->clock || (own && goes_with(dynamics, other, own)))
        return (vec3){0, 0, 0};
    return velocity_at(carrying, point);
}

void riding_carried(dynamics *dynamics, object_slot slot, const motion *by) {
    const object_state *object = state_of(dynamics, slot);
    object_notes *notes = notes_of(dynamics, slot);
    if (!by || (!object->carrier && !object->holder))
        dynamics->any_shoved = notes->shoved = true;
    if (!by)
        return;
    note_in_place(dynamics, slot);
    if (!notes->shoved)
        notes->support_pose = motion_pose(by, notes->support_pose);
    tell_moved(dynamics, slot);
    awake_object *moving = awake_of(dynamics, slot);
    if (moving) {
        moving->anchor = motion_pose(by, moving->anchor);
        rigid_place(moving->body, object->pose);
    }
}

void riding_driven(dynamics *dynamics, object_slot slot, float seconds) {
    for (object_slot part = slot; part; part = assembly_next(&dynamics->collision, slot, part)) {
        carrier_motion *carrying = &notes_of(dynamics, part)->carrying;
        // One below two machines is told of twice.
        if (pose_equal(carrying->after, state_of(dynamics, part)->pose))
            continue;
        *carrying = (carrier_motion){.before = carrying->after,
                                     .after = state_of(dynamics, part)->pose,
                                     .seconds = seconds,
                                     .until = dynamics->clock + DRIVEN_STEPS * seconds,
                                     .driven = true,
                                     .up = carrying->up};
        if (state_of(dynamics, part)->rider_count && has_tilted(carrying))
            wake_riders(dynamics, carrier_of_object(part), true, (vec3){0, 0, 0});
    }
    sleep_wake_supported(dynamics, slot, false);
}

void riding_end_carrying(dynamics *dynamics) {
    for (size_t i = 0; i < dynamics->followed_hands.count; i++)
        followed_at(dynamics, i)->carrying.after = followed_at(dynamics, i)->hand->proxy.form.palm;
    for (object_slot slot = 1; dynamics->any_shoved && slot <= dynamics->collision.object_count;
         slot++) {
        if (!notes_of(dynamics, slot)->shoved)
            continue;
        notes_of(dynamics, slot)->shoved = false;
        riding_set_carrier(dynamics, slot, 0);
        sleep_wake(dynamics, slot, WAKE_UNSUPPORTED);
        sleep_wake_supported(dynamics, slot, false);
    }
    dynamics->any_shoved = false;
}
