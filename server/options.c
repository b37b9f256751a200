#include "server/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/property.h"
#include "server/auth/origins.h"
#include "server/runtime/limits.h"
#include "server/runtime/process_usage.h"

typedef enum {
    OPTION_HOST,
    OPTION_PORT,
    OPTION_DATA,
    OPTION_SCALE,
    OPTION_UP,
    OPTION_SECRET_FILE,
    OPTION_OPEN,
    OPTION_INVITE,
    OPTION_TLS_CERT,
    OPTION_TLS_KEY,
    OPTION_ORIGINS,
    OPTION_TRUSTED_PROXIES,
    OPTION_THREADS,
    OPTION_TICK_RATE,
    OPTION_SEND_RATE,
    OPTION_CLIENT_RATE,
    OPTION_MAX_CONNECTIONS,
    OPTION_MAX_PER_ADDRESS,
    OPTION_MAX_ROOMS,
    OPTION_MAX_ROOM_USERS,
    OPTION_MAX_RECORDING_SIZE,
    OPTION_RECORDING_SPACE,
    OPTION_MAX_UPLOAD_SIZE,
    OPTION_UPLOAD_SPACE,
    OPTION_BAKE_MEMORY,
    OPTION_BAKE_TIME,
    OPTION_DRAIN,
    OPTION_LOG_FORMAT,
    OPTION_REDIS,
    OPTION_COUNT
} option_id;

static const flag_row rows[OPTION_COUNT] = {
    {"--host", "HOLDFAST_HOST", "HOST", "Address to listen on (127.0.0.1)"},
    {"--port", "HOLDFAST_PORT", "PORT", "Port to listen on (7440; 0 picks a free one)"},
    {"--data", "HOLDFAST_DATA", "DIR",
     "Keep rooms, uploads and recordings here (rooms in memory only)"},
    {"--scale", "HOLDFAST_SCALE", "FACTOR", OPTIONS_SCALE_HELP},
    {"--up", "HOLDFAST_UP", "AXIS", OPTIONS_UP_HELP},
    OPTIONS_SECRET_ROW,
    {"--open", "HOLDFAST_OPEN", NULL, "With no secret, allow other machines and proxies"},
    {"--invite", "HOLDFAST_INVITE", "ROOMS", "Let guests into these rooms by a short link"},
    {"--tls-cert", "HOLDFAST_TLS_CERT", "FILE", "Certificate and chain; SIGHUP reloads it"},
    {"--tls-key", "HOLDFAST_TLS_KEY", "FILE", "Its private key"},
    {"--origins", "HOLDFAST_ORIGINS", "LIST", "Other sites whose pages may connect, or frame ours"},
    {"--trusted-proxies", "HOLDFAST_TRUSTED_PROXIES", "LIST",
     "Addresses whose X-Forwarded-For is believed"},
    {"--threads", "HOLDFAST_THREADS", "N", "Room threads, and as many for I/O (half the cores)"},
    {"--tick-rate", "HOLDFAST_TICK_RATE", "N", "Steps of each room a second (60)"},
    {"--send-rate", "HOLDFAST_SEND_RATE", "N", "States to each client a second (30)"},
    {"--client-rate", "HOLDFAST_CLIENT_RATE", "N",
     "Kilobits a second to each client (1000; 0 is no limit)"},
    {"--max-connections", "HOLDFAST_MAX_CONNECTIONS", "N", "Connections in all (10000)"},
    {"--max-per-address", "HOLDFAST_MAX_PER_ADDRESS", "N",
     "From one address (1536, but any from loopback)"},
    {"--max-rooms", "HOLDFAST_MAX_ROOMS", "N", "Rooms in memory (1024)"},
    {"--max-room-users", "HOLDFAST_MAX_ROOM_USERS", "N", "Users in a room (1024)"},
    {"--max-recording-size", "HOLDFAST_MAX_RECORDING_SIZE", "MB", "Of one recording (2000)"},
    {"--recording-space", "HOLDFAST_RECORDING_SPACE", "MB", "For all recordings together (10000)"},
    {"--max-upload-size", "HOLDFAST_MAX_UPLOAD_SIZE", "MB", "Of one uploaded scene (500)"},
    {"--upload-space", "HOLDFAST_UPLOAD_SPACE", "MB", "For all uploaded scenes, baked too (4000)"},
    {"--bake-memory", "HOLDFAST_BAKE_MEMORY", "MB", "For baking an upload (2000)"},
    {"--bake-time", "HOLDFAST_BAKE_TIME", "SECONDS", "For baking an upload (60)"},
    {"--drain", "HOLDFAST_DRAIN", "SECONDS", "At SIGTERM, wait so long for users to leave (0)"},
    {"--log-format", "HOLDFAST_LOG_FORMAT", "FORMAT", "text or json (text)"},
    {"--redis", "HOLDFAST_REDIS", "URL", "Share rooms with the other servers on this Redis"},
};

