#include "server/recording/recording_handle.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/runtime/limits.h"
#include "server/runtime/memory.h"

// What a mail counts as besides its block, so that small ones are bounded too.
enum { LETTER_BYTES = 512 };

const char *recording_status_name(recording_status status) {
    static const char *const REASONS[] = {[RECORDING_STATUS_EMPTY] = "empty",
                                          [RECORDING_STATUS_INTERRUPTED] = "interrupted",
                                          [RECORDING_STATUS_CONTINUED] = "continued",
                                          [RECORDING_STATUS_STOPPED] = "stopped",
                                          [RECORDING_STATUS_SIZE_LIMIT] = "size_limit",
                                          [RECORDING_STATUS_FOLDER_FULL] = "recordings_full",
                                          [RECORDING_STATUS_DELETED] = "deleted",
                                          [RECORDING_STATUS_DISK_FULL] = "disk_full",
                                          [RECORDING_STATUS_FAILED] = "storage_failed",
                                          [RECORDING_STATUS_DISK_SLOW] = "disk_slow"};
    return REASONS[status];
}

recording_handle *recording_handle_create(recording_queue *inbox, const char *room, recording_id id,
                                          bool reserved) {
    recording_handle *made = memory_zeroed(1, sizeof *made);
    *made = (recording_handle){.references = 1, .inbox = inbox, .id = id, .reserved = reserved};
    snprintf(made->room, sizeof made->room, "%s", room);
    return made;
}

void recording_handle_release(recording_handle *handle) {
    if (handle && atomic_fetch_sub(&handle->references, 1) == 1)
        free(handle);
}

void recording_handle_end(recording_handle *handle, recording_status status) {
    recording_status running = RECORDING_STATUS_RUNNING;
    atomic_compare_exchange_strong(&handle->status, &running, status);
}

void recording_handle_post(recording_handle *handle, block_content *content) {
    recording_queue *inbox = handle->inbox;
    size_t size = block_size(content);
    // An end is let through, since a recording handle has only one, and only after a header that
    // was.
    bool ends = content->kind == BLOCK_END && handle->cost > 0;
    if (!ends && inbox->queued + size > LIMIT_UNWRITTEN_RECORDING_BYTES)
        recording_handle_end(handle, RECORDING_STATUS_DISK_SLOW);
    if (ends || handle->status == RECORDING_STATUS_RUNNING) {
        handle->references++;
        handle->cost += size;
        inbox->queued += size + LETTER_BYTES;
        mailbox_post(&inbox->box, MAIL_BLOCK, NULL, &(block_mail){handle, *content},
                     sizeof(block_mail));
    } else {
        block_free(content);
    }
    *content = (block_content){0};
}

void recording_handle_mail_free(block_mail *mail) {
    size_t size = block_size(&mail->content);
    mail->handle->cost -= size;
    mail->handle->inbox->queued -= size + LETTER_BYTES;
    block_free(&mail->content);
    recording_handle_release(mail->handle);
}

bool recording_handle_refuse_full(plain_fault *fault) {
    return fault_set(fault, ERROR_RECORDINGS_FULL,
                     "the server's recordings are at the limit of --recording-space, or of %d "
                     "files; delete some",
                     LIMIT_RECORDINGS);
}
