// Where Redis is, and how to log in to it.
#pragma once

#include "base/failure.h"

enum { LOCATOR_HOST_BYTES = 256, LOCATOR_WORD_BYTES = 1024 };

// With an empty host there is no cluster.
typedef struct {
    char host[LOCATOR_HOST_BYTES];
    unsigned port, database;
    char user[LOCATOR_WORD_BYTES], password[LOCATOR_WORD_BYTES];
} locator;

// Reads redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. An error names `source`, and never quotes
// the URL, which may have the password in any part if it is miswritten.
bool locator_parse(const char *url, const char *source, locator *out, failure *error);
