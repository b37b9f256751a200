// One room's dealings with Redis, from its claim to its release: what to send, and what the replies
// mean. It all belongs to the Redis thread's thread, but for the lease.
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/metrics.h"
#include "server/storage/backend.h"
#include "server/storage/lease.h"
#include "server/storage/redis/request.h"

// What the tenancies of a node share.
typedef struct {
    requester from;
    const catalog *scenes;
    metrics *counts;
    batcher to_rooms;
    drop_count pushed_out;
} redis_lease_context;

typedef enum {
    REDIS_LEASE_CLAIMING,
    REDIS_LEASE_HOLDING,
    REDIS_LEASE_LEAVING,
    REDIS_LEASE_OVER
} redis_lease_phase;

typedef struct redis_lease {
    lease shared; // First, so that a lease leads to its lease.
    struct redis_lease *next;
    char room[PROTO_MAX_ROOM_NAME + 1];
    size_t room_thread;
    redis_lease_phase phase;
    double due;        // Of the next request.
    double give_up_at; // On the claim.
    double sent_at;    // Of the request that awaits its reply, or 0.

    const char *scene; // NULL until there is a record.
    size_t users;
    bool touched, unwritten, deletes;
    byte_buffer record; // The latest, which stays in case Redis loses it.
    byte_buffer events; // Packed entries that are not yet written.
    int64_t next_number;
} redis_lease;

redis_lease *redis_lease_create(const claim_mail *claim, double now);
void redis_lease_free(redis_lease *lease);

// Takes in news from the room's thread.
void redis_lease_update(redis_lease *lease, const keep_mail *news);

// Whether Redis has yet to get a record or events that it would still take.
bool redis_lease_has_news(const redis_lease *lease);

// Queues a claim, a renewal or a release.
void redis_lease_send(redis_lease *lease, redis_lease_context *node, double now);

// Acts on the reply, which is NULL if the request failed.
void redis_lease_receive(redis_lease *lease, redis_lease_context *node, const redisReply *reply);

// Ends a claim, and tells the room's thread why.
void redis_lease_refuse(redis_lease *lease, redis_lease_context *node, error_code refusal);
