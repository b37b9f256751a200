// The listening socket. It runs on the main thread and deals connections to the I/O threads.
//
// libwebsockets' own listener cannot feed several contexts, and spins when descriptors run out.
#pragma once

#include "server/net/context.h"

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t size;
} listen_address;

// A connection that has just been accepted.
typedef struct {
    int descriptor;
    admission admission;
} socket_mail;

// Prefers IPv4 where a name has both.
bool acceptor_resolve(const char *host, unsigned port, listen_address *out, failure *error);

// Returns the descriptor, and in `port` the one that it got; or -1, with errno set.
int acceptor_listen(const listen_address *where, unsigned *port);

// Raises the process's limit on descriptors, and lowers the rules' capacity to what that allows and
// sets their reserve. Call it before any libwebsockets context is created, since each sizes its
// tables by that limit.
void acceptor_fit_rules(connection_rules *rules, size_t threads);

// Accepts until the descriptor `wake` is readable, or until `deadline`, which may be INFINITY.
void acceptor_run(const net_context *context, int listener, int wake, double deadline);

// For when so many connections are being refused already that this one gets no more than a status,
// and under TLS none. The caller closes the socket.
void acceptor_refuse(const net_context *context, int descriptor, const admission *admission);
