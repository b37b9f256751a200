#include "server/storage/backend.h"

#include <math.h>
#include <string.h>

#include "server/runtime/log.h"

#define LINE_SECONDS 10.0

void drops_add(drop_count *drops, const char *room, int64_t events) {
    if (events == 0)
        return;
    if (drops->untold == 0)
        snprintf(drops->room, sizeof drops->room, "%s", room);
    else if (strcmp(drops->room, room) != 0)
        *drops->room = '\0';
    drops->untold += events;
    drops->counts->events_dropped += events;
}

double drops_due(const drop_count *drops) {
    return drops->untold ? drops->next_line : INFINITY;
}

void drops_tell(drop_count *drops, double now) {
    if (!drops->untold || now < drops->next_line)
        return;
    LOG(LOG_WARNING, "events_dropped", log_text("room", drops->room),
        log_number("events", (double)drops->untold), log_text("reason", drops->reason));
    drops->untold = 0;
    drops->next_line = now + LINE_SECONDS;
}
