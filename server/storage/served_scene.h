// One version of a scene: its baked block, its parts, every file that a client fetches, and what
// clients are told about it. It never changes, and any thread may hold a reference to it.
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "base/byte_span.h"
#include "proto/messages.h"
#include "scene/scene.h"
#include "server/auth/secret.h"
#include "server/storage/gzipped_files.h"
#include "server/storage/served_parts.h"

#define CATALOG_PATH "/scenes/"

// A scene's files are under this folder beside its document, so that no name can clash with it.
#define CATALOG_FILES "files/"
#define CATALOG_DOCUMENT "scene.json"
#define CATALOG_SOLVER "solver.wasm"
#define CATALOG_BAKED "baked.bin" // The first part.
#define CATALOG_PARTS "parts/"    // Beside the versions' folders, since they share it.
#define CATALOG_PICTURE "picture.png"

enum { SCENE_VERSION_DIGITS = 32 };

// A hash of all that the version was made from, in hexadecimal. Empty for none.
typedef struct {
    char text[SCENE_VERSION_DIGITS + 1];
} scene_version;

// From the digits that `text` starts with; none if there are too few or too many.
scene_version scene_version_read(const char *text);

// It is known before the GLB is baked, and is the same for every build of the server.
scene_version scene_version_of_upload(const char *name, byte_span glb);

typedef struct served_scene {
    const char *name; // The catalog's copy, which outlasts the version.
    char version[SCENE_VERSION_DIGITS + 1];
    scene *scene;
    char *url;             // The path of the document, percent-encoded.
    const char *parts_url; // Of CATALOG_PARTS, relative to that.
    char *document;        // JSON: what a renderer needs to draw the static scene.
    char *solver_version;  // A hash of the WebAssembly module and the baked scene.
    char *layout;          // A hash of the geometry and of where its objects are put.
    proto_item *items;     // One for each object, complete but for `now`.
    proto_socket *sockets;
    proto_zone *zones;

    embedded_file *files; // A table of all in its folder but CATALOG_SOLVER and CATALOG_PARTS.
    gzipped_files gzipped;
    served_parts parts;
    bool uploaded;
    byte_span mapped; // The upload's GLB, or else the copy of the files on disk.
    byte_buffer picture;

    // The catalog's.
    atomic_size_t references;
    struct catalog_entry *entry;
    struct served_scene *next;
} served_scene;

// What all of a server's scenes are made with. Zero is allowed.
typedef struct {
    const secret *key;   // If set, and not empty, the scenes' paths cannot be guessed without it.
    key_files key_files; // No scene may name them.
    const char *scratch; // The folder for files_open_scratch.
} scene_options;

// Of a scene that was loaded from disk, or is built in. It takes over the scene, whether or not it
// succeeds.
served_scene *served_scene_create(scene *scene, const scene_options *options, failure *error);

// Of a scene whose one file is the GLB in the scratch file `glb`. It takes over the picture too.
served_scene *served_scene_create_uploaded(scene *scene, int glb, byte_buffer picture,
                                           const scene_options *options, failure *error);

void served_scene_free(served_scene *served);

// Logs that it is now served, and its warnings.
void served_scene_log(const served_scene *served);

// "/scenes/NAME/" or "/scenes/KEY/NAME/", not percent-encoded. It has the current version's files,
// and a folder named for each version. The caller frees it.
char *served_scene_folder(const scene_options *options, const char *name);

// The path of one version's file, percent-encoded. The caller frees it.
char *served_scene_url(const scene_options *options, const char *name, const char *version,
                       const char *file);

static inline const served_scene *served_scene_retain(const served_scene *served) {
    atomic_fetch_add(&((served_scene *)served)->references, 1);
    return served;
}

// Frees nothing, so that a tick never pays for that: catalog_collect does. NULL is allowed.
static inline void served_scene_release(const served_scene *served) {
    if (served)
        atomic_fetch_sub(&((served_scene *)served)->references, 1);
}
