#include "clients/load/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "proto/names.h"

#define MAX_CLIENTS 10000
#define MAX_SECONDS 86400
#define ROOM_SUFFIX_LENGTH 6 // "-10000"
#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static const char HELP[] =
    "Usage: holdfast-load URL --clients N [options]\n"
    "\n"
    "Runs simulated users against the Holdfast server at URL, such as ws://127.0.0.1:7440.\n"
    "They walk about, pick things up with tracked hands, and check all that they receive.\n"
    "A URL that ends in /rooms/NAME chooses the room; otherwise it is \"load\".\n"
    "\n"
    "  --clients N   How many users, up to 10000\n"
    "  --rooms M     Spread them over the rooms NAME-1 to NAME-M (default: one room, NAME)\n"
    "  --seconds S   How long to measure, once all have joined (default 10)\n"
    "  --warm-up S   How long they play before that (default: not at all)\n"
    "  --strokers P  This per cent of them only stroke things, with both hands (default 0)\n"
    "  --token T     For a server with a secret (default: HOLDFAST_TOKEN)\n"
    "  --scene NAME  The scene for rooms that do not exist yet (default: the server's first)\n"
    "  --seed N      Seeds the users' choices (default 1)\n"
    "  --timeout S   How long to wait for all to join, or for an answer to an input (default 10)\n"
    "  --plain       Speak the plain protocol, and not the packed one\n"
    "  --json        Print the report as JSON\n"
    "  --help        Print this\n"
    "  --version     Print the version\n"
    "\n"
    "The report goes to standard output, and progress to standard error.\n"
    "Exit status: 0 with no errors, 1 with any, 2 for bad usage.\n";

__attribute__((format(printf, 1, 2))) static bool refuse(const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "holdfast-load: %s\nTry 'holdfast-load --help'.\n", message);
    return false;
}

static bool read_seconds(const char *name, const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end || !(*value >= 0.1 && *value <= MAX_SECONDS))
        return refuse("--%s takes seconds from 0.1 to %d, not '%s'", name, MAX_SECONDS, text);
    return true;
}

static bool read_whole(const char *name, const char *text, uint64_t least, uint64_t most,
                       uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno || *value < least || *value > most)
        return refuse("%s takes a whole number from %llu to %llu, not '%s'", name,
                      (unsigned long long)least, (unsigned long long)most, text);
    return true;
}

static bool read_count(const char *name, const char *text, unsigned least, unsigned most,
                       unsigned *count) {
    uint64_t value;
    if (!read_whole(name, text, least, most, &value))
        return false;
    *count = (unsigned)value;
    return true;
}

static bool copy_text(char *to, size_t capacity, const char *from, size_t length) {
    if (length >= capacity)
        return false;
    memcpy(to, from, length);
    to[length] = '\0';
    return true;
}

static bool read_authority(options *chosen) {
    bool bracketed = chosen->authority[0] == '[';
    const char *host = chosen->authority + bracketed;
    size_t length = strspn(host, bracketed ? LETTERS_AND_DIGITS ":." : LETTERS_AND_DIGITS ".-_");
    const char *rest = host + length;
    if (bracketed && *rest == ']')
        rest++;
    else if (bracketed)
        length = 0;
    if (length == 0 || (*rest && *rest != ':') ||
        !copy_text(chosen->host, sizeof chosen->host, host, length))
        return refuse("the URL '%s' has no valid host", chosen->url);
    uint64_t port = 80;
    if (*rest && !read_whole("the URL's port", rest + 1, 1, UINT16_MAX, &port))
        return false;
    chosen->port = (int)port;
    return true;
}

static bool read_path(const char *path, options *chosen) {
    size_t length = strlen(path);
    if (strspn(path, LETTERS_AND_DIGITS "/-_.~%") != length)
        return refuse("the URL '%s' may have only a plain path after its host", chosen->url);
    while (length > 0 && path[length - 1] == '/')
        length--;
    if (!copy_text(chosen->prefix, sizeof chosen->prefix, path, length))
        return refuse("the URL's path is longer than %zu characters", sizeof chosen->prefix - 1);
    char *rooms = strstr(chosen->prefix, "/rooms/");
    if (!rooms)
        return true;
    const char *name = rooms + strlen("/rooms/");
    size_t most = PROTO_MAX_ROOM_NAME - (chosen->rooms > 1 ? ROOM_SUFFIX_LENGTH : 0);
    if (!names_valid_room(name) || !copy_text(chosen->room, most + 1, name, strlen(name)))
        return refuse("a room's name is up to %zu letters, digits, '-' and '_', not '%s'", most,
                      name);
    *rooms = '\0';
    return true;
}

