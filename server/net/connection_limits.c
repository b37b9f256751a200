#include "server/net/connection_limits.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/limits.h"
#include "server/runtime/memory.h"

typedef struct {
    address subnet;
    size_t served, refusing;
} subnet_count;

void connection_limits_init(connection_limits *limits, connection_rules rules) {
    *limits = (connection_limits){.rules = rules, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static int compare_subnets(const void *a, const void *b) {
    return memcmp(&((const subnet_count *)a)->subnet, &((const subnet_count *)b)->subnet,
                  sizeof(address));
}

static subnet_count *count_of(connection_limits *limits, address from) {
    subnet_count key = {.subnet = address_subnet(from)};
    subnet_count **found = tfind(&key, &limits->subnets, compare_subnets);
    if (found)
        return *found;
    subnet_count *added = memory_zeroed(1, sizeof *added);
    *added = key;
    memory_require(tsearch(added, &limits->subnets, compare_subnets));
    return added;
}

static bool is_limited(const connection_limits *limits, address from) {
    return limits->rules.per_address && !address_list_has(limits->rules.proxies, from) &&
           (limits->rules.limits_loopback || !address_is_loopback(from));
}

// Adds 1 or -1 wherever the connection counts.
static void add_to_counts(connection_limits *limits, const admission *admission, int change) {
    *(admission->in_reserve ? &limits->refusing : &limits->served) += change;
    if (!admission->counted)
        return;
    subnet_count *own = count_of(limits, admission->from);
    *(admission->refusal ? &own->refusing : &own->served) += change;
    if (own->served + own->refusing == 0) {
        tdelete(own, &limits->subnets, compare_subnets);
        free(own);
    }
}

bool connection_limits_enter(connection_limits *limits, address peer, admission *admission) {
    *admission = (struct admission){.from = peer, .counted = is_limited(limits, peer)};
    pthread_mutex_lock(&limits->lock);
    subnet_count own = admission->counted ? *count_of(limits, peer) : (subnet_count){0};
    if (admission->counted && own.served >= limits->rules.per_address)
        admission->refusal = ERROR_ADDRESS_LIMIT;
    else if (limits->served >= limits->rules.capacity)
        admission->refusal = ERROR_SERVER_FULL;
    admission->in_reserve = admission->refusal != ERROR_NONE;
    bool fits = !admission->in_reserve ||
                (limits->refusing < limits->rules.reserve && own.refusing < LIMIT_REFUSING_ADDRESS);
    admission->evicts = admission->in_reserve && limits->refusing >= limits->rules.reserve * 4 / 5;
    // With 0 it only drops a count that was made for nothing.
    add_to_counts(limits, admission, fits);
    pthread_mutex_unlock(&limits->lock);
    return fits;
}

void connection_limits_assign(connection_limits *limits, admission *admission, address client) {
    if (admission->counted)
        return;
    pthread_mutex_lock(&limits->lock);
    add_to_counts(limits, admission, -1);
    admission->from = client;
    admission->counted = is_limited(limits, client);
    if (admission->counted && count_of(limits, client)->served >= limits->rules.per_address)
        admission->refusal = ERROR_ADDRESS_LIMIT;
    add_to_counts(limits, admission, 1);
    pthread_mutex_unlock(&limits->lock);
}

void connection_limits_leave(connection_limits *limits, const admission *admission) {
    pthread_mutex_lock(&limits->lock);
    add_to_counts(limits, admission, -1);
    pthread_mutex_unlock(&limits->lock);
}

size_t connection_limits_connections(connection_limits *limits) {
    pthread_mutex_lock(&limits->lock);
    size_t open = limits->served + limits->refusing;
    pthread_mutex_unlock(&limits->lock);
    return open;
}

plain_fault connection_limits_fault(const connection_limits *limits, const admission *admission) {
    plain_fault fault;
    bool of_address = admission->refusal == ERROR_ADDRESS_LIMIT;
    fault_set(&fault, admission->refusal, "%s is at its limit of %zu connections",
              of_address ? "this address" : "the server",
              of_address ? limits->rules.per_address : limits->rules.capacity);
    return fault;
}
