// /api/rooms/NAME/users

#include "server/http/api/arguments.h"
#include "server/http/api/to_json.h"

void api_move_user(const api_request *request, http_response *response) {
    command_report report;
    if (!api_run_command(request, ACTION_MOVE_USER, &report, &response->fault))
        return;
    json_write_answer(user_to_json(&report.about, report.about.users), &response->body);
    report_free(&report.about);
}

void api_remove_user(const api_request *request, http_response *response) {
    api_run_command(request, ACTION_REMOVE_USER, &(command_report){0}, &response->fault);
}
