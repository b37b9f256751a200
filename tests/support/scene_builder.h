// Builds small scenes in code.
#pragma once

#include "scene/bake/triangle.h"
#include "scene/scene.h"

enum { BUILDER_MAX_OBJECTS = 8, BUILDER_MAX_PARTS = 80 };

// Each mesh is a list of triangles.
typedef struct {
    list statics;
    source_part parts[BUILDER_MAX_PARTS]; // Those that have begun after the first.
    size_t part_count;
    size_t box_from; // If not 0, the static triangles from here on are one `box` collider.
    struct {
        list mesh;
        pose at;
        source_joint joint;
        bool push, climb;
        double mass;
    } objects[BUILDER_MAX_OBJECTS];
    size_t object_count;
    struct {
        vec3 position;
        float radius;
        uint32_t only; // The one object that it accepts, or 0 for any.
    } sockets[BUILDER_MAX_OBJECTS];
    size_t socket_count;
    struct {
        vec3 position, size;
        float yaw;
    } zones[BUILDER_MAX_OBJECTS];
    size_t zone_count;
    vec3 spawn;
    bool no_spawn;
    double offset[3]; // Added to everything, in double precision.
    vec3 outpost;     // If not zero, the scene reaches to here, which draws its middle away.
    walk_settings walk;
} scene_builder;

// A scene with nothing in it, and one with a floor 60 m square at height 0.
scene_builder builder_empty(void);
scene_builder builder_with_floor(void);

// Adds an object, whose id is the count so far, and returns its mesh to fill in.
list *builder_object(scene_builder *builder, vec3 position);

// The static triangles from here on are in this layer, or (0) in none, and may be climbable.
void builder_part(scene_builder *builder, uint32_t layer, bool climb);

// The caller takes over the description.
scene_description builder_describe(const scene_builder *builder);

// The caller frees the scene. The scene builder keeps its triangles, for checks against them.
scene *builder_bake(const scene_builder *builder);
void builder_free(scene_builder *builder);

// A sheet of no thickness, cut into `cuts` by `cuts` pairs of triangles.
void mesh_sheet(list *mesh, vec3 corner, vec3 side_a, vec3 side_b, int cuts);
void mesh_box(list *mesh, vec3 low, vec3 high);

// An upright tube of `sides` faces, with a bottom, and a top if `closed`.
void mesh_cylinder(list *mesh, vec3 base, float radius, float height, int sides, bool closed);
