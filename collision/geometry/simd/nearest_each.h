// The nearest triangle to each of many capsules.
//
// One search spends most of its time waiting: each box decides which comes next, and the processor
// cannot guess that. So all the capsules go down the tree together, a level at a time, through
// queues that are filled and emptied with no branch. The few triangles that are left for each then
// share the lanes of the exact test.
#pragma once

#include "collision/geometry/capsule_set.h"
#include "collision/geometry/simd/nearest.h"

enum { MOST_NODES = 512, MOST_LEAVES = 128, MOST_PACKETS = 128, MOST_PAIRS = 64 };

// Some boxes of a node, which one capsule may reach.
typedef struct {
    const uint32_t *children;
    uint32_t boxes, capsule;
} reached;

// How far the boxes of a node are from a capsule's axis, as squares: at least, and at their
// centres.
typedef struct {
    float least2[PACKET_SIZE], centre2[PACKET_SIZE];
} box_distances;

// LANES triangles, some of which may turn out to be the nearest to a capsule. Each is at least
// `off_plane` away, and at least the root of `clearance2` over `length2`.
typedef struct {
    lanes off_plane, clearance2, length2;
    const packet *source;
    uint32_t number, capsule;
} bracketed;

// The capsules in the surface's frame. All but `a` are relative to that.
typedef struct {
    float a[3][CAPSULE_SET_SIZE], along[3][CAPSULE_SET_SIZE];
    float back[3][CAPSULE_SET_SIZE]; // Against `along`, and as long as its inverse.
    float middle[3][CAPSULE_SET_SIZE], half[3][CAPSULE_SET_SIZE]; // Of the box around the axis.
    float margin[CAPSULE_SET_SIZE]; // The nearest triangle is no farther, if there is one.
} axes;

// Triangles, each with the axis of a capsule and relative to its start, for the exact test.
typedef struct {
    float corner[3][3][MOST_PAIRS + LANES], normal[3][MOST_PAIRS + LANES];
    float along[3][MOST_PAIRS + LANES];
    uint32_t numbers[MOST_PAIRS + LANES], capsules[MOST_PAIRS + LANES];
} pair_rows;

typedef struct {
    lanes most2[CAPSULE_SET_SIZE]; // Each capsule has a triangle within the root of each.
    bracketed waiting[MOST_PACKETS];
    const mesh_bvh *mesh;
    const capsule_set *set;
    axes all;
    reached nodes[MOST_NODES + 1];
    reached leaves[MOST_LEAVES + 1]; // Their boxes are those of packets.
    box_distances distances[MOST_LEAVES + 1];
    size_t leaf_count;
    size_t waiting_count;
    uint64_t best[CAPSULE_SET_SIZE]; // A distance's bits over a triangle's number: as `precedes`.
    uint32_t searching, found;       // Capsules that have leaves, and that have hits.
    mesh_hit *hits;
} each_query;

#define SPLAT_ROWS(rows, i) splat3((vec3){(rows)[0][i], (rows)[1][i], (rows)[2][i]})

LANE_INLINE uint64_t rank_of(float distance, uint32_t triangle) {
    uint32_t bits;
    __builtin_memcpy(&bits, &distance, sizeof bits);
    return (uint64_t)bits << 32 | triangle;
}

// a * b + c, rounded in whichever way is quickest. It is for bounds, which have slack for that.
LANE_INLINE lanes rough_mad(lanes a, lanes b, lanes c) {
#if LANES == 8
    return __builtin_ia32_vfmaddps256(a, b, c);
#else
    return a * b + c;
#endif
}

LANE_INLINE lanes rough_dot(lanes3 a, lanes3 b) {
    return rough_mad(a.z, b.z, rough_mad(a.y, b.y, a.x * b.x));
}

// The boxes around the capsules.
typedef struct {
    lanes3 low[CAPSULE_SET_SIZE / LANES], high[CAPSULE_SET_SIZE / LANES];
    unsigned count;
    region whole;
} capsule_boxes;

