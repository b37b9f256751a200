// Layers: parts of the static scene that a room switches off and on.
#include <check.h>

#include "collision/geometry/grid.h"
#include "collision/geometry/layers.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "world/commands.h"

// A scene whose last triangles are its one layer. The checks of each step follow the switch.
typedef struct {
    play *play;
    size_t without, with; // Counts of static triangles.
    layer_blocker blocker;
} stage;

static scene_builder with_layer(vec3 low, vec3 high) {
    scene_builder builder = builder_with_floor();
    builder_part(&builder, 1, false);
    mesh_box(&builder.statics, low, high);
    return builder;
}

static scene_builder with_wall(void) {
    return with_layer((vec3){-3, 0, -1.1F}, (vec3){3, 3, -1});
}

static void add_cube(scene_builder *builder, vec3 middle) {
    mesh_box(builder_object(builder, middle), (vec3){-0.03F, -0.03F, -0.03F},
             (vec3){0.03F, 0.03F, 0.03F});
}

static stage stage_of(scene_builder builder) {
    return (stage){
        play_start(builder), builder.parts[0].first_triangle, builder.statics.count, {0}};
}

static command_result turn(stage *stage, bool on) {
    command_result result = command_layer(stage->play->world, 1, on, &stage->blocker);
    stage->play->builder.statics.count =
        world_layers_off(stage->play->world) ? stage->without : stage->with;
    return result;
}

static void put(const stage *stage, object_id id, vec3 at) {
    object_placement to = {.position = {at.x, at.y, at.z}, .rotation = {0, 0, 0, 1}};
    ck_assert_int_eq(command_move(stage->play->world, id, &to), COMMAND_DONE);
}

START_TEST(a_wall_that_is_off_is_walked_through_in_that_room_alone) {
    for (int run = 0; run < 2; run++) {
        scene_builder builder = with_wall();
        builder.box_from = run ? builder.parts[0].first_triangle : 0;
        stage stage = stage_of(builder);
        play *play = stage.play;
        world *other = world_create(play->scene);
        test_user *user = play_join(play);
        play_walk(play, user, 0, -1.5F, 1);
        ck_assert_float_eq_tol(user->seen.feet.z, -0.8F, 0.005F);

        ck_assert_int_eq(turn(&stage, false), COMMAND_DONE);
        ck_assert_int_eq(turn(&stage, false), COMMAND_DONE);
        play_walk(play, user, 0, -1.5F, 1);
        ck_assert_float_eq_tol(user->seen.feet.z, -2.3F, 0.005F);
        ck_assert_int_eq(play_count(play, EVENT_LAYER_OFF, REASON_NONE), 1);
        ck_assert_uint_eq(world_layers_off(other), 0);

        ck_assert_int_eq(turn(&stage, true), COMMAND_DONE);
        play_walk(play, user, 0, 1.5F, 2);
        ck_assert_float_eq_tol(user->seen.feet.z, -1.3F, 0.005F);
        ck_assert_int_eq(play_count(play, EVENT_LAYER_ON, REASON_NONE), 1);
        world_free(other);
        play_end(play);
    }
}

START_TEST(whoever_and_whatever_stood_on_it_falls) {
    scene_builder builder = with_layer((vec3){-1, 1.9F, -1}, (vec3){1, 2, 1});
    builder.spawn.y = 2;
    add_cube(&builder, (vec3){0.6F, 2.03F, 0});
    add_cube(&builder, (vec3){0.6F, 2.09F, 0});
    add_cube(&builder, (vec3){3, 2, 0});
    stage stage = stage_of(builder);
    test_user *user = play_join(stage.play);
    play_wait(stage.play, 0.5F);
    turn(&stage, false);
    play_wait(stage.play, 3);
    ck_assert_float_eq(user->seen.feet.y, 0);
    ck_assert(user->rig.grounded);
    ck_assert_float_lt(play_object(stage.play, 1).pose.position.y, 0.1F);
    ck_assert_float_lt(play_object(stage.play, 2).pose.position.y, 0.1F);
    ck_assert_float_eq(play_object(stage.play, 3).pose.position.y, 2);
    ck_assert(world_at_rest(stage.play->world));
    play_end(stage.play);
}

