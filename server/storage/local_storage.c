#include "server/storage/local_storage.h"

#include <math.h>
#include <stdlib.h>

#include "server/runtime/log.h"
#include "server/runtime/memory.h"

#define WRITE_SECONDS 0.1
#define RETRY_SECONDS 1.0

enum { KEEP_BYTES = 64 << 10 };

event_batch event_batch_create(event_store *store, metrics *metrics) {
    return (event_batch){.log = store,
                         .counts = metrics,
                         .unwritten = {.counts = metrics, .reason = "unwritten"},
                         .pushed_out = {.counts = metrics, .reason = "retention"}};
}

bool event_batch_close(event_batch *events, failure *error) {
    drops_tell(&events->unwritten, INFINITY);
    drops_tell(&events->pushed_out, INFINITY);
    buffer_free(&events->waiting);
    size_t lost = events->count;
    return lost == 0 || failure_set(error, "the latest %zu event%s lost: %s", lost,
                                    lost == 1 ? " is" : "s are", events->cause.message);
}

// Floods leave half of the space to other events.
void event_batch_add(event_batch *events, const mail *mail) {
    logged_event entry = logged_event_unpack(mail->payload);
    if (events->waiting.size >= LIMIT_UNWRITTEN_EVENT_BYTES / (entry.in_flood ? 2U : 1U)) {
        drops_add(&events->unwritten, entry.room, 1);
        return;
    }
    mailbox_keep(&events->waiting, mail);
    events->count++;
}

double event_batch_due(const event_batch *events) {
    return events->count ? events->next_write
                         : fmin(drops_due(&events->unwritten), drops_due(&events->pushed_out));
}

static void write_waiting(event_batch *events, double now) {
    logged_event *entries = memory_zeroed(events->count, sizeof *entries);
    size_t count = 0;
    for (const mail *mail = NULL; (mail = mailbox_next(&events->waiting, mail));)
        entries[count++] = logged_event_unpack(mail->payload);
    bool written =
        event_store_write(events->log, entries, count, &events->pushed_out, &events->cause);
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

void event_batch_write(event_batch *events, double now) {
    if (events->count)
        write_waiting(events, now);
    drops_tell(&events->unwritten, now);
    drops_tell(&events->pushed_out, now);
}
