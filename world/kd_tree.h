// A k-d tree of numbered points, for finding those near a place without looking at the rest.
//
// It is built anew whenever the points have moved, in the caller's own array.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collision/geometry/vec.h"

typedef struct {
    float at[3];
    uint16_t number;
    uint16_t axis; // The tree's own.
} kd_point;

// Reorders the points into a tree.
void kd_tree_build(kd_point *points, size_t count);

typedef struct {
    vec3 centre;
    float radius;
    size_t most;     // Once it has found this many it stops, within a few more.
    uint64_t *marks; // It sets the bit of each number that it finds.
    size_t found, tested;
} kd_search;

// The side of each split that has the centre comes first, so a search that stops has near points.
void kd_tree_search(const kd_point *points, size_t count, kd_search *search);
