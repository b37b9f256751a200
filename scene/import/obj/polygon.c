// Ear clipping: cut off, one at a time, a convex corner whose triangle holds no other corner.
#include "scene/import/obj/polygon.h"

#include <math.h>
#include <stdlib.h>

// Searches of the whole ring for an ear before the polygon is taken to cross itself.
enum { MAX_SEARCHES = 8 };

typedef struct corner {
    double x, y;
    uint32_t vertex;
    struct corner *previous, *next;
    bool ear, clipped;
} corner;

typedef struct {
    double x;
    const corner *at;
} reflex_corner;

typedef struct {
    corner *corners;
    // Only a corner that is not convex can be the first to reach into an ear. Sorted by x.
    reflex_corner *reflexes;
    size_t count, reflex_count;
} corner_ring;

// Twice the signed area: positive when the path a, b, c turns left.
static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const corner *at) {
    return turn(at->previous, at, at->next);
}

// Links the corners, as seen along the axis nearest to the normal and running counter-clockwise.
static void flatten(corner_ring *ring, const source_mesh *mesh, const uint32_t *vertices) {
    const double *origin = mesh->vertices[vertices[0]];
    double normal[3] = {0};
    for (size_t i = 1; i + 1 < ring->count; i++) {
        const double *a = mesh->vertices[vertices[i]], *b = mesh->vertices[vertices[i + 1]];
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3, v = (axis + 2) % 3;
            normal[axis] +=
                (a[u] - origin[u]) * (b[v] - origin[v]) - (a[v] - origin[v]) * (b[u] - origin[u]);
        }
    }
    int along = fabs(normal[1]) > fabs(normal[0]);
    if (fabs(normal[2]) > fabs(normal[along]))
        along = 2;
    int u = (along + 1) % 3, v = (along + 2) % 3;
    for (size_t i = 0; i < ring->count; i++) {
        const double *point = mesh->vertices[vertices[i]];
        ring->corners[i] = (corner){
            .x = point[u] - origin[u],
            .y = normal[along] < 0 ? origin[v] - point[v] : point[v] - origin[v],
            .vertex = vertices[i],
            .previous = &ring->corners[(i + ring->count - 1) % ring->count],
            .next = &ring->corners[(i + 1) % ring->count],
        };
    }
}

static int compare_reflexes(const void *a, const void *b) {
    double first = ((const reflex_corner *)a)->x, second = ((const reflex_corner *)b)->x;
    return (first > second) - (first < second);
}

static void find_reflexes(corner_ring *ring) {
    for (const corner *at = ring->corners; at < ring->corners + ring->count; at++)
        if (turn_at(at) <= 0)
            ring->reflexes[ring->reflex_count++] = (reflex_corner){at->x, at};
    qsort(ring->reflexes, ring->reflex_count, sizeof *ring->reflexes, compare_reflexes);
}

static size_t first_reflex_from(const corner_ring *ring, double x) {
    size_t low = 0, high = ring->reflex_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ring->reflexes[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool coincide(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

static bool is_ear(const corner_ring *ring, const corner *b) {
    const corner *a = b->previous, *c = b->next;
    double area = turn(a, b, c);
    if (area <= 0)
        return area == 0; // Cutting off nothing is always safe.
    double left = fmin(fmin(a->x, b->x), c->x), right = fmax(fmax(a->x, b->x), c->x);
    // A corner on the cut itself must block it, also when rounding has put it just outside.
    double slack = -1e-9 * ((c->x - a->x) * (c->x - a->x) + (c->y - a->y) * (c->y - a->y));
    for (size_t i = first_reflex_from(ring, left);
         i < ring->reflex_count && ring->reflexes[i].x <= right; i++) {
        const corner *other = ring->reflexes[i].at;
        if (!other->clipped && turn(c, a, other) >= slack && turn(a, b, other) >= 0 &&
            turn(b, c, other) >= 0 && !coincide(other, a) && !coincide(other, b) &&
            !coincide(other, c))
            return false;
    }
    return true;
}

static corner *next_ear(corner *from) {
    corner *at = from;
    do {
        if (at->ear)
            return at;
        at = at->next;
    } while (at != from);
    return NULL;
}

static void mark_ears(const corner_ring *ring, corner *from) {
    corner *at = from;
    do {
        at->ear = is_ear(ring, at);
        at = at->next;
    } while (at != from);
}

static void add_triangle(source_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *triangle = mesh->triangles[mesh->triangle_count++];
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
}

static void clip_ears(const corner_ring *ring, source_mesh *mesh) {
    corner *at = &ring->corners[1];
    int searches = 0;
    for (size_t left = ring->count; left >= 3; left--) {
        corner *ear = next_ear(at);
        if (!ear && searches++ < MAX_SEARCHES) {
            mark_ears(ring, at);
            ear = next_ear(at);
        }
        if (!ear)
            ear = at;
        corner *before = ear->previous, *after = ear->next;
        add_triangle(mesh, before->vertex, ear->vertex, after->vertex);
        ear->clipped = true;
        before->next = after;
        after->previous = before;
        before->ear = is_ear(ring, before);
        after->ear = is_ear(ring, after);
        // Skipping a corner goes round the ring in layers, instead of cutting a fan of slivers.
        at = after->next;
    }
}

bool polygon_triangulate(source_mesh *mesh, const uint32_t *corners, size_t count) {
    if (count == 3) {
        add_triangle(mesh, corners[0], corners[1], corners[2]);
        return true;
    }
    corner_ring ring = {malloc(count * sizeof(corner)), malloc(count * sizeof(reflex_corner)),
                        count, 0};
    bool allocated = ring.corners && ring.reflexes;
    if (allocated) {
        flatten(&ring, mesh, corners);
        find_reflexes(&ring);
    }
    if (allocated && ring.reflex_count > 0) {
        clip_ears(&ring, mesh);
    } else if (allocated) {
        // A fan, as renderers make, so that a warped quad bends the way that it is drawn.
        for (size_t i = 1; i + 1 < count; i++)
            add_triangle(mesh, corners[0], corners[i], corners[i + 1]);
    }
    free(ring.corners);
    free(ring.reflexes);
    return allocated;
}
