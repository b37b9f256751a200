// What a room of sleeping objects costs. The times are printed, and only the behaviour is judged.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/audit/must.h"
#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "world/world.h"

enum { SLEEPERS = 2000, ROUNDS = 20, TICKS = 300 };

// Boxes stand a metre apart on the floor.
static scene *store_of(size_t count) {
    scene_builder builder = builder_with_floor();
    mesh_box(builder_object(&builder, (vec3){0, 0, 0}), (vec3){0, 0, 0}, (vec3){0.2F, 0.2F, 0.2F});
    scene_description description = builder_describe(&builder);
    builder_free(&builder);
    source_object box = description.objects[0];
    description.objects = must(realloc(description.objects, (count + 1) * sizeof box));
    description.object_count = count;
    for (size_t i = 0; i < count; i++) {
        div_t cell = div((int)i, 45);
        description.objects[i] = box;
        description.objects[i].name = must(strdup("box"));
        description.objects[i].placement.position[0] = cell.rem - 22;
        description.objects[i].placement.position[2] = cell.quot - 22;
    }
    free(box.name);
    failure error;
    return must(scene_bake(&description, &error));
}

// The user walks in a circle, with both hands tracked.
static double time_ticks(world *world, user_id user) {
    double start = harness_clock();
    for (int i = 0; i < TICKS; i++) {
        float angle = (float)world_tick(world) / 100;
        user_input input = {.seq = (uint32_t)world_tick(world) + 1,
                            .dt = 1.0F / 60,
                            .head = {{0, 1.6F, 0}, QUAT_IDENTITY},
                            .move_x = cosf(angle),
                            .move_z = sinf(angle)};
        for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
            input.hands[side].source = HAND_CONTROLLER;
            input.hands[side].grip = (pose){{side ? 0.2F : -0.2F, 1.1F, -0.3F}, QUAT_IDENTITY};
        }
        if (user)
            world_submit(world, user, &input);
        world_step(world, input.dt);
    }
    return (harness_clock() - start) / TICKS;
}

static void compare(scene *const stores[2], bool with_user) {
    world *rooms[2] = {world_create(stores[0]), world_create(stores[1])};
    double seconds[2] = {0, 0};
    for (int i = 0; with_user && i < 2; i++)
        ck_assert_uint_eq(world_join(rooms[i], (join_options){0}), 1);
    for (int round = 0; round < 2 * ROUNDS; round++)
        seconds[round % 2] += time_ticks(rooms[round % 2], with_user) / ROUNDS;
    printf("a tick with %s: %.2f us with no objects, %.2f us with %d asleep, %.2f times as long\n",
           with_user ? "one user" : "no user", 1e6 * seconds[0], 1e6 * seconds[1], SLEEPERS,
           seconds[1] / seconds[0]);
    fflush(stdout);
    ck_assert(!with_user || world_view_rig(rooms[1], 1).seq == ROUNDS * TICKS);
    ck_assert_uint_eq(world_objects_changed(rooms[1]), 0);
    ck_assert(world_at_rest(rooms[1]));
    world_free(rooms[0]);
    world_free(rooms[1]);
}

START_TEST(sleeping_objects_have_no_news_while_a_user_walks_among_them) {
    scene *stores[2] = {store_of(0), store_of(SLEEPERS)};
    compare(stores, false);
    compare(stores, true);
    scene_free(stores[0]);
    scene_free(stores[1]);
}

TEST_CASE(sleepers, sleeping_objects_have_no_news_while_a_user_walks_among_them)
