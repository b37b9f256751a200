#include "server/room/event_flood.h"

#include <stdio.h>

#include "base/hash.h"
#include "server/runtime/limits.h"

enum { NEIGHBOURS = 8 };

#define LASTING_RATE (LIMIT_EVENTS_A_DAY / (24.0 * 3600))

static double owed(const flood_source *source, double now) {
    return source->lasting.spent - (now - source->lasting.at) * LASTING_RATE;
}

// A new source takes the place of whichever of its neighbours has least to be remembered for.
static flood_source *find_source(flood_meter *meter, const char *room, const char *subject,
                                 int64_t user, double now) {
    char name[PROTO_MAX_ROOM_NAME + PROTO_MAX_NAME + sizeof " 4294967295 "];
    int length = snprintf(name, sizeof name, "%s %lld %s", room, (long long)user, subject);
    uint64_t key = hash_bytes(name, (size_t)length);
    flood_source *least = NULL;
    for (uint64_t i = 0; i < NEIGHBOURS; i++) {
        flood_source *source = &meter->sources[(key + i) % FLOOD_SOURCES];
        if (source->key == key)
            return source;
        if (!least || owed(source, now) < owed(least, now))
            least = source;
    }
    *least = (flood_source){.key = key};
    return least;
}

static bool spend(flood_source *source, double rate, double burst, double now) {
    return token_bucket_spend(&source->brief, 1, rate, burst, now) &&
           token_bucket_spend(&source->lasting, 1, LASTING_RATE, LIMIT_EVENTS_A_DAY, now);
}

bool flood_charge(flood_meter *meter, flood_cause cause, double now) {
    enum { NEWCOMERS = -1 };
    bool known = cause.subject && *cause.subject;
    int64_t number = cause.machine ? NEWCOMERS - (int64_t)cause.machine : (int64_t)cause.user;
    flood_source *own =
        find_source(meter, cause.room, known ? cause.subject : "", known ? 0 : number, now);
    if (!spend(own, LIMIT_EVENT_RATE, LIMIT_EVENT_BURST, now))
        return true;
    return cause.user && now - cause.joined_at < TIME_AS_NEWCOMER &&
           !spend(find_source(meter, cause.room, "", NEWCOMERS, now), LIMIT_EVENT_RATE,
                  LIMIT_NEWCOMERS_EVENT_BURST, now);
}
