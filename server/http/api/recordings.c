#include "server/http/api/recordings.h"

#include <errno.h>
#include <string.h>

#include "server/http/api/describe.h"
#include "server/recording/paged_read.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

static void refuse(errand *job, int cause) {
    if (cause == ENOENT) {
        fault_set(&job->fault, ERROR_UNKNOWN_RECORDING, "the room %s has no recording %s",
                  job->room, job->recording.id.text);
        return;
    }
    LOG(LOG_ERROR, "recordings_unreachable", log_text("room", job->room),
        log_text("recording", job->recording.id.text), log_text("message", strerror(cause)));
    fault_set(&job->fault, ERROR_STORAGE, "the folder of recordings cannot be used: %s",
              strerror(cause));
}

// One that cannot be opened is still there, and takes space.
static json_t *summarize(const library *files, const char *room, recording_id id) {
    volume opened;
    if (!volume_open(&opened, files->data, room, id, files->decoder))
        return errno == ENOENT ? NULL
                               : json_pack("{ss ss ss si si}", "id", id.text, "room", room,
                                           "status", "unreadable", "duration", 0, "bytes", 0);
    json_t *summary = volume_summarize(&opened, volume_find_last(&opened));
    volume_close(&opened);
    return summary;
}

static void write_list(const library *files, errand *job) {
    byte_buffer listed = {0};
    if (files->data && !rack_list(files->data, job->room, &listed)) {
        refuse(job, errno);
        return;
    }
    const recording_id *ids = (const recording_id *)listed.bytes;
    size_t count = listed.size / sizeof *ids;
    json_t *page = json_array();
    size_t at = 0;
    for (; at < count && json_array_size(page) < job->page.limit; at++)
        if (strcmp(ids[at].text, job->recording.id.text) > 0)
            json_array_append_new(page, summarize(files, job->room, ids[at]));
    bool more = at > 0 && at < count;
    describe_write(json_pack("{so sb ss*}", "recordings", page, "more", more, "next",
                             more ? ids[at - 1].text : NULL),
                   &job->body);
    buffer_free(&listed);
}

static bool check_version(const volume *from, errand *job) {
    if (from->version > BLOCK_VERSION)
        return fault_set(&job->fault, ERROR_RECORDING_UNREADABLE,
                         "the recording is of version %u, and this server reads up to %d",
                         from->version, BLOCK_VERSION);
    return from->version ||
           fault_set(&job->fault, ERROR_RECORDING_UNREADABLE, "the file is not a recording");
}

static void write_chunk(volume *from, errand *job, bool first) {
    uint64_t offset = job->recording.offset;
    job->more = excerpt_chunk(from, &job->recording, first, &job->body);
    if (first && !job->body.size)
        fault_set(&job->fault, ERROR_UNKNOWN_CHUNK,
                  "no whole chunk starts at offset %llu; the recording's index lists them",
                  (unsigned long long)offset);
}

static void write_file(const volume *from, errand *job) {
    bool more = excerpt_file(from, &job->recording, &job->body);
    if (more && !job->body.size)
        refuse(job, EIO);
    else
        job->more = more;
}

static void write_part(const library *files, volume *from, errand *job) {
    recording_query *query = &job->recording;
    bool first = !job->more;
    from->file.size = query->size = first ? from->file.size : query->size;
    if (query->wish == RECORDING_STARTED || query->wish == RECORDING_STOPPED)
        describe_write(volume_summarize(from, volume_find_last(from)), &job->body);
    else if (query->wish == RECORDING_FILE)
        write_file(from, job);
    else if (!check_version(from, job))
        return;
    else if (query->wish == RECORDING_INDEX)
        job->more = excerpt_index(from, files->scenes, query, first, &job->body);
    else if (query->wish == RECORDING_EVENTS)
        job->more = excerpt_events(from, query, first, &job->body);
    else
        write_chunk(from, job, first);
}

// The room has turned recording on, and will turn it off again at its next tick.
static void refuse_start(const library *files, errand *job) {
    if (files->inbox->full)
        tape_refuse_full(&job->fault);
    else
        fault_set(&job->fault, ERROR_STORAGE,
                  "the recording's file cannot be written; the server's log says why");
}

void library_answer(const library *files, errand *job) {
    volume opened;
    if (job->recording.wish == RECORDING_LIST) {
        write_list(files, job);
    } else if (!files->data) {
        refuse(job, ENOENT);
    } else if (volume_open(&opened, files->data, job->room, job->recording.id, files->decoder)) {
        write_part(files, &opened, job);
        volume_close(&opened);
    } else if (job->recording.wish == RECORDING_STARTED) {
        refuse_start(files, job);
    } else if (errno != ENOENT || !job->recording.stopped) {
        refuse(job, errno);
    }
    memory_require(!job->body.failed);
}

void library_delete(deck *writer, errand *job) {
    if (!writer->data)
        refuse(job, ENOENT);
    else if (!deck_delete(writer, job->room, job->recording.id))
        refuse(job, errno);
    else
        LOG(LOG_INFO, "recording_deleted", log_text("room", job->room),
            log_text("recording", job->recording.id.text), log_text("subject", job->subject));
}
