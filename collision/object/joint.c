#include "collision/object/joint.h"

#include <stddef.h>

#include "collision/object/depenetrate.h"
#include "collision/object/riders.h"

#define LONGEST_TRAVEL 0.05F

// A screw's is wide, since taking a wrench off turns it back a little.
#define HINGE_PLAY 0.064F
#define SLIDER_PLAY 0.008F
#define SCREW_PLAY 0.5F

uint32_t joint_list(const collision_world *collision, object_slot *slots) {
    uint32_t count = 0;
    for (object_slot slot = 1; slot <= collision->object_count; slot++)
        if (joint_of(collision, slot)->given)
            slots[count++] = slot;
    return count;
}

static pose animated(const keyframe *keys, uint32_t count, float time) {
    while (count > 2) {
        uint32_t half = count / 2;
        bool later = keys[half].time <= time;
        keys += later ? half : 0;
        count = later ? count - half : half + 1;
    }
    const keyframe *next = keys + count - 1;
    float share = clamp_f((time - keys->time) / max_f(next->time - keys->time, 1e-9F), 0, 1);
    return (pose){vec_lerp(keys->pose.position, next->pose.position, share),
                  quat_blend(keys->pose.rotation, next->pose.rotation, share)};
}

pose joint_motion(const baked_scene *baked, const joint_def *joint, float value) {
    if (joint->keyframes.count > 0)
        return animated((const keyframe *)baked_at(baked, baked->keyframes) +
                            joint->keyframes.first,
                        joint->keyframes.count, value);
    float offset = value - joint->modelled;
    if (joint->slides)
        return (pose){vec_scale(joint->axis, offset), QUAT_IDENTITY};
    quat turn = quat_about(joint->axis, offset);
    vec3 swung = vec_sub(joint->anchor, quat_rotate(turn, joint->anchor));
    return (pose){vec_mad(swung, joint->axis, joint->advance * offset), turn};
}

float joint_period(const baked_scene *baked, const joint_def *joint) {
    const keyframe *all = baked_at(baked, baked->keyframes);
    return all[joint->keyframes.first + joint->keyframes.count - 1].time;
}

static pose local_pose(const collision_world *collision, object_slot slot, float value) {
    const object_state *object = object_at(collision, slot);
    return object->joint
               ? pose_compose(object->mount,
                              joint_motion(collision->baked, joint_of(collision, slot), value))
               : object->mount;
}

static pose in_scene(const collision_world *collision, object_slot slot, pose local) {
    object_slot parent = object_at(collision, slot)->parent;
    return parent ? pose_compose(object_at(collision, parent)->pose, local) : local;
}

pose joint_pose(const collision_world *collision, object_slot slot, float value) {
    return in_scene(collision, slot, local_pose(collision, slot, value));
}

void joint_set(const collision_world *collision, object_slot slot, float value) {
    object_state *object = object_at(collision, slot);
    object->value = value;
    object->local = local_pose(collision, slot, value);
    object_move(collision, slot, in_scene(collision, slot, object->local));
}

float joint_play(const joint_def *joint) {
    float usual = joint->advance != 0                       ? SCREW_PLAY
                  : joint->slides || joint->keyframes.count ? SLIDER_PLAY
                                                            : HINGE_PLAY;
    return min_f(usual, (joint->max - joint->min) / 4);
}

bool joint_is_at_exit(const collision_world *collision, object_slot slot) {
    const joint_def *joint = joint_of(collision, slot);
    return joint->comes_out && object_at(collision, slot)->value >= joint->max - joint_play(joint);
}

vec3 joint_rate(const collision_world *collision, object_slot slot, vec3 point) {
    const joint_def *joint = joint_of(collision, slot);
    pose now = object_at(collision, slot)->pose;
    vec3 axis = quat_rotate(now.rotation, joint->axis);
    return joint->slides ? axis : vec_cross(axis, vec_sub(point, pose_apply(now, joint->anchor)));
}

