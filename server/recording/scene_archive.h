// The versions of scenes that recordings were made on: DATA/scene-versions/VERSION.hfs, each with
// all of one version's files. docs/recording.md specifies them. Other servers may be using the
// folder too, and a file may hold any bytes at all.
#pragma once

#include "server/storage/scene_catalog.h"

// The key of a recording's header that has the version.
#define SCENE_ARCHIVE_KEY "scene_version"

// Writes the version's archive, unless it is there. A failure is logged.
void scene_archive_write(const char *data, const served_scene *served);

// Whether the version has its archive, or the others leave some of `most_bytes` for one.
bool scene_archive_has_space(const char *data, const served_scene *served, uint64_t most_bytes);

// Removes the archives that no recording needs. With `scenes`, it also writes those of its current
// versions that recordings need and lack. It reads the header of each recording, as far as need be.
void scene_archive_sweep(const char *data, const catalog *scenes);

// ---- Reading

typedef struct {
    const char *path;
    uint64_t offset, size;
} archived_file;

typedef struct {
    int descriptor;
    const char *name, *layout;
    list files; // Of archived_file.
    char *index;
} scene_archive;

// Returns false if there is none that is whole.
bool scene_archive_open(const char *data, scene_version version, scene_archive *archive);
void scene_archive_close(scene_archive *archive);

// For a recording that names no version: one of the scene with that layout, or none.
scene_version scene_archive_find(const char *data, const char *name, const char *layout);
