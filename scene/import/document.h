// Typed, checked reading of a JSON file, for glTF and the manifest alike.
//
// The first mistake found becomes the document's error, as "FILE: nodes[3].scale: cause", and sets
// `failed`. Later reads do no harm and return their fallback, so a reader takes several values and
// then looks at `failed` once, before it relies on them. Null counts as absent.
#pragma once

#include <jansson.h>

#include "base/failure.h"
#include "scene/import/file.h"
#include "scene/import/lazy_json.h"

// A list of names for field_choice and field_allow_keys.
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { DOCUMENT_PLACE_SIZE = 320 };

typedef struct {
    const char *path;
    json_t *root;
    failure *error;
    bool failed;
    char place[DOCUMENT_PLACE_SIZE]; // Of the mistake, such as "nodes[3].scale".
    byte_span text;
    size_t flags;    // For jansson.
    lazy_json *lazy; // NULL when all of it is parsed.
} document;

typedef enum {
    DOCUMENT_TYPED,    // A repeated key is a mistake.
    DOCUMENT_EXPORTED, // It may be huge, so its long lists are parsed lazily.
    DOCUMENT_EMBEDDED, // The same within a GLB, which no editor can save again: stray bytes become
                       // U+FFFD.
} document_kind;

// A place in a document, which may hold nothing.
typedef struct {
    document *file;
    json_t *value; // NULL when absent.
    json_t *container;
    const char *key; // In `container`; NULL when that is a list.
    size_t index;
} json_field;

// Parses `raw`, which it borrows. Close the document whether or not this succeeds.
bool document_open(document *document, const char *path, byte_span raw, document_kind kind,
                   failure *error);
void document_close(document *document);
json_field document_root(document *document);

// Gives back the memory of entries of the top-level lists. Any field or text that was taken from
// within such an entry is then invalid.
void document_release(document *document);

// Lets a document that has failed be read on. Returns its error without the file's name, which
// lasts until the next.
const char *document_forgive(document *document);

// Blames this place, unless the document has already failed. Returns false.
bool field_fail(json_field at, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Whether the document is still free of mistakes.
static inline bool field_ok(json_field at) {
    return !at.file->failed;
}

json_field field_get(json_field object, const char *key);
json_field field_require(json_field object, const char *key);
size_t field_count(json_field array); // 0 when absent.
json_field field_at(json_field array, size_t index);

// The value of `reference` as an index into the top-level list `list_key`, and the entry there.
size_t field_index(json_field reference, const char *list_key);
json_field field_follow(json_field reference, const char *list_key);

double field_number(json_field at, double fallback, double low, double high);
size_t field_whole(json_field at, size_t fallback, size_t low, size_t high);
bool field_flag(json_field at, bool fallback);
const char *field_text(json_field at, const char *fallback); // Borrowed from the document.

// A list of exactly `count` numbers, each within `limit` of zero. If absent, `numbers` is kept.
void field_numbers(json_field at, double *numbers, size_t count, double limit);

// Which of `names` (ending in NULL) the text is, in any case.
int field_choice(json_field at, const char *const *names, int fallback);

// Whether a key holds a note: it starts with "_", "$" or "//".
bool document_is_note(const char *key);

// Refuses any key but `names` (ending in NULL) and notes.
void field_allow_keys(json_field object, const char *const *names);
