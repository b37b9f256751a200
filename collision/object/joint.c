#include "collision/object/joint.h"

#include "collision/object/riders.h"

// A move is swept in parts short enough for their chords to stand for the arc. A part that is
// stopped is halved, so that the object only ever rests where a sweep has ended.
#define LONGEST_TURN 0.03F
#define LONGEST_TRAVEL 0.05F
enum { MOST_PARTS = 96, MOST_HALVINGS = 6 };

pose joint_pose(const joint_def *joint, float value) {
    float offset = value - joint->placed_value;
    pose placed = joint->placed;
    if (joint->slides)
        return (pose){vec_mad(placed.position, joint->axis, offset), placed.rotation};
    pose turn = {joint->anchor, quat_about(joint->axis, offset)};
    return pose_compose(turn, (pose){vec_sub(placed.position, joint->anchor), placed.rotation});
}

vec3 joint_rate(const joint_def *joint, vec3 point) {
    return joint->slides ? joint->axis : vec_cross(joint->axis, vec_sub(point, joint->anchor));
}

float joint_lead(collision_world collision, object_slot slot, vec3 grip, pose wanted) {
    const joint_def *joint = joint_of(collision, slot);
    pose now = object_at(collision, slot)->pose;
    if (joint->slides)
        return vec_dot(vec_sub(pose_apply(wanted, grip), pose_apply(now, grip)), joint->axis);
    vec3 from = joint_rate(joint, pose_apply(now, grip));
    vec3 to = joint_rate(joint, pose_apply(wanted, grip));
    quat turn = quat_mul(wanted.rotation, quat_inverse(now.rotation));
    float half_sine = vec_dot((vec3){turn.x, turn.y, turn.z}, joint->axis);
    float twist = max_f(KNOB_RADIUS * KNOB_RADIUS - vec_length2(from), 0);
    return angle_of(vec_dot(vec_cross(from, to), joint->axis) + twist * 2 * half_sine * turn.w,
                    vec_dot(from, to) + twist * (turn.w * turn.w - half_sine * half_sine));
}

typedef struct {
    collision_world collision;
    object_slot slot;
    const joint_obstacles *obstacles;
    pose start;       // Where the attached capsules were given.
    query_set around; // What the attached capsules meet.
    query_set loose;  // What the object itself meets.
    contact *met;
} swing;

// Whether the object, on its way, would run into a capsule that stands still.
static bool runs_into(const swing *move, pose from, pose to, capsule still, float skin) {
    mesh_bvh mesh = object_bvh(move->collision, move->slot);
    mesh_hit hit;
    return bvh_sweep(&mesh, capsule_in(from, still), pose_unapply(to, still.a),
                     pose_unapply(to, still.b), skin, &hit);
}

static bool meets_someone(const swing *move, pose from, pose to) {
    const object_state *object = object_at(move->collision, move->slot);
    for (const user_collider *user = move->collision.users;
         user < move->collision.users + move->collision.user_count; user++) {
        float reach = object->radius + BODY_MAX_HEIGHT + HEAD_MAX_LEAN;
        if (user->trunk.radius == 0 || vec_distance(user->head, object->centre) > reach)
            continue;
        if (user->standing_on == move->slot || runs_into(move, from, to, user->trunk, BODY_SKIN) ||
            runs_into(move, from, to, (capsule){user->head, user->head, HEAD_RADIUS}, FINE_SKIN))
            return true;
    }
    for (int i = 0; i < move->obstacles->fixed_count; i++)
        if (runs_into(move, from, to, move->obstacles->fixed[i], FINE_SKIN))
            return true;
    return false;
}

static bool stops_an_attached(const swing *move, pose from, pose to) {
    for (int i = 0; i < move->obstacles->attached_count; i++) {
        capsule link = capsule_in(move->start, move->obstacles->attached[i]);
        capsule start = capsule_from(from, link);
        contact met;
        if (query_set_sweep(&move->around, start, pose_apply(to, link.a), pose_apply(to, link.b),
                            &met)) {
            if (met.object && !object_at(move->collision, met.object)->joint)
                *move->met = met;
            return true;
        }
    }
    return false;
}

static void note_loose(capsule part, const contact *met, void *context) {
    (void)part;
    *(contact *)context = *met;
}

static bool is_clear(swing *move, pose from, pose to) {
    const object_state *object = object_at(move->collision, move->slot);
    query_set_gather(&move->around, move->collision, object->centre,
                     object->radius * (1 + 2 * LONGEST_TURN) + LONGEST_TRAVEL + 2 * HAND_SPAN +
                         CONTROLLER_REACH,
                     move->obstacles->cache);
    query_set_remove(&move->around, move->slot);
    query_set_remove_riders(&move->around, carrier_of_object(move->slot));
    query_set_start(&move->loose, move->collision, (mesh_bvh){0});
    for (uint32_t i = 0; i < move->around.count; i++)
        if (!object_at(move->collision, move->around.slots[i])->joint)
            query_set_add(&move->loose, move->around.slots[i]);
    if (object->solid && (meets_someone(move, from, to) ||
                          (move->loose.count > 0 && object_sweep(&move->loose, move->slot, from, to,
                                                                 note_loose, move->met))))
        return false;
    return !stops_an_attached(move, from, to) &&
           !riders_sweep(move->collision, carrier_of_object(move->slot), move->start, from, to,
                         NULL, NULL);
}

float joint_move(collision_world collision, object_slot slot, float change,
                 const joint_obstacles *obstacles, contact *met) {
    const joint_def *joint = joint_of(collision, slot);
    object_state *state = object_at(collision, slot);
    swing move;
    move.collision = collision;
    move.slot = slot;
    move.obstacles = obstacles;
    move.start = state->pose;
    move.met = met;
    float first = state->value;
    float goal = clamp_f(first + change, joint->min, joint->max);
    // However long the lever, a part moves the object no further than a slider's does.
    float lever = vec_length(joint_rate(joint, state->centre));
    float longest = min_f(LONGEST_TRAVEL / max_f(lever, 1e-3F), joint->slides ? 1 : LONGEST_TURN);
    int halvings = 0;
    for (int part = 0; part < MOST_PARTS && state->value != goal && halvings <= MOST_HALVINGS;
         part++) {
        float value = clamp_f(goal, state->value - longest, state->value + longest);
        pose to = joint_pose(joint, value);
        if (is_clear(&move, state->pose, to)) {
            state->value = value;
            object_move(collision, slot, to);
        } else {
            longest = abs_f(value - state->value) / 2;
            halvings++;
        }
    }
    return state->value - first;
}
