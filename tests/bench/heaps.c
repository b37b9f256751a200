// Heaps of loose objects: dropped into a bin, and stirred.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "scene/convex/hull_tree.h"
#include "scene/import/import.h"
#include "tests/audit/heap.h"
#include "tests/audit/must.h"
#include "tests/audit/shapes.h"
#include "tests/audit/throw_harness.h"
#include "tests/bench/bench.h"
#include "tests/bench/heap_peer.h"
#include "tests/bench/table.h"
#include "tests/grasps/test_object.h"

enum { MOST_TICKS = 15 * 60, STIRRED_TICKS = 5 * 60, MOST_PIECES = 16 };

#define BOX ((vec3){0.16F, 0.15F, 0.13F})
#define BIN ((vec3){0.6F, 0.6F, 0.6F})

static list *add_kind(scene_builder *kinds, double mass) {
    list *mesh = builder_object(kinds, (vec3){0, 0, 0});
    kinds->objects[kinds->object_count - 1].mass = mass;
    return mesh;
}

static void add_block(scene_builder *kinds, vec3 size, double mass) {
    mesh_box(add_kind(kinds, mass), vec_scale(size, -0.5F), vec_scale(size, 0.5F));
}

static void bolts(scene_builder *kinds) {
    heap_bolt(add_kind(kinds, 0.04));
}

static void fasteners(scene_builder *kinds) {
    bolts(kinds);
    heap_nut(add_kind(kinds, 0.011));
    heap_washer(add_kind(kinds, 0.005));
}

static void boxes(scene_builder *kinds) {
    add_block(kinds, (vec3){0.12F, 0.08F, 0.1F}, 0.3);
}

static void plates_and_rods(scene_builder *kinds) {
    add_block(kinds, (vec3){0.15F, 0.001F, 0.1F}, 0.1);
    mesh_cylinder(add_kind(kinds, 0.1), (vec3){0, -0.15F, 0}, 0.004F, 0.3F, 12, true);
}

static void mixed_sizes(scene_builder *kinds) {
    add_block(kinds, (vec3){0.2F, 0.15F, 0.1F}, 2);
    bolts(kinds);
    shapes_ball(add_kind(kinds, 0.1), 0.03F);
    add_block(kinds, (vec3){0.016F, 0.016F, 0.016F}, 0.005);
    mesh_cylinder(add_kind(kinds, 0.2), (vec3){0, -0.05F, 0}, 0.04F, 0.1F, 16, false);
}

static bool add_scans(scene_builder *kinds, const char *data, failure *error) {
    static const struct {
        const char *name;
        double mass;
    } SCANS[] = {{"mug", 0.118},    {"mustard_bottle", 0.603}, {"power_drill", 0.895},
                 {"hammer", 0.665}, {"plate", 0.279},          {"fork", 0.034},
                 {"dice", 0.005}};
    for (size_t i = 0; i < sizeof SCANS / sizeof *SCANS; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/objects/ycb_%s.obj", data, SCANS[i].name);
        scene_description read;
        if (!import_scene(path, NULL, &read, error))
            return false;
        test_object_stand_up(&read.geometry, 1, true);
        if (!triangles_add_run(add_kind(kinds, SCANS[i].mass), &read.geometry, 0,
                               read.geometry.triangle_count, (double[3]){0}))
            must(NULL);
        description_free(&read);
    }
    return true;
}

typedef struct {
    const char *name;
    void (*add_kinds)(scene_builder *kinds); // NULL for the scans.
    uint32_t count;
    vec3 bin;
    stirring stir;
    size_t pieces; // The most that a peer's bodies are made of.
} heap_row;

// ---- The peer

// Splits the largest piece of a tree, while that leaves no more than `most`.
static size_t cut_tree(const hull_trees *trees, uint32_t shape, size_t most,
                       const hull_node **nodes) {
    size_t count = 1;
    nodes[0] = hull_trees_node(trees, shape);
    for (; count < most; count++) {
        const hull_node **largest = NULL;
        for (const hull_node **node = nodes; node < nodes + count; node++)
            if (!(*node)->triangles && (!largest || (*node)->size > (*largest)->size))
                largest = node;
        if (!largest)
            break;
        nodes[count] = hull_trees_node(trees, (*largest)->first + 1);
        *largest = hull_trees_node(trees, (*largest)->first);
    }
    return count;
}

