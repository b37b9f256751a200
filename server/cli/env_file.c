#include "server/cli/env_file.h"

#include <stdlib.h>
#include <string.h>

#include "scene/import/file.h"
#include "server/runtime/memory.h"

#define BLANKS " \t"
#define LINE_ENDS "\r\n"
#define OURS "HOLDFAST_"

// Each copies from `at` to `*out` without the quoting, and returns where it stopped.
static const char *read_quoted(const char *at, char **out) {
    char quote = *at++;
    for (; *at && *at != quote; at++) {
        bool escaped = quote == '"' && *at == '\\' && at[1] && strchr("\"\\`$\n", at[1]);
        at += escaped;
        if (!escaped || *at != '\n')
            *(*out)++ = *at;
    }
    return at + (*at != '\0');
}

static const char *read_bare(const char *at, char **out) {
    char *next = *out;
    for (; *at && !strchr(LINE_ENDS, *at); at++) {
        bool escaped = *at == '\\';
        if (escaped && !*++at)
            break;
        if (!strchr(LINE_ENDS, *at))
            *next++ = *at;
        if (escaped || !strchr(BLANKS, *at)) // Blanks at the end are no part of it.
            *out = next;
    }
    return at;
}

static const char *read_value(const char *at, char *value) {
    for (at += strspn(at, BLANKS); *at == '"' || *at == '\''; at += strspn(at, BLANKS))
        at = read_quoted(at, &value);
    at = read_bare(at, &value);
    *value = '\0';
    return at;
}

bool env_file_load(const char *path, failure *error) {
    byte_span contents;
    const char *cause = file_read((file_location){path, NULL}, &contents);
    if (cause)
        return failure_set(error, "cannot read %s: %s", path, cause);
    char *text = memory_format("%.*s", (int)contents.size, (const char *)contents.bytes);
    char *value = memory_zeroed(contents.size + 1, 1);
    for (const char *at = text; *(at += strspn(at, BLANKS LINE_ENDS));) {
        const char *start = at;
        at += strcspn(at, strchr("#;", *at) ? LINE_ENDS : LINE_ENDS "=");
        if (*at != '=')
            continue;
        char *name = memory_format("%.*s", (int)strcspn(start, BLANKS "="), start);
        at = read_value(at + 1, value);
        if (strncmp(name, OURS, strlen(OURS)) == 0)
            memory_require(setenv(name, value, true) == 0);
        free(name);
    }
    free(value);
    free(text);
    byte_span_free(&contents);
    return true;
}
