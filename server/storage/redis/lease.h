// One room's dealings with Redis, from its claim to its release: what to send, and what the replies
// mean. It all belongs to the warden's thread, but for the lease.
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/metrics.h"
#include "server/storage/event_drops.h"
#include "server/storage/lease.h"
#include "server/storage/redis/request.h"

// What the tenancies of a node share.
typedef struct {
    requester from;
    const catalog *scenes;
    metrics *counts;
    courier to_rooms;
    drop_count pushed_out;
} tenancy_context;

typedef enum { TENANCY_CLAIMING, TENANCY_HOLDING, TENANCY_LEAVING, TENANCY_OVER } tenancy_phase;

typedef struct tenancy {
    lease shared; // First, so that a lease leads to its tenancy.
    struct tenancy *next;
    char room[PROTO_MAX_ROOM_NAME + 1];
    size_t room_thread;
    tenancy_phase phase;
    double due;        // Of the next request.
    double give_up_at; // On the claim.
    double sent_at;    // Of the request that awaits its reply, or 0.

    const char *scene; // NULL until there is a record.
    size_t users;
    bool touched, unwritten, deletes;
    byte_buffer record; // The latest, which stays in case Redis loses it.
    byte_buffer events; // Packed entries that are not yet written.
    int64_t next_number;
} tenancy;

tenancy *tenancy_create(const claim_mail *claim, double now);
void tenancy_free(tenancy *own);

// Takes in news from the room's thread.
void tenancy_update(tenancy *own, const keep_mail *news);

// Whether Redis has yet to get a record or events that it would still take.
bool tenancy_has_news(const tenancy *own);

// Queues a claim, a renewal or a release.
void tenancy_send(tenancy *own, tenancy_context *node, double now);

// Acts on the reply, which is NULL if the request failed.
void tenancy_receive(tenancy *own, tenancy_context *node, const redisReply *reply);

// Ends a claim, and tells the room's thread why.
void tenancy_refuse(tenancy *own, tenancy_context *node, error_code refusal);
