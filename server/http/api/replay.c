#include "server/http/api/replay.h"

#include <string.h>
#include <unistd.h>

#include "proto/packed/packed.h"
#include "proto/plain/reader.h"
#include "proto/plain/writer.h"
#include "server/http/api/to_json.h"
#include "server/recording/scene_archive.h"

// A part ends at either, and takes some milliseconds, so a long answer delays nobody's seek.
enum { PART_BYTES = 256 << 10, PART_BLOCKS = 1000 };

static void put_item(byte_buffer *out, size_t *count, json_t *map) {
    memory_append(out, ",", (*count)++ > 0);
    json_append(map, 0, out);
}

// Call after each block of a JSON answer. Returns false if the client wants no more.
static bool flush_if_due(http_response *response, size_t *blocks) {
    if (++*blocks < PART_BLOCKS && response->body.size < PART_BYTES)
        return true;
    *blocks = 0;
    bool wanted = response->flush(response);
    memory_print(&response->body, "\n"); // No part is empty.
    return wanted;
}

static bool has_messages(const block_head *head) {
    return head->kind == BLOCK_OPENING || head->kind == BLOCK_SEQUEL;
}

// ---- The index

static const char *text_of(const json_t *map, const char *key) {
    const char *text = json_string_value(json_object_get(map, key));
    return text ? text : "";
}

// The path of the document that the recording was made on, or NULL. `version` is NULL for a
// recording that names none, and `current` for a scene that is not served. The caller frees it.
static char *find_recorded(const json_t *recorded, const char *version, const served_scene *current,
                           const char *data, const catalog *scenes) {
    const char *name = text_of(recorded, "name"), *layout = text_of(recorded, "version");
    if (current && version && strcmp(version, current->version) == 0)
        return memory_format("%s", current->url);
    scene_version kept =
        version ? scene_version_read(version) : scene_archive_find(data, name, layout);
    if (current && !version && strcmp(layout, current->layout) == 0 &&
        (!*kept.text || strcmp(kept.text, current->version) == 0))
        return memory_format("%s", current->url);
    scene_archive archive;
    if (!*kept.text || !scene_archive_open(data, kept, &archive))
        return NULL;
    char *url = strcmp(archive.name, name) == 0
                    ? served_scene_url(&scenes->options, name, kept.text, CATALOG_DOCUMENT)
                    : NULL;
    scene_archive_close(&archive);
    return url;
}

// On another version, an object's mesh may be in another folder.
static void redirect_meshes(json_t *objects, const served_scene *served) {
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *object = json_array_get(objects, i);
        for (size_t item = 0; item < served->scene->description.object_count; item++)
            if (!served->items[item].has_node && !json_object_get(object, "node") &&
                strcmp(served->items[item].name, text_of(object, "name")) == 0)
                json_object_set_new(object, "mesh", json_string(served->items[item].mesh));
    }
}

// A scene's path can be a secret, and changes with the key, so files do not have it.
static void add_scene(json_t *index, json_t *welcome, const char *version, const char *data,
                      const catalog *scenes) {
    json_t *recorded = json_object_get(welcome, "scene");
    const char *name = text_of(recorded, "name");
    const served_scene *served = *name ? catalog_acquire(scenes, name) : NULL;
    char *url = find_recorded(recorded, version, served, data, scenes);
    bool changed = !url && served && strcmp(text_of(recorded, "version"), served->layout) != 0;
    json_object_set_new(index, "scene_changed", json_boolean(changed));
    json_object_del(recorded, "url");
    if (url || served)
        json_object_set_new(recorded, "url", json_string(url ? url : served->url));
    if (!url && served)
        redirect_meshes(json_object_get(welcome, "objects"), served);
    free(url);
    char *decoder = served_scene_url(
        &scenes->options, served ? served->name : catalog_name(scenes, ""), "", CATALOG_SOLVER);
    json_object_set_new(index, "decoder", json_string(decoder));
    free(decoder);
    served_scene_release(served);
}

void replay_write_index(file_reader *reader, const char *data, const catalog *scenes,
                        http_response *response) {
    byte_buffer *out = &response->body;
    memory_print(out, "{\"chunks\":[");
    size_t count = 0, blocks = 0;
    uint64_t last = 0;
    for (block_head head = {.next = BLOCK_FIRST_OFFSET};
         block_find(reader->file, head.next, &head);) {
        last = head.offset;
        if (head.kind == BLOCK_OPENING)
            put_item(out, &count,
                     json_pack("{sf sI}", "time", head.start / 1000.0, "offset", (json_int_t)last));
        if (!flush_if_due(response, &blocks))
            return;
    }
    json_t *index = file_reader_summarize(reader, last);
    json_t *welcome = file_reader_read_header(reader, BLOCK_BODY);
    json_t *notes = file_reader_read_header(reader, BLOCK_NOTES);
    add_scene(index, welcome, json_string_value(json_object_get(notes, SCENE_ARCHIVE_KEY)), data,
              scenes);
    json_decref(notes);
    json_object_set_new(index, "welcome", welcome);
    memory_print(out, "],");
    json_append(index, JSON_EMBED, out);
    memory_print(out, "}\n");
}

// ---- Events

static void put_events(file_reader *reader, const block_head *head, double from, size_t *count,
                       byte_buffer *out) {
    byte_buffer *notes = &reader->parts[BLOCK_NOTES];
    if (!has_messages(head) || head->end / 1000.0 < from ||
        !block_read(reader->file, head, BLOCK_NOTES, notes))
        return;
    for (block_cursor at = {.time = head->start}; block_next_message(notes, &at);) {
        double time = at.time / 1000.0;
        json_t *event = time < from ? NULL : file_reader_convert(reader, at.message);
        if (!event)
            continue;
        json_object_del(event, "type");
        json_object_set_new(event, "time", json_real(time));
        put_item(out, count, event);
    }
}

void replay_write_events(file_reader *reader, double from, http_response *response) {
    memory_print(&response->body, "{\"events\":[");
    size_t count = 0, blocks = 0;
    for (block_head head = {.next = BLOCK_FIRST_OFFSET};
         block_find(reader->file, head.next, &head);) {
        put_events(reader, &head, from, &count, &response->body);
        if (!flush_if_due(response, &blocks))
            return;
    }
    memory_print(&response->body, "]}\n");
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

bool replay_write_chunk(file_reader *reader, uint64_t offset, http_response *response) {
    byte_buffer *out = &response->body;
    block_head head;
    if (!block_find(reader->file, offset, &head) || head.kind != BLOCK_OPENING)
        return false;
    do {
        if (out->size >= PART_BYTES && !response->flush(response))
            return true;
        if (has_messages(&head) && !put_messages(reader, &head, out)) {
            put_time(out, head.start);
            writer_message(out, "damage");
            return true;
        }
    } while (block_find(reader->file, head.next, &head) && head.kind != BLOCK_OPENING);
    return true;
}
