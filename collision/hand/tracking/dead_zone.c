#include "collision/hand/tracking/dead_zone.h"

// The other dead zones are in proportion to the noise, so that a controller or a good tracker has
// little. These are for 2 mm on each coordinate of each joint, and are over three deviations.
#define ROLL_ZONE 0.01F   // Across the knuckles.
#define PITCH_ZONE 0.009F // From the wrist to the knuckles; also for yaw.
#define JOINT_ZONE 0.013F
#define PALM_SCATTER 0.005F // Between two frames' joints of the palm, as a root mean square.
#define LEAST_NOISE 0.25F
#define MOST_NOISE 1.3F
#define NOISE_FADING 0.02F // In each step. A lull must not let the next error through.

// An error just beyond the dead zone is more likely noise than motion, and is made up at this rate.
#define LEAST_GAIN 0.15F
#define LEAST_EXCESS 0.02F // As a share of the dead zone.

// The share of an error to make up now. The error is in units of its dead zone.
static float share_of(float error) {
    float excess = error - 1;
    return excess > LEAST_EXCESS ? excess * clamp_f(excess, LEAST_GAIN, 1) / error : 0;
}

// A real palm keeps its shape, so any change in it is noise.
static float noise_of(const hand_form *now, const hand_form *tracked) {
    float sum = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        for (int joint = skeleton_root(finger); joint <= skeleton_root(finger) + 1; joint++)
            sum += vec_length2(vec_sub(now->shape[joint], tracked->shape[joint]));
    return clamp_f(sqrt_f(sum / 8) / PALM_SCATTER, LEAST_NOISE, MOST_NOISE);
}

static quat follow_rotation(const hand_form *now, const hand_form *tracked, float noise) {
    quat turn = quat_mul(quat_inverse(now->palm.rotation), tracked->palm.rotation);
    float pitch = vec_length(now->shape[MIDDLE_KNUCKLE]) / PITCH_ZONE;
    float roll = vec_distance(now->shape[INDEX_KNUCKLE], now->shape[LITTLE_KNUCKLE]) / ROLL_ZONE;
    float share =
        share_of(2 * vec_length((vec3){turn.x * pitch, turn.y * pitch, turn.z * roll}) / noise);
    return share > 0 ? quat_blend(now->palm.rotation, tracked->palm.rotation, share)
                     : now->palm.rotation;
}

// The share for the joints from `first` to `last`, by the error of their middle.
static float share_of_joints(const hand_form *now, const hand_form *tracked, int first, int last,
                             float noise) {
    vec3 sum = {0, 0, 0};
    for (int joint = first; joint <= last; joint++)
        sum = vec_add(sum, vec_sub(tracked->shape[joint], now->shape[joint]));
    return share_of(vec_length(sum) / ((float)(last - first + 1) * JOINT_ZONE * noise));
}

static void follow_finger(hand_form *aim, const hand_form *now, const hand_form *tracked,
                          int finger, float noise) {
    int root = skeleton_root(finger);
    int tip = skeleton_tip(finger);
    float in_palm = share_of_joints(now, tracked, root, tip - 3, noise);
    float beyond = share_of_joints(now, tracked, tip - 2, tip, noise);
    if (in_palm == 0 && beyond == 0)
        return;
    for (int joint = root; joint <= tip - 3; joint++)
        aim->shape[joint] = vec_lerp(now->shape[joint], tracked->shape[joint], in_palm);
    // Bones turn, so that they keep their length.
    for (int joint = tip - 2; joint <= tip; joint++) {
        vec3 from = vec_sub(now->shape[joint], now->shape[joint - 1]);
        vec3 to = vec_sub(tracked->shape[joint], tracked->shape[joint - 1]);
        float length = vec_length(from) + (vec_length(to) - vec_length(from)) * beyond;
        vec3 way = vec_unit(vec_lerp(from, to, beyond), (vec3){0, 0, -1});
        aim->shape[joint] = vec_mad(aim->shape[joint - 1], way, length);
    }
}

hand_form dead_zone_target(const hand_form *now, const hand_form *tracked, float *noise) {
    hand_form aim = *now;
    float seen = noise_of(now, tracked);
    *noise = seen > *noise ? seen : *noise + (seen - *noise) * NOISE_FADING;
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        follow_finger(&aim, now, tracked, finger, *noise);
    __builtin_memcpy(aim.radii, tracked->radii, sizeof aim.radii);

    vec3 middle = form_palm_middle(now);
    vec3 at = pose_apply(now->palm, middle);
    vec3 error = vec_sub(pose_apply(tracked->palm, form_palm_middle(tracked)), at);
    float share = share_of(vec_length(error) / DEAD_ZONE_PALM);
    aim.palm.rotation = follow_rotation(now, tracked, *noise);
    if (share > 0 || !pose_equal(aim.palm, now->palm))
        aim.palm.position =
            vec_sub(vec_mad(at, error, share), quat_rotate(aim.palm.rotation, middle));
    return aim;
}
