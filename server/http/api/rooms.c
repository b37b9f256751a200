// /api/rooms, and /api/rooms/NAME.

#include "server/http/api/arguments.h"
#include "server/http/api/to_json.h"
#include "server/runtime/clock.h"

static void answer_room(const api_request *request, report *report, http_response *response) {
    double since = clock_read(CLOCK_THREAD_CPUTIME_ID);
    json_write_answer(room_to_json(request->path.room, report), &response->body);
    report_free(report);
    rooms_charge(request->rooms, request->path.room, since);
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

static const char *read_scene(const api_request *request, key_need need) {
    const char *scene = reader_text(&request->body, "scene", need, PROTO_MAX_NAME);
    if (scene && (!*scene || !catalog_name(request->rooms->scenes, scene)))
        reader_fail(&request->body, ERROR_UNKNOWN_SCENE, "scene", "is none of this server's: %s",
                    scene);
    return scene;
}

void api_create_room(const api_request *request, http_response *response) {
    const char *scene = read_scene(request, OPTIONAL);
    report report;
    if (body_is_valid(request, &response->fault) &&
        rooms_create(request->rooms, request->path.room, scene ? scene : "", &response->created,
                     &report, &response->fault))
        answer_room(request, &report, response);
}

void api_update_room(const api_request *request, http_response *response) {
    const char *scene = read_scene(request, REQUIRED);
    report report;
    if (body_is_valid(request, &response->fault) &&
        rooms_change_scene(request->rooms, request->path.room, request->caller.subject, scene,
                           &report, &response->fault))
        answer_room(request, &report, response);
}

// A room that cannot be read is left out: it says so itself when it is asked for.
json_t *api_scene_orphans(const api_request *request, const served_scene *served) {
    json_t *found = json_array();
    list rooms = LIST_OF(listed_room);
    rooms_list(request->rooms, "", "", LIMIT_STORED_ROOMS, &rooms, &(plain_fault){0});
    const listed_room *all = rooms.items;
    for (size_t i = 0, tried = 0; i < rooms.count && tried < LIMIT_ORPHAN_ROOMS; i++) {
        if (strcmp(all[i].scene, served->name) != 0)
            continue;
        tried++;
        list orphans;
        if (rooms_find_orphans(request->rooms, all[i].name, served, &orphans, &(plain_fault){0}) &&
            orphans.count)
            json_array_append_new(found, room_orphans_to_json(all[i].name, &orphans));
        orphans_free_list(&orphans);
    }
    list_free(&rooms);
    return found;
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
