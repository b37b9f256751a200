#include "server/room/recorder.h"

#include "server/room/capture.h"
#include "server/room/events.h"
#include "server/runtime/log.h"

static bool is_on(const room *room) {
    return *room->contents.recording.text;
}

static bool is_capturing(const room *room) {
    return room->capture.builder.handle;
}

static void take_new_id(room *room) {
    room->contents.recording =
        recording_id_make(room->context->date_offset + room->stepped, room->contents.recording);
}

static recording_handle *open_handle(room *room, bool reserved) {
    recording_handle_release(room->reserving);
    room->reserving = NULL;
    return recording_handle_create(room->context->recordings, room->name, room->contents.recording,
                                   reserved);
}

static void start_capture(room *room) {
    capture_start(room, open_handle(room, room->contents.recording_waits));
    room->contents.recording_waits = false;
}

// The empty file shows the recording in lists, and its deletion calls it off.
static void reserve(room *room) {
    room->reserving = open_handle(room, false);
    room->contents.recording_waits = true;
    file_writer_post(room->reserving, &(block_content){.kind = BLOCK_NONE});
}

static void announce(room *room, const char *kind, const char *reason, const command_source *source,
                     log_level level) {
    events_emit_recording(room, kind, reason, source);
    LOG(level, kind, log_text("room", room->name),
        log_text("recording", room->contents.recording.text), log_text("reason", reason),
        log_text("subject", source ? source->subject : NULL));
}

static void turn_off(room *room, recording_status why, const command_source *source) {
    // Left empty, its file would say for ever that it is waiting.
    if (why == RECORDING_STOPPED && room->contents.recording_waits && room->context->recordings)
        start_capture(room);
    bool unasked = why != RECORDING_STOPPED && why != RECORDING_DELETED;
    counters_add(room->context->counters, COUNTER_RECORDINGS_FAILED, unasked);
    announce(room, "recording_stopped", recording_status_name(why), source,
             unasked ? LOG_WARNING : LOG_INFO);
    recorder_close(room, why);
    room->contents.recording = (recording_id){""};
    room->contents.recording_waits = false;
}

static bool turn_on(room *room, const command_source *source, plain_fault *fault) {
    const file_writer *recordings = room->context->recordings;
    if (!recordings)
        return fault_set(fault, ERROR_NO_STORAGE,
                         "this server has nowhere to keep a recording; start it with --data DIR");
    if (is_capturing(room))
        return true;
    bool waited = room->contents.recording_waits;
    if (!waited && recordings->full)
        return file_writer_refuse_full(fault);
    const char *reason = is_on(room) ? "resumed" : NULL;
    if (!waited)
        take_new_id(room);
    if (room->contents.users.count)
        start_capture(room);
    else
        reserve(room);
    if (!waited)
        announce(room, "recording_started", reason, source, LOG_INFO);
    return true;
}

bool recorder_execute(room *room, const proto_command *command, const command_source *source,
                      plain_fault *fault) {
    if (command->on)
        return turn_on(room, source, fault);
    recording_id named =
        *command->name ? recording_id_read(command->name) : room->contents.recording;
    if (recording_id_related(named, room->contents.recording))
        turn_off(room, RECORDING_STOPPED, source);
    return true;
}

void recorder_admit(room *room) {
    if (!is_on(room) || is_capturing(room))
        return;
    if (!room->context->recordings) { // It has moved to a node that has no folder.
        turn_off(room, RECORDING_FAILED, NULL);
    } else if (room->contents.recording_waits) {
        start_capture(room);
    } else {
        take_new_id(room);
        start_capture(room);
        announce(room, "recording_started", "resumed", NULL, LOG_INFO);
    }
}

bool recorder_tick(room *room) {
    const recording_handle *handle =
        is_capturing(room) ? room->capture.builder.handle : room->reserving;
    if (!handle)
        return false;
    recording_status status = handle->status;
    if (status >= RECORDING_STOPPED) {
        turn_off(room, status, NULL);
    } else if (!is_capturing(room)) {
        if (status == RECORDING_RESERVED)
            recorder_close(room, status);
    } else if (!room->contents.users.count) {
        recorder_close(room, RECORDING_EMPTY);
    } else if (status || room->stepped - room->capture.builder.began >= TIME_MOST_RECORDING) {
        recorder_close(room, RECORDING_CONTINUED);
        recorder_admit(room);
    } else {
        capture_tick(room);
    }
    return room->reserving;
}

void recorder_close(room *room, recording_status why) {
    if (is_capturing(room))
        capture_stop(room, why);
    recording_handle_release(room->reserving);
    room->reserving = NULL;
}
