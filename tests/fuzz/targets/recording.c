// A recording's file, read for every answer that the API gives.
//
// No mutation gets past a block's checksums. So an input that does not start as a file does is made
// into one, by two parts (parts.h) a block: its kind, times and notes, and then its body.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "server/http/api/replay.h"
#include "tests/fuzz/engine.h"
#include "tests/fuzz/messages.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/require.h"
#include "tests/fuzz/served_scenes.h"

static void make_file(byte_span rest, byte_buffer *file) {
    uint32_t head[3];
    for (byte_span notes; parts_next(&rest, &notes) && notes.size >= sizeof head;) {
        memcpy(head, notes.bytes, sizeof head);
        block_content block = {.kind = head[0], .start = head[1], .end = head[2]};
        buffer_append(&block.parts[BLOCK_NOTES], notes.bytes + sizeof head,
                      notes.size - sizeof head);
        byte_span body;
        if (parts_next(&rest, &body))
            buffer_append(&block.parts[BLOCK_BODY], body.bytes, body.size);
        block_encode(&block, file);
        block_free(&block);
    }
}

// Empties `text`. NULL for the valid JSON that jansson does not read.
static json_t *parse(byte_buffer *text) {
    json_error_t error;
    json_t *answer = json_loadb((const char *)text->bytes, text->size, JSON_ALLOW_NUL, &error);
    REQUIRE(json_is_object(answer) || json_error_code(&error) == json_error_null_byte_in_key ||
            json_error_code(&error) == json_error_numeric_overflow);
    buffer_free(text);
    return answer;
}

// The parts stay in the body, one after another.
static bool keep_part(http_response *response) {
    (void)response;
    return true;
}

static json_t *read_index(file_reader *reader) {
    http_response response = {.flush = keep_part};
    replay_write_index(reader, "/nonexistent", served_scenes(), &response);
    return parse(&response.body);
}

static void read_events(file_reader *reader) {
    http_response response = {.flush = keep_part};
    replay_write_events(reader, 0, &response);
    json_decref(parse(&response.body));
}

static void read_chunk(file_reader *reader, uint64_t offset) {
    http_response response = {.flush = keep_part};
    REQUIRE(replay_write_chunk(reader, offset, &response) || !response.body.size);
    buffer_free(&response.body);
}

static void read_all(file_reader *reader) {
    json_t *summary = file_reader_summarize(reader, file_reader_find_last(reader));
    REQUIRE(json_is_string(json_object_get(summary, "status")));
    json_decref(summary);
    if (reader->version != BLOCK_VERSION)
        return;
    json_t *index = read_index(reader);
    const json_t *chunks = json_object_get(index, "chunks");
    REQUIRE(!index || json_is_array(chunks));
    for (size_t i = 0; i < json_array_size(chunks); i++)
        read_chunk(reader,
                   json_integer_value(json_object_get(json_array_get(chunks, i), "offset")));
    json_decref(index);
    read_chunk(reader, reader->file.size / 2); // A request may name any offset.
    read_events(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    byte_buffer file = {0};
    if (size && *bytes == 'H')
        buffer_append(&file, bytes, size);
    else
        make_file((byte_span){bytes, size, NULL}, &file);
    file_reader reader = {.room = "a",
                          .file = {memfd_create("recording", 0), file.size},
                          .decoder = messages_decoder()};
    REQUIRE(write(reader.file.descriptor, file.bytes, file.size) == (ssize_t)file.size);
    buffer_free(&file);
    reader.version = block_file_version(reader.file);
    read_all(&reader);
    file_reader_close(&reader);
    return 0;
}
