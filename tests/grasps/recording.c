#include "tests/grasps/recording.h"

#include <jansson.h>
#include <limits.h>

#include "tests/audit/must.h"

static float number_at(const json_t *array, size_t index) {
    return (float)json_number_value(json_array_get(array, index));
}

static vec3 point_of(const json_t *array) {
    return (vec3){number_at(array, 0), number_at(array, 1), number_at(array, 2)};
}

static hand_input hand_of(const json_t *recorded) {
    const json_t *radii = json_object_get(recorded, "r");
    hand_input read = {.source = recorded ? HAND_BARE : HAND_UNTRACKED, .has_radii = radii};
    for (size_t joint = 0; joint < HAND_JOINTS; joint++) {
        read.joints[joint] = point_of(json_array_get(json_object_get(recorded, "p"), joint));
        read.radii[joint] = number_at(radii, joint);
    }
    return read;
}

bool recording_read(const char *data, const char *name, list *frames, failure *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/hands/%s.json", data, name);
    json_t *document = json_load_file(path, 0, NULL);
    const json_t *given = json_object_get(document, "frames");
    *frames = LIST_OF(recorded_frame);
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *frame = json_array_get(given, i);
        const char *label = json_string_value(json_object_get(frame, "name"));
        recorded_frame *out = must(list_add(frames, 1));
        out->time = (float)json_number_value(json_object_get(frame, "t"));
        snprintf(out->name, sizeof out->name, "%s", label ? label : "");
        out->head = point_of(json_object_get(json_object_get(frame, "head"), "p"));
        const json_t *turn = json_object_get(json_object_get(frame, "head"), "q");
        vec3 part = point_of(turn);
        out->head_turn = quat_unit(
            (quat){part.x, part.y, part.z, (float)json_number_value(json_array_get(turn, 3))});
        out->hands[HAND_LEFT] = hand_of(json_object_get(frame, "left"));
        out->hands[HAND_RIGHT] = hand_of(json_object_get(frame, "right"));
    }
    json_decref(document);
    return frames->count > 0 || failure_set(error, "%s: no frames could be read", path);
}
