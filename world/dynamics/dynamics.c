#include "world/dynamics/dynamics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collision/object/depenetrate.h"
#include "collision/object/object_sweep.h"
#include "collision/object/riders.h"
#include "collision/object/slide.h"
#include "world/dynamics/hands.h"
#include "world/dynamics/mass.h"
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

dynamics *dynamics_create(const collision_world *collision, dynamics_listener *listen,
                          dynamics_surface *surface_of, void *context) {
    dynamics *dynamics = malloc(sizeof *dynamics);
    if (!dynamics)
        return NULL;
    *dynamics = (struct dynamics){.listen = listen,
                                  .surface_of = surface_of,
                                  .context = context,

                                  .awake = LIST_OF(awake_object),
                                  .users = LIST_OF(const user_state *),
                                  .hands = LIST_OF(solid_hand),
                                  .hand_touches = LIST_OF(hand_touch),
                                  .on_hands = LIST_OF(sleeper_on_hand),
                                  .followed_hands = LIST_OF(followed_hand)};
    if (!dynamics_rebind(dynamics, collision, collision->object_count)) {
        dynamics_free(dynamics);
        return NULL;
    }
    dynamics_begin(dynamics);
    return dynamics;
}

void dynamics_free(dynamics *dynamics) {
    if (!dynamics)
        return;
    while (dynamics->awake.count > 0)
        sleep_remove(dynamics, awake_at(dynamics, 0)->object);
    rigid_solver_free(dynamics->solver);
    touches_close(&dynamics->touches);
    list_free(&dynamics->awake);
    list_free(&dynamics->users);
    list_free(&dynamics->hands);
    list_free(&dynamics->hand_touches);
    list_free(&dynamics->on_hands);
    list_free(&dynamics->followed_hands);
    list_free(&dynamics->notes);
    free(dynamics);
}

static void wake_those_hands_left(dynamics *dynamics) {
    for (object_slot slot; (slot = hands_next_unsupported(dynamics));)
        if (!sleep_wake(dynamics, slot, WAKE_UNSUPPORTED))
            riding_set_carrier(dynamics, slot, 0);
}

bool dynamics_add_user(dynamics *dynamics, const user_state *user) {
    const user_state **added = (const user_state **)list_add(&dynamics->users, 1);
    if (added)
        *added = user;
    return added;
}

void dynamics_remove_user(dynamics *dynamics, const user_state *user) {
    const user_state **users = (const user_state **)dynamics->users.items;
    for (size_t i = dynamics->users.count; i-- > 0;)
        if (users[i] == user)
            users[i] = users[--dynamics->users.count];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        riding_end(dynamics, carrier_of_hand(user->id, side));
        hands_withdraw(dynamics, &user->hands[side]);
        riding_forget_hands(dynamics, &user->hands[side]);
    }
    wake_those_hands_left(dynamics);
}

// Finds every contact of the awake objects, and of those that they wake in turn.
static void find_touches(dynamics *dynamics) {
    touches_begin(&dynamics->touches);
    hands_begin(dynamics);
    for (size_t i = 0; i < dynamics->awake.count; i++) {
        awake_at(dynamics, i)->pressed = (vec3){0, 0, 0};
        awake_at(dynamics, i)->jarred = 0;
        pushing_aim(dynamics, awake_at(dynamics, i));
    }
    for (size_t i = 0; i < dynamics->awake.count; i++) {
        object_slot slot = awake_at(dynamics, i)->object;
        hands_lift_out(dynamics, awake_at(dynamics, i));
        if (state_of(dynamics, slot)->overlap != OVERLAP_NONE)
            sleep_untangle(dynamics, slot);
        if (!touches_find(&dynamics->touches, slot, &dynamics->cache) &&
            state_of(dynamics, slot)->overlap == OVERLAP_NONE)
            sleep_untangle(dynamics, slot);
        hands_find_touches(dynamics, awake_at(dynamics, i));
        sleep_wake_touched(dynamics, slot);
    }
    riding_find_carriers(dynamics);
}

