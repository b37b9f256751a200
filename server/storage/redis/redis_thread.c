#include "server/storage/redis/redis_thread.h"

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

struct warden {
    warden_setting is;
    pthread_t thread;
    _Atomic double answered_at;

    // The thread's own.
    tenancy_context node;
    tenancy *first; // The oldest.
    byte_buffer batch;
    byte_buffer errands;
    double next_probe, stop_by;
    bool failing, advised;
};

static void note_claim(warden *guard, const claim_mail *claim, double now) {
    tenancy **end = &guard->first;
    for (tenancy *own; (own = *end); end = &own->next)
        if (claim->withdrawn && own->phase == TENANCY_CLAIMING &&
            strcmp(own->room, claim->room) == 0)
            tenancy_refuse(own, &guard->node, ERROR_UNAVAILABLE);
    if (!claim->withdrawn)
        *end = tenancy_create(claim, now);
}

static void read_mail(warden *guard, double now) {
    mailbox_take(guard->is.box, &guard->batch);
    for (const mail *letter = NULL; (letter = mailbox_next(&guard->batch, letter));) {
        const keep_mail *news = (const keep_mail *)letter->payload;
        if (letter->kind == MAIL_CLAIM)
            note_claim(guard, (const claim_mail *)letter->payload, now);
        else if (letter->kind == MAIL_KEEP)
            tenancy_update((tenancy *)news->held, news);
        else if (letter->kind == MAIL_ERRAND)
            mailbox_keep(&guard->errands, letter);
        else if (letter->kind == MAIL_STOP)
            guard->stop_by = now + TIME_OF_LEASE;
    }
}

// A claim waits for this node's own release of the room, whose last record it is to get.
static bool is_blocked(const warden *guard, const tenancy *own) {
    if (own->phase != TENANCY_CLAIMING)
        return own->phase == TENANCY_OVER || own->shared.lost;
    const tenancy *earlier = guard->first;
    while (strcmp(earlier->room, own->room) != 0)
        earlier = earlier->next;
    return earlier != own;
}

static void note_health(warden *guard, bool failed) {
    if (failed && !guard->failing)
        LOG(LOG_ERROR, "redis_failing", log_text("message", guard->node.from.link.cause.message));
    else if (!failed && guard->failing)
        LOG(LOG_INFO, "redis_recovered", log_text("host", guard->is.redis->host));
    guard->is.counts->store_failures += failed;
    guard->failing = failed;
}

static void advise(warden *guard) {
    redis_link *link = &guard->node.from.link;
    redis_begin(link, "INFO");
    redis_add_text(link, "persistence");
    redis_send(link);
    redisReply *reply = redis_receive(link);
    if (reply && reply->str && strstr(reply->str, "aof_enabled:0"))
        LOG(LOG_WARNING, "redis_forgetful",
            log_text("message", "Redis has no append-only file, so its restart would lose rooms "
                                "and fencing numbers; give it `appendonly yes`"));
    else if (!reply && link->refused)
        LOG(LOG_WARNING, "redis_unchecked",
            log_text("message", "Redis refuses INFO, so it may be evicting keys unnoticed; allow "
                                "`+info`, or see that it has `maxmemory-policy noeviction`"));
    freeReplyObject(reply);
    guard->advised = true;
}

// Returns false for a request that failed. `own` is NULL for the probe.
static bool receive(warden *guard, tenancy *own) {
    redisReply *reply = redis_receive(&guard->node.from.link);
    if (own)
        tenancy_receive(own, &guard->node, reply);
    if (!reply)
        return false;
    freeReplyObject(reply);
    if (!own)
        guard->answered_at = clock_now();
    return true;
}

// Sends all that is due at once, and then reads the replies.
static bool exchange(warden *guard, double now) {
    bool probes = now >= guard->next_probe || guard->failing;
    if (probes) {
        redis_begin_call(&guard->node.from.link, "probe");
        redis_send(&guard->node.from.link);
        guard->next_probe = now + PROBE_SECONDS;
    }
    for (tenancy *own = guard->first; own; own = own->next)
        if ((guard->failing || own->due <= now + EARLY_SECONDS) && !is_blocked(guard, own))
            tenancy_send(own, &guard->node, now);
    bool done = !probes || receive(guard, NULL);
    for (tenancy *own = guard->first; own; own = own->next)
        if (own->sent_at > 0)
            done &= receive(guard, own);
    return done;
}

