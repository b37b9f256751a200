#include "collision/machine/stroke.h"

#include "collision/object/depenetrate.h"
#include "collision/object/joint.h"
#include "collision/object/riders.h"
#include "collision/object/slide.h"

#define LONGEST_STROKE 0.25F
#define LEAST_STROKE 0.003F // Metres of travel: one that cannot go this far is blocked.
#define HAND_RADIUS (HAND_SPAN + 2 * JOINT_MAX_RADIUS)
enum { MOST_SPLITS = 24, MOST_DEFLECTED = 8, DEFLECTION_TRIES = 3 };

// Of a user's `going`: bit s is hand_side s, and this is the rig.
enum { GOING_RIG = 1 << HAND_SIDES };

typedef struct {
    const machine_context *context;
    collision_world collision;
    object_slot slot;
    machine_force force;
    motion by;
    float range;               // From the machine's centre, of all that it may meet.
    query_set going;           // Loose objects that go along...
    query_set staying;         // ...and those that have been found not to be able to.
    query_set deflected;       // Those of the second that slide out of the way instead...
    pose ends[MOST_DEFLECTED]; // ...to here.
} stroke;

static bool is_among(const query_set *set, object_slot slot) {
    for (uint32_t i = 0; i < set->count; i++)
        if (set->slots[i] == slot)
            return true;
    return false;
}

static bool goes_along(const stroke *move, object_slot slot) {
    return assembly_has(&move->collision, move->slot, slot) ||
           is_among(&move->going, assembly_root(&move->collision, slot));
}

static void keep_still_ones(const stroke *move, query_set *near) {
    for (uint32_t i = near->count; i-- > 0;)
        if (goes_along(move, near->slots[i]))
            near->slots[i] = near->slots[--near->count];
}

static void take_along(stroke *move, object_slot slot) {
    if (!goes_along(move, slot) && !assembly_has(&move->collision, slot, move->slot))
        query_set_add(&move->going, slot);
}

// ---- Loose objects

static void take_riders(stroke *move, carrier_ref carrier) {
    for (object_slot slot = 0; (slot = riders_next(&move->collision, carrier, slot));)
        take_along(move, slot);
}

// A rider's hands bring what they hold or bear, and so does what they hold.
static void take_loads(stroke *move, const user_state *user) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *hand = &user->hands[side];
        if (hand->proxy.has_riders)
            take_riders(move, carrier_of_hand(user->id, side));
        if (!hand->holding || object_at(&move->collision, hand->holding)->joint)
            continue;
        take_along(move, hand->holding);
        take_riders(move, carrier_of_object(hand->holding));
    }
}

static void note_contact(capsule part, const contact *met, void *last) {
    (void)part;
    *(contact *)last = *met;
}

// Returns whether the object, or (0) the scene, has been added to those that go along.
static bool push_away(stroke *move, object_slot slot) {
    if (!slot || move->force != FORCE_POWER)
        return false;
    slot = assembly_root(&move->collision, slot);
    if (!object_is_free(object_at(&move->collision, slot)) || is_among(&move->staying, slot) ||
        assembly_has(&move->collision, slot, move->slot))
        return false;
    query_set_add(&move->going, slot);
    return true;
}

// Whether the machine meets an object that is to stay, and which.
static bool machine_meets(const stroke *move, contact *met) {
    const object_state *machine = object_at(&move->collision, move->slot);
    query_set near;
    query_set_gather(&near, &move->collision, machine->centre, move->range, move->context->cache);
    near.statics = (mesh_bvh){0};
    keep_still_ones(move, &near);
    for (uint32_t i = near.count; i-- > 0;)
        if (is_among(&move->deflected, assembly_root(&move->collision, near.slots[i])) ||
            !joint_minds(&move->collision, move->slot, near.slots[i]))
            near.slots[i] = near.slots[--near.count];
    return near.count > 0 && (machine->solid || machine->first_child) &&
           depenetrate_sweep(&near, move->slot, move->by.from, move->by.to, met);
}

