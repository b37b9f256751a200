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

// Each error's constant, its code on the wire, and what it does to a connection: that STAYS_OPEN,
// or the error is FATAL, or it is fatal but worth a RETRY.
#define ERRORS(X)                                                                                  \
    X(ERROR_MALFORMED, "malformed", STAYS_OPEN)                                                    \
    X(ERROR_INVALID, "invalid", STAYS_OPEN)                                                        \
    X(ERROR_NOT_FINITE, "not_finite", STAYS_OPEN)                                                  \
    X(ERROR_UNKNOWN_TYPE, "unknown_type", STAYS_OPEN)                                              \
    X(ERROR_TEXT_FRAME, "text_frame", STAYS_OPEN)                                                  \
    X(ERROR_OUT_OF_ORDER, "out_of_order", STAYS_OPEN)                                              \
    X(ERROR_UNKNOWN_USER, "unknown_user", STAYS_OPEN)                                              \
    X(ERROR_RATE_LIMIT, "rate_limit", RETRY)                                                       \
    X(ERROR_TOO_LARGE, "too_large", FATAL)                                                         \
    X(ERROR_BAD_ROOM, "bad_room", FATAL)                                                           \
    X(ERROR_HELLO_REQUIRED, "hello_required", FATAL)                                               \
    X(ERROR_HELLO_TIMEOUT, "hello_timeout", RETRY)                                                 \
    X(ERROR_UNKNOWN_SCENE, "unknown_scene", FATAL)                                                 \
    X(ERROR_ROOM_FULL, "room_full", RETRY)                                                         \
    X(ERROR_OVERLOADED, "overloaded", RETRY)                                                       \
    X(ERROR_TOO_MANY_ROOMS, "too_many_rooms", RETRY)                                               \
    X(ERROR_FLOODED, "flooded", RETRY)                                                             \
    X(ERROR_TOO_SLOW, "too_slow", RETRY)                                                           \
    X(ERROR_TIMEOUT, "timeout", RETRY)                                                             \
    X(ERROR_REPLACED, "replaced", FATAL)                                                           \
    X(ERROR_SHUTDOWN, "shutdown", RETRY)                                                           \
    X(ERROR_NO_MEMORY, "no_memory", RETRY)                                                         \
    X(ERROR_SERVER_FULL, "server_full", RETRY)                                                     \
    X(ERROR_ADDRESS_LIMIT, "address_limit", RETRY)                                                 \
    X(ERROR_TOKEN_REQUIRED, "token_required", FATAL)                                               \
    X(ERROR_BAD_TOKEN, "bad_token", FATAL)                                                         \
    X(ERROR_TOKEN_EXPIRED, "token_expired", FATAL)                                                 \
    X(ERROR_WRONG_ROOM, "wrong_room", FATAL)                                                       \
    X(ERROR_STORAGE, "storage_failed", FATAL)                                                      \
    X(ERROR_REMOVED, "removed", FATAL)                                                             \
    X(ERROR_SCENE_CHANGED, "scene_changed", RETRY)                                                 \
    X(ERROR_OTHER_SCENE, "other_scene", STAYS_OPEN)                                                \
    /* Only in a cluster. */                                                                       \
    X(ERROR_MOVED, "moved", RETRY)                                                                 \
    X(ERROR_UNAVAILABLE, "unavailable", RETRY)                                                     \
    X(ERROR_PAUSED, "paused", STAYS_OPEN)                                                          \
    /* Why a command was not carried out. */                                                       \
    X(ERROR_FORBIDDEN, "forbidden", STAYS_OPEN)                                                    \
    X(ERROR_UNKNOWN_OBJECT, "unknown_object", STAYS_OPEN)                                          \
    X(ERROR_UNKNOWN_LAYER, "unknown_layer", STAYS_OPEN)                                            \
    X(ERROR_NAME_TAKEN, "name_taken", STAYS_OPEN)                                                  \
    X(ERROR_TOO_MANY_OBJECTS, "too_many_objects", STAYS_OPEN)                                      \
    X(ERROR_OUT_OF_RANGE, "out_of_range", STAYS_OPEN)                                              \
    X(ERROR_JOINTED, "jointed", STAYS_OPEN)                                                        \
    X(ERROR_NOT_JOINTED, "not_jointed", STAYS_OPEN)                                                \
    X(ERROR_BLOCKED, "blocked", STAYS_OPEN)                                                        \
    X(ERROR_NO_BODY, "no_body", STAYS_OPEN)                                                        \
    X(ERROR_NO_FLOOR, "no_floor", STAYS_OPEN)                                                      \
    X(ERROR_NO_ROOM, "no_room", STAYS_OPEN)                                                        \
    X(ERROR_NO_STORAGE, "no_storage", STAYS_OPEN)                                                  \
    X(ERROR_RECORDINGS_FULL, "recordings_full", STAYS_OPEN)                                        \
    /* Only in answers over HTTP. */                                                               \
    X(ERROR_BAD_ORIGIN, "bad_origin", FATAL)                                                       \
    X(ERROR_BAD_INVITE, "bad_invite", FATAL)                                                       \
    X(ERROR_TOO_MANY_GUESSES, "too_many_guesses", RETRY)                                           \
    X(ERROR_NOT_FOUND, "not_found", STAYS_OPEN)                                                    \
    X(ERROR_BAD_METHOD, "bad_method", STAYS_OPEN)                                                  \
    X(ERROR_LENGTH_REQUIRED, "length_required", STAYS_OPEN)                                        \
    X(ERROR_UNKNOWN_ROOM, "unknown_room", STAYS_OPEN)                                              \
    X(ERROR_UNKNOWN_RECORDING, "unknown_recording", STAYS_OPEN)                                    \
    X(ERROR_UNKNOWN_CHUNK, "unknown_chunk", STAYS_OPEN)                                            \
    X(ERROR_RECORDING_UNREADABLE, "recording_unreadable", STAYS_OPEN)                              \
    X(ERROR_BAD_SCENE, "bad_scene", STAYS_OPEN)                                                    \
    X(ERROR_SCENE_EXISTS, "scene_exists", STAYS_OPEN)                                              \
    X(ERROR_SCENE_IN_USE, "scene_in_use", STAYS_OPEN)                                              \
    X(ERROR_NOT_UPLOADED, "not_uploaded", STAYS_OPEN)                                              \
    X(ERROR_UPLOADS_FULL, "uploads_full", STAYS_OPEN)

#define ERROR_CONSTANT(constant, code, effect) constant,
typedef enum { ERROR_NONE, ERRORS(ERROR_CONSTANT) ERROR_COUNT } error_code;

// The error with its code's name, and whether that code is fatal and worth a retry.
proto_error names_error(error_code code, const char *message);

#define NAMES_ROOM_RULE "1 to 64 letters, digits, underscores or hyphens"

// Whether `name` matches [A-Za-z0-9_-]{1,64}.
bool names_valid_room(const char *name);
