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

// A flag that is unknown, or that is known and lacks its value.
typedef struct {
    const char *flag; // NULL if all is well.
    int length;       // Up to any "=", after which may come a secret.
    bool known;
} flag_misuse;

// Fills in a setting for each row, and gathers the other arguments at the start of their array. An
// argument wins over a variable, and an empty variable counts as unset.
flag_misuse flags_parse(const flag_row *rows, size_t row_count, int count, char **arguments,
                        flag_setting *given, size_t *operand_count);

// The same with the messages of the `holdfast` command, which also refuses an empty value.
bool flags_read(const flag_row *rows, size_t row_count, int count, char **arguments,
                flag_setting *given, size_t *operand_count, failure *error);

// Whether `text` is a whole number from `low` to `high`.
bool flags_is_number(const char *text, unsigned low, unsigned high, unsigned *out);

// Each leaves `out` alone if the option was not given.
bool flags_number(flag_setting given, unsigned low, unsigned high, unsigned *out, failure *error);
bool flags_switch(flag_setting given, bool *out, failure *error);

void flags_print_help(const flag_row *rows, size_t row_count, FILE *out);
