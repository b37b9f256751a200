#include "server/auth/invitation.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

enum { GUEST_DIGITS = 16 };

void invitation_code(const secret *key, const char *room, char code[INVITATION_CODE_LENGTH + 1]) {
    static const char DIGITS[] = "0123456789abcdefghjkmnpqrstvwxyz"; // Crockford's base 32.
    secret_digest digest = secret_derive(key, "invitation to", room);
    for (int i = 0; i < INVITATION_CODE_LENGTH; i++)
        code[i] = DIGITS[digest.bytes[i] % (sizeof DIGITS - 1)];
    code[INVITATION_CODE_LENGTH] = '\0';
}

bool invitations_init(invitations *invitations, const secret *key, const char *rooms,
                      failure *error) {
    *invitations = (struct invitations){.key = key, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t length; *(rooms += strspn(rooms, ", ")); rooms += length) {
        length = strcspn(rooms, ", ");
        if (!key->size)
            return failure_set(error, "--invite hands out tokens, so it needs HOLDFAST_SECRET or "
                                      "--secret-file");
        if (invitations->count == LIMIT_INVITES)
            return failure_set(error, "--invite takes at most %d rooms", LIMIT_INVITES);
        invitation *added = &invitations->rooms[invitations->count++];
        snprintf(added->room, sizeof added->room, "%.*s", (int)length, rooms);
        if (length > PROTO_MAX_ROOM_NAME || !names_valid_room(added->room))
            return failure_set(error, "--invite: \"%.*s\" is not a room's name: " NAMES_ROOM_RULE,
                               (int)length, rooms);
        invitation_code(key, added->room, added->code);
    }
    return true;
}

// Forgives capitals, and the letters that look like digits.
static const invitation *find(const invitations *invitations, const char *typed) {
    char code[INVITATION_CODE_LENGTH];
    if (strlen(typed) != sizeof code)
        return NULL;
    for (size_t i = 0; i < sizeof code; i++) {
        int letter = tolower((unsigned char)typed[i]);
        code[i] = (char)(letter == 'o' ? '0' : letter == 'i' || letter == 'l' ? '1' : letter);
    }
    for (size_t i = 0; i < invitations->count; i++)
        if (secret_equal(invitations->rooms[i].code, code, sizeof code))
            return &invitations->rooms[i];
    return NULL;
}

static char *make_target(const secret *key, const char *room) {
    char digits[GUEST_DIGITS + 1];
    secret_random(digits, GUEST_DIGITS);
    token_claims guest = {.role = ROLE_PARTICIPANT, .expires = clock_date() + TIME_FOR_GUEST};
    snprintf(guest.room, sizeof guest.room, "%s", room);
    snprintf(guest.subject, sizeof guest.subject, "guest-%s", digits);
    char *token = token_sign(key, &guest);
    // A browser sends a fragment to no server, so it gets into no proxy's log.
    char *target = memory_format("?room=%s#token=%s", room, token);
    free(token);
    return target;
}

char *invitations_redeem(invitations *invitations, const char *code, address from, double now,
                         plain_fault *fault) {
    const invitation *found = find(invitations, code);
    address subnet = address_subnet(from);
    token_bucket *bucket =
        &invitations->misses[hash_bytes(&subnet, sizeof subnet) % INVITATION_BUCKETS];
    pthread_mutex_lock(&invitations->lock);
    // With no guess left the right code is refused too, or the answer would still tell it.
    token_bucket after = *bucket;
    bool may_guess = token_bucket_spend(&after, 1, 1.0 / TIME_PER_GUESS, LIMIT_GUESSES, now);
    if (!found)
        *bucket = after;
    pthread_mutex_unlock(&invitations->lock);
    if (may_guess && found)
        return make_target(invitations->key, found->room);
    if (may_guess)
        fault_set(fault, ERROR_BAD_INVITE, "this link leads to no room; check it for a slip");
    else
        fault_set(fault, ERROR_TOO_MANY_GUESSES,
                  "too many wrong links came from this address; wait a few seconds");
    return NULL;
}
