#include "server/storage/redis/rooms.h"

#include <stdlib.h>
#include <string.h>

#include "server/auth/secret.h"
#include "server/runtime/memory.h"

// A search reads a log in pieces, so that Redis is never busy with it for long.
enum { EVENTS_AT_ONCE = 1001 };

static void add_scenes(redis_connection *redis, const catalog *scenes) {
    list names = catalog_names(scenes);
    for (size_t i = 0; i < names.count; i++)
        redis_add_text(redis, list_string(&names, i));
    list_free(&names);
}

static void add_joined(redis_connection *redis, const char *start, const char *rest) {
    char *word = memory_format("%s%s", start, rest);
    redis_add_text(redis, word);
    free(word);
}

// ---- Owning a room

static void begin_as_owner(redis_connection *redis, const char *function, const char *room) {
    if (!*redis->node_id)
        secret_random(redis->node_id, sizeof redis->node_id - 1);
    redis_begin_call(redis, function);
    redis_add_text(redis, room);
    redis_add_text(redis, redis->node_id);
    redis_add_number(redis, ++redis->turn);
}

void redis_begin_claim(redis_connection *redis, const char *room, const catalog *scenes) {
    begin_as_owner(redis, "claim", room);
    add_scenes(redis, scenes);
}

void redis_begin_update(redis_connection *redis, const char *room, const redis_update *update) {
    begin_as_owner(redis, "keep", room);
    redis_add_number(redis, (int64_t)update->fence);
    redis_add_number(redis, update->releases);
    redis_add_number(redis, update->deletes);
    redis_add_number(redis, (int64_t)update->users);
    redis_add_text(redis, update->scene ? update->scene : "");
    redis_add_number(redis, update->touched);
    redis_add_bytes(redis, update->saved.bytes, update->saved.size);
}

void redis_add_event(redis_connection *redis, const logged_event *event) {
    int64_t words = 0;
    for (event_field field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++)
        words += logged_event_has(event, field) ? 2 : 0;
    redis_add_number(redis, event->numbers[FIELD_NUMBER]);
    redis_add_number(redis, event->in_flood);
    redis_add_number(redis, words);
    for (event_field field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++) {
        if (!logged_event_has(event, field))
            continue;
        redis_add_text(redis, event_fields[field].name);
        if (event_fields[field].type == HOLDS_TEXT)
            redis_add_text(redis, event->texts[field]);
        else
            redis_add_number(redis, event->numbers[field]);
    }
}

// ---- Reading rooms

bool redis_find_room(redis_connection *redis, const catalog *scenes, const char *only,
                     const char *room, byte_buffer *saved, bool *awake) {
    redis_begin_call(redis, "find");
    redis_add_text(redis, room);
    if (only)
        redis_add_text(redis, only);
    else
        add_scenes(redis, scenes);
    redisReply *found = redis_ask(redis);
    if (!found)
        return false;
    copy_saved_room(saved, redis_bytes(found, 0));
    *awake = redis_part(found, 1)->integer;
    freeReplyObject(found);
    return true;
}

bool redis_list_rooms(redis_connection *redis, const catalog *scenes, const room_query *query) {
    redis_begin_call(redis, "list");
    add_joined(redis, *query->only ? "[" : "(", *query->only ? query->only : query->after);
    add_joined(redis, *query->only ? "[" : "+", query->only);
    redis_add_number(redis, (int64_t)query->limit);
    add_scenes(redis, scenes);
    redisReply *rows = redis_ask(redis);
    if (!rows)
        return false;
    for (size_t i = 0; i < rows->elements; i++) {
        const redisReply *row = rows->element[i];
        const char *scene = catalog_name(scenes, redis_text(row, 1));
        if (scene && room_query_matches(query, redis_text(row, 0)))
            query->visit(&(stored_room){.name = redis_text(row, 0),
                                        .scene = scene,
                                        .users = (size_t)redis_part(row, 2)->integer,
                                        .awake = redis_part(row, 3)->integer,
                                        .saved = redis_bytes(row, 4)},
                         query->context);
    }
    freeReplyObject(rows);
    return true;
}

// ---- Reading events

// From a row of XRANGE. Its texts last as long as the row.
static logged_event read_event(const redisReply *row, const char *room) {
    logged_event event = {.room = room,
                          .numbers[FIELD_NUMBER] = strtoll(redis_text(row, 0), NULL, 10)};
    const redisReply *words = redis_part(row, 1);
    event_field field = FIELD_NUMBER;
    for (size_t i = 0; i < words->elements; i += 2) {
        // They are in order, and a later version may have more of them.
        while (field < FIELD_COUNT && strcmp(event_fields[field].name, redis_text(words, i)) != 0)
            field++;
        if (field == FIELD_COUNT)
            break;
        if (event_fields[field].type == HOLDS_TEXT)
            event.texts[field] = redis_text(words, i + 1);
        else
            event.numbers[field] = strtoll(redis_text(words, i + 1), NULL, 10);
    }
    return event;
}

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
    *newest = read_event(redis_part(rows, 0), room).numbers[FIELD_NUMBER];
    freeReplyObject(rows);
    return true;
}

bool redis_read_events(redis_connection *redis, const event_search *search) {
    const event_query *query = search->query;
    event_page *page = search->page;
    *page = (event_page){0};
    if (!find_newest(redis, search->room, &page->newest))
        return false;
    int64_t last = query->through && query->through < page->newest ? query->through : page->newest;
    size_t count = 0;
    for (int64_t seen = query->after; seen < last && !page->more;) {
        begin_range(redis, "XRANGE", search->room);
        redis_add_number(redis, seen + 1);
        redis_add_number(redis, last);
        redisReply *rows = ask_for(redis, EVENTS_AT_ONCE);
        if (!rows)
            return false;
        seen = last;
        for (size_t i = 0; i < rows->elements && !page->more; i++) {
            logged_event event = read_event(rows->element[i], search->room);
            seen = event.numbers[FIELD_NUMBER];
            if (!logged_event_matches(&event, query))
                continue;
            page->more = count++ == query->limit;
            if (!page->more) {
                page->next = seen;
                search->take(&event, search->context);
            }
        }
        freeReplyObject(rows);
    }
    page->next = page->more ? page->next : page->newest;
    return true;
}
