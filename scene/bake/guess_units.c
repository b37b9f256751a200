// Scores are roughly logarithms of odds.
#include "scene/bake/guess_units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/bake/known_sizes.h"

enum { MOST_SAMPLES = WEIGHTINGS * SURFACE_SAMPLE_COUNT };

// Lengths, as the scene is now.
typedef struct {
    float values[MOST_SAMPLES];
    size_t count;
} lengths;

static float quantile(lengths *all, float share) {
    qsort(all->values, all->count, sizeof *all->values, compare_f);
    return all->count ? all->values[(size_t)(share * (float)all->count)] : 0;
}

// One guess at the up axis, and what is measured along it.
typedef struct {
    int up_z;
    vec3 up;
    float wall_height;
    float detail; // The size of the smaller upright triangles.
    lengths known[KNOWN_KINDS];
} axis_trial;

typedef struct {
    surface_samples all, walls;
    axis_trial axis;
    lengths scratch[2];
} guesser;

// ---- The shape

static lengths *heights_of(guesser *guesser, weighting by, vec3 up) {
    lengths *heights = &guesser->scratch[0];
    heights->count = guesser->all.counts[by];
    for (size_t i = 0; i < heights->count; i++)
        heights->values[i] = vec_dot(guesser->all.samples[by][i].point, up);
    return heights;
}

// Buildings are wider than they are high, with much level surface, and most of that low down.
// Ground has no underside. Detail is near the floor, and has the open air above it.
static float score_shape(guesser *guesser, vec3 up) {
    static const struct {
        float level, level_and_low, one_sided, open_above;
    } WEIGHTS[WEIGHTINGS] = {[BY_AREA] = {4.5F, 2.3F, 0.9F, 0}, [BY_SIZE] = {1.9F, 0, 0, 0.9F}};
    const float FLATNESS = 2.5F, LOW_DETAIL = 3, TALL = 0.6F;
    const surface_samples *all = &guesser->all;
    lengths *heights = heights_of(guesser, BY_AREA, up);
    float low = quantile(heights, 0.01F), high = quantile(heights, 0.99F),
          middle = (low + high) / 2;
    float detail = quantile(heights_of(guesser, BY_SIZE, up), 0.5F);
    float tallness = (high - low) / vec_distance(all->inner.low, all->inner.high);
    float score = -FLATNESS * logf(min_f(tallness, TALL) + 0.02F);
    if (high > low)
        score += LOW_DETAIL * clamp_f((middle - detail) / (high - low), -0.5F, 0.5F);
    for (weighting by = 0; by < WEIGHTINGS; by++) {
        float sum = 0;
        for (const surface_sample *at = all->samples[by]; at < all->samples[by] + all->counts[by];
             at++) {
            float cosine = vec_dot(at->face.normal, up), over = vec_dot(at->point, up) - middle;
            sum += WEIGHTS[by].one_sided * cosine;
            if (abs_f(cosine) > 0.9F) {
                sum += WEIGHTS[by].level + WEIGHTS[by].level_and_low * (over > 0 ? -1.0F : 1.0F);
            } else if (abs_f(cosine) < 0.5F && WEIGHTS[by].open_above > 0) {
                clearance gap = surface_samples_clearance(all, surface_samples_front(at), up);
                sum += WEIGHTS[by].open_above *
                       (float)((gap.ahead == INFINITY) - (gap.behind == INFINITY));
            }
        }
        score += sum / max_f((float)all->counts[by], 1);
    }
    return score;
}

// ---- The heights

// Takes the walls that have room in front of them, which leaves out the insides of cupboards.
// `bottom` stands for a floor that is missing, or is infinite to leave such walls out.
static size_t measure_walls(guesser *guesser, vec3 up, float bottom) {
    const float ROOMY = 0.3F;
    const surface_samples *walls = &guesser->walls;
    lengths *rises = &guesser->scratch[0], *ceilings = &guesser->scratch[1];
    size_t floored = 0;
    rises->count = ceilings->count = 0;
    for (size_t i = 0; i < walls->counts[BY_AREA]; i++) {
        const surface_sample *at = &walls->samples[BY_AREA][i];
        vec3 front = surface_samples_front(at);
        clearance gap = surface_samples_clearance(walls, front, up);
        float rise = gap.behind < INFINITY ? gap.behind : abs_f(vec_dot(front, up) - bottom);
        floored += gap.behind < INFINITY;
        float room = surface_samples_clearance(walls, front, at->face.normal).ahead;
        if (!(room > ROOMY * rise))
            continue;
        rises->values[rises->count++] = rise;
        if (room > ROOMY * (rise + gap.ahead))
            ceilings->values[ceilings->count++] = rise + gap.ahead;
    }
    return floored;
}

