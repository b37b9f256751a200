// /api/scenes, and the API's own description.

#include "base/embedded.h"
#include "server/http/api/handlers.h"
#include "server/http/api/to_json.h"

extern const embedded_file embedded_openapi[]; // docs/openapi.json, by server/rules.mk.

void api_get_specification(const api_request *request, http_response *response) {
    (void)request;
    if (embedded_openapi->path)
        buffer_append(&response->body, embedded_openapi->bytes, embedded_openapi->size);
    else
        fault_set(&response->fault, ERROR_NOT_FOUND,
                  "this server was built without docs/openapi.json");
}

void api_list_scenes(const api_request *request, http_response *response) {
    json_write_answer(scenes_to_json(request->rooms->scenes), &response->body);
}
