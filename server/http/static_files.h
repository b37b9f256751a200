// Every file that HTTP serves: the web client, and each scene's document and files. Immutable.
//
// A request is only ever looked up in this list. No path from a client reaches the file system.
#pragma once

#include "server/storage/catalog.h"

enum { SITE_ETAG_BYTES = 48 };

typedef struct {
    char *path; // Of its URL, not percent-encoded.
    const char *type;
    bool of_scene;
    const char *disk_path; // If set, the rest is found when it is opened.
    file_kind kind;        // Of one on disk.
    const void *bytes;
    size_t size;
    char etag[SITE_ETAG_BYTES];
} site_file;

typedef struct {
    site_file *files; // Sorted by path.
    size_t count;
} site;

// The scenes and the web client's files must outlive it.
site site_create(const catalog *scenes, const embedded_file *web_client);
void site_free(site *served);

// NULL if there is no such file.
const site_file *site_find(const site *served, const char *path);
