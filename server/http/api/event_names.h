// Who and what a room's log tells of, each once: the choices for a filter.
#pragma once

#include <jansson.h>

#include "server/storage/event_source.h"

// Gives `{people, objects, next}` for the events after a number, or NULL if they cannot be read.
json_t *event_names_read(event_source log, const char *room, int64_t after, failure *error);
