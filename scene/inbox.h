// One user's inputs, waiting for the credit of time that pays for them.
//
// The credit is what holds a client to real time: it starts at a second, grows a little faster than
// time passes, and never exceeds a second. All zero is not a valid inbox; use inbox_start.
#pragma once

#include <stddef.h>

#include "collision/input.h"
#include "scene/world.h"

typedef struct {
    user_input *ring; // Owned.
    size_t capacity, first, count;
    double waiting_seconds;
    double credit;
    uint32_t last_seq;
} inbox;

inbox inbox_start(void);

world_receipt inbox_put(inbox *queue, const user_input *input);

void inbox_earn(inbox *queue, double elapsed);

// Pays for the next input and returns it, or NULL. It is valid until the next call on this inbox.
const user_input *inbox_take(inbox *queue);

// Drops what waits and frees its memory. `seq` may then start again; the credit stays.
void inbox_clear(inbox *queue);
