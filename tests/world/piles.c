// Heaps, and hollow things among loose objects, which meet as convex pieces.
#include "collision/geometry/tolerance.h"
#include "scene/convex/hull_tree.h"
#include "tests/audit/heap.h"
#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"

#define STILL ((vec3){0, 0, 0})
#define BOX ((vec3){0.16F, 0.15F, 0.13F})

enum { MOST_OBJECTS = 64 };

static heap drop_fasteners(uint32_t count, stirring stir, uint64_t seed) {
    heap_plan plan = {builder_empty(), count, BOX, stir, seed};
    heap_bolt(builder_object(&plan.kinds, STILL));
    heap_bolt(builder_object(&plan.kinds, STILL));
    heap_nut(builder_object(&plan.kinds, STILL));
    heap_washer(builder_object(&plan.kinds, STILL));
    return heap_open(plan);
}

// Returns how many objects moved.
static int check_tick(heap *pile) {
    pose poses[MOST_OBJECTS];
    heap_poses(pile, poses);
    int moved = 0;
    for (uint32_t i = 0; i < pile->plan.count; i++)
        moved += !pose_equal(poses[i], pile->checked[i]);
    ck_assert_int_eq(heap_crossings(pile, poses), 0);
    return moved;
}

static void settle(heap *pile, float seconds) {
    for (int tick = 0; (float)tick * HEAP_TICK < seconds && !world_at_rest(pile->world); tick++) {
        world_step(pile->world, HEAP_TICK);
        check_tick(pile);
    }
    ck_assert(world_at_rest(pile->world));
}

START_TEST(a_dropped_heap_of_fasteners_cuts_nothing_and_sleeps_in_five_seconds) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        heap pile = drop_fasteners(MOST_OBJECTS, STIR_NOT, seed);
        settle(&pile, 5);
        for (uint32_t i = 0; i < MOST_OBJECTS; i++)
            ASSERT_BETWEEN(pile.checked[i].position.y - HEAP_FLOOR.y, 0, 0.08, (int)seed);
        heap_close(&pile);
    }
}

START_TEST(a_hand_or_a_rod_stirs_a_heap_and_nothing_is_cut) {
    for (stirring stir = STIR_BY_HAND; stir <= STIR_BY_TOOL; stir++) {
        heap pile = drop_fasteners(50, stir, 4);
        settle(&pile, 5);
        heap_start_stirring(&pile);
        check_tick(&pile);
        int moved = 0;
        for (int tick = 0; tick < 120; tick++) {
            heap_prepare_tick(&pile);
            world_step(pile.world, HEAP_TICK);
            moved += check_tick(&pile);
        }
        ck_assert_int_gt(moved, 600);
        heap_close(&pile);
    }
}

static bool count_down(void *left) {
    return --*(int *)left <= 0;
}

START_TEST(a_heap_that_is_stepped_in_parts_cuts_nothing_and_all_of_it_lands) {
    heap pile = drop_fasteners(40, STIR_NOT, 5);
    int ticks = 0;
    for (; ticks < 3000 && !world_at_rest(pile.world); ticks++) {
        int left = 12;
        world_step_loose_objects(pile.world, HEAP_TICK, &(work_budget){count_down, &left});
        world_end_step(pile.world, HEAP_TICK);
        ck_assert_int_le(check_tick(&pile), 12);
    }
    ck_assert(world_at_rest(pile.world));
    for (uint32_t i = 0; i < pile.plan.count; i++)
        ASSERT_BETWEEN(pile.checked[i].position.y - HEAP_FLOOR.y, 0, 0.08, (int)i);
    heap_close(&pile);
}

static void launch(throw_harness *harness, uint32_t object, vec3 from, vec3 velocity) {
    ck_assert(harness_launch(harness, object, (pose){from, QUAT_IDENTITY}, velocity, STILL));
}

static void close_clean(throw_harness *harness) {
    ck_assert_int_eq(harness->crossings + harness->restless, 0);
    harness_close(harness);
}

static void add_die(scene_builder *builder) {
    props_box(builder, (vec3){1, 1, 0}, (vec3){0.016F, 0.016F, 0.016F});
}

START_TEST(a_loose_cup_of_no_thickness_holds_a_die_that_is_thrown_in) {
    for (int run = 0; run < 4; run++) {
        scene_builder builder = builder_with_floor();
        mesh_cylinder(builder_object(&builder, (vec3){0, 1, 0}), STILL, 0.04F, 0.3F, 48, false);
        add_die(&builder);
        throw_harness *harness = shapes_harness(builder);
        launch(harness, 1, (vec3){0, 0.001F, 0}, STILL);
        launch(harness, 2, (vec3){0.01F, 0.4F, 0}, (vec3){0, -(float[]){0, 1, 3, 5}[run], 0});
        harness_settle(harness);
        vec3 inside = pose_unapply(harness_pose(harness, 1),
                                   pose_apply(harness_pose(harness, 2), (vec3){0, 0.008F, 0}));
        ASSERT_BETWEEN(inside.y, 0.0083, 0.0095, run);
        ASSERT_BETWEEN(vec_length(vec_level(inside)), 0, 0.032, run);
        close_clean(harness);
    }
}

