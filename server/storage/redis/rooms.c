#include "server/storage/redis/rooms.h"

#include <stdlib.h>

#include "server/room/saved_room.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/redis/stream.h"

// A search reads a log in pieces, so that Redis is never busy with it for long.
enum { EVENTS_AT_ONCE = 1001 };

static void add_joined(redis_connection *redis, const char *start, const char *rest) {
    char *word = memory_format("%s%s", start, rest);
    redis_add_text(redis, word);
    free(word);
}

static byte_buffer saved_room_in(const redisReply *part) {
    return (byte_buffer){.bytes = (uint8_t *)part->str, .size = part->len};
}

static bool list_rooms(redis_connection *redis, const catalog *scenes, room_list *page) {
    redis_begin_call(redis, "list");
    add_joined(redis, *page->only ? "[" : "(", *page->only ? page->only : page->after);
    add_joined(redis, *page->only ? "[" : "+", page->only);
    redis_add_number(redis, (int64_t)page->limit + 1);
    redis_add_scenes(redis, scenes);
    redisReply *rooms = redis_ask(redis);
    if (!rooms)
        return false;
    for (size_t i = 0; i < rooms->elements; i++) {
        const redisReply *row = rooms->element[i];
        const served_scene *served = catalog_find(scenes, redis_text(row, 1));
        byte_buffer record = saved_room_in(redis_part(row, 4));
        room_list_offer(page, redis_text(row, 0),
                        (listed_room){.scene = served->scene->description.name,
                                      .users = (size_t)redis_part(row, 2)->integer,
                                      .awake = redis_part(row, 3)->integer,
                                      .recording = saved_room_recording(&record)});
    }
    freeReplyObject(rooms);
    return true;
}

static bool find_room(redis_connection *redis, const catalog *scenes, api_request *request) {
    redis_begin_call(redis, "find");
    redis_add_text(redis, request->room);
    redis_add_scenes(redis, scenes);
    redisReply *found = redis_ask(redis);
    if (!found)
        return false;
    byte_buffer record = saved_room_in(redis_part(found, 0));
    if (record.size)
        api_request_find_record(request, &record);
    request->awake_elsewhere = redis_part(found, 1)->integer;
    freeReplyObject(found);
    return true;
}

void directory_consult(redis_connection *redis, const catalog *scenes, api_request *request) {
    if (redis_connect(redis) &&
        (request->kind == API_REQUEST_ROOMS ? list_rooms(redis, scenes, &request->page)
                                            : find_room(redis, scenes, request)))
        return;
    LOG(LOG_NOTICE, "redis_unreadable", log_text("message", redis->cause.message));
    fault_set(&request->fault, ERROR_UNAVAILABLE,
              "Redis cannot be read; the server's log says why");
}

// ---- Events

static void begin_range(redis_connection *redis, const char *command, const char *room) {
    redis_begin(redis, command);
    add_joined(redis, "holdfast:events:", room);
}

static redisReply *ask_for(redis_connection *redis, int64_t count) {
    redis_add_text(redis, "COUNT");
    redis_add_number(redis, count);
    return redis_ask(redis);
}

static bool find_newest(redis_connection *redis, const char *room, int64_t *newest) {
    begin_range(redis, "XREVRANGE", room);
    redis_add_text(redis, "+");
    redis_add_text(redis, "-");
    redisReply *rows = ask_for(redis, 1);
    if (!rows)
        return false;
    *newest = stream_read_entry(redis_part(rows, 0), room).numbers[FIELD_NUMBER];
    freeReplyObject(rows);
    return true;
}

static bool search(redis_connection *redis, const char *room, const event_query *query,
                   event_reader each, event_page *page) {
    int64_t last = query->through && query->through < page->newest ? query->through : page->newest;
    size_t count = 0;
    for (int64_t seen = query->after; seen < last && !page->more;) {
        begin_range(redis, "XRANGE", room);
        redis_add_number(redis, seen + 1);
        redis_add_number(redis, last);
        redisReply *rows = ask_for(redis, EVENTS_AT_ONCE);
        if (!rows)
            return false;
        seen = last;
        for (size_t i = 0; i < rows->elements && !page->more; i++) {
            logged_event entry = stream_read_entry(rows->element[i], room);
            seen = entry.numbers[FIELD_NUMBER];
            if (!logged_event_matches(&entry, query))
                continue;
            page->more = count++ == query->limit;
            if (!page->more) {
                page->next = seen;
                each.take(&entry, each.context);
            }
        }
        freeReplyObject(rows);
    }
    return true;
}

static bool read_events(void *log, const char *room, const event_query *query, event_reader each,
                        event_page *page, failure *error) {
    redis_connection *redis = log;
    *page = (event_page){0};
    if (!redis_connect(redis) || !find_newest(redis, room, &page->newest) ||
        !search(redis, room, query, each, page))
        return failure_set(error, "%s", redis->cause.message);
    page->next = page->more ? page->next : page->newest;
    return true;
}

event_source directory_events(redis_connection *redis) {
    return (event_source){read_events, redis};
}
