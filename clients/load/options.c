#include "clients/load/options.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/flags.h"
#include "proto/names.h"

#define MAX_CLIENTS 10000
#define MAX_SECONDS 86400
#define ROOM_SUFFIX_LENGTH 6 // "-10000"
#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

enum {
    CLIENTS,
    ROOMS,
    SECONDS,
    WARM_UP,
    STROKERS,
    CHECKED,
    TOKEN,
    SCENE,
    SEED,
    TIMEOUT,
    PLAIN,
    JSON,
    HELP,
    H,
    VERSION,
    FLAG_COUNT
};

static const flag_row FLAGS[FLAG_COUNT] = {
    {"--clients", NULL, "N", "How many users, up to 10000"},
    {"--rooms", NULL, "M", "Spread them over rooms NAME-1 to NAME-M (one room, NAME)"},
    {"--seconds", NULL, "S", "How long to measure, once all have joined (10)"},
    {"--warm-up", NULL, "S", "How long they play before that (not at all)"},
    {"--strokers", NULL, "P", "This per cent of them only stroke things, with both hands (0)"},
    {"--checked", NULL, "P", "Only this per cent of them read and check whole states (100)"},
    {"--token", "HOLDFAST_TOKEN", "T", "For a server with a secret (HOLDFAST_TOKEN)"},
    {"--scene", NULL, "NAME", "The scene for rooms that do not exist yet (the server's first)"},
    {"--seed", NULL, "N", "Seeds the users' choices (1)"},
    {"--timeout", NULL, "S", "How long to wait for all to join, or for an input's answer (10)"},
    {"--plain", NULL, NULL, "Speak the plain protocol, and not the packed one"},
    {"--json", NULL, NULL, "Print the report as JSON"},
    {"--help", NULL, NULL, "Print this"},
    {.flag = "-h"},
    {"--version", NULL, NULL, "Print the version"},
};

static const char USAGE[] =
    "Usage: holdfast-load URL --clients N [options]\n"
    "\n"
    "Runs simulated users against the Holdfast server at URL, such as ws://127.0.0.1:7440.\n"
    "They walk about, pick things up with tracked hands, and check all that they receive.\n"
    "A URL that ends in /rooms/NAME chooses the room; otherwise it is \"load\".\n"
    "The report goes to standard output, and progress to standard error.\n"
    "Exit status: 0 with no errors, 1 with any, 2 for bad usage.\n"
    "\nOptions, with their defaults:\n";

__attribute__((format(printf, 1, 2))) static bool refuse(const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "holdfast-load: %s\nTry 'holdfast-load --help'.\n", message);
    return false;
}

// These two leave `value` alone if the option was not given.
static bool read_seconds(flag_setting given, double *value) {
    if (!given.text)
        return true;
    char *end;
    *value = strtod(given.text, &end);
    return (!*end && *value >= 0.1 && *value <= MAX_SECONDS) ||
           refuse("%s takes seconds from 0.1 to %d, not '%s'", given.source, MAX_SECONDS,
                  given.text);
}

static bool read_whole(flag_setting given, unsigned least, unsigned most, unsigned *value) {
    return !given.text || flags_is_number(given.text, least, most, value) ||
           refuse("%s takes a whole number from %u to %u, not '%s'", given.source, least, most,
                  given.text);
}

static bool copy_text(char *to, size_t capacity, const char *from, size_t length) {
    return (size_t)snprintf(to, capacity, "%.*s", (int)length, from) < capacity;
}

static bool read_authority(load_options *options) {
    bool bracketed = options->authority[0] == '[';
    const char *host = options->authority + bracketed;
    size_t length = strspn(host, bracketed ? LETTERS_AND_DIGITS ":." : LETTERS_AND_DIGITS ".-_");
    const char *rest = host + length;
    if (bracketed && *rest == ']')
        rest++;
    else if (bracketed)
        length = 0;
    if (length == 0 || (*rest && *rest != ':') ||
        !copy_text(options->host, sizeof options->host, host, length))
        return refuse("the URL '%s' has no valid host", options->url);
    options->port = 80;
    return !*rest ||
           read_whole((flag_setting){rest + 1, "the URL's port"}, 1, UINT16_MAX, &options->port);
}

