// Reads what any node of the cluster has written, for the API. It takes no lease, so it moves no
// room. It blocks, and belongs to the API worker.
#pragma once

#include "server/http/api/api_request.h"
#include "server/storage/event_source.h"
#include "server/storage/redis/connection.h"

// Looks for the API request's room, or adds to its page of rooms; or else gives it a fault.
void directory_consult(redis_connection *redis, const catalog *scenes, api_request *request);

// The link must outlive it.
event_source directory_events(redis_connection *redis);
