// What a step leaves for others to see: resolved poses, and events.
//
// Positions are in scene space: add the scene's origin, in double precision, for world space.
#pragma once

#include <stdint.h>

#include "collision/input.h"

typedef enum {
    BUMP_LEFT,
    BUMP_RIGHT,
    BUMP_FRONT,
    BUMP_BACK,
    BUMP_UP,
    BUMP_DOWN,
    BUMP_SEGMENTS
} bump_segment;

typedef struct {
    bool tracked;      // When false, the rest means nothing.
    uint32_t touching; // Bit j: joint j, or the bone that ends in it, touches something.
    object_id holding; // Or 0.
    pose wrist;
    vec3 joints[HAND_JOINTS];
} hand_view;

// A user as everyone sees them.
typedef struct {
    pose head;
    vec3 feet;
    hand_view hands[HAND_SIDES];
    object_id ground; // The object that they stand on or climb, and so move with; or 0.
} avatar_view;

// What only the user themselves is told.
typedef struct {
    uint32_t seq, epoch;
    vec3 origin;
    float yaw;
    bool grounded, climbing;
    float fade;
    uint32_t bump; // Bit s: bump_segment s touches.
} rig_view;

typedef struct {
    bool tracked;
    bool stopped; // Otherwise it is exactly what the last input asked for, and the rest is unset.
    pose palm;
    vec3 shape[HAND_JOINTS]; // In the palm's frame.
} exact_hand;

enum { TIMED_INPUTS = 12 };

// In which ticks a user's latest inputs were applied. Among moving machines, a prediction is exact
// only if it has them in the same ones.
typedef struct {
    bool given;                 // The inputs say which tick they are for.
    int8_t margin;              // By how many ticks the last one came early; or, below 0, late.
    uint8_t ages[TIMED_INPUTS]; // In ticks before this one, from the last input backward.
} input_timing;

// With the rig_view, the solver's own numbers for a user, from which their client can predict.
typedef struct {
    vec3 feet;
    float height, fall_speed;
    pose head;
    exact_hand hands[HAND_SIDES];
    input_timing timing;
} exact_view;

// So many users can carry one object together.
enum { OBJECT_MOST_HOLDERS = 16 };

typedef struct {
    user_id user;
    uint32_t hands; // Bit s: their hand_side s is on it.
} object_holder;

typedef struct {
    pose pose;
    user_id holder; // A user id, or 0.
    uint32_t hands; // Bit s: the holder's hand_side s is on it.
    bool jointed;
    float value;     // Radians or metres.
    uint32_t socket; // From 1: the one that it sits in, or 0.
    object_id id;    // 0 while it is not in the world.
    bool locked;
    bool fastened;     // What it requires does not hold.
    object_id carrier; // The object that it is a part of or lies on, and so moves with; or 0.
    bool running;      // It is powered, and on its way...
    float target;      // ...to this value.
    uint32_t other_count;
    object_holder others[OBJECT_MOST_HOLDERS - 1]; // Those who carry it with `holder`.
} object_view;

typedef enum {
    EVENT_GRAB,     // user, hand, object
    EVENT_RELEASE,  // user, hand, object, reason
    EVENT_REFUSED,  // user, reason; for a grasp also hand and object
    EVENT_RESPAWN,  // user or object: it left the world and was put back
    EVENT_STOP,     // user, hand, object, reason: a joint has come to a stop, or is blocked
    EVENT_SOCKET,   // user, hand, object, socket: it was put in
    EVENT_UNSOCKET, // user, hand, object, socket: it was taken out
    EVENT_ENTER,    // user or object, zone
    EVENT_LEAVE,    // user or object, zone

    // From outside the world. These also cause releases, and stop and socket events with no user.
    EVENT_ADDED,    // object
    EVENT_REMOVED,  // object
    EVENT_MOVED,    // user or object
    EVENT_LOCKED,   // object
    EVENT_UNLOCKED, // object
    EVENT_RESET,
    EVENT_LAYER_ON,  // layer
    EVENT_LAYER_OFF, // layer
} event_kind;

typedef enum {
    REASON_NONE,
    // Why a hold ended.
    REASON_OPENED,    // The hand let go.
    REASON_UNTRACKED, // Tracking or the connection was lost for too long.
    REASON_STUCK,     // The object could not follow the hand.
    REASON_LEFT,      // The user left the room.
    REASON_MOVED,     // These three, and REASON_LOCKED, came from outside.
    REASON_REMOVED,
    REASON_RESET,
    // Why a grasp was refused.
    REASON_HELD,
    REASON_LOCKED,
    REASON_FASTENED,
    // Why a teleport was refused.
    REASON_RANGE,
    REASON_TOO_SOON,
    REASON_NO_FLOOR,
    REASON_NO_ROOM,
    REASON_BLOCKED, // Also why a machine stopped.
    // Why a user was put back, other than for falling out of the world.
    REASON_TRAPPED,
    // Which stop a joint has come to.
    REASON_MIN,
    REASON_MAX,
    REASON_ARRIVED, // A powered one, at the value between them that it was sent to.
} event_reason;

typedef struct {
    event_kind kind;
    event_reason reason;
    user_id user;          // 0 where there is none.
    object_id object;      // Likewise. A step sets only `slot`, and the world adds this.
    hand_side hand;        // Meaningful only with both a user and an object.
    uint32_t socket, zone; // From 1, or 0.
    object_slot slot;
    object_slot parent; // What the socket is on, or 0.
    uint32_t layer;     // From 1, or 0.
} step_event;
