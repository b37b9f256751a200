#include "server/serve.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/cli/progress_bar.h"
#include "server/net/acceptor.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/signals.h"
#include "server/storage/memory_storage.h"
#include "server/storage/redis/redis_storage.h"
#include "server/storage/scene_snapshot.h"
#include "server/storage/sqlite/sqlite_storage.h"
#include "server/threads.h"

#define SCRATCH_FOLDER "/var/tmp" // Unlike /tmp, it is on a disk.
#define DRAIN_POLL_SECONDS 0.1
enum { MIGRATION_POLL_MICROSECONDS = 5000 };

static void announce(const server *server, unsigned port) {
    const serve_options *options = server->options;
    LOG(LOG_INFO, "start", log_text("version", HOLDFAST_VERSION),
        log_number("threads", options->threads), log_number("tick_rate", options->tick_rate),
        log_number("send_rate", options->send_rate),
        log_number("max_connections", (double)server->limits.rules.capacity),
        log_text("tokens", options->key.size ? "required" : "none"),
        log_text("data", options->data), log_text("redis", options->redis.host));
    if (server->storage->shared && options->data && sqlite_storage_exists(options->data))
        LOG(LOG_WARNING, "store_unused",
            log_text("message", "a cluster does not read " SQLITE_ROOMS_FILE
                                "; `holdfast import` copies its rooms to Redis"));
    printf(strchr(options->host, ':') ? "listening on %s://[%s]:%u\n" : "listening on %s://%s:%u\n",
           server->tls ? "https" : "http", options->host, port);
    fflush(stdout);
}

static void reload(tls *tls) {
    failure error;
    if (!tls)
        LOG(LOG_INFO, "reload", log_text("message", "there is no certificate to reload"));
    else if (tls_reload(tls, &error))
        LOG(LOG_INFO, "reload", log_number("expires", tls_expiry(tls)));
    else
        LOG(LOG_ERROR, "reload_failed", log_text("message", error.message));
}

static double count_users(const server *server) {
    return (double)metrics_total(&server->metrics, COUNTER_USERS);
}

// While it drains the port stays open, so that /healthz can tell and lost connections can resume.
static void accept_until_stop(server *server, int listener) {
    double stop_at = INFINITY;
    do {
        acceptor_run(&server->net, listener, server->signals,
                     server->draining ? clock_now() + DRAIN_POLL_SECONDS : INFINITY);
        signal_wish wish = signals_take(server->signals);
        if (wish == SIGNAL_RELOAD) {
            reload(server->tls);
        } else if (wish == SIGNAL_DRAIN && !server->draining && !server->storage->shared &&
                   server->options->drain_seconds) {
            server->draining = true;
            stop_at = clock_now() + server->options->drain_seconds;
            LOG(LOG_INFO, "drain", log_number("users", count_users(server)),
                log_number("seconds", server->options->drain_seconds));
        } else if (wish != SIGNAL_NONE) {
            break;
        }
    } while (!server->draining || (clock_now() < stop_at && count_users(server) > 0));
    LOG(LOG_INFO, "stop", log_number("users", count_users(server)));
}

// A cluster's rooms go to other nodes at their next tick. The port is closed by then, so the proxy
// sends their users on without waiting for a health check.
static void await_migration(const server *server) {
    double give_up_at = clock_now() + TIME_TO_STOP;
    while (metrics_total(&server->metrics, COUNTER_ROOMS) > 0 && clock_now() < give_up_at)
        usleep(MIGRATION_POLL_MICROSECONDS);
}

static bool serve_until_signal(server *server, const listen_address *where, failure *error) {
    const serve_options *options = server->options;
    connection_rules rules = {.capacity = options->max_connections,
                              .per_address = options->max_per_address,
                              .limits_loopback = options->limits_loopback,
                              .proxies = &options->proxies};
    acceptor_fit_rules(&rules, options->threads);
    if (rules.capacity == 0 || server->signals < 0)
        return failure_set(error, "the limit on open files (ulimit -n) is too low");
    unsigned port = 0;
    int listener = acceptor_listen(where, &port);
    if (listener < 0)
        return failure_set(error, "cannot listen on %s port %u: %s%s", options->host, options->port,
                           strerror(errno), errno == EADDRINUSE ? "; --port picks another" : "");

    connection_limits_init(&server->limits, rules);
    bool started = threads_start(server, error);
    if (started) {
        announce(server, port);
        accept_until_stop(server, listener);
    }
    close(listener);
    server->draining = true;
    if (server->storage->shared)
        await_migration(server);
    threads_stop(server);
    return started;
}

static bool choose_address(const serve_options *options, listen_address *where, failure *error) {
    if (!acceptor_resolve(options->host, options->port, where, error))
        return false;
    if (address_is_loopback(address_of_socket(&where->any)) || options->open || options->key.size)
        return true;
    return failure_set(error,
                       "--host %s is not a loopback address, so anyone who can reach it could join "
                       "any room and download the scenes; set HOLDFAST_SECRET or --secret-file to "
                       "require tokens, or add --open to allow that",
                       options->host);
}

