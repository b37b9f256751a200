#include "scene/bake/guess_units.h"

#include <math.h>
#include <stdlib.h>

#include "scene/reach/faces.h"

// ---- Sampling
//
// Picks points all over the static surfaces, the same ones every time.

enum { SAMPLE_COUNT = 1024 };

// How much a triangle counts. By area, a ground plane or a sky box drowns out all else; by number,
// one finely modelled chair does.
typedef enum { BY_AREA, BY_SIZE, BY_NUMBER, WEIGHTINGS } weighting;

typedef struct {
    vec3 point, normal;
} sample;

// All counts are 0 if no triangle qualifies.
typedef struct {
    sample samples[WEIGHTINGS][SAMPLE_COUNT];
    size_t counts[WEIGHTINGS];
} surface_samples;

#define PARALLEL 0.05F

typedef struct {
    vec3 along;
    double totals[WEIGHTINGS], passed[WEIGHTINGS];
    surface_samples *taken;
} sampler;

static bool weigh(const sampler *sampler, const face *face, double weights[WEIGHTINGS]) {
    if (abs_f(vec_dot(face->normal, sampler->along)) > PARALLEL || vec_length2(face->normal) == 0)
        return false;
    float area = face_area(face);
    weights[BY_AREA] = area;
    weights[BY_SIZE] = sqrt_f(area);
    weights[BY_NUMBER] = 1;
    return true;
}

static bool add_weights(const face *face, void *context) {
    sampler *sampler = context;
    double weights[WEIGHTINGS];
    if (weigh(sampler, face, weights))
        for (weighting by = 0; by < WEIGHTINGS; by++)
            sampler->totals[by] += weights[by];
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
        sampler->passed[by] += weights[by] * SAMPLE_COUNT;
        size_t *count = &sampler->taken->counts[by];
        for (; *count < SAMPLE_COUNT &&
               ((double)*count + 0.5) * sampler->totals[by] < sampler->passed[by];
             ++*count)
            sampler->taken->samples[by][*count] = (sample){point_on(face, *count), face->normal};
    }
    return true;
}

// Takes only triangles that are parallel to the unit vector `along`, or all if that is zero.
static void sample_surfaces(const baked_scene *baked, vec3 along, surface_samples *taken) {
    sampler sampler = {.along = along, .taken = taken};
    for (weighting by = 0; by < WEIGHTINGS; by++)
        taken->counts[by] = 0;
    region everywhere = faces_extent(baked);
    faces_under(baked, baked->body_root, everywhere, add_weights, &sampler);
    faces_under(baked, baked->body_root, everywhere, take_samples, &sampler);
}

// ---- Guessing

#define FAR 1e5F
#define CLEAR_OF_WALL 0.02F

// Cosines between a normal and the up axis.
#define FLOOR_COSINE 0.9F
#define WALL_COSINE 0.05F

// By how much Z must outscore Y. Buildings favour their true axis by 0.1 to 1.
#define CLEAR_LEAD 0.08F

// Doorways are worth this much of a score, once they are this share of the samples.
#define DOOR_SCORE 0.3F
#define DOOR_SHARE 0.01F

// A scene is in small units if its walls rise this high, taken by area and by number of triangles:
// the second keeps a sky box or a mast from deciding alone. Both are the upper quartile of the
// height above the floor, which is three quarters of a plain wall.
#define LEAST_RISE_BY_AREA 110.0F
#define LEAST_RISE_BY_NUMBER 15.0F
#define QUARTILE 0.75F

// Between an 18 m hall in centimetres and a furnished 2.4 m room in millimetres.
#define LEAST_RISE_IN_MILLIMETRES 1350.0F

