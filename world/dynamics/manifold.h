// The few contacts that stand for all the places where two meshes touch.
#pragma once

#include "world/dynamics/pieces.h"

// Contacts are found this far ahead. A faster approach is stopped by the sweep, and is a contact in
// the step after.
#define CONTACT_MARGIN 0.002F

#define CONTACT_REACH (CONTACT_MARGIN + OBJECT_MESH_ERROR) // The same between the meshes.

enum { MANIFOLD_MOST_POINTS = 128 };

typedef struct {
    vec3 point, normal; // On the second mesh; the normal points toward the first.
    float distance;
} manifold_point;

typedef struct {
    manifold_point points[MANIFOLD_MOST_POINTS];
    int count;
    float nearest; // The meshes are at least this far apart.
    bool crossed;  // They cut each other, and so have no sides, no contacts and no front.
} manifold;

// Finds the contacts with the first mesh at `at`, and adds the front there to the list `fronts`. It
// goes on from `known`, if that has any pairs: a front from which no point has `moved` further.
// Returns the new one, which is empty when out of memory.
front manifold_find(manifold *found, const mesh_pair *meshes, pose at, const piece_pair *known,
                    uint32_t known_count, float moved, list *fronts);

// Whether they would have a contact there, or cross.
bool manifold_exists(const mesh_pair *meshes, pose at);