void dynamics_take(dynamics *dynamics, object_slot slot) {
    object_state *state = state_of(dynamics, slot);
    object_notes *notes = notes_of(dynamics, slot);
    riding_bring(dynamics, slot);
    sleep_remove(dynamics, slot);
    riding_set_carrier(dynamics, slot, 0);
    hands_forget_sleeper(dynamics, slot);
    notes->disturbed = true;
    size_t awake = dynamics->awake.count;
    sleep_wake_supported(dynamics, slot, true);
    notes->came_off = 0;
    if (dynamics->awake.count == awake)
        return;
    // What lies on it has to be aboard before the hand's next step, which may be in this tick.
    if (!state->joint)
        state->overlap = object_overlap(&dynamics->collision, slot, state->pose, &dynamics->cache);
    find_touches(dynamics);
}

void dynamics_release(dynamics *dynamics, object_slot slot) {
    object_state *state = state_of(dynamics, slot);
    carrier_ref passing[MOST_PASSED_HANDS] = {0};
    if (object_is_free(state))
        hands_receive(dynamics, slot, passing);
    else
        riding_set_carrier(dynamics, slot, 0);
    riding_bring(dynamics, slot);
    if (state->holder || state->hand_count || state->joint)
        return;
    riding_end(dynamics, carrier_of_object(slot));
    sleep_wake_supported(dynamics, slot, false); // It may have jumped into a socket.
    notes_of(dynamics, slot)->carrying.until = 0;
    awake_object *moving = sleep_wake(dynamics, slot, WAKE_RELEASED);
    if (moving) {
        rigid_add_velocity(moving->body, state->velocity);
        rigid_set_spin(moving->body, state->spin);
        memcpy(moving->passing, passing, sizeof passing);
        riding_adopt(dynamics, slot);
    } else {
        riding_set_carrier(dynamics, slot, 0);
    }
    state->velocity = state->spin = (vec3){0, 0, 0};
}

static pose sweep_to(dynamics *dynamics, object_slot slot, pose to, stop_list *stops) {
    const object_shape *shape = shape_of(dynamics, slot);
    pose from = state_of(dynamics, slot)->pose;
    mover mover = mover_of_object(&dynamics->collision, slot);
    mover.halts = true;
    float range = slide_range(&mover, from, to);
    capsule links[HANDS_MOST_LINKS];
    const awake_object *moving = awake_of(dynamics, slot);
    mover.obstacles = links;
    mover.obstacle_count = moving ? hands_links_near(dynamics, moving, range, links) : 0;
    query_set near;
    query_set_gather(&near, &dynamics->collision, pose_apply(from, shape->centre), range,
                     &dynamics->cache);
    query_set_remove_parts(&near, slot);
    to = slide(&mover, &near, from, to, stops);
    object_move(&dynamics->collision, slot, to);
    return to;
}

// It is not woken: were there no floor, it would fall and return for ever.
void dynamics_return(dynamics *dynamics, object_slot slot, pose at) {
    object_state *state = state_of(dynamics, slot);
    query_set near;
    object_gather(&near, &dynamics->collision, slot, at, MOST_DEPENETRATION, &dynamics->cache);
    float needed = 0;
    for (uint32_t i = 0; i < near.count; i++) {
        const object_state *other = state_of(dynamics, near.slots[i]);
        sleep_mark_support(dynamics, body_of(dynamics, near.slots[i]));
        if (notes_of(dynamics, body_of(dynamics, near.slots[i]))->disturbed &&
            depenetrate_is_crowded(&dynamics->collision, slot, at, near.slots[i]))
            needed += 2 * (state->radius + other->radius);
    }
    object_move(&dynamics->collision, slot, at);
    state->overlap = OVERLAP_NONE;
    notes_of(dynamics, slot)->disturbed = needed > 0;
    if (needed > 0 && !state->socket &&
        depenetrate_step_aside(&dynamics->collision, slot, needed, &dynamics->cache)) {
        stop_list stops;
        stops.count = 0;
        sweep_to(dynamics, slot, at, &stops);
        sleep_mark_neighbours(dynamics, slot);
    }
}

saved_motion dynamics_motion_of(const dynamics *dynamics, object_slot slot) {
    const object_state *state = state_of(dynamics, slot);
    const awake_object *moving = awake_of(dynamics, slot);
    saved_motion motion = {.disturbed = notes_of(dynamics, slot)->disturbed,
                           .moving = moving || state->holder || state->carrier ||
                                     hands_bear(dynamics, slot),
                           .overlap = state->overlap};
    if (moving) {
        motion.velocity = rigid_velocity(moving->body);
        motion.spin = rigid_spin(moving->body);
    }
    return motion;
}

