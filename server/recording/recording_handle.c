#include "server/recording/recording_handle.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/runtime/limits.h"
#include "server/runtime/memory.h"

// What a letter counts as besides its block, so that small ones are bounded too.
enum { LETTER_BYTES = 512 };

const char *tape_reason(tape_verdict verdict) {
    static const char *const REASONS[] = {
        [TAPE_EMPTY] = "empty",           [TAPE_INTERRUPTED] = "interrupted",
        [TAPE_CONTINUED] = "continued",   [TAPE_STOPPED] = "stopped",
        [TAPE_SIZE_LIMIT] = "size_limit", [TAPE_FOLDER_FULL] = "recordings_full",
        [TAPE_DELETED] = "deleted",       [TAPE_DISK_FULL] = "disk_full",
        [TAPE_FAILED] = "storage_failed", [TAPE_DISK_SLOW] = "disk_slow"};
    return REASONS[verdict];
}

tape *tape_create(tape_inbox *inbox, const char *room, recording_id id, bool reserved) {
    tape *made = memory_zeroed(1, sizeof *made);
    *made = (tape){.references = 1, .inbox = inbox, .id = id, .reserved = reserved};
    snprintf(made->room, sizeof made->room, "%s", room);
    return made;
}

void tape_release(tape *shared) {
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1)
        free(shared);
}

void tape_judge(tape *shared, tape_verdict verdict) {
    tape_verdict running = TAPE_RUNNING;
    atomic_compare_exchange_strong(&shared->verdict, &running, verdict);
}

void tape_post(tape *shared, block_draft *content) {
    tape_inbox *inbox = shared->inbox;
    size_t size = block_size(content);
    // An end is let through, since a tape has only one, and only after a header that was.
    bool ends = content->kind == BLOCK_END && shared->cost > 0;
    if (!ends && inbox->queued + size > LIMIT_UNWRITTEN_RECORDING_BYTES)
        tape_judge(shared, TAPE_DISK_SLOW);
    if (ends || shared->verdict == TAPE_RUNNING) {
        shared->references++;
        shared->cost += size;
        inbox->queued += size + LETTER_BYTES;
        mailbox_post(&inbox->box, MAIL_BLOCK, NULL, &(tape_mail){shared, *content},
                     sizeof(tape_mail));
    } else {
        block_free(content);
    }
    *content = (block_draft){0};
}

void tape_mail_free(tape_mail *letter) {
    size_t size = block_size(&letter->content);
    letter->tape->cost -= size;
    letter->tape->inbox->queued -= size + LETTER_BYTES;
    block_free(&letter->content);
    tape_release(letter->tape);
}

bool tape_refuse_full(plain_fault *fault) {
    return fault_set(fault, ERROR_RECORDINGS_FULL,
                     "the server's recordings are at the limit of --recording-space, or of %d "
                     "files; delete some",
                     LIMIT_RECORDINGS);
}
