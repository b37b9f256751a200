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

void gate_init(gate *door, gate_rules rules) {
    *door = (gate){.rules = rules};
    pthread_mutex_init(&door->lock, NULL);
}

void gate_destroy(gate *door) {
    tdestroy(door->tallies, free);
    pthread_mutex_destroy(&door->lock);
}

static int compare_tallies(const void *a, const void *b) {
    return memcmp(&((const tally *)a)->household, &((const tally *)b)->household, sizeof(address));
}

static tally *tally_of(gate *door, address from) {
    tally key = {.household = address_household(from)};
    tally **found = tfind(&key, &door->tallies, compare_tallies);
    if (found)
        return *found;
    tally *added = memory_zeroed(1, sizeof *added);
    *added = key;
    memory_require(tsearch(added, &door->tallies, compare_tallies));
    return added;
}

static bool is_limited(const gate *door, address from) {
    return door->rules.per_address && !address_list_has(door->rules.proxies, from) &&
           (door->rules.limits_loopback || !address_is_loopback(from));
}

// Adds 1 or -1 wherever the pass counts.
static void count(gate *door, const gate_pass *pass, int change) {
    *(pass->in_reserve ? &door->refusing : &door->served) += change;
    if (!pass->counted)
        return;
    tally *own = tally_of(door, pass->from);
    *(pass->refusal ? &own->refusing : &own->served) += change;
    if (own->served + own->refusing == 0) {
        tdelete(own, &door->tallies, compare_tallies);
        free(own);
    }
}

bool gate_enter(gate *door, address peer, gate_pass *pass) {
    *pass = (gate_pass){.from = peer, .counted = is_limited(door, peer)};
    pthread_mutex_lock(&door->lock);
    tally own = pass->counted ? *tally_of(door, peer) : (tally){0};
    if (pass->counted && own.served >= door->rules.per_address)
        pass->refusal = ERROR_ADDRESS_LIMIT;
    else if (door->served >= door->rules.capacity)
        pass->refusal = ERROR_SERVER_FULL;
    pass->in_reserve = pass->refusal != ERROR_NONE;
    bool fits = !pass->in_reserve ||
                (door->refusing < door->rules.reserve && own.refusing < LIMIT_REFUSING_ADDRESS);
    pass->displaces = pass->in_reserve && door->refusing >= door->rules.reserve * 4 / 5;
    count(door, pass, fits); // With 0 it only drops a tally that was made for nothing.
    pthread_mutex_unlock(&door->lock);
    return fits;
}

void gate_assign(gate *door, gate_pass *pass, address client) {
    if (pass->counted)
        return;
    pthread_mutex_lock(&door->lock);
    count(door, pass, -1);
    pass->from = client;
    pass->counted = is_limited(door, client);
    if (pass->counted && tally_of(door, client)->served >= door->rules.per_address)
        pass->refusal = ERROR_ADDRESS_LIMIT;
    count(door, pass, 1);
    pthread_mutex_unlock(&door->lock);
}

void gate_leave(gate *door, const gate_pass *pass) {
    pthread_mutex_lock(&door->lock);
    count(door, pass, -1);
    pthread_mutex_unlock(&door->lock);
}

size_t gate_connections(gate *door) {
    pthread_mutex_lock(&door->lock);
    size_t open = door->served + door->refusing;
    pthread_mutex_unlock(&door->lock);
    return open;
}

const char *gate_status(const gate_pass *pass) {
    return pass->refusal == ERROR_ADDRESS_LIMIT ? "429 Too Many Requests"
                                                : "503 Service Unavailable";
}

void gate_explain(const gate *door, const gate_pass *pass, char *out, size_t size) {
    if (pass->refusal == ERROR_ADDRESS_LIMIT)
        snprintf(out, size, "this address is at its limit of %zu connections",
                 door->rules.per_address);
    else
        snprintf(out, size, "the server is at its limit of %zu connections", door->rules.capacity);
}
