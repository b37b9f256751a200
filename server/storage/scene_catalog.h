// The scenes that a server offers, and what clients are told about each. Immutable once filled.
#pragma once

#include "proto/messages.h"
#include "scene/scene.h"
#include "server/auth/secret.h"

// A scene's files are under this folder beside its document, so that no name can clash with it.
#define CATALOG_FILES "files/"
#define CATALOG_DOCUMENT "scene.json"
#define CATALOG_SOLVER "solver.wasm"
#define CATALOG_BAKED "baked.bin"

typedef struct {
    scene *scene;
    char *folder;         // "/scenes/NAME/" or "/scenes/KEY/NAME/", not percent-encoded.
    char *url;            // The path of the document, percent-encoded.
    char *document;       // JSON: what a renderer needs to draw the static scene.
    char *solver_version; // A hash of the WebAssembly module and the baked scene.
    char *layout;         // A hash of the geometry and of where its objects are put.
    proto_item *items;    // One for each object, complete but for `now`.
    proto_socket *sockets;
    proto_zone *zones;
} served_scene;

// Zero is an empty catalog.
typedef struct {
    const secret *key; // If set, and not empty, the scenes' paths cannot be guessed without it.
    served_scene *entries;
    size_t count;
} catalog;

// Takes over the scene, whether or not it succeeds. It fails if the name is taken.
bool catalog_add(catalog *scenes, scene *scene, failure *error);
void catalog_free(catalog *scenes);

// The scene with that name, the first one for "", or NULL.
const served_scene *catalog_find(const catalog *scenes, const char *name);
