// What the flood behind `inspect --map` says can be reached, on scenes whose answer is known.
#include "scene/reach/reach.h"
#include "tests/support/scene_builder.h"
#include "tests/support/suite.h"

typedef struct {
    scene *loaded;
    reach found;
    quat turn;
} exploration;

// Turns the scene about Y, so that nothing lines up with the cells. A speck far away makes it large
// enough for the coarser of the two cell sizes.
static exploration explore(scene_builder builder, float angle, size_t most_nodes) {
    exploration trip = {.turn = quat_about((vec3){0, 1, 0}, angle)};
    triangle *faces = builder.statics.items;
    for (size_t i = 0; i < 3 * builder.statics.count; i++)
        faces[i / 3].corner[i % 3] = quat_rotate(trip.turn, faces[i / 3].corner[i % 3]);
    builder.spawn = quat_rotate(trip.turn, builder.spawn);
    mesh_sheet(&builder.statics, (vec3){-40 - angle, 0, -40}, (vec3){0.1F, 0, 0}, (vec3){0, 1, 0},
               1);
    trip.loaded = builder_bake(&builder);
    builder_free(&builder);
    ck_assert(reach_find(trip.loaded->baked, most_nodes, INFINITY, &trip.found));
    return trip;
}

static void come_home(exploration *trip) {
    nav_grid_free(&trip->found.nav);
    scene_free(trip->loaded);
}

// NULL where there is no floor.
static const nav_node *place_at(const exploration *trip, vec3 point) {
    const nav_grid *nav = &trip->found.nav;
    point = quat_rotate(trip->turn, point);
    uint32_t id = nav_grid_between(nav, nav_grid_cell(nav, point), point, -0.3F, 0.3F);
    return id ? nav_grid_node(nav, id) : NULL;
}

static access_kind access_at(const exploration *trip, vec3 point) {
    const nav_node *here = place_at(trip, point);
    ck_assert_msg(here, "no floor at (%g, %g, %g)", point.x, point.y, point.z);
    return here->access;
}

static void add_floor(scene_builder *builder, vec3 corner, float width, float depth) {
    mesh_sheet(&builder->statics, corner, (vec3){0, 0, depth}, (vec3){width, 0, 0}, 1);
}

// A floor 4 m square, and across its middle a thick wall with an opening.
static scene_builder two_rooms(float width, float height) {
    scene_builder builder = builder_empty();
    add_floor(&builder, (vec3){-2, 0, -2}, 4, 4);
    mesh_box(&builder.statics, (vec3){-3, 0, -0.15F}, (vec3){-width / 2, 3, 0.15F});
    mesh_box(&builder.statics, (vec3){width / 2, 0, -0.15F}, (vec3){3, 3, 0.15F});
    mesh_box(&builder.statics, (vec3){-1, height, -0.15F}, (vec3){1, 3, 0.15F});
    builder.spawn = (vec3){1, 0, 1};
    return builder;
}

START_TEST(a_doorway_at_any_angle_lets_through_what_fits) {
    static const struct {
        float width, height;
        access_kind beyond;
    } DOORS[] = {{0.7F, 2, ACCESS_UPRIGHT},
                 {0.45F, 2, ACCESS_UPRIGHT},
                 {0.38F, 2, ACCESS_NONE},
                 {0.7F, 1.5F, ACCESS_CROUCHING},
                 {0.7F, 1.1F, ACCESS_NONE}};
    for (int run = 0; run < 30; run++) {
        exploration trip = explore(two_rooms(DOORS[run % 5].width, DOORS[run % 5].height),
                                   0.0542F * (float)run, REACH_MOST_NODES);
        ck_assert_int_eq(access_at(&trip, (vec3){-1, 0, 1}), ACCESS_UPRIGHT);
        ck_assert_msg(access_at(&trip, (vec3){-1, 0, -1}) == DOORS[run % 5].beyond, "run %d", run);
        ck_assert_double_eq(trip.found.area[ACCESS_ONE_WAY], 0);
        come_home(&trip);
    }
}
END_TEST

START_TEST(narrow_stairs_at_any_angle_are_climbed_unless_the_risers_are_too_high) {
    for (int run = 0; run < 12; run++) {
        float riser = run % 4 == 3 ? 0.4F : 0.2F;
        scene_builder builder = builder_empty();
        add_floor(&builder, (vec3){-1, 0, 0}, 2, 2);
        for (int i = 0; i < 8; i++)
            mesh_box(&builder.statics, (vec3){-0.35F, 0, -0.25F * (float)(i + 1)},
                     (vec3){0.35F, riser * (float)(i + 1), -0.25F * (float)i});
        for (int side = -1; side <= 1; side += 2)
            mesh_sheet(&builder.statics, (vec3){0.35F * (float)side, 0, 0}, (vec3){0, 0, -2},
                       (vec3){0, 6, 0}, 1);
        add_floor(&builder, (vec3){-1, 8 * riser, -4}, 2, 2);
        builder.spawn = (vec3){0.5F, 0, 1};
        exploration trip = explore(builder, 0.137F * (float)run, REACH_MOST_NODES);
        ck_assert_int_eq(access_at(&trip, (vec3){0, 8 * riser, -3}),
                         riser < builder.walk.step ? ACCESS_UPRIGHT : ACCESS_NONE);
        come_home(&trip);
    }
}
END_TEST

