// /api/rooms/NAME/recordings. Only a start and a stop go to the room; all answers come from the
// files.

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/http/api/arguments.h"
#include "server/http/api/replay.h"
#include "server/http/api/to_json.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

enum { DOWNLOAD_PART_BYTES = 256 << 10 };

// `cause` is an errno.
static bool refuse(const api_request *request, recording_id id, int cause, plain_fault *fault) {
    if (cause == ENOENT)
        return fault_set(fault, ERROR_UNKNOWN_RECORDING, "the room %s has no recording %s",
                         request->path.room, id.text);
    LOG(LOG_ERROR, "recordings_unreachable", log_text("room", request->path.room),
        log_text("recording", id.text), log_text("message", strerror(cause)));
    return fault_set(fault, ERROR_STORAGE, "the folder of recordings cannot be used: %s",
                     strerror(cause));
}

// A client that has heard of a start or a stop then finds the file that way.
static void await_writes(const api_request *request) {
    if (request->recordings)
        file_writer_sync(request->recordings);
}

// Returns 0, or an errno.
static int open_file(const api_request *request, recording_id id, file_reader *reader) {
    if (!request->recordings)
        return ENOENT;
    const char *data = request->recordings->data;
    return file_reader_open(reader, data, request->path.room, id, request->decoder) ? 0 : errno;
}

typedef struct {
    const api_request *request;
    recording_id id;
    json_t *json; // NULL if the file cannot be opened...
    int cause;    // ...and then this is the errno.
} summary;

static void summarize(void *argument) {
    summary *summary = argument;
    file_reader reader;
    summary->cause = open_file(summary->request, summary->id, &reader);
    if (summary->cause)
        return;
    summary->json = file_reader_summarize(&reader, file_reader_find_last(&reader));
    file_reader_close(&reader);
}

// ---- The list

static void add_listed(const api_request *request, recording_id id, json_t *page) {
    summary summary = {request, .id = id};
    summarize(&summary);
    if (summary.cause && summary.cause != ENOENT) // It is still there, and takes space.
        summary.json = json_pack("{ss ss ss si si}", "id", id.text, "room", request->path.room,
                                 "status", "unreadable", "duration", 0, "bytes", 0);
    json_array_append_new(page, summary.json);
}

void api_list_recordings(const api_request *request, http_response *response) {
    const char *given = query_text(request, "after");
    recording_id after = recording_id_read(given ? given : "");
    size_t limit;
    if (given && (!*given || strcmp(after.text, given) != 0)) {
        fault_set(&response->fault, ERROR_INVALID, "`after` must be a recording's id");
        return;
    }
    if (!query_limit(request, &limit, &response->fault))
        return;
    await_writes(request);
    list listed = LIST_OF(recording_id);
    if (request->recordings &&
        !recording_dir_list(request->recordings->data, request->path.room, &listed)) {
        refuse(request, after, errno, &response->fault);
        return;
    }
    const recording_id *ids = listed.items;
    size_t count = listed.count;
    json_t *page = json_array();
    size_t at = 0;
    for (; at < count && json_array_size(page) < limit; at++)
        if (strcmp(ids[at].text, after.text) > 0)
            add_listed(request, ids[at], page);
    bool more = at > 0 && at < count;
    json_write_answer(json_pack("{so sb ss*}", "recordings", page, "more", more, "next",
                                more ? ids[at - 1].text : NULL),
                      &response->body);
    list_free(&listed);
}

// ---- Starting and stopping, which reach the room however busy the disk is; and deleting

static bool switch_recording(const api_request *request, bool on, command_report *report,
                             plain_fault *fault) {
    proto_command command = {.action = ACTION_RECORD, .on = on};
    memcpy(command.name, request->path.recording.text, sizeof request->path.recording.text);
    if (!rooms_command(request->rooms, request->path.room, request->caller.subject, &command, 1,
                       report, fault))
        return false;
    await_writes(request);
    return true;
}

void api_start_recording(const api_request *request, http_response *response) {
    command_report report;
    if (!switch_recording(request, true, &report, &response->fault))
        return;
    response->created = strcmp(report.recording_before.text, report.recording_after.text) != 0;
    summary summary = {request, .id = report.recording_after};
    worker_call(request->replay_worker, summarize, &summary);
    // With no file, the room turns recording off again at its next tick.
    if (summary.json)
        json_write_answer(summary.json, &response->body);
    else if (request->recordings->full)
        file_writer_refuse_full(&response->fault);
    else
        fault_set(&response->fault, ERROR_STORAGE,
                  "the recording's file cannot be written; the server's log says why");
}

