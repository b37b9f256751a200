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
} dent;

typedef struct {
    corner *corners;
    // Only a corner that is not convex can be the first to reach into an ear. Sorted by x.
    dent *dents;
    size_t count, dent_count;
} ring;

// Twice the signed area: positive when the path a, b, c turns left.
static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const corner *at) {
    return turn(at->previous, at, at->next);
}

// Links the corners, as seen along the axis nearest to the normal and running counter-clockwise.
static void flatten(ring *outline, const source_mesh *mesh, const uint32_t *vertices) {
    const double *origin = mesh->vertices[vertices[0]];
    double normal[3] = {0};
    for (size_t i = 1; i + 1 < outline->count; i++) {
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
    for (size_t i = 0; i < outline->count; i++) {
        const double *point = mesh->vertices[vertices[i]];
        outline->corners[i] = (corner){
            .x = point[u] - origin[u],
            .y = normal[along] < 0 ? origin[v] - point[v] : point[v] - origin[v],
            .vertex = vertices[i],
            .previous = &outline->corners[(i + outline->count - 1) % outline->count],
            .next = &outline->corners[(i + 1) % outline->count],
        };
    }
}

static int compare_dents(const void *a, const void *b) {
    double first = ((const dent *)a)->x, second = ((const dent *)b)->x;
    return (first > second) - (first < second);
}

static void find_dents(ring *outline) {
    for (const corner *at = outline->corners; at < outline->corners + outline->count; at++)
        if (turn_at(at) <= 0)
            outline->dents[outline->dent_count++] = (dent){at->x, at};
    qsort(outline->dents, outline->dent_count, sizeof *outline->dents, compare_dents);
}

static size_t first_dent_from(const ring *outline, double x) {
    size_t low = 0, high = outline->dent_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (outline->dents[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool coincide(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

static bool is_ear(const ring *outline, const corner *b) {
    const corner *a = b->previous, *c = b->next;
    double area = turn(a, b, c);
    if (area <= 0)
        return area == 0; // Cutting off nothing is always safe.
    double left = fmin(fmin(a->x, b->x), c->x), right = fmax(fmax(a->x, b->x), c->x);
    // A corner on the cut itself must block it, also when rounding has put it just outside.
    double slack = -1e-9 * ((c->x - a->x) * (c->x - a->x) + (c->y - a->y) * (c->y - a->y));
    for (size_t i = first_dent_from(outline, left);
         i < outline->dent_count && outline->dents[i].x <= right; i++) {
        const corner *other = outline->dents[i].at;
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

static void mark_ears(const ring *outline, corner *from) {
    corner *at = from;
    do {
        at->ear = is_ear(outline, at);
        at = at->next;
    } while (at != from);
}

static void add_triangle(source_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *triangle = mesh->triangles[mesh->triangle_count++];
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
}

static void clip_ears(const ring *outline, source_mesh *mesh) {
    corner *at = &outline->corners[1];
    int searches = 0;
    for (size_t left = outline->count; left >= 3; left--) {
        corner *ear = next_ear(at);
        if (!ear && searches++ < MAX_SEARCHES) {
            mark_ears(outline, at);
            ear = next_ear(at);
        }
        if (!ear)
            ear = at;
        corner *before = ear->previous, *after = ear->next;
        add_triangle(mesh, before->vertex, ear->vertex, after->vertex);
        ear->clipped = true;
        before->next = after;
        after->previous = before;
        before->ear = is_ear(outline, before);
        after->ear = is_ear(outline, after);
        // Skipping a corner goes round the ring in layers, instead of cutting a fan of slivers.
        at = after->next;
    }
}

bool polygon_split(source_mesh *mesh, const uint32_t *corners, size_t count) {
    if (count == 3) {
        add_triangle(mesh, corners[0], corners[1], corners[2]);
        return true;
    }
    ring outline = {malloc(count * sizeof(corner)), malloc(count * sizeof(dent)), count, 0};
    bool allocated = outline.corners && outline.dents;
    if (allocated) {
        flatten(&outline, mesh, corners);
        find_dents(&outline);
    }
    if (allocated && outline.dent_count > 0) {
        clip_ears(&outline, mesh);
    } else if (allocated) {
        // A fan, as renderers make, so that a warped quad bends the way that it is drawn.
        for (size_t i = 1; i + 1 < count; i++)
            add_triangle(mesh, corners[0], corners[i], corners[i + 1]);
    }
    free(outline.corners);
    free(outline.dents);
    return allocated;
}
