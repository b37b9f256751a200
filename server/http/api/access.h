// Who may use the API. Each function that returns false has given the API request a fault.
#pragma once

#include "server/http/api/api_request.h"
#include "server/http/router.h"

// Whether the connection is to be served, and the request comes from no other site's page.
bool access_check_source(http_caller caller, api_request *request);

// With a secret: whether it has an instructor's token for `room`, or if that is empty for any. The
// API request learns the token's subject, and which rooms it may list.
bool access_check_token(http_caller caller, const char *room, api_request *request);
