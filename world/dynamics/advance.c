#include "world/dynamics/advance.h"

#include "collision/object/object_sweep.h"
#include "collision/object/slide.h"
#include "world/dynamics/hands.h"

// The solver's tremor is left to add up to this before it is worth a sweep.
#define LEAST_TRAVEL 0.00005F

// After so many changes of its goal in a step, an object is shifted no more; halts on its own path;
// and stays where it is.
enum { MOST_SHIFTS = 4, MOST_SHARED_HALTS = 7, MOST_HALTS = 10 };

enum { JAMMED_STEPS = 3, CROWDED_STEPS = 10, MOST_KNOWN_STOPS = SLIDE_MAX_STOPS * 3 / 4 };

static region *swept_at(const dynamics *dynamics, size_t index) {
    return (region *)dynamics->swept.items + index;
}

static size_t index_of(const dynamics *dynamics, const awake_object *moving) {
    return (size_t)(moving - awake_at(dynamics, 0));
}

static vec3 vec_abs(vec3 a) {
    return (vec3){abs_f(a.x), abs_f(a.y), abs_f(a.z)};
}

// Encloses a part on its way to `goal`, and all that it has to keep clear of.
static region swept_by_part(const dynamics *dynamics, object_slot part, pose goal) {
    const object_state *state = state_of(dynamics, part);
    const object_shape *shape = shape_of(dynamics, part);
    matrix end = matrix_of(goal);
    vec3 centre = matrix_apply(&end, shape->centre);
    vec3 half =
        vec_mad(vec_mad(vec_scale(vec_abs(end.x), shape->half.x), vec_abs(end.y), shape->half.y),
                vec_abs(end.z), shape->half.z);
    float turn = turn_between(state->pose.rotation, goal.rotation);
    return region_grown(
        region_union(state->box, (region){vec_sub(centre, half), vec_add(centre, half)}),
        LEAST_GAP + 4 * rounding_at(centre) + shape->radius * turn * turn / 4);
}

static pose goal_of(const dynamics *dynamics, const awake_object *moving, object_slot part) {
    return assembly_pose(&dynamics->collision, moving->object, moving->goal, part);
}

static void set_goal(dynamics *dynamics, awake_object *moving, pose goal) {
    object_slot slot = moving->object;
    moving->goal = goal;
    moving->stays = pose_equal(goal, state_of(dynamics, slot)->pose);
    moving->clear_of_scene = moving->stays;
    moving->travel = travel_of(&dynamics->collision, slot, state_of(dynamics, slot)->pose, goal);
    region *swept = swept_at(dynamics, index_of(dynamics, moving));
    *swept = REGION_EMPTY;
    for (object_slot part = slot; part; part = assembly_next(&dynamics->collision, slot, part))
        *swept =
            region_union(*swept, swept_by_part(dynamics, part, goal_of(dynamics, moving, part)));
}

static void change_goal(dynamics *dynamics, awake_object *moving, pose goal) {
    if (pose_equal(goal, moving->goal))
        return;
    moving->changes++;
    set_goal(dynamics, moving, goal);
    moving->checked = false;
}

// ---- The scene and hands

// Starting from the known contacts spares the sweeps that would find them again.
static void list_stops(const dynamics *dynamics, const awake_object *moving, stop_list *stops) {
    pose at = state_of(dynamics, moving->object)->pose;
    stops->count = 0;
    touch met;
    for (touch_cursor next = touches_of(&dynamics->touches, moving->object);
         stops->count < MOST_KNOWN_STOPS && touches_next(&next, &met);) {
        vec3 own = pose_unapply(at, vec_mad(met.point, met.normal, met.gap + RESTING_GAP));
        if (!met.other)
            stops->items[stops->count++] =
                (stop){{own, own, OBJECT_MESH_ERROR}, met.point, met.normal, 0};
    }
    for (size_t i = 0; i < moving->hand_touch_count && stops->count < MOST_KNOWN_STOPS; i++) {
        const hand_touch *on = hand_touches_of(dynamics, moving) + i;
        vec3 own = pose_unapply(at, vec_mad(on->point, on->normal, on->gap + RESTING_GAP));
        stops->items[stops->count++] =
            (stop){{own, own, OBJECT_MESH_ERROR}, on->point, on->normal, 0};
    }
}

