#include "server/room/recorder.h"

#include "server/room/capture.h"
#include "server/runtime/log.h"

static bool is_on(const room *room) {
    return *room->parts.recording.text;
}

static bool is_filming(const room *room) {
    return room->capture.builder.recording_handle;
}

static void take_new_id(room *room) {
    room->parts.recording =
        recording_id_make(room->context->date_offset + room->stepped, room->parts.recording);
}

static recording_handle *make_tape(room *room, bool reserved) {
    recording_handle_release(room->reserving);
    room->reserving = NULL;
    return recording_handle_create(room->context->recordings, room->name, room->parts.recording,
                                   reserved);
}

static void builder(room *room) {
    capture_start(room, make_tape(room, room->parts.recording_waits));
    room->parts.recording_waits = false;
}

// The empty file shows the recording in lists, and its deletion calls it off.
static void reserve(room *room) {
    room->reserving = make_tape(room, false);
    room->parts.recording_waits = true;
    recording_handle_post(room->reserving, &(block_content){.kind = BLOCK_NONE});
}

static void announce(room *room, const char *kind, const char *reason, const command_source *by,
                     log_level level) {
    broadcast_recording(room, kind, reason, by);
    LOG(level, kind, log_text("room", room->name),
        log_text("recording", room->parts.recording.text), log_text("reason", reason),
        log_text("subject", by ? by->subject : NULL));
}

static void turn_off(room *room, recording_status why, const command_source *by) {
    // Left empty, its file would say for ever that it is waiting.
    if (why == RECORDING_STATUS_STOPPED && room->parts.recording_waits && room->context->recordings)
        builder(room);
    bool unasked = why != RECORDING_STATUS_STOPPED && why != RECORDING_STATUS_DELETED;
    counters_add(room->context->own, COUNTER_RECORDINGS_FAILED, unasked);
    announce(room, "recording_stopped", recording_status_name(why), by,
             unasked ? LOG_WARNING : LOG_INFO);
    recorder_close(room, why);
    room->parts.recording = (recording_id){""};
    room->parts.recording_waits = false;
}

static bool turn_on(room *room, const command_source *by, plain_fault *fault) {
    const recording_queue *recordings = room->context->recordings;
    if (!recordings)
        return fault_set(fault, ERROR_NO_STORAGE,
                         "this server has nowhere to keep a recording; start it with --data DIR");
    if (is_filming(room))
        return true;
    bool waited = room->parts.recording_waits;
    if (!waited && recordings->full)
        return recording_handle_refuse_full(fault);
    const char *reason = is_on(room) ? "resumed" : NULL;
    if (!waited)
        take_new_id(room);
    if (room->parts.users.count)
        builder(room);
    else
        reserve(room);
    if (!waited)
        announce(room, "recording_started", reason, by, LOG_INFO);
    return true;
}

bool recorder_execute(room *room, const proto_command *command, const command_source *by,
                      plain_fault *fault) {
    if (command->on)
        return turn_on(room, by, fault);
    recording_id named = *command->name ? recording_id_read(command->name) : room->parts.recording;
    if (recording_id_related(named, room->parts.recording))
        turn_off(room, RECORDING_STATUS_STOPPED, by);
    return true;
}

void recorder_admit(room *room) {
    if (!is_on(room) || is_filming(room))
        return;
    if (!room->context->recordings) { // It has moved to a node that has no folder.
        turn_off(room, RECORDING_STATUS_FAILED, NULL);
    } else if (room->parts.recording_waits) {
        builder(room);
    } else {
        take_new_id(room);
        builder(room);
        announce(room, "recording_started", "resumed", NULL, LOG_INFO);
    }
}

bool recorder_tick(room *room) {
    const recording_handle *current =
        is_filming(room) ? room->capture.builder.recording_handle : room->reserving;
    if (!current)
        return false;
    recording_status verdict = current->verdict;
    if (verdict >= RECORDING_STATUS_STOPPED) {
        turn_off(room, verdict, NULL);
    } else if (!is_filming(room)) {
        if (verdict == RECORDING_STATUS_RESERVED)
            recorder_close(room, verdict);
    } else if (!room->parts.users.count) {
        recorder_close(room, RECORDING_STATUS_EMPTY);
    } else if (verdict || room->stepped - room->capture.builder.began >= TIME_MOST_RECORDING) {
        recorder_close(room, RECORDING_STATUS_CONTINUED);
        recorder_admit(room);
    } else {
        capture_tick(room);
    }
    return room->reserving;
}

void recorder_close(room *room, recording_status why) {
    if (is_filming(room))
        capture_stop(room, why);
    recording_handle_release(room->reserving);
    room->reserving = NULL;
}
