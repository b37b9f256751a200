#include "collision/object/path_history.h"

#include "collision/geometry/collision_world.h"

#define SPACING 0.25F // Well under the width of a doorway.
#define CORNER 0.15F  // A point this far off the line between its neighbours outlasts older ones.

enum { RECENT = 4 };

// Forgets the point that says least about the way, or the oldest if they are all corners.
static void make_room(vec3 points[BREADCRUMBS_MOST]) {
    int dropped = 0;
    float least = CORNER;
    for (int i = 1; i < BREADCRUMBS_MOST - RECENT; i++) {
        capsule line = {points[i - 1], points[i + 1], 0};
        float off = vec_distance(points[i], capsule_nearest(line, points[i]));
        if (off < least) {
            least = off;
            dropped = i;
        }
    }
    for (int i = dropped; i + 1 < BREADCRUMBS_MOST; i++)
        points[i] = points[i + 1];
}

static bool are_close(vec3 a, vec3 b) {
    return vec_length2(vec_sub(a, b)) < SPACING * SPACING;
}

void breadcrumbs_add(breadcrumbs *way, vec3 point) {
    int count = breadcrumbs_count(way);
    vec3 *points = way->points;
    // Both ends of a leap are kept.
    if (count >= 2 && are_close(points[count - 1], points[count - 2]) &&
        are_close(points[count - 1], point)) {
        count--;
    } else if (count == BREADCRUMBS_MOST) {
        make_room(points);
        count--;
    }
    points[count] = point;
    way->count = (uint32_t)count + 1;
}