// The exact sweep of the object's own mesh.
static pose slide_to_goal(dynamics *dynamics, const awake_object *moving) {
    const object_state *state = state_of(dynamics, moving->object);
    mover mover = mover_of_object(&dynamics->collision, moving->object);
    mover.halts = true;
    float range = slide_range(&mover, state->pose, moving->goal);
    region reach = region_around(state->centre, state->centre, range);
    capsule links[HANDS_MOST_LINKS];
    mover.obstacles = links;
    mover.obstacle_count = hands_links_in(dynamics, moving, reach, links);
    query_set near;
    query_set_start(&near, &dynamics->collision,
                    grid_query(dynamics->collision.baked, FILTER_FINE, reach, &dynamics->cache));
    stop_list stops;
    list_stops(dynamics, moving, &stops);
    return slide(&mover, &near, state->pose, moving->goal, &stops);
}

static void ignore(capsule part, const contact *met, void *context) {
    (void)part;
    (void)met;
    (void)context;
}

static bool meets_hand(const dynamics *dynamics, const awake_object *moving) {
    capsule links[HANDS_MOST_LINKS];
    int count =
        hands_links_in(dynamics, moving, *swept_at(dynamics, index_of(dynamics, moving)), links);
    return object_sweep_capsules(&dynamics->collision, moving->object,
                                 state_of(dynamics, moving->object)->pose, moving->goal, links,
                                 count, ignore, NULL);
}

static bool sweep_scene(dynamics *dynamics, const awake_object *moving, bool may_shift,
                        sweep_result *result) {
    const collision_world *collision = &dynamics->collision;
    object_slot slot = moving->object;
    for (object_slot part = slot; part; part = assembly_next(collision, slot, part))
        if (touches_part_counts(collision, slot, part) &&
            touches_clearance(&dynamics->touches, part, 0) < moving->travel + LEAST_GAP &&
            !touches_sweep(&dynamics->touches, (object_slot[]){part, 0},
                           (pose[]){goal_of(dynamics, moving, part), POSE_IDENTITY}, may_shift,
                           result))
            return false;
    return true;
}

// The pieces show most motions to be clear of the scene. Any other gets the exact sweep.
static void clear_scene(dynamics *dynamics, awake_object *moving) {
    for (int shifts = 0; !moving->clear_of_scene; shifts++) {
        sweep_result result = {0};
        bool clear = sweep_scene(dynamics, moving, shifts < MOST_SHIFTS, &result);
        if (!clear && result.until == 1) {
            set_goal(dynamics, moving, pose_shifted(moving->goal, result.shift));
            moving->shifts += 2;
            continue;
        }
        if (!clear || meets_hand(dynamics, moving))
            set_goal(dynamics, moving, slide_to_goal(dynamics, moving));
        moving->clear_of_scene = true;
    }
}

// ---- Other objects

static vec3 motion_of(const dynamics *dynamics, const awake_object *moving) {
    return moving ? vec_sub(object_centre_at(&dynamics->collision, moving->object, moving->goal),
                            state_of(dynamics, moving->object)->centre)
                  : (vec3){0, 0, 0};
}

// What two motions have in common, which goes on when they halt against each other.
static vec3 shared_motion(vec3 a, vec3 b) {
    vec3 shorter = vec_length2(a) < vec_length2(b) ? a : b;
    return vec_scale(shorter, clamp_f(vec_dot(a, b) / max_f(vec_length2(shorter), 1e-20F), 0, 1));
}

