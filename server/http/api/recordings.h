// Answers the API's requests about recordings, from the files alone.
#pragma once

#include "server/http/api/api_request.h"
#include "server/recording/file_writer.h"
#include "server/storage/catalog.h"

typedef struct {
    const char *data; // With NULL there are no recordings.
    const catalog *scenes;
    const recording_queue *inbox;
    plain_decoder *decoder; // One thread's.
} library;

// Writes the body of an API_REQUEST_RECORDING, or the next part of it, or gives it a fault.
void library_answer(const library *files, api_request *request);

// The same for a deletion, on the file writer's thread.
void library_delete(file_writer *writer, api_request *request);
