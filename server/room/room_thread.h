// A thread that reads its rooms' mail and ticks them. With none awake, it sleeps until there is
// mail.
#pragma once

#include "server/room/room_table.h"
#include "server/runtime/process_usage.h"
#include "server/runtime/tick_clock.h"

typedef struct room_thread room_thread;

// What all room threads start with. It must outlive them.
typedef struct {
    unsigned tick_rate, send_rate, most_users, most_rooms;
    size_t threads; // There are so many of these, and of the I/O threads.
    mailbox *room_mailboxes, *io_mailboxes;
    const usage_clock *io_clocks;
    const tick_clock *ticks;
    const catalog *scenes;
    storage *storage;
    file_writer *recordings; // May be NULL.
    metrics *metrics;
    const atomic_bool *draining;
    // These start at 0.
    atomic_size_t open_rooms;
    admission_sums sums[LIMIT_THREADS];
} room_thread_options;

// Returns NULL and fills `error` when it cannot.
room_thread *room_thread_start(room_thread_options *options, size_t index, failure *error);

// Waits for the thread to act on MAIL_STOP, has its rooms saved, and frees it. Every I/O thread
// must have ended.
void room_thread_join(room_thread *thread);