// One that is pushed may lie as its author put it, flush with the floor or with another.
static bool object_meets(const stroke *move, object_slot slot, contact *met) {
    const object_state *object = object_at(&move->collision, slot);
    bool pushed = !object->carrier && !object->holder;
    pose from = object->pose;
    pose to = motion_pose(&move->by, from);
    query_set near;
    object_gather(&near, &move->collision, slot, from,
                  object_travel(&move->collision, slot, from, to) +
                      2 * (pushed ? MOST_DEPENETRATION : FINE_SKIN),
                  move->context->cache);
    keep_still_ones(move, &near);
    return pushed ? depenetrate_sweep(&near, slot, from, to, met)
                  : object_sweep(&near, slot, from, to, note_contact, met);
}

// Whether an object could go straight to `end` while the machine, and all that goes along, moves.
static bool keeps_clear(const stroke *move, object_slot slot, pose end) {
    query_set moving;
    query_set_start(&moving, &move->collision, (mesh_bvh){0});
    query_set_add_parts(&moving, move->slot);
    for (uint32_t i = 0; i < move->going.count; i++)
        query_set_add_parts(&moving, move->going.slots[i]);
    for (uint32_t i = 0; i < move->deflected.count; i++)
        if (vec_distance(
                object_centre_at(&move->collision, move->deflected.slots[i], move->ends[i]),
                object_centre_at(&move->collision, slot, end)) <
            assembly_radius(&move->collision, move->deflected.slots[i]) +
                assembly_radius(&move->collision, slot))
            return false;
    motion back = {move->by.to, move->by.from, move->by.turns};
    return !depenetrate_sweep(&moving, slot, object_at(&move->collision, slot)->pose,
                              motion_pose(&back, end), &(contact){.object = 0});
}

// An object that cannot go along exactly may yet slide away, along the floor that it is pressed on.
static bool deflect(stroke *move, const contact *met) {
    const collision_world *collision = &move->collision;
    object_slot slot = assembly_root(collision, met->object);
    if (move->deflected.count == MOST_DEFLECTED || !is_among(&move->staying, slot))
        return false;
    pose from = object_at(collision, slot)->pose;
    mover mover = mover_of_object(collision, slot);
    vec3 way = vec_sub(motion_point(&move->by, met->hit.point), met->hit.point);
    vec3 push = vec_scale(met->hit.normal, -vec_length(way) - FINE_SKIN);
    for (int tries = 0; tries < DEFLECTION_TRIES; tries++, push = vec_scale(push, 2)) {
        query_set near;
        object_gather(&near, collision, slot, from,
                      slide_range(&mover, from, pose_shifted(from, push)) + 2 * MOST_DEPENETRATION,
                      move->context->cache);
        keep_still_ones(move, &near);
        vec3 shift;
        if (!depenetrate_find_shift(&near, slot, from, &shift))
            return false;
        pose start = pose_shifted(from, shift);
        stop_list stops;
        stops.count = 0;
        pose end = slide(&mover, &near, start, pose_shifted(start, push), &stops);
        if (keeps_clear(move, slot, end)) {
            move->ends[move->deflected.count] = end;
            query_set_add(&move->deflected, slot);
            return true;
        }
    }
    return false;
}

// Each round adds an object to those that go, or moves one to those that stay, for good.
static bool sort_objects(stroke *move) {
    for (bool changed = true; changed;) {
        contact met = {.object = 0};
        changed = machine_meets(move, &met);
        uint32_t sorted = move->going.count + move->staying.count;
        if (changed && !push_away(move, met.object) && !deflect(move, &met))
            return false;
        for (uint32_t i = 0; !changed && i < move->going.count; i++) {
            object_slot slot = move->going.slots[i];
            changed = object_meets(move, slot, &met);
            if (!changed || push_away(move, met.object))
                continue;
            const object_state *stopped = object_at(&move->collision, slot);
            if (stopped->holder || carrier_is_hand(stopped->carrier) || move->force != FORCE_POWER)
                return false;
            query_set_remove(&move->going, slot);
            query_set_add(&move->staying, slot);
            sorted = 0;
        }
        // What slides away was tried against the others as they were sorted then.
        if (sorted != move->going.count + move->staying.count)
            move->deflected.count = 0;
    }
    return true;
}

// ---- Users

static vec3 hollow_of(const hand *hand, hand_side side) {
    return pose_apply(hand->proxy.form.palm, skeleton_palm_hollow(side));
}

