#include "tests/grasps/closure.h"

#include "collision/hand/tracking/skeleton.h"

#define LEAST_CLOSING 0.015F
#define OPENED 0.02F

enum { MOMENTS = 40 };

typedef struct {
    vec3 joints[MOMENTS + 1][HAND_JOINTS];
} closing;

// The width of what lies between two points outside the object, or -1.
static float width_between(const test_object *object, vec3 a, vec3 b) {
    float length = vec_distance(a, b);
    float before = test_object_cast(object, a, b);
    if (before >= length || test_object_contains(object, a) || test_object_contains(object, b))
        return -1;
    return max_f(length - before - test_object_cast(object, b, a), 0);
}

static bool jaws_close(const test_object *object, const script *script, const closing *motion,
                       int tip, bool with_palm) {
    float radius = script_radius(script, tip);
    float skins = radius + script_radius(script, with_palm ? MIDDLE_KNUCKLE : THUMB_TIP);
    float widest = 0;
    float width = -1;
    for (int moment = 0; moment <= MOMENTS; moment++) {
        const vec3 *joints = motion->joints[moment];
        vec3 a = with_palm ? vec_lerp(joints[MIDDLE_ROOT], joints[MIDDLE_KNUCKLE], 0.5F)
                           : joints[THUMB_TIP];
        vec3 b = joints[tip];
        float apart = vec_distance(a, b);
        widest = max_f(widest, apart);
        float now = width_between(object, a, b);
        width = now < 0 ? width : now;
        if (width >= 0 && apart <= width + skins && widest - apart >= LEAST_CLOSING &&
            (test_object_gap(object, a, b, radius) < radius || test_object_contains(object, a) ||
             test_object_contains(object, b)))
            return true;
    }
    return false;
}

uint32_t closure_fingers(const test_object *object, const script *script) {
    closing motion;
    for (int moment = 0; moment <= MOMENTS; moment++)
        script_joints(
            script, script->closing + (script->closed - script->closing) * (float)moment / MOMENTS,
            motion.joints[moment]);
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (jaws_close(object, script, &motion, skeleton_tip(finger), false) ||
            jaws_close(object, script, &motion, skeleton_tip(finger), true))
            fingers |= 1U << finger;
    return fingers;
}

float closure_opened_at(const script *script, uint32_t fingers) {
    enum { LOOKS = 200 };
    vec3 grip[HAND_JOINTS];
    vec3 now[HAND_JOINTS];
    gesture_shape(script->gesture, GESTURE_OPENING, script->side, script->length, grip);
    int look = 0;
    while (fingers && ++look < LOOKS) {
        gesture_shape(script->gesture, GESTURE_OPENING + (float)look / LOOKS, script->side,
                      script->length, now);
        for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
            int tip = skeleton_tip(finger);
            if (vec_distance(vec_sub(now[tip], now[THUMB_TIP]),
                             vec_sub(grip[tip], grip[THUMB_TIP])) >= OPENED)
                fingers &= ~(1U << finger);
        }
    }
    return script->opening + (script->opened - script->opening) * (float)look / LOOKS;
}
