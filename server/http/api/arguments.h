// Turns the query and the body of a request into an API request. Each function that returns false
// has given the API request a fault.
//
// Unlike the wire protocol it refuses names that it does not know, since a misspelt filter or key
// would otherwise pass for success.
#pragma once

#include "server/http/api/route.h"

// Sets what the path says, and the defaults.
void request_begin(api_request *request, const route_match *match);

// `argument` is one NAME=VALUE of the query, decoded. It is cut in two.
bool request_read_argument(api_request *request, const route_match *match, char *argument);

// No body is the same as {}.
bool request_read_body(api_request *request, const route_match *match, const byte_buffer *body,
                       const catalog *scenes, plain_decoder *decoder);
