#include "server/mint.h"

#include <stdlib.h>
#include <string.h>

#include "proto/utf8.h"
#include "server/clock.h"
#include "server/invite.h"
#include "server/options.h"

// `invite` takes only those before MINT_USER.
enum { MINT_ROOM, MINT_SECRET_FILE, MINT_USER, MINT_ROLE, MINT_TTL, MINT_COUNT };

enum { USUAL_TTL = 3600, MOST_TTL = 10 * 366 * 24 * 3600 };

static const flag_row rows[MINT_COUNT] = {
    {"--room", NULL, "ROOM", "The room, or * for any"},
    OPTIONS_SECRET_ROW,
    {"--user", NULL, "USER", "Whom it is for: its `sub`"},
    {"--role", NULL, "ROLE", "spectator, participant or instructor (participant)"},
    {"--ttl", NULL, "SECONDS", "How long it admits them (3600)"},
};

void mint_print_help(FILE *out) {
    flags_print_help(rows, MINT_COUNT, out);
}

static bool read_common(const char *command, size_t row_count, int count, char **arguments,
                        flag_setting *given, secret *key, failure *error) {
    size_t operands = 0;
    if (!flags_read(rows, row_count, count, arguments, given, &operands, error) ||
        !options_read_secret(given[MINT_SECRET_FILE], key, error))
        return false;
    if (operands)
        return failure_set(error, "%s takes only options; see holdfast --help", command);
    if (!key->size)
        return failure_set(error, "%s needs the server's key, in HOLDFAST_SECRET or --secret-file",
                           command);
    return given[MINT_ROOM].text || failure_set(error, "%s needs --room", command);
}

static bool check_room(const char *room, failure *error) {
    return names_valid_room(room) ||
           failure_set(error, "--room: \"%s\" is not a room's name: " NAMES_ROOM_RULE, room);
}

static bool read_user(const char *user, token_claims *claims, failure *error) {
    if (!user)
        return failure_set(error, "token needs --user");
    if (strlen(user) > PROTO_MAX_NAME || utf8_valid_length(user, strlen(user)) < strlen(user))
        return failure_set(error, "--user must be at most %d bytes of UTF-8", PROTO_MAX_NAME);
    snprintf(claims->subject, sizeof claims->subject, "%s", user);
    return true;
}

static bool read_role(const char *name, proto_role *role, failure *error) {
    for (*role = 0; *role < ROLE_COUNT; ++*role)
        if (name ? strcmp(name, names_of_roles[*role]) == 0 : *role == ROLE_PARTICIPANT)
            return true;
    return failure_set(error, "--role must be spectator, participant or instructor, not \"%s\"",
                       name);
}

bool mint_token(int count, char **arguments, failure *error) {
    flag_setting given[MINT_COUNT];
    secret key;
    if (!read_common("token", MINT_COUNT, count, arguments, given, &key, error))
        return false;
    const char *room = given[MINT_ROOM].text;
    token_claims claims = {0};
    unsigned ttl = USUAL_TTL;
    if ((strcmp(room, TOKEN_ANY_ROOM) != 0 && !check_room(room, error)) ||
        !read_user(given[MINT_USER].text, &claims, error) ||
        !read_role(given[MINT_ROLE].text, &claims.role, error) ||
        !flags_number(given[MINT_TTL], 1, MOST_TTL, &ttl, error))
        return false;
    snprintf(claims.room, sizeof claims.room, "%s", room);
    claims.expires = clock_date() + ttl;
    char *token = token_sign(&key, &claims);
    puts(token);
    free(token);
    return true;
}

bool mint_invite(int count, char **arguments, failure *error) {
    flag_setting given[MINT_USER];
    secret key;
    if (!read_common("invite", MINT_USER, count, arguments, given, &key, error) ||
        !check_room(given[MINT_ROOM].text, error))
        return false;
    char code[INVITE_CODE_LENGTH + 1];
    invite_code(&key, given[MINT_ROOM].text, code);
    printf(INVITE_PATH "%s\n", code);
    return true;
}
