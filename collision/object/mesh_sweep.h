// One mesh passing another.
//
// Two meshes can only come to cross by an edge of the mover meeting a triangle of the target, or a
// corner of the target meeting a face of the mover. Both are sweeps of a very thin capsule; the
// work here is in ruling out all but a few.
#pragma once

#include "collision/geometry/mesh_bvh.h"
#include "collision/geometry/upright.h"

enum { MESH_SWEEP_MAX_REGIONS = 12 };

typedef struct {
    mesh_bvh mover, target;
    vec3 centre; // A sphere around the mover, in its own frame.
    float radius;
    pose from, to; // Of the mover, in the target's frame.
    bool moving;   // A sweep; otherwise a search for what is within the margin at `from`.
    float margin;  // Beyond the edges' own thickness.
    // Far from the target's origin the mover's corners are rounded, so its edges are this much
    // thicker. Then the true ones are within them.
    float rounding;

    // Starts at 1. Once something is stopped, what would be stopped much later in the motion no
    // longer matters and is not looked for.
    float until;

    // Where mesh_sweep_edges found the mover near the target, in the target's frame. No corner of
    // the target can meet it anywhere else.
    region regions[MESH_SWEEP_MAX_REGIONS];
    int region_count;
} mesh_sweep;

// Told of a part of one mesh, in that mesh's frame, and its hit on the other, in the other's.
// Returns whether to go on.
typedef bool mesh_sweep_listener(capsule part, mesh_hit hit, void *context);

// False when the two are certainly too far apart.
bool mesh_sweep_may_meet(const mesh_sweep *sweep);

// The mover's edges against the target, and then the target's corners against the mover. Each
// returns false when `listen` has. With no motion and no margin the target's whole edges are used,
// since one may already pierce a face.
bool mesh_sweep_edges(mesh_sweep *sweep, mesh_sweep_listener *listen, void *context);
bool mesh_sweep_corners(mesh_sweep *sweep, mesh_sweep_listener *listen, void *context);
