// The command line of holdfast-load.
#pragma once

#include <stdbool.h>

#include "proto/messages.h"

typedef struct {
    const char *url;     // As given.
    char host[256];      // Without the brackets of an IPv6 address.
    char authority[272]; // Host and port, for the Host header.
    char prefix[256];    // What the URL has before /rooms/, with no trailing slash.
    char room[PROTO_MAX_ROOM_NAME + 1];
    unsigned port;
    const char *scene; // NULL for the server's first.
    const char *token; // NULL for none.
    unsigned clients, rooms;
    double seconds, warm_up, timeout;
    unsigned strokers; // Per cent of the users.
    unsigned seed;
    bool json, plain;
} load_options;

typedef enum {
    OPTIONS_RUN,
    OPTIONS_ANSWERED, // --help or --version was printed.
    OPTIONS_BAD,      // The cause was printed.
} options_outcome;

// `options` points into `argv` and the environment afterwards.
options_outcome options_parse(int argc, char **argv, load_options *options);
