// Every limit and time-out of the server. docs/server.md lists them for its users, with those on
// single messages from proto/messages.h.
#pragma once

enum {
    LIMIT_THREADS = 64,
    LIMIT_RATE = 240, // Ticks or states a second.
    LIMIT_CONNECTIONS = 10000,
    LIMIT_ROOMS = 1024,
    LIMIT_ROOM_USERS = 512,

    // A client gets the fingers of at most this many others, and only of those within this
    // distance.
    LIMIT_IN_FULL = 32,
    LIMIT_FINGER_METRES = 10,
    LIMIT_CLIENT_KILOBITS = 10000000, // The most that --client-rate may say.

    // Bytes of events and messages that wait for one client. It outlasts a stall of three seconds
    // while another user sends all that they may.
    LIMIT_QUEUED_BYTES = 4 << 20,

    // What one client may send, in bytes: a steady rate, and a burst on top. Two tracked hands at
    // 240 inputs a second take a quarter of the rate. A message costs its size and an overhead.
    LIMIT_RECEIVE_RATE = 2 << 20,
    LIMIT_RECEIVE_BURST = 8 << 20,
    LIMIT_RECEIVE_OVERHEAD = 256,

    // The same for `message`, which everyone else has to read.
    LIMIT_RELAY_RATE = 512 << 10,
    LIMIT_RELAY_BURST = 2 << 20,
};

// In seconds.
enum {
    TIME_FOR_REQUEST = 10, // For HTTP headers to arrive, also on a connection that was kept alive.
    TIME_FOR_PIECE = 30,   // For a download to move on.
    TIME_FOR_HELLO = 10,
    TIME_TO_PING = 2,    // Of silence, before a WebSocket ping.
    TIME_TO_LOSE = 10,   // Of silence, before a link counts as lost.
    TIME_TO_RESUME = 60, // After a lost link.
    TIME_TO_CLOSE = 5,   // For a client to read its fatal error.
    TIME_TO_STOP = 1,    // The same, when the server stops.
};
