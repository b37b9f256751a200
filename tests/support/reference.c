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

static float distance_to_bounds(const triangle *face, vec3 point) {
    const vec3 *corner = face->corner;
    vec3 low = vec_min(vec_min(corner[0], corner[1]), corner[2]);
    vec3 high = vec_max(vec_max(corner[0], corner[1]), corner[2]);
    return vec_distance(point, vec_min(vec_max(point, low), high));
}

double reference_distance_within(const triangle *faces, size_t count, vec3 a, vec3 b, double most) {
    point3 middle = point_between(point_of_vec(a), point_of_vec(b), 0.5);
    double half = point_distance(middle, point_of_vec(a));
    double least = most;
    for (size_t i = 0; i < count; i++) {
        // No point of the segment is more than half its length nearer than its middle is.
        if (distance_to_bounds(&faces[i], point_to_vec(middle)) * 0.999 - 1e-3 - half > least)
            continue;
        face3 wide = widen(&faces[i]);
        if (exact_point_distance(&wide, middle) - half < least)
            least = fmin(least, exact_segment_distance(&wide, point_of_vec(a), point_of_vec(b)));
    }
    return least;
}

double reference_crossing(const triangle *faces, size_t count, vec3 a, vec3 b, double inset) {
    double first = 2;
    for (size_t i = 0; i < count; i++) {
        face3 wide = widen(&faces[i]);
        first = fmin(first, exact_crossing(&wide, point_of_vec(a), point_of_vec(b), inset));
    }
    return first;
}
