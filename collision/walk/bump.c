#include "collision/walk/bump.h"

static void note_pair(bump_result *bump, bump_segment first, unsigned found) {
    bump->touching = (bump->touching & ~(3U << first)) | found << first;
}

// Opposite segments lie on one line, so one pass over the triangles serves both. `first` is the one
// along `direction`, and the next in order is its opposite.
static void cast_pair(bump_result *bump, const query_set *near, bump_segment first, vec3 middle,
                      vec3 direction, float span) {
    note_pair(bump, first,
              query_set_line(near, middle, direction, span / 2, span / 2, &bump->hits[first]));
}

void bump_cast_level(bump_result *bump, const query_set *near, const walk_settings *walk,
                     vec3 middle, vec3 facing) {
    cast_pair(bump, near, BUMP_LEFT, middle, (vec3){facing.z, 0, -facing.x}, walk->bump_width);
    cast_pair(bump, near, BUMP_FRONT, middle, facing, walk->bump_length);
}

void bump_cast_upright(bump_result *bump, const query_set *near, const walk_settings *walk,
                       vec3 middle) {
    if (near->count > 0) {
        cast_pair(bump, near, BUMP_UP, middle, (vec3){0, 1, 0}, walk->bump_height);
        return;
    }
    contact *hits = bump->hits;
    hits[BUMP_UP].object = hits[BUMP_DOWN].object = 0;
    note_pair(bump, BUMP_UP,
              bvh_plumb(&near->statics, middle, walk->bump_height / 2, &hits[BUMP_UP].hit,
                        &hits[BUMP_DOWN].hit));
}
