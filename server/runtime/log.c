#include "server/runtime/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/utf8.h"
#include "server/runtime/clock.h"
#include "server/runtime/limits.h"
#include "server/runtime/token_bucket.h"

enum { TEXT_BYTES = 2048, LOG_LINE_BYTES = 16 << 10, QUEUE_BYTES = 1 << 18 };

// ---- The text of a line. A value that is too long for it is cut short.

typedef struct {
    size_t size;
    char bytes[LOG_LINE_BYTES];
} log_output;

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

static void format_event(log_output *out, log_format format, log_level level, const char *event,
                         const log_field *fields, size_t count) {
    char time[DATE_BYTES];
    date_format((int64_t)(clock_date() * 1000), time);
    out->size = 0;
    put_field(out, format, log_text("time", time), true);
    put_field(out, format, log_text("level", LEVELS[level]), false);
    put_field(out, format, log_text("event", event), false);
    for (size_t i = 0; i < count; i++)
        put_field(out, format, fields[i], false);
    put(out, "%s\n", format == LOG_JSON ? "}" : "");
}

// ---- Writing

static log_format chosen_format;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool running;
    token_bucket notices;
    size_t size, dropped;
    char bytes[QUEUE_BYTES];
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void write_all(const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(STDERR_FILENO, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return;
        bytes += written;
        size -= written;
    }
}

static void emit(const log_output *line, log_level level) {
    if (!queue.running) {
        write_all(line->bytes, line->size);
        return;
    }
    pthread_mutex_lock(&queue.lock);
    bool wanted = level != LOG_NOTICE || token_bucket_spend(&queue.notices, 1, LIMIT_NOTICE_RATE,
                                                            LIMIT_NOTICE_BURST, clock_now());
    if (wanted && line->size <= QUEUE_BYTES - queue.size) {
        memcpy(queue.bytes + queue.size, line->bytes, line->size);
        queue.size += line->size;
        pthread_cond_signal(&queue.changed);
    } else {
        queue.dropped++;
    }
    pthread_mutex_unlock(&queue.lock);
}

void log_fields(log_level level, const char *event, const log_field *fields, size_t count) {
    log_output line;
    format_event(&line, chosen_format, level, event, fields, count);
    emit(&line, level);
}

void log_line(const char *format, ...) {
    char text[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (chosen_format == LOG_JSON) {
        LOG(LOG_ERROR, "failed", log_text("message", text));
        return;
    }
    log_output line;
    line.size = 0;
    put(&line, "holdfast: ");
    put_escaped(&line, text, QUOTING_NONE);
    put(&line, "\n");
    emit(&line, LOG_ERROR);
}

void log_set_format(log_format format) {
    chosen_format = format;
}

static void *write_queue(void *unused) {
    static char batch[QUEUE_BYTES];
    for (bool running = true; running;) {
        pthread_mutex_lock(&queue.lock);
        while (queue.running && queue.size == 0)
            pthread_cond_wait(&queue.changed, &queue.lock);
        size_t size = queue.size;
        size_t dropped = queue.dropped;
        memcpy(batch, queue.bytes, size);
        queue.size = queue.dropped = 0;
        running = queue.running;
        pthread_mutex_unlock(&queue.lock);

        write_all(batch, size);
        if (dropped) {
            log_output line;
            log_field lines = log_number("lines", (double)dropped);
            format_event(&line, chosen_format, LOG_WARNING, "log_dropped", &lines, 1);
            write_all(line.bytes, line.size);
        }
    }
    return unused;
}

void log_start(void) {
    queue.running = true;
    if (pthread_create(&queue.thread, NULL, write_queue, NULL) != 0)
        queue.running = false;
}

void log_stop(void) {
    if (!queue.running)
        return;
    pthread_mutex_lock(&queue.lock);
    queue.running = false;
    pthread_cond_signal(&queue.changed);
    pthread_mutex_unlock(&queue.lock);

    // Nobody may be reading, and that must not keep the program from ending.
    struct timespec deadline = clock_timespec(clock_date() + 1);
    if (pthread_timedjoin_np(queue.thread, NULL, &deadline) != 0)
        pthread_detach(queue.thread);
}