LANE_INLINE void place_capsules(axes *all, capsule_boxes *boxes, const capsule_set *set,
                                const matrix *frame, uint32_t which) {
    lanes3 low = splat3((vec3){1e30F, 1e30F, 1e30F});
    lanes3 high = splat3((vec3){-1e30F, -1e30F, -1e30F});
    matrix own = *frame;
    vec3 at = own.origin;
    float rounding = BOX_ROUNDING * (100 + abs_f(at.x) + abs_f(at.y) + abs_f(at.z));
    boxes->count = (CAPSULE_SET_SIZE - 1 - (unsigned)__builtin_clz(which)) / LANES + 1;
    for (size_t i = 0; i < boxes->count; i++) {
        size_t first = i * LANES;
        lanes3 a = matrix_apply3(&own, LOAD_ROWS(set->a, first));
        lanes3 b = matrix_apply3(&own, LOAD_ROWS(set->b, first));
        STORE_ROWS(all->a, first, a);
        STORE_ROWS(all->along, first, sub3(b, a));
        lanes radius =
            choose(mask_of(which >> first), load(set->radius + first) + rounding, splat(-1e30F));
        lanes3 margin = {radius, radius, radius};
        boxes->low[i] = sub3(min3(a, b), margin);
        boxes->high[i] = add3(max3(a, b), margin);
        low = min3(low, boxes->low[i]);
        high = max3(high, boxes->high[i]);
    }
    boxes->whole = (region){{lanes_least(low.x), lanes_least(low.y), lanes_least(low.z)},
                            {-lanes_least(-high.x), -lanes_least(-high.y), -lanes_least(-high.z)}};
}

// Works out the rest of the axes, for each row that has one of these capsules. Returns those rows'.
LANE_INLINE uint32_t prepare_axes(axes *all, const capsule_set *set, uint32_t capsules) {
    uint32_t prepared = 0;
    for (; capsules; capsules &= ~prepared) {
        size_t first = (size_t)__builtin_ctz(capsules) / LANES * LANES;
        lanes3 along = LOAD_ROWS(all->along, first);
        lanes3 middle = scale3(along, splat(0.5F));
        STORE_ROWS(all->back, first, scale3(along, -1 / nonzero(rough_dot(along, along))));
        STORE_ROWS(all->middle, first, middle);
        STORE_ROWS(all->half, first, abs3(middle));
        store(all->margin + first, load(set->radius + first) + BOUNDS_SLACK);
        prepared |= ALL_LANES << first;
    }
    return prepared;
}

LANE_INLINE unsigned boxes_overlap(lanes3 low, lanes3 high, lanes3 other_low, lanes3 other_high) {
    lanes3 gap = max3(sub3(low, other_high), sub3(other_low, high));
    return mask_bits(lanes_max(lanes_max(gap.x, gap.y), gap.z) <= 0);
}

// The capsules whose boxes meet any of a node's.
LANE_INLINE uint32_t capsules_at(const box_node *node, const capsule_boxes *boxes) {
    uint32_t capsules = 0;
    for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
        lanes3 low = sub3(load3(node->centre, first), load3(node->half, first));
        lanes3 high = add3(load3(node->centre, first), load3(node->half, first));
        unsigned near =
            boxes_overlap(low, high, splat3(boxes->whole.low), splat3(boxes->whole.high));
        while (near) {
            unsigned lane = take_lane(&near);
            lanes3 one_low = splat3(lane3(low, lane));
            lanes3 one_high = splat3(lane3(high, lane));
            for (unsigned i = 0; i < boxes->count; i++)
                capsules |= boxes_overlap(one_low, one_high, boxes->low[i], boxes->high[i])
                            << i * LANES;
        }
    }
    return capsules;
}

// From a capsule's axis to a point that is given relative to its start, by the shortest way.
LANE_INLINE lanes3 axis_offset(const axes *all, size_t i, lanes3 point) {
    lanes3 along = SPLAT_ROWS(all->along, i);
    lanes back =
        lanes_min(lanes_max(rough_dot(point, SPLAT_ROWS(all->back, i)), splat(-1)), splat(0));
    return (lanes3){rough_mad(along.x, back, point.x), rough_mad(along.y, back, point.y),
                    rough_mad(along.z, back, point.z)};
}

// Queues the boxes of a node that capsule i may reach.
LANE_INLINE void visit_node(each_query *query, const box_node *node, size_t i, size_t *node_count,
                            size_t *leaf_count) {
    const axes *all = &query->all;
    box_distances *distances = &query->distances[*leaf_count];
    unsigned near = 0;
    unsigned packets = 0;
    for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
        lanes3 half = load3(node->half, first);
        lanes3 centre = sub3(load3(node->centre, first), SPLAT_ROWS(all->a, i));
        lanes3 gap = max3(sub3(abs3(sub3(centre, SPLAT_ROWS(all->middle, i))),
                               add3(half, SPLAT_ROWS(all->half, i))),
                          splat3((vec3){0, 0, 0}));
        lanes3 offset = axis_offset(all, i, centre);
        lanes length2 = rough_dot(offset, offset);
        lanes clearance = lanes_max(length2 - rough_dot(abs3(offset), half), splat(0));
        lanes least2 =
            lanes_max(clearance * clearance * (1 / nonzero(length2)), rough_dot(gap, gap));
        store(distances->least2 + first, least2);
        store(distances->centre2 + first, length2);
        near |= mask_bits(least2 <= splat(all->margin[i]) * all->margin[i]) << first;
        packets |= mask_bits((mask)load((const float *)node->child + first)) << first;
    }
    query->nodes[*node_count] = (reached){node->child, near & ~packets, (uint32_t)i};
    *node_count += (near & ~packets) != 0;
    query->leaves[*leaf_count] = (reached){node->child, near & packets, (uint32_t)i};
    *leaf_count += (near & packets) != 0;
}

