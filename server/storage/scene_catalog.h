// The scenes that a server offers: the current version of each name, and any other versions that
// are in use. Any thread may call, and nothing here waits for I/O but where it says so.
#pragma once

#include "base/list.h"
#include "server/storage/served_scene.h"

// Zero is an empty catalog.
typedef struct {
    scene_options options;
    struct catalog_entry *entries;
    served_scene *versions;
} catalog;

// Copies the scene's files, and makes it the current version of its name. It takes over the scene,
// whether or not it succeeds.
bool catalog_add(catalog *scenes, scene *scene, failure *error);

// Takes over a version, whose files can then be fetched, and returns a reference. An upload that
// the catalog already has is freed, and that one is returned instead.
const served_scene *catalog_hold(catalog *scenes, served_scene *served);

// Makes a version that is held the current one of its name.
void catalog_select(const served_scene *served);

// Takes away a name's upload. A scene that the upload had replaced becomes current again.
void catalog_drop_upload(catalog *scenes, const char *name);

// Notes why a name's stored upload does not load, until the next of the two calls above. The name
// then counts as served even with no version, so that its rooms are not begun again on another.
void catalog_note_unloadable(catalog *scenes, const char *name, const char *cause);

// Frees the versions that nothing refers to, which may take a while.
void catalog_collect(catalog *scenes);
void catalog_free(catalog *scenes);

// ---- Looking up. The caller releases each version that it gets.

// The current version of the scene with that name, or of the first one for "". NULL if none.
const served_scene *catalog_acquire(const catalog *scenes, const char *name);

// The version that has replaced this one. NULL if it is current, or if its scene has been deleted.
const served_scene *catalog_acquire_newer(const served_scene *served);

// Any version that is in use, or NULL.
const served_scene *catalog_acquire_version(const catalog *scenes, const char *version);

// Any version in use that passes a test, which is quick and calls nothing here; or NULL.
const served_scene *catalog_acquire_where(const catalog *scenes,
                                          bool (*passes)(const served_scene *, const void *),
                                          const void *context);

// The name of a scene that is served, as a string that lasts as long as the catalog; or NULL. ""
// stands for the first scene.
const char *catalog_name(const catalog *scenes, const char *name);

// All such names, in order, for list_string and list_free.
list catalog_names(const catalog *scenes);

// Where a name's scene comes from.
typedef struct {
    bool original;      // The server was started with a scene of that name.
    bool uploaded;      // An upload is stored under it...
    failure unloadable; // ...which does not load, unless this is empty.
} scene_source;

scene_source catalog_source(const catalog *scenes, const char *name);
