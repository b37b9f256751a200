// The users of one room, in the order in which they joined. Zero is an empty roster.
//
// A user is connected (has a link), leaving (goes at the next tick), or else waiting to resume.
#pragma once

#include "server/mail.h"

// The reasons in `leave` events.
#define LEAVE_CLOSED "closed"
#define LEAVE_ERROR "error"
#define LEAVE_LOST "lost"

enum { ROSTER_SECRET_LENGTH = 32 }; // Hexadecimal digits.

typedef struct member {
    struct member *next;
    struct room *place;
    uint32_t id;
    proto_role role;
    channel *link;
    avatar_chain chain;  // What packed receivers were last told of them.
    const char *leaving; // The reason, or NULL.
    double lost_at;      // While waiting to resume.
    char secret[ROSTER_SECRET_LENGTH + 1];
    char name[PROTO_MAX_NAME + 1];
} member;

typedef struct {
    member *first;
    size_t count;
} roster;

void roster_free(roster *users);

// Adds a user with a new secret, and a name of our own if they gave none.
member *roster_add(roster *users, struct room *place, uint32_t id, const join_mail *request);

// Ties a user to a channel, or to none, and unties the old one.
void roster_link(member *user, channel *link);

// Whether another user fits. If the room is full, whoever has waited longest to resume gives way.
bool roster_make_space(roster *users);

// These return NULL if there is no such user, or one who is leaving.
member *roster_find(const roster *users, uint32_t id);
member *roster_find_secret(const roster *users, const char *secret);

// Removes a user who is leaving, for the caller to free. NULL if there is none.
member *roster_take_leaver(roster *users);