START_TEST(a_die_stays_in_a_closed_box_and_neither_hinders_their_flight) {
    for (int run = 0; run < 4; run++) {
        scene_builder builder = shapes_room();
        props_box(&builder, (vec3){0, 2, 0}, (vec3){0.05F, 0.05F, 0.05F});
        add_die(&builder);
        throw_harness *harness = shapes_harness(builder);
        vec3 velocity = {-(float[]){2, 5, 10, 20}[run], 1, 0};
        launch(harness, 1, (vec3){1, 1.5F, 2}, velocity);
        launch(harness, 2, (vec3){1, 1.51F, 2}, velocity);
        for (int step = 0; step < 6; step++)
            harness_step(harness);
        ASSERT_BETWEEN(harness_pose(harness, 1).position.x - 1 - velocity.x / 10, -1e-3, 1e-3, run);
        harness_settle(harness);
        vec3 inside = pose_unapply(harness_pose(harness, 1),
                                   pose_apply(harness_pose(harness, 2), (vec3){0, 0.008F, 0}));
        ASSERT_BETWEEN(max_f(abs_f(inside.y - 0.025F), max_f(abs_f(inside.x), abs_f(inside.z))), 0,
                       0.017, run);
        close_clean(harness);
    }
}

static void hurl(throw_harness *harness, uint32_t object, pose from) {
    vec3 velocity = random_point(&harness->random, 10);
    ck_assert(harness_launch(harness, object, from, velocity, random_point(&harness->random, 20)));
}

START_TEST(links_of_thin_wire_that_are_hurled_apart_stay_linked) {
    enum { LINKS = 4 };
    scene_builder builder = shapes_room();
    for (int i = 0; i < LINKS; i++)
        heap_ring(builder_object(&builder, (vec3){0.2F * (float)i, 2, 0}), 0.0295F, 0.03F, 0.0005F,
                  12);
    throw_harness *harness = shapes_harness(builder);
    for (int run = 0; run < 8; run++) {
        for (uint32_t id = 1; id <= LINKS; id++)
            hurl(harness, id,
                 (pose){{1 + 0.04F * (float)id, 1.5F, 2},
                        quat_about((vec3){1, 0, 0}, id % 2 ? 0 : VEC_PI / 2)});
        harness_settle(harness);
        for (uint32_t id = 1; id < LINKS; id++)
            ASSERT_BETWEEN(vec_distance(harness_pose(harness, id).position,
                                        harness_pose(harness, id + 1).position),
                           0, 0.06, run);
    }
    close_clean(harness);
}

START_TEST(rings_go_down_a_loose_peg_and_lie_a_skin_apart) {
    for (int sides = 8; sides <= 128; sides *= 4) {
        scene_builder builder = builder_with_floor();
        list *peg = builder_object(&builder, (vec3){0, 1, 0});
        mesh_box(peg, (vec3){-0.05F, 0, -0.05F}, (vec3){0.05F, 0.01F, 0.05F});
        mesh_cylinder(peg, (vec3){0, 0.01F, 0}, 0.005F, 0.1F, sides, true);
        for (int i = 1; i <= 5; i++)
            heap_ring(builder_object(&builder, (vec3){(float)i, 1, 0}), 0.007F, 0.02F, 0.004F,
                      sides);
        throw_harness *harness = shapes_harness(builder);
        launch(harness, 1, (vec3){0, 0.001F, 0}, STILL);
        for (uint32_t id = 2; id <= 6; id++) {
            launch(harness, id, (vec3){0, 0.1F + 0.02F * (float)id, 0}, STILL);
            harness_settle(harness);
        }
        float below = harness_pose(harness, 1).position.y + 0.01F;
        for (uint32_t id = 2; id <= 6; id++) {
            vec3 at = harness_pose(harness, id).position;
            ASSERT_BETWEEN(at.y - 0.002F - below, 0.0004, 0.0012, sides);
            ASSERT_BETWEEN(vec_level_distance(at, harness_pose(harness, 1).position), 0, 0.0025,
                           sides);
            below = at.y + 0.002F;
        }
        close_clean(harness);
    }
}

START_TEST(no_card_passes_another_at_any_speed_or_spin) {
    scene_builder builder = builder_with_floor();
    for (int i = 0; i < 2; i++)
        mesh_sheet(builder_object(&builder, (vec3){(float)i, 1, 0}), (vec3){0, -0.1F, -0.1F},
                   (vec3){0, 0.2F, 0}, (vec3){0, 0, 0.2F}, 1 + 3 * i);
    throw_harness *harness = shapes_harness(builder);
    for (int run = 0; run < 30; run++) {
        for (uint32_t id = 1; id <= 2; id++) {
            float side = id == 1 ? -1 : 1;
            vec3 from = {side * random_between(&harness->random, 0.05F, 0.4F), 9 + (float)run, 0};
            vec3 spin = {random_between(&harness->random, -30, 30), 0, 0};
            ck_assert(harness_launch(harness, id, (pose){from, QUAT_IDENTITY},
                                     (vec3){-side * (float)(1 + run), 0, 0}, spin));
        }
        for (int step = 0; step < 2 + 24 / (1 + run); step++) {
            harness_step(harness);
            ck_assert_float_lt(harness_pose(harness, 1).position.x,
                               harness_pose(harness, 2).position.x);
        }
    }
    close_clean(harness);
}

