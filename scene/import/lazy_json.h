// Long lists of a JSON file, kept as text and parsed an entry at a time.
//
// jansson's tree takes over ten times the memory of its text, which is gigabytes for a glTF with a
// few hundred thousand nodes: parsed whole, such a file takes nearly twice the memory to load, and
// half as long again. A lazy list holds null in the place of each entry that is not in use. An
// entry that is never used is checked only for closing its quotes and brackets.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/byte_span.h"

typedef struct lazy_json lazy_json;

// Parses `text`, which is valid UTF-8, but for the entries of the outermost object's lists of
// `least` bytes or more. jansson's `flags` include JSON_DECODE_INT_AS_REAL, and allow repeated
// keys. The result borrows `text`, and the caller owns `*root`. NULL if the text is shorter than
// `least`, or for any failure: parsing it whole then tells which.
lazy_json *lazy_json_open(byte_span text, size_t flags, size_t least, json_t **root);

// Parses this entry into its place, if `array` is lazy. Returns false if it is not valid JSON.
bool lazy_json_fetch(lazy_json *lazy, json_t *array, size_t index);

// Frees the entries that were fetched.
void lazy_json_release(lazy_json *lazy);

void lazy_json_close(lazy_json *lazy);
