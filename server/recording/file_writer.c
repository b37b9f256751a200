#include "server/recording/file_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

void deck_free(deck *writer) {
    buffer_free(&writer->stored);
}

static bool is_full(const deck *writer) {
    return writer->use.bytes + START_BYTES > writer->most_bytes ||
           writer->use.files >= LIMIT_RECORDINGS;
}

static void set_use(deck *writer, rack_use use) {
    writer->use = use;
    writer->inbox->full = is_full(writer);
    writer->counts->recordings_bytes = use.bytes;
}

static double measure_due(const deck *writer, double period) {
    return writer->measured_at + fmax(period, MEASURE_SPACING * writer->measuring_took);
}

static void measure_if_due(deck *writer, double now, double period) {
    if (writer->measured_at > 0 && now < measure_due(writer, period))
        return;
    double began = clock_now();
    set_use(writer, rack_measure(writer->data));
    writer->measuring_took = clock_now() - began;
    writer->measured_at = now;
}

static double idle_period(const deck *writer) {
    return writer->inbox->full ? MEASURE_SECONDS : IDLE_MEASURE_SECONDS;
}

double deck_idle(deck *writer, double now) {
    measure_if_due(writer, now, idle_period(writer));
    return measure_due(writer, idle_period(writer));
}

bool deck_delete(deck *writer, const char *room, recording_id id) {
    uint64_t size = 0;
    if (!rack_delete(writer->data, room, id, &size))
        return false;
    // It may be another server's, and not yet counted. The next block measures again if that is
    // due.
    rack_use use = writer->use;
    set_use(writer, (rack_use){use.bytes - (size < use.bytes ? size : use.bytes),
                               use.files - (use.files > 0)});
    return true;
}

static tape_verdict explain(const deck *writer, const tape *written, int cause) {
    char *path = rack_path(writer->data, written->room, written->id);
    LOG(LOG_ERROR, "recording_failed", log_text("file", path),
        log_text("message", strerror(cause)));
    free(path);
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? TAPE_DISK_FULL : TAPE_FAILED;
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
static tape_verdict append(deck *writer, tape *written, bool durably) {
    bool creates = !written->size && !written->reserved;
    int file =
        rack_open(writer->data, written->room, written->id, O_WRONLY | (creates ? O_CREAT : 0));
    if (file < 0)
        return errno == ENOENT && !creates ? TAPE_DELETED : explain(writer, written, errno);
    // As when a room comes back from a crash, saved as still waiting to begin this file.
    if (lseek(file, 0, SEEK_END) != (off_t)written->size) {
        close(file);
        return writer->stored.size ? TAPE_CONTINUED : TAPE_RUNNING;
    }
    int cause = write_whole(file, &writer->stored, written->size);
    if (!cause && durably && fdatasync(file) != 0)
        cause = errno;
    if (close(file) != 0 && !cause)
        cause = errno;
    if (cause)
        return explain(writer, written, cause);
    size_t size = writer->stored.size;
    written->size += size;
    written->cost += size;
    writer->counts->recorded_bytes += size;
    set_use(writer, (rack_use){writer->use.bytes + size, writer->use.files + creates});
    return TAPE_RUNNING;
}

static void encode(deck *writer, const block_draft *content) {
    enum { KEEP_BYTES = 256 << 10 };
    memory_recycle(&writer->stored, KEEP_BYTES);
    if (content->kind != BLOCK_NONE)
        block_encode(content, &writer->stored);
}

static tape_verdict check_limits(const deck *writer, const tape *written) {
    uint64_t needed = writer->stored.size + END_BYTES;
    if (written->size + needed > writer->most_file_bytes)
        return TAPE_SIZE_LIMIT;
    // Each file that is being written will need its end.
    needed += END_BYTES * writer->counts->recordings_open;
    bool creates = !written->size && !written->reserved;
    bool fits = writer->use.bytes + needed <= writer->most_bytes && !(creates && is_full(writer));
    return fits ? TAPE_RUNNING : TAPE_FOLDER_FULL;
}

// A file that could not be begun would pass for one that is waiting.
static void discard_if_empty(deck *writer, const tape *written) {
    int file = rack_open(writer->data, written->room, written->id, O_RDONLY);
    if (file < 0)
        return;
    bool empty = lseek(file, 0, SEEK_END) == 0;
    close(file);
    uint64_t size = 0;
    if (empty)
        rack_delete(writer->data, written->room, written->id, &size);
}

static void write_end(deck *writer, tape *written, const block_draft *ending, bool writable) {
    written->closed = true;
    if (!written->size) {
        discard_if_empty(writer, written);
        return;
    }
    writer->counts->recordings_open--;
    encode(writer, ending);
    if (writable)
        append(writer, written, ending->end >= SYNC_MILLISECONDS);
}

static void write_block(deck *writer, tape *written, const block_draft *content) {
    encode(writer, content);
    tape_verdict verdict = check_limits(writer, written);
    if (!verdict)
        verdict = append(writer, written, false);
    if (!verdict && content->kind == BLOCK_NONE) {
        tape_judge(written, TAPE_RESERVED);
    } else if (!verdict) {
        writer->counts->recordings_open += content->kind == BLOCK_HEADER;
        written->end = content->end;
    } else {
        block_draft ending = block_ending(written->end, tape_reason(verdict));
        write_end(writer, written, &ending, verdict != TAPE_DELETED && verdict != TAPE_CONTINUED);
        block_free(&ending);
        tape_judge(written, verdict);
    }
}

void deck_write(deck *writer, tape_mail letter, double now) {
    tape *written = letter.tape;
    measure_if_due(writer, now, MEASURE_SECONDS);
    if (!written->closed && letter.content.kind == BLOCK_END) {
        letter.content.start = letter.content.end = written->end; // Blocks may have been dropped.
        write_end(writer, written, &letter.content, true);
    } else if (!written->closed) {
        write_block(writer, written, &letter.content);
    }
    tape_mail_free(&letter);
}
