#include "server/storage/redis/redis_storage.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/worker.h"
#include "server/storage/redis/rooms.h"

#define PROBE_SECONDS 1.0
#define RETRY_SECONDS 0.25
#define CLAIM_SECONDS 0.05

// A renewal's reply is also how an owner hears that it is asked to yield.
#define RENEW_SECONDS 0.25

// Renewals that are due this soon go along, so that many rooms share one write to Redis's disk.
#define EARLY_SECONDS 0.02

// A lease counts from before its request was sent. This is for clocks that run at different rates,
// and for the tick that is under way.
#define MARGIN_SECONDS 0.25

// A still room is written this often too, so that a kill takes back little of its tick.
#define REWRITE_SECONDS 0.7

enum { KEEP_BYTES = 4 << 10 };

typedef struct redis_storage redis_storage;

typedef enum { LEASE_CLAIMING, LEASE_HELD, LEASE_RELEASING, LEASE_OVER } lease_phase;

typedef struct redis_lease {
    lease shared; // First, so that a lease leads here.
    redis_storage *cluster;
    char room[PROTO_MAX_ROOM_NAME + 1];
    open_listener listener;

    // The room thread's own.
    byte_buffer new_events; // Packed. They go with the next save.
    double saved_at;

    // The writer's own.
    struct redis_lease *next;
    lease_phase phase;
    double due;          // Of the next request.
    double give_up_at;   // On the claim.
    double sent_at;      // Of the request that awaits its reply, or 0.
    redis_update latest; // Its saved room stays once it is written, in case Redis loses it.
    bool unwritten;
    byte_buffer events; // Packed, and not yet written.
    int64_t next_number;
} redis_lease;

// A caller who waits until the writer has sent all that came before.
typedef struct sync_request {
    redis_storage *cluster;
    const char *room;
    struct sync_request *next;
    bool behind;
    completion done;
} sync_request;

struct redis_storage {
    storage storage;
    storage_options options;
    worker *writer, *reader;
    _Atomic double answered_at;
    redis_connection reading; // The reader's own.

    // The writer's own.
    redis_connection writing;
    redis_lease *first; // The oldest.
    sync_request *syncs;
    drop_count retention_drops;
    double next_probe, stop_by;
    bool failing, persistence_checked;
};

// ---- One lease's requests and replies, on the writer

static void free_lease(redis_lease *lease) {
    buffer_free(&lease->latest.saved);
    buffer_free(&lease->new_events);
    buffer_free(&lease->events);
    free(lease);
}

// Whether Redis has yet to get a save or events that it would still take.
static bool is_behind(const redis_lease *lease) {
    return !lease->shared.lost && (lease->unwritten || lease->events.size);
}

static void begin_update(redis_connection *redis, const redis_lease *lease) {
    redis_update update = lease->latest;
    update.fence = lease->shared.fence;
    update.releases = lease->phase == LEASE_RELEASING;
    update.saved.size = lease->unwritten ? update.saved.size : 0;
    redis_begin_update(redis, lease->room, &update);
    int64_t number = lease->next_number;
    for (size_t at = 0; at < lease->events.size;) {
        logged_event event = logged_event_unpack(&lease->events, &at);
        event.numbers[FIELD_NUMBER] = number++;
        redis_add_event(redis, &event);
    }
}

static void send_request(redis_lease *lease, double now) {
    redis_connection *redis = &lease->cluster->writing;
    bool claims = lease->phase == LEASE_CLAIMING;
    if (claims)
        redis_begin_claim(redis, lease->room, lease->cluster->options.scenes);
    else
        begin_update(redis, lease);
    redis_send(redis);
    lease->sent_at = now;
    lease->due = now + (claims ? CLAIM_SECONDS : RENEW_SECONDS);
}

static void log_change(const redis_lease *lease, log_level level, const char *event) {
    LOG(level, event, log_text("room", lease->room),
        log_number("fence", (double)lease->shared.fence));
}

