#include "server/recording/file_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/recording/scene_archive.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

// What other servers write and delete shows only when the folder is measured. A large one is
// measured less often, so that this takes a fiftieth of the time at most.
#define MEASURE_SECONDS 2.0
#define IDLE_MEASURE_SECONDS 60.0
#define MEASURE_SPACING 50.0

enum {
    END_BYTES = 128,         // Left free under each limit, for the block that says why.
    START_BYTES = 64 << 10,  // With less than this free, no recording starts.
    SYNC_MILLISECONDS = 1000 // A shorter one is not waited for, so a flood of them delays no other.
};

// What a posted block counts as besides its bytes, so that small ones are bounded too.
enum { POSTING_BYTES = 512 };

const char *recording_status_name(recording_status status) {
    static const char *const REASONS[] = {
        [RECORDING_EMPTY] = "empty",           [RECORDING_INTERRUPTED] = "interrupted",
        [RECORDING_CONTINUED] = "continued",   [RECORDING_STOPPED] = "stopped",
        [RECORDING_SIZE_LIMIT] = "size_limit", [RECORDING_FOLDER_FULL] = "recordings_full",
        [RECORDING_DELETED] = "deleted",       [RECORDING_DISK_FULL] = "disk_full",
        [RECORDING_FAILED] = "storage_failed", [RECORDING_DISK_SLOW] = "disk_slow"};
    return REASONS[status];
}

recording_handle *recording_handle_create(file_writer *writer, const char *room, recording_id id,
                                          bool reserved) {
    recording_handle *handle = memory_zeroed(1, sizeof *handle);
    *handle = (recording_handle){.references = 1, .writer = writer, .id = id, .reserved = reserved};
    snprintf(handle->room, sizeof handle->room, "%s", room);
    return handle;
}

void recording_handle_release(recording_handle *handle) {
    if (handle && atomic_fetch_sub(&handle->references, 1) == 1)
        free(handle);
}

// Only the first status counts.
static void recording_handle_end(recording_handle *handle, recording_status status) {
    recording_status running = RECORDING_RUNNING;
    atomic_compare_exchange_strong(&handle->status, &running, status);
}

static bool is_full(const file_writer *writer) {
    return writer->use.bytes + START_BYTES > writer->most_bytes ||
           writer->use.files >= LIMIT_RECORDINGS;
}

static void set_use(file_writer *writer, recording_dir_use use) {
    writer->deleted |= use.files < writer->use.files;
    writer->use = use;
    writer->full = is_full(writer);
    writer->metrics->recordings_bytes = use.bytes;
}

static double measure_due(const file_writer *writer, double period) {
    return writer->measured_at + fmax(period, MEASURE_SPACING * writer->measuring_took);
}

static void measure_if_due(file_writer *writer, double now, double period) {
    if (writer->measured_at > 0 && now < measure_due(writer, period))
        return;
    double began = clock_now();
    set_use(writer, recording_dir_measure(writer->data));
    writer->measuring_took = clock_now() - began;
    writer->measured_at = now;
}

static double idle_period(const file_writer *writer) {
    return writer->full ? MEASURE_SECONDS : IDLE_MEASURE_SECONDS;
}

// The first sweep also makes up for a crash between a header and its archive. Returns when the next
// is due.
static double sweep_if_due(file_writer *writer) {
    double now = clock_now();
    bool first = writer->next_sweep == 0;
    if (first || (writer->deleted && now >= writer->next_sweep)) {
        scene_archive_sweep(writer->data, first ? writer->scenes : NULL);
        writer->deleted = false;
        writer->next_sweep = now + (first ? 0 : MEASURE_SPACING * (clock_now() - now));
    }
    return writer->deleted ? writer->next_sweep : INFINITY;
}

static double tidy_when_idle(void *context, bool stopping) {
    file_writer *writer = context;
    if (stopping)
        return INFINITY;
    measure_if_due(writer, clock_now(), idle_period(writer));
    return fmin(sweep_if_due(writer), measure_due(writer, idle_period(writer)));
}

bool file_writer_start(file_writer *writer, failure *error) {
    writer->worker =
        worker_start((worker_options){"holdfast-record", tidy_when_idle, .context = writer}, error);
    return writer->worker;
}

