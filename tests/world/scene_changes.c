// Users and what they hold go over to a world on an edited scene.
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"

#define STOOD ((vec3){4, 0, 3})

static play *stand_in(scene_builder builder, vec3 feet) {
    play *play = play_start(builder);
    test_user *user = play_join(play);
    ck_assert_int_eq(
        command_move_user(play->world, user->id, (double[]){feet.x, feet.y, feet.z}, &(double){1}),
        COMMAND_DONE);
    user->seen.feet = feet;
    play_wait(play, 0.1F);
    play->event_count = 0;
    return play;
}

static scene_builder floor_with_box(vec3 low, vec3 high) {
    scene_builder builder = builder_with_floor();
    mesh_box(&builder.statics, low, high);
    return builder;
}

// Returns how far the user has been moved.
static float change(play *play, scene_builder builder) {
    test_user before = *play->users;
    play->event_count = 0;
    play_change_scene(play, builder);
    play_wait(play, 0.5F);
    float moved = vec_length(vec_level(vec_sub(play->users->seen.feet, before.seen.feet)));
    ck_assert(play->users->rig.grounded);
    ck_assert_float_eq(play->users->rig.fade, 0);
    ck_assert_int_eq(play_count(play, EVENT_MOVED, REASON_NO_ROOM), moved > 0.001F);
    ck_assert_uint_eq(play->users->rig.epoch, before.rig.epoch + (moved > 0.001F));
    return moved;
}

START_TEST(a_user_who_leans_over_a_table_has_the_same_view_after_an_edit_elsewhere) {
    for (int run = 0; run < 2; run++) {
        play *play = props_start(story_table(), 0);
        story_move_head(play, play->users, (vec3){0.1F, 1.5F, -0.4F}, 1);
        play_wait(play, 1);
        test_user before = *play->users;
        scene_builder edited = story_table();
        float far = run ? 900 : 5; // At 900 m it moves the origin.
        mesh_box(&edited.statics, (vec3){far, 0, 0}, (vec3){far + 1, 1, 1});
        ck_assert_float_lt(change(play, edited), 0.001F);
        ck_assert_float_lt(vec_distance(play->users->seen.head.position, before.seen.head.position),
                           0.001F);
        ck_assert_float_eq(play->users->rig.yaw, before.rig.yaw);
        play_end(play);
    }
}

START_TEST(a_user_steps_up_onto_a_new_floor_and_aside_from_a_new_wall_or_hole) {
    play *play = stand_in(builder_with_floor(), STOOD);
    ck_assert_float_lt(change(play, floor_with_box((vec3){2, 0, 1}, (vec3){6, 0.2F, 5})), 0.001F);
    ck_assert_float_eq_tol(play->users->seen.feet.y, 0.2F, 0.001F);

    float yaw = play->users->rig.yaw;
    ASSERT_BETWEEN(change(play, floor_with_box((vec3){4.05F, 0, -9}, (vec3){4.15F, 3, 9})), 0.2,
                   0.51, 0);
    ck_assert_float_lt(play->users->seen.feet.x, 4);
    ck_assert_float_eq(play->users->rig.yaw, yaw);

    scene_builder short_floor = builder_empty();
    mesh_box(&short_floor.statics, (vec3){-3, -1, -9}, (vec3){3, 0, 9});
    ASSERT_BETWEEN(change(play, short_floor), 0.4, 1.1, 0);
    ck_assert_float_eq_tol(play->users->seen.feet.y, 0, 0.001F);
    play_end(play);
}

START_TEST(nobody_is_left_inside_a_new_pillar_or_a_sealed_room_or_over_nothing) {
    play *play = stand_in(builder_with_floor(), STOOD);
    ASSERT_BETWEEN(change(play, floor_with_box((vec3){3.2F, 0, 2.2F}, (vec3){4.8F, 3, 3.8F})), 1,
                   1.3, 0);
    play_end(play);

    scene_builder edits[] = {floor_with_box((vec3){1.5F, 0, 0.5F}, (vec3){8, 3, 7}),
                             builder_empty()};
    mesh_box(&edits[1].statics, (vec3){-1, -1, -1}, (vec3){1, 0, 1});
    for (int run = 0; run < 2; run++) {
        play = stand_in(builder_with_floor(), STOOD);
        change(play, edits[run]);
        ck_assert_float_lt(vec_length(play->users->seen.feet), 0.001F);
        play_end(play);
    }
}

// Four walls and a roof about STOOD, with a doorway in the wall that is furthest from the spawn.
static scene_builder hut(void) {
    scene_builder builder = floor_with_box((vec3){2, 2.5F, 1}, (vec3){6, 2.6F, 5});
    mesh_box(&builder.statics, (vec3){2, 0, 1}, (vec3){6, 2.5F, 1.1F});
    mesh_box(&builder.statics, (vec3){2, 0, 1}, (vec3){2.1F, 2.5F, 5});
    mesh_box(&builder.statics, (vec3){5.9F, 0, 1}, (vec3){6, 2.5F, 5});
    mesh_box(&builder.statics, (vec3){2, 0, 4.9F}, (vec3){5.1F, 2.5F, 5});
    return builder;
}

