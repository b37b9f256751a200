// The listening socket. It runs on the main thread and deals connections to the I/O threads.
//
// libwebsockets' own listener cannot feed several contexts, and spins when descriptors run out.
#pragma once

#include "base/failure.h"
#include "server/server.h"

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t size;
} listen_address;

// Prefers IPv4 where a name has both.
bool acceptor_resolve(const char *host, unsigned port, listen_address *out, failure *error);

// Returns the descriptor, and in `port` the one that it got; or -1, with errno set.
int acceptor_listen(const listen_address *where, unsigned *port);

// Raises the process's limit on descriptors, and returns the options' limits on connections, as far
// as that allows. Call it before any libwebsockets context is created, since each sizes its tables
// by that limit.
connection_rules acceptor_rules(const serve_options *options);

// Accepts until the descriptor `wake` is readable, or until `deadline`, which may be INFINITY.
void acceptor_run(server *server, int listener, int wake, double deadline);

// For when so many are being refused already that one gets no more than a status, and under TLS
// none. The caller closes the socket.
void acceptor_turn_away(server *server, const socket_mail *accepted);
