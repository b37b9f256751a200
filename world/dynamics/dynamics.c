#include "world/dynamics/dynamics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collision/object/depenetrate.h"
#include "collision/object/object_sweep.h"
#include "collision/object/riders.h"
#include "collision/object/slide.h"
#include "world/dynamics/hands.h"
#include "world/dynamics/pushing.h"
#include "world/dynamics/riding.h"
#include "world/dynamics/sleep.h"

#define LONGEST_STEP 0.02F
// After a stall objects fall behind the clock, rather than stall it more.
#define MOST_CATCH_UP 0.1F

#define FRICTION 0.7F
#define BOUNCE 0.2F
#define BALL_BOUNCE 0.6F
#define BALL_ROUNDNESS 0.9F // The least width of a ball, as a share of its greatest.
#define ROLLING_DRAG 2.0F   // The share of its spin that an object in contact loses in a second.

// Flesh is soft: nothing bounces on it, and a thing sinks in enough not to roll off its bumps.
#define HAND_SOFTNESS 0.006F
#define HAND_ROLLING_DRAG 12.0F

// The solver cannot hold a crate on a die, so while they touch the die counts as heavier.
#define MOST_MASS_RATIO 10.0F

// The solver's tremor is left to add up to this before it is worth a sweep.
#define LEAST_TRAVEL 0.00005F

enum { MOST_KNOWN_STOPS = SLIDE_MAX_STOPS * 3 / 4, LONGEST_CHAIN = 64 };

loose *loose_create(collision_world all, loose_listener *listen, loose_mass *mass, void *context) {
    loose *bodies = malloc(sizeof *bodies);
    if (!bodies)
        return NULL;
    *bodies = (loose){.all = all,
                      .listen = listen,
                      .mass = mass,
                      .context = context,
                      .notes = calloc(all.object_count + 1, sizeof(object_notes)),
                      .awake = LIST_OF(awake_object),
                      .users = LIST_OF(const user_state *),
                      .hands = LIST_OF(solid_hand),
                      .hand_touches = LIST_OF(hand_touch),
                      .on_hands = LIST_OF(sleeper_on_hand),
                      .hand_drives = LIST_OF(hand_drive)};
    if (!bodies->notes || !touches_open(&bodies->touches, all)) {
        loose_free(bodies);
        return NULL;
    }
    loose_begin(bodies);
    return bodies;
}

void loose_free(loose *bodies) {
    if (!bodies)
        return;
    dynamics_free(bodies->solver);
    touches_close(&bodies->touches);
    list_free(&bodies->awake);
    list_free(&bodies->users);
    list_free(&bodies->hands);
    list_free(&bodies->hand_touches);
    list_free(&bodies->on_hands);
    list_free(&bodies->hand_drives);
    free(bodies->notes);
    free(bodies);
}

static void wake_those_hands_left(loose *bodies) {
    for (object_slot slot; (slot = hands_next_unsupported(bodies));)
        if (!sleep_wake(bodies, slot, WAKE_UNSUPPORTED))
            ride_on(bodies, slot, 0);
}

bool loose_add_user(loose *bodies, const user_state *user) {
    const user_state **added = (const user_state **)list_add(&bodies->users, 1);
    if (added)
        *added = user;
    return added;
}

void loose_remove_user(loose *bodies, const user_state *user) {
    const user_state **users = (const user_state **)bodies->users.items;
    for (size_t i = bodies->users.count; i-- > 0;)
        if (users[i] == user)
            users[i] = users[--bodies->users.count];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        ride_end(bodies, carrier_of_hand(user->id, side));
        hands_withdraw(bodies, &user->hands[side]);
        ride_forget_hands(bodies, &user->hands[side]);
    }
    wake_those_hands_left(bodies);
}

// Finds every contact of the awake objects, and of those that they wake in turn.
static void find_touches(loose *bodies) {
    touches_begin(&bodies->touches);
    hands_begin(bodies);
    for (size_t i = 0; i < bodies->awake.count; i++) {
        awake_at(bodies, i)->pressed = (vec3){0, 0, 0};
        awake_at(bodies, i)->jarred = 0;
        shove_aim(bodies, awake_at(bodies, i));
    }
    for (size_t i = 0; i < bodies->awake.count; i++) {
        object_slot slot = awake_at(bodies, i)->object;
        hands_lift_out(bodies, awake_at(bodies, i));
        if (state_of(bodies, slot)->overlap != OVERLAP_NONE)
            sleep_untangle(bodies, slot);
        if (!touches_find(&bodies->touches, slot, &bodies->cache) &&
            state_of(bodies, slot)->overlap == OVERLAP_NONE)
            sleep_untangle(bodies, slot);
        hands_find_touches(bodies, awake_at(bodies, i));
        sleep_wake_touched(bodies, slot);
    }
    ride_sort(bodies);
}

