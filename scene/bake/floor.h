// Finds a place to stand in a scene whose author named none.
#pragma once

#include "collision/geometry/baked.h"

typedef struct {
    vec3 feet;
    float area;   // In square metres; 0 if the scene has no floor.
    bool indoors; // Most of it is.
} main_floor;

// In square metres. A scene with less to stand on has no outdoors.
#define FLOOR_SMALL 30.0F

// What is known of a scene besides its solid shape.
typedef struct {
    region inner;         // What is outside it is sky.
    mesh_bvh see_through; // The triangles that are not opaque.
} floor_hints;

// Picks a spacious spot near the middle of the main floor within `extent`. Returns false when out
// of memory.
//
// The main floor is the largest connected one. What is indoors counts most, and a roof or the
// inside of a block hardly at all. Of storeys that are much alike, the one at ground level wins.
// The spot is then tried with the real walker, and another is taken if furniture or a rail shuts
// it in. With `hints`, the sky is no ceiling, and what is steep or see-through is a poor floor.
bool floor_find(const baked_scene *baked, region extent, const floor_hints *hints,
                main_floor *floor);

// How likely it is, from 0 to 1, that the surface under these feet is meant to be stood on.
float floor_footing(const baked_scene *baked, const floor_hints *hints, vec3 feet);