// From how far the walls rise over a floor and, indoors, from how high the ceilings are.
static float find_wall_height(guesser *guesser, vec3 up) {
    const float HIGH_ON_A_WALL = 0.9F;
    region inner = guesser->walls.inner;
    if (measure_walls(guesser, up, INFINITY) <= guesser->walls.counts[BY_AREA] / 3)
        measure_walls(guesser, up, min_f(vec_dot(inner.low, up), vec_dot(inner.high, up)));
    lengths *rises = &guesser->scratch[0], *ceilings = &guesser->scratch[1];
    float height = quantile(rises, HIGH_ON_A_WALL) / HIGH_ON_A_WALL;
    return 2 * ceilings->count > rises->count ? sqrt_f(height * quantile(ceilings, 0.75F)) : height;
}

static void measure_heights(guesser *guesser) {
    axis_trial *axis = &guesser->axis;
    surface_samples_take(&guesser->walls, axis->up);
    axis->wall_height = find_wall_height(guesser, axis->up);
    lengths *sizes = &guesser->scratch[0];
    sizes->count = guesser->walls.counts[BY_SIZE];
    for (size_t i = 0; i < sizes->count; i++)
        sizes->values[i] = sqrt_f(face_area(&guesser->walls.samples[BY_SIZE][i].face));
    axis->detail = quantile(sizes, 0.25F);
    for (known_kind kind = 0; kind < KNOWN_KINDS; kind++) {
        const surface_samples *from = kind == KNOWN_DOOR ? &guesser->walls : &guesser->all;
        lengths *found = &axis->known[kind];
        found->count = 0;
        for (weighting by = 0; by < WEIGHTINGS; by++) {
            for (size_t i = 0; i < from->counts[by]; i++) {
                float height = known_sizes_measure(from, &from->samples[by][i], axis->up, kind);
                if (height > 0)
                    found->values[found->count++] = height;
            }
        }
    }
}

// ---- The units

static float score_wall_height(float metres) {
    static const struct {
        float metres, score;
    } CURVE[] = {{1, -4},    {1.6F, -2.4F}, {2.3F, 0},   {4, 0},
                 {6, -1.2F}, {12, -1.4F},   {22, -2.7F}, {100, -6.5F}};
    size_t next = 1;
    while (next + 1 < sizeof CURVE / sizeof *CURVE && metres > CURVE[next].metres)
        next++;
    float along = logf(max_f(metres, CURVE[0].metres) / CURVE[next - 1].metres) /
                  logf(CURVE[next].metres / CURVE[next - 1].metres);
    return CURVE[next - 1].score + along * (CURVE[next].score - CURVE[next - 1].score);
}

// Some of what was measured falls in any range by chance, so that much counts for nothing.
static float score_known_sizes(const axis_trial *axis, float scale) {
    static const struct {
        float low, high; // In metres.
        float weight, by_chance;
    } USUAL[KNOWN_KINDS] = {[KNOWN_DOOR] = {1.88F, 2.25F, 1.2F, 0.6F},
                            [KNOWN_STAIR] = {0.14F, 0.22F, 0.8F, 0},
                            [KNOWN_TABLE] = {0.68F, 0.82F, 1.1F, 0},
                            [KNOWN_FURNITURE] = {0.4F, 1.15F, 4.5F, 0}};
    float score = 0;
    for (known_kind kind = 0; kind < KNOWN_KINDS; kind++) {
        const lengths *found = &axis->known[kind];
        float usual = 0, all = (float)found->count;
        for (size_t i = 0; i < found->count; i++) {
            float metres = found->values[i] * scale;
            usual += (float)(metres >= USUAL[kind].low && metres <= USUAL[kind].high);
        }
        float evidence =
            kind == KNOWN_FURNITURE ? usual / (all + 15) : logf(1 + usual / (2 + all / 10));
        score += USUAL[kind].weight * max_f(evidence - USUAL[kind].by_chance, 0);
    }
    return score;
}

typedef struct {
    unit_guess guess;
    float score;
} scored_guess;

