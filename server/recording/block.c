#include "server/recording/block.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "proto/plain/writer.h"
#include "server/runtime/memory.h"

static const char MAGIC[8] = {'H', 'O', 'L', 'D', 'F', 'R', 'E', 'C'};

enum { AT_KIND, AT_START, AT_END, AT_SIZES, AT_CHECK = AT_SIZES + BLOCK_PARTS, HEAD_NUMBERS };
enum { NUMBER_BYTES = 4, HEAD_BYTES = HEAD_NUMBERS * NUMBER_BYTES };

// Of a part, stored or not. The largest that is written lists every object of a full room.
enum { MOST_PART_BYTES = 32 << 20, INFLATE_BYTES = 64 << 10 };

static void set_number(uint8_t *bytes, size_t index, size_t value) {
    memcpy(bytes + index * NUMBER_BYTES, &(uint32_t){htole32((uint32_t)value)}, NUMBER_BYTES);
}

static uint32_t number_at(const uint8_t *bytes, size_t index) {
    uint32_t stored;
    memcpy(&stored, bytes + index * NUMBER_BYTES, NUMBER_BYTES);
    return le32toh(stored);
}

static void put_number(byte_buffer *out, size_t value) {
    set_number(memory_extend(out, NUMBER_BYTES), 0, value);
}

static uint32_t check_of(const uint8_t *head) {
    return (uint32_t)crc32(0, head, AT_CHECK * NUMBER_BYTES);
}

void block_free(block_content *content) {
    for (int part = 0; part < BLOCK_PARTS; part++)
        buffer_free(&content->parts[part]);
}

void block_add(block_content *content, block_part part, uint32_t time, const byte_buffer *message) {
    memory_require(!message->failed);
    byte_buffer *out = &content->parts[part];
    content->start = block_size(content) ? content->start : time;
    put_number(out, time - (out->size ? content->times[part] : content->start));
    put_number(out, message->size);
    memcpy(memory_extend(out, message->size), message->bytes, message->size);
    content->end = content->times[part] = time;
}

block_content block_ending(uint32_t time, const char *reason) {
    block_content ending = {.kind = BLOCK_END, .start = time, .end = time};
    map_writer notes = writer_map(&ending.parts[BLOCK_NOTES]);
    writer_text(&notes, "reason", reason);
    return ending;
}

// Returns its size.
static size_t put_compressed(byte_buffer *out, const byte_buffer *part) {
    memory_require(!part->failed);
    if (!part->size)
        return 0;
    size_t start = out->size;
    uLongf size = compressBound(part->size);
    memory_require(compress(memory_extend(out, size), &size, part->bytes, part->size) == Z_OK);
    out->size = start + size;
    return size;
}

void block_encode(const block_content *content, byte_buffer *out) {
    if (content->kind == BLOCK_HEADER) {
        memcpy(memory_extend(out, sizeof MAGIC), MAGIC, sizeof MAGIC);
        put_number(out, BLOCK_VERSION);
    }
    size_t offset = out->size;
    uint8_t head[HEAD_BYTES];
    memory_extend(out, sizeof head);
    set_number(head, AT_KIND, content->kind);
    set_number(head, AT_START, content->start);
    set_number(head, AT_END, content->end);
    for (int part = 0; part < BLOCK_PARTS; part++)
        set_number(head, AT_SIZES + part, put_compressed(out, &content->parts[part]));
    set_number(head, AT_CHECK, check_of(head));
    memcpy(out->bytes + offset, head, sizeof head);
    put_number(out, out->size + NUMBER_BYTES - offset);
}

// ---- Reading

static bool read_at(block_file file, uint64_t offset, void *out, size_t size) {
    return offset <= file.size && size <= file.size - offset &&
           pread(file.descriptor, out, size, (off_t)offset) == (ssize_t)size;
}

uint32_t block_file_version(block_file file) {
    uint8_t start[BLOCK_FIRST_OFFSET];
    memcpy(start, MAGIC, sizeof MAGIC);
    set_number(start + sizeof MAGIC, 0, BLOCK_VERSION);
    bool read = read_at(file, 0, start, file.size < sizeof start ? file.size : sizeof start);
    return read && memcmp(start, MAGIC, sizeof MAGIC) == 0 ? number_at(start + sizeof MAGIC, 0) : 0;
}

bool block_find(block_file file, uint64_t offset, block_head *head) {
    uint8_t bytes[HEAD_BYTES];
    if (!read_at(file, offset, bytes, sizeof bytes) ||
        number_at(bytes, AT_CHECK) != check_of(bytes))
        return false;
    block_head found = {.kind = number_at(bytes, AT_KIND),
                        .start = number_at(bytes, AT_START),
                        .end = number_at(bytes, AT_END),
                        .offset = offset,
                        .next = offset + HEAD_BYTES + NUMBER_BYTES};
    for (int part = 0; part < BLOCK_PARTS; part++) {
        found.sizes[part] = number_at(bytes, AT_SIZES + part);
        found.next += found.sizes[part];
    }
    // After a power cut a file can be longer than what reached the disk, and end in zeros.
    if (!read_at(file, found.next - NUMBER_BYTES, bytes, NUMBER_BYTES) ||
        number_at(bytes, 0) != found.next - offset)
        return false;
    *head = found;
    return true;
}

bool block_find_last(block_file file, block_head *head) {
    uint8_t size[NUMBER_BYTES];
    block_head found;
    if (!read_at(file, file.size - sizeof size, size, sizeof size) ||
        !block_find(file, file.size - number_at(size, 0), &found) || found.next != file.size)
        return false;
    *head = found;
    return true;
}

static bool expand(const byte_buffer *stored, byte_buffer *out) {
    z_stream stream = {.next_in = stored->bytes, .avail_in = (uInt)stored->size};
    memory_require(inflateInit(&stream) == Z_OK);
    int status = Z_OK;
    while (status == Z_OK && out->size < MOST_PART_BYTES) {
        stream.next_out = memory_extend(out, INFLATE_BYTES);
        stream.avail_out = INFLATE_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size -= stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

bool block_read(block_file file, const block_head *head, block_part part, byte_buffer *out) {
    buffer_clear(out);
    size_t size = head->sizes[part];
    if (!size || size > MOST_PART_BYTES)
        return !size;
    uint64_t offset =
        head->offset + HEAD_BYTES + (part == BLOCK_BODY ? head->sizes[BLOCK_NOTES] : 0);
    byte_buffer stored = {0};
    bool read = read_at(file, offset, memory_extend(&stored, size), size) && expand(&stored, out);
    buffer_free(&stored);
    return read;
}

bool block_next_message(const byte_buffer *part, block_cursor *cursor) {
    size_t start = cursor->next + 2 * (size_t)NUMBER_BYTES;
    size_t size = start < part->size ? number_at(part->bytes + cursor->next, 1) : 0;
    cursor->message = (proto_value){0};
    if (!size || size > part->size - start)
        return false;
    cursor->time += number_at(part->bytes + cursor->next, 0);
    cursor->message = (proto_value){part->bytes + start, size};
    cursor->next = start + size;
    return true;
}
