// Writes the blocks of all rooms' recordings to their files, on a worker of its own, within the
// limits of one file and of the folder.
//
// A file is opened for each block. So no descriptor is held, a deletion shows at once, and on a
// network file system other servers see each block.
#pragma once

#include "proto/fault.h"
#include "server/recording/block.h"
#include "server/recording/recording_dir.h"

#include "server/runtime/metrics.h"
#include "server/runtime/worker.h"
#include "server/storage/scene_catalog.h"

// Fill in the first five and zero the rest.
typedef struct file_writer {
    const char *data;
    uint64_t most_file_bytes, most_bytes;
    metrics *metrics;
    const catalog *scenes; // May be NULL.

    worker *worker;
    atomic_size_t queued; // Bytes of the blocks that wait for it.
    atomic_bool full;     // The folder was at its limit when it was last measured.

    // The worker's own.
    recording_dir_use use; // As last measured, with this server's own changes since.
    double measured_at, measuring_took;
    bool deleted;      // Some recording, since the scenes' archives were swept.
    double next_sweep; // The earliest time for that, or 0 before the first.
    byte_buffer stored;
} file_writer;

bool file_writer_start(file_writer *writer, failure *error);

// Writes what is waiting. No room may be left.
void file_writer_stop(file_writer *writer);

// Why a file ends. Those from RECORDING_STOPPED on also turn recording off.
typedef enum {
    RECORDING_RUNNING,
    RECORDING_EMPTY,
    RECORDING_INTERRUPTED,
    RECORDING_CONTINUED,
    RECORDING_RESERVED, // It is there with nothing in it, for a later handle to fill.
    RECORDING_STOPPED,
    RECORDING_SIZE_LIMIT,
    RECORDING_FOLDER_FULL,
    RECORDING_DELETED,
    RECORDING_DISK_FULL,
    RECORDING_FAILED,
    RECORDING_DISK_SLOW,
} recording_status;

// The `reason` of an event, and of the file.
const char *recording_status_name(recording_status status);

// One file of a recording, as a room and the writer share it. The room never waits: it learns at a
// later tick, from the status, that the file can take no more.
typedef struct {
    atomic_size_t references;
    file_writer *writer;
    char room[PROTO_MAX_ROOM_NAME + 1];
    recording_id id;
    bool reserved;         // An earlier handle has made its file.
    _Atomic uint64_t cost; // Bytes of the file, and of blocks that have yet to be compressed.
    _Atomic recording_status status;

    // The writer's own.
    uint64_t size;
    uint32_t end;
    bool closed;
} recording_handle;

// It has one reference. Either thread may release one; the last release frees it.
recording_handle *recording_handle_create(file_writer *writer, const char *room, recording_id id,
                                          bool reserved);
void recording_handle_release(recording_handle *handle);

// Takes over the block and leaves it empty, and never waits. BLOCK_NONE reserves the file. If too
// much is waiting, the block is dropped and the status is RECORDING_DISK_SLOW.
void file_writer_post(recording_handle *handle, block_content *content);

// After the header: has the scene's version kept for as long as the file is, or ends the file
// if the kept versions are at their limit. It never waits.
void file_writer_keep_scene(recording_handle *handle, const served_scene *served);

// Waits for the blocks that have been posted so far.
void file_writer_sync(file_writer *writer);

// Waits likewise. Returns 0, or an errno.
int file_writer_delete(file_writer *writer, const char *room, recording_id id);

// Says why no recording can start while the writer is `full`. Returns false.
bool file_writer_refuse_full(plain_fault *fault);
