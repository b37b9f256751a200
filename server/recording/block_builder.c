#include "server/recording/block_builder.h"

#include <math.h>

#include "server/runtime/limits.h"

// What a file leaves unspent is kept, for when many objects move at once. States thin out between
// these seconds of debt, down to the least rate.
#define EASY_DEBT 2.0
#define WORST_DEBT 5.0
#define LEAST_RATE 2.0

enum { BLOCK_MILLISECONDS = 1000, BLOCK_BYTES = 1 << 20 };

// A chunk grows to so many times the cost of its start. That bounds the share of the file that
// goes to starts, and what a seek has to decode.
enum { CHUNK_GROWTH = 12, CHUNK_MILLISECONDS = 2000 };

// An opening is mostly keys and paths, and takes about this much less once it is compressed.
enum { OPENING_SHRINKAGE = 8 };

static double rate_of_states(const reel *film, double share) {
    double spent = (double)(film->tape->cost + block_size(&film->pending));
    double debt = (spent - film->earned) / share;
    double ease = fmax(0, fmin(1, (WORST_DEBT - debt) / (WORST_DEBT - EASY_DEBT)));
    return LEAST_RATE + ease * (REEL_MOST_RATE - LEAST_RATE);
}

bool reel_advance(reel *film, double now, size_t bodies, unsigned tick_rate) {
    double elapsed = fmax(0, now - film->now);
    double share = LIMIT_RECORDING_RATE * (double)(bodies ? bodies : 1);
    film->now += elapsed;
    film->earned += elapsed * share;
    double rate = rate_of_states(film, share);
    film->progress += elapsed * rate;
    if (film->progress < 1 - 0.5 * rate / tick_rate)
        return false;
    film->progress = film->progress < 2 ? film->progress - 1 : 0;
    return true;
}

// Events and states are stored apart, and only their times can put them back in order.
static uint32_t stamp(const reel *film, double now, bool is_event) {
    uint32_t earliest = film->latest + (is_event && film->after_state);
    return (uint32_t)fmin(fmax(round((now - film->began) * 1000), earliest), UINT32_MAX);
}

static void flush(reel *film) {
    if (block_size(&film->pending))
        tape_post(film->tape, &film->pending);
}

bool reel_turn(reel *film) {
    uint32_t time = stamp(film, film->now, false);
    if (!film->chunk_bytes)
        return true;
    if (time - film->pending.start < BLOCK_MILLISECONDS)
        return false;
    flush(film);
    return time - film->chunk_start >= CHUNK_MILLISECONDS &&
           film->chunk_bytes >= CHUNK_GROWTH * film->opening_bytes;
}

static void add(reel *film, block_part part, double now, const byte_buffer *message) {
    film->latest = stamp(film, now, part == BLOCK_NOTES);
    film->after_state = part == BLOCK_BODY;
    film->chunk_bytes += message->size;
    if (!film->pending.kind)
        film->pending.kind = BLOCK_SEQUEL;
    block_add(&film->pending, part, film->latest, message);
}

void reel_add_opening(reel *film, const byte_buffer *opening) {
    film->pending.kind = BLOCK_OPENING;
    add(film, BLOCK_BODY, film->now, opening);
    film->chunk_start = film->latest;
    film->chunk_bytes = 0;
    film->opening_bytes = opening->size / OPENING_SHRINKAGE;
}

void reel_add_state(reel *film, const byte_buffer *state) {
    film->opening_bytes += film->chunk_bytes ? 0 : state->size;
    add(film, BLOCK_BODY, film->now, state);
    if (block_size(&film->pending) >= BLOCK_BYTES)
        flush(film);
}

void reel_add_event(reel *film, double now, const byte_buffer *event) {
    add(film, BLOCK_NOTES, now, event);
    if (block_size(&film->pending) >= BLOCK_BYTES)
        flush(film);
}

void reel_finish(reel *film, tape_verdict why) {
    flush(film);
    tape_verdict earlier = film->tape->verdict;
    block_draft ending = block_ending(film->latest, tape_reason(earlier ? earlier : why));
    tape_post(film->tape, &ending);
    tape_release(film->tape);
    *film = (reel){0};
}