float joint_lead(const collision_world *collision, object_slot slot, vec3 grip, pose wanted) {
    const joint_def *joint = joint_of(collision, slot);
    pose change = pose_relative(object_at(collision, slot)->pose, wanted);
    vec3 moved = pose_apply(change, grip);
    if (joint->slides)
        return vec_dot(vec_sub(moved, grip), joint->axis);
    vec3 from = vec_cross(joint->axis, vec_sub(grip, joint->anchor));
    vec3 to = vec_cross(joint->axis, vec_sub(moved, joint->anchor));
    quat turn = change.rotation;
    float half_sine = vec_dot((vec3){turn.x, turn.y, turn.z}, joint->axis);
    float twist = max_f(KNOB_RADIUS * KNOB_RADIUS - vec_length2(from), 0);
    return angle_of(vec_dot(vec_cross(from, to), joint->axis) + twist * 2 * half_sine * turn.w,
                    vec_dot(from, to) + twist * (turn.w * turn.w - half_sine * half_sine));
}

// After a whole turn it has slipped round to where it began.
float joint_unwrap(const joint_def *joint, float lead, float before) {
    if (joint->slides)
        return lead;
    float gap = before - lead;
    lead += gap > VEC_PI ? 2 * VEC_PI : gap < -VEC_PI ? -2 * VEC_PI : 0;
    return abs_f(lead) < 2 * VEC_PI ? lead : lead > 0 ? lead - 2 * VEC_PI : lead + 2 * VEC_PI;
}

joint_strain joint_strain_of(const joint_def *joint, vec3 from, vec3 to) {
    vec3 way = vec_sub(to, from);
    if (joint->slides)
        return (joint_strain){0, vec_length(vec_cross(joint->axis, way))};
    return (joint_strain){vec_dot(way, joint->axis) * (joint->advance < 0 ? -1.0F : 1.0F),
                          abs_f(vec_length(vec_cross(joint->axis, vec_sub(to, joint->anchor))) -
                                vec_length(vec_cross(joint->axis, vec_sub(from, joint->anchor))))};
}

static bool is_fixed_joint(const collision_world *collision, object_slot slot) {
    return object_at(collision, slot)->joint && assembly_is_anchored(collision, slot);
}

// A bolt may be modelled through what it holds down.
bool joint_minds(const collision_world *collision, object_slot slot, object_slot other) {
    return !is_fixed_joint(collision, other) &&
           assembly_root(collision, other) != assembly_root(collision, slot) &&
           (joint_of(collision, slot)->advance == 0 ||
            !object_cuts_object(collision, slot, object_at(collision, slot)->pose, other));
}

// A sweep cannot tell the sides of a surface that it starts on, such as the floor under a load, so
// it is made a little way off. What is deeper in is wedged, as any object may be.
static bool part_is_stopped(const query_set *near, object_slot part, pose from, pose to,
                            grid_cache *cache) {
    object_state *object = object_at(&near->collision, part);
    vec3 shift = {0, 0, 0};
    if (!object_cuts(near, part, from))
        object->overlap = OVERLAP_NONE;
    else if (object->overlap == OVERLAP_NONE && !depenetrate_find_shift(near, part, from, &shift))
        object->overlap = object_overlap(&near->collision, part, from, cache);
    if (object->overlap != OVERLAP_NONE)
        shift = (vec3){0, 0, 0};
    return object_sweep(near, part, pose_shifted(from, shift), pose_shifted(to, shift), NULL, NULL);
}

// The lid of a box that can be carried is not modelled into any wall.
static bool is_solid_to_scene(const collision_world *collision, object_slot slot,
                              object_slot part) {
    const joint_def *joint = joint_of(collision, part);
    return !object_at(collision, part)->joint || joint->collides ||
           (part == slot && joint->advance == 0 && !assembly_is_anchored(collision, slot));
}

