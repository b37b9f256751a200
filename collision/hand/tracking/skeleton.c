#include "collision/hand/tracking/skeleton.h"

#include "collision/hand/tracking/joint_lanes.h"

// Of the right model hand: the length of the bone that ends in each joint, and the joint's radius.
static const float LENGTHS[HAND_JOINTS] = {
    0,                                      //
    0.047F, 0.033F, 0.034F, 0.025F,         //
    0.040F, 0.060F, 0.038F, 0.024F, 0.022F, //
    0.036F, 0.061F, 0.043F, 0.027F, 0.024F, //
    0.036F, 0.055F, 0.039F, 0.026F, 0.024F, //
    0.041F, 0.046F, 0.031F, 0.020F, 0.022F,
};
static const float RADII[HAND_JOINTS] = {
    0.020F,                                 //
    0.018F, 0.012F, 0.010F, 0.009F,         //
    0.018F, 0.011F, 0.009F, 0.008F, 0.008F, //
    0.018F, 0.011F, 0.009F, 0.008F, 0.008F, //
    0.018F, 0.010F, 0.008F, 0.008F, 0.007F, //
    0.017F, 0.009F, 0.008F, 0.007F, 0.007F,
};

// Where each finger leaves the wrist, and the knuckle that it bends from.
static const vec3 ROOTS[HAND_FINGERS] = {{-0.028F, -0.016F, -0.034F},
                                         {-0.018F, -0.006F, -0.035F},
                                         {-0.003F, -0.005F, -0.035F},
                                         {0.011F, -0.005F, -0.034F},
                                         {0.023F, -0.008F, -0.033F}};
static const vec3 KNUCKLES[HAND_FINGERS] = {{-0.028F, -0.016F, -0.034F},
                                            {-0.024F, -0.005F, -0.095F},
                                            {-0.002F, -0.003F, -0.096F},
                                            {0.018F, -0.005F, -0.089F},
                                            {0.036F, -0.009F, -0.077F}};

// A finger's three joints at full curl, in radians.
static const float FLEXION[3] = {1.35F, 1.55F, 1.0F};

// The thumb moves in no one plane, so it is given as the directions of its three bones when open,
// at the pinch, and in a fist.
static const vec3 THUMB[3][3] = {
    {{-0.35F, -0.92F, -0.15F}, {-0.15F, -0.98F, -0.10F}, {-0.05F, -0.99F, -0.10F}},
    {{-0.15F, -0.75F, -0.64F}, {0.10F, -0.70F, -0.71F}, {0.22F, -0.40F, -0.89F}},
    {{-0.10F, -0.65F, -0.75F}, {0.45F, -0.50F, -0.74F}, {0.90F, -0.05F, -0.43F}},
};

// Measured hands, from a small child's to a very large one, keep within these multiples of the
// model's bones. The bones in the palm are looser, since trackers place those joints freely.
#define SHORTEST_BONE 0.4F
#define SHORTEST_PALM_BONE 0.1F
#define LONGEST_BONE 1.8F

float skeleton_radius(int joint) {
    return RADII[joint];
}

void skeleton_radii(float radii[HAND_JOINTS]) {
    __builtin_memcpy(radii, RADII, sizeof RADII);
}

pose skeleton_frame(const vec3 joints[HAND_JOINTS]) {
    vec3 inner = vec_add(joints[6], joints[11]);
    vec3 outer = vec_add(joints[16], joints[21]);
    vec3 knuckles = vec_scale(vec_add(inner, outer), 0.25F);
    vec3 z = vec_unit(vec_sub(joints[0], knuckles), (vec3){0, 0, 1});
    vec3 across = vec_add(vec_sub(outer, inner), vec_sub(joints[21], joints[6]));
    vec3 y = vec_unit(vec_cross(z, across), (vec3){0, 0, 0});
    if (vec_length2(y) == 0)
        y = quat_rotate(quat_between((vec3){0, 0, 1}, z), (vec3){0, 1, 0});
    return (pose){joints[0], quat_from_axes(vec_cross(y, z), y, z)};
}

static vec3 mirrored(hand_side side, vec3 point) {
    return (vec3){side == HAND_LEFT ? -point.x : point.x, point.y, point.z};
}

static vec3 bone_direction(int finger, int bone, float curl) {
    if (finger == FINGER_THUMB) {
        vec3 blend = curl < SKELETON_PINCH
                         ? vec_lerp(THUMB[0][bone], THUMB[1][bone], curl / SKELETON_PINCH)
                         : vec_lerp(THUMB[1][bone], THUMB[2][bone],
                                    (curl - SKELETON_PINCH) / (1 - SKELETON_PINCH));
        return vec_unit(blend, (vec3){0, 0, -1});
    }
    float angle = 0;
    for (int i = 0; i <= bone; i++)
        angle += FLEXION[i] * curl;
    return quat_rotate(quat_about((vec3){-1, 0, 0}, angle), (vec3){0, 0, -1});
}

