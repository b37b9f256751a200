#include "world/input_queue.h"

#include <math.h>
#include <stdlib.h>

#include "collision/user.h"

#define FIRST_CREDIT 1.0
#define FULL_CREDIT 15.0 // Pays for the longest stall that a connection outlasts.
#define CREDIT_RATE 1.06 // A client whose clock is 5% fast still gains on a backlog.
#define MOST_WAITING 5.0

// A backlog is spread over steps, so that the world's other users are not kept waiting: each takes
// a second of it, or at a low tick rate this many times its own length.
#define STEP_SECONDS 1.0
#define CATCH_UP_RATE 20.0

// A ring that a burst grew beyond this is given back once it is empty.
enum { FIRST_CAPACITY = 4, KEPT_CAPACITY = 8 };

input_queue input_queue_start(void) {
    return (input_queue){.credit = FIRST_CREDIT};
}

static bool grow(input_queue *queue) {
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

input_result input_queue_put(input_queue *queue, const user_input *input, uint32_t tick) {
    if (input->seq <= queue->last_seq)
        return INPUT_OUT_OF_ORDER;
    // What the credit already covers is not waiting for it.
    if (queue->waiting_seconds + user_input_dt(input) > MOST_WAITING + queue->credit)
        return INPUT_FLOODED;
    if (queue->count == queue->capacity && !grow(queue))
        return INPUT_NO_MEMORY;
    user_input *queued = &queue->ring[(queue->first + queue->count++) % queue->capacity];
    *queued = *input;
    queued->margin = (int32_t)(input->tick - tick);
    queue->waiting_seconds += user_input_dt(input);
    queue->last_seq = input->seq;
    return INPUT_QUEUED;
}

// One long pause of the server is paid for in full, however long it was.
void input_queue_earn(input_queue *queue, double elapsed) {
    double earned = CREDIT_RATE * elapsed;
    double most = fmax(queue->credit, fmax(FULL_CREDIT, FIRST_CREDIT + earned));
    queue->credit = fmin(queue->credit + earned, most);
}

void input_queue_begin_step(input_queue *queue, double elapsed) {
    input_queue_earn(queue, elapsed);
    queue->step_budget = fmax(STEP_SECONDS, CATCH_UP_RATE * elapsed);
}

void input_queue_note_lateness(input_queue *queue, double late) {
    double younger = 0;
    for (size_t i = queue->count; late > 0 && i-- > 0;) {
        user_input *input = &queue->ring[(queue->first + i) % queue->capacity];
        if (input->seq <= queue->timed_seq || younger + user_input_dt(input) / 2 >= late)
            break;
        younger += user_input_dt(input);
        input->margin -= input->margin > INT32_MIN;
    }
    if (late <= 0)
        queue->timed_seq = queue->last_seq;
}

double input_queue_age(const input_queue *queue) {
    return queue->waiting_seconds - user_input_dt(input_queue_peek(queue)) / 2;
}

static void release_ring(input_queue *queue) {
    free(queue->ring);
    *queue = (input_queue){
        .credit = queue->credit, .last_seq = queue->last_seq, .timed_seq = queue->timed_seq};
}

const user_input *input_queue_take(input_queue *queue) {
    if (queue->count == 0) {
        queue->first = 0; // The same few entries stay in the processor's cache.
        if (queue->capacity > KEPT_CAPACITY)
            release_ring(queue);
        return NULL;
    }
    const user_input *next = &queue->ring[queue->first];
    double dt = user_input_dt(next);
    if (dt > fmin(queue->credit, queue->step_budget) + 1e-6)
        return NULL;
    queue->credit -= dt;
    queue->step_budget -= dt;
    queue->waiting_seconds -= dt;
    queue->first = (queue->first + 1) % queue->capacity;
    queue->count--;
    return next;
}

void input_queue_clear(input_queue *queue) {
    release_ring(queue);
    queue->last_seq = queue->timed_seq = 0;
}