void loose_take(loose *bodies, object_slot slot) {
    object_state *state = state_of(bodies, slot);
    object_notes *notes = notes_of(bodies, slot);
    ride_along(bodies, slot);
    sleep_remove(bodies, slot);
    ride_on(bodies, slot, 0);
    hands_forget_sleeper(bodies, slot);
    notes->disturbed = true;
    size_t awake = bodies->awake.count;
    sleep_wake_burden(bodies, slot, true);
    if (bodies->awake.count == awake)
        return;
    // What lies on it has to be aboard before the hand's next step, which may be in this tick.
    if (!state->joint)
        state->overlap = cargo_overlap(bodies->all, slot, state->pose, &bodies->cache);
    find_touches(bodies);
}

void loose_release(loose *bodies, object_slot slot) {
    object_state *state = state_of(bodies, slot);
    carrier_ref passing[MOST_PASSED_HANDS] = {0};
    if (object_is_free(state))
        hands_receive(bodies, slot, passing);
    else
        ride_on(bodies, slot, 0);
    ride_along(bodies, slot);
    if (state->holder || state->joint)
        return;
    ride_end(bodies, carrier_of_object(slot));
    sleep_wake_burden(bodies, slot, false); // It may have jumped into a socket.
    notes_of(bodies, slot)->driven.until = 0;
    awake_object *moving = sleep_wake(bodies, slot, WAKE_RELEASED);
    if (moving) {
        rigid_add_velocity(moving->body, state->velocity);
        rigid_set_spin(moving->body, state->spin);
        memcpy(moving->passing, passing, sizeof passing);
        ride_adopt(bodies, slot);
    } else {
        ride_on(bodies, slot, 0);
    }
    state->velocity = state->spin = (vec3){0, 0, 0};
}

static pose sweep_to(loose *bodies, object_slot slot, pose to, stop_list *stops) {
    const object_shape *shape = shape_of(bodies, slot);
    pose from = state_of(bodies, slot)->pose;
    mover thing = {.cargo = slot,
                   .cargo_pose = POSE_IDENTITY,
                   .centre = shape->centre,
                   .radius = shape->radius,
                   .halts = true};
    float range = slide_range(&thing, from, to);
    capsule links[HANDS_MOST_LINKS];
    const awake_object *moving = awake_of(bodies, slot);
    thing.obstacles = links;
    thing.obstacle_count = moving ? hands_links_near(bodies, moving, range, links) : 0;
    query_set near;
    query_set_gather(&near, bodies->all, pose_apply(from, shape->centre), range, &bodies->cache);
    query_set_remove(&near, slot);
    to = slide(&thing, &near, from, to, stops);
    object_move(bodies->all, slot, to);
    return to;
}

// It is not woken: were there no floor, it would fall and return for ever.
void loose_return(loose *bodies, object_slot slot, pose place) {
    object_state *state = state_of(bodies, slot);
    query_set near;
    cargo_gather(&near, bodies->all, slot, place, MOST_LOOSENING, &bodies->cache);
    float room = 0;
    for (uint32_t i = 0; i < near.count; i++) {
        const object_state *other = state_of(bodies, near.slots[i]);
        sleep_burden(bodies, near.slots[i]);
        if (notes_of(bodies, near.slots[i])->disturbed &&
            loosen_is_crowded(bodies->all, slot, place, near.slots[i]))
            room += 2 * (state->radius + other->radius);
    }
    object_move(bodies->all, slot, place);
    state->overlap = OVERLAP_NONE;
    notes_of(bodies, slot)->disturbed = room > 0;
    if (room > 0 && !state->socket && loosen_step_aside(bodies->all, slot, room, &bodies->cache)) {
        stop_list stops;
        stops.count = 0;
        sweep_to(bodies, slot, place, &stops);
        cargo_gather(&near, bodies->all, slot, state->pose, CONTACT_MARGIN, &bodies->cache);
        for (uint32_t i = 0; i < near.count; i++)
            sleep_burden(bodies, near.slots[i]);
    }
}

saved_motion loose_motion_of(const loose *bodies, object_slot slot) {
    const object_state *state = state_of(bodies, slot);
    const awake_object *moving = awake_of(bodies, slot);
    saved_motion motion = {.disturbed = notes_of(bodies, slot)->disturbed,
                           .moving = moving || state->holder || state->carrier ||
                                     hands_bear(bodies, slot),
                           .overlap = state->overlap};
    if (moving) {
        motion.velocity = rigid_velocity(moving->body);
        motion.spin = rigid_spin(moving->body);
    }
    return motion;
}

