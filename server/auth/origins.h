// Which web pages may open a WebSocket here, read the scenes and frame the web client: the
// server's own, and those that --origins lists.
#pragma once

#include "base/failure.h"

// Checks a list such as "https://app.example, http://localhost:*" or "*". `source` names the
// option, for the error.
bool origins_check(const char *list, const char *source, failure *error);

// Whether a checked list has the value of an Origin header.
bool origins_listed(const char *list, const char *origin);

// Whether a page with this Origin came from `host`, the value of a Host header.
bool origins_match_host(const char *origin, const char *host);

// Whether the origin has an IP address, localhost or `own_name`. Whoever owns any other name could
// have pointed it at this machine, which makes their page look like one of ours.
bool origins_name_this_machine(const char *origin, const char *own_name);

// The value of frame-ancestors that lets only our own pages, and those of a checked list, frame
// ours. The caller frees it.
char *origins_frame_ancestors(const char *list);
