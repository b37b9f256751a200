// Writes the body of an API request's answer from what it has gathered, or gives it a fault.
#pragma once

#include "server/http/api/api_request.h"
#include "server/storage/event_source.h"

// It may read the event store, and so block.
void answer_write(api_request *request, const catalog *scenes, event_source log);
