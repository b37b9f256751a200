// The few contacts that stand for all the places where an object touches what is around it.
#pragma once

#include "collision/vicinity.h"

enum { MANIFOLD_MAX_CONTACTS = 32 };

typedef struct {
    contact met;
    float gap;     // Beyond the distance at which it would rest; negative when closer.
    unsigned zone; // Which of 27 parts of the object's bounding box it is in.
} bearing;

typedef struct {
    bearing items[MANIFOLD_MAX_CONTACTS];
    int count;
} manifold;

// Keeps the nearest contact of each direction in each part of the object, which spreads them to the
// corners of whatever it stands on.
void manifold_find(manifold *found, surroundings all, uint32_t object, grid_cache *cache);
