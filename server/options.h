// The options of `holdfast serve`, from its arguments and from HOLDFAST_* variables.
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "scene/failure.h"

enum { EXIT_USAGE = 2 }; // Bad usage or bad input.

// Its strings point into the arguments and the environment.
typedef struct {
    const char *host;
    unsigned port, threads, tick_rate, send_rate;
    unsigned client_rate; // Kilobits a second; 0 is no limit.
    bool open;
    char *const *scenes;
    size_t scene_count;
} serve_options;

// Reads the arguments after `serve`, and gathers the scenes at the start of their array. An
// argument wins over a variable, and an empty variable counts as unset.
bool options_parse(int count, char **arguments, serve_options *options, failure *error);

void options_print_help(FILE *out);
