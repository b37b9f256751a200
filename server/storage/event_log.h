// One event as a room's log has it, and what can be asked of a log.
//
// The table of fields drives the database, the JSON and the CSV alike.
#pragma once

#include "base/buffer.h"
#include "proto/messages.h"

typedef enum {
    FIELD_NUMBER, // From 1 in each room. The storage gives it.
    FIELD_DATE,
    FIELD_TICK,
    FIELD_KIND,
    FIELD_USER,
    FIELD_USER_NAME,
    FIELD_SUBJECT,
    FIELD_ROLE,
    FIELD_HAND,
    FIELD_OBJECT,
    FIELD_OBJECT_NAME,
    FIELD_NAME,
    FIELD_REASON,
    FIELD_BY,
    FIELD_BY_NAME,
    FIELD_BY_SUBJECT,
    FIELD_LABEL,
    FIELD_COUNT
} event_field;

typedef enum {
    HOLDS_COUNT,
    HOLDS_ID,   // 0 is none.
    HOLDS_DATE, // Milliseconds since 1970.
    HOLDS_TEXT, // NULL or empty is none.
} field_type;

typedef struct {
    const char *name;
    field_type type;
} field_form;

extern const field_form event_fields[FIELD_COUNT];

// It owns nothing. Each field is in one of the two arrays, by its type.
typedef struct {
    const char *room;
    int64_t numbers[FIELD_COUNT];
    const char *texts[FIELD_COUNT];
    bool in_flood; // For whoever writes it (room/event_flood.h). A reader is not told.
} logged_event;

bool logged_event_has(const logged_event *event, event_field field);

// Appends the event to a run of bytes. Unpacking moves `at` past one, which points into the bytes.
void logged_event_pack(const logged_event *event, byte_buffer *packed);
logged_event logged_event_unpack(const byte_buffer *packed, size_t *at);

// Zero is no filter.
typedef struct {
    int64_t after, through; // Numbers.
    size_t limit;
    char kinds[PROTO_MAX_NAME + 1]; // With commas between them.
    uint32_t user, object;
    // A name and a token's subject: both of whom an event is about, or both of who caused it.
    char person[PROTO_MAX_NAME + 1], subject[PROTO_MAX_NAME + 1];
    char object_name[PROTO_MAX_NAME + 1];
    bool has_until;
    int64_t since, until; // Dates: the first is included, and the second is not.
} event_query;

typedef struct {
    int64_t newest; // The room's last number, or 0.
    int64_t next;   // The `after` with which to go on.
    bool more;      // The limit left out some that match.
} event_page;

// Gives `take` a room's events that match, in order, and fills in the page. An event lasts as long
// as the call.
typedef struct {
    const char *room;
    const event_query *query;
    void (*take)(const logged_event *event, void *context);
    void *context;
    event_page *page;
} event_search;

// By all but the numbers and the limit.
bool logged_event_matches(const logged_event *event, const event_query *query);
