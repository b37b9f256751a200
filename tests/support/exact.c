#include "tests/support/exact.h"

// A comparison, since fmin is a call and these run billions of times in an audit.
static double lesser(double a, double b) {
    return a < b ? a : b;
}

static point3 cross(point3 a, point3 b) {
    return (point3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

point3 exact_normal(const face3 *face) {
    return cross(point_minus(face->corner[1], face->corner[0]),
                 point_minus(face->corner[2], face->corner[0]));
}

// Whether a point's projection on the triangle's plane has no barycentric coordinate below `least`.
static bool projects_inside(const face3 *face, point3 normal, point3 point, double least) {
    double whole = point_dot(normal, normal);
    for (int k = 0; k < 3; k++) {
        point3 area = cross(point_minus(face->corner[k], point),
                            point_minus(face->corner[(k + 1) % 3], point));
        if (point_dot(area, normal) < least * whole)
            return false;
    }
    return whole > 1e-30;
}

static double point_to_segment(point3 point, point3 a, point3 b) {
    point3 along = point_minus(b, a);
    double ahead = point_dot(point_minus(point, a), along);
    double t = ahead <= 0 ? 0 : lesser(ahead / point_dot(along, along), 1);
    return point_distance(point, point_between(a, b, t));
}

double exact_point_distance(const face3 *face, point3 point) {
    point3 normal = exact_normal(face);
    if (projects_inside(face, normal, point, 0))
        return fabs(point_dot(point_minus(point, face->corner[0]), normal)) /
               sqrt(point_dot(normal, normal));
    double least = INFINITY;
    for (int k = 0; k < 3; k++)
        least = lesser(least, point_to_segment(point, face->corner[k], face->corner[(k + 1) % 3]));
    return least;
}

// From the point of ab that is nearest to the line cd, if that lies between a and b, to cd.
static double middle_to_segment(point3 a, point3 b, point3 c, point3 d) {
    point3 across = cross(point_minus(b, a), point_minus(d, c));
    double t = point_dot(cross(point_minus(c, a), point_minus(d, c)), across);
    double whole = point_dot(across, across);
    return t > 0 && t < whole ? point_to_segment(point_between(a, b, t / whole), c, d) : INFINITY;
}

// The nearest points are a crossing, or involve an end of the segment, a corner or an edge.
double exact_segment_distance(const face3 *face, point3 a, point3 b) {
    if (exact_crossing(face, a, b, 0) <= 1)
        return 0;
    double least = lesser(exact_point_distance(face, a), exact_point_distance(face, b));
    for (int k = 0; k < 3; k++) {
        least = lesser(least, point_to_segment(face->corner[k], a, b));
        least = lesser(least, middle_to_segment(a, b, face->corner[k], face->corner[(k + 1) % 3]));
    }
    return least;
}

double exact_face_distance(const face3 *one, const face3 *other) {
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3;
        least = lesser(least, exact_segment_distance(one, other->corner[k], other->corner[next]));
        least = lesser(least, exact_segment_distance(other, one->corner[k], one->corner[next]));
    }
    return least;
}

double exact_crossing(const face3 *face, point3 a, point3 b, double inset) {
    point3 normal = exact_normal(face);
    double at_a = point_dot(point_minus(a, face->corner[0]), normal);
    double at_b = point_dot(point_minus(b, face->corner[0]), normal);
    if (at_a * at_b > 0 || at_a == at_b)
        return 2;
    double t = at_a / (at_a - at_b);
    return projects_inside(face, normal, point_between(a, b, t), inset) ? t : 2;
}
