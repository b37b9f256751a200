#include "server/recording/file_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/plain/reader.h"
#include "server/recording/recording_dir.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// A block comes every second or so, and only the file can tell another server that.
#define GROWING_SECONDS 5.0

#define LAST_DATE INT64_C(253402300799999) // The end of the year 9999.

bool file_reader_open(file_reader *reader, const char *data, const char *room, recording_id id,
                      plain_decoder *decoder) {
    int descriptor = recording_dir_open(data, room, id, O_RDONLY);
    if (descriptor < 0)
        return false;
    struct stat status = {0};
    fstat(descriptor, &status);
    double changed = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
    *reader = (file_reader){.room = room,
                            .id = id,
                            .file = {descriptor, (uint64_t)status.st_size},
                            .growing = clock_date() - changed < GROWING_SECONDS,
                            .decoder = decoder};
    reader->version = block_file_version(reader->file);
    return true;
}

void file_reader_close(file_reader *reader) {
    close(reader->file.descriptor);
    for (int part = 0; part < BLOCK_PARTS; part++)
        buffer_free(&reader->parts[part]);
}

static json_t *convert(const msgpack_object *value);

static json_t *convert_map(msgpack_object_map map) {
    json_t *object = json_object();
    for (const msgpack_object_kv *entry = map.ptr; entry && entry < map.ptr + map.size; entry++)
        if (entry->key.type == MSGPACK_OBJECT_STR)
            json_object_setn_new(object, entry->key.via.str.ptr, entry->key.via.str.size,
                                 convert(&entry->val));
    return object;
}

static json_t *convert_array(msgpack_object_array list) {
    json_t *array = json_array();
    for (uint32_t i = 0; i < list.size; i++)
        json_array_append_new(array, convert(&list.ptr[i]));
    return array;
}

// NULL for what JSON cannot hold, which jansson then leaves out.
static json_t *convert(const msgpack_object *value) {
    switch (value->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        return json_boolean(value->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return json_integer(value->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return json_real(value->via.f64);
    case MSGPACK_OBJECT_STR:
        return json_stringn(value->via.str.size ? value->via.str.ptr : "", value->via.str.size);
    case MSGPACK_OBJECT_ARRAY:
        return convert_array(value->via.array);
    case MSGPACK_OBJECT_MAP:
        return convert_map(value->via.map);
    default:
        return NULL;
    }
}

json_t *file_reader_convert(const file_reader *reader, proto_value map) {
    map_reader read = reader_open(reader->decoder, map.bytes, map.size);
    return reader_fault(&read) ? NULL : convert_map(read.map);
}

static json_t *read_map(file_reader *reader, const block_head *head, block_part part) {
    byte_buffer *bytes = &reader->parts[part];
    if (!block_read(reader->file, head, part, bytes) || !bytes->size)
        return NULL;
    return file_reader_convert(reader, (proto_value){bytes->bytes, bytes->size});
}

json_t *file_reader_read_header(file_reader *reader, block_part part) {
    block_head head;
    bool found = block_find(reader->file, BLOCK_FIRST_OFFSET, &head) && head.kind == BLOCK_HEADER;
    return found ? read_map(reader, &head, part) : NULL;
}

uint64_t file_reader_find_last(const file_reader *reader) {
    block_head head = {.next = BLOCK_FIRST_OFFSET};
    if (reader->version == BLOCK_VERSION && !block_find_last(reader->file, &head))
        while (block_find(reader->file, head.next, &head)) {
        }
    return head.offset;
}

static void copy_text(json_t *to, const json_t *from, const char *key) {
    json_t *value = json_object_get(from, key);
    if (json_is_string(value))
        json_object_set(to, key, value);
}

static void add_beginning(file_reader *reader, json_t *summary) {
    json_t *notes = file_reader_read_header(reader, BLOCK_NOTES);
    json_int_t started = json_integer_value(json_object_get(notes, "started"));
    if (notes && started >= 0 && started <= LAST_DATE) {
        char date[DATE_BYTES];
        date_format(started, date);
        copy_text(summary, notes, "scene");
        json_object_set_new(summary, "started", json_string(date));
    }
    json_decref(notes);
}

static const char *status_of(const file_reader *reader, const block_head *last) {
    if (reader->version != BLOCK_VERSION)
        return "unreadable";
    if (!reader->file.size)
        return "waiting";
    return last->kind == BLOCK_END ? "ended" : reader->growing ? "recording" : "cut";
}

json_t *file_reader_summarize(file_reader *reader, uint64_t last) {
    block_head head = {0};
    if (last)
        block_find(reader->file, last, &head);
    json_t *summary = json_pack("{ss ss ss sf sI}", "id", reader->id.text, "room", reader->room,
                                "status", status_of(reader, &head), "duration", head.end / 1000.0,
                                "bytes", (json_int_t)reader->file.size);
    memory_require(summary);
    if (reader->version == BLOCK_VERSION)
        add_beginning(reader, summary);
    if (head.kind == BLOCK_END) {
        json_t *notes = read_map(reader, &head, BLOCK_NOTES);
        copy_text(summary, notes, "reason");
        json_decref(notes);
    }
    return summary;
}
