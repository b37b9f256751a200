// A bench that can record: the test's own thread writes the blocks and reads the files.
#pragma once

#include <jansson.h>

#include "server/http/api/recordings.h"
#include "tests/server/server_fixture.h"

#define BOOTH_ROOM "hall"

typedef struct {
    bench *server;
    guest *instructor; // The first to join.
    char folder[32];
    tape_inbox inbox;
    deck tapes;
    library files;
    bool stalled; // The disk takes nothing.
    byte_buffer batch;
} booth;

// It has so many users in BOOTH_ROOM, all instructors.
booth *booth_create(unsigned tick_rate, unsigned send_rate, size_t users);
void booth_free(booth *test);

// From the instructor, whose `error` has the code if it is refused.
void booth_command(booth *test, proto_command command);

// Turns recording on, and returns its id.
recording_id booth_record(booth *test);

// As bench_run, and writes what each tick posts. With 0 it only writes.
void booth_run(booth *test, double seconds);

// The whole body of the API's answer, for the caller to free; or none, and the code.
error_code booth_ask(booth *test, recording_query query, byte_buffer *body);

// The same for a JSON answer that must succeed.
json_t *booth_json(booth *test, recording_wish wish, recording_id id);

// What it takes to play a recording through, each chunk by itself.
typedef struct {
    char status[16], reason[32];
    double bytes, duration;
    size_t chunks, states, events;
    double last_time, longest_gap; // Of states.
    size_t longest_chunk;          // In states.
} playing;

playing booth_play(booth *test, recording_id id);
