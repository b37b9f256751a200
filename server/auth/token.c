// libjwt 1 refuses any `typ` but JWT, and does not say why it refuses, so this uses OpenSSL.
#include "server/auth/token.h"

#include <jansson.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/runtime/memory.h"

#define AUDIENCE "holdfast"
#define METRICS_ROLE "metrics"
#define HEADER "{\"alg\":\"HS256\",\"typ\":\"JWT\"}"
#define NOT_SIGNED "the token is not a JWT signed with HS256 and this server's key"

// The clock of whoever signs may be a little ahead of ours.
#define NOT_BEFORE_LEEWAY 5.0
// In seconds this is the year 5138, and in milliseconds 1973.
#define LATEST_EXPIRY 1e11

// ---- The three parts

static void swap_letters(char *text, const char from[2], const char to[2]) {
    while ((text = strpbrk(text, from)))
        *text = to[*text != from[0]];
}

// As base64url with no padding. The caller frees it.
static char *encode_part(const void *bytes, size_t size) {
    char *text = memory_zeroed(size / 3 + 2, 4);
    EVP_EncodeBlock((uint8_t *)text, bytes, (int)size);
    text[strcspn(text, "=")] = '\0';
    swap_letters(text, "+/", "-_");
    return text;
}

// NULL unless it is a JSON object that names no member twice.
static json_t *decode_part(const char *part) {
    size_t length = strcspn(part, ".=");
    char *text = memory_format("%.*s%.*s", (int)length, part, (int)(-length % 4), "===");
    char *json = memory_zeroed(length + 4, 1);
    swap_letters(text, "-_", "+/");
    json_t *value = NULL;
    if (EVP_DecodeBlock((uint8_t *)json, (uint8_t *)text, (int)strlen(text)) > 0)
        value = json_loadb(json, length * 3 / 4, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL,
                           NULL);
    free(text);
    free(json);
    if (json_is_object(value))
        return value;
    json_decref(value);
    return NULL;
}

static char *make_signature(const secret *key, const char *text, size_t length) {
    secret_digest digest = secret_sign(key, text, length);
    return encode_part(digest.bytes, sizeof digest.bytes);
}