static void finish_claim(redis_lease *lease, opened_room opened) {
    lease->phase = opened.refusal ? LEASE_OVER : LEASE_HELD;
    memcpy(opened.room, lease->room, sizeof opened.room);
    lease->listener.opened(&opened, lease->listener.context);
}

static void refuse_claim(redis_lease *lease, error_code refusal) {
    if (lease->phase == LEASE_CLAIMING)
        finish_claim(lease, (opened_room){.refusal = refusal});
}

static void extend(redis_lease *lease) {
    lease->shared.until = lease->sent_at + TIME_OF_LEASE - MARGIN_SECONDS;
    lease->due = lease->sent_at + RENEW_SECONDS;
}

static void note_claimed(redis_lease *lease, const redisReply *reply) {
    lease->shared.fence = (uint64_t)redis_part(reply, 1)->integer;
    lease->next_number = redis_part(reply, 2)->integer + 1;
    extend(lease);
    log_change(lease, LOG_INFO, "room_claimed");
    lease->cluster->options.metrics->rooms_claimed++;
    opened_room opened = {.lease = &lease->shared,
                          .silent_owners = (uint32_t)redis_part(reply, 4)->integer};
    copy_saved_room(&opened.saved, redis_bytes(reply, 3));
    finish_claim(lease, opened);
}

static void note_written(redis_lease *lease, const redisReply *reply) {
    metrics *metrics = lease->cluster->options.metrics;
    drops_add(&lease->cluster->retention_drops, lease->room, redis_part(reply, 1)->integer);
    drops_add(&lease->cluster->retention_drops, "", redis_part(reply, 2)->integer);
    for (size_t at = 0; at < lease->events.size; logged_event_unpack(&lease->events, &at)) {
        lease->next_number++;
        metrics->events_written++;
    }
    memory_recycle(&lease->events, KEEP_BYTES);
    metrics->rooms_written += lease->unwritten;
    lease->unwritten = lease->latest.deletes = false;
}

static void note_lost(redis_lease *lease) {
    log_change(lease, LOG_WARNING, "room_lost");
    lease->cluster->options.metrics->rooms_lost++;
    lease->shared.lost = true;
    lease->due = INFINITY;
    lease->phase = lease->phase == LEASE_RELEASING ? LEASE_OVER : lease->phase;
}

// Returns false if the request failed.
static bool receive_reply(redis_lease *lease) {
    redisReply *reply = redis_receive(&lease->cluster->writing);
    bool received = reply;
    const char *word = reply ? redis_text(reply, 0) : "";
    if (strcmp(word, "claimed") == 0) {
        note_claimed(lease, reply);
    } else if (strcmp(word, "full") == 0) {
        refuse_claim(lease, ERROR_TOO_MANY_ROOMS);
    } else if (strcmp(word, "kept") == 0 || strcmp(word, "wanted") == 0) {
        note_written(lease, reply);
        extend(lease);
        lease->shared.wanted = strcmp(word, "wanted") == 0;
    } else if (strcmp(word, "released") == 0) {
        note_written(lease, reply);
        log_change(lease, LOG_INFO, "room_released");
        lease->phase = LEASE_OVER;
    } else if (strcmp(word, "forgotten") == 0) {
        log_change(lease, LOG_WARNING, "room_rewritten");
        lease->unwritten = true;
        lease->due = 0;
    } else if (strcmp(word, "lost") == 0) {
        note_lost(lease);
    }
    lease->sent_at = 0;
    freeReplyObject(reply);
    return received;
}

// ---- The writer's timer, which serves all leases

static void check_persistence(redis_connection *redis) {
    redis_begin(redis, "INFO");
    redis_add_text(redis, "persistence");
    redis_send(redis);
    redisReply *reply = redis_receive(redis);
    if (reply && reply->str && strstr(reply->str, "aof_enabled:0"))
        LOG(LOG_WARNING, "redis_forgetful",
            log_text("message", "Redis has no append-only file, so its restart would lose rooms "
                                "and fencing numbers; give it `appendonly yes`"));
    else if (!reply && redis->refused)
        LOG(LOG_WARNING, "redis_unchecked",
            log_text("message", "Redis refuses INFO, so it may be evicting keys unnoticed; allow "
                                "`+info`, or see that it has `maxmemory-policy noeviction`"));
    freeReplyObject(reply);
}

