// /api/rooms, and /api/rooms/NAME.

#include "server/http/api/arguments.h"
#include "server/http/api/to_json.h"

static void answer_room(const api_request *request, report *report, http_response *response) {
    json_write_answer(room_to_json(request->path.room, report), &response->body);
    report_free(report);
}

void api_list_rooms(const api_request *request, http_response *response) {
    const char *after = query_text(request, "after");
    if (after && !names_valid_room(after)) {
        fault_set(&response->fault, ERROR_INVALID, "`after` must be a room's name");
        return;
    }
    size_t limit;
    list rooms = LIST_OF(listed_room);
    // One more than the limit tells whether there are more.
    if (query_limit(request, &limit, &response->fault) &&
        rooms_list(request->rooms, after ? after : "", request->caller.only_room, limit + 1, &rooms,
                   &response->fault))
        json_write_answer(rooms_to_json(rooms.items, rooms.count, limit), &response->body);
    list_free(&rooms);
}

void api_get_room(const api_request *request, http_response *response) {
    report report;
    if (rooms_read(request->rooms, request->path.room, &report, &response->fault))
        answer_room(request, &report, response);
}

void api_create_room(const api_request *request, http_response *response) {
    const char *scene = reader_text(&request->body, "scene", OPTIONAL, PROTO_MAX_NAME);
    if (scene && (!*scene || !catalog_name(request->rooms->scenes, scene)))
        reader_fail(&request->body, ERROR_UNKNOWN_SCENE, "scene", "is none of this server's: %s",
                    scene);
    report report;
    if (body_is_valid(request, &response->fault) &&
        rooms_create(request->rooms, request->path.room, scene ? scene : "", &response->created,
                     &report, &response->fault))
        answer_room(request, &report, response);
}

void api_delete_room(const api_request *request, http_response *response) {
    rooms_delete(request->rooms, request->path.room, request->caller.subject, &response->fault);
}

void api_reset_room(const api_request *request, http_response *response) {
    command_report report;
    if (api_run_command(request, ACTION_RESET, &report, &response->fault))
        answer_room(request, &report.about, response);
}

void api_switch_layer(const api_request *request, http_response *response) {
    command_report report;
    if (api_run_command(request, ACTION_LAYER, &report, &response->fault))
        answer_room(request, &report.about, response);
}
