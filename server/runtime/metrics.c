#include "server/runtime/metrics.h"

#include <inttypes.h>
#include <pthread.h>

#include "server/runtime/process_usage.h"

// The last bucket has no bound.
static const double TICK_BOUNDS[METRICS_TICK_BUCKETS - 1] = {
    0.0005, 0.001, 0.002, 0.004, 0.006, 0.008, 0.01, 0.012, 0.016, 0.033, 0.1};

static const char *const SKIP_NAMES[SKIP_COUNT] = {"unread", "unacknowledged", "rate", "overload"};

static const struct {
    const char *name, *type, *help;
} COUNTER_ROWS[COUNTER_STATES_SKIPPED] = {
    {"holdfast_received_bytes_total", "counter", "Bytes of clients' messages."},
    {"holdfast_sent_bytes_total", "counter", "Bytes of WebSocket frames to clients."},
    {"holdfast_file_bytes_total", "counter", "Bytes of files sent over HTTP."},
    {"holdfast_states_sent_total", "counter", "States written to clients."},
    {"holdfast_contacts_kept_total", "counter", "Steps of hands' links settled with no test."},
    {"holdfast_contacts_tested_total", "counter", "Steps of hands' links that took a test."},
    {"holdfast_recordings_failed_total", "counter", "Recordings that a limit or the disk stopped."},
    {"holdfast_users", "gauge", "Users who are connected."},
    {"holdfast_lost_users", "gauge", "Users who have lost their link and may resume."},
    {"holdfast_rooms", "gauge", "Rooms that are awake."},
    {"holdfast_paused_rooms", "gauge", "Rooms whose lease has run out."},
};

void metrics_add_tick(metrics *metrics, double seconds) {
    int bucket = 0;
    while (bucket < METRICS_TICK_BUCKETS - 1 && seconds > TICK_BOUNDS[bucket])
        bucket++;
    metrics->ticks[bucket]++;
    metrics->tick_nanoseconds += (uint64_t)(seconds * 1e9);
}

static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;

void metrics_note_slowed(metrics *metrics, unsigned *place, bool slowed) {
    metrics->slowed += slowed ? 1 : -1;
    if (slowed || !*place)
        return;
    pthread_mutex_lock(&names_lock);
    metrics->named[*place - 1].what = NULL;
    pthread_mutex_unlock(&names_lock);
    *place = 0;
}

unsigned metrics_list_slowed(metrics *metrics, const char *room, const char *what) {
    unsigned place = 0;
    pthread_mutex_lock(&names_lock);
    for (unsigned i = 0; i < METRICS_NAMED_ROOMS && !place; i++) {
        if (metrics->named[i].what)
            continue;
        snprintf(metrics->named[i].room, sizeof metrics->named[i].room, "%s", room);
        metrics->named[i].what = what;
        place = i + 1;
    }
    pthread_mutex_unlock(&names_lock);
    return place;
}

