// Walking: walls, poles, doorways, steps, slopes and corners. Every step of every story is also
// checked for crossings (play.h).
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

#define RADIUS 0.2F
#define AT_REST 0.003F // A body rests within this of touching.

static scene_builder with_wall(int cuts) {
    scene_builder builder = builder_with_floor();
    mesh_sheet(&builder.statics, (vec3){-10, 0, 0}, (vec3){20, 0, 0}, (vec3){0, 3, 0}, cuts);
    return builder;
}

START_TEST(a_thin_wall_stops_a_runner_a_radius_short_from_either_side) {
    for (int run = 0; run < 2 * PACES; run++) {
        float side = run % 2 ? 1 : -1;
        scene_builder builder = with_wall(1);
        builder.spawn = (vec3){0.3F, 0, side * 1.03F};
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 2, &user, &speed);
        play_walk(play, user, 0, -side * speed, 2 / speed);
        ck_assert_float_eq_tol(user->seen.feet.z * side, RADIUS, AT_REST);
        ck_assert_float_eq_tol(user->seen.feet.x, 0.3F, 1e-4F);
        ck_assert_float_eq_tol(user->rig.origin.z, user->seen.feet.z, 1e-4F);
        ck_assert_uint_eq(user->rig.bump,
                          1U << BUMP_DOWN | 1U << (side > 0 ? BUMP_FRONT : BUMP_BACK));
        play_end(play);
    }
}

START_TEST(an_oblique_walk_slides_along_the_wall_at_full_speed) {
    for (int run = 0; run < 3 * PACES; run++) {
        float angle = 0.15F + 0.6F * (float)(run % 3);
        scene_builder builder = with_wall(run % 2 ? 9 : 1); // Seams must not catch.
        builder.spawn = (vec3){-2, 0, 0.3F};
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 3, &user, &speed);
        float seconds = roundf(40 / speed) / 10;
        play_walk(play, user, speed * sinf(angle), -speed * cosf(angle), seconds);
        ck_assert_float_eq_tol(user->seen.feet.x, -2 + speed * seconds * sinf(angle), 0.005F);
        ck_assert_float_eq_tol(user->seen.feet.z, RADIUS, AT_REST);
        play_end(play);
    }
}

START_TEST(a_thin_pole_between_the_segments_blocks_or_turns_a_walker_aside) {
    for (int run = 0; run < 4 * PACES; run++) {
        // The head looks along -Z, and the walk is diagonal: no level segment sees the pole coming.
        float aside = 0.05F * (float)(run % 4);
        scene_builder builder = builder_with_floor();
        mesh_cylinder(&builder.statics, (vec3){1 + aside, 0, -1}, 0.01F, 3, 8, true);
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 4, &user, &speed);
        play_walk(play, user, speed * 0.707F, -speed * 0.707F, 4 / speed);
        vec3 feet = user->seen.feet;
        bool blocked = vec_distance(feet, (vec3){1 + aside, 0, -1}) < RADIUS + 0.02F;
        bool went_round = feet.z < -2 && fabsf(feet.x + feet.z - aside) * 0.707F > RADIUS;
        ck_assert(went_round || (blocked && aside == 0));
        play_end(play);
    }
}

// Walks for `distance`, grounded at every step, and returns how far along the way that got.
static float walk_grounded(play *play, test_user *user, vec3 way, float speed, float distance) {
    vec3 start = user->seen.feet;
    int steps = (int)ceilf(distance / speed / play->dt);
    for (int i = 0; i < steps; i++) {
        play_walk(play, user, way.x * speed, way.z * speed, play->dt);
        ck_assert_msg(user->rig.grounded, "in the air at z = %.3f", user->seen.feet.z);
    }
    return fabsf(user->seen.feet.z - start.z) / (fabsf(way.z) * speed * play->dt * (float)steps);
}

START_TEST(a_narrow_doorway_lets_through_even_a_walker_who_clips_its_frame) {
    for (int run = 0; run < 3 * PACES; run++) {
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-5, 0, -1.15F}, (vec3){-0.35F, 3, -1});
        mesh_box(&builder.statics, (vec3){0.35F, 0, -1.15F}, (vec3){5, 3, -1});
        mesh_box(&builder.statics, (vec3){-0.35F, 2, -1.15F}, (vec3){0.35F, 3, -1});
        builder.spawn.x = 0.12F * (float)(run % 3);
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 3, &user, &speed);
        float share = walk_grounded(play, user, (vec3){0, 0, -1}, speed, 3);
        // Rounding a jamb that is 9 cm in the way costs 8 cm at best, and more in long strides.
        ck_assert_float_gt(share, run % 3 < 2 ? 0.999F : 0.95F);
        play_end(play);
    }
}

