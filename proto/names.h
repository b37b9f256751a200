// The words that stand for enumerations on the wire, and the table of errors.
#pragma once

#include "proto/messages.h"

// Each is indexed by its enumeration and ends in NULL.
extern const char *const names_of_roles[];         // proto_role
extern const char *const names_of_hands[];         // hand_side
extern const char *const names_of_bump_segments[]; // bump_segment
extern const char *const names_of_actions[];       // proto_action
extern const char *const names_of_client_kinds[];  // client_kind
extern const char *const names_of_server_kinds[];  // server_kind

const char *names_event_kind(event_kind kind);
const char *names_event_reason(event_reason reason); // NULL for REASON_NONE.

typedef enum {
    ERROR_NONE,
    ERROR_MALFORMED,
    ERROR_INVALID,
    ERROR_NOT_FINITE,
    ERROR_UNKNOWN_TYPE,
    ERROR_TEXT_FRAME,
    ERROR_OUT_OF_ORDER,
    ERROR_UNKNOWN_USER,
    ERROR_RATE_LIMIT,
    ERROR_TOO_LARGE,
    ERROR_BAD_ROOM,
    ERROR_HELLO_REQUIRED,
    ERROR_HELLO_TIMEOUT,
    ERROR_UNKNOWN_SCENE,
    ERROR_ROOM_FULL,
    ERROR_OVERLOADED,
    ERROR_TOO_MANY_ROOMS,
    ERROR_FLOODED,
    ERROR_TOO_SLOW,
    ERROR_TIMEOUT,
    ERROR_REPLACED,
    ERROR_SHUTDOWN,
    ERROR_NO_MEMORY,
    ERROR_SERVER_FULL,
    ERROR_ADDRESS_LIMIT,
    ERROR_TOKEN_REQUIRED,
    ERROR_BAD_TOKEN,
    ERROR_TOKEN_EXPIRED,
    ERROR_WRONG_ROOM,
    ERROR_STORAGE,
    ERROR_REMOVED,

    // Only in a cluster.
    ERROR_MOVED,
    ERROR_UNAVAILABLE,
    ERROR_PAUSED,

    // Why a command was not carried out.
    ERROR_FORBIDDEN,
    ERROR_UNKNOWN_OBJECT,
    ERROR_NAME_TAKEN,
    ERROR_TOO_MANY_OBJECTS,
    ERROR_OUT_OF_RANGE,
    ERROR_JOINTED,
    ERROR_NOT_JOINTED,
    ERROR_NO_BODY,
    ERROR_NO_FLOOR,
    ERROR_NO_ROOM,
    ERROR_NO_STORAGE,
    ERROR_RECORDINGS_FULL,

    // Only in answers over HTTP.
    ERROR_BAD_ORIGIN,
    ERROR_BAD_INVITE,
    ERROR_TOO_MANY_GUESSES,
    ERROR_NOT_FOUND,
    ERROR_BAD_METHOD,
    ERROR_LENGTH_REQUIRED,
    ERROR_UNKNOWN_ROOM,
    ERROR_OTHER_SCENE,
    ERROR_UNKNOWN_RECORDING,
    ERROR_UNKNOWN_CHUNK,
    ERROR_RECORDING_UNREADABLE,

    ERROR_COUNT
} error_code;

// The error with its code's name, and whether that code is fatal and worth a retry.
proto_error names_error(error_code code, const char *message);

#define NAMES_ROOM_RULE "1 to 64 letters, digits, underscores or hyphens"

// Whether `name` matches [A-Za-z0-9_-]{1,64}.
bool names_valid_room(const char *name);
