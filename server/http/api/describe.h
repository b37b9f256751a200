// What the API tells of, as JSON. docs/openapi.json has the schemas. The caller owns each result.
#pragma once

#include <jansson.h>

#include "server/room/room_calls.h"

json_t *describe_scenes(const catalog *scenes);
json_t *describe_rooms(const listed_room *rooms, size_t count, size_t limit);
json_t *describe_room(const char *name, const report *report);
json_t *describe_user(const report *report, const reported_user *user);
json_t *describe_object(const report *report, const reported_object *object);
json_t *describe_event(const logged_event *event);
json_t *describe_named(const char *name);
json_t *describe_person(const char *name, const char *subject); // Either may be empty.
json_t *describe_fault(const plain_fault *fault);

// Each appends the value's text, and frees the value. `flags` are jansson's. A whole answer ends in
// a line break.
void describe_append(json_t *value, size_t flags, byte_buffer *out);
void describe_write(json_t *value, byte_buffer *out);
