// Objects that a user lets go of: put down, wedged, or dropped out of the world.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"

#define SPOT ((vec3){0, TABLE_TOP + 0.0007F, -0.5F})
#define CUBE(side) ((vec3){side, side, side})

static void take_from_above(play *play, uint32_t box, float height) {
    props_take(play, box, vec_add(props_position(play, box), (vec3){0, height + 0.05F, 0.03F}));
}

START_TEST(a_thing_put_down_gently_stays_put_and_so_does_what_it_is_put_on) {
    for (int run = 0; run < 18; run++) {
        vec3 size = (vec3[]){{0.03F, 0.15F, 0.03F}, {0.2F, 0.01F, 0.1F}, CUBE(0.02F)}[run / 3 % 3];
        float base = run < 9 ? 0 : 0.05F;
        scene_builder builder = story_table();
        props_box(&builder, SPOT, size);
        props_box(&builder, (vec3){0.4F, TABLE_TOP, run < 9 ? -0.9F : -0.5F},
                  (vec3){0.3F, 0.05F, 0.3F});
        play *play = props_start(builder, run);
        take_from_above(play, 1, size.y);
        props_move(play, (vec3){0, 0.15F, 0}, 0.5F);
        props_move(play, (vec3){0.4F, 0, 0}, 0.5F);
        // It is let go 3 mm up, or pressed 1 cm down.
        float above = props_position(play, 1).y - TABLE_TOP - base;
        props_move(play, (vec3){0, (run & 1 ? 0.003F : -0.01F) - above, 0}, 0.1F);
        vec3 put = props_position(play, 1);
        props_drop(play);
        play_wait(play, 0.6F);
        ck_assert_msg(world_at_rest(play->world), "it is awake in run %d", run);
        ASSERT_BETWEEN(vec_length(vec_level(vec_sub(props_position(play, 1), put))), 0, 0.001F,
                       run);
        ASSERT_BETWEEN(props_position(play, 1).y - TABLE_TOP - base, 0, 0.002F, run);
        ASSERT_BETWEEN(props_position(play, 2).x, 0.399F, 0.401F, run);
        ck_assert(props_sleeps(play, 1, 1));
        play_end(play);
    }
}

START_TEST(a_thing_falls_out_of_a_hand_that_is_still_closed_around_it) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = story_table();
        story_bottle(&builder, SPOT.x, SPOT.z, 0.03F);
        play *play = props_start(builder, run);
        story_take(play, play->users, HAND_RIGHT, vec_raise(SPOT, 0.11F), 1);
        props_move(play, (vec3){0, 0.3F, 0}, 0.5F);
        test_hand *right = &play->users->hands[HAND_RIGHT];
        right->tracked = false;
        play_wait(play, 1.05F);
        right->tracked = true;
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_UNTRACKED), 1);
        props_settle(play);
        ASSERT_BETWEEN(props_position(play, 1).y, 0, TABLE_TOP + 0.035F, run);
        play_end(play);
    }
}

START_TEST(a_rod_that_is_let_go_while_half_out_of_a_wall_or_a_crate_falls) {
    for (int run = 0; run < 6; run++) {
        scene_builder builder = builder_with_floor();
        props_box(&builder, (vec3){0, 1.2F, -0.7F}, (vec3){0.02F, 0.02F, 0.4F});
        mesh_box(run & 1 ? builder_object(&builder, (vec3){0, 0, 0}) : &builder.statics,
                 (vec3){-0.5F, 0, -1.5F}, (vec3){0.5F, 1.6F, -0.75F});
        play *play = props_start(builder, run);
        // The checks of play.h allow no wedged thing to move, so they see only where it lands.
        list mesh = play->builder.objects[0].mesh;
        play->builder.objects[0].mesh.count = 0;
        test_hand *right = props_take(play, 1, (vec3){0, 1.26F, -0.52F});
        props_move(play, (vec3){0, 0, 0.05F}, 0.3F);
        play_reach(play, right, right->wrist.position, 0, 0.2F);
        play->builder.objects[0].mesh = mesh;
        props_settle(play);
        ASSERT_BETWEEN(props_position(play, 1).y, 0, 0.21F, run);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 0);
        play_end(play);
    }
}

// The floor ends just right of the user, and there is a shelf in front of them.
static scene_builder on_a_ledge(void) {
    scene_builder builder = builder_empty();
    mesh_sheet(&builder.statics, (vec3){-2, 0, -2}, (vec3){2.3F, 0, 0}, (vec3){0, 0, 4}, 1);
    mesh_box(&builder.statics, (vec3){-0.8F, TABLE_TOP - 0.04F, -0.8F},
             (vec3){0.3F, TABLE_TOP, -0.3F});
    return builder;
}

static void drop_over_the_edge(play *play, float height) {
    take_from_above(play, 1, height);
    props_move(play, (vec3){0.7F, 0.1F, 0}, 2);
    play_wait(play, 0.2F);
    props_drop(play);
}

// Object 2 is put where object 1 was, while that is still falling.
static void fill_its_place(play *play, float height) {
    take_from_above(play, 2, height);
    props_move(play, vec_sub(SPOT, props_position(play, 2)), 3);
    props_drop(play);
    ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 0);
}

