#include "server/runtime/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/runtime/clock.h"
#include "server/runtime/limits.h"
#include "server/runtime/log_format.h"
#include "server/runtime/token_bucket.h"

enum { TEXT_BYTES = 2048, QUEUE_BYTES = 1 << 18 };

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
    line.size = 0;
    log_format_event(&line, chosen_format, level, event, fields, count);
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
    log_format_plain(&line, text);
    emit(&line, LOG_ERROR);
}

void log_set_format(log_format format) {
    chosen_format = format;
}

static void report_dropped(size_t count) {
    log_output line;
    line.size = 0;
    log_field lines = log_number("lines", (double)count);
    log_format_event(&line, chosen_format, LOG_WARNING, "log_dropped", &lines, 1);
    write_all(line.bytes, line.size);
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
        if (dropped)
            report_dropped(dropped);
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
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_timedjoin_np(queue.thread, NULL, &deadline) != 0)
        pthread_detach(queue.thread);
}