void dynamics_restore(dynamics *dynamics, object_slot slot, saved_motion motion) {
    object_state *state = state_of(dynamics, slot);
    object_notes *notes = notes_of(dynamics, slot);
    notes->disturbed = motion.disturbed;
    notes->support_pose = notes->carrying.after = state->pose;
    state->overlap = (overlap)motion.overlap;
    state->velocity = motion.velocity;
    state->spin = motion.spin;
}

// Where the file gives none, the shape has to tell a ball.
static float bounce_of(const dynamics *dynamics, object_slot slot) {
    const object_shape *shape = shape_of(dynamics, slot);
    float least = min_f(shape->half.x, min_f(shape->half.y, shape->half.z));
    float given = dynamics->surface_of(slot, dynamics->context).bounce;
    return given >= 0 ? given : least > BALL_ROUNDNESS * shape->radius ? BALL_BOUNCE : BOUNCE;
}

// What a file gives for one of the two wins over the other's default. Of two that it gives, the
// greater bounce counts, and the geometric mean of the frictions.
static surface surface_between(const dynamics *dynamics, object_slot slot, object_slot other) {
    surface own = dynamics->surface_of(slot, dynamics->context);
    surface theirs = other ? dynamics->surface_of(other, dynamics->context) : (surface){-1, -1};
    surface both = {max_f(own.friction, theirs.friction), max_f(own.bounce, theirs.bounce)};
    if (own.friction >= 0 && theirs.friction >= 0)
        both.friction = sqrt_f(own.friction * theirs.friction);
    if (both.friction < 0)
        both.friction = FRICTION;
    if (both.bounce < 0)
        both.bounce = max_f(bounce_of(dynamics, slot),
                            awake_of(dynamics, other) ? bounce_of(dynamics, other) : 0);
    return both;
}

// A falling object gains the speed of its whole last step, though it lands within that, and it
// leaves with no gravity for one more. A bounce that the file gives makes up for both, or one of 1
// would go higher each time.
static float exact_bounce(const dynamics *dynamics, const awake_object *moving, const touch *met,
                          float bounce, float dt) {
    float speed = -vec_dot(rigid_velocity_at(moving->body, met->point), met->normal);
    if (dynamics->surface_of(moving->object, dynamics->context).bounce < 0 || speed <= 0)
        return bounce;
    return max_f(bounce - (1 + bounce) * GRAVITY * dt * max_f(met->normal.y, 0) / speed, 0);
}

static void add_hand_contacts(dynamics *dynamics, const awake_object *moving, float dt) {
    for (size_t i = 0; i < moving->hand_touch_count; i++) {
        const hand_touch *met = hand_touches_of(dynamics, moving) + i;
        bool rides = state_of(dynamics, moving->object)->carrier;
        rigid_contact contact = {.point = met->point,
                                 .normal = met->normal,
                                 .gap = met->gap,
                                 .friction = FRICTION,
                                 .softness = HAND_SOFTNESS};
        if (!rides)
            contact.drift = riding_drift(dynamics, moving->object, met->on.carrier, met->point);
        rigid_solver_touch(dynamics->solver, moving->body, NULL, contact, dt);
    }
}

static void add_contacts(dynamics *dynamics, awake_object *moving, float dt) {
    object_slot slot = moving->object;
    bool pushed = pushing_by_fingers(dynamics, moving);
    float mass = mass_of(&dynamics->collision, slot);
    bool touching = moving->hand_touch_count > 0;
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, slot); touches_next(&at, &met);) {
        touching = true;
        const awake_object *other = awake_of(dynamics, met.other);
        if (other)
            mass = max_f(mass, mass_of(&dynamics->collision, met.other) / MOST_MASS_RATIO);
        if (other && other < moving)
            continue;
        surface between = surface_between(dynamics, slot, met.other);
        rigid_contact contact = {
            met.point,
            met.normal,
            met.gap,
            between.friction,
            !pushed ? exact_bounce(dynamics, moving, &met, between.bounce, dt)
            : other ? bounce_of(dynamics, met.other)
                    : 0,
            riding_drift(dynamics, slot, carrier_of_object(met.other), met.point),
            0};
        if (!pushing_through_tool(dynamics, moving, met.other, contact, dt))
            rigid_solver_touch(dynamics->solver, moving->body, other ? other->body : NULL, contact,
                               dt);
    }
    add_hand_contacts(dynamics, moving, dt);
    pushing_at_points(dynamics, moving, bounce_of(dynamics, slot), dt);
    rigid_set_mass(moving->body, mass);
    // What is wedged in something has no contact with that, and would spin in it for ever.
    bool rubs = touching || state_of(dynamics, slot)->overlap != OVERLAP_NONE;
    float drag = hands_bear(dynamics, slot) ? HAND_ROLLING_DRAG : rubs ? ROLLING_DRAG : 0;
    rigid_set_drag(moving->body, drag * dt);
    moving->flying = !touching;
    moving->advanced = false;
}

