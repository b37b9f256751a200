// The users of one room, in the order of their ids. Zero is an empty roster.
//
// A user is connected (has a channel), leaving (goes at the next tick), or else waiting to
// resume.
#pragma once

#include "server/room/mail.h"
#include "server/runtime/limits.h"
#include "world/saved.h"

// The reason in the `join` of one who is back after a restart.
#define JOIN_RESUMED "resumed"

// The reasons in `leave` events.
#define LEAVE_CLOSED "closed"
#define LEAVE_ERROR "error"
#define LEAVE_LOST "lost"
#define LEAVE_REMOVED "removed"

enum { ROSTER_SECRET_LENGTH = 32 }; // Hexadecimal digits.

typedef struct room_member {
    struct room_member *next;
    struct room *room;
    user_id id;
    proto_role role;
    channel *channel;
    const char *leaving;              // The reason, or NULL.
    double joined_at;                 // 0 for one who came with the room.
    double lost_at;                   // While waiting to resume.
    delta_baseline baseline;          // What packed receivers were last told of them.
    delta_baseline recorded_baseline; // The same for the recording...
    bool recorded;                    // ...if it has had them.
    user_id follows;                  // The user from whose place they watch, or 0.
    bool ghost;
    bool has_sent_input;
    bool takes_welcomes; // Their client asked for a new one whenever the scene changes...
    bool behind;         // ...and what it sends is still from before the last.
    bool was_connected;  // By the save that they came from.
    saved_stance stance; // Of one who is absent since a restart.
    char fingerprint[ROSTER_SECRET_LENGTH + 1]; // Of the secret that resumes them.
    char secret[ROSTER_SECRET_LENGTH + 1];      // That itself, once they have connected. Not saved.
    char subject[PROTO_MAX_NAME + 1];           // Their token's.
    char name[PROTO_MAX_NAME + 1];
} room_member;

typedef struct {
    room_member *first;
    size_t count;
} roster;

void roster_free(roster *roster);

// Adds a user with a new secret, which it writes to `resume`, and a name of our own if they gave
// none.
room_member *roster_add(roster *roster, user_id id, const join_mail *request,
                        char resume[ROSTER_SECRET_LENGTH + 1]);

// The roster takes the user over, or gives them up.
void roster_insert(roster *roster, room_member *member);
void roster_remove(roster *roster, room_member *member);

// Ties a user to a channel, or to none, and unties the old one.
void roster_connect(room_member *member, channel *channel);

// Whether the user is connected, or may still resume.
static inline bool roster_is_staying(const room_member *member, double now) {
    return !member->leaving && (member->channel || now - member->lost_at < TIME_TO_RESUME);
}

// Whether another user fits. If the room is full, whoever has waited longest to resume gives way.
bool roster_make_space(roster *roster, size_t most);

// NULL if there is no such user, or one who is leaving.
room_member *roster_find(const roster *roster, user_id id);

// The user whom the request resumes, or NULL. The secret is not enough: its token must be for the
// same subject, and allow the user's role.
room_member *roster_find_resumed(const roster *roster, const join_mail *request, double now);

// Removes a user who is leaving, for the caller to free. NULL if there is none.
room_member *roster_take_leaver(roster *roster);