START_TEST(a_kerb_up_to_the_step_height_is_walked_onto_and_off) {
    for (int run = 0; run < 3 * PACES; run++) {
        float height = (float[]){0.04F, 0.15F, 0.35F}[run % 3];
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-5, 0, -4}, (vec3){5, height, -1});
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 3, &user, &speed);
        ck_assert_float_gt(walk_grounded(play, user, (vec3){0.6F, 0, -0.8F}, speed, 2.5F), 0.97F);
        ck_assert_float_eq_tol(user->seen.feet.y, height, 1e-4F);
        ck_assert_float_eq_tol(user->seen.head.position.y, height + 1.6F, 1e-4F);
        ck_assert_float_gt(walk_grounded(play, user, (vec3){0, 0, 1}, speed, 2.5F), 0.97F);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        play_end(play);
    }
}

// Ten steps from z = -1 toward -Z, a landing, and a wall along their side at x = 0.6.
static scene_builder with_stairs(float rise, float tread, bool open) {
    scene_builder builder = builder_with_floor();
    for (int i = 1; i <= 10; i++) {
        float top = rise * (float)i;
        float front = -1 - tread * (float)(i - 1);
        float depth = i == 10 ? 8 : open ? tread - 0.08F : tread;
        mesh_box(&builder.statics, (vec3){-0.6F, open ? top - 0.03F : 0, front - depth},
                 (vec3){0.6F, top, front});
    }
    mesh_sheet(&builder.statics, (vec3){0.6F, 0, 5}, (vec3){0, 0, -20}, (vec3){0, 6, 0}, 1);
    return builder;
}

START_TEST(stairs_are_climbed_and_descended_also_open_and_along_a_wall) {
    for (int run = 0; run < 8 * PACES; run++) {
        bool steep = run & 1;
        bool open = run & 2;
        float lean = run & 4 ? 0.5F : 0;
        float rise = steep ? 0.22F : 0.17F;
        test_user *user;
        float speed;
        play *play =
            story_at_pace(with_stairs(rise, steep ? 0.22F : 0.29F, open), run / 8, &user, &speed);
        float ahead = sqrtf(1 - lean * lean);
        ck_assert_float_gt(walk_grounded(play, user, (vec3){lean, 0, -ahead}, speed, 5.5F), 0.98F);
        ck_assert_float_eq_tol(user->seen.feet.y, 10 * rise, 1e-4F);
        ck_assert_float_gt(walk_grounded(play, user, (vec3){lean, 0, ahead}, speed, 5.5F), 0.98F);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        play_end(play);
    }
}

// Ground that is level up to z = -1 and then rises, with no floor under the slope.
static scene_builder with_slope(float degrees) {
    scene_builder builder = builder_empty();
    float angle = degrees * VEC_PI / 180;
    mesh_sheet(&builder.statics, (vec3){-9, 0, 9}, (vec3){18, 0, 0}, (vec3){0, 0, -10}, 1);
    mesh_sheet(&builder.statics, (vec3){-9, 0, -1}, (vec3){18, 0, 0},
               (vec3){0, 9 * sinf(angle), -9 * cosf(angle)}, 3);
    return builder;
}

START_TEST(a_walkable_slope_is_followed_both_ways) {
    for (int run = 0; run < 3 * PACES; run++) {
        float degrees = (float[]){10, 35, 50}[run % 3];
        test_user *user;
        float speed;
        play *play = story_at_pace(with_slope(degrees), run / 3, &user, &speed);
        ck_assert_float_gt(walk_grounded(play, user, (vec3){0, 0, -1}, speed, 4), 0.98F);
        ck_assert_float_eq_tol(user->seen.feet.y,
                               (-1 - user->seen.feet.z) * tanf(degrees * VEC_PI / 180), 0.002F);
        ck_assert_float_gt(walk_grounded(play, user, (vec3){0, 0, 1}, speed, 4), 0.98F);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        play_end(play);
    }
}

// Pushes on toward -Z: the walker stays at floor level, comes to a dead stop, and can back out.
static void assert_dead_end(scene_builder builder, int pace) {
    test_user *user;
    float speed;
    play *play = story_at_pace(builder, pace, &user, &speed);
    play_walk(play, user, 0, -speed, 6 / speed);
    vec3 stopped = user->seen.feet;
    ck_assert_float_lt(stopped.z, -0.7F);
    ck_assert_float_eq_tol(stopped.y, 0, 0.1F);
    for (int i = 0; i < 30; i++) {
        play_walk(play, user, 0, -speed, play->dt);
        ck_assert_float_lt(vec_distance(user->seen.feet, stopped), 1e-4F);
        ck_assert(user->rig.grounded);
    }
    ck_assert_float_gt(walk_grounded(play, user, (vec3){0, 0, 1}, speed, 1), 0.99F);
    play_end(play);
}

START_TEST(a_high_ledge_is_not_climbed) {
    for (int run = 0; run < 3 * PACES; run++) {
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-9, 0, -4},
                 (vec3){9, (float[]){0.38F, 0.5F, 0.9F}[run % 3], -1});
        assert_dead_end(builder, run / 3);
    }
}