static void halt(dynamics *dynamics, awake_object *moving, float until, vec3 shared) {
    pose from = state_of(dynamics, moving->object)->pose;
    pose at = pose_blend(from, moving->goal, shape_of(dynamics, moving->object)->centre, until);
    at = pose_shifted(at, vec_scale(shared, 1 - until));
    bool stays = (until == 0 && vec_length2(shared) == 0) ||
                 travel_of(&dynamics->collision, moving->object, from, at) < LEAST_TRAVEL;
    change_goal(dynamics, moving, stays ? from : at);
}

static void shift(dynamics *dynamics, awake_object *moving, vec3 by) {
    moving->shifts++;
    change_goal(dynamics, moving, pose_shifted(moving->goal, by));
}

// One that has been shifted already is likely to have something behind it.
static float give_of(const awake_object *moving) {
    return moving ? moving->body->inverse_mass / (float)(1 + 3 * moving->shifts) : 0;
}

// `other` is NULL for what is not in this step.
static void resolve(dynamics *dynamics, awake_object *moving, awake_object *other, int changes,
                    sweep_result result) {
    if (result.until == 1) {
        float share = give_of(moving) / (give_of(moving) + give_of(other));
        if (other)
            shift(dynamics, other, vec_scale(result.shift, share - 1));
        shift(dynamics, moving, vec_scale(result.shift, share));
        return;
    }
    vec3 shared = changes < MOST_SHARED_HALTS
                      ? shared_motion(motion_of(dynamics, moving), motion_of(dynamics, other))
                      : (vec3){0, 0, 0};
    float until = changes < MOST_HALTS ? result.until : 0;
    if (other)
        halt(dynamics, other, until, shared);
    halt(dynamics, moving, until, shared);
}

// `theirs` is a part of `other`, or of something that is not in this step. Returns whether the way
// is clear, and otherwise changes a goal.
static bool clear_part(dynamics *dynamics, awake_object *moving, awake_object *other,
                       object_slot theirs) {
    const collision_world *collision = &dynamics->collision;
    object_slot slot = moving->object;
    int changes = other && other->changes > moving->changes ? other->changes : moving->changes;
    float needed = moving->travel + (other ? other->travel : 0) + LEAST_GAP;
    for (object_slot part = slot; part; part = assembly_next(collision, slot, part)) {
        if (touches_clearance(&dynamics->touches, part, theirs) >= needed ||
            !touches_part_counts(collision, slot, part) ||
            !(state_of(dynamics, part)->solid || state_of(dynamics, theirs)->solid))
            continue;
        pose goals[2] = {goal_of(dynamics, moving, part), other ? goal_of(dynamics, other, theirs)
                                                                : object_frame(collision, theirs)};
        if (state_of(dynamics, slot)->first_child &&
            !region_overlaps(swept_by_part(dynamics, part, goals[0]),
                             swept_by_part(dynamics, theirs, goals[1])))
            continue;
        sweep_result result;
        if (touches_sweep(&dynamics->touches, (object_slot[]){part, theirs}, goals,
                          changes < MOST_SHIFTS, &result))
            continue;
        resolve(dynamics, moving, other, changes, result);
        if (other)
            moving->crowded = other->crowded = CROWDED_STEPS;
        if (moving->checked && (!other || other->checked)) { // Rounding has swallowed the change.
            moving->changes++;
            moving->checked = false;
        }
        return false;
    }
    return true;
}

static bool clear_of_fixed(dynamics *dynamics, awake_object *moving, region swept) {
    query_set near;
    query_set_start(&near, &dynamics->collision, (mesh_bvh){0});
    query_set_add_around(&near, vec_lerp(swept.low, swept.high, 0.5F),
                         vec_distance(swept.low, swept.high) / 2);
    query_set_remove_parts(&near, moving->object);
    for (uint32_t i = 0; i < near.count; i++)
        if (!stepped_of(dynamics, body_of(dynamics, near.slots[i])) &&
            region_overlaps(swept, state_of(dynamics, near.slots[i])->box) &&
            !clear_part(dynamics, moving, NULL, near.slots[i]))
            return false;
    return true;
}

