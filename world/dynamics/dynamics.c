#include "world/dynamics/dynamics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collision/object/depenetrate.h"
#include "collision/object/object_sweep.h"
#include "collision/object/riders.h"
#include "collision/object/slide.h"
#include "world/dynamics/advance.h"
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

// A heap would creep and rock for long. So one that has been awake for this long, lies among other
// awake objects and is this slow loses this share of its motion in a second.
#define SETTLING_SECONDS 1.5F
#define SETTLING_SPEED 0.1F
#define SETTLING_DRAG 15.0F

// Among others a thin thing counts as harder to roll, which the solver settles far sooner.
#define HEAP_BALLAST 0.2F

// The solver cannot hold a crate on a die, so while they touch the die counts as heavier.
#define MOST_MASS_RATIO 10.0F

dynamics *dynamics_create(const collision_world *collision, const hull_trees *trees,
                          dynamics_listener *listen, dynamics_surface *surface_of, void *context) {
    dynamics *dynamics = malloc(sizeof *dynamics);
    if (!dynamics)
        return NULL;
    *dynamics = (struct dynamics){.listen = listen,
                                  .surface_of = surface_of,
                                  .context = context,
                                  .touches.trees = trees,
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
    rigid_solver_free(&dynamics->solver);
    list_free(&dynamics->swept);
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

// Moves the awake neighbours of an object up to `next`, so that an island is stepped together.
static size_t gather_island(dynamics *dynamics, object_slot slot, size_t next) {
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, slot); touches_next(&at, &met);)
        if (met.other && notes_of(dynamics, met.other)->awake > next)
            sleep_swap(dynamics, next++, notes_of(dynamics, met.other)->awake - 1);
    return next;
}

// Finds every contact of the awake objects, and of those that they wake in turn. It stops after
// `most` of them or once the budget is spent, and those so far are in the step.
static void find_touches(dynamics *dynamics, size_t most, const work_budget *budget) {
    touches_begin(&dynamics->touches);
    hands_begin(dynamics);
    for (size_t i = 0; i < dynamics->awake.count; i++) {
        awake_at(dynamics, i)->pressed = (vec3){0, 0, 0};
        awake_at(dynamics, i)->jarred = 0;
        pushing_aim(dynamics, awake_at(dynamics, i));
    }
    size_t i = 0;
    for (size_t next = 0;
         i < dynamics->awake.count && i < most && (i == 0 || !budget_spent(budget)); i++) {
        object_slot slot = awake_at(dynamics, i)->object;
        sleep_spread(dynamics, slot);
        hands_lift_out(dynamics, awake_at(dynamics, i));
        if (state_of(dynamics, slot)->overlap != OVERLAP_NONE)
            sleep_untangle(dynamics, slot);
        if (!touches_find(&dynamics->touches, slot) &&
            state_of(dynamics, slot)->overlap == OVERLAP_NONE)
            sleep_untangle(dynamics, slot);
        hands_find_touches(dynamics, awake_at(dynamics, i));
        sleep_wake_touched(dynamics, slot);
        next = gather_island(dynamics, slot, next > i ? next : i + 1);
    }
    dynamics->stepped = i;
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
    sleep_put_first(dynamics, awake);
    find_touches(dynamics, MOST_AT_ONCE, NULL);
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
        moving->body->velocity.angular = state->spin;
        memcpy(moving->passing, passing, sizeof passing);
        riding_adopt(dynamics, slot);
    } else {
        riding_set_carrier(dynamics, slot, 0);
    }
    state->velocity = state->spin = (vec3){0, 0, 0};
}

static void lower_to(dynamics *dynamics, object_slot slot, pose to) {
    const object_state *state = state_of(dynamics, slot);
    mover mover = mover_of_object(&dynamics->collision, slot);
    mover.halts = true;
    query_set near;
    query_set_gather(&near, &dynamics->collision, state->centre,
                     slide_range(&mover, state->pose, to), &dynamics->cache);
    query_set_remove_parts(&near, slot);
    stop_list stops;
    stops.count = 0;
    object_move(&dynamics->collision, slot, slide(&mover, &near, state->pose, to, &stops));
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
        lower_to(dynamics, slot, at);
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
// leaves with no gravity for one more. A ball's bounce, and one that the file gives, make up for
// both, or it might never end.
static float exact_bounce(const dynamics *dynamics, const awake_object *moving, const touch *met,
                          float bounce, float dt) {
    float speed = -vec_dot(rigid_velocity_at(moving->body, met->point), met->normal);
    bool given = dynamics->surface_of(moving->object, dynamics->context).bounce >= 0;
    if ((!given && bounce <= BOUNCE) || speed <= 0)
        return bounce;
    return max_f(bounce - (1 + bounce) * GRAVITY * dt * max_f(met->normal.y, 0) / speed, 0);
}

static void add_hand_contacts(dynamics *dynamics, const awake_object *moving) {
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
        rigid_solver_touch(&dynamics->solver, moving->body, NULL, contact);
    }
}

