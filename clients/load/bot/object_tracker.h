// One client's record of the room's objects: where they are, who holds them according to the
// states, and who according to the events. The two accounts must agree, and joints and sockets
// must keep to what the welcome said of them. Objects that an instructor adds later are passed
// over.
#pragma once

#include "base/buffer.h"
#include "clients/load/bot/bot_view.h"
#include "clients/load/bot/stats.h"
#include "proto/messages.h"

typedef struct {
    uint32_t holder, hands;
    uint64_t tick; // Of the last event.
    bool removed;  // No state will tell of its release.
} ledger_hold;

typedef struct {
    double origin[3];       // Taken from every position, to keep precision far from zero.
    sight_object *objects;  // By rising id.
    ledger_hold *holds;     // What the events say of each.
    sight_object *welcomed; // Each as it was then.
    sight_socket *sockets;
    char **socket_names;
    size_t count, socket_count;
    byte_buffer added; // Of ids.
    bool unsettled;    // A hold has changed in one account since the two were last compared.
} ledger;

// Returns false when out of memory. Either way, ledger_close releases it.
bool ledger_open(ledger *book, const proto_welcome *welcome);
void ledger_close(ledger *book);

vec3 ledger_point(const ledger *book, const double world[3]);

// The object with this id, or NULL. That is an error unless it was added.
const sight_object *ledger_object(const ledger *book, uint32_t id, tally *counts);

// Notes a `grab` or a `release`.
void ledger_hold_event(ledger *book, const proto_event *event, bool grab, tally *counts);

// Notes an `added` or a `removed`.
void ledger_stock_event(ledger *book, const proto_event *event, bool added, tally *counts);

// Notes a state's objects, and compares the accounts.
void ledger_state(ledger *book, const proto_state *state, tally *counts);

// Checks that the objects agree with what a user's hands are said to hold.
void ledger_check_hands(const ledger *book, uint32_t user, const proto_avatar *avatar,
                        tally *counts);
