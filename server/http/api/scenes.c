// /api/scenes, and the API's own description.

#include "base/embedded.h"
#include "server/http/api/describe.h"
#include "server/http/api/handlers.h"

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
    describe_write(describe_scenes(request->rooms->scenes), &response->body);
}
