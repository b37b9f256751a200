// Clients' IP addresses, and finding one behind proxies.
#pragma once

#include <netinet/in.h>
#include <stdint.h>

#include "base/failure.h"

enum { ADDRESS_MOST_RANGES = 64 };

// An IPv4 address is kept in its IPv6 form, ::ffff:a.b.c.d.
typedef struct {
    uint8_t bytes[16];
} address;

typedef struct {
    char text[INET6_ADDRSTRLEN];
} address_text;

// Zero is an empty list.
typedef struct {
    struct {
        address first;
        unsigned bits;
    } ranges[ADDRESS_MOST_RANGES];
    size_t count;
} address_list;

address address_of_socket(const struct sockaddr *peer);
bool address_parse(const char *text, size_t length, address *out);
address_text address_show(address of);
bool address_is_loopback(address of);

// What one subscriber has: an IPv4 address, or an IPv6 network of 64 bits.
address address_subnet(address of);

// Reads addresses and CIDR ranges, between commas. `source` names the option, for the error.
bool address_list_parse(const char *text, const char *source, address_list *out, failure *error);
bool address_list_has(const address_list *list, address member);

// The client of a request from `peer` that has this X-Forwarded-For. Each proxy appends whom it
// heard from, so the header is believed from its end for only as long as it names `proxies`.
address address_behind(const address_list *proxies, address peer, const char *forwarded_for);
