#include "server/http/api/answer.h"

#include "base/embedded.h"
#include "server/http/api/csv.h"
#include "server/http/api/describe.h"
#include "server/http/api/event_names.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

extern const embedded_file embedded_openapi[]; // docs/openapi.json, by server/rules.mk.

static void refuse_unreadable(errand *job, const char *event, const failure *error) {
    LOG(LOG_ERROR, event, log_text("room", job->room), log_text("message", error->message));
    fault_set(&job->fault, ERROR_STORAGE,
              "what is stored of the room cannot be read; the server's log says why");
}

// A room that is asleep is restored here and thrown away, which costs its own thread nothing.
static bool report_record(errand *job, const catalog *scenes) {
    room_parts parts = {0};
    failure error;
    bool read =
        record_read(&job->record, scenes, (record_time){.epoch = clock_date()}, &parts, &error);
    if (read) {
        record_drop_expired(&parts, 0);
        job->seen = report_room(&parts);
        reported_user *shown = job->seen.users;
        for (const member *user = parts.users.first; user; user = user->next)
            (shown++)->connected = user->was_connected && job->awake_elsewhere;
    } else {
        refuse_unreadable(job, "room_unreadable", &error);
    }
    roster_free(&parts.users);
    roster_free(&parts.absent);
    world_free(parts.world);
    return read;
}

static void add_json(const log_entry *entry, void *events) {
    memory_require(json_array_append_new(events, describe_entry(entry)) == 0);
}

static void write_events(errand *job, entry_source log) {
    json_t *events = json_array();
    entry_page page;
    failure error;
    if (entry_source_read(log, job->room, &job->query, (entry_reader){add_json, events}, &page,
                          &error))
        describe_write(json_pack("{sO sI sb}", "events", events, "next", (json_int_t)page.next,
                                 "more", page.more),
                       &job->body);
    else
        refuse_unreadable(job, "events_unreadable", &error);
    json_decref(events);
}

static void write_event_names(errand *job, entry_source log) {
    failure error;
    json_t *names = event_names_read(log, job->room, job->query.after, &error);
    if (names)
        describe_write(names, &job->body);
    else
        refuse_unreadable(job, "events_unreadable", &error);
}

static void add_row(const log_entry *entry, void *out) {
    csv_write_row(out, entry);
}

// An export ends with the event that was the newest when it began.
static void write_export(errand *job, entry_source log) {
    bool first = !job->more;
    if (first)
        csv_write_heading(&job->body);
    entry_page page;
    failure error;
    if (!entry_source_read(log, job->room, &job->query, (entry_reader){add_row, &job->body}, &page,
                           &error)) {
        refuse_unreadable(job, "events_unreadable", &error);
        return;
    }
    job->more = page.more;
    job->query.after = page.next;
    job->query.through = first ? page.newest : job->query.through;
}

static void write_outcome(errand *job) {
    const report *seen = &job->seen;
    if (job->commands->action == ACTION_RESET)
        describe_write(describe_room(job->room, seen), &job->body);
    else if (seen->object_count)
        describe_write(describe_object(seen, seen->objects), &job->body);
    else if (seen->user_count)
        describe_write(describe_user(seen, seen->users), &job->body);
}

static void write_specification(errand *job) {
    if (embedded_openapi->path)
        buffer_append(&job->body, embedded_openapi->bytes, embedded_openapi->size);
    else
        fault_set(&job->fault, ERROR_NOT_FOUND, "this server was built without docs/openapi.json");
}

void answer_write(errand *job, const catalog *scenes, entry_source log) {
    switch (job->kind) {
    case ERRAND_SPECIFICATION:
        write_specification(job);
        break;
    case ERRAND_SCENES:
        describe_write(describe_scenes(scenes), &job->body);
        break;
    case ERRAND_ROOMS:
        describe_write(describe_listing(&job->page), &job->body);
        break;
    case ERRAND_CREATE:
    case ERRAND_READ:
        if (!job->record.size || report_record(job, scenes))
            describe_write(describe_room(job->room, &job->seen), &job->body);
        break;
    case ERRAND_COMMAND:
        write_outcome(job);
        break;
    case ERRAND_EVENTS:
        write_events(job, log);
        break;
    case ERRAND_EVENT_NAMES:
        write_event_names(job, log);
        break;
    case ERRAND_EXPORT:
        write_export(job, log);
        break;
    case ERRAND_DELETE:
    case ERRAND_RECORDING:
        break;
    }
    memory_require(!job->body.failed);
}
