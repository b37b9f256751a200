#include "scene/import/lazy_json.h"

#include <ctype.h>
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "scene/import/file.h"
#include "scene/progress.h"

// ---- The scanner
//
// Steps through JSON text, to find where values lie and to parse only those that are wanted.
// jansson reads a character at a time through a callback, which is half the time of a large load.
// So brackets, plain text and whole numbers are taken here, and jansson gets all that is subtler.

typedef struct {
    blob text; // UTF-8, borrowed.
    size_t at;
    size_t flags; // For jansson. They include JSON_DECODE_INT_AS_REAL, and allow repeated keys.
} skimmer;

enum {
    MAX_DEPTH = 8,   // Anything deeper is left to jansson, which has its own limit.
    MAX_DIGITS = 15, // A double holds any such number exactly.
};

// Moves past white space, and gives what comes next; 0 at the end.
static int peek(skimmer *from) {
    for (; from->at < from->text.size; from->at++) {
        int letter = from->text.bytes[from->at];
        if (letter != ' ' && letter != '\n' && letter != '\r' && letter != '\t')
            return letter;
    }
    return 0;
}

// Moves past white space, and then past `wanted` if that is next.
static bool skim_take(skimmer *from, char wanted) {
    bool found = peek(from) == wanted;
    from->at += found;
    return found;
}

// Whether only white space is left.
static bool skim_done(skimmer *from) {
    peek(from);
    return from->at == from->text.size;
}

// Moves to the comma, colon or bracket after a key or value, going only by quotes and brackets.
// Returns false if there was nothing to pass.
static bool skim_past(skimmer *from) {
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
static bool take_plain_text(skimmer *from, const char **text, size_t *length) {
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

static json_t *read_leaf(skimmer *from) {
    const char *text;
    size_t length;
    if (take_plain_text(from, &text, &length))
        return json_stringn_nocheck(text, length);
    text = (const char *)from->text.bytes + from->at;
    size_t start = from->at, digits = 0;
    if (!skim_past(from))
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
static json_t *skim_object(skimmer *from, json_t *(*read)(skimmer *, void *), void *context) {
    if (!skim_take(from, '{'))
        return NULL;
    json_t *object = json_object();
    if (skim_take(from, '}'))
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
        sound = key && !memchr(key, 0, length) && skim_take(from, ':') &&
                json_object_setn_new_nocheck(object, key, length, read(from, context)) == 0;
        json_decref(escaped);
    } while (sound && skim_take(from, ','));
    return kept_if(sound && skim_take(from, '}'), object);
}

static json_t *read_nested(skimmer *from, void *outer_depth) {
    int depth = *(const int *)outer_depth + 1;
    if (depth <= MAX_DEPTH && peek(from) == '{')
        return skim_object(from, read_nested, &depth);
    if (depth > MAX_DEPTH || !skim_take(from, '['))
        return read_leaf(from);
    json_t *list = json_array();
    if (skim_take(from, ']'))
        return list;
    bool sound;
    do
        sound = json_array_append_new(list, read_nested(from, &depth)) == 0;
    while (sound && skim_take(from, ','));
    return kept_if(sound && skim_take(from, ']'), list);
}

// Parses the next value, just as jansson would. NULL if it is not valid.
static json_t *skim_value(skimmer *from) {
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
} entry;

typedef struct {
    json_t *list;
    entry *entries;
    size_t count, capacity;
} shelved_list;

typedef struct {
    json_t *list;
    size_t index;
} loan;

struct shelf {
    blob text;
    size_t flags, least;
    shelved_list lists[MAX_LISTS];
    size_t list_count;
    loan *loans;
    size_t loan_count, loan_capacity;
};

static json_t *parse(const shelf *store, entry span) {
    skimmer from = {{store->text.bytes + span.start, span.size, NULL}, 0, store->flags};
    json_t *value = skim_value(&from);
    if (skim_done(&from))
        return value;
    json_decref(value);
    return NULL;
}

static bool find_entries(skimmer *from, shelved_list *found) {
    do {
        progress_report("scanning", from->at, from->text.size);
        size_t start = from->at;
        if (!skim_past(from) ||
            !list_reserve(&found->entries, &found->capacity, found->count + 1, sizeof(entry)))
            return false;
        found->entries[found->count++] = (entry){(uint32_t)start, (uint32_t)(from->at - start), 0};
    } while (skim_take(from, ','));
    return skim_take(from, ']');
}

static json_t *shelve(shelf *store, shelved_list found) {
    found.list = json_array();
    store->lists[store->list_count++] = found;
    for (size_t i = 0; i < found.count; i++)
        if (json_array_append_new(found.list, json_null()) != 0)
            return NULL;
    return json_incref(found.list);
}

static json_t *read_member(skimmer *from, void *context) {
    shelf *store = context;
    size_t start = from->at;
    shelved_list found = {0};
    if (skim_take(from, '[') && find_entries(from, &found) && from->at - start >= store->least &&
        store->list_count < MAX_LISTS)
        return shelve(store, found);
    free(found.entries);
    from->at = start;
    return skim_value(from);
}

shelf *shelf_open(blob text, size_t flags, size_t least, json_t **root) {
    *root = NULL;
    if (text.size < least || text.size > UINT32_MAX)
        return NULL;
    shelf *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->text = text;
    store->flags = flags;
    store->least = least;
    skimmer from = {text, 0, flags};
    *root = skim_object(&from, read_member, store);
    if (*root && skim_done(&from))
        return store;
    json_decref(*root);
    *root = NULL;
    shelf_close(store);
    return NULL;
}

bool shelf_fetch(shelf *store, json_t *list, size_t index) {
    shelved_list *from = store->lists;
    while (from < store->lists + store->list_count && from->list != list)
        from++;
    if (from == store->lists + store->list_count || !json_is_null(json_array_get(list, index)))
        return true;
    entry *wanted = &from->entries[index];
    if (wanted->fetches == MAX_FETCHES) // It stayed, so it is null in the file.
        return true;
    if (++wanted->fetches < MAX_FETCHES &&
        list_reserve(&store->loans, &store->loan_capacity, store->loan_count + 1, sizeof(loan)))
        store->loans[store->loan_count++] = (loan){list, index};
    return json_array_set_new(list, index, parse(store, *wanted)) == 0;
}

void shelf_put_back(shelf *store) {
    for (size_t i = 0; i < store->loan_count; i++)
        json_array_set_new(store->loans[i].list, store->loans[i].index, json_null());
    store->loan_count = 0;
}

void shelf_close(shelf *store) {
    if (!store)
        return;
    for (size_t i = 0; i < store->list_count; i++) {
        json_decref(store->lists[i].list);
        free(store->lists[i].entries);
    }
    free(store->loans);
    free(store);
}
