// The thread that claims, renews and releases a node's leases and writes its rooms to Redis, so
// that no tick waits for that.
//
// A room's thread sends it MAIL_CLAIM, and gets MAIL_LOADED with a lease or a refusal. It then
// sends MAIL_KEEP with the room's records and events, which are written together or not at all, and
// last one that releases the lease. An API request goes on to the API worker once all before it is
// written.
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/metrics.h"
#include "server/storage/catalog.h"
#include "server/storage/redis/url.h"

typedef struct redis_thread redis_thread;

// All of these must outlive the Redis thread.
typedef struct {
    const redis_url *redis;
    mailbox *box; // Its own.
    mailbox *room_boxes, *desk;
    size_t threads;
    const catalog *scenes;
    metrics *counts;
    const atomic_bool *draining;
} redis_thread_setting;

// A Redis that cannot be reached yet is no failure, and one that refuses us is.
redis_thread *redis_thread_start(redis_thread_setting setting, failure *error);

// False until Redis has taken a write, and again when it has not for TIME_WITHOUT_REDIS. For any
// thread.
bool redis_thread_is_in_touch(const redis_thread *thread, double now);

// Waits for the thread to act on MAIL_STOP and write what is left, and frees it. Every lease must
// have been let go. Returns false if any room's latest changes were lost.
bool redis_thread_join(redis_thread *thread, failure *error);
