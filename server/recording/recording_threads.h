// The two threads that do all disk work for recordings. One writes and deletes; the other reads,
// so that no download can make a block late.
#pragma once

#include "server/http/api/recordings.h"
#include "server/options.h"

typedef struct recording_threads recording_threads;

// Returns NULL and fills `error` when it cannot. All of these must outlive it.
recording_threads *recording_threads_start(const serve_options *options, const catalog *scenes,
                                           metrics *metrics, mailbox *io_boxes, failure *error);

// NULL if the server has no --data.
recording_queue *recording_threads_inbox(recording_threads *threads);

// Takes an API_REQUEST_RECORDING, which goes back to its I/O thread with an answer. Unless it is
// for a chunk, it waits for the blocks that have been posted so far, so that a client which has
// heard of a start or a stop finds the file that way.
void recording_threads_consult(recording_threads *threads, api_request *request);

// Writes what is waiting, and frees it. No room or API request may be left. NULL is allowed.
void recording_threads_stop(recording_threads *threads);
