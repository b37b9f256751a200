// The options of `holdfast serve`, from its arguments and from HOLDFAST_* variables.
#pragma once

#include "base/flags.h"
#include "scene/import/import.h"
#include "server/auth/secret.h"
#include "server/runtime/address.h"
#include "server/runtime/log.h"
#include "server/storage/redis/url.h"

#define MEGABYTE UINT64_C(1000000)

// Its strings point into the arguments and the environment.
typedef struct {
    const char *host;
    unsigned port, threads, tick_rate, send_rate;
    unsigned client_rate; // Kilobits a second; 0 is no limit.
    const char *data;     // A folder, or NULL.
    redis_url redis;
    log_format log_format;
    unsigned drain_seconds;

    bool open;
    secret key;
    const char *secret_file;               // Or NULL.
    const char *tls_certificate, *tls_key; // Both or neither.
    const char *origins, *invitations;     // Lists between commas, perhaps empty.
    address_list proxies;

    unsigned max_connections, max_rooms, max_room_users;
    unsigned max_per_address; // 0 is no limit.
    bool limits_loopback;
    unsigned max_recording_size, recording_space;        // Megabytes.
    unsigned max_upload_size, upload_space, bake_memory; // Likewise.
    unsigned bake_seconds;

    char *const *scenes;
    size_t scene_count;
    import_options import; // For those that are bare mesh files.
} serve_options;

// Reads the arguments after `serve`, and gathers the scenes at the start of their array.
bool options_parse(int count, char **arguments, serve_options *options, failure *error);

static inline bool options_are_clustered(const serve_options *options) {
    return *options->redis.host;
}

static inline key_files options_key_files(const serve_options *options) {
    return (key_files){options->secret_file, options->tls_key};
}

void options_print_help(FILE *out);

// For every command that loads scenes. A flag is refused if no scene is a bare mesh file.
#define OPTIONS_SCALE_HELP "Metres in one unit of a mesh file (what it states, or 1)"
#define OPTIONS_UP_HELP "The axis that is up in a mesh file: y or z (y)"
bool options_read_import(flag_setting scale, flag_setting up, char *const *scenes, size_t count,
                         import_options *options, failure *error);

// For every command that takes the signing key. The key itself is no flag, which would show in a
// list of processes.
#define OPTIONS_SECRET_ROW                                                                         \
    {                                                                                              \
        "--secret-file", "HOLDFAST_SECRET_FILE", "FILE",                                           \
            "The key that signs tokens; or set HOLDFAST_SECRET"                                    \
    }
bool options_read_secret(flag_setting file, secret *key, failure *error);
