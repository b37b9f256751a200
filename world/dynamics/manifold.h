// The few contacts that stand for all the places where an object touches one other thing.
#pragma once

#include "collision/geometry/collision_world.h"

// A patch is all contact in about one direction.
enum { MANIFOLD_MAX_PATCHES = 8, MANIFOLD_PER_PATCH = 9 };

typedef struct {
    mesh_hit items[MANIFOLD_MAX_PATCHES * MANIFOLD_PER_PATCH]; // On the other thing.
    int count;
    bool crossed; // The two cut each other, and so have no sides and no contacts.
} manifold;

// Looks within `margin` at the one thing in `near`, and keeps, of each patch, the nearest contact
// and those that the object would tip onto in each of eight directions.
void manifold_find(manifold *found, const query_set *near, object_slot slot, float margin);
