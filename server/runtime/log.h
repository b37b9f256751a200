// Lines on standard error, from any thread.
//
// Control characters and broken UTF-8 are escaped, so a user's text can neither forge a line or a
// field nor drive a terminal. Tokens, secrets and the paths of requests are never passed in.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { LOG_TEXT, LOG_JSON } log_format;

typedef enum {
    LOG_INFO,
    LOG_NOTICE, // Something that a stranger can cause at will. Only so many a second are written.
    LOG_WARNING,
    LOG_ERROR,
} log_level;

// One with a NULL key is left out.
typedef struct {
    const char *key;
    const char *text; // NULL for a number.
    double number;
} log_field;

// Left out for NULL or "".
static inline log_field log_text(const char *key, const char *text) {
    return (log_field){text && *text ? key : NULL, text, 0};
}

static inline log_field log_number(const char *key, double number) {
    return (log_field){key, NULL, number};
}

void log_fields(log_level level, const char *event, const log_field *fields, size_t count);

// LOG(LOG_INFO, "join", log_text("room", name), log_number("user", id))
#define LOG(level, event, ...)                                                                     \
    log_fields(level, event, (log_field[]){__VA_ARGS__},                                           \
               sizeof((log_field[]){__VA_ARGS__}) / sizeof(log_field))

// Why a command fails, for the person who typed it: "holdfast: ...", or in JSON the event `failed`.
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Call the rest while no other thread logs.
void log_set_format(log_format format);

// Between these two, lines are written by a thread of their own, so that a slow disk or a full pipe
// delays no tick. What does not fit in its queue is counted and dropped.
void log_start(void);
void log_stop(void);