// Starting from the known contacts spares the sweeps that would find them again.
static void list_stops(const dynamics *dynamics, object_slot slot, stop_list *stops) {
    stops->count = 0;
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, slot);
         stops->count < MOST_KNOWN_STOPS && touches_next(&at, &met);)
        stops->items[stops->count++] =
            (stop){{met.own, met.own, OBJECT_MESH_ERROR}, met.point, met.normal, met.other};
    const awake_object *moving = awake_of(dynamics, slot);
    for (size_t i = 0; i < moving->hand_touch_count && stops->count < MOST_KNOWN_STOPS; i++) {
        const hand_touch *on = hand_touches_of(dynamics, moving) + i;
        vec3 own =
            pose_unapply(state_of(dynamics, slot)->pose,
                         vec_mad(on->point, on->normal, on->gap + OBJECT_MESH_ERROR + FINE_SKIN));
        stops->items[stops->count++] =
            (stop){{own, own, OBJECT_MESH_ERROR}, on->point, on->normal, 0};
    }
}

// Sweeps the object to where the solver put its body, and tells the solver where it really got to.
static void advance(dynamics *dynamics, awake_object *moving, float dt) {
    object_slot slot = moving->object;
    pose to = rigid_pose(moving->body);
    float travel = object_travel(&dynamics->collision, slot, state_of(dynamics, slot)->pose, to);
    // The solver moves by the velocity at the end of the step, and so falls short of the parabola.
    if (moving->flying)
        to.position.y += GRAVITY * dt * dt / 2;
    else if (travel < LEAST_TRAVEL)
        return;
    stop_list stops;
    list_stops(dynamics, slot, &stops);
    rigid_place(moving->body, sweep_to(dynamics, slot, to, &stops));
    tell_moved(dynamics, slot);
}

// Objects are swept one at a time, so of two that move together the one in front goes first.
static void advance_in_order(dynamics *dynamics, awake_object *first, float dt) {
    touch_cursor chain[LONGEST_CHAIN];
    first->advanced = true;
    chain[0] = touches_of(&dynamics->touches, first->object);
    for (int depth = 1; depth > 0;) {
        awake_object *moving = awake_of(dynamics, chain[depth - 1].object);
        touch met;
        if (!touches_next(&chain[depth - 1], &met)) {
            advance(dynamics, moving, dt);
            depth--;
            continue;
        }
        awake_object *ahead = awake_of(dynamics, met.other);
        if (ahead && !ahead->advanced && depth < LONGEST_CHAIN &&
            vec_dot(rigid_velocity_at(moving->body, met.point), met.normal) < 0) {
            ahead->advanced = true;
            chain[depth++] = touches_of(&dynamics->touches, met.other);
        }
    }
}

static void step_once(dynamics *dynamics, float dt) {
    find_touches(dynamics);
    for (size_t i = 0; i < dynamics->awake.count; i++)
        add_contacts(dynamics, awake_at(dynamics, i), dt);
    rigid_solver_step(dynamics->solver, dt);
    size_t count = dynamics->awake.count;
    for (size_t i = 0; i < count; i++)
        if (!awake_at(dynamics, i)->advanced)
            advance_in_order(dynamics, awake_at(dynamics, i), dt);
    for (size_t i = count; i-- > 0;) {
        object_slot slot = awake_at(dynamics, i)->object;
        sleep_wake_supported(dynamics, slot, false);
        if (state_of(dynamics, slot)->centre.y <
            dynamics->collision.baked->lowest - RESPAWN_DEPTH) {
            sleep_remove(dynamics, slot);
            dynamics->listen(slot, true, dynamics->context);
        } else if (sleep_if_still(dynamics, awake_at(dynamics, i), dt)) {
            riding_settled(dynamics, slot);
        }
    }
}

