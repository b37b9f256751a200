// Scenes of unusual kinds: `box` colliders, survey coordinates, storeys, and missing spawns.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

START_TEST(only_the_trunk_of_a_tree_with_a_box_collider_blocks) {
    for (int run = 0; run < 3 * PACES; run++) {
        const vec3 tree = {0, 0, -2};
        float trunk = (float[]){0.05F, 0.3F, 0.6F}[run % 3];
        scene_builder builder = builder_with_floor();
        builder.box_from = builder.statics.count;
        mesh_cylinder(&builder.statics, tree, trunk, 3.5F, 4, true); // A square, corner on.
        mesh_cylinder(&builder.statics, vec_raise(tree, 3.05F), 5, 2, 12, true);
        builder.spawn.x = trunk + 0.21F;
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 3, &user, &speed);
        play_walk(play, user, 0, -2, 2);
        ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){builder.spawn.x, 0, -4}), 1e-3F);
        play_walk(play, user, (2 - builder.spawn.x) / 2, 0, 2);
        play_walk(play, user, -speed * 0.7071F, speed * 0.7071F, 4 / speed);
        ck_assert_float_eq_tol(vec_distance(user->seen.feet, tree), trunk * 0.7071F + 0.2F, 0.003F);
        play_end(play);
    }
}

// A wall at z = -1 on both storeys, and stairs along x = 3 that rise toward +Z to the upper one.
static scene_builder with_storeys(float height) {
    scene_builder builder = builder_with_floor();
    mesh_sheet(&builder.statics, (vec3){-9, 0, -1}, (vec3){18, 0, 0}, (vec3){0, 9, 0}, 1);
    mesh_sheet(&builder.statics, (vec3){-9, height, -9}, (vec3){0, 0, 18}, (vec3){11, 0, 0}, 1);
    for (int i = 1; i <= 12; i++)
        mesh_box(&builder.statics, (vec3){2, 0, 0.3F * (float)i},
                 (vec3){4, height * (float)i / 12, i < 12 ? 0.3F * (float)(i + 1) : 9});
    return builder;
}

START_TEST(two_storeys_far_from_the_origin_are_walked_as_anywhere_else) {
    const double offsets[][3] = {
        {0, 0, 0}, {5000.25, 0, -4900.1}, {512345.678, 2100.5, -4400000.5}};
    for (int run = 0; run < 3 * PACES; run++) {
        float height = run % 2 ? 1.9F : 3;
        scene_builder builder = with_storeys(height);
        for (int axis = 0; axis < 3; axis++)
            builder.offset[axis] = offsets[run % 3][axis];
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 3, &user, &speed);
        play_walk(play, user, 0.5F, -1.4F, 2);
        ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){1, 0, -0.8F}), 0.005F);
        ck_assert_uint_eq(user->rig.bump & ~(1U << BUMP_UP), 1U << BUMP_FRONT | 1U << BUMP_DOWN);
        ck_assert_int_eq(user->rig.bump >> BUMP_UP & 1, height < 2.5F);
        story_teleport(play, user, (vec3){-3, height, 3}, 0.3F);
        ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_BLOCKED), 1);
        story_teleport(play, user, (vec3){3, 0.2F, -0.5F}, 0.3F);
        play_walk(play, user, 0, speed, 6 / speed);
        play_walk(play, user, -3, 0, 1);
        play_walk(play, user, 0, -speed, 8 / speed);
        ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){0, height, -0.8F}), 0.005F);
        play_end(play);
    }
}

START_TEST(a_spawn_is_found_indoors_and_one_in_a_wall_is_moved_out) {
    for (int given = 0; given < 2; given++) {
        scene_builder builder = builder_empty();
        mesh_box(&builder.statics, (vec3){-4, -0.2F, -3}, (vec3){4, 0, 3});
        mesh_box(&builder.statics, (vec3){-5, 2.8F, -4}, (vec3){5, 3, 4});
        for (int side = -1; side <= 1; side += 2) {
            mesh_sheet(&builder.statics, (vec3){4.0F * (float)side, 0, -3}, (vec3){0, 0, 6},
                       (vec3){0, 2.8F, 0}, 1);
            mesh_sheet(&builder.statics, (vec3){-4, 0, 3.0F * (float)side}, (vec3){8, 0, 0},
                       (vec3){0, 2.8F, 0}, 1);
        }
        builder.spawn = (vec3){3.95F, 0, 0};
        builder.no_spawn = !given;
        play *play = play_start(builder);
        test_user *user = play_join(play);
        ck_assert(user->rig.grounded);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        ck_assert_float_lt(fabsf(user->seen.feet.x), given ? 3.8F : 1);
        ck_assert_uint_eq(play->scene->description.warnings.count, given);
        play_end(play);
    }
}

TEST_CASE(scenery, only_the_trunk_of_a_tree_with_a_box_collider_blocks,
          two_storeys_far_from_the_origin_are_walked_as_anywhere_else,
          a_spawn_is_found_indoors_and_one_in_a_wall_is_moved_out)
