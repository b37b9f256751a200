#include "collision/hand/tracking/smoothing.h"

#define LEAST_NOISE 0.0003F // Of trackers that keep bones rigid, and so hide their noise.
#define MOST_NOISE 0.003F
#define LISTENING_SECONDS 2.0F

#define SECONDS_PER_NOISE 75.0F // The filter's time constant: 0.15 s for 2 mm.
#define STILL_SECONDS 0.7F

// A turn of the palm counts as the motion of a point this far out, where the two are as noisy.
#define PALM_LEVER 0.017F

// In multiples of the noise: how far a mean wanders in a still hand, and how far behind it may be.
#define PALM_WANDER 1.5F
#define PALM_LAG 3.0F
#define FINGER_WANDER 2.3F
#define FINGER_LAG 6.0F
#define MOVING_WANDER 1.6F // Times as far, while the palm's own noise shows in the fingers.

#define WAKING_WANDER 1.8F  // Times as far, to end a stillness...
#define WAKING_SECONDS 2.0F // ...that has lasted this long.

#define LEAST_FINGER_MOTION 0.001F

void smoothing_listen(smoothing *smoothing, const hand_form *tracked, float dt) {
    bool first = smoothing->seconds == 0;
    smoothing->seconds = min_f(smoothing->seconds + dt, LISTENING_SECONDS);
    float share = dt / smoothing->seconds;
    float squares = 0;
    UNROLL_IF_NATIVE(8)
    for (int bone = 0; bone < SMOOTHING_BONES; bone++) {
        int joint = skeleton_root(FINGER_INDEX + bone / 2) + 1 + bone % 2;
        float error =
            vec_distance(tracked->shape[joint], tracked->shape[joint - 1]) - smoothing->bones[bone];
        smoothing->bones[bone] += error * share;
        squares += error * error;
    }
    // A bone has two ends.
    float variance = min_f(squares / (2 * SMOOTHING_BONES), 4 * MOST_NOISE * MOST_NOISE);
    smoothing->variance += first ? 0 : (variance - smoothing->variance) * min_f(2 * share, 1);
}

float smoothing_noise(const smoothing *smoothing) {
    return clamp_f(sqrt_f(smoothing->variance), LEAST_NOISE, MOST_NOISE);
}

static pose centred_palm(const hand_form *form) {
    return (pose){pose_apply(form->palm, form_palm_middle(form)), form->palm.rotation};
}

void smoothing_start(smoothing *smoothing, const hand_form *tracked) {
    smoothing->palm_mean = smoothing->palm_rest = centred_palm(tracked);
    smoothing->middle = form_palm_middle(tracked);
    smoothing->palm_still = smoothing->fingers_still = 0;
    smoothing->correction = POSE_IDENTITY;
    __builtin_memcpy(smoothing->shape, tracked->shape, sizeof smoothing->shape);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        smoothing->finger_means[finger] = smoothing->finger_rests[finger] =
            finger_middle(tracked->shape, finger);
}

// The share of an error that is followed in this step: all of one that noise cannot explain.
static float gain_for(float error, float most_lag, float noise, float dt) {
    float excess = error / (most_lag * noise);
    excess *= excess;
    return min_f(dt / (dt + SECONDS_PER_NOISE * noise) + excess * excess, 1);
}

static float waking_factor(float still_seconds) {
    return 1 + (WAKING_WANDER - 1) * max_f(still_seconds - STILL_SECONDS, 0) /
                   (WAKING_SECONDS - STILL_SECONDS);
}

static float palms_apart(pose a, pose b) {
    float swing = PALM_LEVER * turn_between(a.rotation, b.rotation);
    return sqrt_f(vec_length2(vec_sub(a.position, b.position)) + swing * swing);
}

static pose smooth_palm(smoothing *smoothing, const hand_form *tracked, float noise, float dt) {
    pose now = centred_palm(tracked);
    pose *mean = &smoothing->palm_mean;
    float gain = gain_for(palms_apart(now, *mean), PALM_LAG, noise, dt);
    *mean = (pose){vec_lerp(mean->position, now.position, gain),
                   quat_blend(mean->rotation, now.rotation, gain)};
    bool moving = smoothing->palm_still < STILL_SECONDS;
    smoothing->palm_still = min_f(smoothing->palm_still + dt, WAKING_SECONDS);
    if (palms_apart(*mean, smoothing->palm_rest) >
        PALM_WANDER * noise * waking_factor(smoothing->palm_still))
        smoothing->palm_still = 0;
    if (smoothing->palm_still == 0 || (moving && smoothing->palm_still >= STILL_SECONDS))
        smoothing->palm_rest = *mean;
    pose shown = smoothing->palm_still < STILL_SECONDS ? *mean : smoothing->palm_rest;
    return (pose){pose_apply(shown, vec_scale(smoothing->middle, -1)), shown.rotation};
}

bool smoothing_palm_is_still(const smoothing *smoothing) {
    return smoothing->palm_still >= STILL_SECONDS;
}

bool smoothing_fingers_are_still(const smoothing *smoothing) {
    return smoothing->fingers_still >= STILL_SECONDS;
}

float smoothing_step(smoothing *smoothing, const hand_form *tracked, float dt) {
    float noise = smoothing_noise(smoothing);
    smoothing->correction =
        pose_relative(tracked->palm, smooth_palm(smoothing, tracked, noise, dt));
    vec3 shape[HAND_JOINTS];
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        shape[joint] = pose_unapply(smoothing->correction, tracked->shape[joint]);

    bool moving = !smoothing_fingers_are_still(smoothing);
    float wander = max_f(FINGER_WANDER * noise * waking_factor(smoothing->fingers_still),
                         LEAST_FINGER_MOTION) *
                   (smoothing_palm_is_still(smoothing) ? 1 : MOVING_WANDER);
    smoothing->fingers_still = min_f(smoothing->fingers_still + dt, WAKING_SECONDS);
    float gains[HAND_FINGERS];
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        vec3 now = finger_middle(shape, finger);
        vec3 *mean = &smoothing->finger_means[finger];
        gains[finger] = gain_for(vec_distance(now, *mean), FINGER_LAG, noise, dt);
        *mean = vec_lerp(*mean, now, gains[finger]);
        if (vec_distance(*mean, smoothing->finger_rests[finger]) > wander)
            smoothing->fingers_still = 0;
    }
    bool still = smoothing_fingers_are_still(smoothing);
    if (smoothing->fingers_still == 0 || (moving && still))
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            smoothing->finger_rests[finger] = smoothing->finger_means[finger];
    float farthest = 0;
    for (int joint = 0; !still && joint < HAND_JOINTS; joint++) {
        vec3 motion = vec_scale(vec_sub(shape[joint], smoothing->shape[joint]), gains[joint / 5]);
        smoothing->shape[joint] = vec_add(smoothing->shape[joint], motion);
        farthest = max_f(farthest, vec_length2(motion));
    }
    return sqrt_f(farthest);
}
