// What an instructor or an application does to a room while it runs.
#include "world/commands.h"

#include <math.h>
#include <stdio.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

// Ids, and slots too.
#define BOX 1
#define UPPER 2
#define DRAWER 3
#define NUT 4
#define FIRST_SPAWNED (SCENE_MAX_OBJECTS + 1)

#define BOX_AT ((vec3){0.2F, TABLE_TOP, -0.45F})
#define BOX_GRIP ((vec3){0.2F, TABLE_TOP + 0.05F, -0.45F})

// A table with a box on it and a smaller one on that, a socket, and a shelf that slides with a nut
// on it.
static play *start(int run) {
    scene_builder builder = story_table();
    props_box(&builder, BOX_AT, (vec3){0.08F, 0.1F, 0.08F});
    props_box(&builder, vec_raise(BOX_AT, 0.1F), (vec3){0.04F, 0.04F, 0.04F});
    props_box(&builder, (vec3){3, 1, 0}, (vec3){0.4F, 0.02F, 0.4F});
    props_joint(&builder, JOINT_SLIDER, (vec3){-1, 0, 0}, 0, 4);
    props_box(&builder, (vec3){3, 1.02F, 0}, (vec3){0.03F, 0.03F, 0.03F});
    builder.sockets[builder.socket_count++].position = (vec3){-2, 1, 0};
    builder.sockets[0].radius = 0.1F;
    builder.sockets[0].only = BOX;
    play *play = props_start(builder, run);
    play->objects_may_overtake = true;
    return play;
}

static object_placement at(double x, double y, double z, bool falls) {
    return (object_placement){.position = {x, y, z}, .falls = falls};
}

static uint32_t spawn(play *play, const char *like, object_placement placement) {
    uint32_t id = 0;
    ck_assert_int_eq(command_spawn(play->world, like, NULL, &placement, &id), COMMAND_DONE);
    return id;
}

static vec3 position_of(const play *play, uint32_t id) {
    return play_object(play, world_object_slot(play->world, id)).pose.position;
}

START_TEST(a_spawned_copy_stays_or_falls_and_can_be_taken) {
    play *play = start(1);
    uint32_t hovering = spawn(play, "object 1", at(-0.2, 1.2, -0.45, false));
    uint32_t falling = spawn(play, "object 1", at(-0.4, 1.2, -0.8, true));
    ck_assert(hovering == FIRST_SPAWNED && falling == hovering + 1);
    play_wait(play, 2);
    ck_assert_float_eq(position_of(play, hovering).y, 1.2F);
    ck_assert_float_eq_tol(position_of(play, falling).y, TABLE_TOP, 0.003F);
    ck_assert_str_eq(world_view_info(play->world, world_object_slot(play->world, falling)).name,
                     "object 1-4098");
    props_take(play, hovering, (vec3){-0.2F, 1.25F, -0.45F});
    ck_assert_uint_eq(play->events[play->event_count - 1].object, hovering);
    ck_assert_int_eq(play_count(play, EVENT_ADDED, REASON_NONE), 2);
    play_end(play);
}
END_TEST

START_TEST(ids_are_never_used_again_but_slots_are) {
    play *play = start(1);
    for (uint32_t i = 0; i < 2 * SCENE_MAX_OBJECTS; i++) {
        uint32_t id = spawn(play, i % 2 ? "object 1" : "object 3", at(5, 1, 5, true));
        if (id != FIRST_SPAWNED + i || command_remove(play->world, id) != COMMAND_DONE)
            ck_abort_msg("copy %u has the id %u", i, id);
        world_collect(play->world);
    }
    ck_assert_uint_eq(world_object_count(play->world), NUT + 1);
    ck_assert_int_eq(command_remove(play->world, FIRST_SPAWNED), COMMAND_NO_OBJECT);
    play_end(play);
}
END_TEST

START_TEST(the_slot_of_a_copy_is_no_id) {
    play *play = start(1);
    spawn(play, "object 1", at(5, 1, 5, false));
    ck_assert_int_eq(command_remove(play->world, NUT + 1), COMMAND_NO_OBJECT);
    play_end(play);
}
END_TEST

START_TEST(a_copy_with_a_joint_can_be_moved_and_then_works_and_is_saved_there) {
    play *play = start(1);
    uint32_t id = spawn(play, "object 3", at(5, -0.01, 5, false));
    object_slot slot = world_object_slot(play->world, id);
    command_turn(play->world, id, 0.5);
    command_lock(play->world, id, true);
    object_placement turned_round = {
        .position = {7, 1, 5}, .rotation = {0, 1, 0, 0}, .falls = true};
    ck_assert_int_eq(command_move(play->world, id, &turned_round), COMMAND_DONE);
    play_wait(play, 0.2F);
    ck_assert_float_lt(vec_distance(position_of(play, id), (vec3){7, 1, 5}), 1e-5F);
    ck_assert(play_object(play, slot).locked && play_object(play, slot).value == 0.5F);

    saved_object saved;
    ck_assert(world_save_object(play->world, slot, &saved));
    world *old = play->world;
    play->world = world_restore(play->scene, &(saved_world){.objects = &saved, .object_count = 1});
    world_free(old);
    command_turn(play->world, id, 1.5);
    ck_assert_float_lt(vec_distance(position_of(play, id), (vec3){8, 1, 5}), 1e-5F);
    play_end(play);
}
END_TEST