bool dynamics_rebind(dynamics *dynamics, const collision_world *collision, uint32_t capacity) {
    dynamics->collision = dynamics->touches.collision = *collision;
    return list_lengthen(&dynamics->notes, capacity, sizeof(object_notes)) &&
           touches_reserve(&dynamics->touches, capacity);
}

void dynamics_halt(dynamics *dynamics, object_slot slot) {
    riding_set_carrier(dynamics, slot, 0);
    hands_forget_sleeper(dynamics, slot);
    sleep_remove(dynamics, slot);
    sleep_mark_support(dynamics, slot);
}

void dynamics_lift(dynamics *dynamics, object_slot slot) {
    riding_end(dynamics, carrier_of_object(slot));
    dynamics_halt(dynamics, slot);
    sleep_wake_supported(dynamics, slot, true);
    notes_of(dynamics, slot)->came_off = 0;
    dynamics_halt(dynamics, slot); // Those that woke may have woken it in their turn.
    touches_forget(&dynamics->touches);
}

static void start_notes(dynamics *dynamics, object_slot slot) {
    *notes_of(dynamics, slot) = (object_notes){.carrying.after = state_of(dynamics, slot)->pose,
                                               .local = state_of(dynamics, slot)->local};
    sleep_mark_support(dynamics, slot);
}

void dynamics_put(dynamics *dynamics, object_slot slot) {
    object_state *state = state_of(dynamics, slot);
    state->overlap = OVERLAP_NONE;
    state->velocity = state->spin = (vec3){0, 0, 0};
    for (object_slot part = slot; part; part = assembly_next(&dynamics->collision, slot, part))
        start_notes(dynamics, part);
    sleep_mark_neighbours(dynamics, slot);
}

// What has lain on the assembly may have lain on this part.
void dynamics_part(dynamics *dynamics, object_slot slot, object_slot parent) {
    if (!parent)
        return;
    object_notes *notes = notes_of(dynamics, slot);
    object_slot root = assembly_root(&dynamics->collision, parent);
    notes->came_off = notes_of(dynamics, root)->disturbed ? 0 : root;
    notes->supports = false;
    sleep_mark_support(dynamics, slot);
    dynamics_reshape(dynamics, parent);
    if (notes_of(dynamics, root)->disturbed) // It may have stood on this part.
        sleep_wake(dynamics, root, WAKE_UNSUPPORTED);
}

void dynamics_reshape(dynamics *dynamics, object_slot slot) {
    if (!slot)
        return;
    for (object_slot part = state_of(dynamics, slot)->first_child; part;
         part = state_of(dynamics, part)->next_sibling)
        notes_of(dynamics, part)->local = state_of(dynamics, part)->local;
    object_slot root = assembly_root(&dynamics->collision, slot);
    const awake_object *moving = awake_of(dynamics, root);
    if (moving) {
        rigid_set_spread(moving->body, mass_spread_of(&dynamics->collision, root));
        rigid_place(moving->body, state_of(dynamics, root)->pose);
    }
    touches_reshape(&dynamics->touches, root);
}

void dynamics_wake(dynamics *dynamics, object_slot slot) {
    sleep_wake(dynamics, slot, WAKE_UNSUPPORTED);
}

void dynamics_forget_scene(dynamics *dynamics) {
    dynamics->cache.filled = false;
    touches_forget(&dynamics->touches);
}

void dynamics_clear(dynamics *dynamics) {
    for (object_slot slot = 1; slot <= dynamics->collision.object_count; slot++)
        dynamics_halt(dynamics, slot);
    touches_forget(&dynamics->touches);
}

void dynamics_begin(dynamics *dynamics) {
    for (object_slot slot = 1; slot <= dynamics->collision.object_count; slot++)
        start_notes(dynamics, slot);
}

bool dynamics_step(dynamics *dynamics, float seconds, const work_budget *budget) {
    if (seconds < 1e-4F)
        return true;
    wake_those_hands_left(dynamics);
    riding_forget_hands(dynamics, NULL);
    seconds = min_f(seconds, MOST_CATCH_UP);
    int steps = (int)ceilf(seconds / LONGEST_STEP);
    float dt = seconds / (float)steps;
    for (int i = 0; i < steps; i++) {
        if (!dynamics_at_rest(dynamics)) {
            if (i > 0 && budget_spent(budget))
                return false;
            step_once(dynamics, dt);
        }
        dynamics->clock += dt;
    }
    return true;
}

bool dynamics_at_rest(const dynamics *dynamics) {
    return dynamics->awake.count == 0;
}