// A claim waits for this node's own release of the room, whose last save it is to get.
static bool is_blocked(const redis_lease *lease) {
    if (lease->phase != LEASE_CLAIMING)
        return lease->phase == LEASE_OVER || lease->shared.lost;
    const redis_lease *earlier = lease->cluster->first;
    while (strcmp(earlier->room, lease->room) != 0)
        earlier = earlier->next;
    return earlier != lease;
}

// Sends all that is due at once, and then reads the replies. Returns false if any request failed.
static bool exchange_requests(redis_storage *cluster, double now) {
    redis_connection *redis = &cluster->writing;
    bool probes = now >= cluster->next_probe || cluster->failing;
    if (probes) {
        redis_begin_call(redis, "probe");
        redis_send(redis);
        cluster->next_probe = now + PROBE_SECONDS;
    }
    for (redis_lease *lease = cluster->first; lease; lease = lease->next)
        if ((cluster->failing || lease->due <= now + EARLY_SECONDS) && !is_blocked(lease))
            send_request(lease, now);
    redisReply *probed = probes ? redis_receive(redis) : NULL;
    bool done = !probes || probed;
    if (probed)
        cluster->answered_at = clock_now();
    freeReplyObject(probed);
    for (redis_lease *lease = cluster->first; lease; lease = lease->next)
        if (lease->sent_at > 0)
            done &= receive_reply(lease);
    return done;
}

static void note_health(redis_storage *cluster, bool failed) {
    if (failed && !cluster->failing)
        LOG(LOG_ERROR, "redis_failing", log_text("message", cluster->writing.cause.message));
    else if (!failed && cluster->failing)
        LOG(LOG_INFO, "redis_recovered", log_text("host", cluster->writing.url->host));
    cluster->options.metrics->store_failures += failed;
    cluster->failing = failed;
}

static void answer_syncs(redis_storage *cluster) {
    for (sync_request *sync; (sync = cluster->syncs); completion_signal(&sync->done)) {
        cluster->syncs = sync->next;
        for (const redis_lease *lease = cluster->first; lease; lease = lease->next)
            sync->behind |= is_behind(lease) && strcmp(lease->room, sync->room) == 0;
    }
}

// Drops the leases that are over, and returns when the next request is due.
static double prune_leases(redis_storage *cluster, double now) {
    double due = cluster->next_probe;
    size_t unwritten = 0;
    for (redis_lease **at = &cluster->first, *lease; (lease = *at);) {
        if (*cluster->options.draining)
            refuse_claim(lease, ERROR_SHUTDOWN);
        else if (now >= lease->give_up_at)
            refuse_claim(lease, ERROR_UNAVAILABLE);
        if (lease->phase == LEASE_OVER) {
            *at = lease->next;
            free_lease(lease);
            continue;
        }
        due = fmin(due, lease->due);
        unwritten += is_behind(lease);
        at = &lease->next;
    }
    cluster->options.metrics->rooms_unwritten = unwritten;
    return cluster->failing ? now + RETRY_SECONDS : due;
}

static double serve_leases(void *context, bool stopping) {
    redis_storage *cluster = context;
    redis_connection *redis = &cluster->writing;
    if (stopping)
        cluster->stop_by = fmin(cluster->stop_by, clock_now() + TIME_OF_LEASE);
    if (!cluster->persistence_checked && redis_connect(redis)) {
        check_persistence(redis);
        cluster->persistence_checked = true;
    }
    note_health(cluster, !redis_connect(redis) || !exchange_requests(cluster, clock_now()));
    answer_syncs(cluster);
    double now = clock_now();
    double due = prune_leases(cluster, now);
    bool stops = stopping && (!cluster->first || now >= cluster->stop_by);
    drops_report(&cluster->retention_drops, stops ? INFINITY : now);
    return stops ? INFINITY : due;
}

// ---- For room threads

