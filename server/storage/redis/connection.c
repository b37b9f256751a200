#include "server/storage/redis/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "server/runtime/clock.h"
#include "server/runtime/limits.h"
#include "server/runtime/memory.h"

#define RETRY_SECONDS 0.25

enum { KEEP_BYTES = 64 << 10 };

extern const embedded_file embedded_redis[]; // rooms.lua, by server/rules.mk.

static void disconnect(redis_link *link) {
    redisFree(link->context);
    link->context = NULL;
    link->retry_at = clock_now() + RETRY_SECONDS;
}

void redis_close(redis_link *link) {
    disconnect(link);
    buffer_free(&link->words);
    buffer_free(&link->lengths);
}

static void note_failure(redis_link *link, const char *cause) {
    failure_set(&link->cause, "Redis at %s port %u: %s", link->where->host, link->where->port,
                cause);
}

static bool has_code(const redisReply *error, const char *code) {
    return strncmp(error->str, code, strlen(code)) == 0;
}

void redis_add_bytes(redis_link *link, const void *bytes, size_t size) {
    char *word = memory_extend(&link->words, size);
    if (size)
        memcpy(word, bytes, size);
    memcpy(memory_extend(&link->lengths, sizeof size), &size, sizeof size);
}

void redis_add_text(redis_link *link, const char *text) {
    redis_add_bytes(link, text, strlen(text));
}

void redis_add_number(redis_link *link, int64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    redis_add_text(link, digits);
}

void redis_add_scenes(redis_link *link, const catalog *scenes) {
    for (size_t i = 0; i < scenes->count; i++)
        redis_add_text(link, scenes->entries[i].loaded->description.name);
}

void redis_begin(redis_link *link, const char *command) {
    memory_recycle(&link->words, KEEP_BYTES);
    memory_recycle(&link->lengths, KEEP_BYTES);
    redis_add_text(link, command);
}

void redis_begin_call(redis_link *link, const char *function) {
    redis_begin(link, "EVALSHA");
    redis_add_text(link, link->script);
    redis_add_number(link, 0);
    redis_add_text(link, function);
}

void redis_send(redis_link *link) {
    const size_t *lengths = (const size_t *)link->lengths.bytes;
    size_t count = link->lengths.size / sizeof *lengths;
    const char **words = memory_zeroed(count, sizeof *words);
    for (size_t i = 0, at = 0; i < count; at += lengths[i++])
        words[i] = (const char *)link->words.bytes + at;
    memory_require(redisAppendCommandArgv(link->context, (int)count, words, lengths) == REDIS_OK);
    free(words);
}

redisReply *redis_receive(redis_link *link) {
    void *received = NULL;
    if (!link->context)
        return NULL;
    link->refused = false;
    if (redisGetReply(link->context, &received) != REDIS_OK) {
        bool late = link->context->err == REDIS_ERR_IO && errno == EAGAIN;
        note_failure(link, late ? "no answer in time" : link->context->errstr);
        disconnect(link);
        return NULL;
    }
    redisReply *reply = received;
    if (reply->type != REDIS_REPLY_ERROR)
        return reply;
    note_failure(link, reply->str);
    link->refused = !has_code(reply, "LOADING") && !has_code(reply, "BUSY");
    // A new connection loads the script and checks Redis, and its name may now lead to another
    // primary.
    if (has_code(reply, "NOSCRIPT") || has_code(reply, "EVICTS") || strstr(reply->str, "READONLY"))
        disconnect(link);
    freeReplyObject(reply);
    return NULL;
}

redisReply *redis_ask(redis_link *link) {
    redis_send(link);
    redisReply *reply = redis_receive(link);
    if (!reply || reply->type == REDIS_REPLY_ARRAY)
        return reply;
    note_failure(link, "its answer is not a list");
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

// The reply's text goes to `out`, if there is any space.
static bool run(redis_link *link, char *out, size_t size) {
    redis_send(link);
    redisReply *reply = redis_receive(link);
    if (!reply)
        return false;
    snprintf(out, size, "%s", reply->str ? reply->str : "");
    freeReplyObject(reply);
    return true;
}

// Without a password, the PING draws a plain refusal. A long command would only be cut off.
static bool log_in(redis_link *link) {
    const locator *where = link->where;
    redis_begin(link, *where->password ? "AUTH" : "PING");
    if (*where->password && *where->user)
        redis_add_text(link, where->user);
    if (*where->password)
        redis_add_text(link, where->password);
    return run(link, NULL, 0);
}

static bool choose_database(redis_link *link) {
    redis_begin(link, "SELECT");
    redis_add_number(link, link->where->database);
    return !link->where->database || run(link, NULL, 0);
}

static bool load_script(redis_link *link) {
    char *text = memory_format(
        "local LEASE_MS, ASK_MS, KEPT_MS, GRACE_MS, MOST_ROOMS, ROOM_EVENTS, ALL_EVENTS, "
        "FLOOD_EVENTS = %d, %d, %d, %d, %d, %d, %d, %d %.*s",
        TIME_OF_LEASE * 1000, TIME_BETWEEN_ASKS * 1000, TIME_TO_TAKE_OVER * 1000,
        TIME_OF_GRACE * 1000, LIMIT_STORED_ROOMS, LIMIT_ROOM_EVENTS, LIMIT_STORED_EVENTS,
        LIMIT_FLOOD_EVENTS, (int)embedded_redis->size, (const char *)embedded_redis->bytes);
    redis_begin(link, "SCRIPT");
    redis_add_text(link, "LOAD");
    redis_add_text(link, text);
    free(text);
    return run(link, link->script, sizeof link->script);
}

static bool check_settings(redis_link *link) {
    redis_begin_call(link, "check");
    return run(link, NULL, 0);
}

// A connection that Redis closed while it was idle would otherwise cost the next command.
static bool has_been_closed(const redis_link *link) {
    return poll(&(struct pollfd){.fd = link->context->fd, .events = POLLIN}, 1, 0) > 0;
}

bool redis_connect(redis_link *link) {
    if (link->context && !has_been_closed(link))
        return true;
    if (!link->context && clock_now() < link->retry_at)
        return false;
    redisFree(link->context);
    struct timeval patience = {.tv_sec = TIME_FOR_REDIS};
    link->context = redisConnectWithTimeout(link->where->host, (int)link->where->port, patience);
    memory_require(link->context);
    link->refused = false;
    if (link->context->err || redisSetTimeout(link->context, patience) != REDIS_OK)
        note_failure(link, link->context->errstr);
    else if (log_in(link) && choose_database(link) && load_script(link) && check_settings(link))
        return true;
    disconnect(link);
    return false;
}
