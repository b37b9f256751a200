// What a room sends to its clients, by way of their I/O threads: messages, errors and states.
#pragma once

#include "server/room/room_internal.h"

// Nothing is sent to a user who is not connected. `except` may be NULL.
void broadcast_to_one(room *room, const room_member *member, const server_message *message);
void broadcast_to_all(room *room, const room_member *except, const server_message *message);

typedef bool member_filter(const room_member *member);
void broadcast_to_some(room *room, member_filter *wanted, const server_message *message);

void broadcast_error(const room_context *context, channel *channel, error_code code,
                     const char *format, ...) __attribute__((format(printf, 4, 5)));

// The listener that tells everyone of each event.
room_listener broadcast_event;

// Call after each step. If a state is due, it fills a snapshot and mails that to each of the
// `receivers`, who are the users that are connected.
void broadcast_states(room *room, size_t receivers, double now);
