#include "server/acceptor.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/clock.h"
#include "server/limits.h"
#include "server/log.h"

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

bool acceptor_is_loopback(const listen_address *where) {
    if (where->any.sa_family == AF_INET)
        return ntohl(where->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&where->v6.sin6_addr);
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

size_t acceptor_capacity(unsigned threads) {
    // A connection may also hold a file open. The limit is set even where that lowers it: above ten
    // million, as in some containers, libwebsockets falls back to 2,560.
    rlim_t spare = SPARE + (rlim_t)SPARE_PER_THREAD * threads;
    rlim_t wanted = (rlim_t)2 * LIMIT_CONNECTIONS + spare;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t granted = limit.rlim_cur < wanted ? limit.rlim_cur : wanted;
    return granted > spare ? (granted - spare) / 2 : 0;
}

typedef struct {
    hub *server;
    size_t capacity, next_thread;
    courier to_io;
    double quiet_until;
} acceptor;

static void complain(acceptor *state, const char *cause) {
    double now = clock_now();
    if (now < state->quiet_until)
        return;
    state->quiet_until = now + COMPLAINT_SECONDS;
    log_line("cannot take more connections: %s", cause);
}

static void refuse(acceptor *state, int descriptor) {
    static const char answer[] = "HTTP/1.1 503 Service Unavailable\r\n"
                                 "Content-Type: text/plain; charset=utf-8\r\n"
                                 "Content-Length: 43\r\nRetry-After: 5\r\nConnection: close\r\n\r\n"
                                 "The server is at its limit of connections.\n";
    // Closing with the request unread would reset the connection, and might lose the answer.
    char request[4096];
    recv(descriptor, request, sizeof request, 0);
    send(descriptor, answer, sizeof answer - 1, MSG_NOSIGNAL);
    close(descriptor);
    complain(state, "the server is at its limit");
}

// Returns false if the system is short of descriptors or memory.
static bool accept_waiting(acceptor *state, int listener) {
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int descriptor = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0) {
            bool starved =
                errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
            if (starved)
                complain(state, strerror(errno));
            return !starved;
        }
        if (atomic_load(&state->server->connections) >= state->capacity) {
            refuse(state, descriptor);
            continue;
        }
        atomic_fetch_add(&state->server->connections, 1);
        set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
        courier_copy(&state->to_io, state->next_thread++ % state->to_io.count, MAIL_SOCKET, NULL,
                     &descriptor, sizeof descriptor);
    }
    return true;
}

void acceptor_run(hub *server, int listener, size_t capacity, int stop) {
    acceptor state = {.server = server,
                      .capacity = capacity,
                      .to_io = courier_create(server->io_boxes, server->options->threads)};
    struct pollfd watched[] = {{.fd = stop, .events = POLLIN}, {.fd = listener, .events = POLLIN}};
    for (bool healthy = true;;) {
        poll(watched, healthy ? 2 : 1, healthy ? -1 : BACK_OFF_MS);
        if (watched[0].revents)
            break;
        healthy = accept_waiting(&state, listener);
        courier_flush(&state.to_io);
    }
    courier_free(&state.to_io);
}
