// Scenes that are uploaded, replaced and deleted while the server runs. One worker bakes the
// uploads in turn. Another changes the catalog, follows the cluster, and frees the versions that
// have gone out of use.
#pragma once

#include "proto/fault.h"
#include "server/storage/uploads/baker.h"
#include "server/storage/uploads/loading.h"
#include "server/storage/uploads/upload_folder.h"

typedef struct uploads uploads;

// Loads the stored uploads first. One that does not load is logged, and is no failure.
uploads *uploads_start(const upload_options *options, failure *error);

// No call may still be under way. NULL is allowed.
void uploads_stop(uploads *uploads);

uint64_t uploads_most_bytes(const uploads *uploads);

// ---- For the API's handlers. The last two wait (see completion_wait).

// Returns a scratch file for a GLB of that size, or -1 if it is too large or too many are under
// way. End with uploads_end.
int uploads_begin(uploads *uploads, uint64_t size, plain_fault *fault);
void uploads_end(uploads *uploads, int glb, uint64_t size);

// Fill in the first six and zero the rest.
typedef struct {
    const char *name;
    int glb;
    bool map, dry_run;
    bool only_new;                // It fails if the name is served.
    const atomic_bool *abandoned; // Once this is set it stops, and changes nothing if it can.

    const served_scene *served; // With a reference; NULL after a failure, which is in `baked`.
    bake_result baked;
    bool replaces;
} upload;

// Bakes, stores and serves it. The caller then releases `served`, and frees `baked`.
bool uploads_put(uploads *uploads, upload *upload);

bool uploads_delete(uploads *uploads, const char *name, plain_fault *fault);

#define UPLOADS_EXISTS "there is already a scene named \"%s\""
