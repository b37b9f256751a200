// The thread that writes the event log, sees errands on their way, and writes their answers, so
// that neither a tick nor an I/O thread waits for any of that.
#pragma once

#include "server/storage/redis/url.h"
#include "server/storage/sqlite/event_store.h"
#include "server/storage/sqlite/sqlite_store.h"

typedef struct clerk clerk;

// All of these must outlive the clerk.
typedef struct {
    mailbox *desk; // Its own: for MAIL_EVENT, MAIL_ERRAND and MAIL_STOP.
    mailbox *io_boxes, *room_boxes;
    size_t threads;
    archive *keeper;      // May be NULL.
    journal *log;         // NULL in a cluster...
    const locator *redis; // ...where rooms and events are read from here.
    const catalog *scenes;
    metrics *counts;
} clerk_setting;

// Returns NULL and fills `error` when it cannot.
clerk *clerk_start(clerk_setting setting, failure *error);

// Waits for the thread to act on MAIL_STOP, and frees it. No errand may still be under way. Returns
// false if events were lost.
bool clerk_join(clerk *worker, failure *error);
