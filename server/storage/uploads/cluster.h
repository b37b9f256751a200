// Keeps a node's catalog the same as the uploads in Redis, and puts new ones there.
#pragma once

#include "server/storage/redis/scenes.h"
#include "server/storage/uploads/loading.h"

#define CLUSTER_POLL_SECONDS 0.2

// ---- Following. One thread does this, and no other changes the catalog.

// Set the first two, and zero the rest.
typedef struct {
    const upload_options *options;
    redis_connection redis;
    char epoch[32]; // As last seen.
    list staged;    // References to the versions that are about to become current.
    list failures;  // The versions that did not load, and when to try each again.
    double next_restore;
} cluster_follower;

// Call every CLUSTER_POLL_SECONDS. It bakes what is new, which may take long. While Redis is out of
// reach nothing changes.
void cluster_follow(cluster_follower *follower);
void cluster_follower_free(cluster_follower *follower);

// ---- Publishing

// Stores an upload, gives the other nodes up to `patience` seconds to bake it, and commits it. So
// no client is sent to a version that some node cannot serve yet. It fails if `*abandoned` is set
// in time.
redis_scene_outcome cluster_publish(redis_connection *redis, const served_scene *served,
                                    bool only_new, double patience, const atomic_bool *abandoned);

// Waits for as long as it takes the other nodes to see a change.
void cluster_await_polls(void);
