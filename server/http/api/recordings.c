#include "server/http/api/recordings.h"

#include <errno.h>
#include <string.h>

#include "server/http/api/describe.h"
#include "server/http/api/replay.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

static void refuse(api_request *request, int cause) {
    if (cause == ENOENT) {
        fault_set(&request->fault, ERROR_UNKNOWN_RECORDING, "the room %s has no recording %s",
                  request->room, request->recording.id.text);
        return;
    }
    LOG(LOG_ERROR, "recordings_unreachable", log_text("room", request->room),
        log_text("recording", request->recording.id.text), log_text("message", strerror(cause)));
    fault_set(&request->fault, ERROR_STORAGE, "the folder of recordings cannot be used: %s",
              strerror(cause));
}

// One that cannot be opened is still there, and takes space.
static json_t *summarize(const library *files, const char *room, recording_id id) {
    file_reader reader;
    if (!file_reader_open(&reader, files->data, room, id, files->decoder))
        return errno == ENOENT ? NULL
                               : json_pack("{ss ss ss si si}", "id", id.text, "room", room,
                                           "status", "unreadable", "duration", 0, "bytes", 0);
    json_t *summary = file_reader_summarize(&reader, file_reader_find_last(&reader));
    file_reader_close(&reader);
    return summary;
}

static void write_list(const library *files, api_request *request) {
    byte_buffer listed = {0};
    if (files->data && !recording_dir_list(files->data, request->room, &listed)) {
        refuse(request, errno);
        return;
    }
    const recording_id *ids = (const recording_id *)listed.bytes;
    size_t count = listed.size / sizeof *ids;
    json_t *page = json_array();
    size_t at = 0;
    for (; at < count && json_array_size(page) < request->page.limit; at++)
        if (strcmp(ids[at].text, request->recording.id.text) > 0)
            json_array_append_new(page, summarize(files, request->room, ids[at]));
    bool more = at > 0 && at < count;
    describe_write(json_pack("{so sb ss*}", "recordings", page, "more", more, "next",
                             more ? ids[at - 1].text : NULL),
                   &request->body);
    buffer_free(&listed);
}

static bool check_version(const file_reader *reader, api_request *request) {
    if (reader->version > BLOCK_VERSION)
        return fault_set(&request->fault, ERROR_RECORDING_UNREADABLE,
                         "the recording is of version %u, and this server reads up to %d",
                         reader->version, BLOCK_VERSION);
    return reader->version ||
           fault_set(&request->fault, ERROR_RECORDING_UNREADABLE, "the file is not a recording");
}

static void write_chunk(file_reader *reader, api_request *request, bool first) {
    uint64_t offset = request->recording.offset;
    request->more = paged_read_chunk(reader, &request->recording, first, &request->body);
    if (first && !request->body.size)
        fault_set(&request->fault, ERROR_UNKNOWN_CHUNK,
                  "no whole chunk starts at offset %llu; the recording's index lists them",
                  (unsigned long long)offset);
}

static void write_file(const file_reader *reader, api_request *request) {
    bool more = paged_read_file(reader, &request->recording, &request->body);
    if (more && !request->body.size)
        refuse(request, EIO);
    else
        request->more = more;
}

static void write_part(const library *files, file_reader *reader, api_request *request) {
    recording_query *query = &request->recording;
    bool first = !request->more;
    reader->file.size = query->size = first ? reader->file.size : query->size;
    if (query->wish == RECORDING_STARTED || query->wish == RECORDING_STOPPED)
        describe_write(file_reader_summarize(reader, file_reader_find_last(reader)),
                       &request->body);
    else if (query->wish == RECORDING_FILE)
        write_file(reader, request);
    else if (!check_version(reader, request))
        return;
    else if (query->wish == RECORDING_INDEX)
        request->more = paged_read_index(reader, files->scenes, query, first, &request->body);
    else if (query->wish == RECORDING_EVENTS)
        request->more = paged_read_events(reader, query, first, &request->body);
    else
        write_chunk(reader, request, first);
}

// The room has turned recording on, and will turn it off again at its next tick.
static void refuse_start(const library *files, api_request *request) {
    if (files->inbox->full)
        recording_handle_refuse_full(&request->fault);
    else
        fault_set(&request->fault, ERROR_STORAGE,
                  "the recording's file cannot be written; the server's log says why");
}

void library_answer(const library *files, api_request *request) {
    file_reader reader;
    if (request->recording.wish == RECORDING_LIST) {
        write_list(files, request);
    } else if (!files->data) {
        refuse(request, ENOENT);
    } else if (file_reader_open(&reader, files->data, request->room, request->recording.id,
                                files->decoder)) {
        write_part(files, &reader, request);
        file_reader_close(&reader);
    } else if (request->recording.wish == RECORDING_STARTED) {
        refuse_start(files, request);
    } else if (errno != ENOENT || !request->recording.stopped) {
        refuse(request, errno);
    }
    memory_require(!request->body.failed);
}

void library_delete(file_writer *writer, api_request *request) {
    if (!writer->data)
        refuse(request, ENOENT);
    else if (!file_writer_delete(writer, request->room, request->recording.id))
        refuse(request, errno);
    else
        LOG(LOG_INFO, "recording_deleted", log_text("room", request->room),
            log_text("recording", request->recording.id.text),
            log_text("subject", request->subject));
}
