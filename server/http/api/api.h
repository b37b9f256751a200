// The thread that writes the event log, sees API requests on their way, and writes their answers,
// so that neither a tick nor an I/O thread waits for any of that.
#pragma once

#include "server/storage/redis/url.h"
#include "server/storage/sqlite/event_store.h"
#include "server/storage/sqlite/sqlite_storage.h"

typedef struct api_worker api_worker;

// All of these must outlive the API worker.
typedef struct {
    mailbox *desk; // Its own: for MAIL_EVENT, MAIL_ERRAND and MAIL_STOP.
    mailbox *io_boxes, *room_boxes;
    size_t threads;
    sqlite_store *keeper;   // May be NULL.
    event_store *log;       // NULL in a cluster...
    const redis_url *redis; // ...where rooms and events are read from here.
    const catalog *scenes;
    metrics *counts;
} api_worker_setting;

// Returns NULL and fills `error` when it cannot.
api_worker *api_worker_start(api_worker_setting setting, failure *error);

// Waits for the thread to act on MAIL_STOP, and frees it. No API request may still be under way.
// Returns false if events were lost.
bool api_worker_join(api_worker *worker, failure *error);
