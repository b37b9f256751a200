#include "tests/grasps/script.h"

#include "tests/support/frame.h"

#define APPROACH 0.2F     // Metres.
#define LIFT 0.35F        // Metres.
#define AIM_ERROR 0.008F  // On each axis, either way...
#define AIM_TILT 0.35F    // ...and radians.
#define DEEPEST 0.04F     // How far behind the fingertips a wide object may be taken.
#define PALM_PRESS 0.005F // How far a user pushes their palm into what they see it touch.

enum { FITS = 24, MOST_DRAWS = 200 };

#define UP ((vec3){0, 1, 0})

// Somewhere to take the object by: X is across it, and Y is the way that the hand comes, never from
// below the table. A short line finds a rim or a handle, and a long one the whole body.
static pose draw_scene(const test_object *object, random_source *random, float *width) {
    vec3 across;
    vec3 point = test_object_sample(object, random, &across);
    if (random_bits(random) & 1)
        across = vec_unit(vec_level(random_direction(random)), across);
    across = vec_scale(across, random_bits(random) & 1 ? 1 : -1);
    float half = random_between(random, 0.015F, 0.12F);
    vec3 a = vec_mad(point, across, -half);
    vec3 b = vec_mad(point, across, half);
    vec3 first = vec_mad(a, across, min_f(test_object_cast(object, a, b), half));
    vec3 last = vec_mad(b, across, -min_f(test_object_cast(object, b, a), half));
    *width = test_object_contains(object, a) || test_object_contains(object, b)
                 ? 1
                 : vec_distance(first, last);
    vec3 ahead = frame_square_to(random_direction(random), across);
    return (pose){vec_lerp(first, last, 0.5F),
                  frame_of(across, vec_scale(ahead, ahead.y > 0 ? -1 : 1))};
}

// The same frame between the thumb and the leading finger, when they have closed to `width`.
// Returns false if they never were that far apart.
static bool fit_grip(const script *script, float width, float from_phase, pose *grip) {
    int tip = skeleton_tip(script->gesture->source->lead);
    float wanted = width + script_radius(script, THUMB_TIP) + script_radius(script, tip);
    vec3 joints[HAND_JOINTS];
    int fit = 0;
    do
        gesture_shape(script->gesture, from_phase + (float)fit / FITS, script->side, script->length,
                      joints);
    while (!script->passes && vec_distance(joints[THUMB_TIP], joints[tip]) > wanted &&
           ++fit <= FITS);
    vec3 middle = vec_lerp(joints[THUMB_TIP], joints[tip], 0.5F);
    vec3 across = vec_unit(vec_sub(joints[tip], joints[THUMB_TIP]), UP);
    vec3 web = vec_lerp(joints[THUMB_TIP - 2], joints[tip - 3], 0.5F);
    *grip = (pose){middle, frame_of(across, vec_sub(middle, web))};
    return script->passes || fit > 0;
}

// Fingers go wherever the gesture takes them, but a user stops when their palm arrives.
static bool palm_fits(const test_object *object, const script *script) {
    vec3 joints[HAND_JOINTS];
    gesture_shape(script->gesture, 0, script->side, script->length, joints);
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        if (joint % 5 > 1)
            continue;
        vec3 at = pose_apply(script->arrival, joints[joint]);
        float space = script_radius(script, joint) - PALM_PRESS;
        if (at.y < space || test_object_gap(object, at, vec_sub(at, script->way), space) < space)
            return false;
    }
    return true;
}

static bool aim(const test_object *object, script *script, random_source *random) {
    float width;
    pose audit_scene = draw_scene(object, random, &width);
    pose grip;
    bool fits = fit_grip(script, width, script->passes ? GESTURE_CLOSED : 0, &grip);
    vec3 ahead = quat_rotate(audit_scene.rotation, UP);
    float depth = random_between(random, 0, min_f(width, DEEPEST));
    audit_scene.position =
        vec_add(vec_mad(audit_scene.position, ahead, depth), random_point(random, AIM_ERROR));
    vec3 axis = random_direction(random);
    audit_scene.rotation =
        quat_mul(quat_about(axis, random_between(random, 0, AIM_TILT)), audit_scene.rotation);
    script->arrival = pose_compose(audit_scene, pose_relative(grip, POSE_IDENTITY));
    script->way = vec_scale(ahead, APPROACH);
    return fits && palm_fits(object, script);
}

static script draw_user(const gesture *gesture, random_source *random) {
    script script = {.gesture = gesture, .side = random_bits(random) & 1};
    script.length = random_between(random, 0.14F, 0.22F);
    script.sway = vec_add((vec3){4, 4, 4}, random_point(random, 2));
    return script;
}

