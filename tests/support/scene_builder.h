// Builds small scenes in code.
#pragma once

#include "scene/bake/triangle.h"
#include "scene/scene.h"

enum { SKETCH_MAX_OBJECTS = 8 };

// Each mesh is a list of triangles.
typedef struct {
    list statics;
    size_t box_from; // If not 0, the static triangles from here on are one `box` collider.
    struct {
        list mesh;
        pose at;
        source_joint joint;
        bool push;
        double mass;
    } objects[SKETCH_MAX_OBJECTS];
    size_t object_count;
    struct {
        vec3 position;
        float radius;
        uint32_t only; // The one object that it accepts, or 0 for any.
    } sockets[SKETCH_MAX_OBJECTS];
    size_t socket_count;
    struct {
        vec3 position, size;
        float yaw;
    } zones[SKETCH_MAX_OBJECTS];
    size_t zone_count;
    vec3 spawn;
    bool no_spawn;
    double offset[3]; // Added to everything, in double precision.
    walk_settings walk;
} sketch;

// A scene with nothing in it, and one with a floor 60 m square at height 0.
sketch sketch_empty(void);
sketch sketch_with_floor(void);

// Adds an object, whose id is the count so far, and returns its mesh to fill in.
list *sketch_object(sketch *plan, vec3 position);

// The caller takes over the description.
scene_description sketch_describe(const sketch *plan);

// The caller frees the scene. The sketch keeps its triangles, for checks against them.
scene *sketch_bake(const sketch *plan);
void sketch_free(sketch *plan);

// A sheet of no thickness, cut into `cuts` by `cuts` pairs of triangles.
void mesh_sheet(list *mesh, vec3 corner, vec3 side_a, vec3 side_b, int cuts);
void mesh_box(list *mesh, vec3 low, vec3 high);

// An upright tube of `sides` faces, with a bottom, and a top if `closed`.
void mesh_cylinder(list *mesh, vec3 base, float radius, float height, int sides, bool closed);
