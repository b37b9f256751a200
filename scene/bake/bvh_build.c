#include "scene/bake/bvh_build.h"

// ---- Splitting
//
// Splits a group of triangles in two, so that a query meets as few packets as it can.

enum { BINS = 16, KEYS = 4 };

typedef struct {
    triangle *faces;
    size_t count;
    region extent;
    float least_key[KEYS], greatest_key[KEYS]; // Of what a split may sort by.
} triangle_group;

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

static triangle_group group_of(triangle *faces, size_t count) {
    bounds extent = BOUNDS_EMPTY;
    bounds keys = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++) {
        bounds own = bounds_of(&faces[i]);
        extent = joined(extent, own);
        keys = joined(keys, (bounds){keys_of(own), keys_of(own)});
    }
    triangle_group group = {.faces = faces, .count = count, .extent = region_of(extent)};
    for (int key = 0; key < KEYS; key++) {
        group.least_key[key] = keys.low[key];
        group.greatest_key[key] = keys.high[key];
    }
    return group;
}

// The expected work of querying a group: the area of its box times its number of packets.
static inline float cost_of(region extent, size_t count) {
    // Queries have a size of their own, so even a flat or thin box has a cost.
    vec3 size = vec_sub(extent.high, extent.low);
    float girth = (size.x + size.y + size.z) / 16;
    size = vec_add(size, (vec3){girth, girth, girth});
    size_t packets = (count + PACKET_SIZE - 1) / PACKET_SIZE;
    return (size.x * size.y + size.y * size.z + size.z * size.x) * (float)packets;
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
static int promising_binnings(const triangle_group *group, binning found[KEYS]) {
    const float *low = group->least_key;
    const float *high = group->greatest_key;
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

static cut best_cut(const triangle_group *group) {
    binning binnings[KEYS];
    int count = promising_binnings(group, binnings);
    bin bins[KEYS][BINS];
    for (int k = 0; k < count; k++)
        for (int i = 0; i < BINS; i++)
            bins[k][i] = (bin){BOUNDS_EMPTY, 0};
    for (size_t i = 0; i < group->count; i++) {
        bounds extent = bounds_of(&group->faces[i]);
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

static triangle_group split_at(triangle_group *group, size_t count) {
    triangle_group rest = group_of(group->faces + count, group->count - count);
    *group = group_of(group->faces, count);
    return rest;
}

static triangle_group group_halve(triangle_group *group) {
    return split_at(group, (group->count / 2 + PACKET_SIZE - 1) / PACKET_SIZE * PACKET_SIZE);
}

// Each of these shrinks `group`, which has over a packet of triangles, and returns the rest.
static triangle_group group_split(triangle_group *group) {
    cut best = best_cut(group);
    if (best.first_right == 0)
        return group_halve(group);

    triangle *faces = group->faces;
    size_t left = 0;
    for (size_t i = 0; i < group->count; i++) {
        if (bin_of(keys_of(bounds_of(&faces[i])), best.by) < best.first_right) {
            triangle moved = faces[i];
            faces[i] = faces[left];
            faces[left++] = moved;
        }
    }
    return split_at(group, left);
}

// ---- Building

// A cluster is no wider than this on the ground, unless it is a single packet.
#define CLUSTER_WIDTH 4.0F

// From this depth on groups are simply halved, so that no tree outgrows BVH_MAX_DEPTH.
enum { BALANCED_DEPTH = 20 };

typedef struct {
    bvh_builder *builder;
    cluster_listener *listen;
    void *context;
} build_context;

static bool add_packet(bvh_builder *builder, triangle_group group, uint32_t *child) {
    *child = CHILD_PACKET | (uint32_t)builder->packets.count;
    packet *out = list_add(&builder->packets, 1);
    if (out)
        packet_fill(out, group.faces, (uint32_t)group.count);
    return out;
}

// Splits the largest group that is more than a packet, until a node is full.
static unsigned divide(triangle_group whole, int depth, triangle_group parts[PACKET_SIZE]) {
    unsigned count = 1;
    parts[0] = whole;
    for (; count < PACKET_SIZE; count++) {
        triangle_group *largest = NULL;
        for (triangle_group *part = parts; part < parts + count; part++) {
            if (part->count <= PACKET_SIZE)
                continue;
            if (!largest || (depth < BALANCED_DEPTH ? cost_of(part->extent, part->count) >
                                                          cost_of(largest->extent, largest->count)
                                                    : part->count > largest->count))
                largest = part;
        }
        if (!largest)
            break;
        parts[count] = depth < BALANCED_DEPTH ? group_split(largest) : group_halve(largest);
    }
    return count;
}

static bool build_subtree(build_context build, triangle_group group, int depth, branch *tree) {
    *tree = branch_around(group.extent, 0);
    bool cluster =
        group.count <= PACKET_SIZE ||
        (group.count <= BVH_CLUSTER_SIZE && 2 * max_f(tree->half.x, tree->half.z) <= CLUSTER_WIDTH);
    if (group.count <= PACKET_SIZE) {
        if (!add_packet(build.builder, group, &tree->child))
            return false;
    } else {
        build_context below = {build.builder, cluster ? NULL : build.listen, build.context};
        triangle_group parts[PACKET_SIZE];
        branch branches[PACKET_SIZE];
        unsigned count = divide(group, depth, parts);
        for (unsigned i = 0; i < count; i++)
            if (!build_subtree(below, parts[i], depth + 1, &branches[i]))
                return false;
        if (!bvh_build_parent(build.builder, branches, count, &tree->child))
            return false;
    }
    return !cluster || !build.listen ||
           build.listen(*tree, group.faces, group.count, build.context);
}

bool bvh_build(bvh_builder *builder, triangle *faces, size_t count, cluster_listener *listen,
               void *context, branch *tree) {
    return build_subtree((build_context){builder, listen, context}, group_of(faces, count), 0,
                         tree);
}

bool bvh_build_parent(bvh_builder *builder, const branch *branches, unsigned count,
                      uint32_t *node) {
    if (count == 1 && !(branches[0].child & CHILD_PACKET)) {
        *node = branches[0].child;
        return true;
    }
    *node = (uint32_t)builder->nodes.count;
    box_node *added = list_add(&builder->nodes, 1);
    if (!added)
        return false;
    node_clear(added);
    for (unsigned lane = 0; lane < count; lane++)
        node_set(added, lane, branches[lane]);
    return true;
}

bool bvh_build_union(bvh_builder *builder, branch *branches, unsigned count, branch *tree) {
    while (count > 1) {
        unsigned parents = 0;
        for (unsigned first = 0; first < count; first += PACKET_SIZE) {
            unsigned some = count - first < PACKET_SIZE ? count - first : PACKET_SIZE;
            region extent = REGION_EMPTY;
            for (unsigned i = first; i < first + some; i++)
                extent = region_union(extent, branch_extent(branches[i]));
            branch parent = branch_around(extent, 0);
            if (!bvh_build_parent(builder, branches + first, some, &parent.child))
                return false;
            branches[parents++] = parent;
        }
        count = parents;
    }
    *tree = branches[0];
    return true;
}

mesh_bvh bvh_builder_mesh(const bvh_builder *builder, uint32_t node) {
    const box_node *nodes = builder->nodes.items;
    return (mesh_bvh){nodes + node, 1, nodes, builder->packets.items};
}

void bvh_builder_free(bvh_builder *builder) {
    list_free(&builder->packets);
    list_free(&builder->nodes);
}
