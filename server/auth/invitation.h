// Links that are short enough to type into a headset. /j/CODE leads to the web client, with a new
// guest's token for one room.
//
// A code has only 40 bits, so guesses are rationed. It is derived from the secret and the room's
// name, which is why `holdfast invite` can print it and the server need never write it anywhere.
#pragma once

#include <pthread.h>

#include "server/auth/token.h"
#include "server/runtime/address.h"
#include "server/runtime/limits.h"
#include "server/runtime/token_bucket.h"

#define INVITE_PATH "/j/"

enum { INVITE_CODE_LENGTH = 8, INVITE_RATIONS = 256 };

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    char code[INVITE_CODE_LENGTH + 1];
} invitation;

// Any thread may use it.
typedef struct {
    const secret *key;
    invitation rooms[LIMIT_INVITES];
    size_t count;
    pthread_mutex_t lock;
    allowance misses[INVITE_RATIONS]; // Addresses share them, so having many does not help.
} invites;

void invite_code(const secret *key, const char *room, char code[INVITE_CODE_LENGTH + 1]);

// `rooms` is names between commas. `key` must outlive the result, which needs no clean-up.
bool invites_init(invites *list, const secret *key, const char *rooms, failure *error);

typedef enum { INVITE_ACCEPTED, INVITE_UNKNOWN, INVITE_TOO_MANY_GUESSES } invite_verdict;

// If it is accepted, `target` gets "?room=NAME#token=TOKEN", for the caller to free.
invite_verdict invites_redeem(invites *list, const char *code, address from, double now,
                              char **target);
