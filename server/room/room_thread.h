// A thread that ticks a room manager of rooms. With none awake, it sleeps until there is mail.
#pragma once

#include "base/failure.h"
#include "server/server.h"

typedef struct room_thread room_thread;

// Returns NULL and fills `error` when it cannot.
room_thread *room_thread_start(server *server, size_t index, failure *error);

// Waits for the thread to act on MAIL_STOP, has its rooms saved, and frees it. Every I/O thread
// must have ended.
void room_thread_join(room_thread *worker);
