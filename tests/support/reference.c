#include "tests/support/reference.h"

#include "tests/support/exact.h"

static face3 widen(const triangle *face) {
    const vec3 *corner = face->corner;
    return (face3){{point_of_vec(corner[0]), point_of_vec(corner[1]), point_of_vec(corner[2])}};
}

double reference_point_distance(const triangle *face, vec3 point) {
    face3 wide = widen(face);
    return exact_point_distance(&wide, point_of_vec(point));
}

// Whether all three corners lie beyond one face of the box.
static bool is_outside(const triangle *face, vec3 low, vec3 high) {
    const vec3 *c = face->corner;
    return (c[0].y < low.y && c[1].y < low.y && c[2].y < low.y) ||
           (c[0].x < low.x && c[1].x < low.x && c[2].x < low.x) ||
           (c[0].z < low.z && c[1].z < low.z && c[2].z < low.z) ||
           (c[0].y > high.y && c[1].y > high.y && c[2].y > high.y) ||
           (c[0].x > high.x && c[1].x > high.x && c[2].x > high.x) ||
           (c[0].z > high.z && c[1].z > high.z && c[2].z > high.z);
}

double reference_distance_within(const triangle *faces, size_t count, vec3 a, vec3 b, double most) {
    point3 middle = point_between(point_of_vec(a), point_of_vec(b), 0.5);
    double half = point_distance(middle, point_of_vec(a));
    double least = most;
    for (size_t i = 0; i < count; i++) {
        float margin = (float)least * 1.001F + 1e-3F; // Well over rounding.
        vec3 reach = {margin, margin, margin};
        if (is_outside(&faces[i], vec_sub(vec_min(a, b), reach), vec_add(vec_max(a, b), reach)))
            continue;
        // No point of the segment is more than half its length nearer than its middle is.
        face3 wide = widen(&faces[i]);
        if (exact_point_distance(&wide, middle) - half < least)
            least = fmin(least, exact_segment_distance(&wide, point_of_vec(a), point_of_vec(b)));
    }
    return least;
}

double reference_crossing(const triangle *faces, size_t count, vec3 a, vec3 b, double inset) {
    vec3 low = vec_min(a, b);
    vec3 high = vec_max(a, b);
    double first = 2;
    for (size_t i = 0; i < count; i++) {
        if (inset >= 0 && is_outside(&faces[i], low, high))
            continue;
        face3 wide = widen(&faces[i]);
        first = fmin(first, exact_crossing(&wide, point_of_vec(a), point_of_vec(b), inset));
    }
    return first;
}
