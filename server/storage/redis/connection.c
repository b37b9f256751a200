#include "server/storage/redis/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "server/runtime/clock.h"
#include "server/runtime/limits.h"
#include "server/runtime/memory.h"

#define RETRY_SECONDS 0.25

enum { KEEP_BYTES = 64 << 10 };

extern const embedded_file embedded_redis[]; // The scripts, by server/rules.mk.

static void disconnect(redis_connection *redis) {
    redisFree(redis->context);
    redis->context = NULL;
    redis->retry_at = clock_now() + RETRY_SECONDS;
}

void redis_close(redis_connection *redis) {
    disconnect(redis);
    buffer_free(&redis->words);
    buffer_free(&redis->lengths);
}

static void note_failure(redis_connection *redis, const char *cause) {
    failure_set(&redis->cause, "Redis at %s port %u: %s", redis->url->host, redis->url->port,
                cause);
}

static bool has_code(const redisReply *error, const char *code) {
    return strncmp(error->str, code, strlen(code)) == 0;
}

void redis_add_bytes(redis_connection *redis, const void *bytes, size_t size) {
    memory_append(&redis->words, bytes, size);
    memory_append(&redis->lengths, &size, sizeof size);
}

void redis_add_text(redis_connection *redis, const char *text) {
    redis_add_bytes(redis, text, strlen(text));
}

void redis_add_number(redis_connection *redis, int64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    redis_add_text(redis, digits);
}

void redis_begin(redis_connection *redis, const char *command) {
    memory_recycle(&redis->words, KEEP_BYTES);
    memory_recycle(&redis->lengths, KEEP_BYTES);
    redis_add_text(redis, command);
}

void redis_begin_call(redis_connection *redis, const char *function) {
    redis_begin(redis, "EVALSHA");
    redis_add_text(redis, redis->script);
    redis_add_number(redis, 0);
    redis_add_text(redis, function);
}

void redis_send(redis_connection *redis) {
    const size_t *lengths = (const size_t *)redis->lengths.bytes;
    size_t count = redis->lengths.size / sizeof *lengths;
    const char **words = memory_zeroed(count, sizeof *words);
    for (size_t i = 0, at = 0; i < count; at += lengths[i++])
        words[i] = (const char *)redis->words.bytes + at;
    memory_require(redisAppendCommandArgv(redis->context, (int)count, words, lengths) == REDIS_OK);
    free(words);
}

redisReply *redis_receive(redis_connection *redis) {
    void *received = NULL;
    if (!redis->context)
        return NULL;
    redis->refused = false;
    if (redisGetReply(redis->context, &received) != REDIS_OK) {
        bool late = redis->context->err == REDIS_ERR_IO && errno == EAGAIN;
        note_failure(redis, late ? "no answer in time" : redis->context->errstr);
        disconnect(redis);
        return NULL;
    }
    redisReply *reply = received;
    if (reply->type != REDIS_REPLY_ERROR)
        return reply;
    note_failure(redis, reply->str);
    redis->refused = !has_code(reply, "LOADING") && !has_code(reply, "BUSY");
    // A new connection loads the script and checks Redis, and its name may now lead to another
    // primary.
    if (has_code(reply, "NOSCRIPT") || has_code(reply, "EVICTS") || strstr(reply->str, "READONLY"))
        disconnect(redis);
    freeReplyObject(reply);
    return NULL;
}

redisReply *redis_ask(redis_connection *redis) {
    redis_send(redis);
    redisReply *reply = redis_receive(redis);
    if (!reply || reply->type == REDIS_REPLY_ARRAY)
        return reply;
    note_failure(redis, "its answer is not a list");
    freeReplyObject(reply);
    return NULL;
}

const redisReply *redis_part(const redisReply *array, size_t index) {
    static const redisReply absent = {0};
    return index < array->elements ? array->element[index] : &absent;
}

const char *redis_text(const redisReply *array, size_t index) {
    const char *text = redis_part(array, index)->str;
    return text ? text : "";
}

byte_buffer redis_bytes(const redisReply *array, size_t index) {
    const redisReply *part = redis_part(array, index);
    return (byte_buffer){.bytes = (uint8_t *)part->str, .size = part->len};
}

// The reply's text goes to `out`, if there is any space.
static bool run(redis_connection *redis, char *out, size_t size) {
    redis_send(redis);
    redisReply *reply = redis_receive(redis);
    if (!reply)
        return false;
    snprintf(out, size, "%s", reply->str ? reply->str : "");
    freeReplyObject(reply);
    return true;
}

// Without a password, the PING draws a plain refusal. A long command would only be cut off.
static bool log_in(redis_connection *redis) {
    const redis_url *url = redis->url;
    redis_begin(redis, *url->password ? "AUTH" : "PING");
    if (*url->password && *url->user)
        redis_add_text(redis, url->user);
    if (*url->password)
        redis_add_text(redis, url->password);
    return run(redis, NULL, 0);
}

static bool choose_database(redis_connection *redis) {
    redis_begin(redis, "SELECT");
    redis_add_number(redis, redis->url->database);
    return !redis->url->database || run(redis, NULL, 0);
}

static bool load_script(redis_connection *redis) {
    const embedded_file *script = embedded_redis;
    while (strcmp(script->path, redis->file ? redis->file : "rooms.lua") != 0)
        script++;
    char *text = memory_format(
        "local LEASE_MS, ASK_MS, KEPT_MS, GRACE_MS, MOST_ROOMS, ROOM_EVENTS, ALL_EVENTS, "
        "FLOOD_EVENTS = %d, %d, %d, %d, %d, %d, %d, %d %.*s",
        TIME_OF_LEASE * 1000, TIME_BETWEEN_ASKS * 1000, TIME_TO_TAKE_OVER * 1000,
        TIME_OF_GRACE * 1000, LIMIT_STORED_ROOMS, LIMIT_ROOM_EVENTS, LIMIT_STORED_EVENTS,
        LIMIT_FLOOD_EVENTS, (int)script->size, (const char *)script->bytes);
    redis_begin(redis, "SCRIPT");
    redis_add_text(redis, "LOAD");
    redis_add_text(redis, text);
    free(text);
    return run(redis, redis->script, sizeof redis->script);
}

static bool check_settings(redis_connection *redis) {
    redis_begin_call(redis, "check");
    return run(redis, NULL, 0);
}

// A connection that Redis closed while it was idle would otherwise cost the next command.
static bool has_been_closed(const redis_connection *redis) {
    return poll(&(struct pollfd){.fd = redis->context->fd, .events = POLLIN}, 1, 0) > 0;
}

bool redis_connect(redis_connection *redis) {
    if (redis->context && !has_been_closed(redis))
        return true;
    if (!redis->context && clock_now() < redis->retry_at)
        return false;
    redisFree(redis->context);
    struct timeval timeout = {.tv_sec = TIME_FOR_REDIS};
    redis->context = redisConnectWithTimeout(redis->url->host, (int)redis->url->port, timeout);
    memory_require(redis->context);
    redis->refused = false;
    if (redis->context->err || redisSetTimeout(redis->context, timeout) != REDIS_OK)
        note_failure(redis, redis->context->errstr);
    else if (log_in(redis) && choose_database(redis) && load_script(redis) &&
             (redis->file || check_settings(redis)))
        return true;
    disconnect(redis);
    return false;
}
