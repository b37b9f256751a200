#include "world/dynamics/riding.h"

#include "collision/object/object_sweep.h"
#include "collision/object/riders.h"
#include "world/dynamics/hands.h"
#include "world/dynamics/sleep.h"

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

#define FOLLOWED_SECONDS 0.5 // A hand is followed for this long after anything last touched it.

static hand_drive *hand_drive_at(const loose *bodies, size_t index) {
    return (hand_drive *)bodies->hand_drives.items + index;
}

static hand_drive *find_hand(const loose *bodies, carrier_ref carrier) {
    for (size_t i = 0; i < bodies->hand_drives.count; i++)
        if (hand_drive_at(bodies, i)->carrier == carrier)
            return hand_drive_at(bodies, i);
    return NULL;
}

// NULL for (0) the static scene, and for a hand that is not followed.
static drive *drive_of(const loose *bodies, carrier_ref carrier) {
    if (!carrier_is_hand(carrier))
        return carrier ? &notes_of(bodies, carrier_slot(carrier))->driven : NULL;
    hand_drive *followed = find_hand(bodies, carrier);
    return followed ? &followed->driven : NULL;
}

// Returns false when out of memory.
static bool follow_hand(loose *bodies, const solid_hand *solid) {
    hand_drive *followed = find_hand(bodies, solid->carrier);
    if (!followed && (followed = list_add(&bodies->hand_drives, 1)))
        *followed = (hand_drive){.carrier = solid->carrier,
                                 .used = solid->used,
                                 .driven.after = solid->used->proxy.form.palm};
    if (followed)
        followed->needed_at = bodies->clock;
    return followed;
}

static void note_news(const loose *bodies, carrier_ref carrier) {
    hand_drive *followed = find_hand(bodies, carrier);
    if (followed)
        followed->news = true;
}

void ride_adopt(loose *bodies, object_slot slot) {
    const solid_hand *solid = bodies->hands.items;
    for (size_t i = 0; i < bodies->hands.count; i++)
        if (solid[i].carrier == state_of(bodies, slot)->carrier)
            follow_hand(bodies, &solid[i]);
}

void ride_settled(loose *bodies, object_slot slot) {
    note_news(bodies, state_of(bodies, slot)->carrier);
}

carrier_ref loose_next_changed_hand(loose *bodies) {
    for (size_t i = 0; i < bodies->hand_drives.count; i++) {
        hand_drive *followed = hand_drive_at(bodies, i);
        if (followed->news) {
            followed->news = false;
            return followed->carrier;
        }
    }
    return 0;
}

void ride_forget_hands(loose *bodies, const hand *gone) {
    for (size_t i = bodies->hand_drives.count; i-- > 0;) {
        hand_drive *followed = hand_drive_at(bodies, i);
        if (followed->used->proxy.laden)
            followed->needed_at = bodies->clock;
        if (gone ? followed->used == gone : followed->needed_at + FOLLOWED_SECONDS < bodies->clock)
            *followed = *hand_drive_at(bodies, --bodies->hand_drives.count);
    }
}

static bool is_carrier(const loose *bodies, object_slot slot) {
    const object_state *state = state_of(bodies, slot);
    return state->holder || state->joint;
}

static vec3 felt_on(const loose *bodies, carrier_ref carrier) {
    const drive *driven = drive_of(bodies, carrier);
    return driven && driven->until + EASING_SECONDS > bodies->clock ? driven->felt
                                                                    : (vec3){0, 0, 0};
}

void ride_on(loose *bodies, object_slot slot, carrier_ref carrier) {
    carrier_ref old = state_of(bodies, slot)->carrier;
    if (old == carrier)
        return;
    const awake_object *moving = awake_of(bodies, slot);
    if (moving)
        rigid_add_velocity(moving->body, vec_sub(felt_on(bodies, old), felt_on(bodies, carrier)));
    passengers_seat(bodies->all, slot, carrier);
    note_news(bodies, old);
    note_news(bodies, carrier);
}

// The carrier that something moves with, as far as is known in this step.
static carrier_ref party_of(const loose *bodies, object_slot slot) {
    if (!slot || is_carrier(bodies, slot))
        return carrier_of_object(slot);
    const awake_object *moving = awake_of(bodies, slot);
    return moving ? moving->carrier : state_of(bodies, slot)->carrier;
}

// The hand that the object lies on. Of two, it keeps the one that it has.
static carrier_ref hand_under(loose *bodies, const awake_object *moving) {
    carrier_ref had = state_of(bodies, moving->object)->carrier;
    carrier_ref found = moving->over_carrier ? had : 0;
    for (size_t i = 0; i < moving->hand_touch_count; i++) {
        const hand_touch *met = hand_touches_of(bodies, moving) + i;
        if (follow_hand(bodies, &met->on) && met->normal.y > RESTING_SLOPE &&
            (!found || met->on.carrier == had))
            found = met->on.carrier;
    }
    return found;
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
        awake_at(bodies, i)->carrier = hand_under(bodies, awake_at(bodies, i));
    spread(bodies, false, board);
    spread(bodies, true, alight);
    for (size_t i = 0; i < bodies->awake.count; i++)
        ride_on(bodies, awake_at(bodies, i)->object, awake_at(bodies, i)->carrier);
}

