#include "server/runtime/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { BITS = 128, V4_START = 12, V4_BITS = 32, HOUSEHOLD_BITS = 64 };

static const address V4_BASE = {{[10] = 0xff, [11] = 0xff}};

static bool is_v4(address of) {
    return memcmp(of.bytes, V4_BASE.bytes, V4_START) == 0;
}

static address keep_bits(address of, unsigned bits) {
    for (unsigned bit = bits; bit < BITS; bit++)
        of.bytes[bit / 8] &= (uint8_t)(0xff7f >> bit % 8);
    return of;
}

address address_of_socket(const struct sockaddr *peer) {
    address found = V4_BASE;
    if (peer->sa_family == AF_INET)
        memcpy(found.bytes + V4_START, &((const struct sockaddr_in *)peer)->sin_addr, V4_BITS / 8);
    else
        memcpy(found.bytes, &((const struct sockaddr_in6 *)peer)->sin6_addr, BITS / 8);
    return found;
}

bool address_parse(const char *text, size_t length, address *out) {
    address_text copy = {""};
    if (length >= sizeof copy.text)
        return false;
    memcpy(copy.text, text, length);
    *out = V4_BASE;
    return inet_pton(AF_INET, copy.text, out->bytes + V4_START) == 1 ||
           inet_pton(AF_INET6, copy.text, out->bytes) == 1;
}

address_text address_show(address of) {
    address_text shown = {""};
    inet_ntop(is_v4(of) ? AF_INET : AF_INET6, of.bytes + (is_v4(of) ? V4_START : 0), shown.text,
              sizeof shown.text);
    return shown;
}

bool address_is_loopback(address of) {
    return is_v4(of) ? of.bytes[V4_START] == IN_LOOPBACKNET
                     : memcmp(of.bytes, &in6addr_loopback, sizeof of.bytes) == 0;
}

address address_subnet(address of) {
    return is_v4(of) || address_is_loopback(of) ? of : keep_bits(of, HOUSEHOLD_BITS);
}

static bool add_range(address_list *list, const char *text, size_t length) {
    const char *slash = memchr(text, '/', length);
    address first;
    if (!address_parse(text, slash ? (size_t)(slash - text) : length, &first))
        return false;
    unsigned long most = memchr(text, ':', length) ? BITS : V4_BITS;
    unsigned long bits = most;
    if (slash) {
        char *end = NULL;
        bits = strtoul(slash + 1, &end, 10);
        if (!isdigit((unsigned char)slash[1]) || end != text + length || bits > most)
            return false;
    }
    list->ranges[list->count].bits = (unsigned)(BITS - most + bits);
    list->ranges[list->count].first = keep_bits(first, list->ranges[list->count].bits);
    list->count++;
    return true;
}

bool address_list_parse(const char *text, const char *source, address_list *out, failure *error) {
    out->count = 0;
    for (size_t length; *(text += strspn(text, ", ")); text += length) {
        length = strcspn(text, ", ");
        if (out->count == ADDRESS_MOST_RANGES)
            return failure_set(error, "%s takes at most %d entries", source, ADDRESS_MOST_RANGES);
        if (!add_range(out, text, length))
            return failure_set(error,
                               "%s takes IP addresses and ranges such as 10.0.0.0/8, not \"%.*s\"",
                               source, (int)length, text);
    }
    return true;
}

bool address_list_has(const address_list *list, address member) {
    for (size_t i = 0; i < list->count; i++)
        if (memcmp(keep_bits(member, list->ranges[i].bits).bytes, list->ranges[i].first.bytes,
                   sizeof member.bytes) == 0)
            return true;
    return false;
}

// Some proxies add the port: 192.0.2.1:4711, or [2001:db8::1]:4711.
static bool parse_hop(const char *text, size_t length, address *out) {
    const char *end = memchr(text, *text == '[' ? ']' : ':', length);
    const char *start = text + (*text == '[');
    return address_parse(text, length, out) ||
           (end && address_parse(start, (size_t)(end - start), out));
}

address address_behind(const address_list *proxies, address peer, const char *forwarded_for) {
    for (size_t end = strlen(forwarded_for); address_list_has(proxies, peer);) {
        while (end && strchr(", \t", forwarded_for[end - 1]))
            end--;
        size_t start = end;
        while (start && !strchr(", \t", forwarded_for[start - 1]))
            start--;
        address hop;
        if (!parse_hop(forwarded_for + start, end - start, &hop))
            break;
        peer = hop;
        end = start;
    }
    return peer;
}
