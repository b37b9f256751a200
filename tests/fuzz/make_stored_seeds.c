// Writes seeds for the readers of the server's own files.
// Usage: make_stored_seeds FOLDER RECORDING    FOLDER has the folders room and recording
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "scene/assembly.h"
#include "server/recording/block.h"
#include "server/room/saved_room.h"
#include "server/runtime/memory.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/require.h"
#include "tests/fuzz/served_scenes.h"
#include "world/commands.h"

// Empties `seed`.
static void save(const char *folder, const char *name, byte_buffer *seed) {
    char *path = memory_format("%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && !seed->failed && fwrite(seed->bytes, seed->size, 1, file) == 1);
    REQUIRE(fclose(file) == 0);
    buffer_free(seed);
    free(path);
}

static void save_room(const char *folder, const char *name, const room_contents *contents,
                      bool moves) {
    byte_buffer seed = {0};
    saved_room_write(contents, (save_time){0}, (save_kind){.moves = moves}, &seed);
    save(folder, name, &seed);
}

static uint32_t named(const world *world, const char *name) {
    uint32_t id = world_object_count(world);
    while (strcmp(world_view_info(world, id).name, name) != 0)
        id--;
    return id;
}

// A user takes a copy of the mug out of the air.
static void add_holder(room_contents *contents) {
    room_member *user = memory_zeroed(1, sizeof *user);
    *user = (room_member){.id = world_join(contents->world, (join_options){0}), .name = "Zoë"};
    roster_insert(&contents->users, user);
    user_input input = {.dt = 0.02F, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    hand_input *right = &input.hands[HAND_RIGHT];
    *right = (hand_input){.source = HAND_CONTROLLER, .grip = {{0, 1.2F, 0}, QUAT_IDENTITY}};
    avatar_view seen;
    world_view_avatar(contents->world, user->id, &seen);
    const double *origin = contents->served->scene->origin;
    object_placement near = {.position = {origin[0] + seen.feet.x, origin[1] + seen.feet.y + 1.1,
                                          origin[2] + seen.feet.z}};
    uint32_t mug;
    REQUIRE(command_spawn(contents->world, "mug", NULL, &near, &mug) == COMMAND_DONE);
    for (input.seq = 1; input.seq < 10; input.seq++) {
        right->squeeze = input.seq > 3 ? 1.0F : 0.0F;
        world_submit(contents->world, user->id, &input);
        world_step(contents->world, input.dt);
    }
    world_view_avatar(contents->world, user->id, &seen);
    REQUIRE(seen.hands[HAND_RIGHT].holding == mug);
}

static void write_rooms(const char *folder) {
    room_contents contents = {.served = catalog_acquire(served_scenes(), "")};
    world *world = contents.world = world_create(contents.served->scene);
    save_room(folder, "room/untouched", &contents, false);
    uint32_t id;
    command_spawn(world, "door", "hatch", &(object_placement){.position = {1, 0, 1}}, &id);
    command_turn(world, id, 0.5);
    command_turn(world, named(world, "drawer"), 0.1);
    command_lock(world, named(world, "hammer"), true);
    command_remove(world, named(world, "ball"));
    command_move(world, named(world, "wrench"),
                 &(object_placement){.position = {0, 2, 1}, .falls = true});
    add_holder(&contents);
    contents.recording = recording_id_read("20260302-091407246-9f3a61c2");
    save_room(folder, "room/stopped", &contents, false);
    save_room(folder, "room/moving", &contents, true);
    world_skip_ids(world, UINT32_MAX, UINT32_MAX);
    save_room(folder, "room/out-of-ids", &contents, false);
    roster_free(&contents.users);
    world_free(world);
}

// A user on a lift that is on its way, a bolt that is out, a tag on a valve, and a second pump.
static void write_machines(const char *folder) {
    room_contents contents = {.served = catalog_acquire(served_scenes(), "pump-room")};
    world *world = contents.world = world_create(contents.served->scene);
    room_member *user = memory_zeroed(1, sizeof *user);
    *user = (room_member){.id = world_join(world, (join_options){0}), .name = "Zoë"};
    roster_insert(&contents.users, user);
    const scene_description *source = &contents.served->scene->description;
    object_id lift = named(world, "lift");
    REQUIRE(command_move_user(world, user->id, source->objects[lift - 1].placement.position,
                              NULL) == COMMAND_DONE);
    REQUIRE(command_turn(world, lift, 2) == COMMAND_DONE);
    REQUIRE(command_turn(world, named(world, "bolt 1"), 99) == COMMAND_DONE);
    REQUIRE(command_turn(world, named(world, "bolt 2"), 2) == COMMAND_DONE);
    object_placement on_valve = {0};
    memcpy(on_valve.position,
           source->sockets[assembly_find_socket(source, "lock-out point") - 1].position,
           sizeof on_valve.position);
    REQUIRE(command_move(world, named(world, "tag"), &on_valve) == COMMAND_DONE);
    object_id id;
    REQUIRE(command_spawn(world, "door", "hatch", &(object_placement){.position = {2, 1, 2}},
                          &id) == COMMAND_DONE);
    for (int step = 0; step < 5; step++)
        world_step(world, 0.02);
    REQUIRE(world_save_stance(world, user->id).ground == lift);
    save_room(folder, "room/machines", &contents, false);
    REQUIRE(command_spawn(world, "pump", NULL, &(object_placement){.position = {2, 2, 0}}, &id) ==
            COMMAND_DONE);
    save_room(folder, "room/machines-moving", &contents, true);
    room_contents_free(&contents);
}

// The file's blocks as the parts that targets/recording.c makes it from again.
static void write_recording(const char *folder, const char *path) {
    block_file file = {.descriptor = open(path, O_RDONLY)};
    REQUIRE(file.descriptor >= 0);
    file.size = lseek(file.descriptor, 0, SEEK_END);
    byte_buffer seed = {0};
    byte_buffer bytes = {0};
    for (block_head head = {.next = BLOCK_FIRST_OFFSET}; block_find(file, head.next, &head);) {
        buffer_append(&seed, (uint32_t[]){head.kind, head.start, head.end}, sizeof(uint32_t[3]));
        for (block_part part = 0; part < BLOCK_PARTS; part++) {
            REQUIRE(block_read(file, &head, part, &bytes));
            buffer_append(&seed, bytes.bytes, bytes.size);
            buffer_append(&seed, PARTS_SEPARATOR, strlen(PARTS_SEPARATOR));
        }
    }
    save(folder, "recording/blocks", &seed);
    buffer_free(&bytes);
    close(file.descriptor);
}

int main(int count, char **arguments) {
    if (count != 3) {
        fputs("Usage: make_stored_seeds FOLDER RECORDING\n", stderr);
        return 2;
    }
    write_rooms(arguments[1]);
    write_machines(arguments[1]);
    write_recording(arguments[1], arguments[2]);
    return 0;
}
