#include "tests/grasps/gesture.h"

#include <string.h>

#include "tests/audit/must.h"
#include "tests/grasps/recording.h"

enum { INDEX = 1, MIDDLE = 2 };

#define QUEST "quest_iwer_capture"
#define POSES(file, side, lead, open, closed)                                                      \
    { file, side, lead, {0, 1, 1, 2}, open, closed }
#define STAYS(file, side, from, to)                                                                \
    { file, side, INDEX, {from, from, to, to}, NULL, NULL }

static const gesture_source SOURCES[GESTURES] = {
    {"leap_grab", HAND_RIGHT, INDEX, {0, 0.63F, 1.01F, 1.45F}, NULL, NULL},
    {"leap_grab", HAND_RIGHT, MIDDLE, {1.6F, 2.5F, 2.9F, 3.2F}, NULL, NULL},
    {"leap_pinch", HAND_RIGHT, INDEX, {0.05F, 1.4F, 1.92F, 2.68F}, NULL, NULL},
    {"leap_pinch-57fps", HAND_RIGHT, INDEX, {0.15F, 0.8F, 1.52F, 2.1F}, NULL, NULL},
    {QUEST, HAND_RIGHT, MIDDLE, {0.95F, 1.42F, 5.3F, 5.66F}, NULL, NULL},
    {QUEST, HAND_LEFT, MIDDLE, {5.04F, 5.22F, 5.33F, 5.66F}, NULL, NULL},
    // These two start half closed.
    {"leap_grab", HAND_RIGHT, INDEX, {0.29F, 0.63F, 1.01F, 1.45F}, NULL, NULL},
    {"leap_pinch", HAND_RIGHT, INDEX, {0.62F, 1.4F, 1.92F, 2.68F}, NULL, NULL},
    POSES("poses_iwer", HAND_LEFT, INDEX, "relaxed", "pinch"),
    POSES("poses_handy_work", HAND_LEFT, MIDDLE, "relax", "fist"),
    POSES("poses_handy_work", HAND_RIGHT, MIDDLE, "flat", "fist"),
    POSES("poses_handy_js", HAND_RIGHT, MIDDLE, "flare", "grab"),
    POSES("poses_handy_js", HAND_LEFT, MIDDLE, "asl 5", "asl o"),
    POSES("poses_handy_js", HAND_RIGHT, INDEX, "asl 5", "asl f"),
    POSES("poses_handy_js", HAND_LEFT, MIDDLE, "flare", "asl s"),
    POSES("poses_handy_js", HAND_RIGHT, MIDDLE, "flare", "asl c"),
    // And these two.
    POSES("poses_handy_js", HAND_LEFT, INDEX, "rest", "pinch"),
    POSES("poses_handy_js", HAND_LEFT, INDEX, "asl c", "grab"),

    STAYS("leap_wave", HAND_RIGHT, 0, 0.95F),
    STAYS("leap_rollAndPitchWithEntry", HAND_RIGHT, 0.55F, 7.1F),
    STAYS("leap_three-claps", HAND_LEFT, 0, 3.7F),
    STAYS("leap_finger-tap-54fps", HAND_RIGHT, 0, 1.63F),
    STAYS(QUEST, HAND_LEFT, 0, 1.1F),
    STAYS(QUEST, HAND_RIGHT, 7.55F, 8.3F),
    POSES("poses_iwer", HAND_LEFT, INDEX, "relaxed", "relaxed"),
    POSES("poses_handy_work", HAND_RIGHT, INDEX, "flat", "flat"),
    POSES("poses_handy_work", HAND_RIGHT, INDEX, "relax", "relax"),
    POSES("poses_handy_js", HAND_LEFT, INDEX, "flare", "flare"),
    POSES("poses_handy_js", HAND_RIGHT, INDEX, "rest", "rest"),
    POSES("poses_handy_js", HAND_LEFT, INDEX, "asl c", "asl c"),
};

