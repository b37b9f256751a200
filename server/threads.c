#include "server/threads.h"

#include "server/runtime/clock.h"

static bool start_workers(server *server, failure *error) {
    const serve_options *options = server->options;
    server->recordings = (file_writer){.data = options->data,
                                       .most_file_bytes = options->max_recording_size * MEGABYTE,
                                       .most_bytes = options->recording_space * MEGABYTE,
                                       .metrics = &server->metrics,
                                       .scenes = &server->scenes};
    server->api.rooms =
        (room_threads){server->room_mailboxes, options->threads, server->storage, &server->scenes};
    server->api.recordings = options->data ? &server->recordings : NULL;
    server->api.uploads = server->uploads;
    server->api.metrics = &server->metrics;
    return api_start(&server->api, error) &&
           (!options->data || file_writer_start(&server->recordings, error));
}

static bool start_rooms(server *server, failure *error) {
    const serve_options *options = server->options;
    server->room_options = (room_thread_options){.tick_rate = options->tick_rate,
                                                 .send_rate = options->send_rate,
                                                 .most_users = options->max_room_users,
                                                 .most_rooms = options->max_rooms,
                                                 .threads = options->threads,
                                                 .room_mailboxes = server->room_mailboxes,
                                                 .io_mailboxes = server->io_mailboxes,
                                                 .io_clocks = server->io_clocks,
                                                 .ticks = &server->ticks,
                                                 .scenes = &server->scenes,
                                                 .storage = server->storage,
                                                 .recordings = server->api.recordings,
                                                 .metrics = &server->metrics,
                                                 .draining = &server->draining};
    for (size_t *count = &server->room_count; *count < options->threads; ++*count) {
        server->rooms[*count] = room_thread_start(&server->room_options, *count, error);
        if (!server->rooms[*count])
            return false;
    }
    return true;
}

static void print_metrics(void *owner, FILE *out) {
    server *server = owner;
    metrics_print(&server->metrics, out);
    metrics_print_gauge(out, "holdfast_connections", "Connections that are open.",
                        (double)connection_limits_connections(&server->limits));
    metrics_print_gauge(out, "holdfast_draining", "Whether the server is about to stop.",
                        server->draining);
    if (server->tls)
        metrics_print_gauge(out, "holdfast_certificate_expiry_seconds",
                            "When the certificate expires, since 1970.", tls_expiry(server->tls));
}

static bool start_io(server *server, failure *error) {
    const serve_options *options = server->options;
    router router = {.access = {.key = &options->key,
                                .open = options->open,
                                .uses_tls = server->tls != NULL,
                                .host = options->host,
                                .origins = options->origins},
                     .files = &server->files,
                     .invitations = &server->invitations,
                     .api = &server->api,
                     .storage = server->storage,
                     .draining = &server->draining,
                     .metrics = &server->metrics,
                     .print_metrics = print_metrics,
                     .owner = server};
    server->net = (net_context){.threads = options->threads,
                                .io_mailboxes = server->io_mailboxes,
                                .room_mailboxes = server->room_mailboxes,
                                .io_clocks = server->io_clocks,
                                .send_rate = options->send_rate,
                                .ticks = &server->ticks,
                                .client_rate = options->client_rate,
                                .limits = &server->limits,
                                .tls = server->tls,
                                .metrics = &server->metrics,
                                .router = router};
    for (size_t *count = &server->io_count; *count < server->options->threads; ++*count) {
        server->io[*count] = io_thread_prepare(&server->net, *count, error);
        if (!server->io[*count])
            return false;
    }
    for (size_t i = 0; i < server->io_count; i++)
        if (!io_thread_start(server->io[i], error))
            return false;
    return true;
}

bool threads_start(server *server, failure *error) {
    const serve_options *options = server->options;
    tick_clock_init(&server->ticks, options->tick_rate, options->send_rate, options->threads,
                    clock_now());
    for (size_t i = 0; i < options->threads; i++) {
        mailbox_init(&server->io_mailboxes[i]);
        mailbox_init(&server->room_mailboxes[i]);
    }
    return start_workers(server, error) && start_rooms(server, error) && start_io(server, error);
}

static void mail_stop(mailbox *mailboxes, size_t count) {
    for (size_t i = 0; i < count; i++)
        mailbox_post(&mailboxes[i], MAIL_STOP, NULL, NULL, 0);
}

void threads_stop(server *server) {
    mail_stop(server->io_mailboxes, server->io_count);
    for (size_t i = 0; i < server->io_count; i++)
        io_thread_join(server->io[i]);
    api_stop(&server->api);
    mail_stop(server->room_mailboxes, server->room_count);
    for (size_t i = 0; i < server->room_count; i++)
        room_thread_join(server->rooms[i]);
    file_writer_stop(&server->recordings);
    for (size_t i = 0; i < server->options->threads; i++) {
        mailbox_free(&server->io_mailboxes[i]);
        mailbox_free(&server->room_mailboxes[i]);
    }
}
