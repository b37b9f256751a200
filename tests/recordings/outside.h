// The outside files that these tests read, from the folder named by $HOLDFAST_TEST_DATA.
#pragma once

#include <limits.h>

#include "collision/input.h"
#include "scene/list.h"

void outside_path(char path[PATH_MAX], const char *folder, const char *name);

// Appends the triangles of a mesh file to `mesh`, moved so that the middle of their base is at the
// origin. For `z_up` files, Z becomes Y first.
void outside_object(const char *name, bool z_up, list *mesh);

typedef struct {
    float time;
    vec3 head;
    hand_input hands[HAND_SIDES];
} recorded_frame;

// A list of recorded_frame, which the caller frees.
list outside_recording(const char *name);