// A file that is written to between its import and its copy would be drawn new and solid old.
static served_scene *load_unchanged(const catalog *scenes, const char *path, import_options import,
                                    failure *error) {
    enum { TRIES = 4 };
    for (int i = 0; i < TRIES; i++) {
        double began = clock_read(CLOCK_REALTIME_COARSE);
        progress_bar progress_bar;
        progress_bar_start(&progress_bar, STDERR_FILENO, clock_now);
        scene *scene = scene_load_as(path, import, error);
        progress_bar_stop(&progress_bar);
        served_scene *served = scene ? served_scene_create(scene, &scenes->options, error) : NULL;
        if (!served || !scene_snapshot_is_stale(&scene->description, began))
            return served;
        served_scene_free(served);
    }
    failure_set(error, "%s: its files keep changing while they are read", path);
    return NULL;
}

// NULL is the workshop.
static bool add_scene(catalog *scenes, const char *path, import_options import, failure *error) {
    served_scene *made = load_unchanged(scenes, path, import, error);
    if (!made)
        return false;
    const served_scene *served = catalog_hold(scenes, made);
    bool is_new =
        !catalog_name(scenes, served->name) ||
        failure_set(error, "two scenes are named \"%s\" (the file name up to the first dot)",
                    served->name);
    if (is_new) {
        catalog_select(served);
        served_scene_log(served);
    }
    served_scene_release(served);
    return is_new;
}

static bool load_scenes(const serve_options *options, catalog *scenes, failure *error) {
    for (size_t i = 0; i < options->scene_count; i++)
        if (!add_scene(scenes, options->scenes[i], options->import, error))
            return false;
    return options->scene_count || (add_scene(scenes, NULL, options->import, error) &&
                                    add_scene(scenes, SCENE_PUMP_ROOM, options->import, error));
}

static bool prepare(server *server, listen_address *where, failure *error) {
    const serve_options *options = server->options;
    if (!choose_address(options, where, error) ||
        !invitations_init(&server->invitations, &options->key, options->invitations, error))
        return false;
    if (options->tls_key) {
        server->tls = tls_create(options->tls_certificate, options->tls_key, error);
        if (!server->tls)
            return false;
    }
    return load_scenes(options, &server->scenes, error);
}

// The one place that chooses a storage. If it fails, `unreadable` says whether the files are why.
static storage *open_storage(server *server, bool *unreadable, failure *error) {
    const serve_options *options = server->options;
    storage_options common = {&server->scenes, &server->metrics, &server->draining,
                              options->max_rooms};
    if (options_are_clustered(options))
        return redis_storage_open(common, &options->redis, error);
    if (options->data)
        return sqlite_storage_open(common, options->data, unreadable, error);
    return memory_storage_open(common, error);
}

static bool start_uploads(server *server, failure *error) {
    const serve_options *options = server->options;
    bool clustered = options_are_clustered(options);
    if (!clustered && !options->data)
        return true;
    server->uploads =
        uploads_start(&(upload_options){.scenes = &server->scenes,
                                        .redis = clustered ? &options->redis : NULL,
                                        .data = options->data,
                                        .most_bytes = options->max_upload_size * MEGABYTE,
                                        .space = options->upload_space * MEGABYTE,
                                        .bake_megabytes = options->bake_memory,
                                        .bake_seconds = options->bake_seconds},
                      error);
    return server->uploads;
}

// Returns the exit status.
static int serve_with_storage(server *server, const listen_address *where, failure *error) {
    bool unreadable = false;
    failure cause;
    server->storage = open_storage(server, &unreadable, &cause);
    if (!server->storage) {
        failure_set(error, "%s%s", cause.message, unreadable ? "; nothing was changed" : "");
        return unreadable ? EXIT_USAGE : EXIT_FAILURE;
    }
    server->files = static_files_create(&server->scenes, server->options->data);
    bool served = start_uploads(server, error) && serve_until_signal(server, where, error);
    uploads_stop(server->uploads);
    static_files_free(&server->files);
    bool saved = server->storage->close(server->storage, served ? error : &cause);
    return served && saved ? EXIT_SUCCESS : EXIT_FAILURE;
}

int serve_run(const serve_options *options) {
    log_set_format(options->log_format);
    server server = {.options = options,
                     .scenes.options = {&options->key, options_key_files(options),
                                        options->data ? options->data : SCRATCH_FOLDER}};
    listen_address where;
    failure error;
    int status = EXIT_USAGE;
    if (prepare(&server, &where, &error)) {
        server.signals = signals_open();
        log_start();
        status = serve_with_storage(&server, &where, &error);
        log_stop();
        close(server.signals);
    }
    if (status != EXIT_SUCCESS)
        log_line("%s", error.message);
    catalog_free(&server.scenes);
    tls_free(server.tls);
    return status;
}
