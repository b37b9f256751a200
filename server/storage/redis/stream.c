#include "server/storage/redis/stream.h"

#include <stdlib.h>
#include <string.h>

void stream_add_entry(redis_link *link, const log_entry *entry) {
    int64_t words = 0;
    for (entry_field field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++)
        words += entry_has(entry, field) ? 2 : 0;
    redis_add_number(link, entry->numbers[FIELD_NUMBER]);
    redis_add_number(link, entry->in_flood);
    redis_add_number(link, words);
    for (entry_field field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++) {
        if (!entry_has(entry, field))
            continue;
        redis_add_text(link, entry_fields[field].name);
        if (entry_fields[field].type == HOLDS_TEXT)
            redis_add_text(link, entry->texts[field]);
        else
            redis_add_number(link, entry->numbers[field]);
    }
}

log_entry stream_read_entry(const redisReply *row, const char *room) {
    log_entry entry = {.room = room,
                       .numbers[FIELD_NUMBER] = strtoll(redis_text(row, 0), NULL, 10)};
    const redisReply *words = redis_part(row, 1);
    entry_field field = FIELD_NUMBER;
    for (size_t i = 0; i < words->elements; i += 2) {
        // They are in order, and a later version may have more of them.
        while (field < FIELD_COUNT && strcmp(entry_fields[field].name, redis_text(words, i)) != 0)
            field++;
        if (field == FIELD_COUNT)
            break;
        if (entry_fields[field].type == HOLDS_TEXT)
            entry.texts[field] = redis_text(words, i + 1);
        else
            entry.numbers[field] = strtoll(redis_text(words, i + 1), NULL, 10);
    }
    return entry;
}
