// Where Redis is, and how to log in to it.
#pragma once

#include "base/failure.h"

enum { REDIS_URL_HOST_BYTES = 256, REDIS_URL_WORD_BYTES = 1024 };

// With an empty host there is no cluster.
typedef struct {
    char host[REDIS_URL_HOST_BYTES];
    unsigned port, database;
    char user[REDIS_URL_WORD_BYTES], password[REDIS_URL_WORD_BYTES];
} redis_url;

// Reads redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. An error names `source`, and never quotes
// the URL, which may have the password in any part if it is miswritten.
bool redis_url_parse(const char *url, const char *source, redis_url *out, failure *error);