START_TEST(a_hand_that_pressed_on_it_goes_on_and_is_back_on_this_side_when_it_returns) {
    for (int run = 0; run < 2; run++) {
        stage stage = stage_of(with_layer((vec3){-3, 0, -0.42F}, (vec3){3, 3, -0.4F}));
        test_user *user = play_join(stage.play);
        test_hand *hand = &user->hands[HAND_RIGHT];
        *hand = (test_hand){.tracked = true, .wrist = {{0, 1.4F, -0.1F}, QUAT_IDENTITY}};
        play_reach(stage.play, hand, (vec3){0, 1.4F, run ? -0.6F : -0.3F}, 0, 0.5F);
        play_wait(stage.play, 0.5F);
        const hand_view *seen = &user->seen.hands[HAND_RIGHT];
        ck_assert_uint_ne(seen->touching, 0);

        turn(&stage, false);
        play_step(stage.play);
        ck_assert_uint_eq(seen->touching, 0);
        ck_assert_float_lt(vec_distance(seen->joints[0], hand->wrist.position), 1e-4F);

        ck_assert_int_eq(turn(&stage, true), COMMAND_DONE);
        play_step(stage.play);
        ck_assert(seen->tracked);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            ck_assert_float_gt(seen->joints[joint].z, -0.4F);
        play_end(stage.play);
    }
}

START_TEST(a_user_in_its_way_blocks_it) {
    static const struct {
        region box;
        bool blocks;
    } CASES[] = {{{{-1, 0, -0.2F}, {1, 3, -0.15F}}, true},  // Through the chest.
                 {{{-1, 0, -1}, {1, 0.2F, 1}}, true},       // Up to the shins.
                 {{{-2, 0, -2}, {2, 4, 2}}, true},          // All around.
                 {{{-1, 1.65F, -1}, {1, 1.7F, 1}}, true},   // Through the crown.
                 {{{-1, 0, -0.3F}, {1, 3, -0.21F}}, false}, // Just before the nose.
                 {{{-1, 0, -1}, {1, 0.02F, 1}}, false}};    // A mat.
    for (int run = 0; run < 6; run++) {
        scene_builder builder = with_layer(CASES[run].box.low, CASES[run].box.high);
        builder.spawn.x = 5;
        stage stage = stage_of(builder);
        test_user *user = play_join(stage.play);
        turn(&stage, false);
        ck_assert_int_eq(command_move_user(stage.play->world, user->id, (double[3]){0}, NULL),
                         COMMAND_DONE);
        play_wait(stage.play, 0.1F);
        ck_assert_int_eq(turn(&stage, true), CASES[run].blocks ? COMMAND_BLOCKED : COMMAND_DONE);
        ck_assert_uint_eq(stage.blocker.user, CASES[run].blocks ? user->id : 0);
        ck_assert_uint_eq(world_layers_off(stage.play->world), CASES[run].blocks);
        play_wait(stage.play, 0.1F);
        ck_assert(user->rig.grounded);
        ck_assert_float_eq_tol(user->seen.feet.y, run == 5 ? 0.02F : 0, 1e-5F);
        play_end(stage.play);
    }
}

START_TEST(a_hut_can_be_switched_on_around_a_user) {
    scene_builder builder = with_layer((vec3){-2, 2.5F, -2}, (vec3){2, 2.6F, 2});
    for (int i = 0; i < 2; i++) {
        float side = i ? 1.9F : -2;
        mesh_box(&builder.statics, (vec3){side, 0, -2}, (vec3){side + 0.1F, 2.5F, 2});
        mesh_box(&builder.statics, (vec3){-2, 0, side}, (vec3){2, 2.5F, side + 0.1F});
    }
    stage stage = stage_of(builder);
    play_join(stage.play);
    turn(&stage, false);
    ck_assert_int_eq(turn(&stage, true), COMMAND_DONE);
    play_end(stage.play);
}

