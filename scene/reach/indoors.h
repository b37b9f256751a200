// Tells indoors from outdoors, and a room from the inside of a block, by what a body would see.
#pragma once

#include "collision/geometry/baked.h"

// The level direction at this many eighths of a turn of yaw.
vec3 indoors_heading(int eighth);

// How far a body at `feet` can see at chest height along the unit `direction`, up to `most`.
float indoors_view(const baked_scene *baked, vec3 feet, vec3 direction, float most);

// Whether it sees all of `way`.
static inline bool indoors_sees(const baked_scene *baked, vec3 feet, vec3 way) {
    float length = vec_length(way);
    return indoors_view(baked, feet, vec_scale(way, 1 / length), length) == length;
}

typedef enum {
    OUTDOORS,
    INDOORS,      // Under a roof, or among walls: many a flat is modelled with no ceiling.
    INSIDE_SOLID, // Shut in by the backs of triangles, as inside a pillar or a crate.
    INDOORS_KINDS
} indoors_kind;

indoors_kind indoors_kind_at(const baked_scene *baked, vec3 feet);

// Whether a ray met the front of a static triangle, by its winding.
bool indoors_is_front(const baked_scene *baked, const mesh_hit *hit);
