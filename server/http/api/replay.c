#include "server/http/api/replay.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proto/packed/packed.h"
#include "proto/plain/reader.h"
#include "proto/plain/writer.h"
#include "server/runtime/memory.h"

// A part ends at either, and takes some milliseconds, so a long answer delays nobody's seek.
enum { PART_BYTES = 256 << 10, PART_BLOCKS = 1000 };

static int append_json(const char *bytes, size_t size, void *out) {
    return buffer_append_packed(out, bytes, size);
}

static void put_text(byte_buffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

// Writes a map and frees it. With JSON_EMBED it has no braces.
static void put_json(byte_buffer *out, json_t *map, size_t flags) {
    memory_require(map && json_dump_callback(map, append_json, out,
                                             flags | JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0);
    json_decref(map);
}

static void put_item(byte_buffer *out, recording_query *query, json_t *map) {
    put_text(out, query->count++ ? "," : "");
    put_json(out, map, 0);
}

// Moves the query past the block that it is at.
static bool take_block(const file_reader *reader, recording_query *query, block_head *head) {
    if (!block_find(reader->file, query->offset, head))
        return false;
    query->last = head->offset;
    query->offset = head->next;
    return true;
}

static bool has_messages(const block_head *head) {
    return head->kind == BLOCK_OPENING || head->kind == BLOCK_SEQUEL;
}

// ---- The index

// A scene's path can be a secret, and changes with the key, so files do not have it.
static void add_scene(json_t *index, json_t *recorded, const catalog *scenes) {
    const char *name = json_string_value(json_object_get(recorded, "name"));
    const char *version = json_string_value(json_object_get(recorded, "version"));
    const served_scene *served = name && *name ? catalog_find(scenes, name) : NULL;
    json_object_del(recorded, "url");
    if (served)
        json_object_set_new(recorded, "url", json_string(served->url));
    bool changed = served && (!version || strcmp(version, served->layout) != 0);
    json_object_set_new(index, "scene_changed", json_boolean(changed));
    const char *url = (served ? served : scenes->entries)->url;
    json_object_set_new(
        index, "decoder",
        json_sprintf("%.*s" CATALOG_SOLVER, (int)(strlen(url) - strlen(CATALOG_DOCUMENT)), url));
}

static void end_index(file_reader *reader, const catalog *scenes, uint64_t last, byte_buffer *out) {
    json_t *index = file_reader_summarize(reader, last);
    json_t *welcome = file_reader_read_header(reader, BLOCK_BODY);
    add_scene(index, json_object_get(welcome, "scene"), scenes);
    json_object_set_new(index, "welcome", welcome);
    put_text(out, "],");
    put_json(out, index, JSON_EMBED);
    put_text(out, "}\n");
}

bool paged_read_index(file_reader *reader, const catalog *scenes, recording_query *query,
                      bool first, byte_buffer *out) {
    put_text(out, first ? "{\"chunks\":[" : "\n");
    query->offset = first ? BLOCK_FIRST_OFFSET : query->offset;
    block_head head;
    for (int i = 0; i < PART_BLOCKS; i++) {
        if (!take_block(reader, query, &head)) {
            end_index(reader, scenes, query->last, out);
            return false;
        }
        if (head.kind == BLOCK_OPENING)
            put_item(out, query,
                     json_pack("{sf sI}", "time", head.start / 1000.0, "offset",
                               (json_int_t)head.offset));
    }
    return true;
}

// ---- Events

static void put_events(file_reader *reader, const block_head *head, recording_query *query,
                       byte_buffer *out) {
    byte_buffer *notes = &reader->parts[BLOCK_NOTES];
    if (!has_messages(head) || head->end / 1000.0 < query->from ||
        !block_read(reader->file, head, BLOCK_NOTES, notes))
        return;
    for (block_cursor at = {.time = head->start}; block_next_message(notes, &at);) {
        double time = at.time / 1000.0;
        json_t *event = time < query->from ? NULL : file_reader_convert(reader, at.message);
        if (!event)
            continue;
        json_object_del(event, "type");
        json_object_set_new(event, "time", json_real(time));
        put_item(out, query, event);
    }
}

bool paged_read_events(file_reader *reader, recording_query *query, bool first, byte_buffer *out) {
    put_text(out, first ? "{\"events\":[" : "\n");
    query->offset = first ? BLOCK_FIRST_OFFSET : query->offset;
    block_head head;
    for (int i = 0; i < PART_BLOCKS && out->size < PART_BYTES; i++) {
        if (!take_block(reader, query, &head)) {
            put_text(out, "]}\n");
            return false;
        }
        put_events(reader, &head, query, out);
    }
    return true;
}

// ---- A chunk

// Starts an entry, whose message is to follow.
static void put_time(byte_buffer *out, uint32_t time) {
    writer_put_array(out, 2);
    msgpack_pack_double(&(msgpack_packer){out, buffer_append_packed}, time / 1000.0);
}

static void put_message(byte_buffer *out, const block_cursor *at) {
    put_time(out, at->time);
    if (*at->message.bytes == PACKED_STATE)
        msgpack_pack_bin(&(msgpack_packer){out, buffer_append_packed}, at->message.size);
    buffer_append(out, at->message.bytes, at->message.size);
}

static bool put_messages(file_reader *reader, const block_head *head, byte_buffer *out) {
    block_cursor at[BLOCK_PARTS];
    for (block_part part = 0; part < BLOCK_PARTS; part++) {
        at[part] = (block_cursor){.time = head->start};
        if (!block_read(reader->file, head, part, &reader->parts[part]))
            return false;
        block_next_message(&reader->parts[part], &at[part]);
    }
    const block_cursor *event = &at[BLOCK_NOTES];
    const block_cursor *state = &at[BLOCK_BODY];
    while (event->message.size || state->message.size) {
        bool event_first =
            !state->message.size || (event->message.size && event->time <= state->time);
        block_part part = event_first ? BLOCK_NOTES : BLOCK_BODY;
        put_message(out, &at[part]);
        block_next_message(&reader->parts[part], &at[part]);
    }
    return true;
}

bool paged_read_chunk(file_reader *reader, recording_query *query, bool first, byte_buffer *out) {
    block_head head;
    for (; out->size < PART_BYTES; first = false) {
        if (!take_block(reader, query, &head) || (head.kind == BLOCK_OPENING) != first)
            return false;
        if (has_messages(&head) && !put_messages(reader, &head, out)) {
            put_time(out, head.start);
            writer_message(out, "damage");
            return false;
        }
    }
    return true;
}

// ---- The file

bool paged_read_file(const file_reader *reader, recording_query *query, byte_buffer *out) {
    uint64_t left = reader->file.size - query->offset;
    size_t size = left < PART_BYTES ? left : PART_BYTES;
    ssize_t got =
        pread(reader->file.descriptor, memory_extend(out, size), size, (off_t)query->offset);
    out->size = got > 0 ? (size_t)got : 0;
    query->offset += out->size;
    return query->offset < reader->file.size;
}
