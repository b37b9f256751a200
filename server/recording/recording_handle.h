// One file of a recording, as a room and the thread that writes it share it.
//
// The room posts blocks and never waits. It learns at a later tick, from the verdict, that the file
// can take no more.
#pragma once

#include "server/recording/block.h"
#include "server/recording/id.h"
#include "server/runtime/mailbox.h"

// Why a file ends. Those from RECORDING_STATUS_STOPPED on also turn recording off.
typedef enum {
    RECORDING_STATUS_RUNNING,
    RECORDING_STATUS_EMPTY,
    RECORDING_STATUS_INTERRUPTED,
    RECORDING_STATUS_CONTINUED,
    RECORDING_STATUS_RESERVED, // It is there with nothing in it, for a later recording handle to
                               // fill.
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

// Where all rooms post their blocks. Initialise the mailbox and zero the rest.
typedef struct {
    mailbox box;          // For MAIL_BLOCK.
    atomic_size_t queued; // Bytes in that.
    atomic_bool full;     // The folder was at its limit when it was last measured.
} recording_queue;

typedef struct {
    atomic_size_t references;
    recording_queue *inbox;
    char room[PROTO_MAX_ROOM_NAME + 1];
    recording_id id;
    bool reserved;         // An earlier recording handle has made its file.
    _Atomic uint64_t cost; // Bytes of the file, and of blocks that have yet to be compressed.
    _Atomic recording_status status;

    // The writer's own.
    uint64_t size;
    uint32_t end;
    bool closed;
} recording_handle;

// It has one reference. Either thread may release one; the last release frees it.
recording_handle *recording_handle_create(recording_queue *inbox, const char *room, recording_id id,
                                          bool reserved);
void recording_handle_release(recording_handle *handle);

// Owns the block, and one reference to the recording handle.
typedef struct {
    recording_handle *handle;
    block_content content;
} block_mail;

// Takes over the block and leaves it empty. BLOCK_NONE reserves the file. If too much is waiting,
// the block is dropped and the verdict is RECORDING_STATUS_DISK_SLOW.
void recording_handle_post(recording_handle *handle, block_content *content);

// For the writer, once it is done with the mail.
void recording_handle_mail_free(block_mail *mail);

// Only the first verdict counts.
void recording_handle_end(recording_handle *handle, recording_status status);

// Says why no recording can start while the inbox is `full`. Returns false.
bool recording_handle_refuse_full(plain_fault *fault);
