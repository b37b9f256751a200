#include "proto/names.h"

#include <string.h>

const char *const names_of_roles[] = {"participant", "spectator", "instructor", NULL};
const char *const names_of_hands[] = {"left", "right", NULL};
const char *const names_of_bump_segments[] = {"left", "right", "front", "back", "up", "down", NULL};
const char *const names_of_actions[] = {"reset", "move_user", "remove_user", "lock", "spawn",
                                        "move",  "remove",    "record",      NULL};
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
    }
    return NULL;
}

static const proto_error errors[ERROR_COUNT] = {
    [ERROR_MALFORMED] = {.code = "malformed"},
    [ERROR_INVALID] = {.code = "invalid"},
    [ERROR_NOT_FINITE] = {.code = "not_finite"},
    [ERROR_UNKNOWN_TYPE] = {.code = "unknown_type"},
    [ERROR_TEXT_FRAME] = {.code = "text_frame"},
    [ERROR_OUT_OF_ORDER] = {.code = "out_of_order"},
    [ERROR_UNKNOWN_USER] = {.code = "unknown_user"},
    [ERROR_RATE_LIMIT] = {.code = "rate_limit", .fatal = true, .retry = true},
    [ERROR_TOO_LARGE] = {.code = "too_large", .fatal = true},
    [ERROR_BAD_ROOM] = {.code = "bad_room", .fatal = true},
    [ERROR_HELLO_REQUIRED] = {.code = "hello_required", .fatal = true},
    [ERROR_HELLO_TIMEOUT] = {.code = "hello_timeout", .fatal = true, .retry = true},
    [ERROR_UNKNOWN_SCENE] = {.code = "unknown_scene", .fatal = true},
    [ERROR_ROOM_FULL] = {.code = "room_full", .fatal = true, .retry = true},
    [ERROR_OVERLOADED] = {.code = "overloaded", .fatal = true, .retry = true},
    [ERROR_TOO_MANY_ROOMS] = {.code = "too_many_rooms", .fatal = true, .retry = true},
    [ERROR_FLOODED] = {.code = "flooded", .fatal = true, .retry = true},
    [ERROR_TOO_SLOW] = {.code = "too_slow", .fatal = true, .retry = true},
    [ERROR_TIMEOUT] = {.code = "timeout", .fatal = true, .retry = true},
    [ERROR_REPLACED] = {.code = "replaced", .fatal = true},
    [ERROR_SHUTDOWN] = {.code = "shutdown", .fatal = true, .retry = true},
    [ERROR_NO_MEMORY] = {.code = "no_memory", .fatal = true, .retry = true},
    [ERROR_SERVER_FULL] = {.code = "server_full", .fatal = true, .retry = true},
    [ERROR_ADDRESS_LIMIT] = {.code = "address_limit", .fatal = true, .retry = true},
    [ERROR_TOKEN_REQUIRED] = {.code = "token_required", .fatal = true},
    [ERROR_BAD_TOKEN] = {.code = "bad_token", .fatal = true},
    [ERROR_TOKEN_EXPIRED] = {.code = "token_expired", .fatal = true},
    [ERROR_WRONG_ROOM] = {.code = "wrong_room", .fatal = true},
    [ERROR_STORAGE] = {.code = "storage_failed", .fatal = true},
    [ERROR_REMOVED] = {.code = "removed", .fatal = true},
    [ERROR_MOVED] = {.code = "moved", .fatal = true, .retry = true},
    [ERROR_UNAVAILABLE] = {.code = "unavailable", .fatal = true, .retry = true},
    [ERROR_PAUSED] = {.code = "paused"},
    [ERROR_FORBIDDEN] = {.code = "forbidden"},
    [ERROR_UNKNOWN_OBJECT] = {.code = "unknown_object"},
    [ERROR_NAME_TAKEN] = {.code = "name_taken"},
    [ERROR_TOO_MANY_OBJECTS] = {.code = "too_many_objects"},
    [ERROR_OUT_OF_RANGE] = {.code = "out_of_range"},
    [ERROR_JOINTED] = {.code = "jointed"},
    [ERROR_NOT_JOINTED] = {.code = "not_jointed"},
    [ERROR_NO_BODY] = {.code = "no_body"},
    [ERROR_NO_FLOOR] = {.code = "no_floor"},
    [ERROR_NO_ROOM] = {.code = "no_room"},
    [ERROR_NO_STORAGE] = {.code = "no_storage"},
    [ERROR_RECORDINGS_FULL] = {.code = "recordings_full"},
    [ERROR_BAD_ORIGIN] = {.code = "bad_origin", .fatal = true},
    [ERROR_BAD_INVITE] = {.code = "bad_invite", .fatal = true},
    [ERROR_TOO_MANY_GUESSES] = {.code = "too_many_guesses", .fatal = true, .retry = true},
    [ERROR_NOT_FOUND] = {.code = "not_found"},
    [ERROR_BAD_METHOD] = {.code = "bad_method"},
    [ERROR_LENGTH_REQUIRED] = {.code = "length_required"},
    [ERROR_UNKNOWN_ROOM] = {.code = "unknown_room"},
    [ERROR_OTHER_SCENE] = {.code = "other_scene"},
    [ERROR_UNKNOWN_RECORDING] = {.code = "unknown_recording"},
    [ERROR_UNKNOWN_CHUNK] = {.code = "unknown_chunk"},
    [ERROR_RECORDING_UNREADABLE] = {.code = "recording_unreadable"},
};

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
