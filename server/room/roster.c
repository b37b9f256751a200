#include "server/room/roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/auth/token.h"
#include "server/runtime/memory.h"

void roster_free(roster *users) {
    while (users->first) {
        room_member *member = users->first;
        users->first = member->next;
        free(member);
    }
    users->count = 0;
}

void roster_insert(roster *users, room_member *user) {
    room_member **at = &users->first;
    while (*at && (*at)->id < user->id)
        at = &(*at)->next;
    user->next = *at;
    *at = user;
    users->count++;
}

void roster_remove(roster *users, room_member *user) {
    room_member **at = &users->first;
    while (*at != user)
        at = &(*at)->next;
    *at = user->next;
    users->count--;
}

room_member *roster_add(roster *users, uint32_t id, const join_mail *request,
                        char resume[ROSTER_SECRET_LENGTH + 1]) {
    room_member *user = memory_zeroed(1, sizeof *user);
    *user = (room_member){.id = id, .role = request->role, .ghost = request->ghost};
    secret_random(resume, ROSTER_SECRET_LENGTH);
    secret_to_hex(secret_fingerprint(resume), user->fingerprint, ROSTER_SECRET_LENGTH);
    memcpy(user->subject, request->subject, sizeof user->subject);
    if (*request->name)
        memcpy(user->name, request->name, sizeof user->name);
    else
        snprintf(user->name, sizeof user->name, "Guest %u", id);
    roster_insert(users, user);
    return user;
}

void roster_connect(room_member *member, channel *channel) {
    if (member->channel)
        member->channel->member = NULL;
    member->channel = channel;
    if (channel)
        channel->member = member;
}

bool roster_make_space(roster *users, size_t most) {
    size_t staying = 0;
    room_member *longest_lost = NULL;
    for (room_member *user = users->first; user; user = user->next) {
        if (user->leaving)
            continue;
        staying++;
        if (!user->channel && (!longest_lost || user->lost_at < longest_lost->lost_at))
            longest_lost = user;
    }
    if (staying < most)
        return true;
    if (longest_lost)
        longest_lost->leaving = LEAVE_LOST;
    return longest_lost != NULL;
}

room_member *roster_find(const roster *users, uint32_t id) {
    for (room_member *member = users->first; member; member = member->next)
        if (member->id == id && !member->leaving)
            return member;
    return NULL;
}

room_member *roster_find_resumed(const roster *users, const join_mail *request, double now) {
    if (!*request->resume)
        return NULL;
    char fingerprint[ROSTER_SECRET_LENGTH + 1];
    secret_to_hex(secret_fingerprint(request->resume), fingerprint, ROSTER_SECRET_LENGTH);
    for (room_member *member = users->first; member; member = member->next)
        if (secret_equal(member->fingerprint, fingerprint, ROSTER_SECRET_LENGTH) &&
            roster_is_staying(member, now) && strcmp(member->subject, request->subject) == 0 &&
            token_lesser_role(member->role, request->highest_role) == member->role)
            return member;
    return NULL;
}

room_member *roster_take_leaver(roster *users) {
    for (room_member *member = users->first; member; member = member->next) {
        if (member->leaving) {
            roster_remove(users, member);
            return member;
        }
    }
    return NULL;
}
