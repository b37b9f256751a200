#include "server/net/acceptor.h"

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/runtime/clock.h"
#include "server/runtime/limits.h"
#include "server/runtime/refusal.h"

enum {
    BACK_OFF_MS = 100,
    ACCEPTS_PER_TURN = 64,
    COMPLAINT_SECONDS = 10,
    // The kernel would otherwise take megabytes of states for a reader that has stalled.
    UNSENT_BYTES = 8 << 10,
    // Descriptors for other things than connections.
    SPARE = 32,
    SPARE_PER_THREAD = 12,
};

bool acceptor_resolve(const char *host, unsigned port, listen_address *out, failure *error) {
    char service[16];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int status = getaddrinfo(host, service, &hints, &found);
    if (status != 0)
        return failure_set(error, "--host: cannot resolve \"%s\": %s", host, gai_strerror(status));
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found->ai_next; other; other = other->ai_next)
        if (other->ai_family == AF_INET && chosen->ai_family != AF_INET)
            chosen = other;
    *out = (listen_address){.size = chosen->ai_addrlen};
    memcpy(&out->v6, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

static void set_option(int descriptor, int level, int name, int value) {
    setsockopt(descriptor, level, name, &value, sizeof value);
}

int acceptor_listen(const listen_address *where, unsigned *port) {
    int listener = socket(where->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    listen_address bound = *where;
    if (bind(listener, &where->any, where->size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, &bound.any, &bound.size) != 0) {
        int cause = errno;
        close(listener);
        errno = cause;
        return -1;
    }
    *port = ntohs(bound.any.sa_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
    return listener;
}

connection_rules acceptor_rules(const serve_options *options) {
    // A connection that is served has a second one, for a file or a WebSocket. The limit is set
    // even where that lowers it: above ten million, as in some containers, libwebsockets falls back
    // to 2,560.
    rlim_t spare = SPARE + (rlim_t)SPARE_PER_THREAD * options->threads;
    rlim_t wanted = (rlim_t)2 * options->max_connections + LIMIT_REFUSING + spare;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t granted = limit.rlim_cur < wanted ? limit.rlim_cur : wanted;
    size_t left = granted > spare ? granted - spare : 0;
    size_t reserve = granted == wanted || left / 4 > LIMIT_REFUSING ? LIMIT_REFUSING : left / 4;
    size_t capacity = (left - reserve) / 2;
    return (connection_rules){
        .capacity = capacity < options->max_connections ? capacity : options->max_connections,
        .reserve = reserve,
        .per_address = options->max_per_address,
        .limits_loopback = options->limits_loopback,
        .proxies = &options->proxies};
}

typedef struct {
    server *server;
    size_t next_thread;
    batcher to_io;
    double quiet_until;
} acceptor;

static void complain(acceptor *state, const char *cause) {
    double now = clock_now();
    if (now < state->quiet_until)
        return;
    state->quiet_until = now + COMPLAINT_SECONDS;
    LOG(LOG_ERROR, "cannot_accept", log_text("message", cause));
}

void acceptor_turn_away(server *server, const socket_mail *accepted) {
    plain_fault fault = {accepted->pass.refusal, ""};
    connection_limits_explain(&server->door, &accepted->pass, fault.message, sizeof fault.message);
    refusal_record(&server->counts, fault.code, fault.message, accepted->pass.from, NULL);
    // Closing with the request unread would reset the connection, and might lose the answer.
    char text[4096];
    recv(accepted->descriptor, text, sizeof text, 0);
    int size = snprintf(text, sizeof text,
                        "HTTP/1.1 %s\r\nContent-Type: text/plain; charset=utf-8\r\n"
                        "Retry-After: 5\r\nConnection: close\r\n\r\n%s: %s\n",
                        connection_limits_status(&accepted->pass),
                        names_error(fault.code, NULL).code, fault.message);
    if (!server->identity)
        send(accepted->descriptor, text, size, MSG_NOSIGNAL);
}

// Returns false if the system is short of descriptors or memory.
static bool accept_waiting(acceptor *state, int listener) {
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        listen_address peer = {.size = sizeof peer.v6};
        int descriptor = accept4(listener, &peer.any, &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0) {
            bool starved =
                errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
            if (starved)
                complain(state, strerror(errno));
            return !starved;
        }
        socket_mail accepted = {.descriptor = descriptor};
        if (!connection_limits_enter(&state->server->door, address_of_socket(&peer.any),
                                     &accepted.pass)) {
            acceptor_turn_away(state->server, &accepted);
            close(descriptor);
            continue;
        }
        set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
        batcher_copy(&state->to_io, state->next_thread++ % state->to_io.count, MAIL_SOCKET, NULL,
                     &accepted, sizeof accepted);
    }
    return true;
}

void acceptor_run(server *server, int listener, int wake, double deadline) {
    acceptor state = {.server = server,
                      .to_io = batcher_create(server->io_boxes, server->options->threads)};
    struct pollfd watched[] = {{.fd = wake, .events = POLLIN}, {.fd = listener, .events = POLLIN}};
    for (bool healthy = true; clock_now() < deadline;) {
        poll(watched, healthy ? 2 : 1, healthy && isinf(deadline) ? -1 : BACK_OFF_MS);
        if (watched[0].revents)
            break;
        healthy = accept_waiting(&state, listener);
        batcher_flush(&state.to_io);
    }
    batcher_free(&state.to_io);
}
