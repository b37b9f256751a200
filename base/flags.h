// Reads a command's flags, and the variables that stand for them, by a table.
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "base/failure.h"

enum { EXIT_USAGE = 2 }; // Bad usage or bad input.

typedef struct {
    const char *flag;
    const char *variable; // May be NULL.
    const char *value;    // Its name in the help; NULL for a switch.
    const char *help;     // NULL keeps it out of the help.
} flag_row;

// An option's text, or NULL; and the flag or variable that it came from.
typedef struct {
    const char *text, *source;
} flag_setting;

// Fills in a setting for each row, and gathers the other arguments at the start of their array. An
// argument wins over a variable, and an empty variable counts as unset.
bool flags_read(const flag_row *rows, size_t row_count, int count, char **arguments,
                flag_setting *given, size_t *operand_count, failure *error);

// Each leaves `out` alone if the option was not given.
bool flags_number(flag_setting given, unsigned low, unsigned high, unsigned *out, failure *error);
bool flags_switch(flag_setting given, bool *out, failure *error);

void flags_print_help(const flag_row *rows, size_t row_count, FILE *out);
