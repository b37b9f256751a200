// Hashes of a baked scene, to tell whether it has changed.
#pragma once

#include "collision/geometry/baked.h"

typedef struct {
    // Of its triangles, shapes, spawns and way of walking. Saved rooms and recordings keep it, so
    // a scene must have the same one under a later server, whatever else a block has gained.
    uint64_t geometry;
    uint64_t whole;
} scene_fingerprint;

// `first_spawn` stands for the block's own in `geometry`, so that a better choice of spawn is no
// edit.
scene_fingerprint fingerprint_take(const baked_scene *baked, spawn_point first_spawn);