static void *open_peer(const heap *dropped, size_t most_pieces, const pose *poses) {
    static vec3 points[BUILDER_MAX_OBJECTS][MOST_PIECES][HULL_MOST_POINTS];
    convex_piece pieces[BUILDER_MAX_OBJECTS][MOST_PIECES];
    body_kind kinds[BUILDER_MAX_OBJECTS];
    const scene *scene = dropped->audited.loaded;
    size_t kind_count = scene->description.object_mesh_count - 1; // The last is the tool.
    for (uint32_t kind = 0; kind < kind_count; kind++) {
        const hull_node *nodes[MOST_PIECES];
        const hull_node *root = hull_trees_node(scene->hulls, kind);
        bool is_block = root->count == 8;
        kinds[kind] = (body_kind){pieces[kind],
                                  cut_tree(scene->hulls, kind, is_block ? 1 : most_pieces, nodes),
                                  (float)scene->description.objects[kind].mass};
        for (size_t i = 0; i < kinds[kind].piece_count; i++) {
            hull shape = hull_trees_hull(scene->hulls, nodes[i]);
            for (uint32_t k = 0; k < shape.count; k++)
                points[kind][i][k] = hull_point(&shape, k);
            pieces[kind][i] = (convex_piece){points[kind][i], shape.count};
        }
    }
    vec3 bin = vec_raise(dropped->plan.bin, dropped->column);
    return heap_jolt.open(
        &(peer_heap){kinds, kind_count, poses, dropped->plan.count, HEAP_FLOOR, bin});
}

// ---- Measuring

typedef struct {
    list ticks;          // Of float: milliseconds, while anything was awake.
    double asleep_after; // The most, in seconds; infinite if it never was.
    double crossings, moved;
} tally;

static void note_tick(tally *sum, double start) {
    float milliseconds = (float)(1000 * (harness_clock() - start));
    if (!list_push(&sum->ticks, &milliseconds))
        must(NULL);
}

// Returns how many ticks it timed.
static int run_holdfast(heap *dropped, pose *poses, tally *sum) {
    bool stirs = dropped->plan.stir != STIR_NOT;
    for (int tick = 0; stirs && tick < MOST_TICKS && !world_at_rest(dropped->world); tick++)
        world_step(dropped->world, HEAP_TICK);
    if (stirs)
        heap_start_stirring(dropped);
    int ticks = 0;
    for (; stirs ? ticks < STIRRED_TICKS : ticks < MOST_TICKS && !world_at_rest(dropped->world);
         ticks++) {
        heap_prepare_tick(dropped);
        double start = harness_clock();
        world_step(dropped->world, HEAP_TICK);
        note_tick(sum, start);
        heap_poses(dropped, poses);
        for (uint32_t i = 0; i < dropped->plan.count; i++)
            sum->moved += !pose_equal(poses[i], dropped->checked[i]);
        sum->crossings += heap_crossings(dropped, poses);
    }
    sum->asleep_after = fmax(sum->asleep_after,
                             world_at_rest(dropped->world) ? (float)ticks * HEAP_TICK : INFINITY);
    return ticks;
}

// It is timed for as many ticks as Holdfast, or until it sleeps.
static void run_peer(heap *dropped, void *stage, int timed, pose *poses, tally *sum) {
    int ticks = 0;
    bool awake = true;
    for (; awake && ticks < timed; ticks++) {
        double start = harness_clock();
        awake = heap_jolt.step(stage, HEAP_TICK);
        note_tick(sum, start);
    }
    for (; awake && ticks < MOST_TICKS; ticks++)
        awake = heap_jolt.step(stage, HEAP_TICK);
    heap_jolt.poses(stage, poses);
    sum->crossings += heap_crossings(dropped, poses);
    sum->asleep_after = fmax(sum->asleep_after, awake ? INFINITY : (float)ticks * HEAP_TICK);
    heap_jolt.close(stage);
}

