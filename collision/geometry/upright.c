#include "collision/geometry/upright.h"

// Twice the area of abc on the ground; positive when it turns from +X toward +Z.
static double turn(vec3 a, vec3 b, vec3 c) {
    return ((double)b.x - a.x) * ((double)c.z - a.z) - ((double)b.z - a.z) * ((double)c.x - a.x);
}

static bool before(vec3 a, vec3 b) {
    return a.x < b.x || (a.x == b.x && a.z < b.z);
}

static void sift_down(vec3 *points, size_t root, size_t count) {
    vec3 moving = points[root];
    for (size_t child; (child = 2 * root + 1) < count; root = child) {
        child += child + 1 < count && before(points[child], points[child + 1]);
        if (!before(moving, points[child]))
            break;
        points[root] = points[child];
    }
    points[root] = moving;
}

// Heapsort, since this folder calls no library.
static void sort_points(vec3 *points, size_t count) {
    for (size_t root = count / 2; root-- > 0;)
        sift_down(points, root, count);
    while (count-- > 1) {
        vec3 largest = points[0];
        points[0] = points[count];
        points[count] = largest;
        sift_down(points, 0, count);
    }
}

// Andrew's monotone chain. The hull is closed: its last point is its first again.
static size_t ground_hull(const vec3 *sorted, size_t count, vec3 *hull) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        while (size >= 2 && turn(hull[size - 2], hull[size - 1], sorted[i]) <= 0)
            size--;
        hull[size++] = sorted[i];
    }
    size_t lower = size;
    for (size_t i = count - 1; i-- > 0;) {
        // Only points above the line between the two extremes can be on the way back.
        if (i > 0 && turn(sorted[count - 1], sorted[0], sorted[i]) >= 0)
            continue;
        while (size > lower && turn(hull[size - 2], hull[size - 1], sorted[i]) <= 0)
            size--;
        if (size <= count)
            hull[size++] = sorted[i];
    }
    return size;
}

static upright_box rectangle_along(const vec3 *hull, size_t count, vec3 x) {
    vec3 z = {-x.z, 0, x.x};
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < count; i++) {
        vec3 offset = vec_sub(hull[i], hull[0]);
        extent = region_with(extent, (vec3){vec_dot(offset, x), 0, vec_dot(offset, z)});
    }
    vec3 middle = vec_lerp(extent.low, extent.high, 0.5F);
    return (upright_box){.centre = vec_mad(vec_mad(hull[0], x, middle.x), z, middle.z),
                         .half = vec_sub(extent.high, middle),
                         .x_x = x.x,
                         .x_z = x.z};
}

upright_box upright_fit(vec3 *points, size_t count, vec3 *scratch) {
    float bottom = points[0].y;
    float top = bottom;
    for (size_t i = 1; i < count; i++) {
        bottom = min_f(bottom, points[i].y);
        top = max_f(top, points[i].y);
    }
    sort_points(points, count);
    size_t corners = ground_hull(points, count, scratch);

    // The least rectangle has a side along an edge of the hull. A hull with more edges than this is
    // round, and a sample of them does as well.
    size_t stride = 1 + corners / 256;
    upright_box best = rectangle_along(scratch, corners, (vec3){1, 0, 0});
    for (size_t i = 0; i + 1 < corners; i += stride) {
        vec3 edge = vec_unit(vec_level(vec_sub(scratch[i + 1], scratch[i])), (vec3){1, 0, 0});
        upright_box box = rectangle_along(scratch, corners, edge);
        if (box.half.x * box.half.z < best.half.x * best.half.z)
            best = box;
    }
    best.centre.y = (bottom + top) / 2;
    best.half.y = (top - bottom) / 2;
    return best;
}

vec3 upright_corner(const upright_box *box, unsigned index) {
    float x = index & 1 ? box->half.x : -box->half.x;
    float y = index & 2 ? box->half.y : -box->half.y;
    float z = index & 4 ? box->half.z : -box->half.z;
    return vec_add(box->centre,
                   (vec3){x * box->x_x - z * box->x_z, y, x * box->x_z + z * box->x_x});
}
