// Entries of an event log as a Redis stream has them: the number is the id, and the other fields go
// by their names.
#pragma once

#include "server/storage/event_log.h"
#include "server/storage/redis/connection.h"

// Adds one that has its number to a call of `keep`.
void stream_add_entry(redis_connection *redis, const logged_event *entry);

// From a row of XRANGE. Its texts last as long as the row.
logged_event stream_read_entry(const redisReply *row, const char *room);
