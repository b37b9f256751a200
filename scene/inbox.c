#include "scene/inbox.h"

#include <math.h>
#include <stdlib.h>

#include "collision/user.h"

#define MOST_CREDIT 1.0
#define CREDIT_RATE 1.02 // Lets a client whose clock runs a little fast keep up.
#define MOST_WAITING 5.0

// A ring that a burst grew beyond this is given back once it is empty.
enum { FIRST_CAPACITY = 4, KEPT_CAPACITY = 8 };

inbox inbox_start(void) {
    return (inbox){.credit = MOST_CREDIT};
}

static bool grow(inbox *queue) {
    size_t capacity = queue->capacity ? 2 * queue->capacity : FIRST_CAPACITY;
    user_input *ring = calloc(capacity, sizeof *ring);
    if (!ring)
        return false;
    for (size_t i = 0; i < queue->capacity; i++)
        ring[i] = queue->ring[(queue->first + i) % queue->capacity];
    free(queue->ring);
    queue->ring = ring;
    queue->capacity = capacity;
    queue->first = 0;
    return true;
}

world_receipt inbox_put(inbox *queue, const user_input *input) {
    if (input->seq <= queue->last_seq)
        return WORLD_OUT_OF_ORDER;
    // What the credit already covers is not waiting for it.
    if (queue->waiting_seconds + user_input_dt(input) > MOST_WAITING + queue->credit)
        return WORLD_FLOODED;
    if (queue->count == queue->capacity && !grow(queue))
        return WORLD_NO_MEMORY;
    queue->ring[(queue->first + queue->count++) % queue->capacity] = *input;
    queue->waiting_seconds += user_input_dt(input);
    queue->last_seq = input->seq;
    return WORLD_QUEUED;
}

void inbox_earn(inbox *queue, double elapsed) {
    queue->credit = fmin(queue->credit + CREDIT_RATE * elapsed, MOST_CREDIT);
}

static void release_ring(inbox *queue) {
    free(queue->ring);
    *queue = (inbox){.credit = queue->credit, .last_seq = queue->last_seq};
}

const user_input *inbox_take(inbox *queue) {
    if (queue->count == 0) {
        queue->first = 0; // The same few slots stay in the processor's cache.
        if (queue->capacity > KEPT_CAPACITY)
            release_ring(queue);
        return NULL;
    }
    const user_input *next = &queue->ring[queue->first];
    double dt = user_input_dt(next);
    if (dt > queue->credit + 1e-6)
        return NULL;
    queue->credit -= dt;
    queue->waiting_seconds -= dt;
    queue->first = (queue->first + 1) % queue->capacity;
    queue->count--;
    return next;
}

void inbox_clear(inbox *queue) {
    release_ring(queue);
    queue->last_seq = 0;
}
