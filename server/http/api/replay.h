// The answers that are read from one recording, a bounded part at a time.
//
// Each appends a part to `out` and returns whether more follow. The query says where to go on, and
// is otherwise as the request left it for the `first`. All but the file need a readable version.
#pragma once

#include "server/recording/file_reader.h"
#include "server/recording/query.h"
#include "server/storage/catalog.h"

bool paged_read_index(file_reader *reader, const catalog *scenes, recording_query *query,
                      bool first, byte_buffer *out);
bool paged_read_events(file_reader *reader, recording_query *query, bool first, byte_buffer *out);

// A first part with no bytes means that no chunk starts there.
bool paged_read_chunk(file_reader *reader, recording_query *query, bool first, byte_buffer *out);

// A part with no bytes while more should follow means that the file cannot be read.
bool paged_read_file(const file_reader *reader, recording_query *query, byte_buffer *out);
