// Plays a user's next step as a client would: from a restatement alone, with empty caches. If it
// comes to any other state than the world does, then collision/serialize.c lacks a field, or a
// cache has changed a result.
#pragma once

#include "world/world.h"

typedef struct {
    uint8_t bytes[WORLD_RESTATEMENT_BYTES];
    size_t size; // 0 if the input is not the user's next.
    uint32_t seq;
} understudy;

// Before the world's step. The user must be alone, since others are not restated.
void understudy_play(understudy *played, const world *world, const scene *scene, user_id user,
                     const user_input *input);

// After it.
void understudy_check(const understudy *played, const world *world, user_id user);
