// A saved room. One that is accepted is described, runs with its users, and is saved again.
#include "server/http/api/to_json.h"
#include "server/room/saved_room.h"
#include "tests/fuzz/engine.h"
#include "tests/fuzz/require.h"
#include "tests/fuzz/served_scenes.h"
#include "world/commands.h"

enum { STEPS = 3 };

static void describe(const room_contents *contents) {
    report seen = report_room(contents);
    byte_buffer body = {0};
    json_write_answer(room_to_json("a", &seen), &body);
    buffer_free(&body);
    report_free(&seen);
}

// Those who were absent resume, and one more joins. All walk with a squeezed controller.
static void run(room_contents *contents) {
    world *world = contents->world;
    for (room_member *user; (user = contents->absent.first);) {
        REQUIRE(world_rejoin(world, user->id, (join_options){0}, &user->stance));
        roster_remove(&contents->absent, user);
        roster_insert(&contents->users, user);
    }
    uint32_t last = world_last_id(world);
    uint32_t newcomer = world_join(world, (join_options){0});
    REQUIRE(!newcomer || newcomer > last);
    user_input input = {.dt = 0.02F, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}, .move_x = 1};
    input.hands[HAND_RIGHT] = (hand_input){
        .source = HAND_CONTROLLER, .grip = {{0, 1.2F, -0.3F}, QUAT_IDENTITY}, .squeeze = 1};
    for (input.seq = 1; input.seq <= STEPS; input.seq++) {
        for (const room_member *user = contents->users.first; user; user = user->next)
            world_submit(world, user->id, &input);
        world_step(world, input.dt);
    }
    if (newcomer)
        world_leave(world, newcomer);
}

static uint32_t count_objects(const world *world) {
    uint32_t count = 0;
    for (uint32_t slot = 1; slot <= world_object_count(world); slot++)
        count += world_view_object(world, slot).id != 0;
    return count;
}

static void save_again(const room_contents *contents) {
    byte_buffer record = {0};
    saved_room_write(contents, (save_time){0}, (save_kind){.moves = true}, &record);
    room_contents again = {0};
    failure error;
    if (!saved_room_read(&record, served_scenes(), (save_time){0}, &again, &error)) {
        fprintf(stderr, "a room that was just saved cannot be read: %s\n", error.message);
        abort();
    }
    REQUIRE(count_objects(again.world) == count_objects(contents->world));
    room_contents_free(&again);
    buffer_free(&record);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const byte_buffer record = {.bytes = (uint8_t *)bytes, .size = size};
    saved_room_recording(&record);
    room_contents contents = {0};
    failure error = {0};
    if (saved_room_read(&record, served_scenes(), (save_time){0}, &contents, &error)) {
        describe(&contents);
        run(&contents);
        save_again(&contents);
        command_reset(contents.world, true);
    } else {
        REQUIRE(*error.message);
    }
    room_contents_free(&contents);
    return 0;
}
