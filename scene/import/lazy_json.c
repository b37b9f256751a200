#include "scene/import/lazy_json.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "scene/progress.h"

// ---- The scanner
//
// Steps through JSON text, to find where values lie and to parse only those that are wanted.
// jansson reads a character at a time through a callback, which is half the time of a large load.
// So brackets, plain text and whole numbers are taken here, and jansson gets all that is subtler.

typedef struct {
    byte_span text; // UTF-8, borrowed.
    size_t at;
    size_t flags; // For jansson.
} json_scanner;

enum {
    MAX_DEPTH = 8,   // Anything deeper is left to jansson, which has its own limit.
    MAX_DIGITS = 15, // A double holds any such number exactly.
};

// Moves past white space, and gives what comes next; 0 at the end.
static int peek(json_scanner *from) {
    for (; from->at < from->text.size; from->at++) {
        int letter = from->text.bytes[from->at];
        if (letter != ' ' && letter != '\n' && letter != '\r' && letter != '\t')
            return letter;
    }
    return 0;
}

// Moves past white space, and then past `wanted` if that is next.
static bool scanner_take(json_scanner *from, char wanted) {
    bool found = peek(from) == wanted;
    from->at += found;
    return found;
}

// Whether only white space is left.
static bool scanner_done(json_scanner *from) {
    peek(from);
    return from->at == from->text.size;
}

// Moves to the comma, colon or bracket after a key or value, going only by quotes and brackets.
// Returns false if there was nothing to pass.
static bool scanner_past(json_scanner *from) {
    peek(from);
    const unsigned char *bytes = from->text.bytes;
    size_t start = from->at, end = start, size = from->text.size;
    for (size_t depth = 0; end < size; end++) {
        unsigned char letter = bytes[end];
        if (letter == '"') {
            while (++end < size && bytes[end] != '"')
                end += bytes[end] == '\\';
        } else if (letter == '[' || letter == '{') {
            depth++;
        } else if (letter == ']' || letter == '}') {
            if (depth-- == 0)
                break;
        } else if (depth == 0 && (letter == ',' || letter == ':')) {
            break;
        }
    }
    from->at = end < size ? end : size;
    return from->at > start;
}

// Takes text in quotes, if it has no escape or control character.
static bool take_plain_text(json_scanner *from, const char **text, size_t *length) {
    if (peek(from) != '"')
        return false;
    const unsigned char *bytes = from->text.bytes;
    size_t start = from->at + 1, end = start;
    while (end < from->text.size && bytes[end] >= ' ' && bytes[end] != '"' && bytes[end] != '\\')
        end++;
    if (end == from->text.size || bytes[end] != '"')
        return false;
    *text = (const char *)bytes + start;
    *length = end - start;
    from->at = end + 1;
    return true;
}

static json_t *read_leaf(json_scanner *from) {
    const char *text;
    size_t length;
    if (take_plain_text(from, &text, &length))
        return json_stringn_nocheck(text, length);
    text = (const char *)from->text.bytes + from->at;
    size_t start = from->at, digits = 0;
    if (!scanner_past(from))
        return NULL;
    length = from->at - start;
    double whole = 0;
    for (; digits < length && digits < MAX_DIGITS && isdigit((unsigned char)text[digits]); digits++)
        whole = 10 * whole + (text[digits] - '0');
    if (digits == length && (*text != '0' || length == 1))
        return json_real(whole);
    return json_loadb(text, length, from->flags | JSON_DECODE_ANY, NULL);
}

static json_t *kept_if(bool sound, json_t *value) {
    if (sound)
        return value;
    json_decref(value);
    return NULL;
}

// Parses an object, but has `read` take each of its values.
static json_t *scanner_object(json_scanner *from, json_t *(*read)(json_scanner *, void *),
                              void *context) {
    if (!scanner_take(from, '{'))
        return NULL;
    json_t *object = json_object();
    if (scanner_take(from, '}'))
        return object;
    bool sound;
    do {
        const char *key;
        size_t length;
        json_t *escaped = NULL;
        if (!take_plain_text(from, &key, &length)) {
            escaped = read_leaf(from);
            key = json_string_value(escaped);
            length = json_string_length(escaped);
        }
        sound = key && !memchr(key, 0, length) && scanner_take(from, ':') &&
                json_object_setn_new_nocheck(object, key, length, read(from, context)) == 0;
        json_decref(escaped);
    } while (sound && scanner_take(from, ','));
    return kept_if(sound && scanner_take(from, '}'), object);
}

