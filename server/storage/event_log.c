#include "server/storage/event_log.h"

#include <string.h>

#include "base/comma_list.h"
#include "server/runtime/memory.h"

const field_form event_fields[FIELD_COUNT] = {
    [FIELD_NUMBER] = {"number", HOLDS_COUNT},
    [FIELD_DATE] = {"date", HOLDS_DATE},
    [FIELD_TICK] = {"tick", HOLDS_COUNT},
    [FIELD_KIND] = {"kind", HOLDS_TEXT},
    [FIELD_USER] = {"user", HOLDS_ID},
    [FIELD_USER_NAME] = {"user_name", HOLDS_TEXT},
    [FIELD_SUBJECT] = {"subject", HOLDS_TEXT},
    [FIELD_ROLE] = {"role", HOLDS_TEXT},
    [FIELD_HAND] = {"hand", HOLDS_TEXT},
    [FIELD_OBJECT] = {"object", HOLDS_ID},
    [FIELD_OBJECT_NAME] = {"object_name", HOLDS_TEXT},
    [FIELD_NAME] = {"name", HOLDS_TEXT},
    [FIELD_REASON] = {"reason", HOLDS_TEXT},
    [FIELD_BY] = {"by", HOLDS_ID},
    [FIELD_BY_NAME] = {"by_name", HOLDS_TEXT},
    [FIELD_BY_SUBJECT] = {"by_subject", HOLDS_TEXT},
    [FIELD_LABEL] = {"label", HOLDS_TEXT},
};

bool logged_event_has(const logged_event *event, event_field field) {
    if (event_fields[field].type == HOLDS_TEXT)
        return event->texts[field] && *event->texts[field];
    return event_fields[field].type != HOLDS_ID || event->numbers[field];
}

static const char *text_of(const logged_event *event, int field) {
    return event->texts[field] ? event->texts[field] : "";
}

// The numbers come first, then a byte for `in_flood`, the room's name, and a text for each field.
void logged_event_pack(const logged_event *event, byte_buffer *packed) {
    size_t size = sizeof event->numbers + 1 + strlen(event->room) + 1;
    for (int field = 0; field < FIELD_COUNT; field++)
        size += strlen(text_of(event, field)) + 1;
    char *at = mempcpy(memory_extend(packed, size), event->numbers, sizeof event->numbers);
    *at = (char)event->in_flood;
    at = stpcpy(at + 1, event->room);
    for (int field = 0; field < FIELD_COUNT; field++)
        at = stpcpy(at + 1, text_of(event, field));
}

logged_event logged_event_unpack(const byte_buffer *packed, size_t *at) {
    const char *bytes = (const char *)packed->bytes;
    logged_event event;
    memcpy(event.numbers, bytes + *at, sizeof event.numbers);
    *at += sizeof event.numbers;
    event.in_flood = bytes[(*at)++];
    event.room = bytes + *at;
    *at += strlen(event.room) + 1;
    for (int field = 0; field < FIELD_COUNT; field++) {
        event.texts[field] = bytes + *at;
        *at += strlen(event.texts[field]) + 1;
    }
    return event;
}

static bool text_matches(const logged_event *event, event_field field, const char *wanted) {
    return !*wanted || strcmp(text_of(event, field), wanted) == 0;
}

static bool person_matches(const logged_event *event, event_field name, event_field subject,
                           const event_query *query) {
    return text_matches(event, name, query->person) && text_matches(event, subject, query->subject);
}

bool logged_event_matches(const logged_event *event, const event_query *query) {
    const int64_t *numbers = event->numbers;
    return (!*query->kinds || comma_list_have(query->kinds, text_of(event, FIELD_KIND))) &&
           (!query->user || numbers[FIELD_USER] == query->user) &&
           (!query->object || numbers[FIELD_OBJECT] == query->object) &&
           text_matches(event, FIELD_OBJECT_NAME, query->object_name) &&
           (person_matches(event, FIELD_USER_NAME, FIELD_SUBJECT, query) ||
            person_matches(event, FIELD_BY_NAME, FIELD_BY_SUBJECT, query)) &&
           numbers[FIELD_DATE] >= query->since &&
           (!query->has_until || numbers[FIELD_DATE] < query->until);
}