START_TEST(a_steep_slope_is_not_climbed) {
    for (int run = 0; run < 3 * PACES; run++)
        assert_dead_end(with_slope((float[]){52, 60, 80}[run % 3]), run / 3);
}

START_TEST(an_acute_corner_holds_a_walker_still_and_lets_them_out) {
    for (int run = 0; run < 3 * PACES; run++) {
        float half_width = (float[]){0.35F, 1, 3}[run % 3];
        scene_builder builder = builder_with_floor();
        mesh_sheet(&builder.statics, (vec3){0.05F, 0, -4}, (vec3){half_width, 0, 4},
                   (vec3){0, 3, 0}, 1);
        mesh_sheet(&builder.statics, (vec3){0.05F, 0, -4}, (vec3){-half_width, 0, 4},
                   (vec3){0, 3, 0}, 2);
        assert_dead_end(builder, run / 3);
    }
}

START_TEST(a_crouching_walker_who_steps_up_under_a_sloping_ceiling_can_back_out) {
    for (int run = 0; run < 8 * PACES; run++) {
        float ledge = -0.9F - 0.06F * (float)(run % 8);
        scene_builder builder = builder_with_floor();
        // The ceiling rises ahead, so what is passed under is in the way once the body is higher.
        mesh_sheet(&builder.statics, (vec3){-9, 0.8F, -0.6F}, (vec3){18, 0, 0}, (vec3){0, 1.2F, -2},
                   1);
        mesh_box(&builder.statics, (vec3){-9, 0, -4}, (vec3){9, 0.33F, ledge});
        mesh_box(&builder.statics, (vec3){-9, 0, -4}, (vec3){9, 3, ledge - 0.23F});
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 8, &user, &speed);
        story_move_head(play, user, (vec3){0, 0.5F, 0}, 0.2F);
        play_walk(play, user, 0, -speed, 2 / speed);
        ck_assert_float_lt(user->seen.feet.z, -0.7F);
        play_walk(play, user, 0, speed, 2 / speed);
        ck_assert_float_gt(user->seen.feet.z, 0.5F);
        play_end(play);
    }
}

START_TEST(a_small_slanted_face_beside_the_way_is_no_wall) {
    for (int i = 0; i < 40; i++) {
        // The left segment meets it, and its plane passes the body's knees a radius off.
        scene_builder builder = builder_with_floor();
        float x = -0.27F - 0.0005F * (float)i;
        mesh_sheet(&builder.statics, (vec3){x + 0.005F, 0.83F, -1}, (vec3){0, 0, 2},
                   (vec3){-0.01F, 0.04F, 0}, 1);
        play *play = play_start(builder);
        test_user *user = play_join(play);
        play_walk(play, user, -0.1F, 0, 0.5F);
        ck_assert_float_eq_tol(user->seen.feet.x, -0.05F, 1e-4F);
        play_end(play);
    }
}

START_TEST(a_walker_falls_off_a_height_and_lands_on_a_thin_floor) {
    for (int pace = 0; pace < PACES; pace++) {
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-1, 19, -1}, (vec3){1, 20, 1});
        builder.spawn.y = 20;
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, pace, &user, &speed);
        play_walk(play, user, speed, 0, 1.5F / speed);
        ck_assert(!user->rig.grounded);
        play_wait(play, 0.9F);
        ck_assert_float_gt(user->seen.feet.y, 4);
        play_wait(play, 1.3F);
        ck_assert(user->rig.grounded);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        play_end(play);
    }
}

START_TEST(a_walker_slides_down_a_steep_slope_to_its_foot) {
    for (int pace = 0; pace < PACES; pace++) {
        scene_builder builder = with_slope(60);
        builder.spawn = (vec3){0, 7, -4};
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, pace, &user, &speed);
        play_wait(play, 2.5F);
        ck_assert(user->rig.grounded);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 0.01F);
        ck_assert_float_eq_tol(user->seen.feet.z, -0.9F, 0.15F);
        play_end(play);
    }
}

TEST_CASE(walking, a_thin_wall_stops_a_runner_a_radius_short_from_either_side,
          an_oblique_walk_slides_along_the_wall_at_full_speed,
          a_thin_pole_between_the_segments_blocks_or_turns_a_walker_aside,
          a_narrow_doorway_lets_through_even_a_walker_who_clips_its_frame,
          a_kerb_up_to_the_step_height_is_walked_onto_and_off,
          stairs_are_climbed_and_descended_also_open_and_along_a_wall,
          a_walkable_slope_is_followed_both_ways, a_high_ledge_is_not_climbed,
          a_steep_slope_is_not_climbed, an_acute_corner_holds_a_walker_still_and_lets_them_out,
          a_crouching_walker_who_steps_up_under_a_sloping_ceiling_can_back_out,
          a_small_slanted_face_beside_the_way_is_no_wall,
          a_walker_falls_off_a_height_and_lands_on_a_thin_floor,
          a_walker_slides_down_a_steep_slope_to_its_foot)