static json_t *read_nested(json_scanner *from, void *outer_depth) {
    int depth = *(const int *)outer_depth + 1;
    if (depth <= MAX_DEPTH && peek(from) == '{')
        return scanner_object(from, read_nested, &depth);
    if (depth > MAX_DEPTH || !scanner_take(from, '['))
        return read_leaf(from);
    json_t *array = json_array();
    if (scanner_take(from, ']'))
        return array;
    bool sound;
    do
        sound = json_array_append_new(array, read_nested(from, &depth)) == 0;
    while (sound && scanner_take(from, ','));
    return kept_if(sound && scanner_take(from, ']'), array);
}

// Parses the next value, just as jansson would. NULL if it is not valid.
static json_t *scanner_value(json_scanner *from) {
    return read_nested(from, &(int){0});
}

// ---- Lazy lists

enum {
    MAX_LISTS = 16,
    // An entry that is wanted this often stays, so that sharing one never costs quadratic time.
    MAX_FETCHES = 4,
};

typedef struct {
    uint32_t start, size;
    uint8_t fetches;
} lazy_entry;

typedef struct {
    json_t *array;
    list entries;
} lazy_list;

typedef struct {
    json_t *array;
    size_t index;
} fetched_entry;

struct lazy_json {
    byte_span text;
    size_t flags, least;
    lazy_list lists[MAX_LISTS];
    size_t list_count;
    list fetched; // Since the last release.
};

static json_t *parse(const lazy_json *lazy, lazy_entry span) {
    json_scanner from = {{lazy->text.bytes + span.start, span.size, NULL}, 0, lazy->flags};
    json_t *value = scanner_value(&from);
    return kept_if(scanner_done(&from), value);
}

static bool find_entries(json_scanner *from, lazy_list *found) {
    do {
        progress_report("scanning", from->at, from->text.size);
        size_t start = from->at;
        if (!scanner_past(from) ||
            !list_push(&found->entries,
                       &(lazy_entry){(uint32_t)start, (uint32_t)(from->at - start), 0}))
            return false;
    } while (scanner_take(from, ','));
    return scanner_take(from, ']');
}

static json_t *add_lazy_list(lazy_json *lazy, lazy_list found) {
    found.array = json_array();
    lazy->lists[lazy->list_count++] = found;
    for (size_t i = 0; i < found.entries.count; i++)
        if (json_array_append_new(found.array, json_null()) != 0)
            return NULL;
    return json_incref(found.array);
}

static json_t *read_member(json_scanner *from, void *context) {
    lazy_json *lazy = context;
    size_t start = from->at;
    lazy_list found = {.entries = LIST_OF(lazy_entry)};
    if (scanner_take(from, '[') && find_entries(from, &found) && from->at - start >= lazy->least &&
        lazy->list_count < MAX_LISTS)
        return add_lazy_list(lazy, found);
    list_free(&found.entries);
    from->at = start;
    return scanner_value(from);
}

lazy_json *lazy_json_open(byte_span text, size_t flags, size_t least, json_t **root) {
    *root = NULL;
    if (text.size < least || text.size > UINT32_MAX)
        return NULL;
    lazy_json *lazy = calloc(1, sizeof *lazy);
    if (!lazy)
        return NULL;
    *lazy = (lazy_json){
        .text = text, .flags = flags, .least = least, .fetched = LIST_OF(fetched_entry)};
    json_scanner from = {text, 0, flags};
    *root = scanner_object(&from, read_member, lazy);
    if (*root && scanner_done(&from))
        return lazy;
    json_decref(*root);
    *root = NULL;
    lazy_json_close(lazy);
    return NULL;
}

bool lazy_json_fetch(lazy_json *lazy, json_t *array, size_t index) {
    lazy_list *from = lazy->lists;
    while (from < lazy->lists + lazy->list_count && from->array != array)
        from++;
    if (from == lazy->lists + lazy->list_count || !json_is_null(json_array_get(array, index)))
        return true;
    lazy_entry *wanted = (lazy_entry *)from->entries.items + index;
    if (wanted->fetches == MAX_FETCHES) // It stayed, so it is null in the file.
        return true;
    if (++wanted->fetches < MAX_FETCHES) // Without the memory to note it, it just stays.
        list_push(&lazy->fetched, &(fetched_entry){array, index});
    return json_array_set_new(array, index, parse(lazy, *wanted)) == 0;
}

void lazy_json_release(lazy_json *lazy) {
    const fetched_entry *fetched = lazy->fetched.items;
    for (size_t i = 0; i < lazy->fetched.count; i++)
        json_array_set_new(fetched[i].array, fetched[i].index, json_null());
    lazy->fetched.count = 0;
}

void lazy_json_close(lazy_json *lazy) {
    if (!lazy)
        return;
    for (size_t i = 0; i < lazy->list_count; i++) {
        json_decref(lazy->lists[i].array);
        list_free(&lazy->lists[i].entries);
    }
    list_free(&lazy->fetched);
    free(lazy);
}
