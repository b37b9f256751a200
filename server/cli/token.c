#include "server/cli/commands.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "server/auth/invitation.h"
#include "server/cli/env_file.h"
#include "server/options.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// `invite` takes only those before OPTION_USER.
enum {
    OPTION_ROOM,
    OPTION_SECRET_FILE,
    OPTION_ENV_FILE,
    OPTION_USER,
    OPTION_ROLE,
    OPTION_TTL,
    OPTION_COUNT
};

enum { USUAL_TTL = 3600, MOST_TTL = 10 * 366 * 24 * 3600 };

static const flag_row rows[OPTION_COUNT] = {
    {"--room", NULL, "ROOM", "The room, or * for any"},
    OPTIONS_SECRET_ROW,
    {"--env-file", NULL, "FILE", "Or take it from the service's settings, /etc/default/holdfast"},
    {"--user", NULL, "USER", "Whom it is for: its `sub`"},
    {"--role", NULL, "ROLE", TOKEN_ROLES " (participant)"},
    {"--ttl", NULL, "SECONDS", "How long it admits them (3600)"},
};

void token_print_help(FILE *out) {
    flags_print_help(rows, OPTION_COUNT, out);
}

static bool read_key(const flag_setting *given, secret *key, failure *error) {
    flag_setting file = given[OPTION_SECRET_FILE];
    if (given[OPTION_ENV_FILE].text && *file.source != '-') {
        unsetenv("HOLDFAST_SECRET");
        unsetenv(file.source);
        if (!env_file_load(given[OPTION_ENV_FILE].text, error))
            return false;
        const char *path = getenv(file.source);
        file.text = path && *path ? path : NULL;
    }
    return options_read_secret(file, key, error);
}

static bool read_common(const char *command, size_t row_count, int count, char **arguments,
                        flag_setting *given, secret *key, failure *error) {
    size_t operands = 0;
    if (!flags_read(rows, row_count, count, arguments, given, &operands, error) ||
        !read_key(given, key, error))
        return false;
    if (operands)
        return failure_set(error, "%s takes only options; see holdfast --help", command);
    return key->size ||
           failure_set(error, "%s needs the server's key, in HOLDFAST_SECRET or --secret-file",
                       command);
}

static bool check_room(const char *command, const char *room, failure *error) {
    if (!room)
        return failure_set(error, "%s needs --room", command);
    return names_valid_room(room) ||
           failure_set(error, "--room: \"%s\" is not a room's name: " NAMES_ROOM_RULE, room);
}

// Metrics are of the whole server, so their token needs no --room.
static bool read_room(const char *room, token_claims *claims, failure *error) {
    bool any = room ? strcmp(room, TOKEN_ANY_ROOM) == 0 : claims->metrics_only;
    if (!any && !check_room("token", room, error))
        return false;
    snprintf(claims->room, sizeof claims->room, "%s", any ? TOKEN_ANY_ROOM : room);
    return true;
}

static bool read_user(const char *user, token_claims *claims, failure *error) {
    if (!user)
        return failure_set(error, "token needs --user");
    if (strlen(user) > PROTO_MAX_NAME || utf8_valid_length(user, strlen(user)) < strlen(user))
        return failure_set(error, "--user must be at most %d bytes of UTF-8", PROTO_MAX_NAME);
    snprintf(claims->subject, sizeof claims->subject, "%s", user);
    return true;
}

static bool read_role(const char *name, token_claims *claims, failure *error) {
    return !name || token_set_role(claims, name) ||
           failure_set(error, "--role must be " TOKEN_ROLES ", not \"%s\"", name);
}

int token_command(int count, char **arguments, failure *error) {
    flag_setting given[OPTION_COUNT];
    secret key;
    token_claims claims = {.role = ROLE_PARTICIPANT};
    unsigned ttl = USUAL_TTL;
    if (!read_common("token", OPTION_COUNT, count, arguments, given, &key, error) ||
        !read_role(given[OPTION_ROLE].text, &claims, error) ||
        !read_room(given[OPTION_ROOM].text, &claims, error) ||
        !read_user(given[OPTION_USER].text, &claims, error) ||
        !flags_number(given[OPTION_TTL], 1, MOST_TTL, &ttl, error))
        return EXIT_USAGE;
    claims.expires = clock_date() + ttl;
    char *token = token_sign(&key, &claims);
    puts(token);
    free(token);
    return EXIT_SUCCESS;
}

int invite_command(int count, char **arguments, failure *error) {
    flag_setting given[OPTION_USER];
    secret key;
    if (!read_common("invite", OPTION_USER, count, arguments, given, &key, error) ||
        !check_room("invite", given[OPTION_ROOM].text, error))
        return EXIT_USAGE;
    char code[INVITATION_CODE_LENGTH + 1];
    invitation_code(&key, given[OPTION_ROOM].text, code);
    printf(INVITATION_PATH "%s\n", code);
    return EXIT_SUCCESS;
}
