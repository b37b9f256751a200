#include "tests/support/prediction_check.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "collision/serialize.h"

static collision_world copy_objects(const world *world, const scene *scene) {
    size_t size = world_write_objects(world, NULL, 0);
    uint8_t *bytes = malloc(size);
    world_write_objects(world, bytes, size);
    transfer from = transfer_reading(bytes, size);
    collision_world all = {.baked = scene->baked};
    transfer_count(&from, &all.object_count, QUERY_SET_MAX_OBJECTS);
    transfer_count(&from, &all.joint_count, all.object_count);
    all.objects = calloc(all.object_count + 1, sizeof(object_state));
    all.joints = calloc(all.joint_count + 1, sizeof(linkage));
    transfer_objects(&from, all);
    free(bytes);
    return all;
}

void understudy_play(understudy *played, const world *world, const scene *scene, user_id user,
                     const user_input *input) {
    played->size = 0;
    played->seq = input->seq;
    if (world_view_rig(world, user).seq + 1 != input->seq)
        return;
    presence own;
    collision_world all = copy_objects(world, scene);
    all.users = &own;
    all.user_count = 1;
    user_state state = {0};
    transfer from =
        transfer_reading(played->bytes, world_write_restatement(world, user, played->bytes));
    transfer_restatement(&from, &state, all);

    user_cache cache = {0};
    event_list events = {.count = 0};
    user_step((user_context){&state, &cache, all, &events, &own}, input);
    transfer to = transfer_writing(played->bytes, sizeof played->bytes);
    transfer_user(&to, &state);
    played->size = to.at;
    free(all.objects);
    free((void *)all.joints);
}

void understudy_check(const understudy *played, const world *world, user_id user) {
    if (world_view_rig(world, user).seq != played->seq)
        return; // The input waits for credit.
    uint8_t real[WORLD_RESTATEMENT_BYTES];
    world_write_restatement(world, user, real);
    for (size_t at = 0; at < played->size; at += sizeof(uint32_t))
        if (memcmp(real + at, played->bytes + at, sizeof(uint32_t)) != 0)
            ck_abort_msg("after input %u, a restated user differs in word %zu of %zu", played->seq,
                         at / sizeof(uint32_t), played->size / sizeof(uint32_t));
}
