#include "tests/support/prediction_check.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "collision/serialize.h"

static collision_world copy_objects(const world *world, const scene *scene) {
    size_t size = world_write_objects(world, NULL, 0);
    uint8_t *bytes = malloc(size);
    world_write_objects(world, bytes, size);
    serial_stream stream = serial_reading(bytes, size);
    collision_world collision = {.baked = scene->baked};
    serialize_count(&stream, &collision.object_count, QUERY_SET_MAX_OBJECTS);
    serialize_count(&stream, &collision.joint_count, collision.object_count);
    collision.objects = calloc(collision.object_count + 1, sizeof(object_state));
    collision.joints = calloc(collision.joint_count + 1, sizeof(joint_def));
    serialize_objects(&stream, collision);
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
    collision.users = &own;
    collision.user_count = 1;
    user_state state = {0};
    serial_stream stream =
        serial_reading(check->bytes, world_write_restatement(world, user, check->bytes));
    serialize_restatement(&stream, &state, collision);

    user_cache cache = {0};
    event_list events = {.count = 0};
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
