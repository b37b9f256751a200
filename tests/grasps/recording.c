#include "tests/grasps/recording.h"

#include <limits.h>

#include "tests/audit/must.h"

static float number_at(const json_t *array, size_t index) {
    return (float)json_number_value(json_array_get(array, index));
}

vec3 recording_point(const json_t *array, size_t first) {
    return (vec3){number_at(array, first), number_at(array, first + 1),
                  number_at(array, first + 2)};
}

quat recording_rotation(const json_t *array, size_t first) {
    vec3 part = recording_point(array, first);
    return quat_unit((quat){part.x, part.y, part.z, number_at(array, first + 3)});
}

static hand_input hand_of(const json_t *recorded) {
    const json_t *radii = json_object_get(recorded, "r");
    hand_input read = {.source = recorded ? HAND_BARE : HAND_UNTRACKED, .has_radii = radii};
    for (size_t joint = 0; joint < HAND_JOINTS; joint++) {
        read.joints[joint] =
            recording_point(json_array_get(json_object_get(recorded, "p"), joint), 0);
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
        const json_t *head = json_object_get(frame, "head");
        out->head = recording_point(json_object_get(head, "p"), 0);
        out->head_turn = recording_rotation(json_object_get(head, "q"), 0);
        out->hands[HAND_LEFT] = hand_of(json_object_get(frame, "left"));
        out->hands[HAND_RIGHT] = hand_of(json_object_get(frame, "right"));
    }
    json_decref(document);
    return frames->count > 0 || failure_set(error, "%s: no frames could be read", path);
}
