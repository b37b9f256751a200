#include "base/flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HELP_COLUMN = 26 };

void flags_print_help(const flag_row *rows, size_t row_count, FILE *out) {
    for (const flag_row *row = rows; row < rows + row_count; row++) {
        if (!row->help)
            continue;
        int width = fprintf(out, "  %s %s", row->flag, row->value ? row->value : "");
        fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", row->help);
    }
}

static const flag_row *find_flag(const flag_row *rows, size_t row_count, const char *argument,
                                 size_t length) {
    for (const flag_row *row = rows; row < rows + row_count; row++)
        if (strlen(row->flag) == length && strncmp(row->flag, argument, length) == 0)
            return row;
    return NULL;
}

flag_misuse flags_parse(const flag_row *rows, size_t row_count, int count, char **arguments,
                        flag_setting *given, size_t *operand_count) {
    for (size_t i = 0; i < row_count; i++) {
        const char *text = rows[i].variable ? getenv(rows[i].variable) : NULL;
        given[i] = (flag_setting){text && *text ? text : NULL, rows[i].variable};
    }
    *operand_count = 0;
    bool only_operands = false;
    for (int i = 0; i < count; i++) {
        char *argument = arguments[i];
        if (only_operands || argument[0] != '-') {
            arguments[(*operand_count)++] = argument;
            continue;
        }
        only_operands = strcmp(argument, "--") == 0;
        if (only_operands)
            continue;
        int length = (int)strcspn(argument, "=");
        const flag_row *row = find_flag(rows, row_count, argument, length);
        const char *text = argument[length] ? argument + length + 1 : "1";
        if (row && row->value && !argument[length])
            text = ++i < count ? arguments[i] : NULL;
        if (!row || !text)
            return (flag_misuse){argument, length, row};
        given[row - rows] = (flag_setting){text, row->flag};
    }
    return (flag_misuse){0};
}

bool flags_read(const flag_row *rows, size_t row_count, int count, char **arguments,
                flag_setting *given, size_t *operand_count, failure *error) {
    flag_misuse misuse = flags_parse(rows, row_count, count, arguments, given, operand_count);
    if (misuse.flag && !misuse.known)
        return failure_set(error, "unknown option %.*s; see holdfast --help", misuse.length,
                           misuse.flag);
    for (size_t i = 0; i < row_count && !misuse.flag; i++)
        if (given[i].text && !*given[i].text)
            misuse.flag = rows[i].flag;
    return !misuse.flag || failure_set(error, "%s needs a value", misuse.flag);
}

bool flags_is_number(const char *text, unsigned low, unsigned high, unsigned *out) {
    char *end = NULL;
    unsigned long long number = strtoull(text, &end, 10);
    *out = (unsigned)number;
    return isdigit((unsigned char)*text) && !*end && number >= low && number <= high;
}

bool flags_number(flag_setting given, unsigned low, unsigned high, unsigned *out, failure *error) {
    return !given.text || flags_is_number(given.text, low, high, out) ||
           failure_set(error, "%s must be a whole number from %u to %u, not \"%s\"", given.source,
                       low, high, given.text);
}

bool flags_switch(flag_setting given, bool *out, failure *error) {
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    if (!given.text)
        return true;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(given.text, words[i]) == 0) {
            *out = i % 2;
            return true;
        }
    }
    return failure_set(error, "%s must be 1 or 0 (or true or false), not \"%s\"", given.source,
                       given.text);
}
