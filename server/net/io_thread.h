// A thread with its own libuv loop and libwebsockets context, which serves the sockets that the
// acceptor mails to it.
#pragma once

#include "server/net/context.h"

typedef struct io_thread io_thread;

// libwebsockets' set-up is not thread safe, so prepare them all before starting any.
// Returns NULL and fills `error` when it cannot.
io_thread *io_thread_prepare(const net_context *context, size_t index, failure *error);
bool io_thread_start(io_thread *thread, failure *error);

// Waits for the thread to act on MAIL_STOP, and frees it, started or not. It first closes its
// clients, which takes the room threads' help.
void io_thread_join(io_thread *thread);
