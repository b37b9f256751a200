// Plays a user's next step as a client would: from a restatement alone, with empty caches. If it
// comes to any other state than the world does, then collision/serialize.c lacks a field, or a
// cache has changed a result.
#pragma once

#include "world/world.h"

typedef struct {
    uint8_t bytes[WORLD_RESTATEMENT_BYTES];
    size_t size; // 0 if the input is not the user's next.
    uint32_t seq;
} prediction_check;

// Before the world's step. The user must be alone, since others are not restated.
void prediction_check_begin(prediction_check *check, const world *world, const scene *scene,
                            user_id user, const user_input *input);

// After it.
void prediction_check_end(const prediction_check *check, const world *world, user_id user);
