// Records of rooms, and the worlds that are restored from them.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/server/server_fixture.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#define TICK (1.0 / 60)
#define HALF 0.05F
#define TABLE_TOP 0.8F

#define BLOCK 1
#define DOOR 2
#define SECOND_BLOCK 3

static const save_time NOON = {1000, 1.7e9};

// Two blocks in the air and a door. The first block starts in a socket.
static scene_builder furnish(bool has_table) {
    scene_builder builder = builder_with_floor();
    builder.offset[0] = 7000;
    if (has_table)
        mesh_box(&builder.statics, (vec3){2, 0, -1}, (vec3){4, TABLE_TOP, 1});
    vec3 half = {HALF, HALF, HALF};
    mesh_box(builder_object(&builder, (vec3){-2, 1, 0}), vec_scale(half, -1), half);
    mesh_box(builder_object(&builder, (vec3){0, 0.1F, -5}), (vec3){0, 0, 0}, (vec3){1, 2, 0.04F});
    builder.objects[DOOR - 1].joint = (source_joint){JOINT_HINGE, .axis = {0, 1, 0}, .max = 720};
    mesh_box(builder_object(&builder, (vec3){-3, 1, 0}), vec_scale(half, -1), half);
    builder.sockets[builder.socket_count].position = (vec3){-2, 1, 0};
    builder.sockets[builder.socket_count++].radius = 0.1F;
    return builder;
}

static saved_object loose_at(const char *name, double x, double y, vec3 velocity) {
    return (saved_object){.name = name,
                          .position = {7000 + x, y, 0},
                          .rotation = {0, 0, 0, 1},
                          .motion = {.disturbed = true, .moving = true, .velocity = velocity}};
}

static room_contents open_with(const catalog *scenes, const saved_object *objects, size_t count) {
    saved_world saved = {.last_id = 5, .objects = objects, .object_count = count};
    const served_scene *served = catalog_acquire(scenes, "");
    return (room_contents){served, .world = world_restore(served->scene, &saved)};
}

// The room after a save and a restore on `scenes`.
static room_contents copy_to(const room_contents *contents, const catalog *scenes) {
    byte_buffer bytes = {0};
    saved_room_write(contents, NOON, (save_kind){.final = true}, &bytes);
    room_contents copy = {0};
    failure error = {""};
    ck_assert_msg(saved_room_read(&bytes, scenes, NOON, &copy, &error), "%s", error.message);
    buffer_free(&bytes);
    return copy;
}

static void run(room_contents *contents, double seconds) {
    for (long ticks = lround(seconds / TICK); ticks > 0; ticks--)
        world_step(contents->world, TICK);
}

// In the scene builder's space.
static vec3 position_of(const room_contents *contents, uint32_t object) {
    const double *origin = contents->served->scene->origin;
    return vec_add(world_view_object(contents->world, object).pose.position,
                   (vec3){(float)(origin[0] - 7000), (float)origin[1], (float)origin[2]});
}

START_TEST(a_thrown_object_flies_on_as_if_there_had_been_no_pause) {
    catalog scenes = fixture_catalog(furnish(false));
    saved_object thrown = loose_at("object 1", 0, 3, (vec3){3, 2, 1});
    thrown.motion.spin = (vec3){0, 4, 0};
    room_contents first = open_with(&scenes, &thrown, 1);
    run(&first, 0.3);
    room_contents second = copy_to(&first, &scenes);
    run(&first, 0.4);
    run(&second, 0.4);
    ck_assert_float_eq_tol(position_of(&second, BLOCK).x, 2.1F, 0.01F);
    ck_assert_float_lt(vec_distance(position_of(&first, BLOCK), position_of(&second, BLOCK)),
                       1e-4F);
    ck_assert_float_eq_tol(world_view_object(first.world, BLOCK).pose.rotation.y,
                           world_view_object(second.world, BLOCK).pose.rotation.y, 1e-4F);
    ck_assert_uint_eq(world_tick(second.world), world_tick(first.world));
    room_contents_free(&first);
    room_contents_free(&second);
    catalog_free(&scenes);
}
END_TEST

