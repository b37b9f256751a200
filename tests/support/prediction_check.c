#include "tests/support/prediction_check.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "collision/geometry/layers.h"
#include "collision/machine/drive.h"
#include "collision/object/joint.h"
#include "collision/serialize.h"
#include "world/users.h"

static collision_world copy_objects(const world *world, const scene *scene) {
    size_t size = world_write_objects(world, NULL, 0);
    uint8_t *bytes = malloc(size);
    world_write_objects(world, bytes, size);
    serial_stream stream = serial_reading(bytes, size);
    collision_world collision = {.baked = scene->baked};
    serialize_count(&stream, &collision.object_count, QUERY_SET_MAX_OBJECTS);
    collision.objects = calloc(collision.object_count + 1, sizeof(object_state));
    serialize_objects(&stream, &collision);
    object_slot *joints = calloc(collision.object_count + 1, sizeof *joints);
    collision.joint_count = joint_list(&collision, joints);
    collision.joints = joints;
    free(bytes);
    return collision;
}

void prediction_check_begin(prediction_check *check, const world *world, const scene *scene,
                            user_id user, const user_input *input) {
    check->size = 0;
    check->seq = input->seq;
    if (world_view_rig(world, user).seq + 1 != input->seq)
        return;
    user_collider own;
    collision_world collision = copy_objects(world, scene);
    layered_scene switched;
    layers_open(&switched, scene->baked);
    layers_switch(&switched, world_layers_off(world));
    collision.baked = &switched.baked;
    collision.users = &own;
    collision.user_count = 1;
    user_state state = {0};
    serial_stream stream =
        serial_reading(check->bytes, world_write_restatement(world, user, check->bytes));
    serialize_restatement(&stream, &state, &collision);
    // Restating an object counts as a move of its parts, also of those too far off to be restated.
    for (object_slot slot = 1; slot <= collision.object_count; slot++)
        if (object_at(&collision, slot)->parent)
            object_at(&collision, slot)->moves = object_at(&world->objects.collision, slot)->moves;

    user_cache cache = {0};
    event_list events = {.count = 0};
    user_update_collider((user_context){&state, &cache, collision, &events, &own});
    for (uint32_t i = 0; i < collision.joint_count; i++)
        if (drive_is_running(&collision, collision.joints[i]))
            drive_run(&(machine_context){.collision = collision,
                                         .users = &(machine_user){&state, &cache, 0},
                                         .user_count = 1,
                                         .cache = &(grid_cache){.filled = false}},
                      collision.joints[i],
                      (machine_time){(uint32_t)world_tick(world) + 1, 0, world->tick_seconds});
    user_step((user_context){&state, &cache, collision, &events, &own}, input);
    serial_stream to = serial_writing(check->bytes, sizeof check->bytes);
    serialize_user(&to, &state);
    check->size = to.at;
    free(collision.objects);
    free((void *)collision.joints);
}

void prediction_check_end(const prediction_check *check, const world *world, user_id user) {
    if (world_view_rig(world, user).seq != check->seq)
        return; // The input waits for credit.
    uint8_t real[WORLD_RESTATEMENT_BYTES];
    world_write_restatement(world, user, real);
    for (size_t at = 0; at < check->size; at += sizeof(uint32_t))
        if (memcmp(real + at, check->bytes + at, sizeof(uint32_t)) != 0)
            ck_abort_msg("after input %u, a restated user differs in word %zu of %zu", check->seq,
                         at / sizeof(uint32_t), check->size / sizeof(uint32_t));
}
