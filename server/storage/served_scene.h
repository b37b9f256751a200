// One version of a scene, and what clients are told about it. It never changes, and any thread may
// hold a reference to it.
#pragma once

#include <stdatomic.h>

#include "proto/messages.h"
#include "scene/scene.h"
#include "server/auth/secret.h"

// A scene's files are under this folder beside its document, so that no name can clash with it.
#define CATALOG_FILES "files/"
#define CATALOG_DOCUMENT "scene.json"
#define CATALOG_SOLVER "solver.wasm"
#define CATALOG_BAKED "baked.bin"

typedef struct served_scene {
    const char *name; // The catalog's copy, which outlasts the version.
    scene *scene;
    char *folder;         // "/scenes/NAME/" or "/scenes/KEY/NAME/", not percent-encoded.
    char *url;            // The path of the document, percent-encoded.
    char *document;       // JSON: what a renderer needs to draw the static scene.
    char *solver_version; // A hash of the WebAssembly module and the baked scene.
    char *layout;         // A hash of the geometry and of where its objects are put.
    proto_item *items;    // One for each object, complete but for `now`.
    proto_socket *sockets;
    proto_zone *zones;

    // The catalog's.
    atomic_size_t references;
    struct catalog_entry *entry;
    struct served_scene *next;
} served_scene;

// Takes over the scene, whether or not it succeeds. With a `key` that is not NULL or empty, its
// paths cannot be guessed.
served_scene *served_scene_create(scene *scene, const secret *key, failure *error);
void served_scene_free(served_scene *served);

static inline const served_scene *served_scene_retain(const served_scene *served) {
    atomic_fetch_add(&((served_scene *)served)->references, 1);
    return served;
}

// Frees nothing, so that a tick never pays for that: catalog_collect does. NULL is allowed.
static inline void served_scene_release(const served_scene *served) {
    if (served)
        atomic_fetch_sub(&((served_scene *)served)->references, 1);
}
