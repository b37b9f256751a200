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
    unsigned strokers, checked; // Per cent of the users.
    unsigned seed;
    bool json, plain;
} load_options;

// Returns whether to run. If not, it has printed the help, the version or what is wrong, and sets
// the exit `status`. `options` points into `argv` and the environment afterwards.
bool options_parse(int argc, char **argv, load_options *options, int *status);
