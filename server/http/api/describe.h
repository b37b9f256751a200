// What the API tells of, as JSON. docs/openapi.json has the schemas. The caller owns each result.
#pragma once

#include <jansson.h>

#include "server/room/report.h"
#include "server/storage/event_log.h"
#include "server/storage/room_list.h"

json_t *describe_scenes(const catalog *scenes);
json_t *describe_listing(room_list *page);
json_t *describe_room(const char *name, const report *seen);
json_t *describe_user(const report *seen, const reported_user *user);
json_t *describe_object(const report *seen, const reported_object *object);
json_t *describe_entry(const logged_event *entry);
json_t *describe_named(const char *name);
json_t *describe_person(const char *name, const char *subject); // Either may be empty.
json_t *describe_fault(const plain_fault *fault);

// Appends the value's text, and frees the value.
void describe_write(json_t *value, byte_buffer *out);
