// The data folder's scenes, and routes in them that a person could take.
#pragma once

#include <jansson.h>

#include "tests/audit/audit_scene.h"

enum { ROUTE_SET_ROUTES = 16 };

typedef struct {
    char name[64];
    audit_scene audited;
    list routes[ROUTE_SET_ROUTES]; // Of vec3: their corners.
} route_set;

// The entries of MANIFEST.json for the scenes that have `only` in their names. The caller frees the
// array. NULL, with `error`, if there is none.
json_t *route_set_entries(const char *data, const char *only, failure *error);

// Reads an entry's scene, in metres.
bool route_set_import(const char *data, const json_t *entry, scene_description *description,
                      failure *error);

// Bakes it too, and draws routes between random places around its spawn.
bool route_set_open(route_set *routes, const char *data, const json_t *entry, failure *error);
void route_set_close(route_set *routes);
