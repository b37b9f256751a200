// Reads the files in a data folder's hands/.
#pragma once

#include <jansson.h>

#include "base/failure.h"
#include "base/list.h"
#include "collision/input.h"

typedef struct {
    float time;    // In a recording of motion.
    char name[32]; // In a file of poses.
    vec3 head;
    quat head_turn;
    hand_input hands[HAND_SIDES];
} recorded_frame;

// Fills a list of recorded_frame from `data`/hands/`name`.json. The caller frees it.
bool recording_read(const char *data, const char *name, list *frames, failure *error);

// Three or four numbers of an array, from the index `first`.
vec3 recording_point(const json_t *array, size_t first);
quat recording_rotation(const json_t *array, size_t first);