// Takes one box from the entry at `head`, and moves on if that was its last.
LANE_INLINE uint32_t take_child(reached *queue, size_t *head) {
    reached *next = &queue[*head];
    uint32_t child = next->children[take_lane(&next->boxes)];
    *head += next->boxes == 0;
    return child & ~CHILD_PACKET;
}

// As `bracket`, with no root and no division. Returns the squares of how far they may be.
LANE_INLINE lanes bracket_for(const axes *all, size_t i, const packet *source, unsigned first,
                              bracketed *found) {
    triangles faces =
        triangles_load(source, first, (vec3){all->a[0][i], all->a[1][i], all->a[2][i]});
    const lanes3 *corner = faces.corner;
    lanes3 along = SPLAT_ROWS(all->along, i);
    lanes at_a = rough_dot(corner[0], faces.normal);
    lanes at_b = at_a - rough_dot(along, faces.normal);
    found->off_plane = lanes_max(lanes_min(at_a, at_b), -lanes_max(at_a, at_b));
    lanes3 way =
        axis_offset(all, i, scale3(add3(add3(corner[0], corner[1]), corner[2]), splat(1.0F / 3)));
    lanes nearest = lanes_min(lanes_min(rough_dot(corner[0], way), rough_dot(corner[1], way)),
                              rough_dot(corner[2], way));
    lanes clearance = lanes_max(nearest - lanes_max(rough_dot(along, way), splat(0)), splat(0));
    found->clearance2 = clearance * clearance;
    found->length2 = rough_dot(way, way);
    // The middle of a large triangle is rounded as its corners are.
    return found->length2 + 1e-6F * rough_dot(corner[0], corner[0]);
}

// The exact test. The rows' spare lanes are set too.
static void test_pairs(each_query *query, const pair_rows *pairs, size_t count) {
    approach closest[MOST_PAIRS / LANES];
    for (size_t first = 0; first < count; first += LANES) {
        triangles faces = {{LOAD_ROWS(pairs->corner[0], first), LOAD_ROWS(pairs->corner[1], first),
                            LOAD_ROWS(pairs->corner[2], first)},
                           LOAD_ROWS(pairs->normal, first)};
        closest[first / LANES] =
            closest_approach(&faces, splat3((vec3){0, 0, 0}), LOAD_ROWS(pairs->along, first));
    }
    uint32_t winners[CAPSULE_SET_SIZE + 1];
    uint32_t nearer = 0;
    for (size_t slot = 0; slot < count; slot++) {
        uint32_t i = pairs->capsules[slot];
        uint64_t rank = rank_of(closest[slot / LANES].distance[slot % LANES], pairs->numbers[slot]);
        uint32_t wins = rank < query->best[i];
        query->best[i] = wins ? rank : query->best[i];
        winners[wins ? i : CAPSULE_SET_SIZE] = (uint32_t)slot;
        nearer |= wins << i;
    }
    query->found |= nearer;
    axes *all = &query->all;
    while (nearer) {
        unsigned i = take_lane(&nearer);
        unsigned slot = winners[i];
        vec3 origin = {all->a[0][i], all->a[1][i], all->a[2][i]};
        query->hits[i] =
            hit_in_lane(&closest[slot / LANES], slot % LANES, origin, pairs->numbers[slot]);
        all->margin[i] = min_f(all->margin[i], query->hits[i].distance + BOUNDS_SLACK);
    }
}

// The numbers of the set bits of each of 16 values, one in each hexadecimal digit.
static const uint16_t BIT_LISTS[16] = {0,   0x0,  0x1,  0x10,  0x2,  0x20,  0x21,  0x210,
                                       0x3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};

LANE_INLINE unsigned count_of_four(unsigned bits) {
    return 0x4332322132212110U >> 4 * bits & 0xF;
}

