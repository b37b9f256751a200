// Events that wait to go into the journal, so that many share one transaction.
//
// While writes fail they stay here, up to a limit, and are tried again each second.
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/metrics.h"
#include "server/storage/sqlite/event_store.h"

typedef struct {
    journal *log;
    metrics *counts;
    byte_buffer waiting; // Of MAIL_EVENT.
    size_t count;
    double next_write;
    bool failing;
    failure cause;
    drop_count unwritten, pushed_out;
} backlog;

backlog backlog_create(journal *log, metrics *counts);

// Returns false if events were still waiting, and so are lost.
bool backlog_close(backlog *events, failure *error);

void backlog_add(backlog *events, const mail *letter);

// When backlog_write next has something to do, or INFINITY.
double backlog_due(const backlog *events);

void backlog_write(backlog *events, double now);
