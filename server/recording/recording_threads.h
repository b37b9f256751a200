// The two threads that do all disk work for recordings. One writes and deletes; the other reads,
// so that no download can make a block late.
#pragma once

#include "server/http/api/recordings.h"
#include "server/options.h"

typedef struct studio studio;

// Returns NULL and fills `error` when it cannot. All of these must outlive it.
studio *studio_start(const serve_options *options, const catalog *scenes, metrics *counts,
                     mailbox *io_boxes, failure *error);

// NULL if the server has no --data.
tape_inbox *studio_inbox(studio *threads);

// Takes an ERRAND_RECORDING, which goes back to its I/O thread with an answer. Unless it is for
// a chunk, it waits for the blocks that have been posted so far, so that a client which has heard
// of a start or a stop finds the file that way.
void studio_consult(studio *threads, errand *job);

// Writes what is waiting, and frees it. No room or errand may be left. NULL is allowed.
void studio_stop(studio *threads);
