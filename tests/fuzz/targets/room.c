// A saved room. One that is accepted is described, runs with its users, and is saved again.
#include "server/http/api/describe.h"
#include "server/room/saved_room.h"
#include "tests/fuzz/engine.h"
#include "tests/fuzz/require.h"
#include "tests/fuzz/served_scenes.h"
#include "world/commands.h"

enum { STEPS = 3 };

static void free_parts(room_state *parts) {
    roster_free(&parts->users);
    roster_free(&parts->absent);
    world_free(parts->world);
}

static void describe(const room_state *parts) {
    report seen = report_room(parts);
    byte_buffer body = {0};
    describe_write(describe_room("a", &seen), &body);
    buffer_free(&body);
    report_free(&seen);
}

// Those who were absent resume, and one more joins. All walk with a squeezed controller.
static void run(room_state *parts) {
    world *world = parts->world;
    for (room_member *user; (user = parts->absent.first);) {
        REQUIRE(world_rejoin(world, user->id, (join_options){0}, &user->stance));
        roster_remove(&parts->absent, user);
        roster_insert(&parts->users, user);
    }
    uint32_t last = world_last_id(world);
    uint32_t newcomer = world_join(world, (join_options){0});
    REQUIRE(!newcomer || newcomer > last);
    user_input input = {.dt = 0.02F, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}, .move_x = 1};
    input.hands[HAND_RIGHT] = (hand_input){
        .source = HAND_CONTROLLER, .grip = {{0, 1.2F, -0.3F}, QUAT_IDENTITY}, .squeeze = 1};
    for (input.seq = 1; input.seq <= STEPS; input.seq++) {
        for (const room_member *user = parts->users.first; user; user = user->next)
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

static void save_again(const room_state *parts) {
    byte_buffer record = {0};
    saved_room_write(parts, (save_time){0}, (save_kind){.moves = true}, &record);
    room_state again = {0};
    failure error;
    if (!saved_room_read(&record, served_scenes(), (save_time){0}, &again, &error)) {
        fprintf(stderr, "a room that was just saved cannot be read: %s\n", error.message);
        abort();
    }
    REQUIRE(count_objects(again.world) == count_objects(parts->world));
    free_parts(&again);
    buffer_free(&record);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const byte_buffer record = {.bytes = (uint8_t *)bytes, .size = size};
    saved_room_recording(&record);
    room_state parts = {0};
    failure error = {0};
    if (saved_room_read(&record, served_scenes(), (save_time){0}, &parts, &error)) {
        describe(&parts);
        run(&parts);
        save_again(&parts);
        command_reset(parts.world, true);
    } else {
        REQUIRE(*error.message);
    }
    free_parts(&parts);
    return 0;
}
