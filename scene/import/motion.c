#include "scene/import/motion.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A span is tried at this many even steps, and held to this share of the tolerance there.
enum { PROBES = 8 };
#define MARGIN 0.7

#define JUMP_SECONDS 0.001
#define SHORTEST_SPAN 1e-4
#define MOST_STRETCH 0.01

// ---- Curves

static double dot4(const double a[4], const double b[4]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

static void mix(const double a[4], double of_a, const double b[4], double of_b, double result[4]) {
    for (int i = 0; i < 4; i++)
        result[i] = of_a * a[i] + of_b * b[i];
}

// How many of its times are at or before `time`.
static size_t count_until(const motion_curve *curve, double time) {
    size_t low = 0;
    for (size_t high = curve->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (curve->times[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const double *key_value(const motion_curve *curve, size_t key) {
    return curve->values[curve->kind == CURVE_CUBIC ? 3 * key + 1 : key];
}

static void slerp(const double a[4], const double b[4], double share, double result[4]) {
    double cosine = dot4(a, b), angle = acos(fmin(fabs(cosine), 1)), way = cosine < 0 ? -1 : 1;
    if (angle < 1e-6)
        mix(a, 1 - share, b, way * share, result);
    else
        mix(a, sin((1 - share) * angle), b, way * sin(share * angle), result);
}

static void hermite(const motion_curve *curve, size_t key, double span, double s,
                    double result[4]) {
    double ends[4], slopes[4], rise = s * s * (3 - 2 * s);
    mix(key_value(curve, key), 1 - rise, key_value(curve, key + 1), rise, ends);
    mix(curve->values[3 * key + 2], s * (1 - s) * (1 - s), curve->values[3 * key + 3],
        s * s * (s - 1), slopes);
    mix(ends, 1, slopes, span, result);
}

// A rotation comes out at any length.
static void read_curve(const motion_curve *curve, double time, bool rotation, double result[4]) {
    if (curve->count == 0)
        return;
    size_t next = count_until(curve, time), key = next ? next - 1 : 0;
    if (next == 0 || next == curve->count || curve->kind == CURVE_STEP) {
        memcpy(result, key_value(curve, key), 4 * sizeof *result);
        return;
    }
    double span = curve->times[next] - curve->times[key], share = (time - curve->times[key]) / span;
    if (curve->kind == CURVE_CUBIC)
        hermite(curve, key, span, share, result);
    else if (rotation)
        slerp(key_value(curve, key), key_value(curve, next), share, result);
    else
        mix(key_value(curve, key), 1 - share, key_value(curve, next), share, result);
}

static double next_time(const motion_curve *curve, double time) {
    size_t next = count_until(curve, time);
    return next < curve->count ? curve->times[next] : INFINITY;
}

// ---- Keyframes

typedef struct {
    const motion *motion;
    affine into_object; // From the space of the node's parent.
    affine from_object; // To the node's own space, after its scale.
    size_t *budget;
    list *keyframes;
    motion_result result;
} sampler;

static const double UNSCALED[3] = {1, 1, 1};

static bool is_going(const sampler *sampler) {
    return sampler->result <= MOTION_STRETCHED;
}

static void note(sampler *sampler, motion_result result) {
    if (is_going(sampler))
        sampler->result = result;
}

static source_keyframe pose_at(sampler *sampler, double time) {
    const motion *motion = sampler->motion;
    double position[4] = {0}, rotation[4];
    memcpy(position, motion->position, sizeof motion->position);
    memcpy(rotation, motion->rotation, sizeof rotation);
    read_curve(&motion->moves, time, false, position);
    read_curve(&motion->turns, time, true, rotation);
    affine whole = affine_from_parts(position, rotation, UNSCALED), rest;
    whole = affine_compose(&whole, &sampler->from_object);
    whole = affine_compose(&sampler->into_object, &whole);
    source_keyframe key = {.time = time};
    affine_split(&whole, key.position, key.rotation, &rest);
    for (int i = 0; i < 9; i++)
        if (fabs(rest.rows[i / 3][i % 3] - (i / 3 == i % 3)) > MOST_STRETCH)
            note(sampler, MOTION_STRETCHED);
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(key.position[axis]) <= SCENE_MAX_EXTENT))
            note(sampler, MOTION_TOO_FAR);
    return key;
}

static source_keyframe blend(const source_keyframe *a, const source_keyframe *b, double share) {
    source_keyframe key = {.time = a->time + share * (b->time - a->time)};
    for (int axis = 0; axis < 3; axis++)
        key.position[axis] = a->position[axis] + share * (b->position[axis] - a->position[axis]);
    mix(a->rotation, 1 - share, b->rotation, dot4(a->rotation, b->rotation) < 0 ? -share : share,
        key.rotation);
    vector_normalize(key.rotation, 4);
    return key;
}

static bool is_close(const source_keyframe *a, const source_keyframe *b) {
    const double *p = a->position, *q = b->position;
    return hypot(hypot(p[0] - q[0], p[1] - q[1]), p[2] - q[2]) <= MARGIN * MOTION_METRES &&
           fabs(dot4(a->rotation, b->rotation)) >= cos(MARGIN * MOTION_DEGREES * M_PI / 360);
}

static source_keyframe *last_key(const sampler *sampler) {
    return (source_keyframe *)sampler->keyframes->items + sampler->keyframes->count - 1;
}

// Times have to rise in single precision too, and neighbours have to be the short way round.
static void add_key(sampler *sampler, source_keyframe key) {
    bool first = sampler->keyframes->count == 0;
    if (!first && dot4(last_key(sampler)->rotation, key.rotation) < 0)
        mix(key.rotation, -1, key.rotation, 0, key.rotation);
    if (*sampler->budget == 0) {
        note(sampler, MOTION_TOO_LONG);
        return;
    }
    --*sampler->budget;
    if (!first && (float)key.time <= (float)last_key(sampler)->time)
        *last_key(sampler) = key;
    else if (!list_push(sampler->keyframes, &key))
        note(sampler, MOTION_OUT_OF_MEMORY);
}

// Adds `to`, and as many before it as it takes to get there from `from`.
static void follow(sampler *sampler, source_keyframe from, source_keyframe to) {
    bool close = true;
    for (int i = 1; i < PROBES && close && to.time - from.time > 2 * SHORTEST_SPAN; i++) {
        source_keyframe even = blend(&from, &to, (double)i / PROBES);
        source_keyframe right = pose_at(sampler, even.time);
        close = is_close(&even, &right);
    }
    if (close) {
        add_key(sampler, to);
    } else if (is_going(sampler)) {
        source_keyframe middle = pose_at(sampler, (from.time + to.time) / 2);
        follow(sampler, from, middle);
        follow(sampler, middle, to);
    }
}

// As far as the next time of either curve. Nothing solid can jump, so a jump becomes a dash.
static double add_span(sampler *sampler, double start) {
    const motion *motion = sampler->motion;
    double end = fmin(motion->duration,
                      fmin(next_time(&motion->moves, start), next_time(&motion->turns, start)));
    source_keyframe from = *last_key(sampler), to = pose_at(sampler, end);
    source_keyframe before = pose_at(sampler, nextafter(end, 0));
    if (is_close(&before, &to)) {
        follow(sampler, from, to);
    } else {
        follow(sampler, from, pose_at(sampler, end - fmin(JUMP_SECONDS, (end - start) / 2)));
        add_key(sampler, to);
    }
    return end;
}

static bool keep_at_rest(double duration, list *keyframes) {
    list_free(keyframes);
    *keyframes = LIST_OF(source_keyframe);
    return list_push(keyframes, &(source_keyframe){.rotation[3] = 1}) &&
           list_push(keyframes, &(source_keyframe){.time = duration, .rotation[3] = 1});
}

motion_result motion_sample(const motion *motion, const affine *shape, size_t *budget,
                            list *keyframes) {
    affine posed = affine_from_parts(motion->position, motion->rotation, UNSCALED);
    affine at_rest = affine_compose(&posed, &motion->scale);
    affine from_parent = affine_invert(&at_rest), from_object = affine_invert(shape);
    sampler sampler = {.motion = motion,
                       .into_object = affine_compose(shape, &from_parent),
                       .from_object = affine_compose(&motion->scale, &from_object),
                       .keyframes = keyframes};
    sampler.budget = budget;
    *keyframes = LIST_OF(source_keyframe);
    if (motion->moves.count + motion->turns.count == 0)
        note(&sampler, MOTION_TOO_LONG);
    add_key(&sampler, pose_at(&sampler, 0));
    for (double time = 0; time < motion->duration && is_going(&sampler);)
        time = add_span(&sampler, time);
    return is_going(&sampler) || keep_at_rest(motion->duration, keyframes) ? sampler.result
                                                                           : MOTION_OUT_OF_MEMORY;
}

void motion_free(motion *motion) {
    if (!motion)
        return;
    free(motion->moves.times);
    free(motion->moves.values);
    free(motion->turns.times);
    free(motion->turns.values);
    free(motion);
}
