#include "scene/reach/open_ground.h"

#include <math.h>
#include <string.h>

#include "collision/geometry/tolerance.h"
#include "scene/reach/faces.h"

// On steeper ground, a bump within the roughness could touch the capsule.
#define GENTLE_UP 0.9F

// In square metres: a hole this small holds up a footprint.
#define AREA_TOLERANCE 0.002

// Each of a rectangle's four sides can add a corner to a triangle, and rounding may add more.
enum { MOST_CORNERS = 12 };

// X, Z, and the height over the plane. In double precision, since a kilometre's area is summed.
typedef struct {
    double corner[MOST_CORNERS][3];
    int count;
} polygon;

typedef struct {
    ground_plane ground;
    region area;
    float roughness, headroom, min_up;
    double covered[2]; // By triangles that face down, and up.
    double largest;
} ground_query;

float open_ground_roughness(const baked_scene *baked) {
    return clamp_f(baked->walk.step / 2, LEVEL_GROUND, 0.2F);
}

bool open_ground_plane(const baked_scene *baked, vec3 feet, ground_plane *ground) {
    mesh_hit hit;
    float range = open_ground_roughness(baked);
    if (!faces_ray(baked, vec_raise(feet, range), (vec3){0, -1, 0}, 2 * range, &hit) ||
        hit.normal.y < max_f(GENTLE_UP, baked->min_up))
        return false;
    *ground = (ground_plane){hit.point, vec_scale(vec_level(hit.normal), -1 / hit.normal.y)};
    return true;
}

// Keeps the part where `sign` times the distance past `bound` along `axis` is not negative.
static void clip(polygon *shape, int axis, double bound, double sign) {
    polygon kept;
    kept.count = 0;
    for (int i = 0; i < shape->count && kept.count + 2 <= MOST_CORNERS; i++) {
        const double *a = shape->corner[i];
        const double *b = shape->corner[(i + 1) % shape->count];
        double past_a = sign * (a[axis] - bound);
        double past_b = sign * (b[axis] - bound);
        if (past_a >= 0)
            memcpy(kept.corner[kept.count++], a, sizeof *kept.corner);
        if ((past_a >= 0) == (past_b >= 0))
            continue;
        for (int k = 0; k < 3; k++)
            kept.corner[kept.count][k] = a[k] + (b[k] - a[k]) * past_a / (past_a - past_b);
        kept.count++;
    }
    memcpy(shape->corner, kept.corner, kept.count * sizeof *kept.corner);
    shape->count = kept.count;
}

static void part_within(const ground_query *query, const face *face, polygon *part) {
    region area = query->area;
    part->count = 3;
    for (int k = 0; k < 3; k++) {
        vec3 corner = face->corner[k];
        part->corner[k][0] = (double)corner.x - area.low.x;
        part->corner[k][1] = (double)corner.z - area.low.z;
        part->corner[k][2] = corner.y - ground_plane_height(query->ground, corner);
    }
    clip(part, 0, 0, 1);
    clip(part, 1, 0, 1);
    clip(part, 0, (double)area.high.x - area.low.x, -1);
    clip(part, 1, (double)area.high.z - area.low.z, -1);
}

static bool is_out_of_the_way(const face *face, void *context) {
    ground_query *query = context;
    polygon part;
    part_within(query, face, &part);
    double low = INFINITY, high = -INFINITY, area = 0;
    for (int i = 0; i < part.count; i++) {
        const double *a = part.corner[i];
        const double *b = part.corner[(i + 1) % part.count];
        low = low < a[2] ? low : a[2];
        high = high > a[2] ? high : a[2];
        area += (a[0] * b[1] - a[1] * b[0]) / 2;
    }
    if (high > query->roughness)
        return low > query->headroom;
    if (low >= -query->roughness && abs_f(face->normal.y) >= query->min_up) {
        query->covered[face->normal.y > 0] += fabs(area);
        query->largest = fmax(query->largest, fabs(area));
    }
    return true;
}

// More than enough area proves nothing, since a rug could make up for a hole. Whole layers do.
static bool is_whole_layers(double covered, double area) {
    double layers = round(covered / area);
    return layers >= 1 && fabs(covered - layers * area) <= AREA_TOLERANCE;
}

bool open_ground_covers(const baked_scene *baked, ground_plane ground, region area,
                        float headroom) {
    float roughness = open_ground_roughness(baked);
    area = region_around(area.low, area.high, baked->walk.radius + 2 * BODY_SKIN);
    vec3 size = vec_sub(area.high, area.low);
    float middle = ground_plane_height(ground, vec_lerp(area.low, area.high, 0.5F));
    float rise = (abs_f(ground.slope.x) * size.x + abs_f(ground.slope.z) * size.z) / 2;
    ground_query query = {.ground = ground,
                          .area = area,
                          .roughness = roughness,
                          .headroom = headroom + roughness,
                          .min_up = baked->min_up};
    area.low.y = middle - rise - roughness;
    area.high.y = middle + rise + query.headroom;
    if (!faces_under(baked, baked->body_root, area, is_out_of_the_way, &query))
        return false;
    double whole = ((double)area.high.x - area.low.x) * ((double)area.high.z - area.low.z);
    return is_whole_layers(query.largest, whole) || is_whole_layers(query.covered[0], whole) ||
           is_whole_layers(query.covered[1], whole);
}
