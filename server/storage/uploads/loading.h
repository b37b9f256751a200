// What uploads are kept and baked with, and how a stored one is loaded.
#pragma once

#include "server/storage/redis/url.h"
#include "server/storage/scene_catalog.h"

typedef struct {
    catalog *scenes;
    const redis_url *redis; // A cluster's uploads are there...
    const char *data;       // ...and if that is NULL, in this folder.
    uint64_t most_bytes;    // Of one GLB.
    uint64_t space;         // For all of them, and their baked blocks.
    unsigned bake_megabytes, bake_seconds;
    atomic_bool stopping;
} upload_options;

// Bakes a stored upload from a scratch file, and has the catalog hold it. Returns a reference, or
// NULL. It gives up when the server is to stop, and then leaves `error` empty.
const served_scene *upload_load(const upload_options *options, const char *name, int glb,
                                failure *error);

// Makes an upload its name's current version, and logs that unless it already was.
void upload_select(const upload_options *options, const served_scene *served);

// Logs that a stored upload does not load, and notes it in the catalog.
void upload_note_unloadable(const upload_options *options, const char *name, const failure *error);