START_TEST(a_stack_and_a_joint_of_many_turns_come_back_at_rest_and_to_the_bit) {
    catalog scenes = fixture_catalog(furnish(true));
    saved_object objects[] = {loose_at("object 1", 3, 0.86, (vec3){0}),
                              {.name = "object 2", .joint = JOINT_HINGE, .value = 2.5 * M_PI},
                              loose_at("object 3", 3.01, 0.97, (vec3){0})};
    room_contents first = open_with(&scenes, objects, 3);
    run(&first, 3);
    room_contents second = copy_to(&first, &scenes);
    ck_assert(world_at_rest(second.world));
    run(&second, 1);
    for (uint32_t id = 1; id <= 3; id++) {
        object_view was = world_view_object(first.world, id);
        object_view is = world_view_object(second.world, id);
        ck_assert_mem_eq(&was.pose, &is.pose, sizeof is.pose);
        ck_assert_uint_eq(is.socket, 0);
    }
    ck_assert_float_eq_tol(position_of(&second, SECOND_BLOCK).y, TABLE_TOP + 3 * HALF, 0.005F);
    object_view door = world_view_object(second.world, DOOR);
    ck_assert_float_eq_tol(door.value, 2.5F * (float)M_PI, 1e-6F);
    ck_assert_float_eq_tol(quat_rotate(door.pose.rotation, (vec3){1, 0, 0}).z, -1, 1e-4F);
    room_contents_free(&first);
    room_contents_free(&second);
    catalog_free(&scenes);
}
END_TEST

// Rests the first block on the table, restores it in another scene, and says where it ends up.
static vec3 block_after_edit(scene_builder edited, uint32_t *socket) {
    catalog before = fixture_catalog(furnish(true));
    catalog after = fixture_catalog(edited);
    saved_object block = loose_at("object 1", 3, 0.9, (vec3){0});
    room_contents first = open_with(&before, &block, 1);
    run(&first, 2);
    room_contents second = copy_to(&first, &after);
    run(&second, 3);
    vec3 position = position_of(&second, BLOCK);
    *socket = world_view_object(second.world, BLOCK).socket;
    room_contents_free(&first);
    room_contents_free(&second);
    catalog_free(&before);
    catalog_free(&after);
    return position;
}

START_TEST(an_object_falls_if_its_table_has_gone_and_goes_home_if_a_wall_runs_through_it) {
    uint32_t socket;
    ck_assert_float_eq_tol(block_after_edit(furnish(false), &socket).y, HALF, 0.005F);

    scene_builder walled = furnish(true);
    mesh_sheet(&walled.statics, (vec3){3, 0, -1}, (vec3){0, 3, 0}, (vec3){0, 0, 2}, 1);
    ck_assert_float_lt(vec_distance(block_after_edit(walled, &socket), (vec3){-2, 1, 0}), 1e-4F);
    ck_assert_uint_eq(socket, 1);

    scene_builder extended = furnish(true);
    mesh_box(&extended.statics, (vec3){500, 0, 0}, (vec3){501, 1, 1});
    vec3 kept = block_after_edit(extended, &socket);
    ck_assert_float_lt(vec_distance(kept, (vec3){3, TABLE_TOP + HALF, 0}), 0.002F);
}
END_TEST

START_TEST(sockets_change_hands_and_what_no_longer_fits_is_passed_over_or_falls) {
    catalog scenes = fixture_catalog(furnish(false));
    saved_object objects[] = {loose_at("object 3", -2, 1, (vec3){0}),
                              loose_at("object 1", 5, 1, (vec3){0}),
                              loose_at("object 2", 9, 1, (vec3){0}), // It has a joint now.
                              loose_at("object 9", 9, 1, (vec3){0})};
    objects[0].socket = "socket 1";
    objects[1].socket = "a socket that has gone";
    objects[0].motion.moving = objects[1].motion.moving = false;
    room_contents contents = open_with(&scenes, objects, 4);
    run(&contents, 3);
    ck_assert_uint_eq(world_view_object(contents.world, SECOND_BLOCK).socket, 1);
    ck_assert_uint_eq(world_view_object(contents.world, BLOCK).socket, 0);
    ck_assert_float_eq_tol(position_of(&contents, BLOCK).y, HALF, 0.005F);
    ck_assert_uint_eq(world_object_changed(contents.world, DOOR), 0);
    room_contents_free(&contents);
    catalog_free(&scenes);
}
END_TEST