void loose_restore(loose *bodies, object_slot slot, saved_motion motion) {
    object_state *state = state_of(bodies, slot);
    object_notes *notes = notes_of(bodies, slot);
    notes->disturbed = motion.disturbed;
    notes->burden = notes->driven.after = state->pose;
    state->overlap = (overlap)motion.overlap;
    state->velocity = motion.velocity;
    state->spin = motion.spin;
}

// A scene file says nothing of materials, so the shape has to tell a ball.
static float bounce_of(const loose *bodies, object_slot slot) {
    const object_shape *shape = shape_of(bodies, slot);
    float least = min_f(shape->half.x, min_f(shape->half.y, shape->half.z));
    return least > BALL_ROUNDNESS * shape->radius ? BALL_BOUNCE : BOUNCE;
}

static void add_hand_contacts(loose *bodies, const awake_object *moving, float dt) {
    for (size_t i = 0; i < moving->hand_touch_count; i++) {
        const hand_touch *met = hand_touches_of(bodies, moving) + i;
        bool rides = state_of(bodies, moving->object)->carrier;
        rigid_contact joint = {.point = met->point,
                               .normal = met->normal,
                               .gap = met->gap,
                               .friction = FRICTION,
                               .softness = HAND_SOFTNESS};
        if (!rides)
            joint.drift = ride_drift(bodies, moving->object, met->on.carrier, met->point);
        dynamics_touch(bodies->solver, moving->body, NULL, joint, dt);
    }
}

static void add_contacts(loose *bodies, awake_object *moving, float dt) {
    object_slot slot = moving->object;
    float bounce = shove_is_fingered(bodies, moving) ? 0 : bounce_of(bodies, slot);
    float mass = sleep_mass(bodies, slot);
    bool touching = moving->hand_touch_count > 0;
    touch met;
    for (touch_cursor at = touches_of(&bodies->touches, slot); touches_next(&at, &met);) {
        touching = true;
        const awake_object *other = awake_of(bodies, met.other);
        if (other)
            mass = max_f(mass, sleep_mass(bodies, met.other) / MOST_MASS_RATIO);
        if (other && other < moving)
            continue;
        rigid_contact joint = {met.point,
                               met.normal,
                               met.gap,
                               FRICTION,
                               other ? max_f(bounce, bounce_of(bodies, met.other)) : bounce,
                               ride_drift(bodies, slot, carrier_of_object(met.other), met.point),
                               0};
        if (!shove_through(bodies, moving, met.other, joint, dt))
            dynamics_touch(bodies->solver, moving->body, other ? other->body : NULL, joint, dt);
    }
    add_hand_contacts(bodies, moving, dt);
    shove_at_points(bodies, moving, bounce_of(bodies, slot), dt);
    rigid_set_mass(moving->body, mass);
    float drag = hands_bear(bodies, slot) ? HAND_ROLLING_DRAG : touching ? ROLLING_DRAG : 0;
    rigid_set_drag(moving->body, drag * dt);
    moving->flying = !touching;
    moving->advanced = false;
}

// Starting from the known contacts spares the sweeps that would find them again.
static void list_stops(const loose *bodies, object_slot slot, stop_list *stops) {
    stops->count = 0;
    touch met;
    for (touch_cursor at = touches_of(&bodies->touches, slot);
         stops->count < MOST_KNOWN_STOPS && touches_next(&at, &met);)
        stops->items[stops->count++] =
            (stop){{met.own, met.own, OBJECT_MESH_ERROR}, met.point, met.normal, met.other};
    const awake_object *moving = awake_of(bodies, slot);
    for (size_t i = 0; i < moving->hand_touch_count && stops->count < MOST_KNOWN_STOPS; i++) {
        const hand_touch *on = hand_touches_of(bodies, moving) + i;
        vec3 own =
            pose_unapply(state_of(bodies, slot)->pose,
                         vec_mad(on->point, on->normal, on->gap + OBJECT_MESH_ERROR + FINE_SKIN));
        stops->items[stops->count++] =
            (stop){{own, own, OBJECT_MESH_ERROR}, on->point, on->normal, 0};
    }
}

// Sweeps the object to where the solver put its body, and tells the solver where it really got to.
static void advance(loose *bodies, awake_object *moving, float dt) {
    object_slot slot = moving->object;
    pose to = rigid_pose(moving->body);
    float travel = cargo_travel(bodies->all, slot, state_of(bodies, slot)->pose, to);
    // The solver moves by the velocity at the end of the step, and so falls short of the parabola.
    if (moving->flying)
        to.position.y += GRAVITY * dt * dt / 2;
    else if (travel < LEAST_TRAVEL)
        return;
    stop_list stops;
    list_stops(bodies, slot, &stops);
    rigid_place(moving->body, sweep_to(bodies, slot, to, &stops));
    tell_moved(bodies, slot);
}

