// A 2 km campus: two huge triangles of ground, one densely furnished room, and a wall far out.
#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

#define RADIUS 0.2F
#define AT_REST 0.003F // A body rests within this of touching.

static const vec3 ROOM = {-310, 0, 420}; // Its middle. It is 8 m square, with a door to the south.
static const vec3 FAR_WALL = {990, 0, -985};

static void add_to_room(scene_builder *builder, vec3 low, vec3 high) {
    mesh_box(&builder->statics, vec_add(ROOM, low), vec_add(ROOM, high));
}

static scene_builder campus(void) {
    scene_builder builder = builder_empty();
    mesh_sheet(&builder.statics, (vec3){-1000, 0, -1000}, (vec3){0, 0, 2000}, (vec3){2000, 0, 0},
               1);
    mesh_sheet(&builder.statics, FAR_WALL, (vec3){-10, 0, 0}, (vec3){0, 3, 0}, 1);
    add_to_room(&builder, (vec3){-4.2F, 0, -4.2F}, (vec3){4.2F, 3, -4});
    add_to_room(&builder, (vec3){-4.2F, 0, -4}, (vec3){-4, 3, 4});
    add_to_room(&builder, (vec3){4, 0, -4}, (vec3){4.2F, 3, 4});
    add_to_room(&builder, (vec3){-4.2F, 0, 4}, (vec3){-0.45F, 3, 4.2F});
    add_to_room(&builder, (vec3){0.45F, 0, 4}, (vec3){4.2F, 3, 4.2F});
    add_to_room(&builder, (vec3){-4.2F, 3, -4.2F}, (vec3){4.2F, 3.2F, 4.2F});
    // Rows of drums on both sides of an aisle that runs from the door to the north wall.
    for (int row = 0; row < 12; row++)
        for (int i = 0; i < 8; i++) {
            float x = (i % 2 ? 1.0F : -1.0F) * (1.5F + 0.3F * (float)(i - i % 2));
            mesh_cylinder(&builder.statics, vec_add(ROOM, (vec3){x, 0, 0.6F * (float)row - 3.3F}),
                          0.25F, 1, 32, true);
        }
    return builder;
}

// Walks at 4 m/s, and checks at every step that the feet are exactly on the ground.
static void walk_level(play *play, test_user *user, vec3 way, int steps) {
    for (int i = 0; i < steps; i++) {
        play_walk(play, user, 4 * way.x, 4 * way.z, play->dt);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        ck_assert(user->rig.grounded);
    }
}

START_TEST(a_user_arrives_in_the_furnished_room_and_walks_out_of_it) {
    scene_builder builder = campus();
    builder.no_spawn = true;
    play *play = play_start(builder);
    play->dt = 0.05F;
    ck_assert_uint_eq(play->scene->description.warnings.count, 0);
    test_user *user = play_join(play);
    const vec3 *feet = &user->seen.feet;
    ck_assert_float_eq_tol(feet->x, ROOM.x, 1);
    ck_assert_float_eq_tol(feet->z, ROOM.z, 3);

    walk_level(play, user, (vec3){1, 0, 0}, 15);
    ck_assert_float_lt(feet->x, ROOM.x + 1.5F - RADIUS);
    ck_assert_float_gt(feet->x, ROOM.x + 1);
    walk_level(play, user, (vec3){(ROOM.x - feet->x) / 2, 0, 0}, 10);
    walk_level(play, user, (vec3){0, 0, -1}, 40);
    ck_assert_float_eq_tol(feet->z, ROOM.z - 4 + RADIUS, AT_REST);
    walk_level(play, user, (vec3){0, 0, 1}, 60);
    ck_assert_float_eq_tol(feet->z, ROOM.z - 4 + RADIUS + 12, 0.01F);
    play_end(play);
}
END_TEST

START_TEST(a_kilometre_out_the_ground_is_level_and_a_wall_stops_a_runner) {
    scene_builder builder = campus();
    builder.spawn = vec_add(FAR_WALL, (vec3){-3, 0, 8});
    play *play = play_start(builder);
    play->dt = 0.05F;
    test_user *user = play_join(play);
    walk_level(play, user, (vec3){0, 0, -1}, 50);
    ck_assert_float_eq_tol(user->seen.feet.z, FAR_WALL.z + RADIUS, AT_REST);
    walk_level(play, user, (vec3){-0.6F, 0, -0.8F}, 40);
    ck_assert_float_eq_tol(user->seen.feet.z, FAR_WALL.z + RADIUS, AT_REST);
    ck_assert_float_eq_tol(user->seen.feet.x, FAR_WALL.x - 3 - 4.8F, 0.01F);
    play_end(play);
}
END_TEST

TEST_CASE(campus, a_user_arrives_in_the_furnished_room_and_walks_out_of_it,
          a_kilometre_out_the_ground_is_level_and_a_wall_stops_a_runner)
