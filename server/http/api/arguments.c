#include "server/http/api/arguments.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/comma_list.h"
#include "proto/plain/command.h"
#include "server/runtime/memory.h"

void request_begin(api_request *request, const route_match *match) {
    request->kind = match->found->kind;
    memcpy(request->room, match->room, sizeof request->room);
    request->page.limit = LIMIT_PAGE;
    request->query.limit = LIMIT_PAGE;
    request->recording = (recording_query){
        .wish = match->found->wish, .id = match->recording, .offset = match->offset};
}

// ---- The query

static int64_t read_whole(api_request *request, const char *name, const char *value, int64_t least,
                          int64_t most) {
    long long number = strtoll(value, NULL, 10);
    if (*value && !value[strspn(value, "0123456789")] && number >= least && number <= most)
        return number;
    fault_set(&request->fault, ERROR_INVALID, "`%s` must be a whole number from %lld to %lld", name,
              (long long)least, (long long)most);
    return least;
}

static void read_date(api_request *request, const char *name, const char *value, int64_t *out) {
    if (!logged_event_read_date(value, out))
        fault_set(&request->fault, ERROR_INVALID,
                  "`%s` must be a date in UTC, such as 2026-03-02T09:14:07Z", name);
}

static bool is_kind(const char *name) {
    for (event_kind kind = 0; names_event_kind(kind); kind++)
        if (strcmp(name, names_event_kind(kind)) == 0)
            return true;
    return comma_list_have("join, leave, recording_started, recording_stopped", name);
}

// They add to those of any earlier `kind`.
static void read_kinds(api_request *request, char *value) {
    char *kinds = request->query.kinds;
    for (const char *name; (name = strsep(&value, ","));) {
        size_t used = strlen(kinds);
        if (!is_kind(name))
            fault_set(&request->fault, ERROR_INVALID, "`kind` has \"%s\", which no event is", name);
        else if (!comma_list_have(kinds, name))
            snprintf(kinds + used, sizeof request->query.kinds - used, "%s,", name);
    }
}

static void read_name(api_request *request, const char *name, const char *value,
                      char out[PROTO_MAX_NAME + 1]) {
    size_t length = strlen(value);
    if (length && length <= PROTO_MAX_NAME)
        memcpy(out, value, length + 1);
    else
        fault_set(&request->fault, ERROR_INVALID, "`%s` must have from 1 to %d bytes", name,
                  PROTO_MAX_NAME);
}

static void read_filter(api_request *request, const char *name, char *value) {
    event_query *query = &request->query;
    if (strcmp(name, "after") == 0) {
        query->after = read_whole(request, name, value, 0, PROTO_MAX_TICK);
    } else if (strcmp(name, "kind") == 0) {
        read_kinds(request, value);
    } else if (strcmp(name, "user") == 0) {
        query->user = (uint32_t)read_whole(request, name, value, 1, UINT32_MAX);
    } else if (strcmp(name, "object") == 0) {
        query->object = (uint32_t)read_whole(request, name, value, 1, UINT32_MAX);
    } else if (strcmp(name, "person") == 0) {
        read_name(request, name, value, query->person);
    } else if (strcmp(name, "subject") == 0) {
        read_name(request, name, value, query->subject);
    } else if (strcmp(name, "object_name") == 0) {
        read_name(request, name, value, query->object_name);
    } else if (strcmp(name, "since") == 0) {
        read_date(request, name, value, &query->since);
    } else {
        query->has_until = true;
        read_date(request, name, value, &query->until);
    }
}

static void read_last_recording(api_request *request, const char *value) {
    request->recording.id = recording_id_read(value);
    if (!*value || strcmp(request->recording.id.text, value) != 0)
        fault_set(&request->fault, ERROR_INVALID, "`after` must be a recording's id");
}

static void read_time(api_request *request, const char *value) {
    char *end = NULL;
    request->recording.from = strtod(value, &end);
    if (!isdigit((unsigned char)*value) || *end)
        fault_set(&request->fault, ERROR_INVALID, "`from` must be a number of seconds, from 0");
}

static bool refuse_name(api_request *request, const char *what, const char *name,
                        const char *known) {
    return fault_set(&request->fault, ERROR_INVALID,
                     "the %s `%.64s` is unknown; this request takes %s", what, name,
                     known ? known : "none");
}

bool request_read_argument(api_request *request, const route_match *match, char *argument) {
    char *value = strchrnul(argument, '=');
    if (*value)
        *value++ = '\0';
    if (!comma_list_have(match->found->parameters, argument))
        return refuse_name(request, "parameter", argument, match->found->parameters);
    if (strcmp(argument, "limit") == 0)
        request->page.limit = request->query.limit =
            (size_t)read_whole(request, argument, value, 1, LIMIT_PAGE);
    else if (strcmp(argument, "from") == 0)
        read_time(request, value);
    else if (request->kind == API_REQUEST_RECORDING)
        read_last_recording(request, value);
    else if (request->kind != API_REQUEST_ROOMS)
        read_filter(request, argument, value);
    else if (names_valid_room(value))
        snprintf(request->page.after, sizeof request->page.after, "%s", value);
    else
        fault_set(&request->fault, ERROR_INVALID, "`after` must be a room's name");
    return !request->fault.code;
}

