// Writes the answers that a replay reads of one recording, a bounded part at a time. The file's
// version must be one that can be read.
#pragma once

#include "server/http/response.h"
#include "server/recording/file_reader.h"
#include "server/storage/scene_catalog.h"

void replay_write_index(file_reader *reader, const char *data, const catalog *scenes,
                        http_response *response);

// Those before `from`, in seconds, are left out.
void replay_write_events(file_reader *reader, double from, http_response *response);

// Returns false if no chunk starts at the offset.
bool replay_write_chunk(file_reader *reader, uint64_t offset, http_response *response);