static double mean_of(const tally *sum) {
    double total = 0;
    for (size_t i = 0; i < sum->ticks.count; i++)
        total += ((const float *)sum->ticks.items)[i];
    return sum->ticks.count ? total / (double)sum->ticks.count : NAN;
}

static void add_row(const table *table, const char *name, tally sums[3]) {
    float *ticks = sums[0].ticks.items;
    size_t count = sums[0].ticks.count;
    qsort(must(ticks), count, sizeof *ticks, compare_f);
    double mean = mean_of(&sums[0]);
    bool has_peer = sums[1].ticks.count > 0;
    table_row(table, name,
              (double[]){sums[0].moved / (double)count, mean, ticks[count * 99 / 100],
                         ticks[count - 1], sums[0].asleep_after, sums[0].crossings,
                         mean_of(&sums[1]), mean / mean_of(&sums[1]),
                         has_peer ? sums[1].asleep_after : NAN, has_peer ? sums[1].crossings : NAN,
                         mean_of(&sums[2]), mean / mean_of(&sums[2])});
}

static bool measure(const bench *bench, const heap_row *row, const table *table, failure *error) {
    tally sums[3]; // Holdfast's, and the peer's with pieces and with one hull.
    for (int i = 0; i < 3; i++)
        sums[i] = (tally){.ticks = LIST_OF(float)};
    pose *poses = must(calloc(row->count, sizeof *poses));
    bool loaded = true;
    for (int turn = 0; turn < bench->repeats; turn++) {
        heap_plan plan = {builder_empty(), row->count, row->bin, row->stir, (uint64_t)turn + 1};
        if (row->add_kinds)
            row->add_kinds(&plan.kinds);
        else if (!(loaded = add_scans(&plan.kinds, bench->data, error)))
            break;
        heap dropped = heap_open(plan);
        heap_poses(&dropped, poses);
        void *stages[2] = {0};
        for (int i = 0; i < 2 && bench->peers[JOLT] && row->stir == STIR_NOT; i++)
            stages[i] = open_peer(&dropped, i ? 1 : row->pieces, poses);
        int ticks = run_holdfast(&dropped, poses, &sums[0]);
        for (int i = 0; i < 2 && stages[i]; i++)
            run_peer(&dropped, stages[i], ticks, poses, &sums[1 + i]);
        heap_close(&dropped);
    }
    if (loaded)
        add_row(table, row->name, sums);
    for (int i = 0; i < 3; i++)
        list_free(&sums[i].ticks);
    free(poses);
    return loaded;
}

bool bench_heaps(const bench *bench, failure *error) {
    const heap_row rows[] = {{"50 bolts, stirred by hand", bolts, 50, BOX, STIR_BY_HAND, 0},
                             {"50 bolts, stirred by a rod", bolts, 50, BOX, STIR_BY_TOOL, 0},
                             {"100 bolts, dropped", bolts, 100, BOX, STIR_NOT, 2},
                             {"49 scans, dropped", NULL, 49, BIN, STIR_NOT, MOST_PIECES},
                             {"150 fasteners, dropped", fasteners, 150, BOX, STIR_NOT, 6},
                             {"100 boxes, dropped", boxes, 100, BIN, STIR_NOT, 1},
                             {"60 plates and rods, dropped", plates_and_rods, 60, BIN, STIR_NOT, 1},
                             {"100 of mixed sizes, dropped", mixed_sizes, 100, BIN, STIR_NOT, 6}};
    static const char *const COLUMNS[] = {"Heap",
                                          "Moving",
                                          "Mean ms",
                                          "p99 ms",
                                          "Worst ms",
                                          "Asleep, s",
                                          "Crossings",
                                          "Jolt ms",
                                          "Over Jolt",
                                          "Jolt asleep, s",
                                          "Jolt's cut at the end",
                                          "Jolt, one hull, ms",
                                          "Over that",
                                          NULL};
    table table = table_begin(bench->tables, "A tick with a heap awake, in milliseconds", COLUMNS);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (strstr(rows[i].name, bench->only) && !measure(bench, &rows[i], &table, error))
            return false;
    return true;
}