uint64_t metrics_total(const metrics *metrics, unsigned kind) {
    uint64_t sum = 0;
    for (int i = 0; i < LIMIT_THREADS; i++)
        sum += metrics->io[i].of[kind] + metrics->rooms[i].of[kind];
    return sum;
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_one(FILE *out, const char *name, const char *type, const char *help,
                      double value) {
    print_heading(out, name, type, help);
    fprintf(out, "%s %.16g\n", name, value);
}

void metrics_print_gauge(FILE *out, const char *name, const char *help, double value) {
    print_one(out, name, "gauge", help, value);
}

static void print_ticks(const metrics *metrics, FILE *out) {
    print_heading(out, "holdfast_tick_seconds", "histogram",
                  "How long a thread took to tick all of its rooms.");
    uint64_t ticks = 0;
    for (int bucket = 0; bucket < METRICS_TICK_BUCKETS - 1; bucket++) {
        ticks += metrics->ticks[bucket];
        fprintf(out, "holdfast_tick_seconds_bucket{le=\"%g\"} %" PRIu64 "\n", TICK_BOUNDS[bucket],
                ticks);
    }
    ticks += metrics->ticks[METRICS_TICK_BUCKETS - 1];
    fprintf(out,
            "holdfast_tick_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n"
            "holdfast_tick_seconds_sum %.6f\n"
            "holdfast_tick_seconds_count %" PRIu64 "\n",
            ticks, (double)metrics->tick_nanoseconds * 1e-9, ticks);
}

static void print_labelled(const metrics *metrics, FILE *out) {
    print_heading(out, "holdfast_states_skipped_total", "counter",
                  "States that were due to a client and not sent.");
    for (unsigned i = 0; i < SKIP_COUNT; i++)
        fprintf(out, "holdfast_states_skipped_total{reason=\"%s\"} %" PRIu64 "\n", SKIP_NAMES[i],
                metrics_total(metrics, COUNTER_STATES_SKIPPED + i));
    print_heading(out, "holdfast_refusals_total", "counter",
                  "Messages, requests and connections that got an error.");
    for (error_code code = ERROR_NONE + 1; code < ERROR_COUNT; code++)
        fprintf(out, "holdfast_refusals_total{code=\"%s\"} %" PRIu64 "\n",
                names_error(code, NULL).code, (uint64_t)metrics->refusals[code]);
}

static void print_slowed(const metrics *metrics, FILE *out) {
    metrics_print_gauge(out, "holdfast_slowed_rooms",
                        "Rooms that are over a budget, once for each.", metrics->slowed);
    print_heading(out, "holdfast_room_slowed", "gauge", "The first 32 of those, by name.");
    pthread_mutex_lock(&names_lock);
    for (int i = 0; i < METRICS_NAMED_ROOMS; i++)
        if (metrics->named[i].what)
            fprintf(out, "holdfast_room_slowed{room=\"%s\",what=\"%s\"} 1\n",
                    metrics->named[i].room, metrics->named[i].what);
    pthread_mutex_unlock(&names_lock);
}

void metrics_print(const metrics *metrics, FILE *out) {
    print_ticks(metrics, out);
    metrics_print_gauge(out, "holdfast_overloaded_threads",
                        "Room threads that shed states and refuse joins.", metrics->shedding);
    print_slowed(metrics, out);
    for (unsigned i = 0; i < COUNTER_STATES_SKIPPED; i++)
        print_one(out, COUNTER_ROWS[i].name, COUNTER_ROWS[i].type, COUNTER_ROWS[i].help,
                  (double)metrics_total(metrics, i));
    print_labelled(metrics, out);
    print_one(out, "holdfast_store_writes_total", "counter", "Rooms written to the store.",
              (double)metrics->rooms_written);
    print_one(out, "holdfast_store_failures_total", "counter",
              "Reads and writes of the store that failed.", (double)metrics->store_failures);
    metrics_print_gauge(out, "holdfast_store_waiting_rooms", "Rooms that have yet to be written.",
                        (double)metrics->rooms_unwritten);
    print_one(out, "holdfast_events_written_total", "counter", "Events written to the event log.",
              (double)metrics->events_written);
    print_one(out, "holdfast_events_dropped_total", "counter",
              "Events that the log dropped when it was full, or could not be written.",
              (double)metrics->events_dropped);
    metrics_print_gauge(out, "holdfast_recordings", "Recordings that are being written.",
                        (double)metrics->recordings_open);
    print_one(out, "holdfast_recorded_bytes_total", "counter", "Bytes written to recordings.",
              (double)metrics->recorded_bytes);
    metrics_print_gauge(out, "holdfast_recording_space_used_bytes",
                        "Of all recordings in the folder.", (double)metrics->recordings_bytes);
    print_one(out, "holdfast_rooms_claimed_total", "counter", "Leases that this node has taken.",
              (double)metrics->rooms_claimed);
    print_one(out, "holdfast_rooms_lost_total", "counter",
              "Rooms that another node took after this one's lease had run out.",
              (double)metrics->rooms_lost);

    usage_footprint used = usage_of_process();
    print_one(out, "process_cpu_seconds_total", "counter", "Processor time.", used.seconds);
    metrics_print_gauge(out, "process_resident_memory_bytes", "Memory that is resident.",
                        used.resident_bytes);
    if (used.allocated_bytes > 0)
        metrics_print_gauge(out, "holdfast_allocated_bytes", "Memory that is in use on the heap.",
                            used.allocated_bytes);
}
