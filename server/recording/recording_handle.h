// One file of a recording, as a room and the thread that writes it share it.
//
// The room posts blocks and never waits. It learns at a later tick, from the status, that the file
// can take no more.
#pragma once

#include <stdatomic.h>

#include "proto/messages.h"
#include "server/recording/id.h"

// Why a file ends. Those from RECORDING_STATUS_STOPPED on also turn recording off.
typedef enum {
    RECORDING_STATUS_RUNNING,
    RECORDING_STATUS_EMPTY,
    RECORDING_STATUS_INTERRUPTED,
    RECORDING_STATUS_CONTINUED,
    RECORDING_STATUS_RESERVED, // It is there with nothing in it, for a later handle to fill.
    RECORDING_STATUS_STOPPED,
    RECORDING_STATUS_SIZE_LIMIT,
    RECORDING_STATUS_FOLDER_FULL,
    RECORDING_STATUS_DELETED,
    RECORDING_STATUS_DISK_FULL,
    RECORDING_STATUS_FAILED,
    RECORDING_STATUS_DISK_SLOW,
} recording_status;

// The `reason` of an event, and of the file.
const char *recording_status_name(recording_status status);

typedef struct {
    atomic_size_t references;
    struct file_writer *writer;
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
recording_handle *recording_handle_create(struct file_writer *writer, const char *room,
                                          recording_id id, bool reserved);
void recording_handle_release(recording_handle *handle);

// Only the first status counts.
void recording_handle_end(recording_handle *handle, recording_status status);
