#include "server/storage/redis/reads.h"

#include <stdlib.h>

#include "server/room/saved_room.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/redis/stream.h"

// A search reads a log in pieces, so that Redis is never busy with it for long.
enum { EVENTS_AT_ONCE = 1001 };

static void add_joined(redis_link *link, const char *start, const char *rest) {
    char *word = memory_format("%s%s", start, rest);
    redis_add_text(link, word);
    free(word);
}

static byte_buffer record_in(const redisReply *part) {
    return (byte_buffer){.bytes = (uint8_t *)part->str, .size = part->len};
}

static bool list_rooms(redis_link *link, const catalog *scenes, listing *page) {
    redis_begin_call(link, "list");
    add_joined(link, *page->only ? "[" : "(", *page->only ? page->only : page->after);
    add_joined(link, *page->only ? "[" : "+", page->only);
    redis_add_number(link, (int64_t)page->limit + 1);
    redis_add_scenes(link, scenes);
    redisReply *rooms = redis_ask(link);
    if (!rooms)
        return false;
    for (size_t i = 0; i < rooms->elements; i++) {
        const redisReply *row = rooms->element[i];
        const catalog_entry *setting = catalog_find(scenes, redis_text(row, 1));
        byte_buffer record = record_in(redis_part(row, 4));
        listing_offer(page, redis_text(row, 0),
                      (listed_room){.scene = setting->loaded->description.name,
                                    .users = (size_t)redis_part(row, 2)->integer,
                                    .awake = redis_part(row, 3)->integer,
                                    .recording = record_recording(&record)});
    }
    freeReplyObject(rooms);
    return true;
}

static bool find_room(redis_link *link, const catalog *scenes, errand *job) {
    redis_begin_call(link, "find");
    redis_add_text(link, job->room);
    redis_add_scenes(link, scenes);
    redisReply *found = redis_ask(link);
    if (!found)
        return false;
    byte_buffer record = record_in(redis_part(found, 0));
    if (record.size)
        errand_find_record(job, &record);
    job->awake_elsewhere = redis_part(found, 1)->integer;
    freeReplyObject(found);
    return true;
}

void directory_consult(redis_link *link, const catalog *scenes, errand *job) {
    if (redis_connect(link) && (job->kind == ERRAND_ROOMS ? list_rooms(link, scenes, &job->page)
                                                          : find_room(link, scenes, job)))
        return;
    LOG(LOG_NOTICE, "redis_unreadable", log_text("message", link->cause.message));
    fault_set(&job->fault, ERROR_UNAVAILABLE, "Redis cannot be read; the server's log says why");
}

// ---- Events

static void begin_range(redis_link *link, const char *command, const char *room) {
    redis_begin(link, command);
    add_joined(link, "holdfast:events:", room);
}

static redisReply *ask_for(redis_link *link, int64_t count) {
    redis_add_text(link, "COUNT");
    redis_add_number(link, count);
    return redis_ask(link);
}

static bool find_newest(redis_link *link, const char *room, int64_t *newest) {
    begin_range(link, "XREVRANGE", room);
    redis_add_text(link, "+");
    redis_add_text(link, "-");
    redisReply *rows = ask_for(link, 1);
    if (!rows)
        return false;
    *newest = stream_read_entry(redis_part(rows, 0), room).numbers[FIELD_NUMBER];
    freeReplyObject(rows);
    return true;
}

static bool search(redis_link *link, const char *room, const entry_query *query, entry_reader each,
                   entry_page *page) {
    int64_t last = query->through && query->through < page->newest ? query->through : page->newest;
    size_t count = 0;
    for (int64_t seen = query->after; seen < last && !page->more;) {
        begin_range(link, "XRANGE", room);
        redis_add_number(link, seen + 1);
        redis_add_number(link, last);
        redisReply *rows = ask_for(link, EVENTS_AT_ONCE);
        if (!rows)
            return false;
        seen = last;
        for (size_t i = 0; i < rows->elements && !page->more; i++) {
            log_entry entry = stream_read_entry(rows->element[i], room);
            seen = entry.numbers[FIELD_NUMBER];
            if (!entry_matches(&entry, query))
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

static bool read_events(void *log, const char *room, const entry_query *query, entry_reader each,
                        entry_page *page, failure *error) {
    redis_link *link = log;
    *page = (entry_page){0};
    if (!redis_connect(link) || !find_newest(link, room, &page->newest) ||
        !search(link, room, query, each, page))
        return failure_set(error, "%s", link->cause.message);
    page->next = page->more ? page->next : page->newest;
    return true;
}

entry_source directory_events(redis_link *link) {
    return (entry_source){read_events, link};
}