START_TEST(what_cannot_be_done_is_refused_with_its_cause) {
    play *play = start(1);
    world *world = play->world;
    object_placement near = at(5, 1, 5, false);
    object_placement far = at(1e5, 1, 5, false);
    uint32_t id;
    ck_assert_int_eq(command_spawn(world, "saw", NULL, &near, &id), COMMAND_NO_OBJECT);
    ck_assert_int_eq(command_spawn(world, "object 1", "object 2", &near, &id), COMMAND_NAME_TAKEN);
    ck_assert_int_eq(command_spawn(world, "object 1", NULL, &far, &id), COMMAND_OUT_OF_RANGE);
    ck_assert_int_eq(command_move(world, DRAWER, &near), COMMAND_JOINTED);
    ck_assert_int_eq(command_turn(world, BOX, 1), COMMAND_NOT_JOINTED);
    ck_assert_int_eq(command_move_user(world, 1, (double[]){0, 3, 2}, NULL), COMMAND_NO_FLOOR);
    ck_assert_int_eq(command_move_user(world, 1, (double[]){3, 0, 0}, NULL), COMMAND_NO_SPACE);
    user_id spectator = world_join(world, (join_options){.spectator = true});
    ck_assert_int_eq(command_move_user(world, spectator, (double[]){0, 0, 2}, NULL),
                     COMMAND_NO_BODY);
    play_step(play);
    ck_assert_int_eq(play->event_count, 0);

    for (uint32_t count = NUT; count < SCENE_MAX_OBJECTS; count++) {
        char name[16];
        snprintf(name, sizeof name, "%u", count);
        object_placement free_spot = at(5 + count % 64, 1, 5 + (count >> 6), false);
        if (command_spawn(world, "object 1", name, &free_spot, &id) != COMMAND_DONE)
            ck_abort_msg("no room for object %u", count + 1);
    }
    ck_assert_int_eq(command_spawn(world, "object 1", NULL, &near, &id), COMMAND_TOO_MANY);
    play_end(play);
}
END_TEST

START_TEST(removing_or_moving_a_held_box_empties_the_hand_and_drops_what_was_on_it) {
    for (int run = 0; run < 6; run++) {
        play *play = start(run);
        props_take(play, BOX, BOX_GRIP);
        object_placement elsewhere = at(-2, 1.02, 0, true);
        if (run % 2)
            command_remove(play->world, BOX);
        else
            command_move(play->world, BOX, &elsewhere);
        play->users->hands[HAND_RIGHT].tracked = false;
        play_wait(play, 3);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, run % 2 ? REASON_REMOVED : REASON_MOVED),
                         1);
        ASSERT_BETWEEN(props_position(play, UPPER).y, TABLE_TOP - 0.003, TABLE_TOP + 0.045, run);
        ck_assert_uint_eq(play_object(play, BOX).socket, run % 2 ? 0 : 1);
        ck_assert_uint_eq(play_object(play, BOX).id, run % 2 ? 0 : BOX);
        play_end(play);
    }
}
END_TEST

START_TEST(a_locked_box_hangs_where_it_was_held_until_it_is_unlocked) {
    play *play = start(1);
    command_move(play->world, UPPER, &(object_placement){.position = {5, 1, 5}});
    test_hand *right = props_take(play, BOX, BOX_GRIP);
    props_move(play, (vec3){0, 0.2F, 0}, 0.5F);
    command_lock(play->world, BOX, true);
    float height = props_position(play, BOX).y;
    play_reach(play, right, right->wrist.position, 0, 0.3F);
    play_reach(play, right, right->wrist.position, 1, 0.3F);
    right->tracked = false;
    play_wait(play, 1);
    ck_assert(height > TABLE_TOP + 0.15F && props_position(play, BOX).y == height);
    ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_LOCKED), 1);
    ck_assert_int_ge(play_count(play, EVENT_REFUSED, REASON_LOCKED), 1);
    command_lock(play->world, BOX, false);
    props_settle(play);
    ck_assert_float_lt(props_position(play, BOX).y, TABLE_TOP + 0.05F);
    play_end(play);
}
END_TEST

START_TEST(a_joint_that_is_turned_brings_its_load_and_stops_at_a_user) {
    play *play = start(1);
    command_turn(play->world, DRAWER, 1);
    props_settle(play);
    ck_assert_float_eq(play_object(play, DRAWER).value, 1);
    ck_assert_float_lt(vec_distance(props_position(play, NUT), (vec3){2, 1.02F, 0}), 0.01F);
    command_turn(play->world, DRAWER, 100);
    ASSERT_BETWEEN(play_object(play, DRAWER).value, 2.55, 2.6, 0);
    command_turn(play->world, DRAWER, -100);
    play_step(play);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MIN), 1);
    play_end(play);
}
END_TEST

