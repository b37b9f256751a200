// Rooms on a scene that is replaced, and the orphans that edits leave.
#include <stdio.h>
#include <stdlib.h>

#include "server/room/changeover/changeover.h"
#include "server/room/commands.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

#define TICK (1.0 / 60)

static void change_to(server_fixture *server, const char *name) {
    ck_assert(changeover_run(server->rooms.rooms->room, catalog_acquire(&server->scenes, name),
                             NULL, server->now));
    fixture_run(server, 2 * TICK);
}

static void spawn(room *room, const char *like, int number) {
    proto_command command = {.action = ACTION_SPAWN, .position = {100 + 2 * number, 50, 0}};
    snprintf(command.like, sizeof command.like, "%s", like);
    snprintf(command.name, sizeof command.name, "copy %d", number);
    command_outcome outcome = {0};
    commands_add(room, &command, &(command_source){0}, &outcome);
    commands_run(room);
    ck_assert_msg(outcome.spawned, "%s", outcome.fault.message);
}

static uint32_t count_objects(const room *room) {
    uint32_t count = 0;
    for (object_slot slot = 1; slot <= world_object_count(room->contents.world); slot++)
        count += world_view_object(room->contents.world, slot).id != 0;
    return count;
}

START_TEST(many_rooms_follow_a_replaced_scene_a_few_at_a_time_and_lose_nobody) {
    enum { ROOMS = 30 };
    server_fixture *server = fixture_create(60, 30);
    for (int i = 0; i < ROOMS; i++) {
        char name[16];
        snprintf(name, sizeof name, "r%d", i);
        fixture_join(server, name, NULL);
    }
    fixture_serve_as(server, SCENE_PUMP_ROOM, SCENE_WORKSHOP);
    const served_scene *newer = catalog_acquire(&server->scenes, SCENE_WORKSHOP);
    fixture_count_work(server, 0.004);
    int changed = 0;
    while (changed < ROOMS) {
        fixture_run(server, TICK);
        int before = changed;
        changed = 0;
        for (int i = 0; i < ROOMS; i++)
            changed += server->rooms.rooms[i].room->contents.served == newer;
        ck_assert(changed > before && changed <= before + 4);
    }
    fixture_run(server, 0.1);
    for (int i = 0; i < ROOMS; i++) {
        ck_assert_str_eq(server->clients[i]->error, "");
        ck_assert_uint_gt(server->clients[i]->tick, server->rooms.rooms[i].room->first_tick);
    }
    served_scene_release(newer);
    fixture_free(server);
}
END_TEST

START_TEST(a_client_that_is_still_loading_one_scene_gets_states_of_the_next) {
    server_fixture *server = fixture_create(60, 30);
    fixture_serve_as(server, SCENE_PUMP_ROOM, SCENE_PUMP_ROOM);
    test_client *loader = fixture_connect(server, "r");
    fixture_send(server, loader,
                 &(client_message){.kind = CLIENT_HELLO, .hello.scene_changes = true});
    fixture_send(server, loader, &(client_message){.kind = CLIENT_ACK});
    fixture_run(server, 2);
    ck_assert_uint_eq(loader->states, 15);
    change_to(server, SCENE_PUMP_ROOM);
    fixture_run(server, 2);
    ck_assert_uint_eq(loader->states, 30);
    fixture_free(server);
}
END_TEST

START_TEST(a_copy_of_an_assembly_is_orphaned_and_comes_back_whole) {
    server_fixture *server = fixture_create(60, 30);
    fixture_serve_as(server, SCENE_PUMP_ROOM, SCENE_PUMP_ROOM);
    fixture_join(server, "r", NULL);
    room *room = server->rooms.rooms->room;
    change_to(server, SCENE_PUMP_ROOM);
    uint32_t own = count_objects(room);
    spawn(room, "pump", 1);
    uint32_t parts = count_objects(room) - own;
    ck_assert_uint_gt(parts, 4);
    object_id last = world_last_object(room->contents.world);
    object_view before =
        world_view_object(room->contents.world, world_object_slot(room->contents.world, last));

    change_to(server, SCENE_WORKSHOP);
    ck_assert_uint_eq(room->contents.orphans.kept.count, parts);
    change_to(server, SCENE_PUMP_ROOM);
    ck_assert_uint_eq(room->contents.orphans.kept.count, 0);
    ck_assert_uint_eq(count_objects(room), own + parts);
    object_view after =
        world_view_object(room->contents.world, world_object_slot(room->contents.world, last));
    ck_assert(after.carrier && after.carrier == before.carrier && after.socket == before.socket);
    ck_assert_float_lt(vec_distance(after.pose.position, before.pose.position), 1e-4F);
    fixture_free(server);
}
END_TEST

START_TEST(a_room_keeps_only_its_newest_orphans) {
    enum { EACH = 2500 };
    server_fixture *server = fixture_create(60, 30);
    fixture_serve_as(server, SCENE_PUMP_ROOM, SCENE_PUMP_ROOM);
    catalog bare = fixture_catalog(builder_with_floor());
    fixture_join(server, "r", NULL);
    room *room = server->rooms.rooms->room;
    uint32_t own = count_objects(room);
    for (int i = 0; i < 2 * EACH; i++) {
        if (i == EACH)
            change_to(server, SCENE_PUMP_ROOM);
        spawn(room, i < EACH ? "ball" : "tag", i);
        fixture_exchange(server);
    }
    ck_assert(changeover_run(room, catalog_acquire(&bare, ""), NULL, server->now));
    ck_assert_uint_eq(room->contents.orphans.kept.count, SAVED_MOST_ORPHANS);
    change_to(server, SCENE_WORKSHOP);
    ck_assert_uint_eq(count_objects(room), own + SAVED_MOST_ORPHANS - EACH);
    ck_assert_uint_eq(room->contents.orphans.kept.count, EACH);
    ck_assert_str_eq(server->clients[0]->error, "");
    fixture_free(server);
    catalog_free(&bare);
}
END_TEST

TEST_CASE(changeover, many_rooms_follow_a_replaced_scene_a_few_at_a_time_and_lose_nobody,
          a_client_that_is_still_loading_one_scene_gets_states_of_the_next,
          a_copy_of_an_assembly_is_orphaned_and_comes_back_whole,
          a_room_keeps_only_its_newest_orphans)
