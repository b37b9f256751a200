// Every file that HTTP serves: the web client's, and those of each version of a scene.
//
// A request is only ever looked up in lists. Of its path, nothing but a version's hexadecimal
// digits reaches the file system.
#pragma once

#include "server/http/request.h"
#include "server/http/response.h"
#include "server/storage/scene_catalog.h"

typedef struct {
    uint64_t *hashes; // Of each of the web client's files.
    const catalog *scenes;
    const char *data; // The folder that has the versions which recordings keep, or NULL.
} static_files;

// All that it is given must outlive it.
static_files static_files_create(const catalog *scenes, const char *data);
void static_files_free(static_files *files);

// Answers with the file, gzipped if the client takes that; with the range of it that is asked for;
// or with 304. Returns false, and leaves the response alone, if there is no such file.
bool static_files_answer(const static_files *files, const http_request *request,
                         http_response *response);
