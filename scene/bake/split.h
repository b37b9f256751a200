// Splits a group of triangles in two, so that a query meets as few packets as it can.
#pragma once

#include "scene/bake/bvh_build.h"

enum { SPLIT_KEYS = 4 };

typedef struct {
    triangle *faces;
    size_t count;
    region extent;
    float least_key[SPLIT_KEYS], greatest_key[SPLIT_KEYS]; // Of what a split may sort by.
} group;

group group_of(triangle *faces, size_t count);

// The expected work of querying it: the area of its box times its number of packets.
float group_cost(group members);

// Each of these shrinks `members`, which has over a packet of triangles, and returns the rest.
group group_split(group *members);
group group_halve(group *members);
