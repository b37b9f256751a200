// Events that wait to go into the journal, so that many share one transaction.
//
// While writes fail they stay here, up to a limit, and are tried again each second.
#pragma once

#include "server/events/journal.h"
#include "server/mailbox.h"
#include "server/metrics.h"

// Set the first two and zero the rest. Free `waiting` at the end.
typedef struct {
    journal *log;
    metrics *counts;

    byte_buffer waiting; // Of MAIL_EVENT.
    size_t count;
    double next_write;
    bool failing;
    failure cause;
} backlog;

void backlog_add(backlog *events, const mail *letter);

// When they are next due to be written, or INFINITY.
double backlog_due(const backlog *events);

void backlog_write(backlog *events, double now);