// A pair is checked by whichever of the two is checked later.
static void check(dynamics *dynamics, awake_object *moving) {
    const collision_world *collision = &dynamics->collision;
    clear_scene(dynamics, moving);
    moving->checked = true;
    region swept = *swept_at(dynamics, index_of(dynamics, moving));
    if (!moving->stays)
        clear_of_fixed(dynamics, moving, swept);
    for (size_t i = 0; moving->checked && i < dynamics->stepped; i++) {
        awake_object *other = awake_at(dynamics, i);
        if (!region_overlaps(swept, *swept_at(dynamics, i)) || other == moving ||
            (moving->stays && other->stays))
            continue;
        for (object_slot part = other->object; part && moving->checked && other->checked;
             part = assembly_next(collision, other->object, part))
            if (touches_part_counts(collision, other->object, part))
                clear_part(dynamics, moving, other, part);
    }
}

static void choose_goal(dynamics *dynamics, awake_object *moving) {
    pose from = state_of(dynamics, moving->object)->pose;
    pose to = rigid_pose(moving->body);
    moving->trembles =
        !moving->flying && travel_of(&dynamics->collision, moving->object, from, to) < LEAST_TRAVEL;
    set_goal(dynamics, moving, moving->trembles ? from : to);
    moving->changes = moving->shifts = 0;
    moving->checked = moving->stays;
}

// One that has hit something keeps its velocity, for the contact that it will have in the next
// step. One that stays held back is jammed in a way that contacts do not show, and would gain speed
// for ever.
static void brake_if_jammed(const dynamics *dynamics, awake_object *moving) {
    const collision_world *collision = &dynamics->collision;
    pose wanted = rigid_pose(moving->body);
    float whole =
        travel_of(collision, moving->object, state_of(dynamics, moving->object)->pose, wanted);
    float missed = travel_of(collision, moving->object, moving->goal, wanted);
    bool held_back = missed > max_f(whole / 2, moving->flying ? 2 * CONTACT_MARGIN : LEAST_GAP);
    moving->held_back = held_back ? moving->held_back + 1 : 0;
    if (moving->held_back >= JAMMED_STEPS)
        rigid_slow(moving->body, 0.5F);
}

static void arrive(dynamics *dynamics, awake_object *moving, float dt) {
    rigid_body *body = moving->body;
    brake_if_jammed(dynamics, moving);
    if (!moving->flying && !moving->trembles)
        rigid_pay_for_rise(body, rigid_arm(body, pose_apply(moving->goal, body->spread.centre)).y);
    moving->crowded -= moving->crowded > 0;
    vec3 spin = quat_rotate(quat_inverse(moving->goal.rotation), rigid_spin(body));
    *touches_motion_of(&dynamics->touches, moving->object) = (touch_motion){
        vec_scale(rigid_velocity(body), dt),
        swing_of(shape_of(dynamics, moving->object), spin) * dt, moving->crowded > 0};
    if (!moving->stays) {
        object_move(&dynamics->collision, moving->object, moving->goal);
        tell_moved(dynamics, moving->object);
    }
    if (!moving->stays || !moving->trembles)
        rigid_place(body, moving->goal);
}

void advance_all(dynamics *dynamics, float dt) {
    size_t count = dynamics->stepped;
    if (!list_reserve(&dynamics->swept.items, &dynamics->swept.capacity, count, sizeof(region)))
        return;
    for (size_t i = 0; i < count; i++) {
        choose_goal(dynamics, awake_at(dynamics, i));
        clear_scene(dynamics, awake_at(dynamics, i));
    }
    for (bool settled = false; !settled;) {
        settled = true;
        for (size_t i = 0; i < count; i++) {
            if (awake_at(dynamics, i)->checked)
                continue;
            check(dynamics, awake_at(dynamics, i));
            settled = false;
        }
    }
    for (size_t i = 0; i < count; i++)
        arrive(dynamics, awake_at(dynamics, i), dt);
}
