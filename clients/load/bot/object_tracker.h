// One client's account of the room's objects: where they are, who holds them according to the
// states, and who according to the events. The two accounts must agree, and joints and sockets
// must keep to what the welcome said of them. Objects that an instructor adds later are passed
// over.
#pragma once

#include "base/list.h"
#include "clients/load/bot/bot_view.h"
#include "clients/load/bot/stats.h"
#include "proto/messages.h"

// Who holds an object, in no order.
typedef struct {
    object_holder all[OBJECT_MOST_HOLDERS];
    uint32_t count;
} holder_set;

// How an object was when it was first seen where it is mounted.
typedef struct {
    bool jointed;
    uint32_t socket;
    object_id carrier;
    pose pose; // In its carrier's frame, if it has one.
    float value;
} joint_mount;

// What the welcome and the events say of an object.
typedef struct {
    joint_mount mount;
    holder_set holders;
    uint64_t tick; // Of the last event.
    bool removed;  // No state will tell of its release.
} object_history;

typedef struct {
    double origin[3];          // Taken from every position, to keep precision far from zero.
    known_object *objects;     // By rising id.
    object_history *histories; // Beside them.
    known_socket *sockets;
    size_t count, socket_count;
    float strength; // What is heavier may have several holders.
    list added;     // Of object_id.
    bool unsettled; // A hold has changed in one account since the two were last compared.
} object_tracker;

// Returns false when out of memory. Either way, object_tracker_close releases it.
bool object_tracker_open(object_tracker *tracker, const proto_welcome *welcome);
void object_tracker_close(object_tracker *tracker);

vec3 object_tracker_point(const object_tracker *tracker, const double world[3]);

// The object with this id, or NULL. That is an error unless it was added.
known_object *object_tracker_find(const object_tracker *tracker, object_id id, load_stats *stats);

// The pose of the object with this id; or of the world, for 0. False if it was not in the welcome.
bool object_tracker_frame(const object_tracker *tracker, object_id id, pose *frame);

// Notes a `grab` or a `release`.
void object_tracker_hold_event(object_tracker *tracker, const proto_event *event, bool grab,
                               load_stats *stats);

// Notes an `added` or a `removed`.
void object_tracker_add_or_remove(object_tracker *tracker, const proto_event *event, bool added,
                                  load_stats *stats);

// Notes a state's objects, and compares the accounts.
void object_tracker_state(object_tracker *tracker, const proto_state *state, load_stats *stats);

// Checks that the objects agree with what a user's hands are said to hold.
void object_tracker_check_hands(const object_tracker *tracker, user_id user,
                                const proto_avatar *avatar, load_stats *stats);
