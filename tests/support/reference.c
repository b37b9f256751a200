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

double reference_distance(const triangle *faces, size_t count, vec3 a, vec3 b) {
    point3 middle = point_between(point_of_vec(a), point_of_vec(b), 0.5);
    double half = point_distance(middle, point_of_vec(a));
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        face3 wide = widen(&faces[i]);
        // No point of the segment is more than half its length nearer than its middle is.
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
