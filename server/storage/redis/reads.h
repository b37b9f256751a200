// Reads what any node of the cluster has written, for the API. It takes no lease, so it moves no
// room. It blocks, and belongs to the clerk.
#pragma once

#include "server/http/api/api_request.h"
#include "server/storage/event_source.h"
#include "server/storage/redis/connection.h"

// Looks for the errand's room, or adds to its page of rooms; or else gives it a fault.
void directory_consult(redis_link *link, const catalog *scenes, errand *job);

// The link must outlive it.
entry_source directory_events(redis_link *link);
