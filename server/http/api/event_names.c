#include "server/http/api/event_names.h"

#include <stdlib.h>
#include <string.h>

#include "server/http/api/describe.h"
#include "server/runtime/memory.h"

// Each map is a set, which keeps the order in which its members came.
typedef struct {
    json_t *people, *objects;
} name_sets;

static void add_person(json_t *people, const char *name, const char *subject) {
    name = name ? name : "";
    subject = subject ? subject : "";
    if (!*name && !*subject)
        return;
    char *key = memory_format("%zu %s%s", strlen(name), name, subject);
    if (!json_object_get(people, key))
        memory_require(!json_object_set_new_nocheck(people, key, describe_person(name, subject)));
    free(key);
}

static void add_entry(const logged_event *entry, void *context) {
    name_sets *sets = context;
    add_person(sets->people, entry->texts[FIELD_USER_NAME], entry->texts[FIELD_SUBJECT]);
    add_person(sets->people, entry->texts[FIELD_BY_NAME], entry->texts[FIELD_BY_SUBJECT]);
    const char *object = entry->texts[FIELD_OBJECT_NAME];
    if (logged_event_has(entry, FIELD_OBJECT_NAME) && !json_object_get(sets->objects, object))
        memory_require(!json_object_set_new_nocheck(sets->objects, object, describe_named(object)));
}

static json_t *members_of(json_t *set) {
    json_t *members = json_array();
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        memory_require(!json_array_append(members, json_object_iter_value(at)));
    return members;
}

json_t *event_names_read(event_source log, const char *room, int64_t after, failure *error) {
    name_sets sets = {json_object(), json_object()};
    event_page page;
    json_t *names = NULL;
    if (event_source_read(log, room, &(event_query){.after = after, .limit = SIZE_MAX},
                          (event_reader){add_entry, &sets}, &page, error))
        names = json_pack("{so so sI}", "people", members_of(sets.people), "objects",
                          members_of(sets.objects), "next", (json_int_t)page.next);
    json_decref(sets.people);
    json_decref(sets.objects);
    return names;
}
