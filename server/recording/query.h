// What a request to the API asks of recordings, and how far its answer has got.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "server/recording/id.h"

typedef enum {
    RECORDING_LIST,
    RECORDING_STARTED, // These two are the summary, after the room has acted.
    RECORDING_STOPPED,
    RECORDING_INDEX,
    RECORDING_EVENTS,
    RECORDING_CHUNK,
    RECORDING_FILE,
    RECORDING_DELETE,
} recording_wish;

typedef struct {
    recording_wish wish;
    recording_id id; // For a list, the one that it comes after.
    uint64_t offset; // In the file: of a chunk, or where the answer goes on.
    double from;     // Seconds: earlier events are left out.
    bool stopped;    // The room has turned recording off for this request.

    // An answer in parts is of the file as it was at the first.
    uint64_t size;
    uint64_t last; // The offset of the last block so far.
    size_t count;  // Of the items so far.
} recording_query;
