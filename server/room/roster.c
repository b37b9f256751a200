#include "server/room/roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/auth/token.h"
#include "server/runtime/memory.h"

void roster_free(roster *roster) {
    while (roster->first) {
        room_member *member = roster->first;
        roster->first = member->next;
        free(member);
    }
    roster->count = 0;
}

void roster_insert(roster *roster, room_member *member) {
    room_member **at = &roster->first;
    while (*at && (*at)->id < member->id)
        at = &(*at)->next;
    member->next = *at;
    *at = member;
    roster->count++;
}

void roster_remove(roster *roster, room_member *member) {
    room_member **at = &roster->first;
    while (*at != member)
        at = &(*at)->next;
    *at = member->next;
    roster->count--;
}

room_member *roster_add(roster *roster, user_id id, const join_mail *request,
                        char resume[ROSTER_SECRET_LENGTH + 1]) {
    room_member *member = memory_zeroed(1, sizeof *member);
    *member = (room_member){.id = id, .role = request->role, .ghost = request->ghost};
    secret_random(resume, ROSTER_SECRET_LENGTH);
    secret_to_hex(secret_fingerprint(resume), member->fingerprint, ROSTER_SECRET_LENGTH);
    memcpy(member->subject, request->subject, sizeof member->subject);
    if (*request->name)
        memcpy(member->name, request->name, sizeof member->name);
    else
        snprintf(member->name, sizeof member->name, "Guest %u", id);
    roster_insert(roster, member);
    return member;
}

void roster_connect(room_member *member, channel *channel) {
    if (member->channel)
        member->channel->member = NULL;
    member->channel = channel;
    if (channel)
        channel->member = member;
}

bool roster_make_space(roster *roster, size_t most) {
    size_t staying = 0;
    room_member *longest_lost = NULL;
    for (room_member *member = roster->first; member; member = member->next) {
        if (member->leaving)
            continue;
        staying++;
        if (!member->channel && (!longest_lost || member->lost_at < longest_lost->lost_at))
            longest_lost = member;
    }
    if (staying < most)
        return true;
    if (longest_lost)
        longest_lost->leaving = LEAVE_LOST;
    return longest_lost != NULL;
}

room_member *roster_find(const roster *roster, user_id id) {
    for (room_member *member = roster->first; member; member = member->next)
        if (member->id == id && !member->leaving)
            return member;
    return NULL;
}

room_member *roster_find_resumed(const roster *roster, const join_mail *request, double now) {
    if (!*request->resume)
        return NULL;
    char fingerprint[ROSTER_SECRET_LENGTH + 1];
    secret_to_hex(secret_fingerprint(request->resume), fingerprint, ROSTER_SECRET_LENGTH);
    for (room_member *member = roster->first; member; member = member->next)
        if (secret_equal(member->fingerprint, fingerprint, ROSTER_SECRET_LENGTH) &&
            roster_is_staying(member, now) && strcmp(member->subject, request->subject) == 0 &&
            token_lesser_role(member->role, request->highest_role) == member->role)
            return member;
    return NULL;
}

room_member *roster_take_leaver(roster *roster) {
    for (room_member *member = roster->first; member; member = member->next) {
        if (member->leaving) {
            roster_remove(roster, member);
            return member;
        }
    }
    return NULL;
}
