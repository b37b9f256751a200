// Rooms and their event logs in a Redis that a cluster's nodes share.
//
// One worker claims, renews and releases this node's leases and writes its rooms. Another, with a
// connection of its own, reads for the API, so that a long search delays no renewal.
#pragma once

#include "server/storage/redis/url.h"
#include "server/storage/storage.h"

// A Redis that cannot be reached yet is no failure, and one that refuses us is. The URL must
// outlive the storage.
storage *redis_storage_open(storage_options options, const redis_url *url, failure *error);
