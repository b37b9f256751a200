// Writes the blocks of all rooms' recordings to their files, on a worker of its own, within the
// limits of one file and of the folder.
//
// A file is opened for each block. So no descriptor is held, a deletion shows at once, and on a
// network file system other servers see each block.
#pragma once

#include "proto/fault.h"
#include "server/recording/block.h"
#include "server/recording/recording_dir.h"
#include "server/recording/recording_handle.h"
#include "server/runtime/metrics.h"
#include "server/runtime/worker.h"

// Fill in the first four and zero the rest.
typedef struct file_writer {
    const char *data;
    uint64_t most_file_bytes, most_bytes;
    metrics *metrics;

    worker *worker;
    atomic_size_t queued; // Bytes of the blocks that wait for it.
    atomic_bool full;     // The folder was at its limit when it was last measured.

    // The worker's own.
    recording_dir_use use; // As last measured, with this server's own changes since.
    double measured_at, measuring_took;
    byte_buffer stored;
} file_writer;

bool file_writer_start(file_writer *writer, failure *error);

// Writes what is waiting. No room may be left.
void file_writer_stop(file_writer *writer);

// Takes over the block and leaves it empty, and never waits. BLOCK_NONE reserves the file. If too
// much is waiting, the block is dropped and the status is RECORDING_STATUS_DISK_SLOW.
void file_writer_post(recording_handle *handle, block_content *content);

// Waits for the blocks that have been posted so far.
void file_writer_sync(file_writer *writer);

// Waits likewise. Returns 0, or an errno.
int file_writer_delete(file_writer *writer, const char *room, recording_id id);

// Says why no recording can start while the writer is `full`. Returns false.
bool file_writer_refuse_full(plain_fault *fault);
