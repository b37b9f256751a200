#include "server/session/urgency.h"

#include <math.h>

// In seconds.
#define STREAM_GAP 0.25
#define URGENT_FOR 1.0
#define PING_EARLY 0.02 // A page's timer waits for the frame that is being drawn.
#define PING_LATE 1.0

// The expected interval falls at once, and rises by this share of the difference: to listen too
// early costs only time.
#define INTERVAL_RISE 0.5

void urgency_note_input(urgency *urgency, double now) {
    urgency->streams_until = now + STREAM_GAP;
}

void urgency_note_ping(urgency *urgency, double since, double now) {
    double interval = urgency->pinged_at > 0 ? since - urgency->pinged_at : 0;
    double change = interval - urgency->ping_interval;
    urgency->ping_interval += change > 0 ? INTERVAL_RISE * change : change;
    urgency->pinged_at = now;
}

void urgency_note_other(urgency *urgency, double now) {
    urgency->urgent_until = fmax(urgency->urgent_until, now + URGENT_FOR);
}

void urgency_note_instructor(urgency *urgency) {
    urgency->urgent_until = INFINITY;
}

bool urgency_is_streaming(const urgency *urgency, double now) {
    return now < urgency->streams_until;
}

bool urgency_can_wait(const urgency *urgency, double now, double until) {
    double ping = urgency->pinged_at + urgency->ping_interval;
    bool awaits_ping = urgency->pinged_at > 0 && until > ping - PING_EARLY &&
                       now < ping + fmax(PING_LATE, 2 * urgency->ping_interval);
    return urgency_is_streaming(urgency, now) && now >= urgency->urgent_until && !awaits_ping;
}
