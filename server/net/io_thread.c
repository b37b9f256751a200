#include "server/net/io_thread.h"

#include <stdlib.h>
#include <string.h>

#include "server/net/connection.h"
#include "server/net/request_reader.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

enum { WATCH_MS = 1000, STOP_POLL_MS = 5, MANY_WEBSOCKETS = 32 };

#define LEAST_TURN_SECONDS 0.001

struct io_thread {
    pthread_t handle;
    bool started;
    uv_loop_t loop;
    uv_poll_t wakeup;
    uv_prepare_t before_sleep;
    uv_timer_t timer, round_timer;
    struct lws_context *library;
    bool library_closing;
    double stop_by, turn_began;

    mailbox *mailbox;
    byte_buffer batch;
    batcher to_rooms;
    connection_set connections;
};

// libwebsockets keeps process-wide state that it changes while a context is destroyed.
static pthread_mutex_t teardown_lock = PTHREAD_MUTEX_INITIALIZER;

static void stop_library(io_thread *thread) {
    pthread_mutex_lock(&teardown_lock);
    if (thread->library)
        lws_context_destroy(thread->library);
    pthread_mutex_unlock(&teardown_lock);
}

// Lets clients read their error, then drops the rest, then waits for the rooms to release them.
static void on_stopping(uv_timer_t *timer) {
    io_thread *thread = timer->data;
    if (!thread->library_closing) {
        if (thread->connections.open_websockets && clock_now() < thread->stop_by)
            return;
        thread->library_closing = true;
        stop_library(thread);
    }
    if (thread->connections.first)
        return;
    uv_close((uv_handle_t *)&thread->wakeup, NULL);
    uv_close((uv_handle_t *)&thread->before_sleep, NULL);
    uv_close((uv_handle_t *)&thread->timer, NULL);
    uv_close((uv_handle_t *)&thread->round_timer, NULL);
}

static void on_round(uv_timer_t *timer);

// Reads the sockets that have waited, and lets the rooms tick.
static void read_round(io_thread *thread) {
    const net_context *context = thread->connections.context;
    size_t index = thread->connections.sessions.io_thread;
    double now = clock_now();
    double next = tick_clock_plan_round(context->ticks, index, now);
    thread->connections.websockets.next_round = next;
    connection_read_round(&thread->connections, now);
    batcher_flush(&thread->to_rooms);
    if (isfinite(next)) {
        // The loop's time is rounded down to a millisecond, and a round must not be early.
        uint64_t due = (uint64_t)(next * 1000) + 1, from = uv_now(&thread->loop);
        uv_timer_start(&thread->round_timer, on_round, due > from ? due - from : 1, 0);
    }
    if (tick_clock_promise_round(context->ticks, index, next))
        for (size_t i = 0; i < context->threads; i++)
            mailbox_wake(&context->room_mailboxes[i]);
}

static void on_round(uv_timer_t *timer) {
    read_round(timer->data);
}

static void on_mail(uv_poll_t *wakeup, int status, int events) {
    (void)status, (void)events;
    io_thread *thread = wakeup->data;
    mailbox_take(thread->mailbox, &thread->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&thread->batch, mail));) {
        if (mail->kind == MAIL_SOCKET) {
            connection_adopt(&thread->connections, (const socket_mail *)mail->payload);
        } else if (mail->kind == MAIL_STOP) {
            thread->stop_by = clock_now() + TIME_TO_STOP;
            connection_stop_all(&thread->connections);
            uv_timer_start(&thread->timer, on_stopping, 0, STOP_POLL_MS);
        } else {
            connection_deliver(mail);
        }
    }
    connection_flush_all(&thread->connections);
}

// Waking for each message costs more than reading it. So when many sockets do not wait for a round,
// a turn of the loop that was very short is followed by a pause.
static void pace(io_thread *thread) {
    const connection_set *set = &thread->connections;
    if (set->open_websockets < set->websockets.waiting + MANY_WEBSOCKETS)
        return;
    struct timespec until = clock_timespec(thread->turn_began + LEAST_TURN_SECONDS);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    thread->turn_began = clock_now();
}

// Everything that one turn of the loop received goes to the rooms together.
static void on_before_sleep(uv_prepare_t *handle) {
    io_thread *thread = handle->data;
    batcher_flush(&thread->to_rooms);
    pace(thread);
}

static void on_watch(uv_timer_t *timer) {
    io_thread *thread = timer->data;
    thread->connections.sessions.date_offset = clock_date_offset();
    tick_clock_set_streams(thread->connections.context->ticks,
                           thread->connections.sessions.io_thread,
                           connection_watch_all(&thread->connections));
    if (isinf(thread->connections.websockets.next_round))
        read_round(thread);
}

