#include "server/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "proto/utf8.h"

enum { TEXT_BYTES = 2048, ESCAPE_BYTES = 4, STAMP_BYTES = 32, QUEUE_BYTES = 1 << 18 };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool running;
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

static bool is_printable(uint32_t character) {
    bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
    bool layout = (character >= 0x2028 && character <= 0x202e) || // Separators and text direction.
                  (character >= 0x2066 && character <= 0x2069);
    return !control && !layout;
}

static size_t escape(char *out, const char *text) {
    size_t used = 0;
    for (size_t left = strlen(text); left;) {
        uint32_t character = 0;
        size_t length = utf8_next(text, left, &character);
        if (length && is_printable(character)) {
            memcpy(out + used, text, length);
            used += length;
        } else {
            length = 1;
            used += snprintf(out + used, ESCAPE_BYTES + 1, "\\x%02x", (unsigned char)*text);
        }
        text += length;
        left -= length;
    }
    return used;
}

static size_t stamp(char *out) {
    time_t now = time(NULL);
    struct tm fields;
    return strftime(out, STAMP_BYTES, "%Y-%m-%dT%H:%M:%SZ ", gmtime_r(&now, &fields));
}

void log_line(const char *format, ...) {
    char text[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char line[STAMP_BYTES + TEXT_BYTES * ESCAPE_BYTES];
    size_t size = queue.running ? stamp(line) : (size_t)snprintf(line, STAMP_BYTES, "holdfast: ");
    size += escape(line + size, text);
    line[size++] = '\n';
    if (!queue.running) {
        write_all(line, size);
        return;
    }
    pthread_mutex_lock(&queue.lock);
    if (size <= QUEUE_BYTES - queue.size) {
        memcpy(queue.bytes + queue.size, line, size);
        queue.size += size;
    } else {
        queue.dropped++;
    }
    pthread_cond_signal(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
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
            dprintf(STDERR_FILENO, "holdfast: %zu log lines were dropped\n", dropped);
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
