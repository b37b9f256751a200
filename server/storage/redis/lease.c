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

tenancy *tenancy_create(const claim_mail *claim, double now) {
    tenancy *own = memory_zeroed(1, sizeof *own);
    memcpy(own->room, claim->room, sizeof own->room);
    own->room_thread = claim->room_thread;
    own->give_up_at = now + TIME_TO_CLAIM;
    return own;
}

void tenancy_free(tenancy *own) {
    buffer_free(&own->record);
    buffer_free(&own->events);
    free(own);
}

void tenancy_update(tenancy *own, const keep_mail *news) {
    if (own->shared.lost) {
        own->phase = news->releases ? TENANCY_OVER : own->phase;
        return;
    }
    if (news->deletes) {
        own->scene = NULL;
        own->deletes = own->unwritten = true;
        buffer_clear(&own->record);
    }
    if (news->record_size) {
        own->scene = news->scene;
        own->users = news->users;
        own->touched = news->touched;
        own->unwritten = true;
        buffer_clear(&own->record);
        buffer_append(&own->record, news->bytes, news->record_size);
    }
    if (news->events_size)
        buffer_append(&own->events, news->bytes + news->record_size, news->events_size);
    memory_require(!own->record.failed && !own->events.failed);
    own->phase = news->releases ? TENANCY_LEAVING : own->phase;
    own->due = 0;
}

bool tenancy_has_news(const tenancy *own) {
    return !own->shared.lost && (own->unwritten || own->events.size);
}

// ---- Requests

// Returns false at the end.
static bool next_event(const tenancy *own, size_t *at, log_entry *entry) {
    if (*at == own->events.size)
        return false;
    *entry = entry_unpack(own->events.bytes + *at);
    *at += entry_packed_size(entry);
    return true;
}

static void add_news(const tenancy *own, requester *from) {
    request_keep(from, own->room,
                 &(room_news){.fence = own->shared.fence,
                              .releases = own->phase == TENANCY_LEAVING,
                              .deletes = own->deletes,
                              .users = own->users,
                              .scene = own->scene,
                              .touched = own->touched,
                              .record = own->unwritten ? own->record : (byte_buffer){0}});
    log_entry entry;
    int64_t number = own->next_number;
    for (size_t at = 0; next_event(own, &at, &entry);) {
        entry.numbers[FIELD_NUMBER] = number++;
        stream_add_entry(&from->link, &entry);
    }
}

void tenancy_send(tenancy *own, tenancy_context *node, double now) {
    bool claims = own->phase == TENANCY_CLAIMING;
    if (claims)
        request_claim(&node->from, own->room, node->scenes);
    else
        add_news(own, &node->from);
    redis_send(&node->from.link);
    own->sent_at = now;
    own->due = now + (claims ? CLAIM_SECONDS : RENEW_SECONDS);
}

// ---- Replies

static void log_change(const tenancy *own, log_level level, const char *event) {
    LOG(level, event, log_text("room", own->room), log_number("fence", (double)own->shared.fence));
}

static loaded_mail *answer(const tenancy *own, tenancy_context *node, size_t size) {
    loaded_mail *loaded =
        courier_add(&node->to_rooms, own->room_thread, MAIL_LOADED, NULL, sizeof *loaded + size);
    *loaded = (loaded_mail){.size = size};
    memcpy(loaded->room, own->room, sizeof loaded->room);
    return loaded;
}

void tenancy_refuse(tenancy *own, tenancy_context *node, error_code refusal) {
    answer(own, node, 0)->refusal = refusal;
    own->phase = TENANCY_OVER;
}

static void extend(tenancy *own) {
    own->shared.until = own->sent_at + TIME_OF_LEASE - MARGIN_SECONDS;
    own->due = own->sent_at + RENEW_SECONDS;
}

static void move_in(tenancy *own, tenancy_context *node, const redisReply *reply) {
    own->phase = TENANCY_HOLDING;
    own->shared.fence = (uint64_t)redis_part(reply, 1)->integer;
    own->next_number = redis_part(reply, 2)->integer + 1;
    extend(own);
    log_change(own, LOG_INFO, "room_claimed");
    node->counts->rooms_claimed++;
    size_t size = redis_part(reply, 3)->len;
    loaded_mail *loaded = answer(own, node, size);
    loaded->held = &own->shared;
    loaded->silent_owners = (uint32_t)redis_part(reply, 4)->integer;
    memcpy(loaded->record, redis_text(reply, 3), size);
}

static void note_written(tenancy *own, tenancy_context *node, const redisReply *reply) {
    metrics *counts = node->counts;
    drops_add(&node->pushed_out, own->room, redis_part(reply, 1)->integer);
    drops_add(&node->pushed_out, "", redis_part(reply, 2)->integer);
    log_entry entry;
    for (size_t at = 0; next_event(own, &at, &entry); own->next_number++)
        counts->events_written++;
    memory_recycle(&own->events, KEEP_BYTES);
    counts->rooms_written += own->unwritten;
    own->unwritten = own->deletes = false;
}

static void lose(tenancy *own, metrics *counts) {
    log_change(own, LOG_WARNING, "room_lost");
    counts->rooms_lost++;
    own->shared.lost = true;
    own->due = INFINITY;
    own->phase = own->phase == TENANCY_LEAVING ? TENANCY_OVER : own->phase;
}

void tenancy_receive(tenancy *own, tenancy_context *node, const redisReply *reply) {
    const char *word = reply ? redis_text(reply, 0) : "";
    if (strcmp(word, "claimed") == 0) {
        move_in(own, node, reply);
    } else if (strcmp(word, "full") == 0) {
        tenancy_refuse(own, node, ERROR_TOO_MANY_ROOMS);
    } else if (strcmp(word, "kept") == 0 || strcmp(word, "wanted") == 0) {
        note_written(own, node, reply);
        extend(own);
        own->shared.wanted = strcmp(word, "wanted") == 0;
    } else if (strcmp(word, "released") == 0) {
        note_written(own, node, reply);
        log_change(own, LOG_INFO, "room_released");
        own->phase = TENANCY_OVER;
    } else if (strcmp(word, "forgotten") == 0) {
        log_change(own, LOG_WARNING, "room_rewritten");
        own->unwritten = true;
        own->due = 0;
    } else if (strcmp(word, "lost") == 0) {
        lose(own, node->counts);
    }
    own->sent_at = 0;
}
