#include "proto/names.h"

#include <string.h>

const char *const names_of_roles[] = {"participant", "spectator", "instructor", NULL};
const char *const names_of_hands[] = {"left", "right", NULL};
const char *const names_of_bump_segments[] = {"left", "right", "front", "back", "up", "down", NULL};
const char *const names_of_actions[] = {"reset", "move_user", "remove_user", "lock",  "spawn",
                                        "move",  "remove",    "record",      "layer", NULL};
const char *const names_of_client_kinds[] = {"hello", "input",   "ack",    "message",
                                             "ping",  "command", "follow", NULL};
const char *const names_of_server_kinds[] = {"welcome", "state", "event",  "message",
                                             "pong",    "error", "result", NULL};

// These are switches so that the compiler points here when collision/view.h gains a value.
const char *names_event_kind(event_kind kind) {
    switch (kind) {
    case EVENT_GRAB:
        return "grab";
    case EVENT_RELEASE:
        return "release";
    case EVENT_REFUSED:
        return "refused";
    case EVENT_RESPAWN:
        return "respawn";
    case EVENT_STOP:
        return "stop";
    case EVENT_SOCKET:
        return "socket";
    case EVENT_UNSOCKET:
        return "unsocket";
    case EVENT_ENTER:
        return "zone_enter";
    case EVENT_LEAVE:
        return "zone_leave";
    case EVENT_ADDED:
        return "added";
    case EVENT_REMOVED:
        return "removed";
    case EVENT_MOVED:
        return "moved";
    case EVENT_LOCKED:
        return "locked";
    case EVENT_UNLOCKED:
        return "unlocked";
    case EVENT_LAYER_ON:
        return "layer_on";
    case EVENT_LAYER_OFF:
        return "layer_off";
    case EVENT_RESET:
        return "reset";
    }
    return NULL;
}

const char *names_event_reason(event_reason reason) {
    switch (reason) {
    case REASON_NONE:
        break;
    case REASON_OPENED:
        return "opened";
    case REASON_UNTRACKED:
        return "untracked";
    case REASON_STUCK:
        return "stuck";
    case REASON_LEFT:
        return "left";
    case REASON_MOVED:
        return "moved";
    case REASON_REMOVED:
        return "removed";
    case REASON_RESET:
        return "reset";
    case REASON_HELD:
        return "held";
    case REASON_LOCKED:
        return "locked";
    case REASON_FASTENED:
        return "fastened";
    case REASON_RANGE:
        return "range";
    case REASON_TOO_SOON:
        return "too_soon";
    case REASON_NO_FLOOR:
        return "no_floor";
    case REASON_NO_ROOM:
        return "no_room";
    case REASON_BLOCKED:
        return "blocked";
    case REASON_TRAPPED:
        return "trapped";
    case REASON_MIN:
        return "min";
    case REASON_MAX:
        return "max";
    case REASON_ARRIVED:
        return "arrived";
    }
    return NULL;
}

enum { STAYS_OPEN, FATAL, RETRY };

#define ERROR_ROW(constant, code, effect)                                                          \
    [constant] = {code, NULL, (effect) != STAYS_OPEN, (effect) == RETRY},
static const proto_error errors[ERROR_COUNT] = {ERRORS(ERROR_ROW)};

proto_error names_error(error_code code, const char *message) {
    proto_error error = errors[code];
    error.message = message;
    return error;
}

bool names_valid_room(const char *name) {
    size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-");
    return length >= 1 && length <= PROTO_MAX_ROOM_NAME && name[length] == '\0';
}