static bool part_meets_scene(const collision_world *collision, object_slot slot, object_slot part,
                             pose from, pose to, grid_cache *cache) {
    if (!is_solid_to_scene(collision, slot, part)) {
        for (object_slot child = object_at(collision, part)->first_child; child;
             child = object_at(collision, child)->next_sibling) {
            pose local = object_at(collision, child)->local;
            if (part_meets_scene(collision, slot, child, pose_compose(from, local),
                                 pose_compose(to, local), cache))
                return true;
        }
        return false;
    }
    query_set near;
    object_gather(&near, collision, part, from,
                  object_travel(collision, part, from, to) + 2 * MOST_DEPENETRATION, cache);
    query_set_remove_parts(&near, slot);
    object_slot root = assembly_root(collision, slot);
    for (uint32_t i = near.count; i-- > 0;) {
        bool own = assembly_root(collision, near.slots[i]) == root;
        if (own ? object_at(collision, part)->joint : !is_fixed_joint(collision, near.slots[i]))
            near.slots[i] = near.slots[--near.count];
    }
    const object_state *object = object_at(collision, part);
    return (object->solid || object->first_child) && part_is_stopped(&near, part, from, to, cache);
}

bool joint_meets_scene(const collision_world *collision, object_slot slot, pose from, pose to,
                       grid_cache *cache) {
    return part_meets_scene(collision, slot, slot, from, to, cache);
}

// Far out, a slow joint's motion would be rounded to none, step after step. So it is lengthened.
static vec3 as_if_moved(pose now, pose to, vec3 point, vec3 moved) {
    vec3 local = pose_unapply(to, vec_add(point, moved));
    vec3 way = vec_unit(vec_sub(local, pose_unapply(now, point)), (vec3){0, 0, 0});
    return pose_apply(now, vec_mad(local, way, 3 * rounding_at(point)));
}

bool joint_runs_into(const collision_world *collision, object_slot slot, pose to, capsule still,
                     vec3 moved, float skin) {
    // Seen from the parts as they lie now, it is the capsule that moves.
    pose now = object_at(collision, slot)->pose;
    capsule_move move = {still, as_if_moved(now, to, still.a, moved),
                         as_if_moved(now, to, still.b, moved)};
    query_set parts;
    query_set_start(&parts, collision, (mesh_bvh){0});
    query_set_add_parts(&parts, slot);
    parts.skin = skin;
    return query_set_stops(&parts, &move);
}

typedef struct {
    collision_world collision;
    object_slot slot;
    const joint_obstacles *obstacles;
    pose start;       // Where the attached capsules were given.
    float first;      // The value there.
    float radius;     // Of all its parts.
    query_set around; // What the attached capsules meet.
    query_set loose;  // What the object itself meets.
    contact *met;
} swing;

static bool runs_into(const swing *move, pose to, capsule still, float skin) {
    return joint_runs_into(&move->collision, move->slot, to, still, (vec3){0, 0, 0}, skin);
}

static bool meets_someone(const swing *move, pose to) {
    const collision_world *collision = &move->collision;
    vec3 centre = object_at(collision, move->slot)->centre;
    uint32_t count = assembly_is_anchored(collision, move->slot) ? collision->user_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const user_collider *user = &collision->users[i];
        if (user->trunk.radius == 0 ||
            vec_distance(user->head, centre) > move->radius + BODY_MAX_HEIGHT + HEAD_MAX_LEAN)
            continue;
        if (assembly_has(collision, move->slot, user->ground) ||
            runs_into(move, to, user->trunk, BODY_SKIN) ||
            runs_into(move, to, (capsule){user->head, user->head, HEAD_RADIUS}, FINE_SKIN))
            return true;
    }
    for (int i = 0; i < move->obstacles->fixed_count; i++)
        if (runs_into(move, to, move->obstacles->fixed[i], FINE_SKIN))
            return true;
    return false;
}

