// A recording's file, open for reading, and what it says of itself. It may hold any bytes at all.
#pragma once

#include <jansson.h>

#include "proto/plain/plain.h"
#include "server/recording/block.h"
#include "server/recording/id.h"

typedef struct {
    const char *room;
    recording_id id;
    block_file file;
    uint32_t version; // 0 if it is not a recording.
    bool growing;
    plain_decoder *decoder;
    byte_buffer parts[BLOCK_PARTS]; // Those last read.
} file_reader;

// Returns false and sets errno when it cannot. `room` and the decoder must outlive it.
bool file_reader_open(file_reader *reader, const char *data, const char *room, recording_id id,
                      plain_decoder *decoder);
void file_reader_close(file_reader *reader);

// A MessagePack map as JSON, for the caller to free. NULL if it is not one.
json_t *file_reader_convert(const file_reader *reader, proto_value map);

// The same for a part of the header.
json_t *file_reader_read_header(file_reader *reader, block_part part);

// The offset of the last whole block, or 0.
uint64_t file_reader_find_last(const file_reader *reader);

// As the API gives it, for a recording whose last block is at that offset.
json_t *file_reader_summarize(file_reader *reader, uint64_t last);
