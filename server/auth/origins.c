#include "server/auth/origins.h"

#include <string.h>
#include <strings.h>

#include "server/runtime/address.h"
#include "server/runtime/memory.h"

#define SEPARATORS ", "
#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

typedef struct {
    const char *start;
    size_t length;
} substring;

typedef struct {
    substring scheme, host, port;
} origin_parts;

static substring substring_of(const char *text) {
    return (substring){text, strlen(text)};
}

static bool same(substring a, substring b) {
    return a.length == b.length && strncasecmp(a.start, b.start, a.length) == 0;
}

static bool made_of(substring text, const char *characters) {
    return text.length > 0 && strspn(text.start, characters) >= text.length;
}

static substring usual_port(substring scheme) {
    return substring_of(same(scheme, substring_of("https")) ? "443" : "80");
}

// Splits HOST or HOST:PORT. The scheme is already in `parts`.
static bool split_host(substring text, origin_parts *parts) {
    const char *end = text.start + text.length;
    const char *colon = memrchr(text.start, ':', text.length);
    if (!colon || end[-1] == ']')
        colon = end;
    parts->host = (substring){text.start, (size_t)(colon - text.start)};
    parts->port = colon == end ? usual_port(parts->scheme)
                               : (substring){colon + 1, (size_t)(end - colon - 1)};
    return made_of(parts->host, ALPHANUMERIC "-_.[:]") &&
           (made_of(parts->port, "0123456789") || same(parts->port, substring_of("*")));
}

static bool split(substring text, origin_parts *parts) {
    const char *mark = memmem(text.start, text.length, "://", strlen("://"));
    if (!mark || mark == text.start)
        return false;
    parts->scheme = (substring){text.start, (size_t)(mark - text.start)};
    size_t used = parts->scheme.length + strlen("://");
    return made_of(parts->scheme, ALPHANUMERIC "+-.") &&
           split_host((substring){text.start + used, text.length - used}, parts);
}

// Moves `entry` on to the next one in its list.
static bool next_entry(substring *entry) {
    entry->start += entry->length;
    entry->start += strspn(entry->start, SEPARATORS);
    entry->length = strcspn(entry->start, SEPARATORS);
    return entry->length > 0;
}

bool origins_check(const char *list, const char *source, failure *error) {
    origin_parts parts;
    for (substring entry = {list, 0}; next_entry(&entry);)
        if (!same(entry, substring_of("*")) && !split(entry, &parts))
            return failure_set(error,
                               "%s takes origins such as https://app.example or "
                               "http://localhost:*, with no path, or * for any; not \"%.*s\"",
                               source, (int)entry.length, entry.start);
    return true;
}

bool origins_listed(const char *list, const char *origin) {
    origin_parts page;
    origin_parts allowed;
    bool valid = split(substring_of(origin), &page);
    for (substring entry = {list, 0}; next_entry(&entry);) {
        if (same(entry, substring_of("*")))
            return true;
        if (valid && split(entry, &allowed) && same(page.scheme, allowed.scheme) &&
            same(page.host, allowed.host) &&
            (same(page.port, allowed.port) || same(allowed.port, substring_of("*"))))
            return true;
    }
    return false;
}

bool origins_match_host(const char *origin, const char *host) {
    origin_parts page;
    if (!split(substring_of(origin), &page))
        return false;
    origin_parts ours = {.scheme = page.scheme}; // A proxy may have ended TLS.
    return split_host(substring_of(host), &ours) && same(page.host, ours.host) &&
           same(page.port, ours.port);
}

bool origins_name_this_machine(const char *origin, const char *own_name) {
    origin_parts page;
    address literal;
    return split(substring_of(origin), &page) &&
           (same(page.host, substring_of("localhost")) || same(page.host, substring_of(own_name)) ||
            *page.host.start == '[' || address_parse(page.host.start, page.host.length, &literal));
}

char *origins_frame_ancestors(const char *list) {
    char *sources = memory_format("'self'%s%s", *list ? " " : "", list);
    for (char *comma = sources; (comma = strchr(comma, ','));)
        *comma = ' ';
    return sources;
}
