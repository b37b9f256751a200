// Who may use the API. Each function that returns false has set the fault.
#pragma once

#include "server/http/api/handlers.h"
#include "server/http/router.h"

// Whether the connection is to be served, and the request comes from no other site's page.
bool access_check_source(http_caller caller, plain_fault *fault);

// With a secret: whether it has an instructor's token for `room`, or if that is empty for any.
bool access_check_token(http_caller caller, const char *room, api_caller *bearer,
                        plain_fault *fault);
