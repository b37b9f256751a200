// Supplies a ground to a scene that has none: a building whose floor slabs are in another file, or
// a machine on its own.
#pragma once

#include "scene/bake/floor.h"
#include "scene/description.h"

// A level rectangle about `position`, in world space. Its size is 0 if there is none.
typedef struct {
    double position[3];
    double size[2]; // Along X and Z.
} supplied_ground;

// Whether what stands within `inner` needs a ground, given the main floor that it has; and if so,
// at which height in scene space.
bool ground_is_missing(const baked_scene *baked, region inner, const main_floor *floor,
                       float *height);

// Adds a ground at this height to the static geometry, well beyond `inner` on each side. All are in
// the space around `origin`. Returns false when out of memory.
bool ground_add(scene_description *description, const double origin[3], region inner, float height,
                supplied_ground *ground);
