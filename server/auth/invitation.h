// Invitations: URLs that are short enough to type into a headset. /j/CODE leads to the web client,
// with a new guest's token for one room.
//
// A code has only 40 bits, so guesses are rate-limited. It is derived from the secret and the
// room's name, which is why `holdfast invite` can print it and the server need never write it
// anywhere.
#pragma once

#include <pthread.h>

#include "server/auth/token.h"
#include "server/runtime/address.h"
#include "server/runtime/limits.h"
#include "server/runtime/token_bucket.h"

#define INVITATION_PATH "/j/"

enum { INVITATION_CODE_LENGTH = 8, INVITATION_BUCKETS = 256 };

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    char code[INVITATION_CODE_LENGTH + 1];
} invitation;

// Any thread may use it.
typedef struct invitations {
    const secret *key;
    invitation rooms[LIMIT_INVITES];
    size_t count;
    pthread_mutex_t lock;
    token_bucket misses[INVITATION_BUCKETS]; // Addresses share them, so having many does not help.
} invitations;

void invitation_code(const secret *key, const char *room, char code[INVITATION_CODE_LENGTH + 1]);

// `rooms` is names between commas. `key` must outlive the result, which needs no clean-up.
bool invitations_init(invitations *invitations, const secret *key, const char *rooms,
                      failure *error);

// Returns "?room=NAME#token=TOKEN", for the caller to free; or NULL, with a fault.
char *invitations_redeem(invitations *invitations, const char *code, address from, double now,
                         plain_fault *fault);