void api_stop_recording(const api_request *request, http_response *response) {
    command_report report;
    if (!switch_recording(request, false, &report, &response->fault))
        return;
    bool stopped = *report.recording_before.text && !*report.recording_after.text;
    summary summary = {request, .id = request->path.recording};
    worker_call(request->replay_worker, summarize, &summary);
    if (summary.json)
        json_write_answer(summary.json, &response->body);
    else if (summary.cause != ENOENT || !stopped || !request->recordings)
        refuse(request, request->path.recording, summary.cause, &response->fault);
}

void api_delete_recording(const api_request *request, http_response *response) {
    const api_path *path = &request->path;
    int cause = request->recordings
                    ? file_writer_delete(request->recordings, path->room, path->recording)
                    : ENOENT;
    if (cause)
        refuse(request, path->recording, cause, &response->fault);
    else
        LOG(LOG_INFO, "recording_deleted", log_text("room", path->room),
            log_text("recording", path->recording.text),
            log_text("subject", request->caller.subject));
}

// ---- Reading one. An answer is of the file as it was when it was opened.

static bool open_named(const api_request *request, file_reader *reader, plain_fault *fault) {
    int cause = open_file(request, request->path.recording, reader);
    if (cause)
        refuse(request, request->path.recording, cause, fault);
    return !cause;
}

static bool open_readable(const api_request *request, file_reader *reader, plain_fault *fault) {
    if (!open_named(request, reader, fault))
        return false;
    if (reader->version > BLOCK_VERSION)
        fault_set(fault, ERROR_RECORDING_UNREADABLE,
                  "the recording is of version %u, and this server reads up to %d", reader->version,
                  BLOCK_VERSION);
    else if (!reader->version)
        fault_set(fault, ERROR_RECORDING_UNREADABLE, "the file is not a recording");
    else
        return true;
    file_reader_close(reader);
    return false;
}

void api_get_recording(const api_request *request, http_response *response) {
    await_writes(request);
    file_reader reader;
    if (!open_readable(request, &reader, &response->fault))
        return;
    replay_write_index(&reader, request->recordings->data, request->rooms->scenes, response);
    file_reader_close(&reader);
}

void api_get_recorded_events(const api_request *request, http_response *response) {
    const char *given = query_text(request, "from");
    char *end = NULL;
    double from = given ? strtod(given, &end) : 0;
    if (given && (!isdigit((unsigned char)*given) || *end)) {
        fault_set(&response->fault, ERROR_INVALID, "`from` must be a number of seconds, from 0");
        return;
    }
    await_writes(request);
    file_reader reader;
    if (!open_readable(request, &reader, &response->fault))
        return;
    replay_write_events(&reader, from, response);
    file_reader_close(&reader);
}

// A seek does not wait for the writer.
void api_get_recording_chunk(const api_request *request, http_response *response) {
    file_reader reader;
    if (!open_readable(request, &reader, &response->fault))
        return;
    response->content_type = "application/vnd.msgpack";
    if (!replay_write_chunk(&reader, request->path.offset, response))
        fault_set(&response->fault, ERROR_UNKNOWN_CHUNK,
                  "no whole chunk starts at offset %llu; the recording's index lists them",
                  (unsigned long long)request->path.offset);
    file_reader_close(&reader);
}

void api_download_recording(const api_request *request, http_response *response) {
    await_writes(request);
    file_reader reader;
    if (!open_named(request, &reader, &response->fault))
        return;
    response->content_type = "application/octet-stream";
    response->length = reader.file.size;
    http_add_header(response,
                    "Content-Disposition: attachment; filename=\"%s" RECORDING_DIR_SUFFIX "\"",
                    request->path.recording.text);
    for (uint64_t left = reader.file.size; left;) {
        size_t size = left < DOWNLOAD_PART_BYTES ? left : DOWNLOAD_PART_BYTES;
        void *part = memory_extend(&response->body, size);
        if (pread(reader.file.descriptor, part, size, (off_t)(reader.file.size - left)) !=
            (ssize_t)size) {
            refuse(request, request->path.recording, EIO, &response->fault);
            break;
        }
        left -= size;
        if (left && !response->flush(response))
            break;
    }
    file_reader_close(&reader);
}
