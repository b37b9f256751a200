// /api/rooms/NAME/objects

#include "server/http/api/arguments.h"
#include "server/http/api/to_json.h"

static void answer_object(report *report, http_response *response) {
    json_write_answer(object_to_json(report, report->objects), &response->body);
    report_free(report);
}

void api_spawn_object(const api_request *request, http_response *response) {
    command_report report;
    response->created = api_run_command(request, ACTION_SPAWN, &report, &response->fault);
    if (response->created)
        answer_object(&report.about, response);
}

void api_update_object(const api_request *request, http_response *response) {
    const map_reader *body = &request->body;
    plain_fault *fault = &response->fault;
    // The move comes first, because only that can be refused for an object that is there.
    proto_command commands[2];
    size_t count = 0;
    if (reader_has(body, "position") || reader_has(body, "rotation") || reader_has(body, "falls") ||
        reader_has(body, "value"))
        body_command(request, ACTION_MOVE, &commands[count++], fault);
    if (reader_has(body, "locked"))
        body_command(request, ACTION_LOCK, &commands[count++], fault);
    if (!count)
        reader_fail(body, ERROR_INVALID, "position", "or `value` or `locked` is needed");
    command_report report;
    if (body_is_valid(request, fault) &&
        rooms_command(request->rooms, request->path.room, request->caller.subject, commands, count,
                      &report, fault))
        answer_object(&report.about, response);
}

void api_remove_object(const api_request *request, http_response *response) {
    api_run_command(request, ACTION_REMOVE, &(command_report){0}, &response->fault);
}
