#include "server/roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "server/limits.h"
#include "server/memory.h"

void roster_free(roster *users) {
    while (users->first) {
        member *user = users->first;
        users->first = user->next;
        free(user);
    }
    users->count = 0;
}

static void make_secret(char secret[ROSTER_SECRET_LENGTH + 1]) {
    uint8_t bytes[ROSTER_SECRET_LENGTH / 2];
    int status = uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL);
    if (status != 0) { // A guessable secret would let anyone take a user over.
        fprintf(stderr, "holdfast: the system gives no random numbers: %s\n", uv_strerror(status));
        _Exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(&secret[2 * i], 3, "%02x", bytes[i]);
}

member *roster_add(roster *users, struct room *place, uint32_t id, const join_mail *request) {
    member *user = memory_zeroed(1, sizeof *user);
    *user = (member){.place = place, .id = id, .role = request->role};
    make_secret(user->secret);
    if (*request->name)
        memcpy(user->name, request->name, sizeof user->name);
    else
        snprintf(user->name, sizeof user->name, "Guest %u", id);

    member **end = &users->first;
    while (*end)
        end = &(*end)->next;
    *end = user;
    users->count++;
    return user;
}

void roster_link(member *user, channel *link) {
    if (user->link)
        user->link->member = NULL;
    user->link = link;
    if (link)
        link->member = user;
}

bool roster_make_space(roster *users) {
    size_t staying = 0;
    member *longest_lost = NULL;
    for (member *user = users->first; user; user = user->next) {
        if (user->leaving)
            continue;
        staying++;
        if (!user->link && (!longest_lost || user->lost_at < longest_lost->lost_at))
            longest_lost = user;
    }
    if (staying < LIMIT_ROOM_USERS)
        return true;
    if (longest_lost)
        longest_lost->leaving = LEAVE_LOST;
    return longest_lost != NULL;
}

member *roster_find(const roster *users, uint32_t id) {
    for (member *user = users->first; user; user = user->next)
        if (user->id == id && !user->leaving)
            return user;
    return NULL;
}

// Takes as long wherever they differ.
static bool same_secret(const char *a, const char *b) {
    volatile unsigned difference = 0;
    for (int i = 0; i < ROSTER_SECRET_LENGTH; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

member *roster_find_secret(const roster *users, const char *secret) {
    if (strlen(secret) != ROSTER_SECRET_LENGTH)
        return NULL;
    for (member *user = users->first; user; user = user->next)
        if (same_secret(user->secret, secret) && !user->leaving)
            return user;
    return NULL;
}

member *roster_take_leaver(roster *users) {
    for (member **at = &users->first; *at; at = &(*at)->next) {
        member *user = *at;
        if (user->leaving) {
            *at = user->next;
            users->count--;
            return user;
        }
    }
    return NULL;
}
