// `holdfast token` and `holdfast invite`, which print what lets someone into a room.
#pragma once

#include "base/flags.h"

// Each takes the arguments after the command's name.
bool mint_token(int count, char **arguments, failure *error);
bool mint_invite(int count, char **arguments, failure *error);

void mint_print_help(FILE *out);
