#include "scene/convex/hull.h"

#include <math.h>
#include <string.h>

#include "collision/geometry/tolerance.h"

#define DISTANCE_ERROR 2e-6
#define ROUGH_SHARE 0.9 // Of the true distance, that a rough one is at least.

enum { MOST_ITERATIONS = 32 };

// A gap of a millimetre beside a triangle of a kilometre needs double precision.
typedef struct {
    double x, y, z;
} wide;

static inline wide widened(vec3 v) {
    return (wide){v.x, v.y, v.z};
}

static inline vec3 narrowed(wide v) {
    return (vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline wide minus(wide a, wide b) {
    return (wide){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline wide plus_times(wide a, wide b, double factor) {
    return (wide){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline double dot(wide a, wide b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline wide cross(wide a, wide b) {
    return (wide){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef float lanes __attribute__((vector_size(4 * HULL_BLOCK), aligned(4), may_alias));
typedef int32_t mask __attribute__((vector_size(4 * HULL_BLOCK)));

static inline lanes greater(lanes a, lanes b) {
#ifdef __SSE2__
    return __builtin_ia32_maxps(a, b);
#else
    return (lanes)(((a > b) & (mask)a) | (~(a > b) & (mask)b));
#endif
}

static inline lanes heights(const hull_block *block, vec3 way) {
    return *(const lanes *)block->x * way.x + *(const lanes *)block->y * way.y +
           *(const lanes *)block->z * way.z;
}

static inline lanes greatest(lanes a) {
    a = greater(a, (lanes){a[2], a[3], a[0], a[1]});
    return greater(a, (lanes){a[1], a[0], a[3], a[2]});
}

static inline uint32_t support(const hull *shape, vec3 way) {
    lanes numbers = {0, 1, 2, 3};
    lanes best = heights(shape->blocks, way);
    lanes where = numbers;
    for (uint32_t block = 1; block * HULL_BLOCK < shape->count; block++) {
        lanes next = heights(shape->blocks + block, way);
        numbers += HULL_BLOCK;
        where = greater(where, (lanes)((next > best) & (mask)numbers));
        best = greater(best, next);
    }
    uint32_t index = (uint32_t)greatest((lanes)((best == greatest(best)) & (mask)where))[0];
    return index < shape->count ? index : shape->count - 1;
}

uint32_t hull_support(const hull *shape, vec3 way) {
    return support(shape, way);
}

// The scene's triangles and boxes may be huge, or far from the origin.
static inline uint32_t exact_support(const hull *shape, wide way) {
    if (shape->count > 2 * HULL_BLOCK)
        return support(shape, narrowed(way));
    uint32_t best = 0;
    double most = -INFINITY;
    for (uint32_t i = 0; i < shape->count; i++) {
        double height = dot(widened(hull_point(shape, i)), way);
        best = height > most ? i : best;
        most = height > most ? height : most;
    }
    return best;
}

static inline vec3 turned(const matrix *frame, vec3 v) {
    return vec_mad(vec_mad(vec_scale(frame->x, v.x), frame->y, v.y), frame->z, v.z);
}

static inline vec3 turned_back(const matrix *frame, vec3 v) {
    return (vec3){vec_dot(frame->x, v), vec_dot(frame->y, v), vec_dot(frame->z, v)};
}

// A point of the first hull, less one of the second.
typedef struct {
    wide at;
    uint8_t points[2];
} vertex;

static inline vertex vertex_of(const hull pair[2], const matrix *frame, uint32_t a, uint32_t b) {
    wide apart = minus(widened(frame->origin), widened(hull_point(&pair[1], b)));
    return (vertex){plus_times(apart, widened(turned(frame, hull_point(&pair[0], a))), 1),
                    {(uint8_t)a, (uint8_t)b}};
}

static inline vertex lowest_along(const hull pair[2], const matrix *frame, wide way) {
    return vertex_of(pair, frame,
                     support(&pair[0], vec_scale(turned_back(frame, narrowed(way)), -1)),
                     exact_support(&pair[1], way));
}

// A simplex, with the point of it that is nearest to the origin.
typedef struct {
    vertex vertices[3];
    double weights[3];
    int count;
    wide nearest;
    double square; // Of its distance.
} simplex;

static inline void try_segment(simplex *best, const vertex *a, const vertex *b) {
    wide along = minus(b->at, a->at);
    double ahead = -dot(a->at, along);
    double length2 = dot(along, along);
    double share = ahead <= 0 ? 0 : ahead >= length2 ? 1 : ahead / length2;
    wide nearest = plus_times(a->at, along, share);
    double square = dot(nearest, nearest);
    if (square >= best->square)
        return;
    best->vertices[0] = share == 1 ? *b : *a;
    best->vertices[1] = *b;
    best->count = share > 0 && share < 1 ? 2 : 1;
    best->weights[0] = best->count == 2 ? 1 - share : 1;
    best->weights[1] = share;
    best->nearest = nearest;
    best->square = square;
}

// The edge from b to c is left out, unless the triangle is `whole`.
static inline void try_triangle(simplex *best, const vertex *a, const vertex *b, const vertex *c,
                                bool whole) {
    wide ab = minus(b->at, a->at);
    wide ac = minus(c->at, a->at);
    wide normal = cross(ab, ac);
    double area = dot(normal, normal);
    wide around = cross(a->at, normal);
    double of_b = dot(around, ac);
    double of_c = -dot(around, ab);
    bool sliver = area <= 1e-18 * dot(ab, ab) * dot(ac, ac);
    if (sliver || of_b <= 0 || of_c <= 0 || of_b + of_c >= area) {
        try_segment(best, a, b);
        try_segment(best, a, c);
        if (whole)
            try_segment(best, b, c);
        return;
    }
    double inverse = 1 / area;
    double height = dot(a->at, normal);
    double square = height * height * inverse;
    if (square < best->square)
        *best = (simplex){{*a, *b, *c},
                          {1 - (of_b + of_c) * inverse, of_b * inverse, of_c * inverse},
                          3,
                          plus_times((wide){0, 0, 0}, normal, height * inverse),
                          square};
}

// Returns false if the simplex comes no nearer by the vertex.
static inline bool add_vertex(simplex *known, const vertex *added) {
    vertex old[3];
    memcpy(old, known->vertices, sizeof old);
    double before = known->square;
    if (known->count == 1) {
        try_segment(known, added, &old[0]);
    } else if (known->count == 2) {
        try_triangle(known, added, &old[0], &old[1], false);
    } else {
        wide edges[3] = {minus(old[0].at, added->at), minus(old[1].at, added->at),
                         minus(old[2].at, added->at)};
        bool inside = true;
        for (int i = 0; i < 3; i++) {
            wide normal = cross(edges[i], edges[(i + 1) % 3]);
            if (dot(normal, edges[(i + 2) % 3]) * dot(normal, added->at) < 0)
                continue;
            inside = false;
            try_triangle(known, added, &old[i], &old[(i + 1) % 3], false);
        }
        if (inside)
            known->square = 0;
    }
    return known->square < before;
}

static inline void start(simplex *known, const hull pair[2], const matrix *frame,
                         const hull_gap *gap) {
    vertex first[3];
    int count = gap->simplex.count;
    for (int i = 0; i < count; i++)
        first[i] = vertex_of(pair, frame, gap->simplex.points[i][0], gap->simplex.points[i][1]);
    if (count == 0)
        first[0] = lowest_along(pair, frame, widened(gap->normal));
    *known = (simplex){{first[0]}, {1}, 1, first[0].at, dot(first[0].at, first[0].at)};
    if (count == 2)
        try_segment(known, &first[0], &first[1]);
    else if (count == 3)
        try_triangle(known, &first[0], &first[1], &first[2], true);
}

void hull_distance(const hull pair[2], const matrix *frame, float enough, hull_gap *gap) {
    float radii = pair[0].radius + pair[1].radius;
    simplex known;
    start(&known, pair, frame, gap);
    wide normal;
    double least;
    for (int i = 0;; i++) {
        if (!(known.square > CROSSING_DISTANCE * CROSSING_DISTANCE)) {
            *gap = (hull_gap){.distance = -radii, .overlap = true, .normal = gap->normal};
            return;
        }
        double most = sqrt(known.square);
        normal = plus_times((wide){0, 0, 0}, known.nearest, 1 / most);
        vertex lowest = lowest_along(pair, frame, known.nearest);
        least = dot(lowest.at, normal);
        if (most - least < DISTANCE_ERROR ||
            (least > enough + radii && least > ROUGH_SHARE * most) || i == MOST_ITERATIONS ||
            !add_vertex(&known, &lowest))
            break;
    }
    gap->distance = (float)least - radii;
    gap->overlap = false;
    gap->normal = narrowed(normal);
    gap->simplex.count = (uint8_t)known.count;
    for (int side = 0; side < 2; side++) {
        wide point = {0, 0, 0};
        for (int i = 0; i < known.count; i++) {
            uint8_t index = gap->simplex.points[i][side] = known.vertices[i].points[side];
            point = plus_times(point, widened(hull_point(&pair[side], index)), known.weights[i]);
        }
        gap->points[side] = narrowed(point);
    }
}

float hull_gap_along(const hull pair[2], const matrix *frame, vec3 normal) {
    return (float)dot(lowest_along(pair, frame, widened(normal)).at, widened(normal)) -
           pair[0].radius - pair[1].radius;
}

// Along a normal that changes evenly from one to the other, the height of each point of the first
// over each of the second is a quadratic Bezier curve in time. This is its middle control point.
bool hull_stays_apart(const hull pair[2], const matrix *from, vec3 from_normal, const matrix *to,
                      vec3 to_normal) {
    vec3 way = vec_add(turned_back(to, from_normal), turned_back(from, to_normal));
    uint32_t a = support(&pair[0], vec_scale(way, -1));
    uint32_t b = exact_support(&pair[1], widened(vec_add(from_normal, to_normal)));
    return dot(vertex_of(pair, to, a, b).at, widened(from_normal)) +
               dot(vertex_of(pair, from, a, b).at, widened(to_normal)) >=
           2 * (pair[0].radius + pair[1].radius);
}
