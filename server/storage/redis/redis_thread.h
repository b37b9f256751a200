// The thread that claims, renews and releases a node's leases and writes its rooms to Redis, so
// that no tick waits for that.
//
// A room's thread sends it MAIL_CLAIM, and gets MAIL_LOADED with a lease or a refusal. It then
// sends MAIL_KEEP with the room's records and events, which are written together or not at all, and
// last one that releases the lease. An errand goes on to the clerk once all before it is written.
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/metrics.h"
#include "server/storage/catalog.h"
#include "server/storage/redis/url.h"

typedef struct warden warden;

// All of these must outlive the warden.
typedef struct {
    const locator *redis;
    mailbox *box; // Its own.
    mailbox *room_boxes, *desk;
    size_t threads;
    const catalog *scenes;
    metrics *counts;
    const atomic_bool *draining;
} warden_setting;

// A Redis that cannot be reached yet is no failure, and one that refuses us is.
warden *warden_start(warden_setting setting, failure *error);

// False until Redis has taken a write, and again when it has not for TIME_WITHOUT_REDIS. For any
// thread.
bool warden_is_in_touch(const warden *guard, double now);

// Waits for the thread to act on MAIL_STOP and write what is left, and frees it. Every lease must
// have been let go. Returns false if any room's latest changes were lost.
bool warden_join(warden *guard, failure *error);