static bool hand_can_go(const stroke *move, const machine_user *user, hand_side side) {
    const hand *hand = &user->state->hands[side];
    vec3 from = hollow_of(hand, side);
    capsule way = {from, motion_point(&move->by, from), HAND_RADIUS};
    query_set near;
    query_set_gather(&near, &move->collision, from, HAND_RADIUS + vec_distance(way.a, way.b),
                     &user->cache->hands[side].statics);
    keep_still_ones(move, &near);
    for (int i = 0; i < PROXY_MAX_IGNORED && near.count > 0; i++)
        query_set_remove(&near, hand->proxy.ignored[i]);
    if (!query_set_overlaps(&near, way))
        return true;
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule start = form_link(&hand->proxy.form, link);
        if (query_set_stops(&near, &(capsule_move){start, motion_point(&move->by, start.a),
                                                   motion_point(&move->by, start.b)}))
            return false;
    }
    return true;
}

// Whether the machine, or what it takes along, would run into a hand that stays.
static bool meets_hand(const stroke *move, const hand *hand, hand_side side) {
    motion back = {move->by.to, move->by.from, move->by.turns};
    vec3 hollow = hollow_of(hand, side);
    capsule way = {hollow, motion_point(&back, hollow), HAND_RADIUS};
    query_set parts;
    query_set_start(&parts, &move->collision, (mesh_bvh){0});
    query_set_add_parts(&parts, move->slot);
    for (int i = 0; i < PROXY_MAX_IGNORED; i++)
        query_set_remove(&parts, hand->proxy.ignored[i]);
    if (!query_set_overlaps(&parts, way))
        return false;
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule start = form_link(&hand->proxy.form, link);
        if (query_set_stops(&parts, &(capsule_move){start, motion_point(&back, start.a),
                                                    motion_point(&back, start.b)}))
            return true;
    }
    return false;
}

// Returns false if the hand can neither go nor stay.
static bool sort_hand(const stroke *move, machine_user *user, hand_side side) {
    const hand *hand = &user->state->hands[side];
    bool rides = user->going & GOING_RIG;
    bool laden = hand->holding || hand->proxy.has_riders;
    bool must = hand->holding ? goes_along(move, hand->holding) : laden && rides;
    if (!must && (laden || !rides)) {
        if (!meets_hand(move, hand, side))
            return true;
        if (laden || (move->force == FORCE_SPRING && hand->spared != move->slot))
            return false;
        must = true;
    }
    if (hand_can_go(move, user, side)) {
        user->going |= 1U << side;
        return true;
    }
    return !must && !meets_hand(move, hand, side);
}

static bool is_within_range(const stroke *move, const user_collider *user) {
    float range = move->range + BODY_MAX_HEIGHT + HEAD_MAX_LEAN;
    return user->trunk.radius > 0 &&
           vec_length2(vec_sub(user->head, object_at(&move->collision, move->slot)->centre)) <
               range * range;
}

static bool meets_body(const stroke *move, const user_collider *user) {
    vec3 still = {0, 0, 0};
    return joint_runs_into(&move->collision, move->slot, move->by.to, user->trunk, still,
                           BODY_SKIN) ||
           joint_runs_into(&move->collision, move->slot, move->by.to,
                           (capsule){user->head, user->head, HEAD_RADIUS}, still, FINE_SKIN);
}

// Whether one of the machine's parts may have come to be the ground at these feet.
static bool is_underfoot(const stroke *move, vec3 feet) {
    region reach = {vec_raise(feet, -LEVEL_GROUND),
                    vec_raise(feet, move->collision.baked->walk.step + STEP_MARGIN)};
    for (object_slot part = move->slot; part;
         part = assembly_next(&move->collision, move->slot, part))
        if (region_overlaps(object_at(&move->collision, part)->box, reach))
            return true;
    return false;
}

// How far up the legs, from feet at this point, something of `near` comes; or 0.
static float height_in_legs(const query_set *near, vec3 feet) {
    float step = near->collision.baked->walk.step + STEP_MARGIN;
    contact hits[2];
    return query_set_line(near, vec_raise(feet, step), (vec3){0, -1, 0}, step - LEVEL_GROUND, 0,
                          hits) &
                   1
               ? hits[0].hit.point.y - feet.y
               : 0;
}

