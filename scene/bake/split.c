#include "scene/bake/split.h"

enum { BINS = 16, KEYS = SPLIT_KEYS };

// Triangles are sorted into bins by where they are along an axis, or (the last key) by their size:
// a floor's two huge triangles belong apart from the furniture on them.
typedef struct {
    int key;
    float low, scale;
} binning;

typedef struct {
    binning by;
    int first_right; // The first bin of the second group.
    float cost;
} cut;

// Baking spends most of its time in this file, on minima and maxima that fit one SIMD register.
typedef float quad __attribute__((vector_size(16)));

typedef struct {
    quad low, high;
} bounds;

typedef struct {
    bounds extent;
    size_t count;
} bin;

#define BOUNDS_EMPTY ((bounds){{1e30F, 1e30F, 1e30F, 1e30F}, {-1e30F, -1e30F, -1e30F, -1e30F}})

static inline bounds joined(bounds a, bounds b) {
    bounds both;
    for (int k = 0; k < 4; k++) {
        both.low[k] = min_f(a.low[k], b.low[k]);
        both.high[k] = max_f(a.high[k], b.high[k]);
    }
    return both;
}

static inline bounds point_at(vec3 point) {
    quad lanes = {point.x, point.y, point.z, 0};
    return (bounds){lanes, lanes};
}

static inline bounds bounds_of(const triangle *face) {
    const vec3 *c = face->corner;
    return joined(joined(point_at(c[0]), point_at(c[1])), point_at(c[2]));
}

static region region_of(bounds extent) {
    return (region){{extent.low[0], extent.low[1], extent.low[2]},
                    {extent.high[0], extent.high[1], extent.high[2]}};
}

static inline quad keys_of(bounds extent) {
    quad keys = extent.low + extent.high;
    quad size = extent.high - extent.low;
    keys[3] = sqrt_f(size[0] + size[1] + size[2]);
    return keys;
}

static inline int bin_of(quad keys, binning by) {
    int index = (int)((keys[by.key] - by.low) * by.scale);
    return index < BINS ? index : BINS - 1;
}

group group_of(triangle *faces, size_t count) {
    bounds extent = BOUNDS_EMPTY;
    bounds keys = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++) {
        bounds own = bounds_of(&faces[i]);
        extent = joined(extent, own);
        keys = joined(keys, (bounds){keys_of(own), keys_of(own)});
    }
    group members = {.faces = faces, .count = count, .extent = region_of(extent)};
    for (int key = 0; key < KEYS; key++) {
        members.least_key[key] = keys.low[key];
        members.greatest_key[key] = keys.high[key];
    }
    return members;
}

static inline float cost_of(region extent, size_t count) {
    // Queries have a size of their own, so even a flat or thin box has a cost.
    vec3 size = vec_sub(extent.high, extent.low);
    float girth = (size.x + size.y + size.z) / 16;
    size = vec_add(size, (vec3){girth, girth, girth});
    size_t packets = (count + PACKET_SIZE - 1) / PACKET_SIZE;
    return (size.x * size.y + size.y * size.z + size.z * size.x) * (float)packets;
}

float group_cost(group members) {
    return cost_of(members.extent, members.count);
}

// Tries a cut after each bin. An empty one would give the same cut again.
static void consider(cut *best, const bin bins[BINS], binning by) {
    int filled[BINS];
    int count = 0;
    for (int i = 0; i < BINS; i++) {
        filled[count] = i;
        count += bins[i].count > 0;
    }
    float right_costs[BINS];
    bin side = {BOUNDS_EMPTY, 0};
    for (int i = count - 1; i > 0; i--) {
        side =
            (bin){joined(side.extent, bins[filled[i]].extent), side.count + bins[filled[i]].count};
        right_costs[i] = cost_of(region_of(side.extent), side.count);
    }
    side = (bin){BOUNDS_EMPTY, 0};
    for (int i = 0; i < count - 1; i++) {
        side =
            (bin){joined(side.extent, bins[filled[i]].extent), side.count + bins[filled[i]].count};
        float cost = cost_of(region_of(side.extent), side.count) + right_costs[i + 1];
        if (cost < best->cost)
            *best = (cut){by, filled[i] + 1, cost};
    }
}

// Returns how many keys spread the triangles widely enough to be worth trying.
static int promising_binnings(const group *members, binning found[KEYS]) {
    const float *low = members->least_key;
    const float *high = members->greatest_key;
    float widest = max_f(max_f(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    int count = 0;
    for (int key = 0; key < KEYS; key++) {
        float spread = high[key] - low[key];
        bool promising = key < 3 ? spread > widest / 2 : spread > low[key];
        if (promising && spread > 1e-12F)
            found[count++] = (binning){key, low[key], BINS / spread};
    }
    return count;
}

static cut best_cut(const group *members) {
    binning binnings[KEYS];
    int count = promising_binnings(members, binnings);
    bin bins[KEYS][BINS];
    for (int k = 0; k < count; k++)
        for (int i = 0; i < BINS; i++)
            bins[k][i] = (bin){BOUNDS_EMPTY, 0};
    for (size_t i = 0; i < members->count; i++) {
        bounds extent = bounds_of(&members->faces[i]);
        quad keys = keys_of(extent);
        for (int k = 0; k < count; k++) {
            bin *into = &bins[k][bin_of(keys, binnings[k])];
            *into = (bin){joined(into->extent, extent), into->count + 1};
        }
    }
    cut best = {.cost = 1e38F};
    for (int k = 0; k < count; k++)
        consider(&best, bins[k], binnings[k]);
    return best;
}

static group split_at(group *members, size_t count) {
    group rest = group_of(members->faces + count, members->count - count);
    *members = group_of(members->faces, count);
    return rest;
}

group group_halve(group *members) {
    return split_at(members, (members->count / 2 + PACKET_SIZE - 1) / PACKET_SIZE * PACKET_SIZE);
}

group group_split(group *members) {
    cut best = best_cut(members);
    if (best.first_right == 0)
        return group_halve(members);

    triangle *faces = members->faces;
    size_t left = 0;
    for (size_t i = 0; i < members->count; i++) {
        if (bin_of(keys_of(bounds_of(&faces[i])), best.by) < best.first_right) {
            triangle moved = faces[i];
            faces[i] = faces[left];
            faces[left++] = moved;
        }
    }
    return split_at(members, left);
}