static bool read_url(options *chosen) {
    // The server prints its address with http://, so that is taken too.
    const char *url = chosen->url;
    if (strncasecmp(url, "ws://", 5) != 0 && strncasecmp(url, "http://", 7) != 0)
        return refuse("the URL must look like ws://HOST:PORT, not '%s'", url);
    const char *authority = strstr(url, "://") + 3;
    size_t length = strcspn(authority, "/?#");
    if (!copy_text(chosen->authority, sizeof chosen->authority, authority, length))
        return refuse("the URL's host is too long");
    return read_authority(chosen) && read_path(authority + length, chosen);
}

static bool read_option(int letter, const char *word, options *chosen) {
    switch (letter) {
    case 'c':
        return read_count("--clients", optarg, 1, MAX_CLIENTS, &chosen->clients);
    case 'r':
        return read_count("--rooms", optarg, 1, MAX_CLIENTS, &chosen->rooms);
    case 's':
        return read_seconds("seconds", optarg, &chosen->seconds);
    case 'w':
        return read_seconds("warm-up", optarg, &chosen->warm_up);
    case 'o':
        return read_count("--strokers", optarg, 0, 100, &chosen->strokers);
    case 'k':
        chosen->token = optarg;
        return true;
    case 't':
        return read_seconds("timeout", optarg, &chosen->timeout);
    case 'e':
        return read_whole("--seed", optarg, 0, UINT32_MAX, &chosen->seed);
    case 'n':
        chosen->scene = optarg;
        return strlen(optarg) <= 255 || refuse("--scene takes a name of up to 255 bytes");
    case 'j':
        chosen->json = true;
        return true;
    case 'p':
        chosen->plain = true;
        return true;
    case ':':
        return refuse("%s needs a value", word);
    default:
        return refuse("unknown option '%s'", word);
    }
}

// An empty one is none, as a variable that a script passes on unset would be.
static bool settle_token(options *chosen) {
    const char *token = chosen->token ? chosen->token : getenv("HOLDFAST_TOKEN");
    chosen->token = token && *token ? token : NULL;
    return !chosen->token || strlen(token) <= PROTO_MAX_TOKEN ||
           refuse("a token has up to %d bytes", PROTO_MAX_TOKEN);
}

static bool read_rest(int count, char **words, options *chosen) {
    if (count == 0)
        return refuse("the server's URL is missing");
    if (count > 1)
        return refuse("unexpected argument '%s'", words[1]);
    if (chosen->clients == 0)
        return refuse("--clients is missing");
    if (chosen->rooms > chosen->clients)
        return refuse("--rooms %u is more than --clients %u", chosen->rooms, chosen->clients);
    chosen->url = words[0];
    return read_url(chosen) && settle_token(chosen);
}

options_outcome options_parse(int argc, char **argv, options *chosen) {
    static const struct option KNOWN[] = {
        {"clients", required_argument, NULL, 'c'},  {"rooms", required_argument, NULL, 'r'},
        {"seconds", required_argument, NULL, 's'},  {"warm-up", required_argument, NULL, 'w'},
        {"strokers", required_argument, NULL, 'o'}, {"token", required_argument, NULL, 'k'},
        {"timeout", required_argument, NULL, 't'},  {"seed", required_argument, NULL, 'e'},
        {"scene", required_argument, NULL, 'n'},    {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},           {"version", no_argument, NULL, 'v'},
        {"plain", no_argument, NULL, 'p'},          {0},
    };
    *chosen = (options){.room = "load", .rooms = 1, .seconds = 10, .timeout = 10, .seed = 1};
    for (int letter; (letter = getopt_long(argc, argv, ":h", KNOWN, NULL)) != -1;) {
        if (letter == 'h' || letter == 'v') {
            fputs(letter == 'h' ? HELP : "holdfast-load " HOLDFAST_VERSION "\n", stdout);
            return OPTIONS_ANSWERED;
        }
        if (!read_option(letter, argv[optind - 1], chosen))
            return OPTIONS_BAD;
    }
    return read_rest(argc - optind, argv + optind, chosen) ? OPTIONS_RUN : OPTIONS_BAD;
}

void options_room_name(const options *chosen, unsigned index, char name[PROTO_MAX_ROOM_NAME + 1]) {
    size_t length = strlen(chosen->room);
    memcpy(name, chosen->room, length + 1);
    if (chosen->rooms > 1)
        snprintf(name + length, PROTO_MAX_ROOM_NAME + 1 - length, "-%u", index + 1);
}

bool options_strokes(const options *chosen, unsigned index) {
    return index / chosen->rooms * chosen->strokers % 100 < chosen->strokers;
}