static void set_drag(const dynamics *dynamics, const awake_object *moving, bool has_neighbour,
                     float dt) {
    rigid_body *body = moving->body;
    // What is wedged in something has no contact with that, and would spin in it for ever.
    bool rubs = !moving->flying || state_of(dynamics, moving->object)->overlap != OVERLAP_NONE;
    bool settles = has_neighbour && moving->awake_seconds > SETTLING_SECONDS &&
                   vec_length(rigid_velocity(body)) < SETTLING_SPEED;
    body->drag = (hands_bear(dynamics, moving->object) ? HAND_ROLLING_DRAG
                  : rubs                               ? ROLLING_DRAG
                                                       : 0) *
                 dt;
    body->damping = settles ? SETTLING_DRAG * dt : 0;
    body->ballast = moving->in_heap ? HEAP_BALLAST : 0;
}

static void add_contacts(dynamics *dynamics, awake_object *moving, float dt) {
    object_slot slot = moving->object;
    bool pushed = pushing_by_fingers(dynamics, moving);
    float mass = mass_of(&dynamics->collision, slot);
    bool touching = moving->hand_touch_count > 0;
    int neighbours = 0;
    object_slot counted = 0;
    touch met;
    touch_cursor at = touches_of(&dynamics->touches, slot);
    for (at.ahead = true; touches_next(&at, &met);) {
        touching |= !met.ahead;
        const awake_object *other = stepped_of(dynamics, met.other);
        if (other && !met.ahead && met.other != counted) {
            counted = met.other;
            neighbours++;
            mass = max_f(mass, mass_of(&dynamics->collision, met.other) / MOST_MASS_RATIO);
        }
        if (other && other < moving)
            continue;
        surface between = surface_between(dynamics, slot, met.other);
        rigid_contact contact = {
            met.point,
            met.normal,
            met.gap,
            between.friction,
            met.ahead ? 0
            : !pushed ? exact_bounce(dynamics, moving, &met, between.bounce, dt)
            : other   ? bounce_of(dynamics, met.other)
                      : 0,
            riding_drift(dynamics, slot, carrier_of_object(met.other), met.point),
            0,
            met.force};
        if (!pushing_through_tool(dynamics, moving, met.other, contact))
            rigid_solver_touch(&dynamics->solver, moving->body, other ? other->body : NULL,
                               contact);
    }
    add_hand_contacts(dynamics, moving);
    pushing_at_points(dynamics, moving, bounce_of(dynamics, slot));
    moving->body->inverse_mass = 1 / mass;
    rigid_solver_add(&dynamics->solver, moving->body);
    moving->flying = !touching;
    moving->in_heap = neighbours > 1;
    set_drag(dynamics, moving, neighbours > 0, dt);
}

// Returns whether all the awake objects were in the step.
static bool step_once(dynamics *dynamics, float dt, const work_budget *budget) {
    find_touches(dynamics, SIZE_MAX, budget);
    size_t count = dynamics->stepped;
    for (size_t i = 0; i < count; i++)
        add_contacts(dynamics, awake_at(dynamics, i), dt);
    rigid_solver_step(&dynamics->solver, dt);
    advance_all(dynamics, dt);
    sleep_count_step(dynamics, dt);
    size_t waiting = dynamics->awake.count - count;
    sleep_put_first(dynamics, count);
    for (size_t i = waiting + count; i-- > waiting;) {
        object_slot slot = awake_at(dynamics, i)->object;
        sleep_wake_supported(dynamics, slot, false);
        if (state_of(dynamics, slot)->centre.y <
            dynamics->collision.baked->lowest - RESPAWN_DEPTH) {
            sleep_remove(dynamics, slot);
            dynamics->listen(slot, true, dynamics->context);
        } else if (awake_at(dynamics, i)->may_sleep) {
            sleep_begin(dynamics, awake_at(dynamics, i));
            riding_settled(dynamics, slot);
        }
    }
    return waiting == 0;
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
        moving->body->spread = mass_spread_of(&dynamics->collision, root);
        rigid_place(moving->body, state_of(dynamics, root)->pose);
    }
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
    bool whole = true;
    for (int i = 0; i < steps; i++) {
        if (!dynamics_at_rest(dynamics)) {
            if (i > 0 && budget_spent(budget))
                return false;
            whole = step_once(dynamics, dt, budget);
        }
        dynamics->clock += dt;
    }
    return whole;
}

bool dynamics_at_rest(const dynamics *dynamics) {
    return dynamics->awake.count == 0;
}
