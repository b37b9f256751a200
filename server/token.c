#include "server/token.h"

#include <jansson.h>
#include <jwt.h>
#include <stdlib.h>
#include <string.h>

#include "server/memory.h"

// The clock of whoever signs may be a little ahead of ours.
#define NOT_BEFORE_LEEWAY 5.0

char *token_sign(const secret *key, const token_claims *claims) {
    jwt_t *made = NULL;
    memory_require(jwt_new(&made) == 0 && jwt_add_grant(made, "room", claims->room) == 0 &&
                   jwt_add_grant(made, "sub", claims->subject) == 0 &&
                   jwt_add_grant(made, "role", names_of_roles[claims->role]) == 0 &&
                   jwt_add_grant_int(made, "exp", (long)claims->expires) == 0 &&
                   jwt_set_alg(made, JWT_ALG_HS256, key->bytes, (int)key->size) == 0);
    char *token = jwt_encode_str(made);
    memory_require(token);
    jwt_free(made);
    return token;
}

// The claims of a token that this key signed, or NULL.
static json_t *open_token(const secret *key, const char *token) {
    jwt_t *opened = NULL;
    if (jwt_decode(&opened, token, key->bytes, (int)key->size) != 0)
        return NULL;
    // The library verifies by whichever algorithm the token names.
    char *text = jwt_get_alg(opened) == JWT_ALG_HS256 ? jwt_get_grants_json(opened, NULL) : NULL;
    json_t *claims = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    jwt_free(opened);
    return claims;
}

static bool read_role(const json_t *claim, proto_role *role) {
    *role = ROLE_PARTICIPANT;
    if (!claim || json_is_null(claim))
        return true;
    for (*role = 0; json_is_string(claim) && *role < ROLE_COUNT; ++*role)
        if (strcmp(json_string_value(claim), names_of_roles[*role]) == 0)
            return true;
    return false;
}

// Returns what is wrong, or NULL.
static const char *read_claims(const json_t *from, double now, token_claims *claims) {
    const char *room = json_string_value(json_object_get(from, "room"));
    const char *subject = json_string_value(json_object_get(from, "sub"));
    const json_t *expires = json_object_get(from, "exp");
    const json_t *not_before = json_object_get(from, "nbf");
    if (!room || !(names_valid_room(room) || strcmp(room, TOKEN_ANY_ROOM) == 0))
        return "the token's `room` must be a room's name, or *";
    if (!subject || !*subject || strlen(subject) >= sizeof claims->subject)
        return "the token's `sub` must be a string of 1 to 256 bytes";
    if (!read_role(json_object_get(from, "role"), &claims->role))
        return "the token's `role` must be spectator, participant or instructor";
    if (!json_is_number(expires))
        return "the token needs an `exp`, in seconds since 1970";
    if (not_before &&
        !(json_is_number(not_before) && json_number_value(not_before) <= now + NOT_BEFORE_LEEWAY))
        return "the token's `nbf` is not a time that has come";
    snprintf(claims->room, sizeof claims->room, "%s", room);
    snprintf(claims->subject, sizeof claims->subject, "%s", subject);
    claims->expires = json_number_value(expires);
    return NULL;
}

static bool refuse(plain_fault *fault, error_code code, const char *message) {
    fault->code = code;
    snprintf(fault->message, sizeof fault->message, "%s", message);
    return false;
}

bool token_check(const secret *key, const char *token, const char *room, double now,
                 token_claims *claims, plain_fault *fault) {
    if (!token || !*token)
        return refuse(fault, ERROR_TOKEN_REQUIRED, "this server admits nobody without a token");
    json_t *given = open_token(key, token);
    const char *problem = given ? read_claims(given, now, claims)
                                : "the token is not a JWT signed with HS256 and this server's key";
    json_decref(given);
    if (problem)
        return refuse(fault, ERROR_BAD_TOKEN, problem);
    if (room && strcmp(claims->room, TOKEN_ANY_ROOM) != 0 && strcmp(claims->room, room) != 0)
        return refuse(fault, ERROR_WRONG_ROOM, "the token is for another room");
    return now < claims->expires || refuse(fault, ERROR_TOKEN_EXPIRED, "the token has expired");
}

proto_role token_lesser_role(proto_role a, proto_role b) {
    static const int RANKS[] = {
        [ROLE_SPECTATOR] = 0, [ROLE_PARTICIPANT] = 1, [ROLE_INSTRUCTOR] = 2};
    return RANKS[a] < RANKS[b] ? a : b;
}