START_TEST(a_record_that_is_damaged_or_newer_is_refused_or_harmless) {
    catalog scenes = fixture_catalog(furnish(true));
    saved_object objects[] = {loose_at("object 1", 3, 1, (vec3){1, 0, 0}),
                              {.name = "object 2", .joint = JOINT_HINGE, .value = 1}};
    room_contents sound = open_with(&scenes, objects, 2);
    char resume[ROSTER_SECRET_LENGTH + 1];
    uint32_t id = world_join(sound.world, (join_options){0});
    roster_add(&sound.users, id, &(join_mail){0}, resume)->lost_at = NOON.now;
    byte_buffer bytes = {0};
    random_source dice = {1};
    failure error;
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
        saved_room_write(&sound, NOON, (save_kind){.final = true}, &bytes);
        bytes.bytes[random_bits(&dice) % bytes.size] = (uint8_t)random_bits(&dice);
        room_contents contents = {0};
        bool read = saved_room_read(&bytes, &scenes, NOON, &contents, &error);
        refused += !read;
        if (read && contents.absent.first)
            world_rejoin(contents.world, contents.absent.first->id, (join_options){0},
                         &contents.absent.first->stance);
        if (read)
            run(&contents, 3 * TICK);
        room_contents_free(&contents);
    }
    ck_assert(refused > 1000 && refused < 3000);

    saved_room_write(&sound, NOON, (save_kind){.final = true}, &bytes);
    ((char *)memmem(bytes.bytes, bytes.size, "version", 7))[7] = 99;
    ck_assert(!saved_room_read(&bytes, &scenes, NOON, &(room_contents){0}, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "version 99"));
    buffer_free(&bytes);
    room_contents_free(&sound);
    catalog_free(&scenes);
}
END_TEST

START_TEST(after_a_crash_ids_go_on_from_well_ahead_and_users_have_a_minute) {
    catalog scenes = fixture_catalog(furnish(false));
    room_contents contents = open_with(&scenes, NULL, 0);
    char resume[ROSTER_SECRET_LENGTH + 1];
    uint32_t id = world_join(contents.world, (join_options){0});
    roster_add(&contents.users, id, &(join_mail){0}, resume)->channel = &(channel){0};
    byte_buffer bytes = {0};
    ck_assert(!saved_room_write(&contents, NOON, (save_kind){0}, &bytes).touched);
    for (int away = 59; away <= 71; away += 12) {
        room_contents later = {0};
        failure error;
        save_time restart = {5, NOON.date_offset + NOON.now + away - 5};
        ck_assert(saved_room_read(&bytes, &scenes, restart, &later, &error));
        ck_assert_uint_eq(later.absent.count, away < TIME_TO_RESUME);
        ck_assert_uint_gt(world_join(later.world, (join_options){0}), id + LIMIT_ROOM_USERS);
        room_contents_free(&later);
    }
    buffer_free(&bytes);
    room_contents_free(&contents);
    catalog_free(&scenes);
}
END_TEST

TEST_CASE(saving, a_thrown_object_flies_on_as_if_there_had_been_no_pause,
          a_stack_and_a_joint_of_many_turns_come_back_at_rest_and_to_the_bit,
          an_object_falls_if_its_table_has_gone_and_goes_home_if_a_wall_runs_through_it,
          sockets_change_hands_and_what_no_longer_fits_is_passed_over_or_falls,
          a_record_that_is_damaged_or_newer_is_refused_or_harmless,
          after_a_crash_ids_go_on_from_well_ahead_and_users_have_a_minute)
