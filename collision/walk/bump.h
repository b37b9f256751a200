// BUMP: the six segments that a walker carries, both ways along its three axes.
//
// They turn with the head's yaw and stay level. The down segment finds the ground, the up segment
// the headroom, and the four level ones the walls.
#pragma once

#include "collision/geometry/collision_world.h"
#include "collision/geometry/settings.h"
#include "collision/view.h"

#define BUMP_UPRIGHT (1U << BUMP_UP | 1U << BUMP_DOWN)

typedef struct {
    uint32_t touching;           // Bit s: segment s meets a triangle.
    contact hits[BUMP_SEGMENTS]; // Where, for those that do.
} bump_result;

static inline bool bump_touches(const bump_result *bump, bump_segment segment) {
    return bump->touching >> segment & 1;
}

// Taken from the line through the ears, which stays level when the user looks straight down.
static inline vec3 bump_facing(quat head) {
    vec3 right = quat_rotate(head, (vec3){1, 0, 0});
    return vec_unit((vec3){right.z, 0, -right.x}, (vec3){0, 0, -1});
}

// Casts the four level segments from the middle of a body that looks along the level unit `facing`.
void bump_cast_level(bump_result *bump, const query_set *near, const walk_settings *walk,
                     vec3 middle, vec3 facing);

// Casts the up and down segments.
void bump_cast_upright(bump_result *bump, const query_set *near, const walk_settings *walk,
                       vec3 middle);
