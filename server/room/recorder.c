#include "server/room/recorder.h"

#include "server/room/capture.h"
#include "server/runtime/log.h"

static bool is_on(const room *place) {
    return *place->parts.recording.text;
}

static bool is_filming(const room *place) {
    return place->camera.film.tape;
}

static void take_new_id(room *place) {
    place->parts.recording =
        recording_id_make(place->context->epoch + place->stepped, place->parts.recording);
}

static tape *make_tape(room *place, bool reserved) {
    tape_release(place->reserving);
    place->reserving = NULL;
    return tape_create(place->context->tapes, place->name, place->parts.recording, reserved);
}

static void film(room *place) {
    camera_start(place, make_tape(place, place->parts.recording_waits));
    place->parts.recording_waits = false;
}

// The empty file shows the recording in lists, and its deletion calls it off.
static void reserve(room *place) {
    place->reserving = make_tape(place, false);
    place->parts.recording_waits = true;
    tape_post(place->reserving, &(block_draft){.kind = BLOCK_NONE});
}

static void announce(room *place, const char *kind, const char *reason, const commander *by,
                     log_level level) {
    herald_recording(place, kind, reason, by);
    LOG(level, kind, log_text("room", place->name),
        log_text("recording", place->parts.recording.text), log_text("reason", reason),
        log_text("subject", by ? by->subject : NULL));
}

static void turn_off(room *place, tape_verdict why, const commander *by) {
    // Left empty, its file would say for ever that it is waiting.
    if (why == TAPE_STOPPED && place->parts.recording_waits && place->context->tapes)
        film(place);
    bool unasked = why != TAPE_STOPPED && why != TAPE_DELETED;
    tallies_add(place->context->own, TALLY_RECORDINGS_FAILED, unasked);
    announce(place, "recording_stopped", tape_reason(why), by, unasked ? LOG_WARNING : LOG_INFO);
    recorder_close(place, why);
    place->parts.recording = (recording_id){""};
    place->parts.recording_waits = false;
}

static bool turn_on(room *place, const commander *by, plain_fault *fault) {
    const tape_inbox *tapes = place->context->tapes;
    if (!tapes)
        return fault_set(fault, ERROR_NO_STORAGE,
                         "this server has nowhere to keep a recording; start it with --data DIR");
    if (is_filming(place))
        return true;
    bool waited = place->parts.recording_waits;
    if (!waited && tapes->full)
        return tape_refuse_full(fault);
    const char *reason = is_on(place) ? "resumed" : NULL;
    if (!waited)
        take_new_id(place);
    if (place->parts.users.count)
        film(place);
    else
        reserve(place);
    if (!waited)
        announce(place, "recording_started", reason, by, LOG_INFO);
    return true;
}

bool recorder_execute(room *place, const proto_command *command, const commander *by,
                      plain_fault *fault) {
    if (command->on)
        return turn_on(place, by, fault);
    recording_id named = *command->name ? recording_id_read(command->name) : place->parts.recording;
    if (recording_id_related(named, place->parts.recording))
        turn_off(place, TAPE_STOPPED, by);
    return true;
}

void recorder_admit(room *place) {
    if (!is_on(place) || is_filming(place))
        return;
    if (!place->context->tapes) { // It has moved to a node that has no folder.
        turn_off(place, TAPE_FAILED, NULL);
    } else if (place->parts.recording_waits) {
        film(place);
    } else {
        take_new_id(place);
        film(place);
        announce(place, "recording_started", "resumed", NULL, LOG_INFO);
    }
}

bool recorder_tick(room *place) {
    const tape *current = is_filming(place) ? place->camera.film.tape : place->reserving;
    if (!current)
        return false;
    tape_verdict verdict = current->verdict;
    if (verdict >= TAPE_STOPPED) {
        turn_off(place, verdict, NULL);
    } else if (!is_filming(place)) {
        if (verdict == TAPE_RESERVED)
            recorder_close(place, verdict);
    } else if (!place->parts.users.count) {
        recorder_close(place, TAPE_EMPTY);
    } else if (verdict || place->stepped - place->camera.film.began >= TIME_MOST_RECORDING) {
        recorder_close(place, TAPE_CONTINUED);
        recorder_admit(place);
    } else {
        camera_tick(place);
    }
    return place->reserving;
}

void recorder_close(room *place, tape_verdict why) {
    if (is_filming(place))
        camera_stop(place, why);
    tape_release(place->reserving);
    place->reserving = NULL;
}
