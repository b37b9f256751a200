// Writes recording handles to their files, within the limits of one file and of the folder. One
// thread uses it.
//
// A file is opened for each block. So no descriptor is held, a deletion shows at once, and on a
// network file system other servers see each block.
#pragma once

#include "server/recording/recording_dir.h"
#include "server/recording/recording_handle.h"
#include "server/runtime/metrics.h"

// Fill in those above `use` and zero the rest.
typedef struct {
    const char *data;
    uint64_t most_file_bytes, most_bytes;
    recording_queue *inbox;
    metrics *counts;

    recording_dir_use use; // As last measured, with this server's own changes since.
    double measured_at, measuring_took;
    byte_buffer stored;
} file_writer;

void file_writer_free(file_writer *writer);

// Acts on a MAIL_BLOCK, and frees what it owns.
void file_writer_write(file_writer *writer, block_mail mail, double now);

// Returns false and sets errno when it cannot.
bool file_writer_delete(file_writer *writer, const char *room, recording_id id);

// Measures the folder if that is due with nothing to write. Returns when it is next due.
double file_writer_idle(file_writer *writer, double now);
