#include "server/http/api/arguments.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/comma_list.h"
#include "proto/plain/command.h"
#include "proto/plain/writer.h"
#include "server/runtime/memory.h"

static bool check_name(const char *what, const char *name, const char *known, plain_fault *fault) {
    return comma_list_have(known, name) ||
           fault_set(fault, ERROR_INVALID, "the %s `%.64s` is unknown; this request takes %s", what,
                     name, known ? known : "none");
}

// ---- The query

bool arguments_check_query(const api_request *request, const char *known, plain_fault *fault) {
    bool valid = true;
    for (const char *each = NULL; valid && (each = http_next_argument(&request->query, each));) {
        char *name = memory_format("%.*s", (int)strcspn(each, "="), each);
        valid = check_name("parameter", name, known, fault);
        free(name);
    }
    return valid;
}

const char *query_next(const api_request *request, const char *name, const char *previous) {
    size_t length = strlen(name);
    for (const char *each = previous; (each = http_next_argument(&request->query, each));)
        if (strcspn(each, "=") == length && strncmp(each, name, length) == 0)
            return each + length + (each[length] == '=');
    return NULL;
}

const char *query_text(const api_request *request, const char *name) {
    const char *last = NULL;
    for (const char *value; (value = query_next(request, name, last));)
        last = value;
    return last;
}

bool query_whole(const api_request *request, const char *name, int64_t least, int64_t most,
                 int64_t *out, plain_fault *fault) {
    for (const char *value = NULL; (value = query_next(request, name, value));) {
        *out = strtoll(value, NULL, 10);
        if (!*value || value[strspn(value, "0123456789")] || *out < least || *out > most)
            return fault_set(fault, ERROR_INVALID, "`%s` must be a whole number from %lld to %lld",
                             name, (long long)least, (long long)most);
    }
    return true;
}

bool query_switch(const api_request *request, const char *name, bool *out, plain_fault *fault) {
    const char *value = query_text(request, name);
    if (!value)
        return true;
    *out = !*value || comma_list_have("true, 1", value);
    return *out || comma_list_have("false, 0", value) ||
           fault_set(fault, ERROR_INVALID, "`%s` must be true or false", name);
}

bool query_limit(const api_request *request, size_t *out, plain_fault *fault) {
    int64_t limit = LIMIT_PAGE;
    bool valid = query_whole(request, "limit", 1, LIMIT_PAGE, &limit, fault);
    *out = (size_t)limit;
    return valid;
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

static bool pack_body(json_t *body, uint32_t id, const char *known, byte_buffer *out,
                      plain_fault *fault) {
    static const char *const ID_KEYS[] = {"user", "object"}; // A command reads the one it needs.
    msgpack_packer to = {.data = out, .callback = buffer_append_packed};
    msgpack_pack_map(&to, json_object_size(body) + 2);
    for (size_t i = 0; i < 2; i++) {
        writer_put_text(out, ID_KEYS[i]);
        writer_put_whole(out, id);
    }
    for (void *at = json_object_iter(body); at; at = json_object_iter_next(body, at)) {
        const char *key = json_object_iter_key(at);
        if (!check_name("key", key, known, fault))
            return false;
        writer_put_text(out, key);
        pack(&to, json_object_iter_value(at), false);
    }
    memory_require(!out->failed);
    return true;
}

bool arguments_open_body(api_request *request, const byte_buffer *json, const char *known,
                         byte_buffer *packed, plain_fault *fault) {
    json_error_t error;
    json_t *body = json->size ? json_loadb((const char *)json->bytes, json->size,
                                           JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error)
                              : json_object();
    bool read = json_is_object(body)
                    ? pack_body(body, request->path.id, known, packed, fault)
                    : fault_set(fault, ERROR_MALFORMED, "the body is not a JSON object: %s",
                                body ? "it is an array" : error.text);
    json_decref(body);
    if (read)
        request->body = reader_open(request->decoder, packed->bytes, packed->size);
    return read && body_is_valid(request, fault);
}

bool body_is_valid(const api_request *request, plain_fault *fault) {
    const plain_fault *found = reader_fault(&request->body);
    if (found)
        *fault = *found;
    return !found;
}

bool body_command(const api_request *request, proto_action action, proto_command *command,
                  plain_fault *fault) {
    *command = (proto_command){.action = action};
    command_read(&request->body, command);
    return body_is_valid(request, fault);
}

bool api_run_command(const api_request *request, proto_action action, command_report *report,
                     plain_fault *fault) {
    proto_command command;
    return body_command(request, action, &command, fault) &&
           rooms_command(request->rooms, request->path.room, request->caller.subject, &command, 1,
                         report, fault);
}