void skeleton_pose(hand_side side, pose wrist, const float curl[HAND_FINGERS],
                   vec3 joints[HAND_JOINTS]) {
    joints[0] = (vec3){0, 0, 0};
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        int knuckle = skeleton_tip(finger) - 3;
        joints[skeleton_root(finger)] = ROOTS[finger];
        joints[knuckle] = KNUCKLES[finger];
        for (int bone = 0; bone < 3; bone++) {
            int joint = knuckle + 1 + bone;
            vec3 direction = bone_direction(finger, bone, clamp_f(curl[finger], 0, 1));
            joints[joint] = vec_mad(joints[joint - 1], direction, LENGTHS[joint]);
        }
    }
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        joints[joint] = pose_apply(wrist, mirrored(side, joints[joint]));
}

void skeleton_open(vec3 shape[HAND_JOINTS], hand_side side, float share) {
    vec3 open[HAND_JOINTS];
    // The palm's frame of a left hand is its wrist's, rolled half a turn.
    skeleton_pose(side, (pose){{0, 0, 0}, side == HAND_LEFT ? (quat){0, 0, 1, 0} : QUAT_IDENTITY},
                  (float[HAND_FINGERS]){0}, open);
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        int tip = skeleton_tip(finger);
        vec3 start = shape[tip - 3];
        for (int joint = tip - 2; joint <= tip; joint++) {
            vec3 bone = vec_sub(shape[joint], start);
            vec3 way = vec_sub(open[joint], open[joint - 1]);
            quat turn = quat_between(vec_unit(bone, bone), vec_unit(way, way));
            start = shape[joint];
            shape[joint] = vec_add(shape[joint - 1],
                                   quat_rotate(quat_blend(QUAT_IDENTITY, turn, share), bone));
        }
    }
}

vec3 skeleton_hollow(hand_side side) {
    return mirrored(side, (vec3){-0.005F, -0.045F, -0.085F});
}

vec3 skeleton_palm_hollow(hand_side side) {
    vec3 hollow = skeleton_hollow(HAND_RIGHT);
    return (vec3){hollow.x, side == HAND_LEFT ? -hollow.y : hollow.y, hollow.z};
}

pose skeleton_wrist_for_grip(hand_side side, pose grip) {
    // In grip space the back of a right hand faces +X, that of a left hand -X, and the arm is at
    // +Y.
    float back = side == HAND_LEFT ? -1.0F : 1.0F;
    quat turn = quat_from_axes((vec3){0, 0, back}, (vec3){back, 0, 0}, (vec3){0, 1, 0});
    vec3 offset = vec_scale(quat_rotate(turn, skeleton_hollow(side)), -1);
    return pose_compose(grip, (pose){offset, turn});
}

static float shortest_bone(int joint) {
    return LENGTHS[joint] * (skeleton_parent(joint) == 0 ? SHORTEST_PALM_BONE : SHORTEST_BONE);
}

// Unlike the repair, this needs no square root and no joint waits for the one before.
static bool is_plausible(const vec3 joints[HAND_JOINTS]) {
    mask plausible = ~(mask){0};
    lanes3 before = splat3(joints[0]);
    UNROLL_IF_NATIVE(6)
    for (unsigned first = 1; first < HAND_JOINTS; first += LANES) {
        lanes3 own = joints_load(joints + first);
        lanes3 bone = sub3(own, joints_parents3(own, before, joints[0], first));
        lanes model = load(LENGTHS + first);
        lanes least = model * choose(mask_of(FROM_WRIST >> first), splat(SHORTEST_PALM_BONE),
                                     splat(SHORTEST_BONE));
        lanes most = model * LONGEST_BONE;
        plausible &= (dot3(bone, bone) > least * least) & (dot3(bone, bone) < most * most);
        before = own;
    }
    return !mask_bits(~plausible);
}

void skeleton_clamp(vec3 joints[HAND_JOINTS]) {
    if (is_plausible(joints))
        return;
    vec3 shifts[HAND_JOINTS] = {{0, 0, 0}};
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        int parent = skeleton_parent(joint);
        vec3 given = joints[joint];
        joints[joint] = vec_add(given, shifts[parent]);
        vec3 bone = vec_sub(joints[joint], joints[parent]);
        float length = vec_length(bone);
        float allowed = clamp_f(length, shortest_bone(joint), LENGTHS[joint] * LONGEST_BONE);
        if (allowed != length)
            joints[joint] = vec_mad(joints[parent], vec_unit(bone, (vec3){0, 0, -1}), allowed);
        shifts[joint] = vec_sub(joints[joint], given);
    }
}