// The numbers of the set bits, in order, and then any lanes'.
LANE_INLINE mask lanes_listed(unsigned bits) {
#if LANES == 8
    uint32_t list = BIT_LISTS[bits & 0xF] | (BIT_LISTS[bits >> 4] + 0x4444U)
                                                << 4 * count_of_four(bits & 0xF);
    return ((mask){0} + (int32_t)list) >> (mask){0, 4, 8, 12, 16, 20, 24, 28} & 7;
#else
    int list = BIT_LISTS[bits];
    return (mask){list & 3, list >> 4 & 3, list >> 8 & 3, list >> 12};
#endif
}

LANE_INLINE lanes lanes_pick(lanes from, mask order) {
#if LANES == 8
    return __builtin_ia32_permvarsf256(from, order);
#else
    return (lanes){from[order[0]], from[order[1]], from[order[2]], from[order[3]]};
#endif
}

LANE_INLINE lanes3 pick3(lanes3 from, mask order) {
    return (lanes3){lanes_pick(from.x, order), lanes_pick(from.y, order),
                    lanes_pick(from.z, order)};
}

// Writes LANES pairs at `slot`, of which the first are the `wanted` ones.
LANE_INLINE void put_pairs(pair_rows *pairs, size_t slot, const axes *all, const bracketed *some,
                           unsigned wanted) {
    mask order = lanes_listed(wanted);
    unsigned first = some->number % PACKET_SIZE;
    lanes3 a = SPLAT_ROWS(all->a, some->capsule);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        STORE_ROWS(pairs->corner[k], slot,
                   sub3(pick3(load3(some->source->corner[k], first), order), a));
    STORE_ROWS(pairs->normal, slot, pick3(load3(some->source->normal, first), order));
    STORE_ROWS(pairs->along, slot, SPLAT_ROWS(all->along, some->capsule));
    store((float *)pairs->numbers + slot, (lanes)(order + (int32_t)some->number));
    store((float *)pairs->capsules + slot, (lanes)((mask){0} + (int32_t)some->capsule));
}

// Narrows each capsule's margin to the triangles that have been bracketed for it.
LANE_INLINE void narrow_margins(each_query *query) {
    for (uint32_t left = query->searching; left;) {
        unsigned i = take_lane(&left);
        float most = sqrt_f(lanes_least(query->most2[i])) + 2 * BOUNDS_SLACK;
        query->all.margin[i] = min_f(query->all.margin[i], most);
    }
}

// Tests those of the waiting triangles that are within their capsules' margins.
static void settle_each(each_query *query) {
    narrow_margins(query);
    struct {
        uint32_t lanes, index;
    } near[MOST_PACKETS + 1];
    size_t near_count = 0;
    for (uint32_t index = 0; index < query->waiting_count; index++) {
        const bracketed *next = &query->waiting[index];
        lanes margin = splat(query->all.margin[next->capsule]);
        unsigned within = lanes_filled(next->source, next->number % PACKET_SIZE) &
                          mask_bits((next->off_plane <= margin) &
                                    (next->clearance2 <= next->length2 * (margin * margin)));
        near[near_count].lanes = within;
        near[near_count].index = index;
        near_count += within != 0;
    }
    query->waiting_count = 0;
    for (size_t head = 0; head < near_count;) {
        pair_rows pairs;
        size_t count = 0;
        for (; head < near_count && count <= MOST_PAIRS - LANES; head++) {
            put_pairs(&pairs, count, &query->all, &query->waiting[near[head].index],
                      near[head].lanes);
            count += count_of_four(near[head].lanes & 0xF) + count_of_four(near[head].lanes >> 4);
        }
        put_pairs(&pairs, count, &query->all, &query->waiting[near[head - 1].index], 0);
        test_pairs(query, &pairs, count);
    }
}

// Brackets the packets of these entries.
static void bracket_packets(each_query *query, reached *entries, size_t entry_count) {
    size_t count = query->waiting_count;
    for (size_t head = 0; head < entry_count;) {
        if (count == MOST_PACKETS) {
            query->waiting_count = count;
            settle_each(query);
            count = 0;
        }
        uint32_t i = entries[head].capsule;
        uint32_t index = take_child(entries, &head);
        for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
            bracketed *some = &query->waiting[count++];
            some->source = bvh_packet(query->mesh, index);
            some->number = index * PACKET_SIZE + first;
            some->capsule = i;
            query->most2[i] =
                lanes_min(query->most2[i], bracket_for(&query->all, i, some->source, first, some));
        }
    }
    query->waiting_count = count;
}