START_TEST(a_thing_that_leaves_the_world_returns_to_its_place_each_time) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = on_a_ledge();
        props_box(&builder, SPOT, CUBE(0.06F));
        play *play = props_start(builder, run);
        for (int time = 1; time <= 2; time++) {
            drop_over_the_edge(play, 0.06F);
            props_settle(play);
            ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), time);
            ck_assert_uint_eq(play->events[play->event_count - 1].object, 1);
            ASSERT_BETWEEN(vec_distance(props_position(play, 1), SPOT), 0, 1e-6F, run);
            ck_assert_uint_eq(world_object_changed(play->world, 1), world_tick(play->world));
        }
        play_end(play);
    }
}

START_TEST(a_thing_whose_place_is_taken_returns_on_top_and_falls_when_that_is_cleared) {
    for (int run = 0; run < 6; run++) {
        float side = (float[]){0.02F, 0.06F, 0.2F}[run / 2];
        scene_builder builder = on_a_ledge();
        props_box(&builder, vec_raise(SPOT, run & 1 ? 0.005F : -0.0007F), CUBE(0.06F));
        props_box(&builder, vec_add(SPOT, (vec3){-0.35F, 0, 0}), CUBE(side));
        play *play = props_start(builder, run);
        drop_over_the_edge(play, 0.06F);
        fill_its_place(play, side);
        props_settle(play);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 1);
        ASSERT_BETWEEN(vec_distance(props_position(play, 1), vec_raise(SPOT, side)), 0, 0.003F,
                       run);
        if (side > 0.1F) {
            props_take(play, 2, vec_add(SPOT, (vec3){-0.1F, 0.08F, 0.16F}));
            props_move(play, (vec3){-0.5F, 0, 0}, 5);
            props_drop(play);
            props_settle(play);
            ASSERT_BETWEEN(props_position(play, 1).y, 0, TABLE_TOP + 0.062F, run);
        }
        play_end(play);
    }
}

START_TEST(a_lost_thing_sits_in_its_socket_again_unless_another_does) {
    for (int run = 0; run < 6; run++) {
        bool taken = run & 1;
        scene_builder builder = on_a_ledge();
        builder.sockets[builder.socket_count++].position = SPOT;
        builder.sockets[0].radius = 0.08F;
        props_box(&builder, SPOT, CUBE(0.06F));
        props_box(&builder, vec_add(SPOT, (vec3){-0.35F, 0, 0}), CUBE(0.05F));
        play *play = props_start(builder, run);
        drop_over_the_edge(play, 0.06F);
        if (taken)
            fill_its_place(play, 0.05F);
        props_settle(play);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 1);
        ck_assert_int_eq(play_count(play, EVENT_SOCKET, REASON_NONE), 1);
        ck_assert_uint_eq(play_object(play, 1).socket, !taken);
        ck_assert_uint_eq(play_object(play, 2).socket, taken);
        ASSERT_BETWEEN(props_position(play, 1).y - SPOT.y, taken ? 0.05F : -1e-6F,
                       taken ? 0.052F : 1e-6F, run);
        play_end(play);
    }
}

START_TEST(a_thing_is_moved_out_from_under_another_that_has_fallen_on_it) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = story_table();
        props_box(&builder, SPOT, CUBE(0.1F));
        props_box(&builder, vec_add(SPOT, (vec3){0.3F, 0, 0}), CUBE(0.06F));
        play *play = props_start(builder, run);
        for (uint32_t id = 1; id <= 2; id++)
            command_move(
                play->world, id,
                &(object_placement){.position = {0, TABLE_TOP + 0.15 * id, -0.6}, .falls = true});
        props_settle(play);
        command_move(play->world, 1, &(object_placement){.position = {0.5, 1.5, -0.6}});
        props_settle(play);
        ASSERT_BETWEEN(props_position(play, 1).y, 1.499F, 1.501F, run);
        ASSERT_BETWEEN(props_position(play, 2).y - TABLE_TOP, 0, 0.002F, run);
        play_end(play);
    }
}

START_TEST(a_thing_falls_though_its_support_is_removed_just_as_it_would_fall_asleep) {
    for (int run = 0; run < 120; run++) {
        scene_builder builder = story_table();
        vec3 shelf = vec_raise(SPOT, 0.3F);
        props_box(&builder, shelf, CUBE(0.1F));
        props_box(&builder, vec_raise(shelf, 0.1F), CUBE(0.06F));
        play *play = props_start(builder, run);
        command_lock(play->world, 1, true);
        command_lock(play->world, 2, true);
        command_lock(play->world, 2, false);
        for (int step = 0; step < run / 3; step++)
            play_step(play);
        command_remove(play->world, 1);
        play_wait(play, 0.3F);
        ASSERT_BETWEEN(props_position(play, 2).y, TABLE_TOP, shelf.y, run);
        play_end(play);
    }
}

TEST_CASE(releases, a_thing_falls_though_its_support_is_removed_just_as_it_would_fall_asleep,
          a_thing_is_moved_out_from_under_another_that_has_fallen_on_it,
          a_thing_put_down_gently_stays_put_and_so_does_what_it_is_put_on,
          a_thing_falls_out_of_a_hand_that_is_still_closed_around_it,
          a_rod_that_is_let_go_while_half_out_of_a_wall_or_a_crate_falls,
          a_thing_that_leaves_the_world_returns_to_its_place_each_time,
          a_thing_whose_place_is_taken_returns_on_top_and_falls_when_that_is_cleared,
          a_lost_thing_sits_in_its_socket_again_unless_another_does)
