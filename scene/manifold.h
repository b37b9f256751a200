// The few contacts that stand for all the places where an object touches what is around it.
#pragma once

#include "collision/vicinity.h"

// A patch is all contact with one thing in about one direction.
enum { MANIFOLD_MAX_PATCHES = 8, MANIFOLD_PER_PATCH = 9 };

typedef struct {
    contact met;
    float gap; // Beyond the distance at which it would rest; negative when closer.
} bearing;

typedef struct {
    bearing items[MANIFOLD_MAX_PATCHES * MANIFOLD_PER_PATCH];
    int count;
} manifold;

// Looks within `margin`, and keeps, of each patch, the nearest contact and those that the object
// would tip onto in each of eight directions.
void manifold_find(manifold *found, surroundings all, uint32_t object, float margin,
                   grid_cache *cache);
