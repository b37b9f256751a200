// What all of a server's threads can reach. serve.c owns it, and it outlives them.
//
//     acceptor --sockets--> I/O threads <--mail--> room threads
#pragma once

#include "server/mailbox.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/site.h"
#include "server/usage.h"

typedef struct {
    const serve_options *options;
    catalog scenes;
    site files;
    mailbox *io_boxes, *room_boxes; // One of each for each of options->threads.
    atomic_size_t connections, rooms;
    usage_clock io_clocks[LIMIT_THREADS];
    metrics counts;
} hub;
