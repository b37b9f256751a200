#include "server/runtime/log_format.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/utf8.h"

// Values leave this much of a line for the keys and the punctuation that follow them.
enum { RESERVE_BYTES = 1024, REPLACEMENT = 0xfffd };

typedef enum { QUOTING_NONE, QUOTING_TEXT, QUOTING_JSON } quoting;

static const char *const LEVELS[] = {"info", "notice", "warning", "error"};

__attribute__((format(printf, 2, 3))) static void put(log_output *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t room = sizeof out->bytes - out->size;
    size_t size = (size_t)vsnprintf(out->bytes + out->size, room, format, arguments);
    out->size += size < room ? size : room - 1;
    va_end(arguments);
}

static bool is_printable(uint32_t character) {
    bool control = utf8_is_control(character);
    bool layout = (character >= 0x2028 && character <= 0x202e) || // Separators and text direction.
                  (character >= 0x2066 && character <= 0x2069);
    return !control && !layout;
}

static void put_escaped(log_output *out, const char *text, quoting style) {
    for (size_t left = strlen(text); left && out->size < LOG_LINE_BYTES - RESERVE_BYTES;) {
        uint32_t character = 0;
        size_t length = utf8_next(text, left, &character);
        if (length && is_printable(character)) {
            if (style != QUOTING_NONE && (character == '"' || character == '\\'))
                out->bytes[out->size++] = '\\';
            memcpy(out->bytes + out->size, text, length);
            out->size += length;
        } else if (style == QUOTING_JSON) {
            put(out, "\\u%04x", length ? character : REPLACEMENT);
            length += length == 0;
        } else {
            put(out, "\\x%02x", (unsigned char)*text);
            length = 1;
        }
        text += length;
        left -= length;
    }
}

static bool is_one_word(const char *text) {
    return !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                              "0123456789_-.:/")];
}

static void put_field(log_output *out, log_format format, log_field field, bool first) {
    if (!field.key)
        return;
    if (format == LOG_JSON)
        put(out, "%c\"%s\":", first ? '{' : ',', field.key);
    else
        put(out, "%s%s=", first ? "" : " ", field.key);
    if (!field.text) {
        put(out, "%.15g", field.number);
        return;
    }
    const char *quote = format == LOG_TEXT && is_one_word(field.text) ? "" : "\"";
    put(out, "%s", quote);
    put_escaped(out, field.text, format == LOG_JSON ? QUOTING_JSON : QUOTING_TEXT);
    put(out, "%s", quote);
}

void log_format_event(log_output *out, log_format format, log_level level, const char *event,
                      const log_field *fields, size_t count) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct tm parts;
    char time[48];
    size_t length = strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    snprintf(time + length, sizeof time - length, ".%03ldZ", now.tv_nsec / 1000000);

    put_field(out, format, log_text("time", time), true);
    put_field(out, format, log_text("level", LEVELS[level]), false);
    put_field(out, format, log_text("event", event), false);
    for (size_t i = 0; i < count; i++)
        put_field(out, format, fields[i], false);
    put(out, "%s\n", format == LOG_JSON ? "}" : "");
}

void log_format_plain(log_output *out, const char *text) {
    put(out, "holdfast: ");
    put_escaped(out, text, QUOTING_NONE);
    put(out, "\n");
}