// ---- The body

// As MessagePack, a body meets the same reader as a `command` does. No key takes a map or nested
// arrays, so those go in empty: enough for the reader to say what it wanted.
static void pack(msgpack_packer *to, json_t *value, bool nested) {
    if (json_is_array(value)) {
        size_t count = nested ? 0 : json_array_size(value);
        msgpack_pack_array(to, count);
        for (size_t i = 0; i < count; i++)
            pack(to, json_array_get(value, i), true);
    } else if (json_is_object(value)) {
        msgpack_pack_map(to, 0);
    } else if (json_is_string(value)) {
        msgpack_pack_str_with_body(to, json_string_value(value), json_string_length(value));
    } else if (json_is_number(value)) {
        msgpack_pack_double(to, json_number_value(value));
    } else if (json_is_boolean(value)) {
        (json_is_true(value) ? msgpack_pack_true : msgpack_pack_false)(to);
    } else {
        msgpack_pack_nil(to);
    }
}

static bool pack_body(api_request *request, const route_match *match, json_t *body,
                      byte_buffer *out) {
    static const char *const ID_KEYS[] = {"user", "object"}; // The action reads the one it needs.
    msgpack_packer to = {.data = out, .callback = buffer_append_packed};
    msgpack_pack_map(&to, json_object_size(body) + 2);
    for (size_t i = 0; i < 2; i++) {
        writer_put_text(out, ID_KEYS[i]);
        writer_put_whole(out, match->id);
    }
    for (void *at = json_object_iter(body); at; at = json_object_iter_next(body, at)) {
        const char *key = json_object_iter_key(at);
        if (!comma_list_have(match->found->keys, key))
            return refuse_name(request, "key", key, match->found->keys);
        writer_put_text(out, key);
        pack(&to, json_object_iter_value(at), false);
    }
    memory_require(!out->failed);
    return true;
}

static void add_command(api_request *request, const map_reader *from, proto_action action) {
    proto_command *command = &request->commands[request->command_count++];
    command->action = action;
    command_read(from, command);
}

static void add_switch(api_request *request) {
    proto_command *command = &request->commands[request->command_count++];
    *command = (proto_command){.action = ACTION_RECORD,
                               .on = request->recording.wish == RECORDING_STARTED};
    memcpy(command->name, request->recording.id.text, sizeof request->recording.id.text);
}

// The move comes first, because only that can be refused for an object that is there.
static void read_change(api_request *request, const map_reader *from) {
    if (reader_has(from, "position") || reader_has(from, "rotation") || reader_has(from, "falls") ||
        reader_has(from, "value"))
        add_command(request, from, ACTION_MOVE);
    if (reader_has(from, "locked"))
        add_command(request, from, ACTION_LOCK);
    if (!request->command_count)
        reader_fail(from, ERROR_INVALID, "position", "or `value` or `locked` is needed");
}

static void read_scene(api_request *request, const map_reader *from, const catalog *scenes) {
    const char *name = reader_text(from, "scene", OPTIONAL, PROTO_MAX_NAME);
    if (name && (!*name || !catalog_find(scenes, name)))
        reader_fail(from, ERROR_UNKNOWN_SCENE, "scene", "is none of this server's: %s", name);
    else if (name)
        snprintf(request->scene, sizeof request->scene, "%s", name);
}

static json_t *parse(api_request *request, const byte_buffer *body) {
    if (!body->size)
        return json_object();
    json_error_t error;
    json_t *parsed = json_loadb((const char *)body->bytes, body->size,
                                JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (json_is_object(parsed))
        return parsed;
    fault_set(&request->fault, ERROR_MALFORMED, "the body is not a JSON object: %s",
              parsed ? "it is an array" : error.text);
    json_decref(parsed);
    return NULL;
}

bool request_read_body(api_request *request, const route_match *match, const byte_buffer *body,
                       const catalog *scenes, plain_decoder *decoder) {
    json_t *parsed = parse(request, body);
    byte_buffer packed = {0};
    if (parsed && pack_body(request, match, parsed, &packed)) {
        map_reader from = reader_open(decoder, packed.bytes, packed.size);
        if (request->kind == API_REQUEST_CREATE)
            read_scene(request, &from, scenes);
        else if (request->kind == API_REQUEST_COMMAND && match->found->action == ACTION_MOVE)
            read_change(request, &from);
        else if (request->kind == API_REQUEST_COMMAND && match->found->action == ACTION_RECORD)
            add_switch(request);
        else if (request->kind == API_REQUEST_COMMAND)
            add_command(request, &from, match->found->action);
        if (reader_fault(&from))
            request->fault = *reader_fault(&from);
    }
    buffer_free(&packed);
    json_decref(parsed);
    return !request->fault.code;
}
