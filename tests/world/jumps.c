// Moves with no sweep: teleports, and being put back after a fall out of the world or into a pit.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"
#include "world/commands.h"

// A wall ahead, a sealed room to the right, a platform to the left, and a low roof and a hole in
// the floor behind.
static scene_builder with_places_to_go(void) {
    scene_builder builder = builder_empty();
    mesh_sheet(&builder.statics, (vec3){-20, 0, -20}, (vec3){0, 0, 25}, (vec3){40, 0, 0}, 2);
    mesh_box(&builder.statics, (vec3){-9, 0, -1.6F}, (vec3){9, 3, -1});
    mesh_box(&builder.statics, (vec3){4, 0, 0}, (vec3){7, 3, 3});
    mesh_box(&builder.statics, (vec3){-7, 0, 0}, (vec3){-4, 1.2F, 3});
    mesh_box(&builder.statics, (vec3){-3.8F, 1.3F, 3.3F}, (vec3){-2.2F, 1.4F, 4.7F});
    return builder;
}

START_TEST(a_teleport_lands_the_head_over_a_floor_in_reach) {
    const vec3 floors[] = {{2, 0, 4}, {-5, 1.2F, 1}, {-3, 0, -0.79F}, {3.5F, 0, 4.9F}};
    for (int pace = 0; pace < PACES; pace++) {
        test_user *user;
        float speed;
        play *play = story_at_pace(with_places_to_go(), pace, &user, &speed);
        story_move_head(play, user, (vec3){0.7F, 1.2F + speed / 8, 0.4F}, 0.5F);
        for (int i = 0; i < 4; i++) {
            story_teleport(play, user, vec_raise(floors[i], (float)(pace % 3 - 1) * 0.3F), 0.3F);
            vec3 eyes = vec_raise(floors[i], user->input.head.position.y);
            ck_assert_float_lt(vec_distance(user->seen.feet, floors[i]), 1e-4F);
            ck_assert_float_lt(vec_distance(user->seen.head.position, eyes), 1e-4F);
            ck_assert(user->rig.grounded && user->rig.fade == 0);
        }
        ck_assert_int_eq(play->event_count, 0);
        play_end(play);
    }
}

START_TEST(a_teleport_aimed_beside_a_wall_or_into_a_corner_lands_just_clear) {
    for (int run = 0; run < 40; run++) {
        vec3 way = story_heading((float)run);
        vec3 side = story_heading((float)run + VEC_PI / 2);
        bool corner = run % 2;
        scene_builder builder = story_wall(way);
        if (corner)
            mesh_sheet(&builder.statics, vec_sub(side, way), vec_scale(way, 2), (vec3){0, 3, 0}, 1);
        play *play = play_start(builder);
        test_user *user = play_join(play);
        float gap = 0.05F * (float)(run % 5 < 4 ? run % 5 : -2);
        story_teleport(play, user, vec_mad(vec_scale(way, 1 - gap), side, 0.9F), 0.1F);
        ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_BLOCKED), gap < 0);
        if (gap >= 0) {
            ck_assert_float_eq_tol(vec_dot(user->seen.feet, way), 0.795F, 0.005F);
            ck_assert_float_eq_tol(vec_dot(user->seen.feet, side), corner ? 0.795F : 0.9F, 0.007F);
        }
        play_end(play);
    }
}

START_TEST(users_arrive_beside_a_taken_spawn_on_its_floor_and_on_this_side_of_the_walls) {
    // The spawn is in a corner, between a low table and a drop.
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-9, -1, -9}, (vec3){9, 0, 1.5F});
    mesh_sheet(&builder.statics, (vec3){0.3F, 0, -9}, (vec3){0, 0, 18}, (vec3){0, 3, 0}, 1);
    mesh_box(&builder.statics, (vec3){-1, 0, -1.5F}, (vec3){0.3F, 0.3F, -0.4F});
    scene *scene = builder_bake(&builder);
    world *world = world_create(scene);
    enum { USERS = 12 };
    for (int i = 0; i < USERS; i++)
        world_join(world, (join_options){0});
    for (int resets = 0; resets < 3; resets++, command_reset(world, true)) {
        avatar_view users[USERS];
        for (uint32_t i = 0; i < USERS; i++) {
            world_view_avatar(world, i + 1, &users[i]);
            vec3 feet = vec_sub(users[i].feet, baked_spawn(scene->baked, 0).feet);
            ck_assert(i > 0 || vec_length(feet) == 0);
            ck_assert(fabsf(feet.y) < 0.06F && feet.x <= 0.1F && feet.z < 1.6F);
            for (uint32_t other = 0; other < i; other++)
                ck_assert_float_ge(vec_distance(users[i].feet, users[other].feet), 0.69F);
        }
    }
    world_free(world);
    scene_free(scene);
    builder_free(&builder);
}