void file_writer_stop(file_writer *writer) {
    worker_stop(writer->worker);
    buffer_free(&writer->stored);
}

void file_writer_sync(file_writer *writer) {
    worker_call(writer->worker, NULL, NULL);
}

typedef struct {
    file_writer *writer;
    const char *room;
    recording_id id;
    int cause;
} deletion;

static void delete_file(void *argument) {
    deletion *deletion = argument;
    file_writer *writer = deletion->writer;
    uint64_t size = 0;
    if (!recording_dir_delete(writer->data, deletion->room, deletion->id, &size)) {
        deletion->cause = errno;
        return;
    }
    writer->deleted = true;
    // It may be another server's, and not yet counted. The next block measures again if that is
    // due.
    recording_dir_use use = writer->use;
    set_use(writer, (recording_dir_use){use.bytes - (size < use.bytes ? size : use.bytes),
                                        use.files - (use.files > 0)});
}

int file_writer_delete(file_writer *writer, const char *room, recording_id id) {
    deletion deletion = {writer, room, id, 0};
    worker_call(writer->worker, delete_file, &deletion);
    return deletion.cause;
}

static recording_status explain(const file_writer *writer, const recording_handle *handle,
                                int cause) {
    file_path path = recording_dir_path(writer->data, handle->room, handle->id);
    LOG(LOG_ERROR, "recording_failed", log_text("file", path.text),
        log_text("message", strerror(cause)));
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? RECORDING_DISK_FULL
                                                                : RECORDING_FAILED;
}

// Returns 0 or the cause. A block that does not fit whole is taken back, to leave room for the end.
static int write_whole(int file, const byte_buffer *bytes, uint64_t offset) {
    for (size_t done = 0; done < bytes->size;) {
        ssize_t size =
            pwrite(file, bytes->bytes + done, bytes->size - done, (off_t)(offset + done));
        if (size <= 0) {
            int cause = size < 0 ? errno : ENOSPC;
            return ftruncate(file, (off_t)offset) == 0 ? cause : errno;
        }
        done += (size_t)size;
    }
    return 0;
}

// Appends `stored`.
static recording_status append(file_writer *writer, recording_handle *handle, bool durably) {
    bool creates = !handle->size && !handle->reserved;
    int file = recording_dir_open(writer->data, handle->room, handle->id,
                                  O_WRONLY | (creates ? O_CREAT : 0));
    if (file < 0)
        return errno == ENOENT && !creates ? RECORDING_DELETED : explain(writer, handle, errno);
    // As when a room comes back from a crash, saved as still waiting to begin this file.
    if (lseek(file, 0, SEEK_END) != (off_t)handle->size) {
        close(file);
        return writer->stored.size ? RECORDING_CONTINUED : RECORDING_RUNNING;
    }
    int cause = write_whole(file, &writer->stored, handle->size);
    if (!cause && durably && fdatasync(file) != 0)
        cause = errno;
    if (close(file) != 0 && !cause)
        cause = errno;
    if (cause)
        return explain(writer, handle, cause);
    size_t size = writer->stored.size;
    handle->size += size;
    handle->cost += size;
    writer->metrics->recorded_bytes += size;
    set_use(writer, (recording_dir_use){writer->use.bytes + size, writer->use.files + creates});
    return RECORDING_RUNNING;
}

static void encode(file_writer *writer, const block_content *content) {
    enum { KEEP_BYTES = 256 << 10 };
    memory_recycle(&writer->stored, KEEP_BYTES);
    if (content->kind != BLOCK_NONE)
        block_encode(content, &writer->stored);
}

static recording_status check_limits(const file_writer *writer, const recording_handle *handle) {
    uint64_t needed = writer->stored.size + END_BYTES;
    if (handle->size + needed > writer->most_file_bytes)
        return RECORDING_SIZE_LIMIT;
    // Each file that is being written will need its end.
    needed += END_BYTES * writer->metrics->recordings_open;
    bool creates = !handle->size && !handle->reserved;
    bool fits = writer->use.bytes + needed <= writer->most_bytes && !(creates && is_full(writer));
    return fits ? RECORDING_RUNNING : RECORDING_FOLDER_FULL;
}

