// Puts together the calls of rooms.lua by which a room is owned. The caller sends them.
#pragma once

#include "server/storage/redis/connection.h"

// One who can own rooms.
typedef struct {
    redis_connection link;
    char node[33]; // New with each run.
    int64_t turn;  // Rises with each request.
} requester;

requester requester_create(const redis_url *where);

// The reply has the room's latest record on any of these scenes.
void request_claim(requester *from, const char *room, const catalog *scenes);

typedef struct {
    uint64_t fence;
    bool releases; // Otherwise it renews.
    bool deletes;  // The records that Redis has go first.
    size_t users;
    const char *scene; // NULL until the room has a record.
    bool touched;
    byte_buffer record; // Empty if Redis has it already.
} room_news;

// The events are to be added after it.
void request_keep(requester *from, const char *room, const room_news *news);