static void run_open(void *argument) {
    redis_lease *lease = *(redis_lease **)argument;
    redis_lease **end = &lease->cluster->first;
    while (*end)
        end = &(*end)->next;
    *end = lease;
    lease->give_up_at = clock_now() + TIME_TO_CLAIM;
}

static void open_room(storage *storage, const char *room, open_listener listener) {
    redis_lease *lease = memory_zeroed(1, sizeof *lease);
    lease->cluster = (redis_storage *)storage;
    lease->listener = listener;
    snprintf(lease->room, sizeof lease->room, "%s", room);
    worker_post(lease->cluster->writer, run_open, &lease, sizeof(redis_lease *));
}

typedef struct {
    redis_storage *cluster;
    char room[PROTO_MAX_ROOM_NAME + 1];
} cancel_job;

static void run_cancel(void *argument) {
    const cancel_job *job = argument;
    for (redis_lease *lease = job->cluster->first; lease; lease = lease->next)
        if (strcmp(lease->room, job->room) == 0)
            refuse_claim(lease, ERROR_UNAVAILABLE);
}

static void cancel_open(storage *storage, const char *room) {
    cancel_job job = {.cluster = (redis_storage *)storage};
    snprintf(job.room, sizeof job.room, "%s", room);
    worker_post(job.cluster->writer, run_cancel, &job, sizeof job);
}

// It owns its buffers.
typedef struct {
    redis_lease *lease;
    redis_update update; // A save, a deletion or a release.
    byte_buffer events;
} update_job;

static void run_update(void *argument) {
    update_job *job = argument;
    redis_lease *lease = job->lease;
    if (job->update.releases) {
        lease->phase = lease->shared.lost ? LEASE_OVER : LEASE_RELEASING;
    } else {
        job->update.deletes |= lease->latest.deletes;
        buffer_free(&lease->latest.saved);
        lease->latest = job->update;
        lease->unwritten = true;
    }
    if (!lease->shared.lost) {
        memory_append(&lease->events, job->events.bytes, job->events.size);
        lease->due = 0;
    }
    buffer_free(&job->events);
}

static void post_update(storage *storage, redis_lease *lease, redis_update update) {
    update_job job = {lease, update, lease->new_events};
    lease->new_events = (byte_buffer){0};
    worker_post(((redis_storage *)storage)->writer, run_update, &job, sizeof job);
}

static void add_event(storage *storage, lease *lease, const logged_event *event) {
    (void)storage;
    logged_event_pack(event, &((redis_lease *)lease)->new_events);
}

static void save_room(storage *storage, lease *shared, const room_update *update) {
    redis_lease *lease = (redis_lease *)shared;
    double now = clock_now();
    if (!update->changed && !lease->new_events.size && now - lease->saved_at < REWRITE_SECONDS)
        return;
    lease->saved_at = now;
    redis_update save = {
        .users = update->users, .scene = update->scene, .touched = update->touched};
    copy_saved_room(&save.saved, update->saved);
    post_update(storage, lease, save);
}

static void delete_room(storage *storage, lease *lease) {
    post_update(storage, (redis_lease *)lease, (redis_update){.deletes = true});
}

static void close_room(storage *storage, lease *lease) {
    post_update(storage, (redis_lease *)lease, (redis_update){.releases = true});
}

// ---- For the API

static void run_sync(void *argument) {
    sync_request *sync = *(sync_request **)argument;
    sync->next = sync->cluster->syncs;
    sync->cluster->syncs = sync;
}

static bool sync_room(storage *storage, const char *room, plain_fault *fault) {
    sync_request *sync = &(sync_request){.cluster = (redis_storage *)storage, .room = room};
    completion_init(&sync->done);
    worker_post(sync->cluster->writer, run_sync, &sync, sizeof(sync_request *));
    completion_wait(&sync->done);
    return !sync->behind || fault_set(fault, ERROR_UNAVAILABLE,
                                      "the room's latest events cannot be written to Redis");
}

// It has one of the three: `search`, `query`, or `saved` and `awake`.
typedef struct {
    redis_storage *cluster;
    const char *room, *scene;
    const event_search *search;
    const room_query *query;
    byte_buffer *saved;
    bool *awake;
    plain_fault *fault;
    bool read;
} read_job;