// What is too low to meet a body is stepped onto, but that takes headroom. For a rider it is all
// but the machine that comes to the feet, and for anyone else the machine.
static bool meets_legs(const stroke *move, const machine_user *user, bool rides) {
    const collision_world *collision = &move->collision;
    const body *body = &user->state->rig.body;
    motion by = rides ? move->by : (motion){move->by.to, move->by.from, move->by.turns};
    vec3 feet = motion_point(&by, body->feet);
    if (!body->grounded ||
        (rides ? vec_level_distance(feet, body->feet) == 0 : !is_underfoot(move, feet)))
        return false;
    query_set near;
    if (rides) {
        query_set_of_barriers(
            &near, collision, baked_statics(collision->baked, FILTER_BODY),
            (capsule){body->feet, feet, collision->baked->walk.step + STEP_MARGIN});
        query_set_remove_parts(&near, move->slot);
    } else {
        query_set_start(&near, collision, (mesh_bvh){0});
        query_set_add_parts(&near, move->slot);
    }
    vec3 rise = {0, height_in_legs(&near, feet), 0};
    if (rise.y == 0 || rise.y <= height_in_legs(&near, body->feet))
        return false;
    struct body moved = *body;
    moved.feet = rides ? feet : body->feet;
    return !body_can_shift(
               &moved, &(body_space){collision->baked, &user->cache->rig.body, NULL, *collision},
               rise, move->slot) ||
           joint_runs_into(collision, move->slot, move->by.to,
                           body_capsule(&collision->baked->walk, body->feet, body->height),
                           vec_add(rise, vec_sub(moved.feet, body->feet)), BODY_SKIN);
}

static bool sort_bodies(stroke *move) {
    const machine_context *context = move->context;
    bool solid = assembly_is_anchored(&move->collision, move->slot);
    for (uint32_t i = 0; i < move->collision.user_count; i++) {
        const user_collider *collider = &move->collision.users[i];
        machine_user *user = i < context->user_count ? &context->users[i] : NULL;
        bool rides = assembly_has(&move->collision, move->slot, collider->ground);
        if (!rides && solid && is_within_range(move, collider) && meets_body(move, collider))
            return false;
        if (!user || !user->state)
            continue;
        user->going = rides ? GOING_RIG : 0;
        if ((rides || (solid && is_within_range(move, collider))) && meets_legs(move, user, rides))
            return false;
        if (!rides)
            continue;
        if (!rig_can_ride(&user->state->rig, &user->cache->rig, &move->collision, move->slot,
                          &move->by))
            return false;
        take_loads(move, user->state);
    }
    return true;
}

// The hand of a user who sends nothing may have been pushed, or left, any way from their head.
static bool sort_hands(const stroke *move) {
    vec3 centre = object_at(&move->collision, move->slot)->centre;
    for (uint32_t i = 0; i < move->context->user_count; i++) {
        machine_user *user = &move->context->users[i];
        for (hand_side side = HAND_LEFT; user->state && side < HAND_SIDES; side++) {
            const hand *hand = &user->state->hands[side];
            bool concerned = hand->placed && (user->going || hand->holding ||
                                              vec_distance(hand->proxy.form.palm.position, centre) <
                                                  move->range + 2 * HAND_RADIUS);
            if (concerned && !sort_hand(move, user, side))
                return false;
        }
    }
    return true;
}

// ---- The stroke

static bool is_clear(stroke *move, float value) {
    const collision_world *collision = &move->collision;
    pose from = object_at(collision, move->slot)->pose;
    pose to = joint_pose(collision, move->slot, value);
    move->by = motion_between(from, to);
    move->range = assembly_radius(collision, move->slot) +
                  object_travel(collision, move->slot, from, to) + 2 * BODY_SKIN;
    query_set_start(&move->going, collision, (mesh_bvh){0});
    query_set_start(&move->staying, collision, (mesh_bvh){0});
    query_set_start(&move->deflected, collision, (mesh_bvh){0});
    take_riders(move, carrier_of_object(move->slot));
    return !joint_meets_scene(collision, move->slot, from, to, move->context->cache) &&
           sort_bodies(move) && sort_objects(move) && sort_hands(move);
}

