// One file of a recording, as a room and the thread that writes it share it.
//
// The room posts blocks and never waits. It learns at a later tick, from the verdict, that the file
// can take no more.
#pragma once

#include "server/recording/block.h"
#include "server/recording/id.h"
#include "server/runtime/mailbox.h"

// Why a file ends. Those from TAPE_STOPPED on also turn recording off.
typedef enum {
    TAPE_RUNNING,
    TAPE_EMPTY,
    TAPE_INTERRUPTED,
    TAPE_CONTINUED,
    TAPE_RESERVED, // It is there with nothing in it, for a later tape to fill.
    TAPE_STOPPED,
    TAPE_SIZE_LIMIT,
    TAPE_FOLDER_FULL,
    TAPE_DELETED,
    TAPE_DISK_FULL,
    TAPE_FAILED,
    TAPE_DISK_SLOW,
} tape_verdict;

// The `reason` of an event, and of the file.
const char *tape_reason(tape_verdict verdict);

// Where all rooms post their blocks. Initialise the mailbox and zero the rest.
typedef struct {
    mailbox box;          // For MAIL_BLOCK.
    atomic_size_t queued; // Bytes in that.
    atomic_bool full;     // The folder was at its limit when it was last measured.
} tape_inbox;

typedef struct {
    atomic_size_t references;
    tape_inbox *inbox;
    char room[PROTO_MAX_ROOM_NAME + 1];
    recording_id id;
    bool reserved;         // An earlier tape has made its file.
    _Atomic uint64_t cost; // Bytes of the file, and of blocks that have yet to be compressed.
    _Atomic tape_verdict verdict;

    // The writer's own.
    uint64_t size;
    uint32_t end;
    bool closed;
} tape;

// It has one reference. Either thread may release one; the last release frees it.
tape *tape_create(tape_inbox *inbox, const char *room, recording_id id, bool reserved);
void tape_release(tape *shared);

// Owns the block, and one reference to the tape.
typedef struct {
    tape *tape;
    block_draft content;
} tape_mail;

// Takes over the block and leaves it empty. BLOCK_NONE reserves the file. If too much is waiting,
// the block is dropped and the verdict is TAPE_DISK_SLOW.
void tape_post(tape *shared, block_draft *content);

// For the writer, once it is done with the mail.
void tape_mail_free(tape_mail *letter);

// Only the first verdict counts.
void tape_judge(tape *shared, tape_verdict verdict);

// Says why no recording can start while the inbox is `full`. Returns false.
bool tape_refuse_full(plain_fault *fault);
