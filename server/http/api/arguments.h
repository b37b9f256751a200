// Reads the query and the body of a request to the API. Each function that returns false has set
// the fault.
//
// Unlike the wire protocol it refuses names that it does not know, since a misspelt filter or key
// would otherwise pass for success.
#pragma once

#include "server/http/api/handlers.h"

// ---- Before the handler. `known` is names between commas, or NULL.

bool arguments_check_query(const api_request *request, const char *known, plain_fault *fault);

// Opens `request->body` on JSON, of which none is the same as {}. `packed` must outlive that.
bool arguments_open_body(api_request *request, const byte_buffer *json, const char *known,
                         byte_buffer *packed, plain_fault *fault);

// ---- For handlers. A parameter that is absent leaves `out` alone, and of several the last counts.

// The parameter's next value after `previous`, which starts as NULL; or NULL.
const char *query_next(const api_request *request, const char *name, const char *previous);

// The last value, or NULL.
const char *query_text(const api_request *request, const char *name);

bool query_whole(const api_request *request, const char *name, int64_t least, int64_t most,
                 int64_t *out, plain_fault *fault);

// `true` or `1`, `false` or `0`; with no value it is true.
bool query_switch(const api_request *request, const char *name, bool *out, plain_fault *fault);

// `limit`, whose default is the most that it may be.
bool query_limit(const api_request *request, size_t *out, plain_fault *fault);

// Whether all that has been read of the body was in order.
bool body_is_valid(const api_request *request, plain_fault *fault);

// The body as a command, about the user or the object in the path.
bool body_command(const api_request *request, proto_action action, proto_command *command,
                  plain_fault *fault);

// The same, and has the room in the path run it.
bool api_run_command(const api_request *request, proto_action action, command_report *report,
                     plain_fault *fault);
