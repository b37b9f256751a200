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
    QUIET_SECONDS = 10,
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

void acceptor_fit_rules(connection_rules *rules, size_t threads) {
    // A connection that is served has a second one, for a file or a WebSocket. The limit is set
    // even where that lowers it: above ten million, as in some containers, libwebsockets falls back
    // to 2,560.
    rlim_t spare = SPARE + (rlim_t)SPARE_PER_THREAD * threads;
    rlim_t wanted = (rlim_t)2 * rules->capacity + LIMIT_REFUSING + spare;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t granted = limit.rlim_cur < wanted ? limit.rlim_cur : wanted;
    size_t left = granted > spare ? granted - spare : 0;
    rules->reserve = granted == wanted || left / 4 > LIMIT_REFUSING ? LIMIT_REFUSING : left / 4;
    size_t capacity = (left - rules->reserve) / 2;
    rules->capacity = capacity < rules->capacity ? capacity : rules->capacity;
}

typedef struct {
    const net_context *context;
    size_t next_thread;
    batcher to_io;
    double quiet_until;
} acceptor;

void acceptor_refuse(const net_context *context, int descriptor, const admission *admission) {
    plain_fault fault = connection_limits_fault(context->limits, admission);
    refusal_record(context->metrics, fault.code, fault.message, admission->from, NULL);
    // Closing with the request unread would reset the connection, and might lose the answer.
    char text[4096];
    recv(descriptor, text, sizeof text, 0);
    int size = snprintf(text, sizeof text,
                        "HTTP/1.1 %s\r\nContent-Type: text/plain; charset=utf-8\r\n"
                        "Retry-After: 5\r\nConnection: close\r\n\r\n%s: %s\n",
                        http_status_text(http_status_of(fault.code)),
                        names_error(fault.code, NULL).code, fault.message);
    if (!context->tls)
        send(descriptor, text, size, MSG_NOSIGNAL);
}

// Returns false if the system is short of descriptors or memory.
static bool accept_waiting(acceptor *acceptor, int listener) {
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        listen_address peer = {.size = sizeof peer.v6};
        int descriptor = accept4(listener, &peer.any, &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0) {
            bool exhausted =
                errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
            if (exhausted && clock_now() >= acceptor->quiet_until) {
                acceptor->quiet_until = clock_now() + QUIET_SECONDS;
                LOG(LOG_ERROR, "cannot_accept", log_text("message", strerror(errno)));
            }
            return !exhausted;
        }
        socket_mail accepted = {.descriptor = descriptor};
        if (!connection_limits_enter(acceptor->context->limits, address_of_socket(&peer.any),
                                     &accepted.admission)) {
            acceptor_refuse(acceptor->context, descriptor, &accepted.admission);
            close(descriptor);
            continue;
        }
        set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
        batcher_copy(&acceptor->to_io, acceptor->next_thread++ % acceptor->to_io.count, MAIL_SOCKET,
                     NULL, &accepted, sizeof accepted);
    }
    return true;
}

void acceptor_run(const net_context *context, int listener, int wake, double deadline) {
    acceptor acceptor = {.context = context,
                         .to_io = batcher_create(context->io_mailboxes, context->threads)};
    struct pollfd watched[] = {{.fd = wake, .events = POLLIN}, {.fd = listener, .events = POLLIN}};
    for (bool healthy = true; clock_now() < deadline;) {
        poll(watched, healthy ? 2 : 1, healthy && isinf(deadline) ? -1 : BACK_OFF_MS);
        if (watched[0].revents)
            break;
        healthy = accept_waiting(&acceptor, listener);
        batcher_flush(&acceptor.to_io);
    }
    batcher_free(&acceptor.to_io);
}
