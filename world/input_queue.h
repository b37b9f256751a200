// One user's inputs, waiting for the credit of time that pays for them.
//
// The credit holds a client to real time, and is what lets one catch up after a stall: it grows a
// little faster than time passes, and what is not spent is kept. All zero is not a valid queue; use
// input_queue_start.
#pragma once

#include <stddef.h>

#include "collision/input.h"

typedef enum {
    INPUT_QUEUED,
    INPUT_OUT_OF_ORDER, // `seq` did not rise. The input was dropped.
    INPUT_FLOODED,      // More than five seconds of inputs are waiting. The input was dropped.
    INPUT_NO_MEMORY,
} input_result;

typedef struct {
    user_input *ring; // Owned.
    size_t capacity, first, count;
    double waiting_seconds;
    double credit;
    double step_budget; // Seconds of inputs that this step may still take.
    uint32_t last_seq;
    uint32_t timed_seq; // Inputs up to this one have their final `margin`.
} input_queue;

input_queue input_queue_start(void);

// `tick` is the first that could apply it.
input_result input_queue_put(input_queue *queue, const user_input *input, uint32_t tick);

void input_queue_earn(input_queue *queue, double elapsed);

// Earns, and lets a step's worth of inputs be taken.
void input_queue_begin_step(input_queue *queue, double elapsed);

// This step is run `late` seconds after its time, so inputs that are younger than that would have
// come too late for it. Their `margin` says so, since clients set their clocks by it.
void input_queue_note_lateness(input_queue *queue, double late);

// The seconds since the next input came, if they come evenly. There must be one.
double input_queue_age(const input_queue *queue);

// The next input, or NULL.
static inline const user_input *input_queue_peek(const input_queue *queue) {
    return queue->count > 0 ? &queue->ring[queue->first] : NULL;
}

// Pays for the next input and returns it, or NULL. It is valid until the next call on this queue.
const user_input *input_queue_take(input_queue *queue);

// Drops what waits and frees its memory. `seq` may then start again; the credit stays.
void input_queue_clear(input_queue *queue);
