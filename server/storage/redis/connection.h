// One connection to Redis, with a script loaded. It blocks, for at most TIME_FOR_REDIS at a time,
// and one thread uses it.
#pragma once

#include <hiredis/hiredis.h>

#include "base/buffer.h"
#include "server/storage/redis/url.h"

// Set `url`, which must outlive it, and perhaps `file`; and zero the rest.
typedef struct {
    const redis_url *url;
    const char *file;      // Of the script, if that is not rooms.lua.
    redisContext *context; // NULL while it is not connected.
    char script[41];       // Its SHA-1.
    double retry_at;
    failure cause;              // Of the last failure.
    bool refused;               // That was Redis itself saying no, which waiting will not change.
    byte_buffer words, lengths; // Of the command that is being put together.
    char node_id[33];           // Under which it owns rooms. New with each run.
    int64_t turn;               // Rises with each request that it makes as an owner.
} redis_connection;

void redis_close(redis_connection *redis);

// Connects if need be. Just after a failure it fails at once, so a queue does not wait for each.
bool redis_connect(redis_connection *redis);

// A command is put together a word at a time. These two begin one: Redis's, or a call to the
// script.
void redis_begin(redis_connection *redis, const char *command);
void redis_begin_call(redis_connection *redis, const char *function);
void redis_add_bytes(redis_connection *redis, const void *bytes, size_t size);
void redis_add_text(redis_connection *redis, const char *text);
void redis_add_number(redis_connection *redis, int64_t number);

// Queues the command on a connection that is open. Any number can go out together.
void redis_send(redis_connection *redis);

// The reply to the oldest command, for freeReplyObject; or NULL for an error, with `cause`.
redisReply *redis_receive(redis_connection *redis);

// Sends the command and waits for its reply, which has to be an array.
redisReply *redis_ask(redis_connection *redis);

// The parts of an array. One that is absent, or of another type, is empty or 0.
const redisReply *redis_part(const redisReply *array, size_t index);
const char *redis_text(const redisReply *array, size_t index);
byte_buffer redis_bytes(const redisReply *array, size_t index); // They stay the reply's.