// A right hand of unit length. Each bone is given in the frame of the one before, so that a blend
// of two keys turns the joints.
typedef struct {
    float time;
    vec3 bones[HAND_JOINTS];
} key;

#define FORWARD ((vec3){0, 0, -1})

static quat frame_after(quat before, vec3 bone) {
    return quat_mul(before, quat_between(FORWARD, vec_unit(bone, FORWARD)));
}

static void add_key(list *keys, float time, const hand_input *recorded, hand_side side) {
    vec3 joints[HAND_JOINTS];
    float length = 0;
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        joints[joint] = recorded->joints[joint];
        joints[joint].x *= side == HAND_LEFT ? -1.0F : 1.0F;
        if (joint / 5 == MIDDLE)
            length += vec_distance(joints[joint], joints[skeleton_parent(joint)]);
    }
    key *added = must(list_add(keys, 1));
    added->time = time;
    quat frames[HAND_JOINTS] = {skeleton_frame(joints).rotation};
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        int parent = skeleton_parent(joint);
        vec3 bone = vec_scale(vec_sub(joints[joint], joints[parent]), 1 / length);
        added->bones[joint] = quat_rotate(quat_inverse(frames[parent]), bone);
        frames[joint] = frame_after(frames[parent], added->bones[joint]);
    }
}

static void add_keys(gesture *gesture, const list *frames, const char *name, float time) {
    hand_side side = gesture->source->side;
    for (size_t i = 0; i < frames->count; i++) {
        const recorded_frame *frame = (const recorded_frame *)frames->items + i;
        if (frame->hands[side].source == HAND_BARE && (!name || strcmp(frame->name, name) == 0))
            add_key(&gesture->keys, name ? time : frame->time, &frame->hands[side], side);
    }
}

bool gesture_load(gesture *loaded, int index, const char *data, failure *error) {
    const gesture_source *source = &SOURCES[index];
    *loaded = (gesture){source, LIST_OF(key)};
    list frames;
    if (!recording_read(data, source->file, &frames, error))
        return false;
    add_keys(loaded, &frames, source->open, 0);
    if (source->open) {
        add_keys(loaded, &frames, source->closed, 1);
        add_keys(loaded, &frames, source->open, 2);
    }
    list_free(&frames);
    return loaded->keys.count > 2 || failure_set(error, "%s lacks a gesture", source->file);
}

void gesture_free(gesture *gesture) {
    list_free(&gesture->keys);
}

void gesture_shape(const gesture *gesture, float phase, hand_side side, float length,
                   vec3 joints[HAND_JOINTS]) {
    const float *times = gesture->source->times;
    int part = (int)clamp_f(phase, 0, GESTURE_OPENING);
    float share = clamp_f(phase - (float)part, 0, 1);
    share = gesture->source->open ? gesture_ease(share) : share;
    float time = times[part] + (times[part + 1] - times[part]) * share;

    const key *from = gesture->keys.items;
    while (from + 2 < (const key *)gesture->keys.items + gesture->keys.count && from[1].time < time)
        from++;
    share = clamp_f((time - from->time) / max_f(from[1].time - from->time, 1e-6F), 0, 1);
    quat frames[HAND_JOINTS] = {QUAT_IDENTITY};
    joints[0] = (vec3){0, 0, 0};
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        vec3 a = from->bones[joint];
        vec3 b = from[1].bones[joint];
        float size = vec_length(a) + (vec_length(b) - vec_length(a)) * share;
        vec3 bone = vec_scale(vec_unit(vec_lerp(a, b, share), FORWARD), size * length);
        int parent = skeleton_parent(joint);
        joints[joint] = vec_add(joints[parent], quat_rotate(frames[parent], bone));
        frames[joint] = frame_after(frames[parent], bone);
    }
    for (int joint = 0; side == HAND_LEFT && joint < HAND_JOINTS; joint++)
        joints[joint].x = -joints[joint].x;
}
