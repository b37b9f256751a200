#include "scene/bake/split.h"

enum { BINS = 16, KEYS = 4 };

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

static region extent_of(const triangle *face) {
    const vec3 *c = face->corner;
    return (region){vec_min(vec_min(c[0], c[1]), c[2]), vec_max(vec_max(c[0], c[1]), c[2])};
}

static region joined(region a, region b) {
    return (region){vec_min(a.low, b.low), vec_max(a.high, b.high)};
}

static float key_of(region extent, int key) {
    vec3 sum = vec_add(extent.low, extent.high);
    vec3 size = vec_sub(extent.high, extent.low);
    const float keys[KEYS] = {sum.x, sum.y, sum.z, sqrt_f(size.x + size.y + size.z)};
    return keys[key];
}

static int bin_of(region extent, binning by) {
    return (int)clamp_f((key_of(extent, by.key) - by.low) * by.scale, 0, BINS - 1);
}

group group_of(triangle *faces, size_t count) {
    group members = {faces, count, REGION_EMPTY};
    for (size_t i = 0; i < count; i++)
        members.extent = joined(members.extent, extent_of(&faces[i]));
    return members;
}

float group_cost(group members) {
    // Queries have a size of their own, so even a flat or thin box has a cost.
    vec3 size = vec_sub(members.extent.high, members.extent.low);
    float girth = (size.x + size.y + size.z) / 16;
    size = vec_add(size, (vec3){girth, girth, girth});
    size_t packets = (members.count + PACKET_SIZE - 1) / PACKET_SIZE;
    return (size.x * size.y + size.y * size.z + size.z * size.x) * (float)packets;
}

static void consider(cut *best, group members, binning by) {
    group bins[BINS];
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = (group){.extent = REGION_EMPTY};
    for (size_t i = 0; i < members.count; i++) {
        region extent = extent_of(&members.faces[i]);
        group *bin = &bins[bin_of(extent, by)];
        bin->count++;
        bin->extent = joined(bin->extent, extent);
    }
    float right_costs[BINS];
    group side = {.extent = REGION_EMPTY};
    for (int bin = BINS - 1; bin > 0; bin--) {
        side = (group){NULL, side.count + bins[bin].count, joined(side.extent, bins[bin].extent)};
        right_costs[bin] = side.count ? group_cost(side) : 0;
    }
    side = (group){.extent = REGION_EMPTY};
    for (int bin = 0; bin < BINS - 1; bin++) {
        side = (group){NULL, side.count + bins[bin].count, joined(side.extent, bins[bin].extent)};
        if (side.count == 0 || side.count == members.count)
            continue;
        float cost = group_cost(side) + right_costs[bin + 1];
        if (cost < best->cost)
            *best = (cut){by, bin + 1, cost};
    }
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
    float low[KEYS] = {1e30F, 1e30F, 1e30F, 1e30F};
    float high[KEYS] = {-1e30F, -1e30F, -1e30F, -1e30F};
    for (size_t i = 0; i < members->count; i++) {
        region extent = extent_of(&members->faces[i]);
        for (int key = 0; key < KEYS; key++) {
            low[key] = min_f(low[key], key_of(extent, key));
            high[key] = max_f(high[key], key_of(extent, key));
        }
    }
    float widest = max_f(max_f(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    cut best = {.cost = 1e38F};
    for (int key = 0; key < KEYS; key++) {
        float spread = high[key] - low[key];
        bool promising = key < 3 ? spread > widest / 2 : spread > low[key];
        if (promising && spread > 1e-12F)
            consider(&best, *members, (binning){key, low[key], BINS / spread});
    }
    if (best.first_right == 0)
        return group_halve(members);

    triangle *faces = members->faces;
    size_t left = 0;
    for (size_t i = 0; i < members->count; i++) {
        if (bin_of(extent_of(&faces[i]), best.by) < best.first_right) {
            triangle moved = faces[i];
            faces[i] = faces[left];
            faces[left++] = moved;
        }
    }
    return split_at(members, left);
}
