#include "server/serve.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "server/acceptor.h"
#include "server/clock.h"
#include "server/io_thread.h"
#include "server/limits.h"
#include "server/log.h"
#include "server/memory.h"
#include "server/meter.h"
#include "server/room_thread.h"

typedef struct {
    mailbox io_boxes[LIMIT_THREADS], room_boxes[LIMIT_THREADS];
    io_thread *io[LIMIT_THREADS];
    room_thread *rooms[LIMIT_THREADS];
    size_t io_count, room_count;
} workforce;

static bool start_threads(hub *server, workforce *staff, failure *error) {
    size_t threads = server->options->threads;
    for (; staff->io_count < threads; staff->io_count++) {
        staff->io[staff->io_count] = io_thread_prepare(server, staff->io_count, error);
        if (!staff->io[staff->io_count])
            return false;
    }
    for (; staff->room_count < threads; staff->room_count++) {
        staff->rooms[staff->room_count] = room_thread_start(server, staff->room_count, error);
        if (!staff->rooms[staff->room_count])
            return false;
    }
    for (size_t i = 0; i < threads; i++)
        if (!io_thread_start(staff->io[i], error))
            return false;
    return true;
}

static void mail_stop(mailbox *boxes, size_t count) {
    courier post = courier_create(boxes, count);
    for (size_t i = 0; i < count; i++)
        courier_add(&post, i, MAIL_STOP, NULL, 0);
    courier_flush(&post);
    courier_free(&post);
}

static void stop_threads(workforce *staff) {
    mail_stop(staff->io_boxes, staff->io_count);
    for (size_t i = 0; i < staff->io_count; i++)
        io_thread_join(staff->io[i]);
    mail_stop(staff->room_boxes, staff->room_count);
    for (size_t i = 0; i < staff->room_count; i++)
        room_thread_join(staff->rooms[i]);
}

// Returns a descriptor that becomes readable at SIGTERM or SIGINT. Threads inherit the mask, so
// this comes before any of them.
static int watch_signals(void) {
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGTERM);
    sigaddset(&stopping, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &stopping, SFD_CLOEXEC);
}

static void announce(const serve_options *options, unsigned port, size_t capacity) {
    log_line("holdfast " HOLDFAST_VERSION ": %u I/O and %u room threads, %u ticks and %u states a "
             "second, up to %zu connections",
             options->threads, options->threads, options->tick_rate, options->send_rate, capacity);
    printf(strchr(options->host, ':') ? "listening on http://[%s]:%u\n"
                                      : "listening on http://%s:%u\n",
           options->host, port);
    fflush(stdout);
}

static bool serve_until_signal(hub *server, const listen_address *where, failure *error) {
    const serve_options *options = server->options;
    size_t capacity = acceptor_capacity(options->threads);
    int signals = watch_signals();
    if (capacity == 0 || signals < 0)
        return failure_set(error, "the limit on open files (ulimit -n) is too low");
    unsigned port = 0;
    int listener = acceptor_listen(where, &port);
    if (listener < 0)
        return failure_set(error, "cannot listen on %s port %u: %s%s", options->host, options->port,
                           strerror(errno), errno == EADDRINUSE ? "; --port picks another" : "");

    workforce staff = {0};
    server->io_boxes = staff.io_boxes;
    server->room_boxes = staff.room_boxes;
    for (size_t i = 0; i < options->threads; i++) {
        mailbox_init(&staff.io_boxes[i]);
        mailbox_init(&staff.room_boxes[i]);
    }
    log_start();
    bool started = start_threads(server, &staff, error);
    if (started) {
        announce(options, port, capacity);
        acceptor_run(server, listener, capacity, signals);
        log_line("stopping");
    }
    close(listener);
    stop_threads(&staff);
    log_stop();
    for (size_t i = 0; i < options->threads; i++) {
        mailbox_destroy(&staff.io_boxes[i]);
        mailbox_destroy(&staff.room_boxes[i]);
    }
    server->io_boxes = server->room_boxes = NULL;
    close(signals);
    return started;
}

static bool choose_address(const serve_options *options, listen_address *where, failure *error) {
    if (!acceptor_resolve(options->host, options->port, where, error))
        return false;
    if (acceptor_is_loopback(where) || options->open)
        return true;
    return failure_set(error,
                       "--host %s is not a loopback address, so anyone who can reach it could "
                       "join any room and download the scenes; add --open to allow that",
                       options->host);
}

// NULL is the workshop.
static bool add_scene(catalog *scenes, const char *path, failure *error) {
    meter line;
    meter_start(&line, STDERR_FILENO, clock_now);
    scene *loaded = scene_load(path, error);
    meter_stop(&line);
    if (!loaded || !catalog_add(scenes, loaded, error))
        return false;
    const scene_description *description = &loaded->description;
    log_line("scene %s: %zu triangles, %zu objects", description->name, loaded->summary.triangles,
             description->object_count);
    for (size_t i = 0; i < description->warning_count; i++)
        log_line("scene %s: warning: %s", description->name, description->warnings[i]);
    return true;
}

static bool load_scenes(const serve_options *options, catalog *scenes, failure *error) {
    for (size_t i = 0; i < options->scene_count; i++)
        if (!add_scene(scenes, options->scenes[i], error))
            return false;
    return options->scene_count || add_scene(scenes, NULL, error);
}

int serve_run(const serve_options *options) {
    hub server = {.options = options};
    listen_address where;
    failure error;
    int status = EXIT_USAGE;
    if (choose_address(options, &where, &error) && load_scenes(options, &server.scenes, &error)) {
        server.files = site_create(&server.scenes, embedded_web);
        status = serve_until_signal(&server, &where, &error) ? EXIT_SUCCESS : EXIT_FAILURE;
        site_free(&server.files);
    }
    if (status != EXIT_SUCCESS)
        log_line("%s", error.message);
    catalog_free(&server.scenes);
    return status;
}
