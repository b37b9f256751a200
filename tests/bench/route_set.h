// The data folder's scenes, and routes in them that a person could take.
#pragma once

#include <jansson.h>

#include "tests/audit/audit_scene.h"

enum { COURSE_ROUTES = 16 };

typedef struct {
    char name[64];
    site place;
    list routes[COURSE_ROUTES]; // Of vec3: their corners.
} course;

// The entries of MANIFEST.json for the scenes that have `only` in their names. The caller frees
// the array. NULL, with `error`, if there is none.
json_t *course_entries(const char *data, const char *only, failure *error);

// Reads an entry's scene, in metres.
bool course_import(const char *data, const json_t *entry, scene_description *description,
                   failure *error);

// Bakes it too, and draws routes between random places around its spawn.
bool course_open(course *track, const char *data, const json_t *entry, failure *error);
void course_close(course *track);
