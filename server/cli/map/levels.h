// Sorts a scene's floor into levels that can each be drawn from above.
//
// A storey is a height with much floor. Storeys that do not lie over one another, such as terraces
// on a hillside, share a level. Roofs, and the tops of furniture, make none of their own.
#pragma once

#include "scene/reach/nav_grid.h"

enum { LEVELS_MOST_STOREYS = 256 };

typedef struct {
    float height;      // Of its largest storey.
    float bottom, top; // It has all nodes from the one up to the other.
    region extent;     // Of the floor that matters; REGION_EMPTY if there is none.
    double area[ACCESS_KINDS];
} level;

// Both lists are in rising order. There is at least one of each.
typedef struct {
    float storeys[LEVELS_MOST_STOREYS];
    level levels[LEVELS_MOST_STOREYS];
    size_t storey_count, count;
} level_list;

void levels_find(const nav_grid *nav, level_list *levels);

static inline bool level_holds(const level *range, float height) {
    return height >= range->bottom && height < range->top;
}
