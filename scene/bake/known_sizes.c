#include "scene/bake/known_sizes.h"

#include <math.h>

// Cosines between a normal and the up axis.
#define LEVEL 0.99F
#define UPRIGHT 0.05F

typedef struct {
    const surface_samples *taken;
    const surface_sample *sample;
    vec3 up;
} probe;

static clearance free_at(const probe *probe, vec3 from, vec3 direction) {
    return surface_samples_clearance(probe->taken, from, direction);
}

static bool is_within(float value, float low, float high) {
    return value >= low && value <= high;
}

// The sides of the rectangle that a triangle is half of, the shorter first. False if it is not.
static bool find_rectangle(const face *face, vec3 sides[2]) {
    for (int k = 0; k < 3; k++) {
        vec3 a = vec_sub(face->corner[(k + 1) % 3], face->corner[k]);
        vec3 b = vec_sub(face->corner[(k + 2) % 3], face->corner[k]);
        bool a_first = vec_length2(a) < vec_length2(b);
        sides[0] = a_first ? a : b;
        sides[1] = a_first ? b : a;
        if (abs_f(vec_dot(a, b)) < 0.1F * vec_length(a) * vec_length(b))
            return true;
    }
    return false;
}

// The sample is on a jamb. Unlike a window or a niche, a doorway has the same floor as the larger
// spaces that it joins.
static float measure_doorway(const probe *probe, vec3 front, clearance gap) {
    vec3 normal = probe->sample->face.normal, through = vec_cross(probe->up, normal);
    float height = gap.ahead + gap.behind;
    float width = height < INFINITY ? free_at(probe, front, normal).ahead : 0;
    if (!is_within(width, 0.27F * height, 0.85F * height))
        return 0;
    for (int side = -1; side <= 1; side += 2) {
        vec3 past =
            vec_mad(vec_mad(front, normal, width / 2), through, 0.25F * height * (float)side);
        clearance across = free_at(probe, past, normal), upright = free_at(probe, past, probe->up);
        if (across.ahead + across.behind < 1.2F * width ||
            upright.ahead + upright.behind < 1.05F * height ||
            (upright.behind < INFINITY && abs_f(upright.behind - gap.behind) > 0.1F * height))
            return 0;
    }
    return height;
}

// The sample is on a shut door: a rectangle that stands on the floor, and ends below a ceiling.
static float measure_leaf(const probe *probe, vec3 front) {
    const face *face = &probe->sample->face;
    vec3 sides[2];
    if (!find_rectangle(face, sides))
        return 0;
    float height = abs_f(vec_dot(sides[1], probe->up)), bottom = INFINITY;
    if (!is_within(vec_length(sides[0]), 0.3F * height, 0.55F * height))
        return 0;
    for (int k = 0; k < 3; k++)
        bottom = min_f(bottom, vec_dot(vec_sub(face->corner[k], front), probe->up));
    clearance near = free_at(probe, front, probe->up);
    clearance room = free_at(probe, vec_mad(front, face->normal, 0.25F * height), probe->up);
    bool is_door = abs_f(room.behind + bottom) < 0.03F * height &&
                   room.ahead + room.behind > 1.08F * height &&
                   near.ahead + near.behind < 1.06F * height &&
                   free_at(probe, front, face->normal).ahead > 0.4F * height;
    return is_door ? height : 0;
}

static float measure_door(const probe *probe) {
    vec3 front = surface_samples_front(probe->sample);
    float doorway = measure_doorway(probe, front, free_at(probe, front, probe->up));
    return doorway > 0 ? doorway : measure_leaf(probe, front);
}

// The sample is on a tread, and the next three go evenly down.
static float measure_stair(const probe *probe) {
    const vec3 *corner = probe->sample->face.corner;
    vec3 sides[2];
    if (!find_rectangle(&probe->sample->face, sides) ||
        vec_length(sides[1]) < 1.5F * vec_length(sides[0]))
        return 0;
    float depth = vec_length(sides[0]);
    vec3 middle = vec_lerp(corner[0], vec_lerp(corner[1], corner[2], 0.5F), 2.0F / 3);
    middle = vec_mad(middle, probe->up, depth / 8);
    for (int way = -1; way <= 1; way += 2) {
        float rise = 0;
        int step = 1;
        for (; step <= 3; step++) {
            vec3 over = vec_mad(middle, sides[0], 0.95F * (float)(way * step));
            float drop = free_at(probe, over, probe->up).behind - depth / 8;
            rise = step == 1 ? drop : rise;
            if (!is_within(rise, 0.45F * depth, depth) ||
                abs_f(drop - rise * (float)step) > 0.05F * rise)
                break;
        }
        if (step > 3 && free_at(probe, middle, probe->up).ahead > 6 * depth)
            return rise;
    }
    return 0;
}

// One of four level directions. The up axis is never X.
static vec3 side_of(const probe *probe, int side) {
    const vec3 x = {1, 0, 0};
    return vec_scale(side < 2 ? x : vec_cross(probe->up, x), side % 2 ? -1 : 1);
}

// The sample is on a thin top, with open space over it, under it and beside it.
static float measure_table(const probe *probe) {
    vec3 up = probe->up, top = probe->sample->point;
    float skin = vec_distance(surface_samples_front(probe->sample), top);
    float height = skin + free_at(probe, vec_mad(top, up, -skin), up).behind;
    if (height == INFINITY)
        return 0;
    float under = free_at(probe, vec_mad(top, up, -height - skin), up).behind;
    if (under < INFINITY && under > 4 * height) // That was only the top's thickness.
        height += skin + under;
    if (free_at(probe, vec_mad(top, up, skin), up).ahead < 1.5F * height)
        return 0;
    int open = 0, ends = 0;
    for (int side = 0; side < 4; side++) {
        vec3 way = side_of(probe, side);
        open += free_at(probe, vec_mad(top, up, -0.6F * height), way).ahead > 1.5F * height;
        vec3 beside = vec_mad(vec_mad(top, up, 0.1F * height), way, 1.3F * height);
        ends += abs_f(free_at(probe, beside, up).behind - 1.1F * height) < 0.05F * height;
    }
    return open >= 2 && ends >= 1 ? height : 0;
}

// The sample is on top of something, with open floor beside it that is about as far off as down.
static float measure_furniture(const probe *probe) {
    vec3 top = surface_samples_front(probe->sample);
    float headroom = free_at(probe, top, probe->up).ahead, highest = 0;
    for (int side = 0; side < 4; side++) {
        vec3 way = side_of(probe, side);
        float room = free_at(probe, top, way).ahead;
        float out = sqrt_f(face_area(&probe->sample->face)) / 2;
        for (int doubled = 0; doubled < 6 && out < room; doubled++, out *= 2) {
            clearance beside = free_at(probe, vec_mad(top, way, out), probe->up);
            if (is_within(beside.behind, out / 2, 16 * out) && beside.ahead > beside.behind)
                highest = max_f(highest, beside.behind);
        }
    }
    return headroom > highest ? highest : 0;
}

float known_sizes_measure(const surface_samples *taken, const surface_sample *sample, vec3 up,
                          known_kind kind) {
    const probe probe = {taken, sample, up};
    float cosine = vec_dot(sample->face.normal, up);
    if (kind == KNOWN_DOOR)
        return abs_f(cosine) < UPRIGHT ? measure_door(&probe) : 0;
    if (cosine < LEVEL)
        return 0;
    return kind == KNOWN_STAIR   ? measure_stair(&probe)
           : kind == KNOWN_TABLE ? measure_table(&probe)
                                 : measure_furniture(&probe);
}
