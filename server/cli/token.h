// `holdfast token` and `holdfast invite`, which print what lets someone into a room.
#pragma once

#include "base/flags.h"

// Each takes the arguments after the command's name.
bool token_command(int count, char **arguments, failure *error);
bool invite_command(int count, char **arguments, failure *error);

void token_print_help(FILE *out);
