#include "tests/server/recording_fixture.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/plain/reader.h"
#include "server/runtime/memory.h"

recording_fixture *recording_fixture_create(unsigned tick_rate, unsigned send_rate, size_t users) {
    recording_fixture *fixture = memory_zeroed(1, sizeof *fixture);
    server_fixture *server = fixture_create(tick_rate, send_rate);
    *fixture = (recording_fixture){
        .server = server,
        .folder = "/tmp/holdfast-XXXXXX",
        .recordings = {.data = fixture->folder,
                       .most_file_bytes = UINT32_MAX,
                       .most_bytes = UINT32_MAX,
                       .inbox = &fixture->inbox,
                       .counts = server->counts},
        .files = {fixture->folder, &server->scenes, &fixture->inbox, plain_decoder_create()}};
    ck_assert_ptr_nonnull(mkdtemp(fixture->folder));
    mailbox_init(&fixture->inbox.box);
    server->rooms.context.recordings = &fixture->inbox;
    server->speaks = CODEC_PACKED;
    server->role = ROLE_INSTRUCTOR;
    for (size_t i = 0; i < users; i++)
        fixture_join(server, RECORDING_FIXTURE_ROOM, NULL);
    fixture->instructor = server->clients[0];
    return fixture;
}

static void write_blocks(recording_fixture *fixture, double now) {
    mailbox_take(&fixture->inbox.box, &fixture->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&fixture->batch, mail));)
        file_writer_write(&fixture->recordings, *(const block_mail *)mail->payload, now);
}

void recording_fixture_free(recording_fixture *fixture) {
    static metrics
        outliving; // The bench takes its own along, and posts the last blocks as it goes.
    double now = fixture->server->now;
    fixture->recordings.counts = &outliving;
    fixture_free(fixture->server);
    write_blocks(fixture, now);
    ck_assert_uint_eq(fixture->inbox.queued, 0);
    file_writer_free(&fixture->recordings);
    plain_decoder_free(fixture->files.decoder);
    mailbox_destroy(&fixture->inbox.box);
    buffer_free(&fixture->batch);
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
    return fixture->server->rooms.rooms->room->state.recording;
}

void recording_fixture_run(recording_fixture *fixture, double seconds) {
    double rate = fixture->server->rooms.context.tick_rate;
    long ticks = lround(seconds * rate);
    do {
        fixture_run(fixture->server, ticks > 0 ? 1 / rate : 0);
        if (!fixture->stalled)
            write_blocks(fixture, fixture->server->now);
    } while (--ticks > 0);
}

error_code recording_fixture_ask(recording_fixture *fixture, recording_query query,
                                 byte_buffer *body) {
    api_request *request = memory_zeroed(1, sizeof *request);
    *request = (api_request){.kind = API_REQUEST_RECORDING,
                             .room = RECORDING_FIXTURE_ROOM,
                             .recording = query,
                             .page.limit = LIMIT_PAGE};
    *body = (byte_buffer){0};
    do {
        buffer_clear(&request->body);
        library_answer(&fixture->files, request);
        buffer_append(body, request->body.bytes, request->body.size);
    } while (request->more && !request->fault.code);
    error_code code = request->fault.code;
    api_request_free(request);
    if (code)
        buffer_free(body);
    return code;
}

json_t *recording_fixture_json(recording_fixture *fixture, recording_wish wish, recording_id id) {
    byte_buffer body;
    ck_assert_int_eq(
        recording_fixture_ask(fixture, (recording_query){.wish = wish, .id = id}, &body),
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
        receiver, fixture->files.decoder, entry[1].via.bin.ptr, entry[1].via.bin.size, &message);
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
    json_t *index = recording_fixture_json(fixture, RECORDING_INDEX, id);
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
        if (!recording_fixture_ask(
                fixture, (recording_query){RECORDING_CHUNK, id, .offset = offset}, &chunk))
            play_chunk(fixture, &chunk, &played);
        buffer_free(&chunk);
    }
    json_decref(index);
    return played;
}
