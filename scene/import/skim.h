// Steps through JSON text, to find where values lie and to parse only those that are wanted.
#pragma once

#include <jansson.h>

#include "scene/import/file.h"

typedef struct {
    blob text; // UTF-8, borrowed.
    size_t at;
    size_t flags; // For jansson. They include JSON_DECODE_INT_AS_REAL, and allow repeated keys.
} skimmer;

// Moves past white space, and then past `wanted` if that is next.
bool skim_take(skimmer *from, char wanted);

// Whether only white space is left.
bool skim_done(skimmer *from);

// Moves to the comma, colon or bracket after a key or value, going only by quotes and brackets.
// Returns false if there was nothing to pass.
bool skim_past(skimmer *from);

// Parses the next value, just as jansson would. NULL if it is not valid.
json_t *skim_value(skimmer *from);

// Parses an object, but has `read` take each of its values.
json_t *skim_object(skimmer *from, json_t *(*read)(skimmer *, void *), void *context);
