// Bakes an uploaded GLB in a child process, `holdfast bake`, so that no file can crash the server,
// or take more memory or time than it is allowed.
#pragma once

#include <stdio.h>

#include "proto/names.h"
#include "server/storage/served_scene.h"

#define BAKER_COMMAND "bake"

typedef struct {
    const char *name;
    int glb;  // A scratch file, which stays the caller's.
    bool map; // Whether to draw the floor plan too.
    unsigned megabytes, seconds;
    const scene_options *options;
    bool (*is_cancelled)(const void *context); // It is asked many times a second.
    const void *context;
} bake_request;

typedef struct {
    served_scene *served; // The caller's; or NULL, with the cause in the last two.
    byte_buffer report;   // The JSON of `holdfast inspect`.
    byte_buffer map;      // SVG.
    error_code code;      // ERROR_BAD_SCENE if the file is to blame.
    failure error;
} bake_result;

// Waits for the child. The thread that calls it must outlive that.
bake_result baker_run(const bake_request *request);

// Leaves `served` alone.
void baker_free_result(bake_result *result);

// ---- In the child, whose arguments are the name, and "map" if that is wanted

// Gives up all that it does not need, and maps the GLB.
bool baker_enter(byte_span *glb, failure *error);

// Writes the answer and ends the process. `scene` is NULL if there is an error.
_Noreturn void baker_leave(const scene *scene, const char *report, const char *map,
                           const failure *error);
