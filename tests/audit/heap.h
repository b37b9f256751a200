// Many loose objects in a bin, in a real world: dropped, perhaps stirred, and checked against the
// authored triangles of the scene and of one another, in double precision.
#pragma once

#include "tests/audit/audit_scene.h"
#include "tests/support/scene_builder.h"
#include "world/world.h"

#define HEAP_FLOOR ((vec3){0, 1, -0.45F}) // The middle of the bin's floor.
#define HEAP_TICK (1.0F / 60)

// Each adds a mesh about the origin. Sizes are those of M10 parts.
void heap_bolt(list *mesh); // 50 mm long, of 64 triangles.
void heap_nut(list *mesh);
void heap_washer(list *mesh);

// A ring of this many sides around the Y axis.
void heap_ring(list *mesh, float inner, float outer, float height, int sides);

typedef enum { STIR_NOT, STIR_BY_HAND, STIR_BY_TOOL } stirring;

typedef struct {
    scene_builder kinds; // Its objects' meshes and masses are used in turn. It is taken over.
    uint32_t count;
    vec3 bin; // Its size. The walls have no thickness.
    stirring stir;
    uint64_t seed;
} heap_plan;

typedef struct {
    heap_plan plan;
    audit_scene audited;
    world *world;
    float column; // The height of the column in which the objects start.
    pose *checked;
    user_id user;
    uint32_t stirred_ticks;
} heap;

// The objects are about to fall, from a column of random poses whose bounding spheres are apart. A
// chute over the bin keeps them in.
heap heap_open(heap_plan plan);
void heap_close(heap *heap);

// Takes the chute away. A user reaches into the heap, and from then on stirs once a second.
void heap_start_stirring(heap *heap);

// Submits the user's next input, if there is a user. The caller then steps the world.
void heap_prepare_tick(heap *heap);

// Fills in `count` poses.
void heap_poses(const heap *heap, pose *poses);

// Counts the objects that have moved since the last call, and now cut the scene or another, or have
// left the bin through its walls or its floor.
int heap_crossings(heap *heap, const pose *poses);
