// Scanned objects and simple shapes, thrown about a closed room and a real flat, and heaped.
#include <stdlib.h>

#include "scene/import/import.h"
#include "tests/audit/shapes.h"
#include "tests/audit/throw_harness.h"
#include "tests/recordings/data_folder.h"
#include "tests/recordings/scans.h"
#include "tests/support/suite.h"

// Of the two scenes together. $HOLDFAST_THROWS changes it.
enum { USUAL_THROWS = 1000 };

static int throws_in_a_run(void) {
    const char *given = getenv("HOLDFAST_THROWS");
    long count = given ? strtol(given, NULL, 10) : USUAL_THROWS;
    ck_assert_msg(count >= 2 && count <= 100000000, "HOLDFAST_THROWS is not a count of 2 or more");
    return (int)(count / 2);
}

static void add_scans(scene_builder *builder, vec3 first) {
    static const char *const NAMES[] = {
        "ycb_plate.obj",  "ycb_mug.obj",  "ycb_mustard_bottle.obj", "ycb_power_drill.obj",
        "ycb_hammer.obj", "ycb_fork.obj", "ycb_dice.obj",           "WaterBottle/WaterBottle.gltf"};
    for (int i = 0; i < 8; i++)
        scans_add(builder, NAMES[i], vec_mad(first, (vec3){0.45F, 0, 0}, (float)i));
}

// The objects wait in two rows that start at `store`. Returns how many throws left the world.
static int throw_everything(scene_description *place, vec3 store, vec3 from, const char *title) {
    scene_builder shapes = builder_empty();
    scene_builder scans = builder_empty();
    shapes_add_all(&shapes, store);
    add_scans(&scans, vec_add(store, (vec3){0, 0, 0.5F}));
    shapes_add_to(place, shapes);
    shapes_add_to(place, scans);
    throw_harness *harness = harness_open(place);
    harness_throw(harness, from, throws_in_a_run());
    int returns = harness->returns;
    ck_assert_int_eq(harness_report(harness, title), 0);
    harness_close(harness);
    return returns;
}

START_TEST(no_throw_leaves_a_closed_room_of_thin_walls) {
    scene_builder builder = shapes_room();
    scene_description room = builder_describe(&builder);
    builder_free(&builder);
    ck_assert_int_eq(
        throw_everything(&room, (vec3){-2, 2.3F, 2}, (vec3){0, 1.4F, 0}, "closed room"), 0);
}

START_TEST(no_throw_crosses_anything_in_a_furnished_flat) {
    char path[PATH_MAX];
    data_path(path, "scenes", "dream_apartment.glb");
    scene_description flat;
    failure error;
    ck_assert_msg(import_scene(path, NULL, &flat, &error), "%s", error.message);
    // It has no roof, so some throws go over its walls and have to return.
    throw_everything(&flat, (vec3){7, 3.2F, -7}, (vec3){8.5F, 1.4F, -7}, "flat");
}

// A scan's base is never quite flat, so it may rock a little before it stands.
static void put_each_down(throw_harness *harness) {
    for (uint32_t id = 1; id <= 8; id++) {
        pose put = {{(float)id, 0.002F, 2}, quat_about((vec3){0, 1, 0}, (float)id)};
        ck_assert(harness_launch(harness, id, put, (vec3){0, 0, 0}, (vec3){0, 0, 0}));
        double seconds = harness_settle(harness);
        float moved = vec_distance(harness_pose(harness, id).position, put.position);
        ck_assert_msg(seconds < 1 && moved < 0.003F, "scan %u moved %g m in %g s", id, moved,
                      seconds);
    }
    ck_assert_int_eq(harness_report(harness, "scans put down"), 0);
}

START_TEST(scans_that_are_put_down_stay_put_and_a_heap_of_them_sleeps) {
    scene_builder builder = builder_with_floor();
    shapes_bin(&builder.statics, 0.1F, 0.2F, 0.5F);
    add_scans(&builder, (vec3){1, 1, 0});
    throw_harness *harness = shapes_harness(builder);
    put_each_down(harness);
    for (int heap = 0; heap < 4; heap++)
        harness_heap(harness, (vec3){0, 0.3F, 0});
    ck_assert_int_eq(harness_report(harness, "scans in a heap"), 0);
    harness_close(harness);
}

TEST_CASE(throws, no_throw_leaves_a_closed_room_of_thin_walls,
          no_throw_crosses_anything_in_a_furnished_flat)
TEST_CASE(heaps, scans_that_are_put_down_stay_put_and_a_heap_of_them_sleeps)
