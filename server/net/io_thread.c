#include "server/net/io_thread.h"

#include <stdlib.h>
#include <string.h>

#include "server/net/connection.h"
#include "server/net/reply.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

enum { WATCH_MS = 1000, STOP_POLL_MS = 5, MANY_SESSIONS = 32 };

#define LEAST_TURN_SECONDS 0.001

struct io_thread {
    pthread_t thread;
    bool started;
    uv_loop_t loop;
    uv_async_t wakeup;
    uv_prepare_t before_sleep;
    uv_timer_t timer;
    struct lws_context *context;
    bool context_closing;
    double stop_by, turn_began;

    mailbox *box;
    byte_buffer batch;
    batcher to_rooms;
    connection_set connections;
};

// libwebsockets keeps process-wide state that it changes while a context is destroyed.
static pthread_mutex_t teardown_lock = PTHREAD_MUTEX_INITIALIZER;

static void destroy_context(io_thread *worker) {
    pthread_mutex_lock(&teardown_lock);
    if (worker->context)
        lws_context_destroy(worker->context);
    pthread_mutex_unlock(&teardown_lock);
}

// Lets clients read their error, then drops the rest, then waits for the rooms to release them.
static void on_stopping(uv_timer_t *timer) {
    io_thread *worker = timer->data;
    if (!worker->context_closing) {
        if (worker->connections.open_sessions && clock_now() < worker->stop_by)
            return;
        worker->context_closing = true;
        destroy_context(worker);
    }
    if (worker->connections.first)
        return;
    uv_close((uv_handle_t *)&worker->wakeup, NULL);
    uv_close((uv_handle_t *)&worker->before_sleep, NULL);
    uv_close((uv_handle_t *)&worker->timer, NULL);
}

static void on_mail(uv_async_t *wakeup) {
    io_thread *worker = wakeup->data;
    mailbox_take(worker->box, &worker->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&worker->batch, mail));) {
        if (mail->kind == MAIL_SOCKET) {
            connection_adopt(&worker->connections, (const socket_mail *)mail->payload);
        } else if (mail->kind == MAIL_STOP) {
            worker->stop_by = clock_now() + TIME_TO_STOP;
            connection_stop_all(&worker->connections);
            uv_timer_start(&worker->timer, on_stopping, 0, STOP_POLL_MS);
        } else {
            connection_deliver(mail);
        }
    }
}

// Waking for each input costs more than reading it, and an input waits for the next tick anyway.
// So with many users, a turn of the loop that was very short is followed by a pause.
static void pace(io_thread *worker) {
    if (worker->connections.open_sessions < MANY_SESSIONS)
        return;
    struct timespec until = clock_timespec(worker->turn_began + LEAST_TURN_SECONDS);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    worker->turn_began = clock_now();
}

// Everything that one turn of the loop received goes to the rooms together.
static void on_before_sleep(uv_prepare_t *handle) {
    io_thread *worker = handle->data;
    batcher_flush(&worker->to_rooms);
    pace(worker);
}

static void on_watch(uv_timer_t *timer) {
    io_thread *worker = timer->data;
    worker->connections.sessions.date_offset = clock_date_offset();
    connection_watch_all(&worker->connections);
}

static void *run(void *argument) {
    io_thread *worker = argument;
    usage_publish(&worker->connections.server->io_clocks[worker->connections.sessions.io_thread]);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    destroy_context(worker); // On a loop that is not its own, that takes a second call.
    return NULL;
}

static void log_library(int level, const char *line) {
    (void)level;
    char *text = memory_format("%.*s", (int)strcspn(line, "\n"), line);
    LOG(LOG_NOTICE, "libwebsockets", log_text("message", text));
    free(text);
}

static bool create_context(io_thread *worker, server *server, size_t index) {
    // Sessions judge silence themselves. By default the library also drops, after 310 s, any client
    // that has not answered a ping, however much it sends.
    static const lws_retry_bo_t never_idle = {0};
    void *loops[] = {&worker->loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .foreign_loops = loops,
        .pcontext = &worker->context,
        .user = server,
        .alpn = "http/1.1",
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = connection_protocols,
        .pt_serv_buf_size = 2 * REPLY_REQUEST_BYTES,
        .timeout_secs = TIME_FOR_REQUEST,
        .keepalive_timeout = TIME_FOR_REQUEST,
        .retry_and_idle_policy = &never_idle,
        .max_http_header_data = REPLY_REQUEST_BYTES,
        .gid = -1,
        .uid = -1,
    };
    lws_set_log_level(LLL_ERR, log_library);
    if (server->identity && index == 0) // OpenSSL is set up once for the process.
        info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT;
    worker->context = lws_create_context(&info);
    if (server->identity) {
        // The certificate comes from tls.h. A plain request gets through, to be sent to HTTPS.
        info.options |= LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
        info.options |= LWS_SERVER_OPTION_ALLOW_NON_SSL_ON_SSL_PORT;
        info.options |= LWS_SERVER_OPTION_ALLOW_HTTP_ON_HTTPS_LISTENER;
    }
    if (worker->context)
        worker->connections.host = lws_create_vhost(worker->context, &info);
    return worker->connections.host != NULL;
}

io_thread *io_thread_prepare(server *server, size_t index, failure *error) {
    io_thread *worker = memory_zeroed(1, sizeof *worker);
    int status = uv_loop_init(&worker->loop);
    if (status == 0)
        status = uv_async_init(&worker->loop, &worker->wakeup, on_mail);
    if (status != 0 || !create_context(worker, server, index)) {
        failure_set(error, "cannot set up an I/O thread: %s",
                    status ? uv_strerror(status)
                           : "libwebsockets did not start (is libwebsockets-evlib-uv installed?)");
        free(worker);
        return NULL;
    }
    worker->wakeup.data = worker->before_sleep.data = worker->timer.data = worker;
    uv_prepare_init(&worker->loop, &worker->before_sleep);
    uv_prepare_start(&worker->before_sleep, on_before_sleep);
    uv_timer_init(&worker->loop, &worker->timer);
    uv_timer_start(&worker->timer, on_watch, WATCH_MS, WATCH_MS);

    worker->box = &server->io_boxes[index];
    worker->box->wakeup = &worker->wakeup;
    worker->to_rooms = batcher_create(server->room_boxes, server->options->threads);
    worker->connections.server = server;
    worker->connections.loop = &worker->loop;
    worker->connections.sessions = (session_context){.io_thread = index,
                                                     .client_rate = server->options->client_rate,
                                                     .send_rate = server->options->send_rate,
                                                     .to_rooms = &worker->to_rooms,
                                                     .decoder = plain_decoder_create(),
                                                     .key = &server->options->key,
                                                     .date_offset = clock_date_offset(),
                                                     .counts = &server->counts};
    memory_require(worker->connections.sessions.decoder);
    return worker;
}

bool io_thread_start(io_thread *worker, failure *error) {
    if (!thread_start(&worker->thread, run, worker, "an I/O thread", error))
        return false;
    worker->started = true;
    pthread_setname_np(worker->thread, "holdfast-io");
    return true;
}

void io_thread_join(io_thread *worker) {
    if (worker->started)
        pthread_join(worker->thread, NULL);
    else
        run(worker);
    uv_loop_close(&worker->loop);
    plain_decoder_free(worker->connections.sessions.decoder);
    buffer_free(&worker->connections.scratch);
    buffer_free(&worker->batch);
    batcher_free(&worker->to_rooms);
    free(worker);
}
