#include "server/events/backlog.h"

#include <math.h>
#include <stdlib.h>

#include "server/log.h"
#include "server/memory.h"

#define WRITE_SECONDS 0.1
#define RETRY_SECONDS 1.0

enum { KEEP_BYTES = 64 << 10 };

void backlog_add(backlog *events, const mail *letter) {
    if (events->waiting.size >= LIMIT_UNWRITTEN_EVENT_BYTES) {
        events->counts->events_dropped++;
        return;
    }
    mailbox_keep(&events->waiting, letter);
    events->count++;
}

double backlog_due(const backlog *events) {
    return events->count ? events->next_write : INFINITY;
}

void backlog_write(backlog *events, double now) {
    if (!events->count)
        return;
    log_entry *entries = memory_zeroed(events->count, sizeof *entries);
    size_t count = 0;
    for (const mail *letter = NULL; (letter = mailbox_next(&events->waiting, letter));)
        entries[count++] = entry_unpack(letter->payload);
    bool written = journal_write(events->log, entries, count, &events->cause);
    free(entries);
    if (written) {
        events->counts->events_written += count;
        memory_recycle(&events->waiting, KEEP_BYTES);
        events->count = 0;
    } else {
        events->counts->store_failures++;
    }
    if (!written && !events->failing)
        LOG(LOG_ERROR, "events_failing", log_text("message", events->cause.message));
    else if (written && events->failing)
        LOG(LOG_INFO, "events_recovered", log_number("events", (double)count));
    events->failing = !written;
    events->next_write = now + (written ? WRITE_SECONDS : RETRY_SECONDS);
}