START_TEST(a_drop_of_more_than_a_step_has_no_way_back) {
    static const float DROPS[] = {0.3F, 0.4F, 0.5F, 3};
    for (int run = 0; run < 12; run++) {
        float drop = DROPS[run % 4];
        scene_builder builder = builder_empty();
        mesh_box(&builder.statics, (vec3){-1, -drop, 0}, (vec3){1, 0, 2});
        add_floor(&builder, (vec3){-1, -drop, -2}, 2, 2);
        builder.spawn = (vec3){0, 0, 1};
        exploration trip = explore(builder, 0.29F * (float)run, REACH_MOST_NODES);
        ck_assert_int_eq(access_at(&trip, (vec3){0, 0, 0.5F}), ACCESS_UPRIGHT);
        ck_assert_int_eq(access_at(&trip, (vec3){0, -drop, -1}),
                         drop < builder.walk.step ? ACCESS_UPRIGHT : ACCESS_ONE_WAY);
        come_home(&trip);
    }
}
END_TEST

START_TEST(open_ground_is_taken_in_large_squares_that_hide_no_hole_or_pole) {
    scene_builder builder = builder_empty();
    // 60 m square, with a hole 2 m square that a rug of the same size must not make up for.
    add_floor(&builder, (vec3){-30, 0, -30}, 60, 40);
    add_floor(&builder, (vec3){-30, 0, 12}, 60, 18);
    add_floor(&builder, (vec3){-30, 0, 10}, 40, 2);
    add_floor(&builder, (vec3){12, 0, 10}, 18, 2);
    add_floor(&builder, (vec3){13, 0.01F, 13}, 2, 2);
    mesh_cylinder(&builder.statics, (vec3){-11, 0, -7}, 0.2F, 2, 8, true);
    exploration trip = explore(builder, 0, REACH_MOST_NODES);
    ck_assert_ptr_null(place_at(&trip, (vec3){11, 0, 11}));
    ck_assert_ptr_null(place_at(&trip, (vec3){-11, 0, -7}));
    ck_assert_int_eq(access_at(&trip, (vec3){29, 0, 29}), ACCESS_UPRIGHT);
    // Feet overhang each edge by 0.15 m, and the cell that they are in counts whole.
    ck_assert_double_gt(reach_total(trip.found.area), 60 * 60 - 4);
    ck_assert_double_lt(reach_total(trip.found.area), 60.7 * 60.7);
    ck_assert_uint_lt(trip.found.nav.nodes.count, 300 * 300 / 10);
    come_home(&trip);
}
END_TEST

START_TEST(a_shut_room_is_floor_but_a_table_top_and_the_inside_of_a_block_are_not) {
    scene_builder builder = two_rooms(0.1F, 2);
    add_floor(&builder, (vec3){-2, 0, 2}, 4, 4);
    mesh_box(&builder.statics, (vec3){-2, 3, -2}, (vec3){2, 3.2F, 6});
    mesh_box(&builder.statics, (vec3){-1.5F, 0.7F, 1}, (vec3){-0.5F, 0.75F, 2});
    mesh_box(&builder.statics, (vec3){-1, 0, 3}, (vec3){1, 2.5F, 5});
    exploration trip = explore(builder, 0.2F, REACH_MOST_NODES);
    const vec3 others[] = {{-1, 0.75F, 1.5F}, {0, 0, 4}, {0, 3.2F, 1}};
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(access_at(&trip, others[i]), ACCESS_NONE);
        ck_assert_int_eq(place_at(&trip, others[i])->role, NAV_OTHER);
    }
    ck_assert_int_eq(access_at(&trip, (vec3){0, 0, -1}), ACCESS_NONE);
    ck_assert_int_eq(place_at(&trip, (vec3){0, 0, -1})->role, NAV_FLOOR);
    come_home(&trip);
}
END_TEST

START_TEST(a_walk_that_stops_at_its_limit_accuses_no_floor) {
    exploration trip = explore(two_rooms(0.7F, 2), 0.3F, 40);
    ck_assert(!trip.found.complete);
    ck_assert_uint_eq(trip.found.nav.nodes.count, 40);
    ck_assert_double_gt(trip.found.area[ACCESS_UPRIGHT], 1);
    ck_assert_double_eq(trip.found.area[ACCESS_ONE_WAY] + trip.found.area[ACCESS_NONE], 0);
    come_home(&trip);
}
END_TEST

TEST_CASE(reach, a_doorway_at_any_angle_lets_through_what_fits,
          narrow_stairs_at_any_angle_are_climbed_unless_the_risers_are_too_high,
          a_drop_of_more_than_a_step_has_no_way_back,
          open_ground_is_taken_in_large_squares_that_hide_no_hole_or_pole,
          a_shut_room_is_floor_but_a_table_top_and_the_inside_of_a_block_are_not,
          a_walk_that_stops_at_its_limit_accuses_no_floor)