static bool read_path(const char *path, load_options *options) {
    size_t length = strlen(path);
    if (strspn(path, LETTERS_AND_DIGITS "/-_.~%") != length)
        return refuse("the URL '%s' may have only a plain path after its host", options->url);
    while (length > 0 && path[length - 1] == '/')
        length--;
    if (!copy_text(options->prefix, sizeof options->prefix, path, length))
        return refuse("the URL's path is longer than %zu characters", sizeof options->prefix - 1);
    char *rooms = strstr(options->prefix, "/rooms/");
    if (!rooms)
        return true;
    const char *name = rooms + strlen("/rooms/");
    size_t most = PROTO_MAX_ROOM_NAME - (options->rooms > 1 ? ROOM_SUFFIX_LENGTH : 0);
    if (!names_valid_room(name) || !copy_text(options->room, most + 1, name, strlen(name)))
        return refuse("a room's name is up to %zu letters, digits, '-' and '_', not '%s'", most,
                      name);
    *rooms = '\0';
    return true;
}

static bool read_url(load_options *options) {
    // The server prints its address with http://, so that is taken too.
    const char *url = options->url;
    if (strncasecmp(url, "ws://", 5) != 0 && strncasecmp(url, "http://", 7) != 0)
        return refuse("the URL must look like ws://HOST:PORT, not '%s'", url);
    const char *authority = strstr(url, "://") + 3;
    size_t length = strcspn(authority, "/?#");
    if (!copy_text(options->authority, sizeof options->authority, authority, length))
        return refuse("the URL's host is too long");
    return read_authority(options) && read_path(authority + length, options);
}

static bool read_flags(const flag_setting *given, load_options *options) {
    // An empty token is none, as a variable that a script passes on unset would be.
    const char *token = given[TOKEN].text;
    options->token = token && *token ? token : NULL;
    options->scene = given[SCENE].text;
    if (token && strlen(token) > PROTO_MAX_TOKEN)
        return refuse("a token has up to %d bytes", PROTO_MAX_TOKEN);
    if (options->scene && strlen(options->scene) > 255)
        return refuse("--scene takes a name of up to 255 bytes");
    failure error;
    if (!flags_switch(given[JSON], &options->json, &error) ||
        !flags_switch(given[PLAIN], &options->plain, &error))
        return refuse("%s", error.message);
    return read_whole(given[CLIENTS], 1, MAX_CLIENTS, &options->clients) &&
           read_whole(given[ROOMS], 1, MAX_CLIENTS, &options->rooms) &&
           read_whole(given[STROKERS], 0, 100, &options->strokers) &&
           read_whole(given[CHECKED], 1, 100, &options->checked) &&
           read_whole(given[SEED], 0, UINT32_MAX, &options->seed) &&
           read_seconds(given[SECONDS], &options->seconds) &&
           read_seconds(given[WARM_UP], &options->warm_up) &&
           read_seconds(given[TIMEOUT], &options->timeout);
}

static bool read_rest(size_t count, char **words, load_options *options) {
    if (count == 0)
        return refuse("the server's URL is missing");
    if (count > 1)
        return refuse("unexpected argument '%s'", words[1]);
    if (options->clients == 0)
        return refuse("--clients is missing");
    if (options->rooms > options->clients)
        return refuse("--rooms %u is more than --clients %u", options->rooms, options->clients);
    options->url = words[0];
    return read_url(options);
}

bool options_parse(int argc, char **argv, load_options *options, int *status) {
    *options = (load_options){
        .room = "load", .rooms = 1, .checked = 100, .seconds = 10, .timeout = 10, .seed = 1};
    flag_setting given[FLAG_COUNT];
    size_t operands;
    flag_misuse misuse = flags_parse(FLAGS, FLAG_COUNT, argc - 1, argv + 1, given, &operands);
    bool help = given[HELP].text || given[H].text;
    *status = help || given[VERSION].text ? EXIT_SUCCESS : EXIT_USAGE;
    if (*status == EXIT_SUCCESS) {
        fputs(help ? USAGE : "holdfast-load " HOLDFAST_VERSION "\n", stdout);
        flags_print_help(FLAGS, help ? FLAG_COUNT : 0, stdout);
        return false;
    }
    if (misuse.flag)
        return refuse(misuse.known ? "%.*s needs a value" : "unknown option '%.*s'", misuse.length,
                      misuse.flag);
    return read_flags(given, options) && read_rest(operands, argv + 1, options);
}