START_TEST(what_is_held_beyond_it_blocks_it) {
    scene_builder builder = with_layer((vec3){-3, 0, -0.32F}, (vec3){3, 3, -0.3F});
    add_cube(&builder, (vec3){0, 1.3F, -0.7F});
    stage stage = stage_of(builder);
    test_user *user = play_join(stage.play);
    turn(&stage, false);
    test_hand *hand = &user->hands[HAND_RIGHT];
    *hand = (test_hand){true, true, .wrist = {{0, 1.3F, -0.2F}, QUAT_IDENTITY}};
    play_reach(stage.play, hand, (vec3){0, 1.3F, -0.66F}, 0, 0.4F);
    play_reach(stage.play, hand, hand->wrist.position, 1, 0.2F);
    ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
    ck_assert_int_eq(turn(&stage, true), COMMAND_BLOCKED);

    play_reach(stage.play, hand, (vec3){0.3F, 1.3F, 0}, 1, 0.5F);
    ck_assert_int_eq(turn(&stage, true), COMMAND_DONE);
    play_reach(stage.play, hand, (vec3){0.3F, 1.3F, -0.45F}, 1, 0.3F);
    ck_assert_float_gt(play_object(stage.play, 1).pose.position.z, -0.3F);
    play_end(stage.play);
}

START_TEST(loose_objects_in_its_way_are_shifted_clear_or_go_back) {
    scene_builder builder = with_layer((vec3){-3, 0, -2}, (vec3){3, 3, -1});
    for (int i = 0; i < 3; i++)
        add_cube(&builder, (vec3){1 + (float)i, 0.03F, 1});
    add_cube(&builder, (vec3){-2, 1, -0.99F}); // Its author sank it into the wall.
    stage stage = stage_of(builder);
    play *play = stage.play;
    play->objects_come_and_go = true;
    turn(&stage, false);
    play_wait(play, 2);
    ck_assert_float_lt(play_object(play, 4).pose.position.y, 0.04F);
    put(&stage, 1, (vec3){1, 0.031F, -0.975F});
    put(&stage, 2, (vec3){2, 0.031F, -1.5F});
    put(&stage, 3, (vec3){0, 0.031F, -2.5F});
    put(&stage, 4, (vec3){-2, 1, -0.99F});

    ck_assert_int_eq(turn(&stage, true), COMMAND_DONE);
    play_wait(play, 2);
    ck_assert_float_eq_tol(play_object(play, 1).pose.position.z, -0.965F, 0.005F);
    ck_assert(vec_equal(play_object(play, 2).pose.position, (vec3){2, 0.03F, 1}));
    ck_assert_float_eq(play_object(play, 3).pose.position.z, -2.5F);
    ck_assert_float_eq(play_object(play, 4).pose.position.y, 1);
    ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 1);
    play_end(play);
}

START_TEST(an_object_that_can_go_nowhere_blocks_it) {
    for (int run = 0; run < 2; run++) {
        scene_builder builder = with_wall();
        add_cube(&builder, (vec3){1, 0.03F, 1});
        stage stage = stage_of(builder);
        world *world = stage.play->world;
        turn(&stage, false);
        object_id id = 1;
        if (run) {
            command_spawn(world, "object 1", NULL, &(object_placement){.position = {0, 1, -1.05}},
                          &id);
        } else {
            put(&stage, id, (vec3){0, 1, -1.05F});
            command_lock(world, id, true);
        }
        ck_assert_int_eq(turn(&stage, true), COMMAND_BLOCKED);
        ck_assert_uint_eq(stage.blocker.object, id);
        command_remove(world, id);
        ck_assert_int_eq(turn(&stage, true), COMMAND_DONE);
        play_end(stage.play);
    }
}

