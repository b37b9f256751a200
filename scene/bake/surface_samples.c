#include "scene/bake/surface_samples.h"

#include <math.h>

#define PARALLEL 0.05F

enum { MOST_FOR_A_TRIANGLE = 8 }; // On average. A scene of a few boxes is known by fewer samples.
_Static_assert(SURFACE_SAMPLE_COUNT % MOST_FOR_A_TRIANGLE == 0, "the count stops at the limit");

typedef struct {
    vec3 along;
    double totals[WEIGHTINGS], passed[WEIGHTINGS];
    size_t wanted;
    surface_samples *taken;
} sampler;

static bool is_inner(const surface_samples *taken, vec3 point) {
    return region_overlaps(taken->inner, box_with_margin((region){point, point}, 0));
}

static bool weigh(const sampler *sampler, const face *face, double weights[WEIGHTINGS]) {
    if (abs_f(vec_dot(face->normal, sampler->along)) > PARALLEL || vec_length2(face->normal) == 0)
        return false;
    float area = face_area(face);
    weights[BY_AREA] = area;
    weights[BY_SIZE] = sqrt_f(area);
    return is_inner(sampler->taken, face->corner[0]) && is_inner(sampler->taken, face->corner[1]) &&
           is_inner(sampler->taken, face->corner[2]);
}

static bool add_weights(const face *face, void *context) {
    sampler *sampler = context;
    double weights[WEIGHTINGS];
    if (!weigh(sampler, face, weights))
        return true;
    for (weighting by = 0; by < WEIGHTINGS; by++)
        sampler->totals[by] += weights[by];
    sampler->wanted += sampler->wanted < SURFACE_SAMPLE_COUNT ? MOST_FOR_A_TRIANGLE : 0;
    return true;
}

// The multiples of these two irrational numbers cover a square evenly.
static vec3 point_on(const face *face, size_t turn) {
    float u = (float)fmod(0.5 + 0.7548776662 * (double)turn, 1);
    float v = (float)fmod(0.3 + 0.5698402910 * (double)turn, 1);
    const vec3 *corner = face->corner;
    bool folded = u + v > 1;
    return vec_mad(vec_lerp(corner[0], corner[1], folded ? 1 - u : u),
                   vec_sub(corner[2], corner[0]), folded ? 1 - v : v);
}

// One sample at each equal step of the running weight.
static bool take_samples(const face *face, void *context) {
    sampler *sampler = context;
    double weights[WEIGHTINGS];
    if (!weigh(sampler, face, weights))
        return true;
    for (weighting by = 0; by < WEIGHTINGS; by++) {
        sampler->passed[by] += weights[by] * (double)sampler->wanted;
        size_t *count = &sampler->taken->counts[by];
        for (; *count < sampler->wanted &&
               ((double)*count + 0.5) * sampler->totals[by] < sampler->passed[by];
             ++*count)
            sampler->taken->samples[by][*count] = (surface_sample){point_on(face, *count), *face};
    }
    return true;
}

void surface_samples_take(surface_samples *taken, vec3 along) {
    const baked_scene *baked = taken->baked;
    sampler sampler = {.along = along, .taken = taken};
    for (weighting by = 0; by < WEIGHTINGS; by++)
        taken->counts[by] = 0;
    region everywhere = box_with_margin(faces_extent(baked), 1);
    faces_under(baked, baked->body_root, everywhere, add_weights, &sampler);
    faces_under(baked, baked->body_root, everywhere, take_samples, &sampler);
}

vec3 surface_samples_front(const surface_sample *sample) {
    float size = vec_distance(sample->face.corner[0], sample->face.corner[1]);
    return vec_mad(sample->point, sample->face.normal,
                   0.002F * size + BOX_ROUNDING * vec_length(sample->point));
}

clearance surface_samples_clearance(const surface_samples *taken, vec3 from, vec3 direction) {
    mesh_bvh statics = baked_statics(taken->baked, FILTER_BODY);
    mesh_hit hits[2];
    // Along a much longer line, rounding would keep the tree from ruling anything out.
    float far = 0;
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        branch box = node_branch(statics.tops, lane);
        if (box.half.x >= 0)
            far = max_f(far, vec_distance(box.centre, from) + 2 * vec_length(box.half));
    }
    unsigned met = bvh_line(&statics, from, direction, far, far, hits);
    return (clearance){met & 1 && is_inner(taken, hits[0].point) ? hits[0].distance : INFINITY,
                       met & 2 && is_inner(taken, hits[1].point) ? hits[1].distance : INFINITY};
}
