#include "server/recording/recording_handle.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/runtime/memory.h"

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

recording_handle *recording_handle_create(struct file_writer *writer, const char *room,
                                          recording_id id, bool reserved) {
    recording_handle *handle = memory_zeroed(1, sizeof *handle);
    *handle = (recording_handle){.references = 1, .writer = writer, .id = id, .reserved = reserved};
    snprintf(handle->room, sizeof handle->room, "%s", room);
    return handle;
}

void recording_handle_release(recording_handle *handle) {
    if (handle && atomic_fetch_sub(&handle->references, 1) == 1)
        free(handle);
}

void recording_handle_end(recording_handle *handle, recording_status status) {
    recording_status running = RECORDING_STATUS_RUNNING;
    atomic_compare_exchange_strong(&handle->status, &running, status);
}