pose joint_hand_frame(const joint_def *joint, pose start, pose at, float change, bool slipping) {
    if (slipping)
        return pose_compose(start, (pose){vec_scale(joint->axis, joint->advance * max_f(change, 0)),
                                          QUAT_IDENTITY});
    return change < 0 && joint->advance != 0
               ? pose_compose(
                     at, (pose){vec_scale(joint->axis, -joint->advance * change), QUAT_IDENTITY})
               : at;
}

static bool stops_an_attached(const swing *move, pose from, pose to, float value) {
    const joint_def *joint = joint_of(&move->collision, move->slot);
    bool slipping = move->obstacles->slipping;
    from = joint_hand_frame(joint, move->start, from,
                            object_at(&move->collision, move->slot)->value - move->first, slipping);
    to = joint_hand_frame(joint, move->start, to, value - move->first, slipping);
    for (int i = 0; i < move->obstacles->attached_count; i++) {
        capsule link = capsule_in(move->start, move->obstacles->attached[i]);
        capsule start = capsule_from(from, link);
        contact met;
        if (query_set_sweep(&move->around, start, pose_apply(to, link.a), pose_apply(to, link.b),
                            &met)) {
            if (met.object && joint_minds(&move->collision, move->slot, met.object))
                *move->met = met;
            return true;
        }
    }
    return false;
}

static bool is_clear(swing *move, float value) {
    const collision_world *collision = &move->collision;
    const object_state *object = object_at(collision, move->slot);
    pose from = object->pose;
    pose to = joint_pose(collision, move->slot, value);
    query_set_gather(&move->around, collision, object->centre,
                     move->radius * (1 + 2 * JOINT_LONGEST_TURN) + LONGEST_TRAVEL + 2 * HAND_SPAN +
                         CONTROLLER_REACH,
                     move->obstacles->cache);
    query_set_remove_parts(&move->around, move->slot);
    query_set_remove_parts(&move->around, move->obstacles->tool);
    query_set_remove_riders(&move->around, carrier_of_object(move->slot));
    query_set_start(&move->loose, collision, (mesh_bvh){0});
    for (uint32_t i = 0; i < move->around.count; i++)
        if (joint_minds(collision, move->slot, move->around.slots[i]))
            query_set_add(&move->loose, move->around.slots[i]);
    if (meets_someone(move, to) ||
        ((object->solid || object->first_child) && move->loose.count > 0 &&
         depenetrate_sweep(&move->loose, move->slot, from, to, move->met)))
        return false;
    return !stops_an_attached(move, from, to, value) &&
           !joint_meets_scene(collision, move->slot, from, to, move->obstacles->cache) &&
           !riders_sweep(collision, carrier_of_object(move->slot), move->start, from, to, NULL,
                         NULL);
}

float joint_move(const collision_world *collision, object_slot slot, float change,
                 const joint_obstacles *obstacles, contact *met) {
    const joint_def *joint = joint_of(collision, slot);
    object_state *state = object_at(collision, slot);
    swing move;
    move.collision = *collision;
    move.slot = slot;
    move.obstacles = obstacles;
    move.start = state->pose;
    move.radius = assembly_radius(collision, slot);
    move.met = met;
    float first = move.first = state->value;
    float goal = clamp_f(first + change, joint->min, joint->max);
    // However long the lever, a step moves the object no further than a slider's does.
    float lever = vec_length(joint_rate(collision, slot, state->centre));
    float longest =
        min_f(LONGEST_TRAVEL / max_f(lever, 1e-3F), joint->slides ? 1 : JOINT_LONGEST_TURN);
    int halvings = 0;
    for (int step = 0;
         step < JOINT_MOST_STEPS && state->value != goal && halvings <= JOINT_MOST_HALVINGS;
         step++) {
        float value = clamp_f(goal, state->value - longest, state->value + longest);
        if (is_clear(&move, value)) {
            joint_set(collision, slot, value);
        } else {
            longest = abs_f(value - state->value) / 2;
            halvings++;
        }
    }
    return state->value - first;
}
