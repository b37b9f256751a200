#include "collision/bump.h"

// Opposite segments lie on one line, so one pass over the triangles serves both. `first` is the one
// along `direction`, and the next in order is its opposite.
static void cast_pair(bump_result *bump, const vicinity *near, bump_segment first, vec3 middle,
                      vec3 direction, float span) {
    unsigned found = vicinity_line(near, middle, direction, span / 2, span / 2, &bump->hits[first]);
    bump->touching = (bump->touching & ~(3U << first)) | found << first;
}

void bump_cast_level(bump_result *bump, const vicinity *near, const walk_settings *walk,
                     vec3 middle, vec3 facing) {
    cast_pair(bump, near, BUMP_LEFT, middle, (vec3){facing.z, 0, -facing.x}, walk->bump_width);
    cast_pair(bump, near, BUMP_FRONT, middle, facing, walk->bump_length);
}

void bump_cast_upright(bump_result *bump, const vicinity *near, const walk_settings *walk,
                       vec3 middle) {
    cast_pair(bump, near, BUMP_UP, middle, (vec3){0, 1, 0}, walk->bump_height);
}
