// One user's inputs, waiting for the credit of time that pays for them.
//
// The credit holds a client to real time, and is what lets one catch up after a stall: it grows a
// little faster than time passes, and what is not spent is kept. All zero is not a valid inbox; use
// inbox_start.
#pragma once

#include <stddef.h>

#include "collision/input.h"

typedef enum {
    WORLD_QUEUED,
    WORLD_OUT_OF_ORDER, // `seq` did not rise. The input was dropped.
    WORLD_FLOODED,      // More than five seconds of inputs are waiting. The input was dropped.
    WORLD_NO_MEMORY,
} world_receipt;

typedef struct {
    user_input *ring; // Owned.
    size_t capacity, first, count;
    double waiting_seconds;
    double credit;
    double step_budget; // Seconds of inputs that this step may still take.
    uint32_t last_seq;
} inbox;

inbox inbox_start(void);

world_receipt inbox_put(inbox *queue, const user_input *input);

void inbox_earn(inbox *queue, double elapsed);

// Earns, and lets a step's worth of inputs be taken.
void inbox_begin_step(inbox *queue, double elapsed);

// Pays for the next input and returns it, or NULL. It is valid until the next call on this inbox.
const user_input *inbox_take(inbox *queue);

// Drops what waits and frees its memory. `seq` may then start again; the credit stays.
void inbox_clear(inbox *queue);