static void *run(void *argument) {
    io_thread *thread = argument;
    usage_publish(&thread->connections.context->io_clocks[thread->connections.sessions.io_thread]);
    uv_run(&thread->loop, UV_RUN_DEFAULT);
    stop_library(thread); // On a loop that is not its own, that takes a second call.
    return NULL;
}

static void log_library(int level, const char *line) {
    (void)level;
    char *text = memory_format("%.*s", (int)strcspn(line, "\n"), line);
    LOG(LOG_NOTICE, "libwebsockets", log_text("message", text));
    free(text);
}

static bool start_library(io_thread *thread, const net_context *context, size_t index) {
    // Sessions judge silence themselves. By default the library also drops, after 310 s, any client
    // that has not answered a ping, however much it sends.
    static const lws_retry_bo_t never_idle = {0};
    void *loops[] = {&thread->loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .foreign_loops = loops,
        .pcontext = &thread->library,
        .user = &thread->connections,
        .alpn = "http/1.1",
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = connection_protocols,
        .pt_serv_buf_size = 2 * REQUEST_HEAD_BYTES,
        .timeout_secs = TIME_FOR_REQUEST,
        .keepalive_timeout = TIME_FOR_REQUEST,
        .retry_and_idle_policy = &never_idle,
        .max_http_header_data = REQUEST_HEAD_BYTES,
        .gid = -1,
        .uid = -1,
    };
    lws_set_log_level(LLL_ERR, log_library);
    if (context->tls && index == 0) // OpenSSL is set up once for the process.
        info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT;
    thread->library = lws_create_context(&info);
    if (context->tls) {
        // The certificate comes from tls.h. A plain request gets through, to be sent to HTTPS.
        info.options |= LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
        info.options |= LWS_SERVER_OPTION_ALLOW_NON_SSL_ON_SSL_PORT;
        info.options |= LWS_SERVER_OPTION_ALLOW_HTTP_ON_HTTPS_LISTENER;
    }
    if (thread->library)
        thread->connections.vhost = lws_create_vhost(thread->library, &info);
    return thread->connections.vhost != NULL;
}

io_thread *io_thread_prepare(const net_context *context, size_t index, failure *error) {
    io_thread *thread = memory_zeroed(1, sizeof *thread);
    thread->connections.context = context;
    thread->mailbox = &context->io_mailboxes[index];
    int wakeup = mailbox_descriptor(thread->mailbox);
    int status = wakeup < 0 ? uv_translate_sys_error(errno) : uv_loop_init(&thread->loop);
    if (status == 0)
        status = uv_poll_init(&thread->loop, &thread->wakeup, wakeup);
    if (status != 0 || !start_library(thread, context, index)) {
        failure_set(error, "cannot set up an I/O thread: %s",
                    status ? uv_strerror(status)
                           : "libwebsockets did not start (is libwebsockets-evlib-uv installed?)");
        free(thread);
        return NULL;
    }
    thread->wakeup.data = thread->before_sleep.data = thread->timer.data =
        thread->round_timer.data = thread;
    uv_poll_start(&thread->wakeup, UV_READABLE, on_mail);
    uv_prepare_init(&thread->loop, &thread->before_sleep);
    uv_prepare_start(&thread->before_sleep, on_before_sleep);
    uv_timer_init(&thread->loop, &thread->timer);
    uv_timer_start(&thread->timer, on_watch, WATCH_MS, WATCH_MS);
    uv_timer_init(&thread->loop, &thread->round_timer);

    thread->to_rooms = batcher_create(context->room_mailboxes, context->threads);
    thread->connections.websockets =
        (websocket_context){&thread->loop, &thread->connections.scratch, .next_round = INFINITY};
    thread->connections.sessions = (session_context){.io_thread = index,
                                                     .client_rate = context->client_rate,
                                                     .send_rate = context->send_rate,
                                                     .to_rooms = &thread->to_rooms,
                                                     .decoder = plain_decoder_create(),
                                                     .key = context->router.access.key,
                                                     .date_offset = clock_date_offset(),
                                                     .metrics = context->metrics};
    memory_require(thread->connections.sessions.decoder);
    return thread;
}

bool io_thread_start(io_thread *thread, failure *error) {
    if (!thread_start(&thread->handle, run, thread, "an I/O thread", error))
        return false;
    thread->started = true;
    pthread_setname_np(thread->handle, "holdfast-io");
    return true;
}

void io_thread_join(io_thread *thread) {
    if (thread->started)
        pthread_join(thread->handle, NULL);
    else
        run(thread);
    uv_loop_close(&thread->loop);
    plain_decoder_free(thread->connections.sessions.decoder);
    buffer_free(&thread->connections.scratch);
    buffer_free(&thread->batch);
    batcher_free(&thread->to_rooms);
    free(thread);
}