START_TEST(a_teleport_into_a_wall_a_sealed_room_or_nothing_is_refused_with_the_reason) {
    const struct {
        vec3 feet;
        event_reason reason;
    } refused[] = {{{-3, 0, 4}, REASON_NO_ROOM},      {{2, 0, -1.3F}, REASON_BLOCKED},
                   {{5.5F, 0, 1.5F}, REASON_BLOCKED}, {{0, 0, -3}, REASON_BLOCKED},
                   {{0, 0, 7}, REASON_NO_FLOOR},      {{0, 3, 3}, REASON_NO_FLOOR},
                   {{0, -2, 3}, REASON_NO_FLOOR},     {{-10.1F, 0, 0}, REASON_RANGE},
                   {{3e30F, 0, 0}, REASON_RANGE}};
    for (int pace = 0; pace < 4; pace++) {
        test_user *user;
        float speed;
        play *play = story_at_pace(with_places_to_go(), pace, &user, &speed);
        // With the tracked head through the wall, the line still starts on this side.
        story_move_head(play, user, (vec3){0, 1.6F, pace % 2 ? -1.8F : 0}, 1);
        vec3 feet = user->seen.feet;
        for (int i = 0; i < (int)(sizeof refused / sizeof *refused); i++) {
            story_teleport(play, user, refused[i].feet, 0.25F);
            ck_assert_int_eq(play->event_count, i + 1);
            ck_assert_int_eq(play->events[i].kind, EVENT_REFUSED);
            ck_assert_int_eq(play->events[i].reason, refused[i].reason);
            ck_assert_float_lt(vec_distance(user->seen.feet, feet), 1e-4F);
        }
        play_end(play);
    }
}

START_TEST(teleports_keep_to_their_interval_and_a_scene_may_forbid_them) {
    play *play = play_start(builder_with_floor());
    test_user *user = play_join(play);
    int made = 0;
    for (int i = 1; i <= 60; i++) {
        story_teleport(play, user, (vec3){(float)i / 10, 0, 0}, play->dt);
        made += fabsf(user->seen.feet.x - (float)i / 10) < 0.01F;
    }
    ck_assert_int_eq(made, 4);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_TOO_SOON), 5);
    play_end(play);

    scene_builder builder = builder_with_floor();
    builder.walk.teleport = 0;
    play = play_start(builder);
    story_teleport(play, play_join(play), (vec3){0, 0, 0}, 0.1F);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_RANGE), 1);
    play_end(play);
}

START_TEST(a_teleport_aimed_low_lands_on_a_platform_and_not_under_it) {
    scene_builder builder = builder_with_floor();
    mesh_box(&builder.statics, (vec3){2, 0.28F, -1}, (vec3){4, 0.3F, 1});
    play *play = play_start(builder);
    test_user *user = play_join(play);
    story_teleport(play, user, (vec3){3, -0.4F, 0}, 0.1F);
    ck_assert_float_eq_tol(user->seen.feet.y, 0.3F, 1e-4F);
    play_end(play);
}

START_TEST(a_teleport_does_not_land_inside_a_box_collider) {
    scene_builder builder = builder_with_floor();
    builder.box_from = builder.statics.count;
    mesh_cylinder(&builder.statics, (vec3){-1, 0, -5}, 0.05F, 2.5F, 4, true);
    mesh_box(&builder.statics, (vec3){-1, 2.5F, -5}, (vec3){1, 2.6F, -3});
    play *play = play_start(builder);
    story_teleport(play, play_join(play), (vec3){0, 0, -4}, 0.1F);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_BLOCKED), 1);
    play_end(play);
}

START_TEST(whoever_walks_off_the_world_respawns) {
    for (int run = 0; run < 2 * PACES; run++) {
        vec3 way = story_heading((float)run);
        scene_builder builder = builder_empty();
        mesh_cylinder(&builder.statics, (vec3){0, -1, 0}, 1, 1, 12, true);
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 2, &user, &speed);
        if (run % 2)
            play_walk(play, user, way.x * speed, way.z * speed, 1.5F / speed);
        else
            story_move_head(play, user, vec_raise(vec_scale(way, 1.9F), 1.6F), 1.9F / speed);
        play_wait(play, 3);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 1);
        ck_assert_uint_eq(user->rig.epoch, 1);
        ck_assert_float_lt(vec_distance(user->seen.head.position, (vec3){0, 1.6F, 0}), 1e-4F);
        ck_assert(user->rig.grounded && user->rig.fade == 0);
        play_end(play);
    }
}

