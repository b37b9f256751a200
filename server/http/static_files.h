// Every file that HTTP serves: the web client, and each scene's document and files. Immutable.
//
// A request is only ever looked up in this list. No path from a client reaches the file system.
#pragma once

#include "server/http/response.h"
#include "server/storage/scene_catalog.h"

enum { STATIC_FILES_ETAG_BYTES = 48 };

typedef struct {
    char *path; // Of its URL, not percent-encoded.
    const char *type;
    bool of_scene;
    const char *disk_path; // If set, the rest is found when it is opened.
    file_kind kind;        // Of one on disk.
    const void *bytes;
    size_t size;
    char etag[STATIC_FILES_ETAG_BYTES];
} static_file;

typedef struct {
    static_file *all; // Sorted by path.
    size_t count;
    key_files keys;
} static_files;

// The scenes and the web client's files must outlive it.
static_files static_files_create(const catalog *scenes, const embedded_file *web_client,
                                 key_files keys);
void static_files_free(static_files *files);

// NULL if there is no such file.
const static_file *static_files_find(const static_files *files, const char *path);

// Answers with the file, or with 304 if `known_etags` has its ETag, or with 404 if it cannot be
// read.
void static_files_answer(const static_files *files, const static_file *file,
                         const char *known_etags, http_response *response);
