// What the API tells of, as JSON. docs/openapi.json has the schemas. The caller owns each result.
#pragma once

#include <jansson.h>

#include "server/room/room_calls.h"

json_t *scene_to_json(const served_scene *served);
json_t *unloadable_to_json(const char *name, const char *message);
json_t *rooms_to_json(const listed_room *rooms, size_t count, size_t limit);
json_t *room_to_json(const char *name, const report *report);
json_t *room_orphans_to_json(const char *name, const list *orphans);
json_t *user_to_json(const report *report, const reported_user *user);
json_t *object_to_json(const report *report, const reported_object *object);
json_t *event_to_json(const logged_event *event);
json_t *name_to_json(const char *name);
json_t *person_to_json(const char *name, const char *subject); // Either may be empty.
json_t *fault_to_json(error_code code, const char *message);

// Each appends the value's text, and frees the value. `flags` are jansson's. A whole answer ends in
// a line break.
void json_append(json_t *value, size_t flags, byte_buffer *out);
void json_write_answer(json_t *value, byte_buffer *out);