// A deck 0.8 m high with a hole in it, `size` across and ending at z = -9. The hole's far side is a
// wall, and if `doorway`, a passage leads in from the right at ground level.
static scene_builder with_pit(float size, bool doorway) {
    scene_builder builder = builder_with_floor();
    mesh_box(&builder.statics, (vec3){-9, 0, size - 9}, (vec3){9, 0.8F, 9});
    mesh_box(&builder.statics, (vec3){-9, 0, -10}, (vec3){9, 3, -9});
    mesh_box(&builder.statics, (vec3){-9, 0, -9}, (vec3){-size / 2, 0.8F, size - 9});
    mesh_box(&builder.statics, (vec3){size / 2, 0, doorway ? -8.5F : -9},
             (vec3){9, 0.8F, size - 9});
    builder.spawn.y = 0.8F;
    return builder;
}

// Pushes toward this many sides in turn, and stops as soon as the server steps in.
static void push_around(play *play, test_user *user, float first, int sides, float speed) {
    for (int side = 0; side < sides; side++) {
        vec3 way = vec_scale(story_heading(first + (float)side * VEC_PI / 2), speed);
        for (int left = (int)((1 + 3 / speed) / play->dt); left > 0 && !play->event_count; left--)
            play_walk(play, user, way.x, way.z, play->dt);
    }
}

START_TEST(a_user_who_drops_into_a_pit_and_tries_every_side_is_put_back_on_the_way_there) {
    for (int run = 0; run < 2 * PACES; run++) {
        test_user *user;
        float speed;
        play *play = story_at_pace(with_pit(run % 2 ? 0.5F : 1.6F, false), run / 2, &user, &speed);
        play_walk(play, user, 0, -speed, 9 / speed + 1);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        push_around(play, user, (float)run, 5, speed);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_TRAPPED), 1);
        ck_assert_uint_eq(user->rig.epoch, 1);
        ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){0, 0.8F, -3.25F}), 0.3F);
        ck_assert_float_eq_tol(user->seen.head.position.y, 2.4F, 1e-4F);
        play_end(play);
    }
}

START_TEST(a_user_who_has_only_teleported_goes_from_a_pit_to_the_spawn) {
    play *play = play_start(with_pit(1, false));
    test_user *user = play_join(play);
    story_teleport(play, user, (vec3){0, 0, -8.5F}, 0.1F);
    push_around(play, user, 0, 4, 1.4F);
    ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_TRAPPED), 1);
    ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){0, 0.8F, 0}), 1e-4F);
    play_end(play);
}

START_TEST(a_lift_takes_every_side_in_one_go_and_longer_for_one_who_walked_in) {
    play *play = play_start(with_pit(1, false));
    test_user *user = play_join(play);
    story_teleport(play, user, (vec3){0, 0, -8.5F}, 0.1F);
    push_around(play, user, 0, 3, 1.4F);
    play_wait(play, 6);
    push_around(play, user, VEC_PI, 3, 1.4F);
    ck_assert_int_eq(play->event_count, 0);
    play_end(play);

    scene_builder builder = with_pit(1, true);
    builder.spawn = (vec3){6, 0, -8.75F};
    play = play_start(builder);
    user = play_join(play);
    play_walk(play, user, -1.4F, 0, 6);
    for (int push = 0; push < 12 && play->event_count == 0; push++) {
        // Each of these is in vain for about a second, and the one toward +X misses the passage.
        vec3 way = story_heading((float)(push + 1) * VEC_PI / 2);
        play_walk(play, user, way.x * 5, way.z * 5, 1.1F);
        ck_assert(push >= 8 || play->event_count == 0);
    }
    ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_TRAPPED), 1);
    play_end(play);
}

TEST_CASE(jumps, a_teleport_lands_the_head_over_a_floor_in_reach,
          a_teleport_aimed_beside_a_wall_or_into_a_corner_lands_just_clear,
          users_arrive_beside_a_taken_spawn_on_its_floor_and_on_this_side_of_the_walls,
          a_teleport_into_a_wall_a_sealed_room_or_nothing_is_refused_with_the_reason,
          teleports_keep_to_their_interval_and_a_scene_may_forbid_them,
          a_teleport_aimed_low_lands_on_a_platform_and_not_under_it,
          a_teleport_does_not_land_inside_a_box_collider, whoever_walks_off_the_world_respawns,
          a_user_who_drops_into_a_pit_and_tries_every_side_is_put_back_on_the_way_there,
          a_user_who_has_only_teleported_goes_from_a_pit_to_the_spawn,
          a_lift_takes_every_side_in_one_go_and_longer_for_one_who_walked_in)