// Objects are swept one at a time, so of two that move together the one in front goes first.
static void advance_in_order(loose *bodies, awake_object *first, float dt) {
    touch_cursor chain[LONGEST_CHAIN];
    first->advanced = true;
    chain[0] = touches_of(&bodies->touches, first->object);
    for (int depth = 1; depth > 0;) {
        awake_object *moving = awake_of(bodies, chain[depth - 1].object);
        touch met;
        if (!touches_next(&chain[depth - 1], &met)) {
            advance(bodies, moving, dt);
            depth--;
            continue;
        }
        awake_object *ahead = awake_of(bodies, met.other);
        if (ahead && !ahead->advanced && depth < LONGEST_CHAIN &&
            vec_dot(rigid_velocity_at(moving->body, met.point), met.normal) < 0) {
            ahead->advanced = true;
            chain[depth++] = touches_of(&bodies->touches, met.other);
        }
    }
}

static void step_once(loose *bodies, float dt) {
    find_touches(bodies);
    for (size_t i = 0; i < bodies->awake.count; i++)
        add_contacts(bodies, awake_at(bodies, i), dt);
    dynamics_step(bodies->solver, dt);
    size_t count = bodies->awake.count;
    for (size_t i = 0; i < count; i++)
        if (!awake_at(bodies, i)->advanced)
            advance_in_order(bodies, awake_at(bodies, i), dt);
    for (size_t i = count; i-- > 0;) {
        object_slot slot = awake_at(bodies, i)->object;
        sleep_wake_burden(bodies, slot, false);
        if (state_of(bodies, slot)->centre.y < bodies->all.baked->lowest - RESPAWN_DEPTH) {
            sleep_remove(bodies, slot);
            bodies->listen(slot, true, bodies->context);
        } else if (sleep_if_still(bodies, awake_at(bodies, i), dt)) {
            ride_settled(bodies, slot);
        }
    }
}

bool loose_rebind(loose *bodies, collision_world all, uint32_t capacity) {
    bodies->all = bodies->touches.all = all;

    object_notes *notes = realloc(bodies->notes, (capacity + 1) * sizeof *notes);
    if (!notes)
        return false;
    bodies->notes = notes;
    for (uint32_t i = all.object_count; i < capacity; i++)
        notes[i] = (object_notes){0};
    return touches_reserve(&bodies->touches, capacity);
}

void loose_halt(loose *bodies, object_slot slot) {
    ride_on(bodies, slot, 0);
    hands_forget_sleeper(bodies, slot);
    sleep_remove(bodies, slot);
    sleep_burden(bodies, slot);
}

void loose_lift(loose *bodies, object_slot slot) {
    ride_end(bodies, carrier_of_object(slot));
    loose_halt(bodies, slot);
    sleep_wake_burden(bodies, slot, true);
    loose_halt(bodies, slot); // Those that woke may have woken it in their turn.
    touches_forget(&bodies->touches);
}

static void start_notes(loose *bodies, object_slot slot) {
    *notes_of(bodies, slot) = (object_notes){.driven.after = state_of(bodies, slot)->pose};
    sleep_burden(bodies, slot);
}

void loose_put(loose *bodies, object_slot slot) {
    object_state *state = state_of(bodies, slot);
    state->overlap = OVERLAP_NONE;
    state->velocity = state->spin = (vec3){0, 0, 0};
    start_notes(bodies, slot);
    query_set near;
    cargo_gather(&near, bodies->all, slot, state->pose, CONTACT_MARGIN, &bodies->cache);
    for (uint32_t i = 0; i < near.count; i++)
        sleep_burden(bodies, near.slots[i]);
}

void loose_bring_along(loose *bodies, object_slot slot) {
    ride_along(bodies, slot);
    sleep_wake_burden(bodies, slot, false);
}

void loose_clear(loose *bodies) {
    for (object_slot slot = 1; slot <= bodies->all.object_count; slot++)
        loose_halt(bodies, slot);
    touches_forget(&bodies->touches);
}

void loose_begin(loose *bodies) {
    for (object_slot slot = 1; slot <= bodies->all.object_count; slot++)
        start_notes(bodies, slot);
}

void loose_step(loose *bodies, float seconds) {
    if (seconds < 1e-4F)
        return;
    wake_those_hands_left(bodies);
    ride_forget_hands(bodies, NULL);
    seconds = min_f(seconds, MOST_CATCH_UP);
    int steps = (int)ceilf(seconds / LONGEST_STEP);
    float dt = seconds / (float)steps;
    for (int i = 0; i < steps; i++) {
        if (!loose_at_rest(bodies))
            step_once(bodies, dt);
        bodies->clock += dt;
    }
}

bool loose_at_rest(const loose *bodies) {
    return bodies->awake.count == 0;
}
