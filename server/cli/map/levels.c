#include "server/cli/map/levels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

#define BIN_HEIGHT 0.1F
#define LEAST_STOREY_HEIGHT 1.8F
enum { STOREY_BINS = 5 }; // To either side: floor within these counts toward a storey.

// A storey has this share of the largest one's area, within these bounds in square metres, so that
// a landing is none. Floor that is not reached counts for less.
#define STOREY_SHARE 0.03F
#define STOREY_LEAST_AREA 2.0F
#define STOREY_ENOUGH_AREA 10.0F
#define UNREACHED_WEIGHT 0.3

// Feet can overhang a ledge, so even terraces overlap by this share, or this many square metres.
#define OVERLAP_SHARE 0.02
#define OVERLAP_AREA 1.5

typedef struct {
    double weight, weighted_height;
    size_t index;
} bin;

typedef struct {
    double area[LEVELS_MOST_STOREYS];
    double overlap[LEVELS_MOST_STOREYS][LEVELS_MOST_STOREYS]; // [upper][lower]
} storey_overlaps;

static bool matters(const nav_node *node) {
    return !node->duplicate && node->role == NAV_FLOOR;
}

static double weight_of(const nav_grid *nav, const nav_node *node) {
    return nav_grid_area(nav, node->at) * (node->access == ACCESS_NONE ? UNREACHED_WEIGHT : 1);
}

// The caller frees the bins, of which there is at least one.
static bin *histogram(const nav_grid *nav, size_t *count) {
    const nav_node *nodes = nav->nodes.items;
    float low = baked_spawn(nav->baked, 0).feet.y;
    float high = low;
    for (size_t i = 0; i < nav->nodes.count; i++) {
        low = min_f(low, nodes[i].ground.point.y);
        high = max_f(high, nodes[i].ground.point.y);
    }
    *count = 2 + (size_t)((high - low) / BIN_HEIGHT);
    bin *bins = memory_zeroed(*count, sizeof *bins);
    for (size_t i = 0; i < *count; i++)
        bins[i].index = i;
    for (const nav_node *node = nodes; node != nodes + nav->nodes.count; node++) {
        bin *into = &bins[lroundf((node->ground.point.y - low) / BIN_HEIGHT)];
        double weight = matters(node) ? weight_of(nav, node) : 0;
        into->weight += weight;
        into->weighted_height += weight * node->ground.point.y;
    }
    return bins;
}

static int heavier_first(const void *a, const void *b) {
    const bin *first = a, *second = b;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

static float off_storey(const level_list *levels, float height) {
    float nearest = INFINITY;
    for (size_t i = 0; i < levels->storey_count; i++)
        nearest = min_f(nearest, abs_f(height - levels->storeys[i]));
    return nearest;
}

static float weight_around(const bin *bins, size_t count, size_t middle) {
    double sum = 0;
    for (size_t i = middle > STOREY_BINS ? middle - STOREY_BINS : 0;
         i < count && i <= middle + STOREY_BINS; i++)
        sum += bins[i].weight;
    return (float)sum;
}

static void find_storeys(const nav_grid *nav, level_list *levels) {
    size_t count;
    bin *bins = histogram(nav, &count);
    bin *ranked = memcpy(memory_zeroed(count, sizeof *bins), bins, count * sizeof *bins);
    qsort(ranked, count, sizeof *ranked, heavier_first);
    float least = clamp_f(STOREY_SHARE * weight_around(bins, count, ranked[0].index),
                          STOREY_LEAST_AREA, STOREY_ENOUGH_AREA);
    for (size_t i = 0; i < count && ranked[i].weight > 0; i++) {
        float height = (float)(ranked[i].weighted_height / ranked[i].weight);
        if (levels->storey_count < LEVELS_MOST_STOREYS &&
            off_storey(levels, height) >= LEAST_STOREY_HEIGHT &&
            (i == 0 || weight_around(bins, count, ranked[i].index) >= least))
            levels->storeys[levels->storey_count++] = height;
    }
    if (levels->storey_count == 0)
        levels->storeys[levels->storey_count++] = baked_spawn(nav->baked, 0).feet.y;
    qsort(levels->storeys, levels->storey_count, sizeof *levels->storeys, compare_f);
    free(bins);
    free(ranked);
}

// Half of a stair belongs to the storey at each end.
static float top_of(const level_list *levels, size_t storey) {
    return storey + 1 < levels->storey_count
               ? (levels->storeys[storey] + levels->storeys[storey + 1]) / 2
               : INFINITY;
}

static size_t storey_of(const level_list *levels, const nav_node *node) {
    size_t storey = 0;
    while (node->ground.point.y >= top_of(levels, storey))
        storey++;
    return storey;
}

static void measure_stacking(const nav_grid *nav, const level_list *levels,
                             storey_overlaps *stack) {
    for (uint32_t id = 1; id <= nav->nodes.count; id++) {
        const nav_node *node = nav_grid_node(nav, id);
        if (!matters(node))
            continue;
        size_t own = storey_of(levels, node);
        stack->area[own] += weight_of(nav, node);
        nav_grid_cursor cursor = nav_grid_over(nav, node->at);
        for (uint32_t other; (other = nav_grid_next(nav, &cursor));) {
            const nav_node *there = nav_grid_node(nav, other);
            // Two nodes on the same square meet each other twice.
            if (!matters(there) || (there->at.order == node->at.order && other >= id))
                continue;
            size_t its = storey_of(levels, there);
            stack->overlap[own > its ? own : its][own > its ? its : own] +=
                nav_grid_area(nav, node->at);
        }
    }
}

// Whether a storey can be drawn with those from `first` up to it.
static bool fits_with(const storey_overlaps *stack, size_t first, size_t storey) {
    double overlap = 0;
    double area = 0;
    for (size_t below = first; below < storey; below++) {
        overlap += stack->overlap[storey][below];
        area += stack->area[below];
    }
    return overlap < fmax(OVERLAP_AREA, OVERLAP_SHARE * fmin(area, stack->area[storey]));
}

static void join_storeys(const storey_overlaps *stack, level_list *levels) {
    size_t first = 0;
    size_t largest = 0;
    for (size_t storey = 0; storey < levels->storey_count; storey++) {
        if (storey == 0 || !fits_with(stack, first, storey)) {
            first = largest = storey;
            levels->levels[levels->count++] = (level){
                .bottom = storey ? top_of(levels, storey - 1) : -INFINITY, .extent = REGION_EMPTY};
        }
        largest = stack->area[storey] > stack->area[largest] ? storey : largest;
        levels->levels[levels->count - 1].height = levels->storeys[largest];
        levels->levels[levels->count - 1].top = top_of(levels, storey);
    }
}

static void measure_levels(const nav_grid *nav, level_list *levels) {
    for (uint32_t id = 1; id <= nav->nodes.count; id++) {
        const nav_node *node = nav_grid_node(nav, id);
        if (!matters(node))
            continue;
        level *range = levels->levels;
        while (node->ground.point.y >= range->top)
            range++;
        region extent = nav_grid_extent(nav, node->at);
        extent.low.y = extent.high.y = node->ground.point.y;
        range->extent = region_with(region_with(range->extent, extent.low), extent.high);
        range->area[node->access] += nav_grid_area(nav, node->at);
    }
}

void levels_find(const nav_grid *nav, level_list *levels) {
    levels->storey_count = levels->count = 0;
    find_storeys(nav, levels);
    storey_overlaps *stack = memory_zeroed(1, sizeof *stack);
    measure_stacking(nav, levels, stack);
    join_storeys(stack, levels);
    free(stack);
    measure_levels(nav, levels);
}
