// A server fixture that can record. Blocks are written only between ticks, while the test waits.
#pragma once

#include <jansson.h>

#include "server/http/api/handlers.h"
#include "tests/server/server_fixture.h"

#define RECORDING_FIXTURE_ROOM "hall"

typedef struct {
    server_fixture *server;
    test_client *instructor; // The first to join.
    char folder[32];

    file_writer recordings;
    plain_decoder *decoder;
    bool stalled; // The disk takes nothing.
    completion disk_turn;
} recording_fixture;

// It has so many users in RECORDING_FIXTURE_ROOM, all instructors.
recording_fixture *recording_fixture_create(unsigned tick_rate, unsigned send_rate, size_t users);
void recording_fixture_free(recording_fixture *fixture);

// From the instructor, whose `error` has the code if it is refused.
void recording_fixture_command(recording_fixture *fixture, proto_command command);

// Turns recording on, and returns its id.
recording_id recording_fixture_record(recording_fixture *fixture);

// As fixture_run, and writes what each tick posts. With 0 it only writes.
void recording_fixture_run(recording_fixture *fixture, double seconds);

// The whole body of the API's answer, for the caller to free; or none, and the code.
error_code recording_fixture_ask(recording_fixture *fixture, api_handler *handler, api_path path,
                                 byte_buffer *body);

// The same for a JSON answer that must succeed.
json_t *recording_fixture_json(recording_fixture *fixture, api_handler *handler, recording_id id);

// What it takes to play a recording through, each chunk by itself.
typedef struct {
    char status[16], reason[32];
    double bytes, duration;
    size_t chunks, states, events;
    double last_time, longest_gap; // Of states.
    size_t longest_chunk;          // In states.
} playing;

playing recording_fixture_play(recording_fixture *fixture, recording_id id);
