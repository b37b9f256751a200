#include "server/storage/redis/redis_storage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/http/api/api_request.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"
#include "server/storage/redis/lease.h"

#define PROBE_SECONDS 1.0
#define RETRY_SECONDS 0.25

// Renewals that are due this soon go along, so that many rooms share one write to Redis's disk.
#define EARLY_SECONDS 0.02

struct redis_thread {
    redis_thread_setting is;
    pthread_t thread;
    _Atomic double answered_at;

    // The thread's own.
    redis_lease_context node;
    redis_lease *first; // The oldest.
    byte_buffer batch;
    byte_buffer errands;
    double next_probe, stop_by;
    bool failing, advised;
};

static void note_claim(redis_thread *thread, const claim_mail *claim, double now) {
    redis_lease **end = &thread->first;
    for (redis_lease *lease; (lease = *end); end = &lease->next)
        if (claim->withdrawn && lease->phase == REDIS_LEASE_CLAIMING &&
            strcmp(lease->room, claim->room) == 0)
            redis_lease_refuse(lease, &thread->node, ERROR_UNAVAILABLE);
    if (!claim->withdrawn)
        *end = redis_lease_create(claim, now);
}

static void read_mail(redis_thread *thread, double now) {
    mailbox_take(thread->is.box, &thread->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&thread->batch, mail));) {
        const keep_mail *news = (const keep_mail *)mail->payload;
        if (mail->kind == MAIL_CLAIM)
            note_claim(thread, (const claim_mail *)mail->payload, now);
        else if (mail->kind == MAIL_KEEP)
            redis_lease_update((redis_lease *)news->held, news);
        else if (mail->kind == MAIL_ERRAND)
            mailbox_keep(&thread->errands, mail);
        else if (mail->kind == MAIL_STOP)
            thread->stop_by = now + TIME_OF_LEASE;
    }
}

// A claim waits for this node's own release of the room, whose last record it is to get.
static bool is_blocked(const redis_thread *thread, const redis_lease *own) {
    if (own->phase != REDIS_LEASE_CLAIMING)
        return own->phase == REDIS_LEASE_OVER || own->shared.lost;
    const redis_lease *earlier = thread->first;
    while (strcmp(earlier->room, own->room) != 0)
        earlier = earlier->next;
    return earlier != own;
}

static void note_health(redis_thread *thread, bool failed) {
    if (failed && !thread->failing)
        LOG(LOG_ERROR, "redis_failing", log_text("message", thread->node.from.link.cause.message));
    else if (!failed && thread->failing)
        LOG(LOG_INFO, "redis_recovered", log_text("host", thread->is.redis->host));
    thread->is.counts->store_failures += failed;
    thread->failing = failed;
}

static void advise(redis_thread *thread) {
    redis_connection *redis = &thread->node.from.link;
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
    thread->advised = true;
}

// Returns false for a request that failed. `lease` is NULL for the probe.
static bool receive(redis_thread *thread, redis_lease *lease) {
    redisReply *reply = redis_receive(&thread->node.from.link);
    if (lease)
        redis_lease_receive(lease, &thread->node, reply);
    if (!reply)
        return false;
    freeReplyObject(reply);
    if (!lease)
        thread->answered_at = clock_now();
    return true;
}

// Sends all that is due at once, and then reads the replies.
static bool http_transaction(redis_thread *thread, double now) {
    bool probes = now >= thread->next_probe || thread->failing;
    if (probes) {
        redis_begin_call(&thread->node.from.link, "probe");
        redis_send(&thread->node.from.link);
        thread->next_probe = now + PROBE_SECONDS;
    }
    for (redis_lease *lease = thread->first; lease; lease = lease->next)
        if ((thread->failing || lease->due <= now + EARLY_SECONDS) && !is_blocked(thread, lease))
            redis_lease_send(lease, &thread->node, now);
    bool done = !probes || receive(thread, NULL);
    for (redis_lease *lease = thread->first; lease; lease = lease->next)
        if (lease->sent_at > 0)
            done &= receive(thread, lease);
    return done;
}

