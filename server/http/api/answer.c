#include "server/http/api/answer.h"

#include "base/embedded.h"
#include "server/http/api/csv.h"
#include "server/http/api/describe.h"
#include "server/http/api/event_names.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

extern const embedded_file embedded_openapi[]; // docs/openapi.json, by server/rules.mk.

static void refuse_unreadable(api_request *request, const char *event, const failure *error) {
    LOG(LOG_ERROR, event, log_text("room", request->room), log_text("message", error->message));
    fault_set(&request->fault, ERROR_STORAGE,
              "what is stored of the room cannot be read; the server's log says why");
}

// A room that is asleep is restored here and thrown away, which costs its own thread nothing.
static bool report_record(api_request *request, const catalog *scenes) {
    room_state state = {0};
    failure error;
    bool read = saved_room_read(&request->record, scenes, (save_time){.date_offset = clock_date()},
                                &state, &error);
    if (read) {
        saved_room_drop_expired(&state, 0);
        request->seen = report_room(&state);
        reported_user *shown = request->seen.users;
        for (const room_member *member = state.users.first; member; member = member->next)
            (shown++)->connected = member->was_connected && request->awake_elsewhere;
    } else {
        refuse_unreadable(request, "room_unreadable", &error);
    }
    roster_free(&state.users);
    roster_free(&state.absent);
    world_free(state.world);
    return read;
}

static void add_json(const logged_event *entry, void *events) {
    memory_require(json_array_append_new(events, describe_entry(entry)) == 0);
}

static void write_events(api_request *request, event_source log) {
    json_t *events = json_array();
    event_page page;
    failure error;
    if (event_source_read(log, request->room, &request->query, (event_reader){add_json, events},
                          &page, &error))
        describe_write(json_pack("{sO sI sb}", "events", events, "next", (json_int_t)page.next,
                                 "more", page.more),
                       &request->body);
    else
        refuse_unreadable(request, "events_unreadable", &error);
    json_decref(events);
}

static void write_event_names(api_request *request, event_source log) {
    failure error;
    json_t *names = event_names_read(log, request->room, request->query.after, &error);
    if (names)
        describe_write(names, &request->body);
    else
        refuse_unreadable(request, "events_unreadable", &error);
}

static void add_row(const logged_event *entry, void *out) {
    csv_write_row(out, entry);
}

// An export ends with the event that was the newest when it began.
static void write_export(api_request *request, event_source log) {
    bool first = !request->more;
    if (first)
        csv_write_heading(&request->body);
    event_page page;
    failure error;
    if (!event_source_read(log, request->room, &request->query,
                           (event_reader){add_row, &request->body}, &page, &error)) {
        refuse_unreadable(request, "events_unreadable", &error);
        return;
    }
    request->more = page.more;
    request->query.after = page.next;
    request->query.through = first ? page.newest : request->query.through;
}

static void write_outcome(api_request *request) {
    const report *seen = &request->seen;
    if (request->commands->action == ACTION_RESET)
        describe_write(describe_room(request->room, seen), &request->body);
    else if (seen->object_count)
        describe_write(describe_object(seen, seen->objects), &request->body);
    else if (seen->user_count)
        describe_write(describe_user(seen, seen->users), &request->body);
}

static void write_specification(api_request *request) {
    if (embedded_openapi->path)
        buffer_append(&request->body, embedded_openapi->bytes, embedded_openapi->size);
    else
        fault_set(&request->fault, ERROR_NOT_FOUND,
                  "this server was built without docs/openapi.json");
}

void answer_write(api_request *request, const catalog *scenes, event_source log) {
    switch (request->kind) {
    case API_REQUEST_SPECIFICATION:
        write_specification(request);
        break;
    case API_REQUEST_SCENES:
        describe_write(describe_scenes(scenes), &request->body);
        break;
    case API_REQUEST_ROOMS:
        describe_write(describe_listing(&request->page), &request->body);
        break;
    case API_REQUEST_CREATE:
    case API_REQUEST_READ:
        if (!request->record.size || report_record(request, scenes))
            describe_write(describe_room(request->room, &request->seen), &request->body);
        break;
    case API_REQUEST_COMMAND:
        write_outcome(request);
        break;
    case API_REQUEST_EVENTS:
        write_events(request, log);
        break;
    case API_REQUEST_EVENT_NAMES:
        write_event_names(request, log);
        break;
    case API_REQUEST_EXPORT:
        write_export(request, log);
        break;
    case API_REQUEST_DELETE:
    case API_REQUEST_RECORDING:
        break;
    }
    memory_require(!request->body.failed);
}