// A file that could not be begun would pass for one that is waiting.
static void discard_if_empty(file_writer *writer, const recording_handle *handle) {
    int file = recording_dir_open(writer->data, handle->room, handle->id, O_RDONLY);
    if (file < 0)
        return;
    bool empty = lseek(file, 0, SEEK_END) == 0;
    close(file);
    uint64_t size = 0;
    if (empty)
        recording_dir_delete(writer->data, handle->room, handle->id, &size);
}

static void write_end(file_writer *writer, recording_handle *handle, const block_content *ending,
                      bool writable) {
    handle->closed = true;
    if (!handle->size) {
        discard_if_empty(writer, handle);
        return;
    }
    writer->metrics->recordings_open--;
    encode(writer, ending);
    if (writable)
        append(writer, handle, ending->end >= SYNC_MILLISECONDS);
}

static void end_early(file_writer *writer, recording_handle *handle, recording_status status) {
    block_content ending = block_ending(handle->end, recording_status_name(status));
    write_end(writer, handle, &ending,
              status != RECORDING_DELETED && status != RECORDING_CONTINUED);
    block_free(&ending);
    recording_handle_end(handle, status);
}

static void write_block(file_writer *writer, recording_handle *handle,
                        const block_content *content) {
    encode(writer, content);
    recording_status status = check_limits(writer, handle);
    if (!status)
        status = append(writer, handle, false);
    if (!status && content->kind == BLOCK_NONE) {
        recording_handle_end(handle, RECORDING_RESERVED);
    } else if (!status) {
        writer->metrics->recordings_open += content->kind == BLOCK_HEADER;
        handle->end = content->end;
    } else {
        end_early(writer, handle, status);
    }
}

// Owns the block, and one reference to the handle.
typedef struct {
    recording_handle *handle;
    block_content content;
} posted_block;

static void write_posted(void *argument) {
    posted_block *posted = argument;
    recording_handle *handle = posted->handle;
    file_writer *writer = handle->writer;
    measure_if_due(writer, clock_now(), MEASURE_SECONDS);
    if (!handle->closed && posted->content.kind == BLOCK_END) {
        posted->content.start = posted->content.end = handle->end; // Blocks may have been dropped.
        write_end(writer, handle, &posted->content, true);
    } else if (!handle->closed) {
        write_block(writer, handle, &posted->content);
    }
    size_t size = block_size(&posted->content);
    handle->cost -= size;
    writer->queued -= size + POSTING_BYTES;
    block_free(&posted->content);
    recording_handle_release(handle);
}

void file_writer_post(recording_handle *handle, block_content *content) {
    file_writer *writer = handle->writer;
    size_t size = block_size(content);
    // An end is let through, since a file has only one, and only after a header that was.
    bool ends = content->kind == BLOCK_END && handle->cost > 0;
    if (!ends && writer->queued + size > LIMIT_UNWRITTEN_RECORDING_BYTES)
        recording_handle_end(handle, RECORDING_DISK_SLOW);
    if (ends || handle->status == RECORDING_RUNNING) {
        handle->references++;
        handle->cost += size;
        writer->queued += size + POSTING_BYTES;
        worker_post(writer->worker, write_posted, &(posted_block){handle, *content},
                    sizeof(posted_block));
    } else {
        block_free(content);
    }
    *content = (block_content){0};
}

// Owns a reference to each.
typedef struct {
    recording_handle *handle;
    const served_scene *served;
} posted_scene;

static void keep_scene(void *argument) {
    const posted_scene *posted = argument;
    recording_handle *handle = posted->handle;
    file_writer *writer = handle->writer;
    if (handle->size && scene_archive_has_space(writer->data, posted->served, writer->most_bytes))
        scene_archive_write(writer->data, posted->served);
    else if (handle->size && !handle->closed)
        end_early(writer, handle, RECORDING_FOLDER_FULL);
    served_scene_release(posted->served);
    recording_handle_release(handle);
}

void file_writer_keep_scene(recording_handle *handle, const served_scene *served) {
    handle->references++;
    worker_post(handle->writer->worker, keep_scene,
                &(posted_scene){handle, served_scene_retain(served)}, sizeof(posted_scene));
}

bool file_writer_refuse_full(plain_fault *fault) {
    return fault_set(fault, ERROR_RECORDINGS_FULL,
                     "the server's recordings are at the limit of --recording-space, or of %d "
                     "files; delete some",
                     LIMIT_RECORDINGS);
}
