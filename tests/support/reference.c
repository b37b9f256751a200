#include "tests/support/reference.h"

#include <math.h>

typedef struct {
    double x, y, z;
} point3;

static point3 widen(vec3 v) {
    return (point3){v.x, v.y, v.z};
}

static point3 minus(point3 a, point3 b) {
    return (point3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static double dot(point3 a, point3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static point3 cross(point3 a, point3 b) {
    return (point3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static point3 between(point3 a, point3 b, double t) {
    return (point3){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

static point3 normal_of(const triangle *face) {
    point3 first = widen(face->corner[0]);
    return cross(minus(widen(face->corner[1]), first), minus(widen(face->corner[2]), first));
}

// The least barycentric coordinate of a point's projection on the triangle's plane.
static double least_weight(const triangle *face, point3 point) {
    point3 normal = normal_of(face);
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        point3 area = cross(minus(widen(face->corner[k]), point),
                            minus(widen(face->corner[(k + 1) % 3]), point));
        least = fmin(least, dot(area, normal) / dot(normal, normal));
    }
    return least;
}

static double distance_to(const triangle *face, point3 point) {
    point3 normal = normal_of(face);
    if (dot(normal, normal) > 0 && least_weight(face, point) >= 0)
        return fabs(dot(minus(point, widen(face->corner[0])), normal)) / sqrt(dot(normal, normal));
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        point3 a = widen(face->corner[k]);
        point3 b = widen(face->corner[(k + 1) % 3]);
        double t =
            fmin(fmax(dot(minus(point, a), minus(b, a)) / dot(minus(b, a), minus(b, a)), 0), 1);
        point3 gap = minus(point, between(a, b, t));
        least = fmin(least, dot(gap, gap));
    }
    return sqrt(least);
}

double reference_point_distance(const triangle *face, vec3 point) {
    return distance_to(face, widen(point));
}

// The distance to a convex set is convex along a line, so a golden-section search finds its least.
static double search_along(const triangle *face, point3 a, point3 b) {
    const double golden = 0.6180339887498949;
    double low = 0;
    double high = 1;
    double at_left = distance_to(face, between(a, b, 1 - golden));
    double at_right = distance_to(face, between(a, b, golden));
    for (int i = 0; i < 40; i++) {
        if (at_left < at_right) {
            high = low + (high - low) * golden;
            at_right = at_left;
            at_left = distance_to(face, between(a, b, high - (high - low) * golden));
        } else {
            low = high - (high - low) * golden;
            at_left = at_right;
            at_right = distance_to(face, between(a, b, low + (high - low) * golden));
        }
    }
    return fmin(at_left, at_right);
}

double reference_distance(const triangle *faces, size_t count, vec3 a, vec3 b) {
    point3 middle = between(widen(a), widen(b), 0.5);
    double half = sqrt(dot(minus(middle, widen(a)), minus(middle, widen(a))));
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, distance_to(&faces[i], middle));
    // No point of the segment is more than half its length nearer than its middle is.
    for (size_t i = 0; i < count && half > 0; i++)
        if (distance_to(&faces[i], middle) - half < least)
            least = fmin(least, search_along(&faces[i], widen(a), widen(b)));
    return least;
}

double reference_crossing(const triangle *faces, size_t count, vec3 a, vec3 b, double inset) {
    double first = 2;
    for (const triangle *face = faces; face < faces + count; face++) {
        double at_a = dot(minus(widen(a), widen(face->corner[0])), normal_of(face));
        double at_b = dot(minus(widen(b), widen(face->corner[0])), normal_of(face));
        if (at_a * at_b > 0 || at_a == at_b)
            continue;
        double t = at_a / (at_a - at_b);
        if (least_weight(face, between(widen(a), widen(b), t)) >= inset)
            first = fmin(first, t);
    }
    return first;
}
