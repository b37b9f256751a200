#include "tests/server/recording_fixture.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/plain/reader.h"
#include "server/runtime/memory.h"

static void await_turn(void *argument) {
    completion_wait(*(completion **)argument);
}

static void hold_writer(recording_fixture *fixture) {
    completion *turn = &fixture->disk_turn;
    worker_post(fixture->recordings.worker, await_turn, &turn, sizeof(completion *));
}

recording_fixture *recording_fixture_create(unsigned tick_rate, unsigned send_rate, size_t users) {
    recording_fixture *fixture = memory_zeroed(1, sizeof *fixture);
    server_fixture *server = fixture_create(tick_rate, send_rate);
    *fixture = (recording_fixture){.server = server,
                                   .folder = "/tmp/holdfast-XXXXXX",
                                   .recordings = {.data = fixture->folder,
                                                  .most_file_bytes = UINT32_MAX,
                                                  .most_bytes = UINT32_MAX,
                                                  .metrics = server->metrics},
                                   .decoder = plain_decoder_create()};
    ck_assert_ptr_nonnull(mkdtemp(fixture->folder));
    fixture->recordings.worker = worker_start((worker_options){.name = "writer"}, &(failure){""});
    completion_init(&fixture->disk_turn);
    hold_writer(fixture);
    server->rooms.context.recordings = &fixture->recordings;
    server->speaks = CODEC_PACKED;
    server->role = ROLE_INSTRUCTOR;
    for (size_t i = 0; i < users; i++)
        fixture_join(server, RECORDING_FIXTURE_ROOM, NULL);
    fixture->instructor = server->clients[0];
    return fixture;
}

static void write_blocks(recording_fixture *fixture) {
    completion_signal(&fixture->disk_turn);
    file_writer_sync(&fixture->recordings);
    hold_writer(fixture);
}

void recording_fixture_free(recording_fixture *fixture) {
    static metrics
        outliving; // The server takes its own along, and posts its last blocks as it goes.
    fixture->recordings.metrics = &outliving;
    fixture_free(fixture->server);
    completion_signal(&fixture->disk_turn);
    file_writer_stop(&fixture->recordings);
    ck_assert_uint_eq(fixture->recordings.queued, 0);
    plain_decoder_free(fixture->decoder);
    fixture_remove_folder(fixture->folder);
    free(fixture);
}

void recording_fixture_command(recording_fixture *fixture, proto_command command) {
    command.has_id = true;
    fixture_send(fixture->server, fixture->instructor,
                 &(client_message){.kind = CLIENT_COMMAND, .command = command});
    recording_fixture_run(fixture, 0);
}

recording_id recording_fixture_record(recording_fixture *fixture) {
    recording_fixture_command(fixture, (proto_command){.action = ACTION_RECORD, .on = true});
    ck_assert_str_eq(fixture->instructor->error, "");
    return fixture->server->rooms.rooms->room->contents.recording;
}

void recording_fixture_run(recording_fixture *fixture, double seconds) {
    double rate = fixture->server->rooms.context.tick_rate;
    long ticks = lround(seconds * rate);
    do {
        fixture_run(fixture->server, ticks > 0 ? 1 / rate : 0);
        if (!fixture->stalled && fixture->recordings.queued)
            write_blocks(fixture);
    } while (--ticks > 0);
}

struct answer {
    http_response response;
    byte_buffer whole;
};

static bool keep_part(http_response *response) {
    buffer_append(&((struct answer *)response)->whole, response->body.bytes, response->body.size);
    buffer_clear(&response->body);
    return true;
}

error_code recording_fixture_ask(recording_fixture *fixture, api_handler *handler, api_path path,
                                 byte_buffer *body) {
    api_request request = {.rooms = &(room_threads){.scenes = &fixture->server->scenes},
                           .recordings = &fixture->recordings,
                           .path = path,
                           .decoder = fixture->decoder};
    snprintf(request.path.room, sizeof request.path.room, RECORDING_FIXTURE_ROOM);
    struct answer answer = {.response.flush = keep_part};
    completion_signal(&fixture->disk_turn);
    handler(&request, &answer.response);
    hold_writer(fixture);
    keep_part(&answer.response);
    buffer_free(&answer.response.body);
    if (answer.response.fault.code)
        buffer_free(&answer.whole);
    *body = answer.whole;
    return answer.response.fault.code;
}

json_t *recording_fixture_json(recording_fixture *fixture, api_handler *handler, recording_id id) {
    byte_buffer body;
    ck_assert_int_eq(recording_fixture_ask(fixture, handler, (api_path){.recording = id}, &body),
                     ERROR_NONE);
    json_error_t error;
    json_t *answer = json_loadb((const char *)body.bytes, body.size, 0, &error);
    ck_assert_msg(answer, "%s", error.text);
    buffer_free(&body);
    return answer;
}

static void play_state(recording_fixture *fixture, packed_receiver *receiver,
                       const msgpack_object *entry, playing *played) {
    double time = entry[0].via.f64;
    server_message message;
    const plain_fault *fault = packed_decode_server(
        receiver, fixture->decoder, entry[1].via.bin.ptr, entry[1].via.bin.size, &message);
    if (fault || time < played->last_time)
        ck_abort_msg("at %g s: %s", time, fault ? fault->message : "time falls");
    played->longest_gap = fmax(played->longest_gap, time - played->last_time);
    played->last_time = time;
    played->states++;
}

static void play_chunk(recording_fixture *fixture, const byte_buffer *chunk, playing *played) {
    packed_receiver receiver = {0};
    size_t earlier = played->states;
    msgpack_unpacked value;
    msgpack_unpacked_init(&value);
    for (size_t at = 0; at < chunk->size;) {
        bool opens = at == 0;
        if (msgpack_unpack_next(&value, (const char *)chunk->bytes, chunk->size, &at) !=
            MSGPACK_UNPACK_SUCCESS)
            ck_abort_msg("a chunk is not MessagePack");
        const msgpack_object *entry = value.data.via.array.ptr;
        if (entry[1].type == MSGPACK_OBJECT_BIN)
            play_state(fixture, &receiver, entry, played);
        else
            played->events += !opens;
    }
    msgpack_unpacked_destroy(&value);
    packed_receiver_free(&receiver);
    played->chunks++;
    if (played->states - earlier > played->longest_chunk)
        played->longest_chunk = played->states - earlier;
}

playing recording_fixture_play(recording_fixture *fixture, recording_id id) {
    json_t *index = recording_fixture_json(fixture, api_get_recording, id);
    const char *reason = json_string_value(json_object_get(index, "reason"));
    playing played = {.bytes = json_number_value(json_object_get(index, "bytes")),
                      .duration = json_number_value(json_object_get(index, "duration"))};
    snprintf(played.status, sizeof played.status, "%s",
             json_string_value(json_object_get(index, "status")));
    snprintf(played.reason, sizeof played.reason, "%s", reason ? reason : "");
    const json_t *chunks = json_object_get(index, "chunks");
    for (size_t i = 0; i < json_array_size(chunks); i++) {
        json_int_t offset =
            json_integer_value(json_object_get(json_array_get(chunks, i), "offset"));
        byte_buffer chunk;
        if (!recording_fixture_ask(fixture, api_get_recording_chunk,
                                   (api_path){.recording = id, .offset = offset}, &chunk))
            play_chunk(fixture, &chunk, &played);
        buffer_free(&chunk);
    }
    json_decref(index);
    return played;
}
