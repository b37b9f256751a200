// Tokens: JSON Web Tokens (RFC 7519 and 8725), signed with HS256, that admit one subject to a room
// up to a role.
#pragma once

#include "proto/plain/plain.h"
#include "server/auth/secret.h"

#define TOKEN_ANY_ROOM "*"
#define TOKEN_ROLES "spectator, participant, instructor or metrics"

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    char subject[PROTO_MAX_NAME + 1];
    proto_role role;
    double expires;    // Seconds since 1970.
    bool metrics_only; // Its role is `metrics`, which is none in a room.
} token_claims;

// Sets the claims' role to one of TOKEN_ROLES. Returns false for any other name.
bool token_set_role(token_claims *claims, const char *name);
const char *token_role_name(const token_claims *claims);

// The caller frees it. The subject is UTF-8.
char *token_sign(const secret *key, const token_claims *claims);

// Whether `token`, which may be NULL, admits its bearer to `room` at the time `now`; or for a NULL
// room, whether it is valid at all. If not, the fault says why and quotes nothing of the token.
// ERROR_TOKEN_EXPIRED means that all else is in order, and then too the claims are filled in.
bool token_check(const secret *key, const char *token, const char *room, double now,
                 token_claims *claims, plain_fault *fault);

// A spectator is below a participant, who is below an instructor.
proto_role token_lesser_role(proto_role a, proto_role b);