static void draw_times(script *script, random_source *random) {
    const gesture_source *source = script->gesture ? script->gesture->source : NULL;
    bool recorded = source && !source->open;
    // One close in four is slow.
    float pace =
        random_bits(random) % 4 ? random_between(random, 0.7F, 1.4F) : random_between(random, 2, 4);
    script->arrived = random_between(random, 0.25F, 0.7F);
    script->closing = script->arrived + random_between(random, -0.1F, 0.15F);
    script->closed =
        script->closing + pace * (recorded ? source->times[1] - source->times[0] : 0.35F);
    script->lifting = script->closed + random_between(random, 0, 0.25F);
    script->lifted = script->lifting + random_between(random, 0.4F, 0.8F);
    script->opening = script->lifted + SCRIPT_CARRY_SECONDS;
    script->opened = script->opening + (recorded ? source->times[3] - source->times[2]
                                                 : random_between(random, 0.15F, 0.6F));
    float hold = recorded ? source->times[2] - source->times[1] : 1;
    script->holds = (int)((script->opening - script->closed) / hold) | 1;
}

// After MOST_DRAWS the user tries a hopeless reach, which is then counted like any other.
static void draw_aim(const test_object *object, script *script, random_source *random) {
    for (int draws = 0; draws < MOST_DRAWS && !aim(object, script, random);)
        draws++;
}

script script_reach(const test_object *object, const gesture *gesture, random_source *random) {
    script script = draw_user(gesture, random);
    draw_aim(object, &script, random);
    draw_times(&script, random);
    return script;
}

script script_pass(const test_object *object, const gesture *gesture, random_source *random) {
    script script = draw_user(gesture, random);
    script.passes = true;
    draw_aim(object, &script, random);
    if (random_bits(random) & 1)
        script.way = vec_scale(vec_unit(vec_level(random_direction(random)), UP), APPROACH);
    script.arrived = APPROACH / random_between(random, 0.1F, 1);
    script.closing = script.closed = -random_between(random, 0, 7); // Where the recording starts.
    script.opening = script.opened = 2 * script.arrived;
    return script;
}

script script_squeeze(const test_object *object, random_source *random) {
    script script = draw_user(NULL, random);
    script.length = 0.19F;
    vec3 normal;
    do {
        vec3 point = test_object_sample(object, random, &normal);
        vec3 away = random_direction(random);
        script.arrival.position = vec_mad(point, away, random_between(random, 0, 0.06F));
        script.arrival.rotation = random_rotation(random);
        script.way = vec_scale(away, -APPROACH);
        normal = vec_sub(skeleton_wrist_for_grip(script.side, script.arrival).position,
                         script.arrival.position);
    } while (script.way.y > 0 || normal.y < 0 || vec_dot(normal, script.way) > 0 ||
             test_object_contains(object, script.arrival.position));
    draw_times(&script, random);
    return script;
}

static float share_of(float time, float from, float to) {
    return clamp_f((time - from) / (to - from), 0, 1);
}

pose script_wrist(const script *script, float time) {
    pose at = script->arrival;
    float gone = script->passes ? time / script->arrived : gesture_ease(time / script->arrived);
    at.position = vec_mad(at.position, script->way, gone - 1);
    if (script->passes)
        return at;
    at.position.y += LIFT * gesture_ease(share_of(time, script->lifting, script->lifted));
    float carried = time - script->lifted;
    float vigour = gesture_ease(carried);
    vec3 swing = {sinf(script->sway.x * carried), sinf(script->sway.y * carried) / 2,
                  sinf(script->sway.z * carried)};
    at.position = vec_mad(at.position, swing, 0.15F * vigour);
    quat turn = quat_about(vec_unit(swing, UP), 0.6F * vigour * vec_length(swing));
    at.rotation = quat_mul(at.rotation, turn);
    return at;
}

float script_phase(const script *script, float time) {
    if (time < script->closed)
        return share_of(time, script->closing, script->closed);
    if (time > script->opening && !script->passes)
        return GESTURE_OPENING + share_of(time, script->opening, script->opened);
    float played = share_of(time, script->closed, script->opening) * (float)script->holds;
    if (script->passes) {
        const float *times = script->gesture->source->times;
        played = (time - script->closed) / max_f(times[2] - times[1], 0.1F);
    }
    return GESTURE_CLOSED + 1 - fabsf(fmodf(played, 2) - 1);
}

void script_joints(const script *script, float time, vec3 joints[HAND_JOINTS]) {
    gesture_shape(script->gesture, script_phase(script, time), script->side, script->length,
                  joints);
    pose wrist = script_wrist(script, time);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        joints[joint] = pose_apply(wrist, joints[joint]);
}