static bool is_behind(const redis_thread *thread, const char *room) {
    for (const redis_lease *lease = thread->first; lease; lease = lease->next)
        if (redis_lease_has_news(lease) && strcmp(lease->room, room) == 0)
            return true;
    return false;
}

static void pass_errands(redis_thread *thread) {
    for (const mail *mail = NULL; (mail = mailbox_next(&thread->errands, mail));) {
        api_request *request = api_request_in(mail);
        if (is_behind(thread, request->room))
            fault_set(&request->fault, ERROR_UNAVAILABLE,
                      "the room's latest events cannot be written to Redis");
        api_request_post(thread->is.desk, request);
    }
    buffer_clear(&thread->errands);
}

// Drops the tenancies that are over, and returns when the next of the others is due.
static double tidy(redis_thread *thread, double now) {
    double due = thread->next_probe;
    size_t unwritten = 0;
    for (redis_lease **at = &thread->first, *own; (own = *at);) {
        if (own->phase == REDIS_LEASE_CLAIMING && *thread->is.draining)
            redis_lease_refuse(own, &thread->node, ERROR_SHUTDOWN);
        else if (own->phase == REDIS_LEASE_CLAIMING && now >= own->give_up_at)
            redis_lease_refuse(own, &thread->node, ERROR_UNAVAILABLE);
        if (own->phase == REDIS_LEASE_OVER) {
            *at = own->next;
            redis_lease_free(own);
            continue;
        }
        due = fmin(due, own->due);
        unwritten += redis_lease_has_news(own);
        at = &own->next;
    }
    thread->is.counts->rooms_unwritten = unwritten;
    return thread->failing ? now + RETRY_SECONDS : due;
}

static void *run(void *argument) {
    redis_thread *thread = argument;
    pthread_setname_np(pthread_self(), "holdfast-redis");
    for (;;) {
        read_mail(thread, clock_now());
        redis_connection *redis = &thread->node.from.link;
        if (!thread->advised && redis_connect(redis))
            advise(thread);
        note_health(thread, !redis_connect(redis) || !http_transaction(thread, clock_now()));
        pass_errands(thread);
        double now = clock_now();
        double due = tidy(thread, now);
        batcher_flush(&thread->node.to_rooms);
        bool stops = thread->stop_by > 0 && (!thread->first || now >= thread->stop_by);
        drops_tell(&thread->node.pushed_out, stops ? INFINITY : now);
        if (stops)
            return NULL;
        mailbox_wait(thread->is.box, due);
    }
}

static void free_warden(redis_thread *thread) {
    for (redis_lease *lease; (lease = thread->first); redis_lease_free(lease))
        thread->first = lease->next;
    redis_close(&thread->node.from.link);
    batcher_free(&thread->node.to_rooms);
    buffer_free(&thread->batch);
    buffer_free(&thread->errands);
    free(thread);
}

redis_thread *redis_thread_start(redis_thread_setting setting, failure *error) {
    redis_thread *thread = memory_zeroed(1, sizeof *thread);
    thread->is = setting;
    thread->node =
        (redis_lease_context){.from = requester_create(setting.redis),
                              .scenes = setting.scenes,
                              .counts = setting.counts,
                              .pushed_out = {.counts = setting.counts, .reason = "retention"},
                              .to_rooms = batcher_create(setting.room_boxes, setting.threads)};
    redis_connection *redis = &thread->node.from.link;
    thread->answered_at = redis_connect(redis) ? clock_now() : -INFINITY;
    if (redis->refused)
        *error = redis->cause;
    else if (thread_start(&thread->thread, run, thread, "the cluster's thread", error))
        return thread;
    free_warden(thread);
    return NULL;
}

bool redis_thread_is_in_touch(const redis_thread *thread, double now) {
    return now - thread->answered_at < TIME_WITHOUT_REDIS;
}

bool redis_thread_join(redis_thread *thread, failure *error) {
    pthread_join(thread->thread, NULL);
    size_t lost = thread->is.counts->rooms_unwritten;
    if (lost)
        failure_set(error, "the latest changes to %zu room%s are lost: %s", lost,
                    lost == 1 ? "" : "s", thread->node.from.link.cause.message);
    free_warden(thread);
    return lost == 0;
}
