#include "server/storage/redis/lease.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/redis/stream.h"

// A renewal's reply is also how an owner hears that it is asked to yield.
#define RENEW_SECONDS 0.25
#define CLAIM_SECONDS 0.05

// A lease counts from before its request was sent. This is for clocks that run at different rates,
// and for the tick that is under way.
#define MARGIN_SECONDS 0.25

enum { KEEP_BYTES = 4 << 10 };

redis_lease *redis_lease_create(const claim_mail *claim, double now) {
    redis_lease *lease = memory_zeroed(1, sizeof *lease);
    memcpy(lease->room, claim->room, sizeof lease->room);
    lease->room_thread = claim->room_thread;
    lease->give_up_at = now + TIME_TO_CLAIM;
    return lease;
}

void redis_lease_free(redis_lease *lease) {
    buffer_free(&lease->record);
    buffer_free(&lease->events);
    free(lease);
}

void redis_lease_update(redis_lease *lease, const keep_mail *news) {
    if (lease->shared.lost) {
        lease->phase = news->releases ? REDIS_LEASE_OVER : lease->phase;
        return;
    }
    if (news->deletes) {
        lease->scene = NULL;
        lease->deletes = lease->unwritten = true;
        buffer_clear(&lease->record);
    }
    if (news->saved_room_size) {
        lease->scene = news->scene;
        lease->users = news->users;
        lease->touched = news->touched;
        lease->unwritten = true;
        buffer_clear(&lease->record);
        buffer_append(&lease->record, news->bytes, news->saved_room_size);
    }
    if (news->events_size)
        buffer_append(&lease->events, news->bytes + news->saved_room_size, news->events_size);
    memory_require(!lease->record.failed && !lease->events.failed);
    lease->phase = news->releases ? REDIS_LEASE_LEAVING : lease->phase;
    lease->due = 0;
}

bool redis_lease_has_news(const redis_lease *lease) {
    return !lease->shared.lost && (lease->unwritten || lease->events.size);
}

// ---- Requests

// Returns false at the end.
static bool next_event(const redis_lease *lease, size_t *at, logged_event *entry) {
    if (*at == lease->events.size)
        return false;
    *entry = logged_event_unpack(lease->events.bytes + *at);
    *at += logged_event_packed_size(entry);
    return true;
}

static void add_news(const redis_lease *lease, requester *from) {
    request_keep(from, lease->room,
                 &(room_news){.fence = lease->shared.fence,
                              .releases = lease->phase == REDIS_LEASE_LEAVING,
                              .deletes = lease->deletes,
                              .users = lease->users,
                              .scene = lease->scene,
                              .touched = lease->touched,
                              .record = lease->unwritten ? lease->record : (byte_buffer){0}});
    logged_event entry;
    int64_t number = lease->next_number;
    for (size_t at = 0; next_event(lease, &at, &entry);) {
        entry.numbers[FIELD_NUMBER] = number++;
        stream_add_entry(&from->link, &entry);
    }
}

void redis_lease_send(redis_lease *lease, redis_lease_context *node, double now) {
    bool claims = lease->phase == REDIS_LEASE_CLAIMING;
    if (claims)
        request_claim(&node->from, lease->room, node->scenes);
    else
        add_news(lease, &node->from);
    redis_send(&node->from.link);
    lease->sent_at = now;
    lease->due = now + (claims ? CLAIM_SECONDS : RENEW_SECONDS);
}

// ---- Replies

static void log_change(const redis_lease *lease, log_level level, const char *event) {
    LOG(level, event, log_text("room", lease->room),
        log_number("fence", (double)lease->shared.fence));
}

static loaded_mail *answer(const redis_lease *lease, redis_lease_context *node, size_t size) {
    loaded_mail *loaded =
        batcher_add(&node->to_rooms, lease->room_thread, MAIL_LOADED, NULL, sizeof *loaded + size);
    *loaded = (loaded_mail){.size = size};
    memcpy(loaded->room, lease->room, sizeof loaded->room);
    return loaded;
}

void redis_lease_refuse(redis_lease *lease, redis_lease_context *node, error_code refusal) {
    answer(lease, node, 0)->refusal = refusal;
    lease->phase = REDIS_LEASE_OVER;
}

static void extend(redis_lease *lease) {
    lease->shared.until = lease->sent_at + TIME_OF_LEASE - MARGIN_SECONDS;
    lease->due = lease->sent_at + RENEW_SECONDS;
}

static void move_in(redis_lease *lease, redis_lease_context *node, const redisReply *reply) {
    lease->phase = REDIS_LEASE_HOLDING;
    lease->shared.fence = (uint64_t)redis_part(reply, 1)->integer;
    lease->next_number = redis_part(reply, 2)->integer + 1;
    extend(lease);
    log_change(lease, LOG_INFO, "room_claimed");
    node->counts->rooms_claimed++;
    size_t size = redis_part(reply, 3)->len;
    loaded_mail *loaded = answer(lease, node, size);
    loaded->held = &lease->shared;
    loaded->silent_owners = (uint32_t)redis_part(reply, 4)->integer;
    memcpy(loaded->record, redis_text(reply, 3), size);
}

static void note_written(redis_lease *lease, redis_lease_context *node, const redisReply *reply) {
    metrics *metrics = node->counts;
    drops_add(&node->pushed_out, lease->room, redis_part(reply, 1)->integer);
    drops_add(&node->pushed_out, "", redis_part(reply, 2)->integer);
    logged_event entry;
    for (size_t at = 0; next_event(lease, &at, &entry); lease->next_number++)
        metrics->events_written++;
    memory_recycle(&lease->events, KEEP_BYTES);
    metrics->rooms_written += lease->unwritten;
    lease->unwritten = lease->deletes = false;
}

static void lose(redis_lease *lease, metrics *metrics) {
    log_change(lease, LOG_WARNING, "room_lost");
    metrics->rooms_lost++;
    lease->shared.lost = true;
    lease->due = INFINITY;
    lease->phase = lease->phase == REDIS_LEASE_LEAVING ? REDIS_LEASE_OVER : lease->phase;
}

void redis_lease_receive(redis_lease *lease, redis_lease_context *node, const redisReply *reply) {
    const char *word = reply ? redis_text(reply, 0) : "";
    if (strcmp(word, "claimed") == 0) {
        move_in(lease, node, reply);
    } else if (strcmp(word, "full") == 0) {
        redis_lease_refuse(lease, node, ERROR_TOO_MANY_ROOMS);
    } else if (strcmp(word, "kept") == 0 || strcmp(word, "wanted") == 0) {
        note_written(lease, node, reply);
        extend(lease);
        lease->shared.wanted = strcmp(word, "wanted") == 0;
    } else if (strcmp(word, "released") == 0) {
        note_written(lease, node, reply);
        log_change(lease, LOG_INFO, "room_released");
        lease->phase = REDIS_LEASE_OVER;
    } else if (strcmp(word, "forgotten") == 0) {
        log_change(lease, LOG_WARNING, "room_rewritten");
        lease->unwritten = true;
        lease->due = 0;
    } else if (strcmp(word, "lost") == 0) {
        lose(lease, node->counts);
    }
    lease->sent_at = 0;
}