static const vec3 AXES[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

// The free distances from just in front of a sample, along a direction and against it.
typedef struct {
    float ahead, behind;
} clearance;

static clearance clearance_at(const baked_scene *baked, sample at, vec3 direction) {
    mesh_bvh statics = baked_statics(baked, FILTER_BODY);
    mesh_hit hits[2];
    unsigned met =
        bvh_line(&statics, vec_mad(at.point, at.normal, CLEAR_OF_WALL), direction, FAR, FAR, hits);
    return (clearance){met & 1 ? hits[0].distance : INFINITY,
                       met & 2 ? hits[1].distance : INFINITY};
}

// Whether a sample is on the side of a doorway, in any of the units, given its clearance along
// `up`.
static bool is_door_jamb(const baked_scene *baked, sample at, vec3 up, clearance gap) {
    float height = gap.ahead + gap.behind;
    float unit = height > 1000 ? 1000.0F : height > 100 ? 100.0F : 1.0F;
    if (height < 1.9F * unit || height > 2.5F * unit)
        return false;
    float width = clearance_at(baked, at, at.normal).ahead;
    if (width < 0.55F * unit || width > 1.3F * unit)
        return false;
    // Unlike a window on its side, it has the same floor as the larger spaces that it joins.
    sample middle = {vec_mad(at.point, at.normal, width / 2), at.normal};
    for (int side = -1; side <= 1; side += 2) {
        sample past = {vec_mad(middle.point, vec_cross(up, at.normal), 0.5F * unit * (float)side),
                       at.normal};
        clearance across = clearance_at(baked, past, at.normal);
        clearance upright = clearance_at(baked, past, up);
        if (across.ahead + across.behind < 1.2F * width ||
            upright.ahead + upright.behind < 1.05F * height ||
            abs_f(upright.behind - gap.behind) > 0.2F * unit)
            return false;
    }
    return true;
}

// How much these samples look as if `up`, or its opposite, were up.
static float score_samples(const baked_scene *baked, const sample *samples, size_t count, vec3 up) {
    float floors = 0, walls = 0, one_sided = 0, settled = 0, doors = 0;
    for (const sample *at = samples; at < samples + count; at++) {
        float cosine = vec_dot(at->normal, up);
        if (abs_f(cosine) > FLOOR_COSINE) {
            floors++;
            one_sided += cosine; // Ground has no underside.
        } else if (abs_f(cosine) < WALL_COSINE) {
            walls++;
            // Furniture is nearer to the floor than to the ceiling, and open air is above.
            clearance gap = clearance_at(baked, *at, up);
            settled += (float)((gap.ahead > gap.behind) - (gap.ahead < gap.behind));
            doors += (float)is_door_jamb(baked, *at, up, gap);
        }
    }
    float all = max_f((float)count, 1);
    // Walls are upright at any heading, so about the true axis little is neither floor nor wall.
    return (2 * floors + walls + abs_f(one_sided) + abs_f(settled) * 0.75F) / all +
           DOOR_SCORE * min_f(doors / all / DOOR_SHARE, 1);
}

static bool is_z_up(const baked_scene *baked, surface_samples *taken) {
    sample_surfaces(baked, (vec3){0, 0, 0}, taken);
    float scores[3] = {0};
    float least_lead = INFINITY;
    for (weighting by = BY_AREA; by <= BY_SIZE; by++) {
        float own[3];
        for (int axis = 0; axis < 3; axis++) {
            own[axis] = score_samples(baked, taken->samples[by], taken->counts[by], AXES[axis]);
            scores[axis] += own[axis] / 2;
        }
        least_lead = min_f(least_lead, own[2] - own[1]);
    }
    // Too thin for a storey, and too thick for a bare floor: a corridor, or a facade.
    region extent = faces_extent(baked);
    float depth = extent.high.z - extent.low.z;
    bool narrow = depth < 2.2F && depth > 0.5F;
    return !narrow && least_lead > -CLEAR_LEAD && scores[2] > scores[1] + CLEAR_LEAD &&
           scores[2] > scores[0];
}

// The upper quartile of the samples' heights over a floor, or 0 if few of them have one.
static float rise_of(const baked_scene *baked, const sample *samples, size_t count, vec3 up) {
    float heights[SAMPLE_COUNT];
    size_t found = 0;
    for (const sample *at = samples; at < samples + count; at++) {
        float height = clearance_at(baked, *at, up).behind;
        if (height == INFINITY) // The floor may be on the wall's other side.
            height = clearance_at(baked, (sample){at->point, vec_scale(at->normal, -1)}, up).behind;
        if (height < INFINITY)
            heights[found++] = height;
    }
    qsort(heights, found, sizeof *heights, compare_f);
    return found > count / 8 ? heights[(size_t)(QUARTILE * (float)found)] : 0;
}

unit_guess guess_units(const baked_scene *baked) {
    surface_samples taken;
    unit_guess guess = {.z_up = is_z_up(baked, &taken), .units = 1};
    vec3 up = AXES[guess.z_up ? 2 : 1];
    sample_surfaces(baked, up, &taken);
    float by_area = rise_of(baked, taken.samples[BY_AREA], taken.counts[BY_AREA], up);
    guess.wall_height = by_area / QUARTILE;
    if (by_area >= LEAST_RISE_BY_AREA &&
        rise_of(baked, taken.samples[BY_NUMBER], taken.counts[BY_NUMBER], up) >=
            LEAST_RISE_BY_NUMBER)
        guess.units = by_area >= LEAST_RISE_IN_MILLIMETRES ? 1000 : 100;
    return guess;
}