// Takes the packet whose centre is nearest to each capsule out of the leaves, and into `firsts`.
LANE_INLINE size_t take_likeliest(each_query *query, reached firsts[CAPSULE_SET_SIZE]) {
    // A square's leading bits, and then the numbers of its leaf and its box.
    enum { NUMBERS = MOST_LEAVES * PACKET_SIZE - 1 };
    lanes keys[CAPSULE_SET_SIZE];
    uint32_t capsules = 0;
    for (size_t leaf = 0; leaf < query->leaf_count; leaf++) {
        keys[query->leaves[leaf].capsule] = splat(1e30F);
        capsules |= 1U << query->leaves[leaf].capsule;
    }
    for (size_t leaf = 0; leaf < query->leaf_count; leaf++) {
        const reached *some = &query->leaves[leaf];
        for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
            lanes square =
                lanes_min(nonzero(load(query->distances[leaf].centre2 + first)), splat(1e29F));
            mask key = ((mask)square & ~NUMBERS) |
                       (lanes_listed(ALL_LANES) + (int32_t)(leaf * PACKET_SIZE + first));
            keys[some->capsule] =
                lanes_min(keys[some->capsule],
                          choose(mask_of(some->boxes >> first), (lanes)key, splat(1e30F)));
        }
    }
    for (uint32_t fresh = capsules & ~query->searching; fresh;) {
        unsigned i = take_lane(&fresh);
        query->most2[i] = splat(1e30F);
        query->best[i] = rank_of(query->set->radius[i], UINT32_MAX);
    }
    query->searching |= capsules;
    size_t count = 0;
    while (capsules) {
        unsigned i = take_lane(&capsules);
        uint32_t number = (uint32_t)(rank_of(lanes_least(keys[i]), 0) >> 32) & NUMBERS;
        reached *leaf = &query->leaves[number / PACKET_SIZE];
        firsts[count++] = (reached){leaf->children, 1U << number % PACKET_SIZE, i};
        leaf->boxes &= ~(1U << number % PACKET_SIZE);
    }
    return count;
}

// Empties the leaves. A first packet for each capsule narrows its margin, which rules out most.
static void search_leaves(each_query *query) {
    reached firsts[CAPSULE_SET_SIZE];
    bracket_packets(query, firsts, take_likeliest(query, firsts));
    narrow_margins(query);
    size_t count = 0;
    for (size_t leaf = 0; leaf < query->leaf_count; leaf++) {
        reached some = query->leaves[leaf];
        lanes margin = splat(query->all.margin[some.capsule]);
        unsigned near = 0;
        for (unsigned first = 0; first < PACKET_SIZE; first += LANES)
            near |= mask_bits(load(query->distances[leaf].least2 + first) <= margin * margin)
                    << first;
        query->leaves[count] = (reached){some.children, some.boxes & near, some.capsule};
        count += (some.boxes & near) != 0;
    }
    bracket_packets(query, query->leaves, count);
    settle_each(query);
}

// Finds the packets that each capsule may reach, and searches them. Returns false if the nodes are
// too many to queue.
LANE_INLINE bool descend(each_query *query, const capsule_boxes *boxes, uint32_t which) {
    const mesh_bvh *mesh = query->mesh;
    size_t nodes = 0;
    size_t leaves = 0;
    uint32_t prepared = 0;
    for (const box_node *top = mesh->tops; top < mesh->tops + mesh->top_count; top++) {
        uint32_t near = capsules_at(top, boxes) & which;
        prepared |= prepare_axes(&query->all, query->set, near & ~prepared);
        while (near) {
            if (nodes == MOST_NODES || leaves == MOST_LEAVES)
                return false;
            visit_node(query, top, take_lane(&near), &nodes, &leaves);
        }
    }
    for (size_t head = 0; head < nodes || leaves > 0; leaves = 0) {
        while (head < nodes && leaves < MOST_LEAVES) {
            if (nodes == MOST_NODES)
                return false;
            size_t i = query->nodes[head].capsule;
            visit_node(query, bvh_node(mesh, take_child(query->nodes, &head)), i, &nodes, &leaves);
        }
        query->leaf_count = leaves;
        if (leaves > 0)
            search_leaves(query);
    }
    return true;
}

static uint32_t kernel_nearest_each(const mesh_bvh *mesh, const capsule_set *set,
                                    const matrix *frame, uint32_t *which, mesh_hit *hits) {
    if (!*which || mesh->top_count == 0) {
        *which = 0;
        return 0;
    }
    each_query query;
    query.mesh = mesh;
    query.set = set;
    query.searching = query.found = 0;
    query.waiting_count = 0;
    query.hits = hits;
    capsule_boxes boxes;
    place_capsules(&query.all, &boxes, set, frame, *which);
    if (descend(&query, &boxes, *which))
        *which = 0;
    return query.found;
}