START_TEST(a_stack_of_twenty_boxes_stands_a_skin_apart) {
    heap_plan plan = {builder_empty(), 20, {1, 1, 1}, STIR_NOT, 1};
    props_box(&plan.kinds, STILL, (vec3){0.1F, 0.04F, 0.1F});
    heap pile = heap_open(plan);
    for (uint32_t id = 1; id <= 20; id++)
        command_move(pile.world, (object_id)id,
                     &(object_placement){.position = {3 + id, 1, 0}, .rotation = {0, 0, 0, 1}});
    for (uint32_t id = 1; id <= 20; id++) {
        double y = HEAP_FLOOR.y + 0.042 * id - 0.04;
        command_move(pile.world, (object_id)id,
                     &(object_placement){{0.002 * (id % 3), y, HEAP_FLOOR.z}, .falls = true});
    }
    heap_poses(&pile, pile.checked);
    settle(&pile, 5);
    for (uint32_t i = 1; i < 20; i++) {
        ASSERT_BETWEEN(pile.checked[i].position.y - pile.checked[i - 1].position.y, 0.0404, 0.041,
                       (int)i);
        ASSERT_BETWEEN(vec_level_distance(pile.checked[i].position, HEAP_FLOOR), 0, 0.01, (int)i);
    }
    heap_close(&pile);
}

// Returns how many triangles are under the node, each of which must be in all the hulls above it.
static size_t check_node(const scene *baked, const hull_node **path, int depth) {
    const hull_node *node = path[depth];
    size_t count = node->triangles;
    for (uint32_t i = 0; i < 2 && !node->triangles; i++) {
        path[depth + 1] = hull_trees_node(baked->hulls, node->first + i);
        count += check_node(baked, path, depth + 1);
    }
    mesh_bvh mesh = baked_bvh(baked->baked, 0);
    random_source random = {node->first};
    for (uint32_t i = 0; i < 3U * node->triangles * (uint32_t)(depth + 1) * 8; i++) {
        uint32_t number = hull_trees_triangles(baked->hulls, node)[i / 3 % node->triangles];
        vec3 corner =
            packet_corner(bvh_packet(&mesh, number / PACKET_SIZE), number % PACKET_SIZE, i % 3);
        hull around = hull_trees_hull(baked->hulls, path[i / 3 / node->triangles % (depth + 1)]);
        vec3 way = random_direction(&random);
        float most = -INFINITY;
        for (uint32_t k = 0; k < around.count; k++)
            most = max_f(most, vec_dot(hull_point(&around, k), way));
        if (vec_dot(corner, way) > most + around.radius + 1e-6F)
            ck_abort_msg("a corner of triangle %u is outside a hull", number);
    }
    return count;
}

START_TEST(every_hull_encloses_the_triangles_under_it) {
    scene_builder builder = builder_with_floor();
    list *mesh = builder_object(&builder, (vec3){0, 1, 0});
    random_source random = {3};
    for (int i = 0; i < 120; i++) { // Too few to be thinned.
        vec3 at = vec_scale(random_direction(&random), 0.1F);
        triangles_add(mesh, (triangle){{at, vec_add(at, random_point(&random, 0.01F)),
                                        vec_add(at, random_point(&random, 0.01F))}});
    }
    scene *baked = builder_bake(&builder);
    const hull_node *path[64] = {hull_trees_node(baked->hulls, 0)};
    ck_assert_float_gt(path[0]->radius, 0);
    ck_assert_uint_eq(check_node(baked, path, 0), 120);
    scene_free(baked);
    builder_free(&builder);
}

TEST_CASE(piles, a_dropped_heap_of_fasteners_cuts_nothing_and_sleeps_in_five_seconds,
          a_hand_or_a_rod_stirs_a_heap_and_nothing_is_cut,
          a_heap_that_is_stepped_in_parts_cuts_nothing_and_all_of_it_lands,
          a_loose_cup_of_no_thickness_holds_a_die_that_is_thrown_in,
          a_die_stays_in_a_closed_box_and_neither_hinders_their_flight,
          links_of_thin_wire_that_are_hurled_apart_stay_linked,
          rings_go_down_a_loose_peg_and_lie_a_skin_apart,
          no_card_passes_another_at_any_speed_or_spin, a_stack_of_twenty_boxes_stands_a_skin_apart,
          every_hull_encloses_the_triangles_under_it)