void options_print_help(FILE *out) {
    flags_print_help(rows, OPTION_COUNT, out);
}

bool options_read_secret(flag_setting file, secret *key, failure *error) {
    const char *text = getenv("HOLDFAST_SECRET");
    text = text && *text ? text : NULL;
    // An image may name a file as its default, which whoever runs it overrides with the key.
    bool overridden = text && file.text && *file.source != '-';
    return secret_load(overridden ? NULL : file.text, text, key, error);
}

bool options_read_import(flag_setting scale, flag_setting up, char *const *scenes, size_t count,
                         import_options *options, failure *error) {
    *options = (import_options){0};
    if (scale.text) {
        char *end;
        options->scale = strtod(scale.text, &end);
        if (*end || !(options->scale >= MIN_SCALE && options->scale <= MAX_SCALE))
            return failure_set(error,
                               "%s must be a number from %.6f to %.0f, such as 0.01 for "
                               "centimetres or 0.0254 for inches, not \"%s\"",
                               scale.source, MIN_SCALE, MAX_SCALE, scale.text);
    }
    if (up.text) {
        options->up = strcasecmp(up.text, "z") == 0 ? UP_Z : UP_Y;
        if (options->up == UP_Y && strcasecmp(up.text, "y") != 0)
            return failure_set(error, "%s must be y or z, not \"%s\"", up.source, up.text);
    }
    for (size_t i = 0; i < count; i++)
        if (import_is_mesh(scenes[i]))
            return true;
    return (!scale.text && !up.text) ||
           failure_set(error,
                       "%s is for a bare mesh file, and none is given; in a manifest, write \"%s\" "
                       "in the mesh's entry",
                       scale.text ? scale.source : up.source, scale.text ? "scale" : "up");
}

static unsigned default_threads(void) {
    unsigned half = (unsigned)ceil(usage_cores() / 2);
    return half < LIMIT_THREADS ? half : LIMIT_THREADS;
}

static const char *text_or(flag_setting given, const char *otherwise) {
    return given.text ? given.text : otherwise;
}