// What the simulation knows of a passenger follows it, if it `came` with its carrier.
static void note_brought(loose *bodies, object_slot slot, const drive *driven, bool came) {
    object_notes *notes = notes_of(bodies, slot);
    // Waking waits until all have come, or it would find them inside one another.
    notes->snagged = !came;
    if (!came)
        return;
    pose end = state_of(bodies, slot)->pose;
    query_set near;
    passengers_vicinity(&near, bodies->all, slot, end, 2 * CONTACT_MARGIN);
    notes->snagged = cargo_contacts(&near, slot, end, FINE_SKIN + SNAG_GAP, NULL, NULL);
    notes->burden = passenger_carried(driven->before, driven->after, notes->burden);
    tell_moved(bodies, slot);
    awake_object *moving = awake_of(bodies, slot);
    if (moving) {
        moving->anchor = passenger_carried(driven->before, driven->after, moving->anchor);
        rigid_place(moving->body, end);
    }
}

// Wakes the passengers, or only those that are snagged.
static void rouse(loose *bodies, carrier_ref carrier, bool all, vec3 velocity) {
    for (object_slot slot = 0; (slot = passengers_next(bodies->all, carrier, slot));) {
        awake_object *moving = all || notes_of(bodies, slot)->snagged
                                   ? sleep_wake(bodies, slot, WAKE_UNSUPPORTED)
                                   : NULL;
        if (moving)
            rigid_add_velocity(moving->body, velocity);
    }
}

static void move_on(loose *bodies, carrier_ref carrier, drive *driven, pose now) {
    driven->before = driven->after;
    driven->after = now;
    if (pose_equal(driven->before, now))
        return;
    for (object_slot slot = 0; (slot = passengers_next(bodies->all, carrier, slot));)
        note_brought(bodies, slot, driven,
                     carrier_is_hand(carrier) ||
                         passenger_bring(bodies->all, slot, driven->before, now,
                                         state_of(bodies, carrier_slot(carrier))->centre));
    vec3 up = quat_rotate(quat_inverse(now.rotation), (vec3){0, 1, 0});
    bool tilted = vec_distance(up, driven->up) > WAKING_TILT;
    if (tilted)
        driven->up = up;
    rouse(bodies, carrier, tilted, (vec3){0, 0, 0});
}

void ride_along(loose *bodies, object_slot slot) {
    move_on(bodies, carrier_of_object(slot), &notes_of(bodies, slot)->driven,
            state_of(bodies, slot)->pose);
}

void ride_end(loose *bodies, carrier_ref carrier) {
    rouse(bodies, carrier, true, (vec3){0, 0, 0});
    for (object_slot slot = 0; (slot = passengers_next(bodies->all, carrier, slot));)
        ride_on(bodies, slot, 0);
}

// The part of the carrier's motion that the arm made. Walking, turning and teleporting jolt
// nothing.
static vec3 arm_velocity(const drive *driven, vec3 middle, vec3 effort) {
    vec3 motion = vec_sub(pose_apply(driven->after, middle), pose_apply(driven->before, middle));
    vec3 way = vec_unit(motion, motion);
    float speed = clamp_f(vec_dot(effort, way), 0, vec_length(motion) / driven->seconds);
    return vec_scale(way, speed);
}

// The carrier has come to `now`. `middle` is in its frame.
static void follow(loose *bodies, carrier_ref carrier, pose now, vec3 middle, vec3 effort,
                   float seconds) {
    drive *driven = drive_of(bodies, carrier);
    vec3 felt = felt_on(bodies, carrier);
    move_on(bodies, carrier, driven, now);
    driven->seconds = seconds;
    driven->until = bodies->clock + 0.9 * seconds;
    vec3 lag = vec_sub(arm_velocity(driven, middle, effort), felt);
    if (vec_length(lag) > JOLT_SPEED)
        driven->jolted_until = bodies->clock + JOLT_SECONDS;
    bool jolted = driven->jolted_until > bodies->clock;
    if (jolted)
        rouse(bodies, carrier, true, vec_scale(lag, -1));
    driven->felt = vec_mad(felt, lag, jolted ? 1 : seconds / (seconds + EASING_SECONDS));
}

void loose_follow(loose *bodies, object_slot slot, vec3 effort, float seconds) {
    follow(bodies, carrier_of_object(slot), state_of(bodies, slot)->pose,
           shape_of(bodies, slot)->centre, effort, seconds);
    sleep_wake_burden(bodies, slot, false);
}

void loose_follow_hand(loose *bodies, carrier_ref carrier, vec3 effort, float seconds) {
    const hand_drive *followed = find_hand(bodies, carrier);
    if (!followed)
        return;
    const hand_form *form = &followed->used->proxy.form;
    follow(bodies, carrier, form->palm, form_palm_middle(form), effort, seconds);
}

vec3 ride_drift(const loose *bodies, object_slot slot, carrier_ref other, vec3 point) {
    const drive *driven = drive_of(bodies, other);
    if (!driven || driven->until <= bodies->clock || state_of(bodies, slot)->carrier == other)
        return (vec3){0, 0, 0};
    vec3 was = pose_apply(driven->before, pose_unapply(driven->after, point));
    return vec_limit(vec_scale(vec_sub(point, was), 1 / driven->seconds), THROW_MAX_SPEED);
}
