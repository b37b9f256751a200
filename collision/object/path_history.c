#include "collision/object/path_history.h"

#include "collision/geometry/collision_world.h"

#define SPACING 0.25F // Well under the width of a doorway.
#define CORNER 0.15F  // A point this far off the line between its neighbours outlasts older ones.

enum { RECENT = 4 };

// Forgets the point that says least about the way, or the oldest if they are all corners.
static void drop_point(vec3 points[PATH_HISTORY_POINTS]) {
    int dropped = 0;
    float least = CORNER;
    for (int i = 1; i < PATH_HISTORY_POINTS - RECENT; i++) {
        capsule line = {points[i - 1], points[i + 1], 0};
        float off = vec_distance(points[i], capsule_nearest(line, points[i]));
        if (off < least) {
            least = off;
            dropped = i;
        }
    }
    for (int i = dropped; i + 1 < PATH_HISTORY_POINTS; i++)
        points[i] = points[i + 1];
}

static bool are_close(vec3 a, vec3 b) {
    return vec_length2(vec_sub(a, b)) < SPACING * SPACING;
}

void path_history_add(path_history *path, vec3 point) {
    int count = path_history_count(path);
    vec3 *points = path->points;
    // Both ends of a leap are kept.
    if (count >= 2 && are_close(points[count - 1], points[count - 2]) &&
        are_close(points[count - 1], point)) {
        count--;
    } else if (count == PATH_HISTORY_POINTS) {
        drop_point(points);
        count--;
    }
    points[count] = point;
    path->count = (uint32_t)count + 1;
}
