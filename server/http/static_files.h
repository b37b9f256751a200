// Every file that HTTP serves: the web client's, and those of each version of a scene.
//
// A request is only ever looked up in lists. Of its path, nothing but a version's hexadecimal
// digits reaches the file system.
#pragma once

#include "server/http/response.h"
#include "server/storage/scene_catalog.h"

typedef struct {
    const embedded_file *web_client;
    uint64_t *hashes; // Of each of its files.
    const catalog *scenes;
    const char *data; // The folder that has the versions which recordings keep, or NULL.
} static_files;

// All that it is given must outlive it.
static_files static_files_create(const embedded_file *web_client, const catalog *scenes,
                                 const char *data);
void static_files_free(static_files *files);

// Answers with the file, or with 304 if `known_etags` has its ETag. Returns false, and leaves the
// response alone, if there is no such file.
bool static_files_answer(const static_files *files, const char *path, const char *known_etags,
                         http_response *response);
