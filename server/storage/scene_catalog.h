// The scenes that a server offers: the current version of each name, and any earlier versions that
// are still in use. Any thread may call, and nothing here waits for I/O.
#pragma once

#include "base/list.h"
#include "server/storage/served_scene.h"

// Zero is an empty catalog.
typedef struct {
    const secret *key; // See served_scene_create.
    struct catalog_entry *entries;
    served_scene *versions;
} catalog;

// Each takes over the scene, whether or not it succeeds. The first fails if the name is taken, and
// the second then replaces that scene.
bool catalog_add(catalog *scenes, scene *scene, failure *error);
bool catalog_put(catalog *scenes, scene *scene, failure *error);

// Frees the versions that nothing refers to.
void catalog_collect(catalog *scenes);
void catalog_free(catalog *scenes);

// ---- Looking up. The caller releases each version that it gets.

// The current version of the scene with that name, or of the first one for "". NULL if none.
const served_scene *catalog_acquire(const catalog *scenes, const char *name);

// The version that has replaced this one. NULL if it is current, or if its scene has been deleted.
const served_scene *catalog_acquire_newer(const served_scene *served);

// The name of a scene that is served, as a string that lasts as long as the catalog; or NULL. ""
// stands for the first scene.
const char *catalog_name(const catalog *scenes, const char *name);

// All such names, in order, for list_string and list_free.
list catalog_names(const catalog *scenes);
