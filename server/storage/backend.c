#include "server/storage/backend.h"

#include <math.h>
#include <string.h>

#include "server/runtime/log.h"
#include "server/runtime/memory.h"

#define REPORT_SECONDS 10.0

void copy_saved_room(byte_buffer *to, byte_buffer from) {
    buffer_clear(to);
    memory_append(to, from.bytes, from.size);
}

bool report_lost_rooms(size_t count, const failure *cause, failure *error) {
    return !count || failure_set(error, "the latest changes to %zu room%s are lost: %s", count,
                                 count == 1 ? "" : "s", cause->message);
}

bool report_unreadable_events(const char *room, const failure *cause, plain_fault *fault) {
    LOG(LOG_ERROR, "events_unreadable", log_text("room", room),
        log_text("message", cause->message));
    return fault_set(fault, ERROR_STORAGE,
                     "what is stored of the room cannot be read; the server's log says why");
}

void drops_add(drop_count *drops, const char *room, int64_t events) {
    if (events == 0)
        return;
    if (drops->unreported == 0)
        snprintf(drops->room, sizeof drops->room, "%s", room);
    else if (strcmp(drops->room, room) != 0)
        *drops->room = '\0';
    drops->unreported += events;
    drops->metrics->events_dropped += events;
}

double drops_report(drop_count *drops, double now) {
    if (drops->unreported && now >= drops->next_report) {
        LOG(LOG_WARNING, "events_dropped", log_text("room", drops->room),
            log_number("events", (double)drops->unreported), log_text("reason", drops->reason));
        drops->unreported = 0;
        drops->next_report = now + REPORT_SECONDS;
    }
    return drops->unreported ? drops->next_report : INFINITY;
}
