#include "scene/import/shelf.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "scene/array.h"
#include "scene/progress.h"

enum {
    MAX_LISTS = 16,
    LEAST_LIST_BYTES = 1 << 20,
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
    size_t flags;
    shelved_list lists[MAX_LISTS];
    size_t list_count;
    loan *loans;
    size_t loan_count, loan_capacity;
};

// Moves past white space, and gives what comes next; 0 at the end.
static int peek(blob text, size_t *at) {
    while (*at < text.size && text.bytes[*at] && strchr(" \t\r\n", text.bytes[*at]))
        ++*at;
    return *at < text.size ? text.bytes[*at] : 0;
}

static bool take(blob text, size_t *at, char wanted) {
    bool found = peek(text, at) == wanted;
    *at += found;
    return found;
}

// Moves to the comma, colon or bracket that ends the key or value at `*at`.
static entry skip_value(blob text, size_t *at) {
    peek(text, at);
    size_t start = *at, end = start;
    for (size_t depth = 0; end < text.size; end++) {
        unsigned char letter = text.bytes[end];
        if (letter == '"') {
            while (++end < text.size && text.bytes[end] != '"')
                end += text.bytes[end] == '\\';
        } else if (letter == '[' || letter == '{') {
            depth++;
        } else if (letter == ']' || letter == '}') {
            if (depth-- == 0)
                break;
        } else if (depth == 0 && (letter == ',' || letter == ':')) {
            break;
        }
    }
    *at = end < text.size ? end : text.size;
    return (entry){(uint32_t)start, (uint32_t)(*at - start), 0};
}

static json_t *parse(const shelf *store, entry span) {
    return json_loadb((const char *)store->text.bytes + span.start, span.size,
                      store->flags | JSON_DECODE_ANY, NULL);
}

static bool find_entries(blob text, size_t *at, shelved_list *found) {
    if (take(text, at, ']'))
        return true;
    do {
        progress_report("scanning", *at, text.size);
        entry next = skip_value(text, at);
        if (next.size == 0 ||
            !array_reserve(&found->entries, &found->capacity, found->count + 1, sizeof next))
            return false;
        found->entries[found->count++] = next;
    } while (take(text, at, ','));
    return take(text, at, ']');
}

static json_t *shelve(shelf *store, shelved_list found) {
    found.list = json_array();
    store->lists[store->list_count++] = found;
    for (size_t i = 0; i < found.count; i++)
        if (json_array_append_new(found.list, json_null()) != 0)
            return NULL;
    return json_incref(found.list);
}

static json_t *read_value(shelf *store, size_t *at) {
    size_t start = *at;
    if (!take(store->text, at, '['))
        return parse(store, skip_value(store->text, at));
    shelved_list found = {0};
    bool sound = find_entries(store->text, at, &found);
    if (sound && *at - start >= LEAST_LIST_BYTES && store->list_count < MAX_LISTS)
        return shelve(store, found);
    free(found.entries);
    return sound ? parse(store, (entry){(uint32_t)start, (uint32_t)(*at - start), 0}) : NULL;
}

static bool read_members(shelf *store, json_t *root) {
    size_t at = 0;
    bool read = take(store->text, &at, '{');
    for (bool more = read; more; more = read && take(store->text, &at, ',')) {
        json_t *key = parse(store, skip_value(store->text, &at));
        read = json_is_string(key) && take(store->text, &at, ':') &&
               json_object_setn_new(root, json_string_value(key), json_string_length(key),
                                    read_value(store, &at)) == 0;
        json_decref(key);
    }
    return read && take(store->text, &at, '}') && !peek(store->text, &at) && at == store->text.size;
}

shelf *shelf_open(blob text, size_t flags, json_t **root) {
    *root = NULL;
    if (text.size < LEAST_LIST_BYTES || text.size > UINT32_MAX)
        return NULL;
    shelf *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->text = text;
    store->flags = flags;
    *root = json_object();
    if (read_members(store, *root))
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
        array_reserve(&store->loans, &store->loan_capacity, store->loan_count + 1, sizeof(loan)))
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
