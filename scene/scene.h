// A loaded and baked scene. It never changes, so any number of rooms and threads share one.
#pragma once

#include "base/failure.h"
#include "collision/geometry/vec.h"
#include "scene/bake/guess_units.h"
#include "scene/bake/spawns.h"
#include "scene/description.h"
#include "scene/import/import.h"

typedef struct baked_scene baked_scene;
typedef struct hull_trees hull_trees;

// The static geometry, and animated scenery at rest: as authored, in world space, before any
// clean-up.
typedef struct {
    size_t triangles;
    double area;
    double min[3], max[3];
} scene_summary;

typedef struct {
    // Without its meshes. It has at least one spawn: the author's, or one that was found.
    scene_description description;
    scene_summary summary;
    unit_guess guess; // How it would have to be scaled and turned to look right.
    found_start start;
    double origin[3]; // World space = origin + scene space.
    baked_scene *baked;
    hull_trees *hulls; // Of the objects' meshes.
} scene;

// The built-in scenes. Each name serves as a path, unless a file has it. NULL is the workshop too.
#define SCENE_WORKSHOP "workshop"
#define SCENE_PUMP_ROOM "pump-room"

// As import_scene, for a file or a built-in scene.
bool scene_import(const char *path, scene_description *description, failure *error);

// Imports and bakes. Returns NULL and fills `error` when it cannot; otherwise the caller frees the
// result with scene_free, after the worlds that use it.
scene *scene_load(const char *path, failure *error);

// The same, with a scale or an up axis if `path` is a bare mesh file.
scene *scene_load_as(const char *path, import_options options, failure *error);

// Bakes a description, and takes it over whether or not that succeeds.
scene *scene_bake(scene_description *description, failure *error);

void scene_free(scene *scene);

// A position and a rotation of the description, in scene space.
pose scene_pose(const scene *scene, const double position[3], const double rotation[4]);

// Sockets are numbered from 1. NULL for 0.
static inline const char *scene_socket_name(const scene *scene, uint32_t socket) {
    return socket ? scene->description.sockets[socket - 1].name : NULL;
}

// The same for zones.
static inline const char *scene_zone_name(const scene *scene, uint32_t zone) {
    return zone ? scene->description.zones[zone - 1].name : NULL;
}

// The same for layers.
static inline const char *scene_layer_name(const scene *scene, uint32_t layer) {
    return layer ? ((char **)scene->description.layers.items)[layer - 1] : NULL;
}

// The number of the layer with this name, or 0.
uint32_t scene_find_layer(const scene *scene, const char *name);

// The bounds of the object with this id, in its own frame.
void scene_object_bounds(const scene *scene, uint32_t id, double min[3], double max[3]);
