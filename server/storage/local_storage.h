// Events that wait to go into the event store, so that many share one transaction.
//
// While writes fail they stay here, up to a limit, and are tried again each second.
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/metrics.h"
#include "server/storage/sqlite/event_store.h"

typedef struct {
    event_store *log;
    metrics *counts;
    byte_buffer waiting; // Of MAIL_EVENT.
    size_t count;
    double next_write;
    bool failing;
    failure cause;
    drop_count unwritten, pushed_out;
} event_batch;

event_batch event_batch_create(event_store *store, metrics *metrics);

// Returns false if events were still waiting, and so are lost.
bool event_batch_close(event_batch *events, failure *error);

void event_batch_add(event_batch *events, const mail *mail);

// When event_batch_write next has something to do, or INFINITY.
double event_batch_due(const event_batch *events);

void event_batch_write(event_batch *events, double now);