START_TEST(a_user_who_is_moved_lets_go_and_goes_on_from_there) {
    play *play = start(1);
    test_user *user = play->users;
    user->input.head.position.x = 0.1F;
    props_take(play, BOX, BOX_GRIP);
    user->hands[HAND_RIGHT].tracked = false;
    ck_assert_int_eq(command_move_user(play->world, user->id, (double[]){6, 0.2, 7}, &(double){7}),
                     COMMAND_DONE);
    play_wait(play, 0.5F);
    ck_assert_float_lt(vec_distance(user->seen.head.position, (vec3){6, 1.6F, 7}), 0.002F);
    ck_assert(user->rig.epoch == 1 && fabs(user->rig.yaw - (7 - 2 * M_PI)) < 1e-6);
    ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_MOVED), 1);
    ck_assert_float_lt(vec_distance(props_position(play, BOX), BOX_AT), 0.01F);
    play_end(play);
}
END_TEST

static void meddle(play *play) {
    random_source *chance = &play->random;
    world *world = play->world;
    uint32_t id = world_view_object(world, 1 + random_bits(chance) % world_object_count(world)).id;
    object_placement placement =
        at(random_between(chance, -0.3F, 0.3F), random_between(chance, 1.3F, 1.6F),
           random_between(chance, -0.9F, -0.5F), random_bits(chance) % 4);
    char like[16];
    snprintf(like, sizeof like, "object %u", 1 + random_bits(chance) % NUT);
    uint32_t what = random_bits(chance) % 8;
    if (what < 2)
        command_spawn(world, like, NULL, &placement, &id);
    else if (what < 4)
        command_remove(world, id);
    else if (what == 4)
        command_move(world, id, &placement);
    else if (what == 5)
        command_turn(world, id, random_between(chance, 0, 2));
    else
        command_lock(world, id, what == 6);
}

static void meddle_a_lot(play *play) {
    test_hand *right = props_take(play, BOX, BOX_GRIP);
    for (int i = 0; i < 40; i++) {
        meddle(play);
        vec3 to = {random_between(&play->random, -0.3F, 0.3F), 1.05F, -0.5F};
        play_reach(play, right, to, (float)(i % 2), 0.1F);
    }
    right->tracked = false;
}

static void assert_same_objects(const world *a, const world *b) {
    for (object_slot slot = 1; slot <= world_object_count(a); slot++) {
        object_view view = world_view_object(a, slot);
        if (!view.id)
            continue;
        uint32_t other = world_object_slot(b, view.id);
        ck_assert_msg(other, "object %u is missing", view.id);
        object_view twin = world_view_object(b, other);
        ck_assert_float_lt(vec_distance(view.pose.position, twin.pose.position), 1e-5F);
        ck_assert(view.locked == twin.locked && view.socket == twin.socket &&
                  view.value == twin.value);
        ck_assert_str_eq(world_view_info(a, slot).name, world_view_info(b, other).name);
    }
}

START_TEST(whatever_was_done_a_reset_makes_the_room_as_new) {
    for (int run = 0; run < 8; run++) {
        play *play = start(run);
        meddle_a_lot(play);
        command_reset(play->world, run % 2);
        play_wait(play, 0.5F);
        world *fresh = world_create(play->scene);
        assert_same_objects(fresh, play->world);
        assert_same_objects(play->world, fresh);
        ck_assert(world_at_rest(play->world) && play->users->rig.epoch == (uint32_t)run % 2);
        props_take(play, BOX, BOX_GRIP);
        world_free(fresh);
        play_end(play);
    }
}
END_TEST

START_TEST(whatever_was_done_is_saved_and_restored) {
    for (int run = 0; run < 8; run++) {
        play *play = start(run);
        meddle_a_lot(play);
        saved_object objects[64];
        saved_world saved = {.objects = objects, .last_object = world_last_object(play->world)};
        for (object_slot slot = 1; slot <= world_object_count(play->world); slot++)
            saved.object_count +=
                world_save_object(play->world, slot, &objects[saved.object_count]);
        for (size_t i = 0; i < saved.object_count; i++)
            objects[i].motion.moving = false; // Waking may shift it.
        world *restored = world_restore(play->scene, &saved);
        assert_same_objects(play->world, restored);
        assert_same_objects(restored, play->world);
        ck_assert_uint_eq(world_last_object(restored), world_last_object(play->world));
        world_free(restored);
        play_end(play);
    }
}
END_TEST

TEST_CASE(commands, a_spawned_copy_stays_or_falls_and_can_be_taken,
          ids_are_never_used_again_but_slots_are, the_slot_of_a_copy_is_no_id,
          a_copy_with_a_joint_can_be_moved_and_then_works_and_is_saved_there,
          what_cannot_be_done_is_refused_with_its_cause,
          removing_or_moving_a_held_box_empties_the_hand_and_drops_what_was_on_it,
          a_locked_box_hangs_where_it_was_held_until_it_is_unlocked,
          a_joint_that_is_turned_brings_its_load_and_stops_at_a_user,
          a_user_who_is_moved_lets_go_and_goes_on_from_there,
          whatever_was_done_a_reset_makes_the_room_as_new, whatever_was_done_is_saved_and_restored)
