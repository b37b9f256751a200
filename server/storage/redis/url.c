#include "server/storage/redis/url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/percent.h"
#include "server/runtime/memory.h"

#define SCHEME "redis://"

enum { DEFAULT_PORT = 6379, MOST_NUMBER = 65535 };

// Returns false if it does not fit.
static bool unescape(const char *from, const char *end, char out[REDIS_URL_WORD_BYTES]) {
    char *word = memory_format("%.*s", (int)(end - from), from);
    percent_decode(word);
    bool fits = snprintf(out, REDIS_URL_WORD_BYTES, "%s", word) < REDIS_URL_WORD_BYTES;
    free(word);
    return fits;
}

// As for redis-cli, a word with no colon is the password.
static bool read_login(const char *from, const char *end, redis_url *out) {
    const char *colon = memchr(from, ':', (size_t)(end - from));
    return (!colon || unescape(from, colon, out->user)) &&
           unescape(colon ? colon + 1 : from, end, out->password);
}

// These return what follows, or NULL.
static const char *read_host(const char *from, redis_url *out) {
    bool bracketed = *from == '[';
    size_t length = strcspn(from + bracketed, bracketed ? "]" : ":/?# ");
    const char *end = from + bracketed + length;
    if (length == 0 || length >= sizeof out->host || (bracketed && *end != ']'))
        return NULL;
    memcpy(out->host, from + bracketed, length);
    return end + bracketed;
}

static const char *read_number(const char *from, unsigned *out) {
    char *end = NULL;
    unsigned long number = strtoul(from, &end, 10);
    *out = (unsigned)number;
    return isdigit((unsigned char)*from) && number <= MOST_NUMBER ? end : NULL;
}

bool redis_url_parse(const char *url, const char *source, redis_url *out, failure *error) {
    *out = (redis_url){.port = DEFAULT_PORT};
    if (strncasecmp(url, "rediss://", strlen("rediss://")) == 0)
        return failure_set(error,
                           "%s: TLS to Redis (rediss://) is not supported; reach it over a private "
                           "network, or through a tunnel such as stunnel",
                           source);
    const char *rest = strncasecmp(url, SCHEME, strlen(SCHEME)) == 0 ? url + strlen(SCHEME) : NULL;
    // By the last one, so that a password needs no escapes.
    const char *at = rest ? strrchr(rest, '@') : NULL;
    if (at && !read_login(rest, at, out))
        return failure_set(error, "%s: the user or the password is longer than %d bytes", source,
                           REDIS_URL_WORD_BYTES - 1);
    rest = rest ? read_host(at ? at + 1 : rest, out) : NULL;
    if (rest && *rest == ':')
        rest = read_number(rest + 1, &out->port);
    if (rest && *rest == '/')
        rest = rest[1] ? read_number(rest + 1, &out->database) : rest + 1;
    return (rest && !*rest && out->port) ||
           failure_set(error, "%s must be " SCHEME "[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]",
                       source);
}
