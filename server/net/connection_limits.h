// Counts connections, in all and by address, and says which are over a limit. Any thread may call.
//
// A browser cannot see why a socket was dropped, so a connection that is over a limit is still
// taken, only to be told so. There is room for a few of those at a time. Since any may turn out
// to be the operator's, the last fifth of that room is kept free by closing the oldest.
#pragma once

#include <pthread.h>

#include "proto/names.h"
#include "server/runtime/address.h"

// One connection's place in the counts.
typedef struct {
    address from;
    error_code refusal; // ERROR_NONE if it is to be served.
    bool counted;       // Against its address.
    bool in_reserve;    // It takes no place from those that are served.
    bool displaces;     // An older one in the reserve is to be closed for it.
} gate_pass;

typedef struct {
    size_t capacity, reserve;
    size_t per_address; // 0 is no limit.
    bool limits_loopback;
    const address_list *proxies; // They are not counted, and their clients are.
} gate_rules;

typedef struct {
    gate_rules rules;
    pthread_mutex_t lock;
    size_t served, refusing;
    void *tallies; // A search tree, by household.
} gate;

void gate_init(gate *door, gate_rules rules);
void gate_destroy(gate *door); // Every pass must have left.

// For a new connection. Returns false, with a `refusal` and nothing to give back, if there is no
// room even to refuse it.
bool gate_enter(gate *door, address peer, gate_pass *pass);

// A proxy's connection has become this client's for good. It may be refused now.
void gate_assign(gate *door, gate_pass *pass, address client);

void gate_leave(gate *door, const gate_pass *pass);

size_t gate_connections(gate *door);

// A pass's refusal as an HTTP status, and in words.
const char *gate_status(const gate_pass *pass);
void gate_explain(const gate *door, const gate_pass *pass, char *out, size_t size);
