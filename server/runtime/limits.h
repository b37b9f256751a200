// Every limit and time-out of the server. docs/server.md lists them for its users, with those
// on single messages from proto/messages.h.
#pragma once

enum {
    LIMIT_THREADS = 64,
    LIMIT_RATE = 240, // Ticks or states a second.

    // Clients that stream inputs. From so many on, they are read in rounds: see tick_clock.h.
    LIMIT_STREAMS_READ_AT_ONCE = 16,

    // The defaults of options. Those for rooms and users are also the most that they may say.
    LIMIT_CONNECTIONS = 10000,
    LIMIT_PER_ADDRESS = 1536, // A full room, while seventy of its headsets have six downloads each.
    LIMIT_ROOMS = 1024,
    LIMIT_ROOM_USERS = 1024,
    LIMIT_MOST_CONNECTIONS = 500000,

    // Connections that are over a limit, and open only to be told so or for one request to the API.
    LIMIT_REFUSING = 160,
    LIMIT_REFUSING_ADDRESS = 32,

    LIMIT_STORED_ROOMS = 100000,
    LIMIT_ORPHAN_ROOMS = 1000,               // That the answer to an upload looks for orphans in.
    LIMIT_UNWRITTEN_ROOMS = 2 * LIMIT_ROOMS, // That wait in memory while writes fail.
    LIMIT_PARKED_BYTES = 2 << 20,            // Of one client's mail, while its room loads.

    // The event log keeps the newest: of each room, and in all, with a store and without one.
    LIMIT_ROOM_EVENTS = 100000,
    LIMIT_STORED_EVENTS = 1000000,
    LIMIT_REMEMBERED_EVENTS = 100000,
    LIMIT_UNWRITTEN_EVENT_BYTES = 16 << 20, // That wait in memory while writes fail.

    // One source's events beyond these are a flood: a second, at once, and in a day. All who have
    // only just joined a room have the last burst between them.
    LIMIT_EVENT_RATE = 3,
    LIMIT_EVENT_BURST = 300,
    LIMIT_EVENTS_A_DAY = 10000,
    LIMIT_NEWCOMERS_EVENT_BURST = 3000,
    LIMIT_FLOOD_EVENTS = 1000, // The newest of floods, which even a full log keeps.

    // Recordings. The first two are defaults of options, in megabytes.
    LIMIT_RECORDING_SIZE = 2000,
    LIMIT_RECORDING_SPACE = 10000,
    LIMIT_MOST_RECORDING_SPACE = 1000000000,
    LIMIT_RECORDINGS = 100000,
    LIMIT_RECORDING_RATE = 2000,                // Bytes a second, for each user with a body.
    LIMIT_UNWRITTEN_RECORDING_BYTES = 64 << 20, // That wait for the disk.

    // Uploaded scenes. The first three are defaults of options, in megabytes.
    LIMIT_UPLOAD_SIZE = 500,
    LIMIT_UPLOAD_SPACE = 4000,
    LIMIT_BAKE_MEMORY = 2000,
    LIMIT_MOST_UPLOAD_SIZE = 2000,
    LIMIT_UPLOADS = 256,
    LIMIT_UPLOADS_AT_ONCE = 32,        // That are being received, or wait to be baked...
    LIMIT_LARGEST_UPLOADS_AT_ONCE = 4, // ...and their bytes, as a multiple of the most for one.

    // Of the API: requests under way, one's body, and the events or rooms in one answer.
    LIMIT_REQUESTS = 512,
    LIMIT_BODY_BYTES = 4096,
    LIMIT_PAGE = 1000,

    LIMIT_INVITES = 64,
    LIMIT_GUESSES = 10, // Wrong invitations from one address, before TIME_PER_GUESS applies.

    // Lines of the log about refusals: a second, and at once.
    LIMIT_NOTICE_RATE = 20,
    LIMIT_NOTICE_BURST = 1000,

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

    // A user's mail that waits for the room to have time. It holds any such burst, decoded.
    LIMIT_WAITING_BYTES = 10 << 20,

    // Copies of a room's events and messages that are written at once: a second, and in a burst.
    // The rest go with the next state.
    LIMIT_PROMPT_WRITES = 2000,

    // Commands from one client, and requests to the API about one room: a second, and at once.
    LIMIT_COMMAND_RATE = 200,
    LIMIT_COMMAND_BURST = 1000,
};

// In seconds.
enum {
    TIME_FOR_REQUEST = 10,  // For a TLS handshake, and for the headers of each request.
    TIME_FOR_PIECE = 30,    // For a download to move on; for the body of a request, and its answer.
    TIME_FOR_UPLOAD = 3600, // For the body of one.
    TIME_TO_BAKE = 60,      // The default of an option.
    TIME_MOST_BAKE = 600,
    TIME_FOR_HELLO = 10,
    TIME_TO_PING = 2,    // Of silence either way, before a WebSocket ping.
    TIME_TO_LOSE = 10,   // Of silence, before a connection counts as lost.
    TIME_TO_RESUME = 60, // After a lost connection.
    TIME_TO_CLOSE = 5,   // For a client to read its fatal error.
    TIME_TO_STOP = 1,    // The same, when the server stops.
    TIME_MOST_DRAIN = 24 * 3600,
    TIME_MOST_RECORDING = 24 * 3600, // In one file.
    TIME_AS_NEWCOMER = 10,
    TIME_PER_GUESS = 5,
    TIME_FOR_GUEST = 12 * 3600, // Of the token that an invitation gives.

    // In a cluster.
    TIME_OF_LEASE = 4,
    TIME_BETWEEN_ASKS = 5,   // For a room's owner to yield it.
    TIME_TO_TAKE_OVER = 1,   // For the node that asked, before any other may.
    TIME_OF_GRACE = 4,       // For owners to renew, after Redis was out of all nodes' reach.
    TIME_TO_CLAIM = 8,       // For a `hello` or a request to wait for its room's lease.
    TIME_FOR_REDIS = 2,      // To accept a connection, and to answer.
    TIME_WITHOUT_REDIS = 10, // Before /healthz says so.
};