static bool read_numbers(const flag_setting *given, serve_options *options, failure *error) {
    const struct {
        unsigned *value;
        option_id id;
        unsigned usual, low, high;
    } numbers[] = {
        {&options->port, OPTION_PORT, 7440, 0, 65535},
        {&options->threads, OPTION_THREADS, default_threads(), 1, LIMIT_THREADS},
        {&options->tick_rate, OPTION_TICK_RATE, 60, 1, LIMIT_RATE},
        {&options->send_rate, OPTION_SEND_RATE, 30, 1, LIMIT_RATE},
        {&options->client_rate, OPTION_CLIENT_RATE, 1000, 0, LIMIT_CLIENT_KILOBITS},
        {&options->max_connections, OPTION_MAX_CONNECTIONS, LIMIT_CONNECTIONS, 1,
         LIMIT_MOST_CONNECTIONS},
        {&options->max_per_address, OPTION_MAX_PER_ADDRESS, LIMIT_PER_ADDRESS, 0,
         LIMIT_MOST_CONNECTIONS},
        {&options->max_rooms, OPTION_MAX_ROOMS, LIMIT_ROOMS, 1, LIMIT_ROOMS},
        {&options->max_room_users, OPTION_MAX_ROOM_USERS, LIMIT_ROOM_USERS, 1, LIMIT_ROOM_USERS},
        {&options->max_recording_size, OPTION_MAX_RECORDING_SIZE, LIMIT_RECORDING_SIZE, 1,
         LIMIT_MOST_RECORDING_SPACE},
        {&options->recording_space, OPTION_RECORDING_SPACE, LIMIT_RECORDING_SPACE, 1,
         LIMIT_MOST_RECORDING_SPACE},
        {&options->max_upload_size, OPTION_MAX_UPLOAD_SIZE, LIMIT_UPLOAD_SIZE, 1,
         LIMIT_MOST_UPLOAD_SIZE},
        {&options->upload_space, OPTION_UPLOAD_SPACE, LIMIT_UPLOAD_SPACE, 1,
         LIMIT_MOST_RECORDING_SPACE},
        {&options->bake_memory, OPTION_BAKE_MEMORY, LIMIT_BAKE_MEMORY, 1,
         LIMIT_MOST_RECORDING_SPACE},
        {&options->bake_seconds, OPTION_BAKE_TIME, TIME_TO_BAKE, 1, TIME_MOST_BAKE},
        {&options->drain_seconds, OPTION_DRAIN, 0, 0, TIME_MOST_DRAIN},
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        *numbers[i].value = numbers[i].usual;
        if (!flags_number(given[numbers[i].id], numbers[i].low, numbers[i].high, numbers[i].value,
                          error))
            return false;
    }
    if (options->send_rate <= options->tick_rate)
        return true;
    if (given[OPTION_SEND_RATE].text)
        return failure_set(error, "%s (%u) cannot be above the tick rate (%u)",
                           given[OPTION_SEND_RATE].source, options->send_rate, options->tick_rate);
    options->send_rate = options->tick_rate;
    return true;
}

static bool read_access(const flag_setting *given, serve_options *options, failure *error) {
    options->tls_certificate = given[OPTION_TLS_CERT].text;
    options->tls_key = given[OPTION_TLS_KEY].text;
    if (!options->tls_certificate != !options->tls_key)
        return failure_set(error, "TLS needs both --tls-cert and --tls-key");
    options->secret_file = given[OPTION_SECRET_FILE].text;
    options->origins = text_or(given[OPTION_ORIGINS], "");
    options->invitations = text_or(given[OPTION_INVITE], "");
    flag_setting proxies = given[OPTION_TRUSTED_PROXIES];
    return flags_switch(given[OPTION_OPEN], &options->open, error) &&
           options_read_secret(given[OPTION_SECRET_FILE], &options->key, error) &&
           origins_check(options->origins, given[OPTION_ORIGINS].source, error) &&
           address_list_parse(text_or(proxies, ""), proxies.source, &options->proxies, error);
}

static bool read_log_format(flag_setting given, log_format *out, failure *error) {
    const char *name = text_or(given, "text");
    *out = strcmp(name, "json") == 0 ? LOG_JSON : LOG_TEXT;
    return *out == LOG_JSON || strcmp(name, "text") == 0 ||
           failure_set(error, "%s must be text or json, not \"%s\"", given.source, name);
}

bool options_parse(int count, char **arguments, serve_options *options, failure *error) {
    *options = (serve_options){.scenes = arguments};
    flag_setting given[OPTION_COUNT];
    if (!flags_read(rows, OPTION_COUNT, count, arguments, given, &options->scene_count, error))
        return false;
    flag_setting redis = given[OPTION_REDIS];
    if (redis.text && !redis_url_parse(redis.text, redis.source, &options->redis, error))
        return false;
    options->host = text_or(given[OPTION_HOST], "127.0.0.1");
    options->data = given[OPTION_DATA].text;
    options->limits_loopback = given[OPTION_MAX_PER_ADDRESS].text;
    return read_numbers(given, options, error) && read_access(given, options, error) &&
           options_read_import(given[OPTION_SCALE], given[OPTION_UP], arguments,
                               options->scene_count, &options->import, error) &&
           read_log_format(given[OPTION_LOG_FORMAT], &options->log_format, error);
}
