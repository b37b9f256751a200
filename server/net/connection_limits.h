// Counts connections, in all and by address, and says which are over a limit. Any thread may call.
//
// A browser cannot see why a socket was dropped, so a connection that is over a limit is still
// taken, only to be told so. There is room for a few of those at a time. Since any may turn out
// to be the operator's, the last fifth of that room is kept free by closing the oldest.
#pragma once

#include <pthread.h>

#include "proto/fault.h"
#include "server/runtime/address.h"

// One connection's place in the counts.
typedef struct admission {
    address from;
    error_code refusal; // ERROR_NONE if it is to be served.
    bool counted;       // Against its address.
    bool in_reserve;    // It takes no place from those that are served.
    bool evicts;        // An older one in the reserve is to be closed for it.
} admission;

typedef struct {
    size_t capacity, reserve;
    size_t per_address; // 0 is no limit.
    bool limits_loopback;
    const address_list *proxies; // They are not counted, and their clients are.
} connection_rules;

typedef struct {
    connection_rules rules;
    pthread_mutex_t lock;
    size_t served, refusing;
    void *subnets; // A search tree, by address_subnet.
} connection_limits;

// It needs no clean-up once every connection has left.
void connection_limits_init(connection_limits *limits, connection_rules rules);

// For a new connection. Returns false, with a `refusal` and nothing to give back, if there is no
// room even to refuse it.
bool connection_limits_enter(connection_limits *limits, address peer, admission *admission);

// A proxy's connection has become this client's for good. It may be refused now.
void connection_limits_assign(connection_limits *limits, admission *admission, address client);

void connection_limits_leave(connection_limits *limits, const admission *admission);

size_t connection_limits_connections(connection_limits *limits);

// A connection's refusal, with its message.
plain_fault connection_limits_fault(const connection_limits *limits, const admission *admission);
