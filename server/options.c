#include "server/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/limits.h"
#include "server/usage.h"

typedef enum {
    OPTION_HOST,
    OPTION_PORT,
    OPTION_THREADS,
    OPTION_TICK_RATE,
    OPTION_SEND_RATE,
    OPTION_CLIENT_RATE,
    OPTION_OPEN,
    OPTION_SECRET,
    OPTION_SECRET_FILE,
    OPTION_TLS_CERT,
    OPTION_TLS_KEY,
    OPTION_DATA,
    OPTION_REDIS,
    OPTION_COUNT
} option_id;

typedef struct {
    const char *flag; // NULL if it must not show in a list of processes.
    const char *variable;
    const char *value; // Its name in the help; NULL for a switch.
    const char *help;
    const char *lacks; // What this version does not support, for an option that it refuses.
} option_row;

static const option_row rows[OPTION_COUNT] = {
    {"--host", "HOLDFAST_HOST", "HOST", "Address to listen on (127.0.0.1)", NULL},
    {"--port", "HOLDFAST_PORT", "PORT", "Port to listen on (7440; 0 picks a free one)", NULL},
    {"--threads", "HOLDFAST_THREADS", "N", "Room threads, and as many for I/O (half the cores)",
     NULL},
    {"--tick-rate", "HOLDFAST_TICK_RATE", "N", "Steps of each room a second (60)", NULL},
    {"--send-rate", "HOLDFAST_SEND_RATE", "N", "States to each client a second (30)", NULL},
    {"--client-rate", "HOLDFAST_CLIENT_RATE", "N",
     "Kilobits a second to each client (1000; 0 is no limit)", NULL},
    {"--open", "HOLDFAST_OPEN", NULL, "Allow a host that is not loopback; anyone may join", NULL},
    {NULL, "HOLDFAST_SECRET", "KEY", NULL, "secrets and tokens"},
    {"--secret-file", "HOLDFAST_SECRET_FILE", "FILE", NULL, "secrets and tokens"},
    {"--tls-cert", "HOLDFAST_TLS_CERT", "FILE", NULL, "TLS"},
    {"--tls-key", "HOLDFAST_TLS_KEY", "FILE", NULL, "TLS"},
    {"--data", "HOLDFAST_DATA", "DIR", NULL, "saving rooms to disk"},
    {"--redis", "HOLDFAST_REDIS", "URL", NULL, "a cluster on Redis"},
};

// An option's text, and the flag or variable that it came from.
typedef struct {
    const char *text, *source;
} setting;

void options_print_help(FILE *out) {
    for (const option_row *row = rows; row < rows + OPTION_COUNT; row++) {
        if (row->lacks)
            continue;
        int width = fprintf(out, "  %s %s", row->flag, row->value ? row->value : "");
        fprintf(out, "%*s%s\n", 19 - width, "", row->help);
    }
}

static const option_row *find_flag(const char *argument, size_t length) {
    for (const option_row *row = rows; row < rows + OPTION_COUNT; row++)
        if (row->flag && strlen(row->flag) == length && strncmp(row->flag, argument, length) == 0)
            return row;
    return NULL;
}

static bool read_arguments(int count, char **arguments, setting *given, size_t *scene_count,
                           failure *error) {
    bool only_scenes = false;
    for (int i = 0; i < count; i++) {
        char *argument = arguments[i];
        if (only_scenes || argument[0] != '-') {
            arguments[(*scene_count)++] = argument;
            continue;
        }
        only_scenes = strcmp(argument, "--") == 0;
        if (only_scenes)
            continue;
        size_t length = strcspn(argument, "=");
        const option_row *row = find_flag(argument, length);
        if (!row)
            return failure_set(error, "unknown option %.*s; see holdfast --help", (int)length,
                               argument);
        const char *text = "1";
        if (argument[length] == '=')
            text = argument + length + 1;
        else if (row->value && !row->lacks)
            text = ++i < count ? arguments[i] : "";
        if (!*text)
            return failure_set(error, "%s needs a value", row->flag);
        given[row - rows] = (setting){text, row->flag};
    }
    return true;
}

// Leaves `out` alone if the option was not given.
static bool read_number(setting given, unsigned low, unsigned high, unsigned *out, failure *error) {
    if (!given.text)
        return true;
    char *end = NULL;
    unsigned long number = strtoul(given.text, &end, 10);
    if (!isdigit((unsigned char)*given.text) || *end || number < low || number > high)
        return failure_set(error, "%s must be a whole number from %u to %u, not \"%s\"",
                           given.source, low, high, given.text);
    *out = (unsigned)number;
    return true;
}

static bool read_switch(setting given, bool *out, failure *error) {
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

static unsigned default_threads(void) {
    unsigned half = (unsigned)ceil(usage_cores() / 2);
    return half < LIMIT_THREADS ? half : LIMIT_THREADS;
}

static bool read_rates(const setting *given, serve_options *options, failure *error) {
    if (!read_number(given[OPTION_TICK_RATE], 1, LIMIT_RATE, &options->tick_rate, error) ||
        !read_number(given[OPTION_SEND_RATE], 1, LIMIT_RATE, &options->send_rate, error))
        return false;
    if (options->send_rate <= options->tick_rate)
        return true;
    if (given[OPTION_SEND_RATE].text)
        return failure_set(error, "%s (%u) cannot be above the tick rate (%u)",
                           given[OPTION_SEND_RATE].source, options->send_rate, options->tick_rate);
    options->send_rate = options->tick_rate;
    return true;
}

bool options_parse(int count, char **arguments, serve_options *options, failure *error) {
    *options = (serve_options){.host = "127.0.0.1",
                               .port = 7440,
                               .threads = default_threads(),
                               .tick_rate = 60,
                               .send_rate = 30,
                               .client_rate = 1000,
                               .scenes = arguments};
    setting given[OPTION_COUNT] = {0};
    for (int i = 0; i < OPTION_COUNT; i++) {
        const char *text = getenv(rows[i].variable);
        if (text && *text)
            given[i] = (setting){text, rows[i].variable};
    }
    if (!read_arguments(count, arguments, given, &options->scene_count, error))
        return false;
    for (int i = 0; i < OPTION_COUNT; i++)
        if (given[i].text && rows[i].lacks)
            return failure_set(error, "%s: this version does not support %s", given[i].source,
                               rows[i].lacks);

    if (given[OPTION_HOST].text)
        options->host = given[OPTION_HOST].text;
    return read_number(given[OPTION_PORT], 0, 65535, &options->port, error) &&
           read_number(given[OPTION_THREADS], 1, LIMIT_THREADS, &options->threads, error) &&
           read_rates(given, options, error) &&
           read_number(given[OPTION_CLIENT_RATE], 0, LIMIT_CLIENT_KILOBITS, &options->client_rate,
                       error) &&
           read_switch(given[OPTION_OPEN], &options->open, error);
}