static void run_read(void *argument) {
    read_job *job = argument;
    redis_connection *redis = &job->cluster->reading;
    const catalog *scenes = job->cluster->options.scenes;
    if (job->search) {
        job->read = (redis_connect(redis) && redis_read_events(redis, job->search)) ||
                    report_unreadable_events(job->room, &redis->cause, job->fault);
        return;
    }
    job->read =
        redis_connect(redis) && (job->query ? redis_list_rooms(redis, scenes, job->query)
                                            : redis_find_room(redis, scenes, job->scene, job->room,
                                                              job->saved, job->awake));
    if (!job->read) {
        LOG(LOG_NOTICE, "redis_unreadable", log_text("message", redis->cause.message));
        fault_set(job->fault, ERROR_UNAVAILABLE, "Redis cannot be read; the server's log says why");
    }
}

static bool call_read(storage *storage, read_job job) {
    job.cluster = (redis_storage *)storage;
    // A later page of an export ends with an event that is already written.
    if ((job.search && job.search->query->through) || sync_room(storage, job.room, job.fault))
        worker_call(job.cluster->reader, run_read, &job);
    return job.read;
}

static bool find_room(storage *storage, const char *room, const char *scene, byte_buffer *saved,
                      bool *awake, plain_fault *fault) {
    return call_read(
        storage,
        (read_job){.room = room, .scene = scene, .saved = saved, .awake = awake, .fault = fault});
}

static bool list_rooms(storage *storage, const room_query *query, plain_fault *fault) {
    return call_read(storage, (read_job){.room = "", .query = query, .fault = fault});
}

static bool read_events(storage *storage, const event_search *search, plain_fault *fault) {
    return call_read(storage, (read_job){.room = search->room, .search = search, .fault = fault});
}

// ---- The storage as a whole

static bool is_reachable(const storage *storage, double now) {
    return now - ((const redis_storage *)storage)->answered_at < TIME_WITHOUT_REDIS;
}

static bool close_storage(storage *storage, failure *error) {
    redis_storage *cluster = (redis_storage *)storage;
    worker_stop(cluster->reader);
    worker_stop(cluster->writer);
    size_t lost = 0;
    for (redis_lease *lease; (lease = cluster->first); free_lease(lease)) {
        cluster->first = lease->next;
        lost += is_behind(lease);
    }
    bool written = report_lost_rooms(lost, &cluster->writing.cause, error);
    redis_close(&cluster->reading);
    redis_close(&cluster->writing);
    free(cluster);
    return written;
}

storage *redis_storage_open(storage_options options, const redis_url *url, failure *error) {
    redis_storage *cluster = memory_zeroed(1, sizeof *cluster);
    cluster->storage = (storage){.durable = true,
                                 .shared = true,
                                 .open_room = open_room,
                                 .cancel_open = cancel_open,
                                 .add_event = add_event,
                                 .save_room = save_room,
                                 .delete_room = delete_room,
                                 .close_room = close_room,
                                 .sync_room = sync_room,
                                 .find_room = find_room,
                                 .list_rooms = list_rooms,
                                 .read_events = read_events,
                                 .is_reachable = is_reachable,
                                 .close = close_storage};
    cluster->options = options;
    cluster->reading.url = cluster->writing.url = url;
    cluster->retention_drops = (drop_count){.metrics = options.metrics, .reason = "retention"};
    cluster->stop_by = INFINITY;
    cluster->answered_at = redis_connect(&cluster->writing) ? clock_now() : -INFINITY;
    if (cluster->writing.refused)
        *error = cluster->writing.cause;
    else
        cluster->reader = worker_start((worker_options){.name = "holdfast-reads"}, error);
    if (cluster->reader)
        cluster->writer = worker_start(
            (worker_options){.name = "holdfast-redis", .timer = serve_leases, .context = cluster},
            error);
    if (cluster->writer)
        return &cluster->storage;
    close_storage(&cluster->storage, error);
    return NULL;
}