START_TEST(a_reset_switches_it_on_and_sends_back_only_who_is_in_the_way) {
    stage stage = stage_of(with_wall());
    play *play = stage.play;
    test_user *inside = play_join(play);
    test_user *beyond = play_join(play);
    turn(&stage, false);
    play_walk(play, inside, 0, -1, 1);
    play_walk(play, beyond, 0, -1, 2);
    command_reset(play->world, false);
    play->builder.statics.count = stage.with;
    play_step(play);
    ck_assert_uint_eq(world_layers_off(play->world), 0);
    ck_assert_int_eq(play_count(play, EVENT_LAYER_ON, REASON_NONE), 1);
    ck_assert_float_eq(inside->seen.feet.z, 0);
    ck_assert_float_eq_tol(beyond->seen.feet.z, -2, 0.01F);
    play_end(play);
}

START_TEST(a_restored_world_has_it_off_and_tells_of_no_change) {
    scene_builder builder = with_wall();
    play *play = play_start(builder);
    world_free(play->world);
    play->world = world_restore(play->scene, &(saved_world){.layers_off = 1});
    play->builder.statics.count = builder.parts[0].first_triangle;
    test_user *user = play_join(play);
    play_walk(play, user, 0, -1, 2);
    ck_assert_float_eq_tol(user->seen.feet.z, -2, 0.01F);
    ck_assert_int_eq(play->event_count, 0);
    play_end(play);
}

START_TEST(every_query_follows_any_choice_of_the_most_layers) {
    scene_builder builder = builder_with_floor();
    for (uint32_t layer = 1; layer <= SCENE_MAX_LAYERS; layer++) {
        builder_part(&builder, layer, layer % 3 == 0);
        float x = 0.4F * (float)layer;
        mesh_box(&builder.statics, (vec3){x, 0, 2}, (vec3){x + 0.1F, 2, 2.1F});
    }
    scene *scene = builder_bake(&builder);
    layered_scene own;
    layers_open(&own, scene->baked);
    layer_set off = ~(layer_set)0;
    for (int round = 0; round < 20; round++, off = off * 6364136223846793005U + 1) {
        layers_switch(&own, off);
        for (uint32_t layer = 1; layer <= SCENE_MAX_LAYERS; layer++) {
            vec3 at = {0.4F * (float)layer, 1, 2};
            capsule probe = {at, at, 0.05F};
            grid_cache cache = {0};
            bool on = !layer_is_in(off, layer);
            mesh_bvh views[] = {
                baked_statics(&own.baked, FILTER_BODY), baked_statics(&own.baked, FILTER_FINE),
                grid_query(&own.baked, FILTER_FINE, capsule_box(&probe), &cache),
                baked_tree(&own.baked, TREE_CLIMB), baked_statics(scene->baked, FILTER_BODY)};
            bool expected[] = {on, on, on, on && layer % 3 == 0, true};
            for (size_t i = 0; i < sizeof views / sizeof *views; i++)
                ck_assert_int_eq(bvh_overlaps(&views[i], probe), expected[i]);
        }
    }
    scene_free(scene);
    builder_free(&builder);
}

TEST_CASE(layers, a_wall_that_is_off_is_walked_through_in_that_room_alone,
          whoever_and_whatever_stood_on_it_falls,
          a_hand_that_pressed_on_it_goes_on_and_is_back_on_this_side_when_it_returns,
          a_user_in_its_way_blocks_it, a_hut_can_be_switched_on_around_a_user,
          what_is_held_beyond_it_blocks_it, loose_objects_in_its_way_are_shifted_clear_or_go_back,
          an_object_that_can_go_nowhere_blocks_it,
          a_reset_switches_it_on_and_sends_back_only_who_is_in_the_way,
          a_restored_world_has_it_off_and_tells_of_no_change,
          every_query_follows_any_choice_of_the_most_layers)
