// The folder of recordings: DATA/recordings/ROOM/ID.hfr. Other servers may be using it too, so
// nothing is known of it but what the files say.
//
// Names of rooms must be valid. Whatever else is in the folder, links included, is left alone.
#pragma once

#include <stdint.h>

#include "base/list.h"
#include "server/recording/id.h"
#include "server/runtime/file_path.h"

#define RECORDING_DIR_SUFFIX ".hfr"

file_path recording_dir_path(const char *data, const char *room, recording_id id);

// As open(2), for a regular file only. With O_CREAT it makes the folders too.
int recording_dir_open(const char *data, const char *room, recording_id id, int flags);

// Gives the size that it had. Returns false and sets errno when it cannot.
bool recording_dir_delete(const char *data, const char *room, recording_id id, uint64_t *size);

// Appends the room's recording_ids, in order. Returns false and sets errno when it cannot.
bool recording_dir_list(const char *data, const char *room, list *ids);

// Visits the recordings of all rooms, until `visit` returns false. Returns false if some folder
// cannot be read.
typedef bool recording_visitor(const char *room, recording_id id, void *context);
bool recording_dir_visit(const char *data, recording_visitor *visit, void *context);

typedef struct {
    uint64_t bytes, files;
} recording_dir_use;

// Of all rooms, as far as they can be read.
recording_dir_use recording_dir_measure(const char *data);