// Ground that does not tilt is to its rider as it was, unless something else comes by.
static bool stands_as_before(const stroke *move, const machine_user *user) {
    return !motion_tilts(&move->by) &&
           body_is_alone_on(
               &user->state->rig.body,
               &(body_space){move->collision.baked, &user->cache->rig.body, NULL, move->collision},
               move->slot);
}

static void bring_user(const stroke *move, uint32_t index) {
    const machine_user *user = &move->context->users[index];
    user_state *state = user->state;
    bool rides = user->going & GOING_RIG;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        if (rides && state->hands[side].placed)
            hand_ride(&state->hands[side], &move->by);
        if (user->going >> side & 1)
            hand_shift(&state->hands[side], &move->by);
    }
    if (rides)
        rig_ride(&state->rig, &user->cache->rig, &move->collision, &move->by);
    else if (!is_underfoot(move, state->rig.body.feet))
        return;
    if (!rides || !stands_as_before(move, user))
        rig_settle(&state->rig, &user->cache->rig, &move->collision);
    user_update_collider(
        (user_context){state, user->cache, move->collision, NULL, &move->collision.users[index]});
}

static void make(const stroke *move, float value) {
    const machine_context *context = move->context;
    joint_set(&move->collision, move->slot, value);
    for (uint32_t i = 0; i < move->going.count; i++) {
        object_slot slot = move->going.slots[i];
        object_move(&move->collision, slot,
                    motion_pose(&move->by, object_at(&move->collision, slot)->pose));
        if (context->listen)
            context->listen(slot, &move->by, context->context);
    }
    for (uint32_t i = 0; i < move->deflected.count; i++) {
        object_slot slot = move->deflected.slots[i];
        motion by = motion_between(object_at(&move->collision, slot)->pose, move->ends[i]);
        object_move(&move->collision, slot, by.to);
        if (context->listen)
            context->listen(slot, &by, context->context);
    }
    for (uint32_t i = 0; context->listen && i < move->staying.count; i++)
        context->listen(move->staying.slots[i], NULL, context->context);
    for (uint32_t i = 0; i < context->user_count; i++)
        if (context->users[i].state)
            bring_user(move, i);
}

// The value, on the way to `goal`, that one stroke of no more than `longest` may go to.
static float next_value(const collision_world *collision, object_slot slot, float goal,
                        float longest) {
    const object_state *object = object_at(collision, slot);
    const joint_def *joint = joint_of(collision, slot);
    float value = object->value;
    if (!joint->slides && joint->keyframes.count == 0)
        goal = clamp_f(goal, value - JOINT_LONGEST_TURN, value + JOINT_LONGEST_TURN);
    for (int splits = 0; splits < MOST_SPLITS; splits++) {
        pose to = joint_pose(collision, slot, goal);
        float half = value + (goal - value) / 2;
        if (half == value ||
            (object_travel(collision, slot, object->pose, to) <= longest &&
             turn_between(object->pose.rotation, to.rotation) <= 2 * JOINT_LONGEST_TURN))
            break;
        goal = half;
    }
    return goal;
}

static void begin(stroke *move, const machine_context *context, object_slot slot,
                  machine_force force) {
    move->context = context;
    move->collision = context->collision;
    move->slot = slot;
    move->force = force;
}

bool stroke_toward(const machine_context *context, object_slot slot, float value,
                   machine_force force) {
    stroke move;
    begin(&move, context, slot, force);
    const object_state *object = object_at(&context->collision, slot);
    float longest = LONGEST_STROKE;
    int halvings = 0;
    for (int step = 0; step < JOINT_MOST_STEPS && object->value != value; step++) {
        float next = next_value(&context->collision, slot, value, longest);
        if (is_clear(&move, next)) {
            make(&move, next);
            continue;
        }
        longest = object_travel(&context->collision, slot, move.by.from, move.by.to) * 0.6F;
        if (++halvings > JOINT_MOST_HALVINGS || longest < FINE_SKIN / 2)
            return false;
    }
    return true;
}

bool stroke_is_possible(const machine_context *context, object_slot slot, float value,
                        machine_force force) {
    stroke move;
    begin(&move, context, slot, force);
    return is_clear(&move, next_value(&context->collision, slot, value, 2 * LEAST_STROKE));
}
