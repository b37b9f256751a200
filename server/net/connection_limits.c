#include "server/net/connection_limits.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/limits.h"
#include "server/runtime/memory.h"

typedef struct {
    address household;
    size_t served, refusing;
} tally;

void connection_limits_init(connection_limits *limits, connection_rules rules) {
    *limits = (connection_limits){.rules = rules};
    pthread_mutex_init(&limits->lock, NULL);
}

void connection_limits_destroy(connection_limits *limits) {
    tdestroy(limits->counters, free);
    pthread_mutex_destroy(&limits->lock);
}

static int compare_tallies(const void *a, const void *b) {
    return memcmp(&((const tally *)a)->household, &((const tally *)b)->household, sizeof(address));
}

static tally *tally_of(connection_limits *limits, address from) {
    tally key = {.household = address_household(from)};
    tally **found = tfind(&key, &limits->counters, compare_tallies);
    if (found)
        return *found;
    tally *added = memory_zeroed(1, sizeof *added);
    *added = key;
    memory_require(tsearch(added, &limits->counters, compare_tallies));
    return added;
}

static bool is_limited(const connection_limits *limits, address from) {
    return limits->rules.per_address && !address_list_has(limits->rules.proxies, from) &&
           (limits->rules.limits_loopback || !address_is_loopback(from));
}

// Adds 1 or -1 wherever the pass counts.
static void count(connection_limits *limits, const admission *pass, int change) {
    *(pass->in_reserve ? &limits->refusing : &limits->served) += change;
    if (!pass->counted)
        return;
    tally *own = tally_of(limits, pass->from);
    *(pass->refusal ? &own->refusing : &own->served) += change;
    if (own->served + own->refusing == 0) {
        tdelete(own, &limits->counters, compare_tallies);
        free(own);
    }
}

bool connection_limits_enter(connection_limits *limits, address peer, admission *pass) {
    *pass = (admission){.from = peer, .counted = is_limited(limits, peer)};
    pthread_mutex_lock(&limits->lock);
    tally own = pass->counted ? *tally_of(limits, peer) : (tally){0};
    if (pass->counted && own.served >= limits->rules.per_address)
        pass->refusal = ERROR_ADDRESS_LIMIT;
    else if (limits->served >= limits->rules.capacity)
        pass->refusal = ERROR_SERVER_FULL;
    pass->in_reserve = pass->refusal != ERROR_NONE;
    bool fits = !pass->in_reserve ||
                (limits->refusing < limits->rules.reserve && own.refusing < LIMIT_REFUSING_ADDRESS);
    pass->displaces = pass->in_reserve && limits->refusing >= limits->rules.reserve * 4 / 5;
    count(limits, pass, fits); // With 0 it only drops a tally that was made for nothing.
    pthread_mutex_unlock(&limits->lock);
    return fits;
}

void connection_limits_assign(connection_limits *limits, admission *pass, address client) {
    if (pass->counted)
        return;
    pthread_mutex_lock(&limits->lock);
    count(limits, pass, -1);
    pass->from = client;
    pass->counted = is_limited(limits, client);
    if (pass->counted && tally_of(limits, client)->served >= limits->rules.per_address)
        pass->refusal = ERROR_ADDRESS_LIMIT;
    count(limits, pass, 1);
    pthread_mutex_unlock(&limits->lock);
}

void connection_limits_leave(connection_limits *limits, const admission *pass) {
    pthread_mutex_lock(&limits->lock);
    count(limits, pass, -1);
    pthread_mutex_unlock(&limits->lock);
}

size_t connection_limits_connections(connection_limits *limits) {
    pthread_mutex_lock(&limits->lock);
    size_t open = limits->served + limits->refusing;
    pthread_mutex_unlock(&limits->lock);
    return open;
}

const char *connection_limits_status(const admission *pass) {
    return pass->refusal == ERROR_ADDRESS_LIMIT ? "429 Too Many Requests"
                                                : "503 Service Unavailable";
}

void connection_limits_explain(const connection_limits *limits, const admission *pass, char *out,
                               size_t size) {
    if (pass->refusal == ERROR_ADDRESS_LIMIT)
        snprintf(out, size, "this address is at its limit of %zu connections",
                 limits->rules.per_address);
    else
        snprintf(out, size, "the server is at its limit of %zu connections",
                 limits->rules.capacity);
}
