// Which web pages may open a WebSocket here and read the scenes: the server's own, and those that
// --origins lists.
#pragma once

#include "scene/failure.h"

// Checks a list such as "https://app.example, http://localhost:*" or "*". `source` names the
// option, for the error.
bool origins_check(const char *list, const char *source, failure *error);

// Whether a checked list has the value of an Origin header.
bool origins_listed(const char *list, const char *origin);

// Whether a page with this Origin came from `host`, the value of a Host header.
bool origins_match_host(const char *origin, const char *host);

// Whether the origin's name could have been pointed at this machine by whoever owns the name, which
// makes their page look like one of ours. An IP address, localhost and a certificate rule that out.
bool origins_may_be_rebound(const char *origin);