// Nothing of a token is parsed before this has passed.
static bool is_signed(const secret *key, const char *token) {
    const char *first = strchr(token, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    if (!second)
        return false;
    char *expected = make_signature(key, token, (size_t)(second - token));
    bool same = strlen(second + 1) == strlen(expected) &&
                secret_equal(second + 1, expected, strlen(expected));
    free(expected);
    return same;
}

char *token_sign(const secret *key, const token_claims *claims) {
    json_t *object = json_pack("{ss ss ss sI}", "room", claims->room, "sub", claims->subject,
                               "role", token_role_name(claims), "exp", (json_int_t)claims->expires);
    char *json = json_dumps(object, JSON_COMPACT);
    memory_require(json);
    char *header = encode_part(HEADER, strlen(HEADER));
    char *payload = encode_part(json, strlen(json));
    char *both = memory_format("%s.%s", header, payload);
    char *signature = make_signature(key, both, strlen(both));
    char *token = memory_format("%s.%s", both, signature);
    free(signature);
    free(both);
    free(payload);
    free(header);
    free(json);
    json_decref(object);
    return token;
}

// ---- What they say

bool token_set_role(token_claims *claims, const char *name) {
    claims->metrics_only = strcmp(name, METRICS_ROLE) == 0;
    for (claims->role = 0; claims->role < ROLE_COUNT; claims->role++)
        if (strcmp(name, names_of_roles[claims->role]) == 0)
            return true;
    claims->role = ROLE_SPECTATOR;
    return claims->metrics_only;
}

const char *token_role_name(const token_claims *claims) {
    return claims->metrics_only ? METRICS_ROLE : names_of_roles[claims->role];
}

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

// A plain JWT, or an access token (RFC 9068). One of another type was signed for another purpose.
static bool is_our_type(const char *type) {
    static const char PREFIX[] = "application/";
    if (type && strncasecmp(type, PREFIX, strlen(PREFIX)) == 0)
        type += strlen(PREFIX);
    return type && (strcasecmp(type, "jwt") == 0 || strcasecmp(type, "at+jwt") == 0);
}

static bool includes_us(const json_t *audience) {
    for (size_t i = 0; i < json_array_size(audience); i++)
        if (is_text(json_array_get(audience, i), AUDIENCE))
            return true;
    return is_text(audience, AUDIENCE);
}

// These return what is wrong, or NULL.
static const char *check_header(const json_t *header) {
    const json_t *type = json_object_get(header, "typ");
    if (!is_text(json_object_get(header, "alg"), "HS256"))
        return NOT_SIGNED;
    if (json_object_get(header, "crit"))
        return "the token's `crit` demands an extension, and this server knows none";
    if (type && !is_our_type(json_string_value(type)))
        return "the token's `typ` must be JWT or at+jwt";
    return NULL;
}

static const char *check_validity(const json_t *from, double now) {
    const json_t *audience = json_object_get(from, "aud");
    const json_t *expires = json_object_get(from, "exp");
    const json_t *not_before = json_object_get(from, "nbf");
    if (!from)
        return "the token's claims must be a JSON object that names none twice";
    if (audience && !includes_us(audience))
        return "the token is for another service: its `aud` must include " AUDIENCE;
    if (!json_is_number(expires))
        return "the token needs an `exp`, in seconds since 1970";
    if (json_number_value(expires) >= LATEST_EXPIRY)
        return "the token's `exp` must be under 10^11: it is in seconds since 1970, not "
               "milliseconds";
    if (not_before &&
        !(json_is_number(not_before) && json_number_value(not_before) <= now + NOT_BEFORE_LEEWAY))
        return "the token's `nbf` is not a time that has come, in seconds since 1970";
    return NULL;
}

static const char *read_claims(const json_t *from, token_claims *claims) {
    const char *room = json_string_value(json_object_get(from, "room"));
    const char *subject = json_string_value(json_object_get(from, "sub"));
    const json_t *role = json_object_get(from, "role");
    *claims = (token_claims){.role = ROLE_PARTICIPANT};
    if (!room || !(names_valid_room(room) || strcmp(room, TOKEN_ANY_ROOM) == 0))
        return "the token's `room` must be a room's name, or *";
    if (!subject || !*subject || strlen(subject) >= sizeof claims->subject)
        return "the token's `sub` must be a string of 1 to 256 bytes";
    if (role && !json_is_null(role) &&
        !(json_is_string(role) && token_set_role(claims, json_string_value(role))))
        return "the token's `role` must be " TOKEN_ROLES;
    snprintf(claims->room, sizeof claims->room, "%s", room);
    snprintf(claims->subject, sizeof claims->subject, "%s", subject);
    claims->expires = json_number_value(json_object_get(from, "exp"));
    return NULL;
}

static const char *read_token(const char *token, double now, token_claims *claims) {
    json_t *header = decode_part(token);
    json_t *payload = decode_part(strchr(token, '.') + 1);
    const char *problem = check_header(header);
    problem = problem ? problem : check_validity(payload, now);
    problem = problem ? problem : read_claims(payload, claims);
    json_decref(header);
    json_decref(payload);
    return problem;
}

bool token_check(const secret *key, const char *token, const char *room, double now,
                 token_claims *claims, plain_fault *fault) {
    if (!token || !*token)
        return fault_set(fault, ERROR_TOKEN_REQUIRED, "this server admits nobody without a token");
    const char *problem = is_signed(key, token) ? read_token(token, now, claims) : NOT_SIGNED;
    if (problem)
        return fault_set(fault, ERROR_BAD_TOKEN, "%s", problem);
    if (room && claims->metrics_only)
        return fault_set(fault, ERROR_WRONG_ROOM, "the token is for /metrics, and for no room");
    if (room && strcmp(claims->room, TOKEN_ANY_ROOM) != 0 && strcmp(claims->room, room) != 0)
        return fault_set(fault, ERROR_WRONG_ROOM, "the token is for another room");
    return now < claims->expires || fault_set(fault, ERROR_TOKEN_EXPIRED, "the token has expired");
}

proto_role token_lesser_role(proto_role a, proto_role b) {
    static const int RANKS[] = {
        [ROLE_SPECTATOR] = 0, [ROLE_PARTICIPANT] = 1, [ROLE_INSTRUCTOR] = 2};
    return RANKS[a] < RANKS[b] ? a : b;
}
