// The meshes of a scene's objects: planned one object at a time, and each different one built once.
#pragma once

#include <jansson.h>

#include "scene/import/model.h"

typedef struct {
    const model *source;    // Borrowed until shapes_build.
    transform by;           // Into the object's frame. Its move must follow from the rest.
    collider_kind collider; // For parts that have none.
} shape_recipe;

// Zeroed is empty.
typedef struct {
    shape_recipe *recipes;
    size_t count, capacity;
    json_t *by_key;
} shapes;

// The number of this shape, which is `count` if it is new. SIZE_MAX when out of memory.
size_t shapes_find(shapes *all, shape_recipe recipe);

// Fills in the object meshes, and the colliders of objects that are nodes. False: out of memory.
bool shapes_build(shapes *all, scene_description *description);

void shapes_free(shapes *all);
