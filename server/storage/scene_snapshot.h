// A private copy of the files that a scene names, so that editing them changes nothing that is
// served.
#pragma once

#include "base/byte_span.h"
#include "scene/description.h"
#include "server/auth/secret.h"

// Copies those that are on disk into `mapped`, which comes from files_map_new.
// Sets contents[i] to the bytes of description->files[i], whether on disk or embedded. It fails if
// one of them is a key.
bool scene_snapshot_take(const scene_description *description, const char *folder, key_files keys,
                         byte_span *mapped, byte_span *contents, failure *error);

// Whether one of its files has been written to since this time, which is of CLOCK_REALTIME_COARSE.
bool scene_snapshot_is_stale(const scene_description *description, double since);
