#include "scene/bake/sample.h"

#include <math.h>

#include "scene/reach/faces.h"

#define PARALLEL 0.05F

typedef struct {
    vec3 along;
    double totals[WEIGHTINGS], passed[WEIGHTINGS];
    sampling *taken;
} sampler;

static bool weigh(const sampler *job, const face *found, double weights[WEIGHTINGS]) {
    if (abs_f(vec_dot(found->normal, job->along)) > PARALLEL || vec_length2(found->normal) == 0)
        return false;
    float area = face_area(found);
    weights[BY_AREA] = area;
    weights[BY_SIZE] = sqrt_f(area);
    weights[BY_NUMBER] = 1;
    return true;
}

static bool add_weights(const face *found, void *context) {
    sampler *job = context;
    double weights[WEIGHTINGS];
    if (weigh(job, found, weights))
        for (weighting by = 0; by < WEIGHTINGS; by++)
            job->totals[by] += weights[by];
    return true;
}

// The multiples of these two irrational numbers cover a square evenly.
static vec3 point_on(const face *found, size_t turn) {
    float u = (float)fmod(0.5 + 0.7548776662 * (double)turn, 1);
    float v = (float)fmod(0.3 + 0.5698402910 * (double)turn, 1);
    const vec3 *corner = found->corner;
    bool folded = u + v > 1;
    return vec_mad(vec_lerp(corner[0], corner[1], folded ? 1 - u : u),
                   vec_sub(corner[2], corner[0]), folded ? 1 - v : v);
}

// One sample at each equal step of the running weight.
static bool take_samples(const face *found, void *context) {
    sampler *job = context;
    double weights[WEIGHTINGS];
    if (!weigh(job, found, weights))
        return true;
    for (weighting by = 0; by < WEIGHTINGS; by++) {
        job->passed[by] += weights[by] * SAMPLE_COUNT;
        size_t *count = &job->taken->counts[by];
        for (; *count < SAMPLE_COUNT && ((double)*count + 0.5) * job->totals[by] < job->passed[by];
             ++*count)
            job->taken->samples[by][*count] = (sample){point_on(found, *count), found->normal};
    }
    return true;
}

void sample_surfaces(const baked_scene *baked, vec3 along, sampling *taken) {
    sampler job = {.along = along, .taken = taken};
    for (weighting by = 0; by < WEIGHTINGS; by++)
        taken->counts[by] = 0;
    region everywhere = faces_extent(baked);
    faces_under(baked, baked->body_root, everywhere, add_weights, &job);
    faces_under(baked, baked->body_root, everywhere, take_samples, &job);
}
