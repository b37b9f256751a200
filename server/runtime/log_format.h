// The text of one line of the log.
#pragma once

#include "server/runtime/log.h"

enum { LOG_LINE_BYTES = 16 << 10 };

// Zero its size to begin.
typedef struct {
    size_t size;
    char bytes[LOG_LINE_BYTES];
} log_output;

// Each appends a whole line. A value that is too long for it is cut short.
void log_format_event(log_output *out, log_format format, log_level level, const char *event,
                      const log_field *fields, size_t count);
void log_format_plain(log_output *out, const char *text);
