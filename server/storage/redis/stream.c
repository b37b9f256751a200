#include "server/storage/redis/stream.h"

#include <stdlib.h>
#include <string.h>

void stream_add_entry(redis_connection *redis, const logged_event *entry) {
    int64_t words = 0;
    for (event_field field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++)
        words += logged_event_has(entry, field) ? 2 : 0;
    redis_add_number(redis, entry->numbers[FIELD_NUMBER]);
    redis_add_number(redis, entry->in_flood);
    redis_add_number(redis, words);
    for (event_field field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++) {
        if (!logged_event_has(entry, field))
            continue;
        redis_add_text(redis, event_fields[field].name);
        if (event_fields[field].type == HOLDS_TEXT)
            redis_add_text(redis, entry->texts[field]);
        else
            redis_add_number(redis, entry->numbers[field]);
    }
}

logged_event stream_read_entry(const redisReply *row, const char *room) {
    logged_event entry = {.room = room,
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
            entry.texts[field] = redis_text(words, i + 1);
        else
            entry.numbers[field] = strtoll(redis_text(words, i + 1), NULL, 10);
    }
    return entry;
}
