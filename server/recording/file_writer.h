// Writes tapes to their files, within the limits of one file and of the folder. One thread uses it.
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
    tape_inbox *inbox;
    metrics *counts;

    rack_use use; // As last measured, with this server's own changes since.
    double measured_at, measuring_took;
    byte_buffer stored;
} deck;

void deck_free(deck *writer);

// Acts on a MAIL_BLOCK, and frees what it owns.
void deck_write(deck *writer, tape_mail letter, double now);

// Returns false and sets errno when it cannot.
bool deck_delete(deck *writer, const char *room, recording_id id);

// Measures the folder if that is due with nothing to write. Returns when it is next due.
double deck_idle(deck *writer, double now);
