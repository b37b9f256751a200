// /api/rooms/NAME/events: a room's event log as JSON, as CSV, and as the names that are in it.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/comma_list.h"
#include "server/http/api/arguments.h"
#include "server/http/api/csv.h"
#include "server/http/api/to_json.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// ---- Filters

static bool is_kind(const char *name) {
    for (event_kind kind = 0; names_event_kind(kind); kind++)
        if (strcmp(name, names_event_kind(kind)) == 0)
            return true;
    return comma_list_have(
        "join, leave, recording_started, recording_stopped, scene_changed, orphaned, restored",
        name);
}

// Each `kind` is a list, and adds to any earlier one.
static bool read_kinds(const api_request *request, event_query *query, plain_fault *fault) {
    for (const char *value = NULL; !fault->code && (value = query_next(request, "kind", value));) {
        char *copy = memory_format("%s", value);
        for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
            size_t used = strlen(query->kinds);
            if (!is_kind(name))
                fault_set(fault, ERROR_INVALID, "`kind` has \"%s\", which no event is", name);
            else if (!comma_list_have(query->kinds, name))
                snprintf(query->kinds + used, sizeof query->kinds - used, "%s,", name);
        }
        free(copy);
    }
    return !fault->code;
}

static bool read_name(const api_request *request, const char *name, char out[PROTO_MAX_NAME + 1],
                      plain_fault *fault) {
    const char *value = query_text(request, name);
    if (value && (!*value || strlen(value) > PROTO_MAX_NAME))
        return fault_set(fault, ERROR_INVALID, "`%s` must have from 1 to %d bytes", name,
                         PROTO_MAX_NAME);
    snprintf(out, PROTO_MAX_NAME + 1, "%s", value ? value : "");
    return true;
}

static bool read_date(const api_request *request, const char *name, int64_t *out,
                      plain_fault *fault) {
    const char *value = query_text(request, name);
    return !value || date_parse(value, out) ||
           fault_set(fault, ERROR_INVALID,
                     "`%s` must be a date in UTC, such as 2026-03-02T09:14:07Z", name);
}

// Reads the filters, and sees that the room exists and that its log is up to date.
static bool begin(const api_request *request, event_query *query, plain_fault *fault) {
    int64_t user = 0, object = 0;
    *query = (event_query){.has_until = query_text(request, "until")};
    bool valid = query_whole(request, "after", 0, PROTO_MAX_TICK, &query->after, fault) &&
                 query_limit(request, &query->limit, fault) && read_kinds(request, query, fault) &&
                 query_whole(request, "user", 1, UINT32_MAX, &user, fault) &&
                 query_whole(request, "object", 1, UINT32_MAX, &object, fault) &&
                 read_name(request, "person", query->person, fault) &&
                 read_name(request, "subject", query->subject, fault) &&
                 read_name(request, "object_name", query->object_name, fault) &&
                 read_date(request, "since", &query->since, fault) &&
                 read_date(request, "until", &query->until, fault);
    query->user = (user_id)user;
    query->object = (object_id)object;
    return valid && rooms_read(request->rooms, request->path.room, NULL, fault);
}

static bool read_page(const api_request *request, const event_query *query,
                      void (*take)(const logged_event *, void *), void *context, event_page *page,
                      plain_fault *fault) {
    storage *storage = request->rooms->storage;
    return storage->read_events(
        storage, &(event_search){request->path.room, query, take, context, page}, fault);
}

// ---- JSON

static void add_json(const logged_event *event, void *events) {
    memory_require(json_array_append_new(events, event_to_json(event)) == 0);
}

void api_list_events(const api_request *request, http_response *response) {
    event_query query;
    event_page page;
    json_t *events = json_array();
    if (begin(request, &query, &response->fault) &&
        read_page(request, &query, add_json, events, &page, &response->fault))
        json_write_answer(json_pack("{sO sI sb}", "events", events, "next", (json_int_t)page.next,
                                    "more", page.more),
                          &response->body);
    json_decref(events);
}

// ---- CSV

static void add_row(const logged_event *event, void *out) {
    csv_write_row(out, event);
}

// An export ends with the event that was the newest when it began.
void api_export_events(const api_request *request, http_response *response) {
    event_query query;
    if (!begin(request, &query, &response->fault))
        return;
    response->content_type = "text/csv; charset=utf-8";
    http_add_header(response, "Content-Disposition: attachment; filename=\"%s-events.csv\"",
                    request->path.room);
    csv_write_heading(&response->body);
    event_page page;
    while (read_page(request, &query, add_row, &response->body, &page, &response->fault) &&
           page.more && response->flush(response)) {
        query.after = page.next;
        query.through = query.through ? query.through : page.newest;
    }
}

// ---- Who and what the log tells of, each once: the choices for a filter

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
        memory_require(!json_object_set_new_nocheck(people, key, person_to_json(name, subject)));
    free(key);
}

static void add_names(const logged_event *event, void *context) {
    name_sets *sets = context;
    add_person(sets->people, event->texts[FIELD_USER_NAME], event->texts[FIELD_SUBJECT]);
    add_person(sets->people, event->texts[FIELD_BY_NAME], event->texts[FIELD_BY_SUBJECT]);
    const char *object = event->texts[FIELD_OBJECT_NAME];
    if (logged_event_has(event, FIELD_OBJECT_NAME) && !json_object_get(sets->objects, object))
        memory_require(!json_object_set_new_nocheck(sets->objects, object, name_to_json(object)));
}

static json_t *members_of(json_t *set) {
    json_t *members = json_array();
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        memory_require(!json_array_append(members, json_object_iter_value(at)));
    return members;
}

void api_list_event_names(const api_request *request, http_response *response) {
    event_query query;
    if (!begin(request, &query, &response->fault))
        return;
    query.limit = SIZE_MAX;
    name_sets sets = {json_object(), json_object()};
    event_page page;
    if (read_page(request, &query, add_names, &sets, &page, &response->fault))
        json_write_answer(json_pack("{so so sI}", "people", members_of(sets.people), "objects",
                                    members_of(sets.objects), "next", (json_int_t)page.next),
                          &response->body);
    json_decref(sets.people);
    json_decref(sets.objects);
}
