// Writes the body of an errand's answer from what it has gathered, or gives it a fault.
#pragma once

#include "server/http/api/api_request.h"
#include "server/storage/event_source.h"

// It may read the journal, and so block.
void answer_write(errand *job, const catalog *scenes, entry_source log);