static bool is_behind(const warden *guard, const char *room) {
    for (const tenancy *own = guard->first; own; own = own->next)
        if (tenancy_has_news(own) && strcmp(own->room, room) == 0)
            return true;
    return false;
}

static void pass_errands(warden *guard) {
    for (const mail *letter = NULL; (letter = mailbox_next(&guard->errands, letter));) {
        errand *job = errand_in(letter);
        if (is_behind(guard, job->room))
            fault_set(&job->fault, ERROR_UNAVAILABLE,
                      "the room's latest events cannot be written to Redis");
        errand_post(guard->is.desk, job);
    }
    buffer_clear(&guard->errands);
}

// Drops the tenancies that are over, and returns when the next of the others is due.
static double tidy(warden *guard, double now) {
    double due = guard->next_probe;
    size_t unwritten = 0;
    for (tenancy **at = &guard->first, *own; (own = *at);) {
        if (own->phase == TENANCY_CLAIMING && *guard->is.draining)
            tenancy_refuse(own, &guard->node, ERROR_SHUTDOWN);
        else if (own->phase == TENANCY_CLAIMING && now >= own->give_up_at)
            tenancy_refuse(own, &guard->node, ERROR_UNAVAILABLE);
        if (own->phase == TENANCY_OVER) {
            *at = own->next;
            tenancy_free(own);
            continue;
        }
        due = fmin(due, own->due);
        unwritten += tenancy_has_news(own);
        at = &own->next;
    }
    guard->is.counts->rooms_unwritten = unwritten;
    return guard->failing ? now + RETRY_SECONDS : due;
}

static void *run(void *argument) {
    warden *guard = argument;
    pthread_setname_np(pthread_self(), "holdfast-redis");
    for (;;) {
        read_mail(guard, clock_now());
        redis_link *link = &guard->node.from.link;
        if (!guard->advised && redis_connect(link))
            advise(guard);
        note_health(guard, !redis_connect(link) || !exchange(guard, clock_now()));
        pass_errands(guard);
        double now = clock_now();
        double due = tidy(guard, now);
        courier_flush(&guard->node.to_rooms);
        bool stops = guard->stop_by > 0 && (!guard->first || now >= guard->stop_by);
        drops_tell(&guard->node.pushed_out, stops ? INFINITY : now);
        if (stops)
            return NULL;
        mailbox_wait(guard->is.box, due);
    }
}

static void free_warden(warden *guard) {
    for (tenancy *own; (own = guard->first); tenancy_free(own))
        guard->first = own->next;
    redis_close(&guard->node.from.link);
    courier_free(&guard->node.to_rooms);
    buffer_free(&guard->batch);
    buffer_free(&guard->errands);
    free(guard);
}

warden *warden_start(warden_setting setting, failure *error) {
    warden *guard = memory_zeroed(1, sizeof *guard);
    guard->is = setting;
    guard->node =
        (tenancy_context){.from = requester_create(setting.redis),
                          .scenes = setting.scenes,
                          .counts = setting.counts,
                          .pushed_out = {.counts = setting.counts, .reason = "retention"},
                          .to_rooms = courier_create(setting.room_boxes, setting.threads)};
    redis_link *link = &guard->node.from.link;
    guard->answered_at = redis_connect(link) ? clock_now() : -INFINITY;
    if (link->refused)
        *error = link->cause;
    else if (thread_start(&guard->thread, run, guard, "the cluster's thread", error))
        return guard;
    free_warden(guard);
    return NULL;
}

bool warden_is_in_touch(const warden *guard, double now) {
    return now - guard->answered_at < TIME_WITHOUT_REDIS;
}

bool warden_join(warden *guard, failure *error) {
    pthread_join(guard->thread, NULL);
    size_t lost = guard->is.counts->rooms_unwritten;
    if (lost)
        failure_set(error, "the latest changes to %zu room%s are lost: %s", lost,
                    lost == 1 ? "" : "s", guard->node.from.link.cause.message);
    free_warden(guard);
    return lost == 0;
}
