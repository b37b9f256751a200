#include "scene/import/lazy_json.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/list.h"
#include "scene/import/skim.h"
#include "scene/progress.h"

// The fuzzers lower it, or their small files would never be shelved.
#ifndef LEAST_LIST_BYTES
#define LEAST_LIST_BYTES (1 << 20)
#endif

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
    size_t flags;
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
    if (skim_take(from, '[') && find_entries(from, &found) &&
        from->at - start >= LEAST_LIST_BYTES && store->list_count < MAX_LISTS)
        return shelve(store, found);
    free(found.entries);
    from->at = start;
    return skim_value(from);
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
