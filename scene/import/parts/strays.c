#include "scene/import/parts/strays.h"

#include <math.h>
#include <stdlib.h>

#include "scene/import/extent.h"

// Strays are at least this many metres from the rest, and this many times its size.
#define LEAST_GAP 1000.0
#define LEAST_GAP_RATIO 4.0

// They have at most this share of the area. More is a second building, or the walls of a hall that
// is in millimetres.
#define MOST_SHARE 0.25

// With most of the triangles and this many square metres, they are a building far from bare ground.
#define LEAST_BUILDING 30.0

// A stray that the scene has space for is named only if it is this near the origin. Elsewhere it
// was probably put on purpose.
#define NEAR_ORIGIN 100.0

enum { MOST_NAMED = 10, MOST_SAMPLES = 4096 };

static const double *corner_of(const source_mesh *mesh, size_t triangle, int corner) {
    return mesh->vertices[mesh->triangles[triangle][corner]];
}

static double distance_between(const double a[3], const double b[3]) {
    double most = fmax(fabs(a[0] - b[0]), fmax(fabs(a[1] - b[1]), fabs(a[2] - b[2])));
    return isfinite(a[0] + a[1] + a[2]) ? most : INFINITY;
}

// A spike, which reaches from the model to one stray vertex, has none.
static double area_of(const source_mesh *mesh, size_t triangle) {
    double sides[3];
    for (int k = 0; k < 3; k++) {
        const double *a = corner_of(mesh, triangle, k), *b = corner_of(mesh, triangle, (k + 1) % 3);
        sides[k] = sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
                        (a[2] - b[2]) * (a[2] - b[2]));
    }
    double half = (sides[0] + sides[1] + sides[2]) / 2;
    double shortest = fmin(sides[0], fmin(sides[1], sides[2]));
    if (!(half <= SCENE_MAX_COORDINATE) || (half > LEAST_GAP && half > LEAST_GAP * shortest))
        return 0;
    return sqrt(fmax(half * (half - sides[0]) * (half - sides[1]) * (half - sides[2]), 0));
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median, along each axis, of corners that are picked by area. Returns the whole area.
static double find_middle(const source_mesh *mesh, double middle[3]) {
    double total = 0, passed = 0, picked[3][MOST_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        total += area_of(mesh, i);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        passed += area_of(mesh, i) * MOST_SAMPLES;
        for (; count < MOST_SAMPLES && ((double)count + 0.5) * total < passed; count++)
            for (int axis = 0; axis < 3; axis++)
                picked[axis][count] = corner_of(mesh, i, 0)[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        qsort(picked[axis], count, sizeof **picked, compare_doubles);
        middle[axis] = count ? picked[axis][count / 2] : 0;
    }
    return total;
}

typedef struct {
    double middle[3];
    double range; // Vertices further from the middle are strays.
} main_body;

// The first of a triangle's corners that is a stray, or NULL.
static const double *stray_corner(const source_mesh *mesh, size_t triangle, const main_body *body) {
    for (int k = 0; k < 3; k++)
        if (distance_between(corner_of(mesh, triangle, k), body->middle) > body->range)
            return corner_of(mesh, triangle, k);
    return NULL;
}

static bool is_the_lesser_part(const source_mesh *mesh, const main_body *body, double total) {
    double area = 0;
    size_t count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        bool stray = stray_corner(mesh, i, body);
        area += stray ? area_of(mesh, i) : 0;
        count += stray;
    }
    return area <= MOST_SHARE * total &&
           (area < LEAST_BUILDING || 2 * count <= mesh->triangle_count);
}

// Looks for the outermost wide gap in the vertices' distances from the middle that leaves a body
// which fits. The distances are sorted into bins that double in size.
static bool find_main_body(const source_mesh *mesh, main_body *body) {
    enum { BINS = 32 };
    double total = find_middle(mesh, body->middle), nearest[BINS], furthest[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        nearest[bin] = INFINITY;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double distance =
            fmin(distance_between(mesh->vertices[i], body->middle), 2 * SCENE_MAX_COORDINATE);
        int bin = ilogb(fmax(distance, 1));
        nearest[bin] = fmin(nearest[bin], distance);
        furthest[bin] = fmax(furthest[bin], distance);
    }
    double outside = 0;
    for (int bin = BINS - 1; bin >= 0; bin--) {
        if (nearest[bin] == INFINITY)
            continue;
        body->range = furthest[bin];
        if (body->range <= SCENE_MAX_EXTENT &&
            outside - body->range >= fmax(LEAST_GAP, LEAST_GAP_RATIO * body->range))
            return total > 0 && is_the_lesser_part(mesh, body, total);
        outside = nearest[bin];
    }
    return false;
}

static bool name_part(const model_part *part, size_t strays, const double at[3], double distance,
                      bool removed, list *warnings) {
    return list_add_string(
        warnings,
        "%s%.100s%s has %zu stray triangle%s at (%.8g, %.8g, %.8g), %.6g km from the rest%s",
        part->name ? "the part \"" : "a part with no name", part->name ? part->name : "",
        part->name ? "\"" : "", strays, strays == 1 ? "" : "s", at[0] + 0.0, at[1] + 0.0,
        at[2] + 0.0, round(distance / 100) / 10, removed ? ", which the scene leaves out" : "");
}

static bool name_parts(const model *world, const main_body *body, bool removed, list *warnings) {
    size_t named = 0;
    for (const model_part *part = world->parts; part < world->parts + world->part_count; part++) {
        size_t strays = 0;
        const double *at = NULL;
        for (size_t i = 0; i < part->triangle_count; i++) {
            const double *corner = stray_corner(&world->mesh, part->first_triangle + i, body);
            strays += corner != NULL;
            at = at ? at : corner;
        }
        if (at && (removed || distance_between(at, (double[3]){0}) <= NEAR_ORIGIN) &&
            named++ < MOST_NAMED &&
            !name_part(part, strays, at, distance_between(at, body->middle), removed, warnings))
            return false;
    }
    return named <= MOST_NAMED ||
           list_add_string(warnings, "and %zu more parts with stray triangles", named - MOST_NAMED);
}

static bool is_in_body(const model *world, const model_part *part, size_t triangle,
                       const void *body) {
    (void)part;
    return !stray_corner(&world->mesh, triangle, body);
}

bool strays_remove(model *world, list *warnings) {
    double span = extent_span(&world->mesh);
    main_body body;
    if (span < LEAST_GAP || !find_main_body(&world->mesh, &body))
        return true;
    bool too_wide = span > SCENE_MAX_EXTENT;
    return name_parts(world, &body, too_wide, warnings) &&
           (!too_wide || model_filter(world, is_in_body, &body));
}
