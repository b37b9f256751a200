// What the acceptor and the I/O threads share. threads.c fills it in, and it outlives them.
#pragma once

#include "server/http/router.h"
#include "server/net/connection_limits.h"
#include "server/net/tls_certificate.h"
#include "server/runtime/process_usage.h"
#include "server/runtime/tick_clock.h"

typedef struct {
    size_t threads;
    mailbox *io_mailboxes, *room_mailboxes; // One of each for each thread,
    usage_clock *io_clocks;                 // and one of these.
    unsigned send_rate, client_rate;        // As session_context has them.
    tick_clock *ticks;
    connection_limits *limits;
    tls *tls; // NULL without TLS.
    metrics *metrics;
    router router;
} net_context;
