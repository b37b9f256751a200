// Long lists of a JSON file, kept as text and parsed an entry at a time.
//
// jansson's tree takes over ten times the memory of its text, which is gigabytes for a glTF with a
// few hundred thousand nodes. A shelved list holds null in the place of each entry that is not in
// use. One that is never used is checked only for closing its quotes and brackets.
#pragma once

#include <jansson.h>

#include "scene/import/file.h"

typedef struct shelf shelf;

// Parses `text`, with `flags` as for a skimmer, but for the entries of the outermost object's lists
// of `least` bytes or more. The shelf borrows `text`, and the caller owns `*root`. NULL if the text
// is short, or for any failure: parsing it whole then tells which.
shelf *shelf_open(blob text, size_t flags, size_t least, json_t **root);

// Parses this entry into its place, if `list` is shelved. Returns false if it is not valid JSON.
bool shelf_fetch(shelf *store, json_t *list, size_t index);

// Frees the entries that were fetched.
void shelf_put_back(shelf *store);

void shelf_close(shelf *store);
