#include "tests/server/recording_fixture.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/reader.h"
#include "server/runtime/memory.h"

booth *booth_create(unsigned tick_rate, unsigned send_rate, size_t users) {
    booth *test = memory_zeroed(1, sizeof *test);
    bench *server = bench_create(tick_rate, send_rate);
    *test = (booth){.server = server,
                    .folder = "/tmp/holdfast-XXXXXX",
                    .tapes = {.data = test->folder,
                              .most_file_bytes = UINT32_MAX,
                              .most_bytes = UINT32_MAX,
                              .inbox = &test->inbox,
                              .counts = server->counts},
                    .files = {test->folder, &server->scenes, &test->inbox, plain_decoder_create()}};
    ck_assert_ptr_nonnull(mkdtemp(test->folder));
    mailbox_init(&test->inbox.box);
    server->rooms.context.tapes = &test->inbox;
    server->speaks = CODEC_PACKED;
    server->role = ROLE_INSTRUCTOR;
    for (size_t i = 0; i < users; i++)
        bench_join(server, BOOTH_ROOM, NULL);
    test->instructor = server->guests[0];
    return test;
}

static void write_blocks(booth *test, double now) {
    mailbox_take(&test->inbox.box, &test->batch);
    for (const mail *letter = NULL; (letter = mailbox_next(&test->batch, letter));)
        deck_write(&test->tapes, *(const tape_mail *)letter->payload, now);
}

void booth_free(booth *test) {
    static metrics
        outliving; // The bench takes its own along, and posts the last blocks as it goes.
    double now = test->server->now;
    test->tapes.counts = &outliving;
    bench_free(test->server);
    write_blocks(test, now);
    ck_assert_uint_eq(test->inbox.queued, 0);
    deck_free(&test->tapes);
    plain_decoder_free(test->files.decoder);
    mailbox_destroy(&test->inbox.box);
    buffer_free(&test->batch);
    bench_remove_folder(test->folder);
    free(test);
}

void booth_command(booth *test, proto_command command) {
    command.has_id = true;
    bench_send(test->server, test->instructor,
               &(client_message){.kind = CLIENT_COMMAND, .command = command});
    booth_run(test, 0);
}

recording_id booth_record(booth *test) {
    booth_command(test, (proto_command){.action = ACTION_RECORD, .on = true});
    ck_assert_str_eq(test->instructor->error, "");
    return test->server->rooms.rooms->place->parts.recording;
}

void booth_run(booth *test, double seconds) {
    double rate = test->server->rooms.context.tick_rate;
    long ticks = lround(seconds * rate);
    do {
        bench_run(test->server, ticks > 0 ? 1 / rate : 0);
        if (!test->stalled)
            write_blocks(test, test->server->now);
    } while (--ticks > 0);
}

error_code booth_ask(booth *test, recording_query query, byte_buffer *body) {
    errand *job = memory_zeroed(1, sizeof *job);
    *job = (errand){
        .kind = ERRAND_RECORDING, .room = BOOTH_ROOM, .recording = query, .page.limit = LIMIT_PAGE};
    *body = (byte_buffer){0};
    do {
        buffer_clear(&job->body);
        library_answer(&test->files, job);
        buffer_append(body, job->body.bytes, job->body.size);
    } while (job->more && !job->fault.code);
    error_code code = job->fault.code;
    errand_free(job);
    if (code)
        buffer_free(body);
    return code;
}

json_t *booth_json(booth *test, recording_wish wish, recording_id id) {
    byte_buffer body;
    ck_assert_int_eq(booth_ask(test, (recording_query){.wish = wish, .id = id}, &body), ERROR_NONE);
    json_error_t error;
    json_t *answer = json_loadb((const char *)body.bytes, body.size, 0, &error);
    ck_assert_msg(answer, "%s", error.text);
    buffer_free(&body);
    return answer;
}

static void play_state(booth *test, packed_receiver *receiver, const msgpack_object *entry,
                       playing *played) {
    double time = entry[0].via.f64;
    server_message message;
    const plain_fault *fault = packed_decode_server(
        receiver, test->files.decoder, entry[1].via.bin.ptr, entry[1].via.bin.size, &message);
    if (fault || time < played->last_time)
        ck_abort_msg("at %g s: %s", time, fault ? fault->message : "time falls");
    played->longest_gap = fmax(played->longest_gap, time - played->last_time);
    played->last_time = time;
    played->states++;
}

static void play_chunk(booth *test, const byte_buffer *chunk, playing *played) {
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
            play_state(test, &receiver, entry, played);
        else
            played->events += !opens;
    }
    msgpack_unpacked_destroy(&value);
    packed_receiver_free(&receiver);
    played->chunks++;
    if (played->states - earlier > played->longest_chunk)
        played->longest_chunk = played->states - earlier;
}

playing booth_play(booth *test, recording_id id) {
    json_t *index = booth_json(test, RECORDING_INDEX, id);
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
        if (!booth_ask(test, (recording_query){RECORDING_CHUNK, id, .offset = offset}, &chunk))
            play_chunk(test, &chunk, &played);
        buffer_free(&chunk);
    }
    json_decref(index);
    return played;
}
