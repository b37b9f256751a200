// /api/rooms/NAME/users

#include "server/http/api/arguments.h"
#include "server/http/api/describe.h"

void api_move_user(const api_request *request, http_response *response) {
    command_report report;
    if (!api_run_command(request, ACTION_MOVE_USER, &report, &response->fault))
        return;
    describe_write(describe_user(&report.about, report.about.users), &response->body);
    report_free(&report.about);
}

void api_remove_user(const api_request *request, http_response *response) {
    api_run_command(request, ACTION_REMOVE_USER, &(command_report){0}, &response->fault);
}