static const struct {
    const char *name;
    double metres;
    float odds; // Against metres, in a file that does not say.
} UNITS[] = {{"metres", 1, 0},
             {"feet", 0.3048, -1.8F},
             {"inches", 0.0254, -2.2F},
             {"centimetres", 0.01, -2},
             {"millimetres", 0.001, -2.2F}};

// Against a unit that the file or its user has stated.
#define MISSTATED (-3.8F)

// Halls are high, and game levels are often built three times too large, so feet need more than
// walls to show them. And a level would have no detail finer than this, in metres.
#define LEAST_FOR_FEET 1.1F
#define COARSE_DETAIL 0.23F
#define DOUBTFUL_FEET (-1.5F)

// Against a change of units that would leave the walls lower than this many metres.
#define LEAST_WALL 0.6F
#define DOLLS_HOUSE (-2.0F)

static scored_guess score_scale(const axis_trial *axis, const char *units, double scale,
                                float odds) {
    float known = score_known_sizes(axis, (float)scale), score = odds + known;
    if (scale == 0.3048 && (known < LEAST_FOR_FEET || axis->detail * scale > COARSE_DETAIL))
        score += DOUBTFUL_FEET;
    // With no walls there is nothing to go by, and no score.
    if (axis->wall_height > 0)
        score += score_wall_height(axis->wall_height * (float)scale);
    if (scale != 1 && axis->wall_height > 0 && axis->wall_height * scale < LEAST_WALL)
        score += DOLLS_HOUSE;
    scored_guess scored = {{axis->up_z, scale, .wall_height = axis->wall_height}, score};
    snprintf(scored.guess.units, sizeof scored.guess.units, "%s", units);
    return scored;
}

static scored_guess choose_units(const axis_trial *axis, const guess_context *context) {
    scored_guess best =
        score_scale(axis, UNITS[0].name, 1, context->most_scale < 1 ? -INFINITY : 0);
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++) {
        bool stated = context->unit > 0;
        double scale = UNITS[i].metres / (stated ? context->unit : 1);
        scored_guess next =
            score_scale(axis, UNITS[i].name, scale, stated ? MISSTATED : UNITS[i].odds);
        if (scale <= context->most_scale && next.score > best.score)
            best = next;
    }
    return best;
}

// ---- Both together

// By how much Z must outscore Y. A scene is seldom turned the other way, unless it was stood up.
#define CLEAR_LEAD 1.0F
#define SELDOM 2.5F

// Heights make up for no worse a shape than this, so they are then not measured.
#define HOPELESS 4.0F

// A scene with less room than this is a thing, which may lie any way.
#define LEAST_HEADROOM 1.9F

static bool has_headroom(const guesser *guesser, unit_guess guess) {
    region inner = guesser->all.inner;
    vec3 size = vec_scale(vec_sub(inner.high, inner.low), (float)guess.scale);
    bool is_ground = size.z < min_f(size.x, size.y) / 10 && min_f(size.x, size.y) > LEAST_HEADROOM;
    return is_ground || min_f(size.z, min_f(size.x, size.y)) > LEAST_HEADROOM;
}

static unit_guess choose_axis(guesser *guesser, const guess_context *context) {
    static const int AXES[] = {0, 1, -1};
    scored_guess best = {.score = -INFINITY};
    float upright_shape = 0;
    for (int i = 0; i < 3; i++) {
        axis_trial *axis = &guesser->axis;
        axis->up_z = AXES[i];
        axis->up = (vec3){0, i == 0 ? 1.0F : 0.0F, (float)AXES[i]};
        float shape = score_shape(guesser, axis->up);
        if (i == 0)
            upright_shape = shape;
        else
            shape -= CLEAR_LEAD + ((axis->up_z < 0) == context->was_stood_up ? 0 : SELDOM);
        if (shape < upright_shape - HOPELESS)
            continue;
        measure_heights(guesser);
        scored_guess next = choose_units(axis, context);
        next.score += shape;
        if (i == 0 || (next.score > best.score && has_headroom(guesser, next.guess)))
            best = next;
    }
    return best.guess;
}

bool guess_units(const baked_scene *baked, const guess_context *context, unit_guess *guess) {
    guesser *guesser = malloc(sizeof *guesser);
    if (!guesser)
        return false;
    guesser->all.baked = guesser->walls.baked = baked;
    guesser->all.inner = guesser->walls.inner = context->inner;
    surface_samples_take(&guesser->all, (vec3){0, 0, 0});
    *guess = choose_axis(guesser, context);
    free(guesser);
    return true;
}