START_TEST(a_user_stays_in_a_room_with_a_doorway_or_with_the_spawn_or_that_was_always_sealed) {
    play *play = stand_in(builder_with_floor(), STOOD);
    ck_assert_float_lt(change(play, hut()), 0.001F);
    scene_builder closed = floor_with_box((vec3){-1, -0.5F, -1}, (vec3){6, 2.5F, 5});
    mesh_box(&closed.statics, (vec3){1, 0, 0}, (vec3){3, 2.5F, 3}); // It hides the spawn.
    ck_assert_float_lt(change(play, closed), 0.001F);
    play_end(play);

    play = stand_in(floor_with_box((vec3){2, 0, 1}, (vec3){6, 3, 5}), STOOD);
    ck_assert_float_lt(change(play, floor_with_box((vec3){2, 0, 1}, (vec3){7, 3, 5})), 0.001F);
    play_end(play);
}

#define BOTTLE ((vec3){0, TABLE_TOP + 0.11F, -0.5F})

static scene_builder table_with_bottle(float radius, float far) {
    scene_builder builder = story_table();
    story_bottle(&builder, BOTTLE.x, BOTTLE.z, radius);
    mesh_box(&builder.statics, (vec3){far, 0, 0}, (vec3){far + 1, 1, 1});
    return builder;
}

static play *lift_bottle(int run) {
    play *play = props_start(table_with_bottle(0.03F, 5), run);
    if (run % 2)
        props_take(play, 1, vec_add(BOTTLE, (vec3){0.03F, 0, 0}));
    else
        story_take(play, play->users, HAND_RIGHT, BOTTLE, 1);
    props_move(play, (vec3){0, 0.3F, 0}, 1);
    return play;
}

START_TEST(a_hand_keeps_what_an_edit_has_left_alone) {
    for (int run = 0; run < 8; run++) {
        play *play = lift_bottle(run);
        vec3 held = props_position(play, 1);
        change(play, table_with_bottle(0.03F, run < 4 ? 6 : 700));
        ck_assert_float_lt(vec_distance(props_position(play, 1), held), 0.002F);
        props_move(play, (vec3){0.2F, 0, 0}, 1);
        ck_assert_uint_eq(play_object(play, 1).holder, 1);
        ck_assert_float_eq_tol(props_position(play, 1).x, held.x + 0.2F, 0.005F);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_MOVED), 0);
        props_drop(play);
        ck_assert_uint_eq(play_object(play, 1).holder, 0);
        play_end(play);
    }
}

START_TEST(a_hand_lets_go_of_what_has_gone_or_changed_or_is_behind_a_new_wall) {
    for (int run = 0; run < 6; run++) {
        play *play = lift_bottle(run);
        scene_builder edited =
            run < 2 ? story_table() : table_with_bottle(run < 4 ? 0.05F : 0.03F, 5);
        if (run >= 4)
            mesh_box(&edited.statics, (vec3){-1, 0, -0.3F}, (vec3){1, 3, -0.29F});
        play->users->hands[HAND_RIGHT].tracked = false;
        change(play, edited);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, run < 2 ? REASON_REMOVED : REASON_MOVED),
                         1);
        ck_assert_uint_eq(play->users->seen.hands[HAND_RIGHT].holding, 0);
        if (run >= 2)
            ck_assert_float_lt(props_position(play, 1).y, TABLE_TOP + 0.06F);
        play_end(play);
    }
}

static scene_builder floor_with_zones(float first, size_t count) {
    scene_builder builder = builder_with_floor();
    for (builder.zone_count = 0; builder.zone_count < count; builder.zone_count++) {
        builder.zones[builder.zone_count].position = (vec3){builder.zone_count ? 0 : first, 1, 0};
        builder.zones[builder.zone_count].size = (vec3){2, 2, 2};
    }
    return builder;
}

START_TEST(a_user_leaves_the_zones_that_go_and_enters_those_that_come) {
    play *play = props_start(floor_with_zones(0, 1), 0);
    static const struct {
        float first;
        int count, entered, left;
    } EDITS[] = {{0.1F, 1, 0, 0}, {0, 2, 1, 0}, {9, 2, 0, 1}, {9, 1, 0, 1}};
    for (size_t i = 0; i < sizeof EDITS / sizeof *EDITS; i++) {
        change(play, floor_with_zones(EDITS[i].first, EDITS[i].count));
        ck_assert_int_eq(play_count(play, EVENT_ENTER, REASON_NONE), EDITS[i].entered);
        ck_assert_int_eq(play_count(play, EVENT_LEAVE, REASON_NONE), EDITS[i].left);
    }
    play_end(play);
}

TEST_CASE(scene_changes, a_user_who_leans_over_a_table_has_the_same_view_after_an_edit_elsewhere,
          a_user_steps_up_onto_a_new_floor_and_aside_from_a_new_wall_or_hole,
          nobody_is_left_inside_a_new_pillar_or_a_sealed_room_or_over_nothing,
          a_user_stays_in_a_room_with_a_doorway_or_with_the_spawn_or_that_was_always_sealed,
          a_hand_keeps_what_an_edit_has_left_alone,
          a_hand_lets_go_of_what_has_gone_or_changed_or_is_behind_a_new_wall,
          a_user_leaves_the_zones_that_go_and_enters_those_that_come)
