#include "server/http/static_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "server/recording/scene_archive.h"
#include "server/runtime/memory.h"

enum { ETAG_BYTES = 80 };

static const struct {
    const char *extension, *type;
} media_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".txt", "text/plain; charset=utf-8"},
    {".json", "application/json"},
    {".map", "application/json"},
    {".wasm", "application/wasm"},
    {".glb", "model/gltf-binary"},
    {".gltf", "model/gltf+json"},
    {".obj", "model/obj"},
    {".mtl", "model/mtl"},
    {".png", "image/png"},
    {".jpg", "image/jpeg"},
    {".jpeg", "image/jpeg"},
    {".webp", "image/webp"},
    {".avif", "image/avif"},
    {".gif", "image/gif"},
    {".bmp", "image/bmp"},
    {".ktx2", "image/ktx2"},
    {".svg", "image/svg+xml"},
    {".ico", "image/vnd.microsoft.icon"},
};

static const char *media_type(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof media_types / sizeof *media_types; i++)
        if (strcasecmp(extension, media_types[i].extension) == 0)
            return media_types[i].type;
    return "application/octet-stream";
}

static_files static_files_create(const embedded_file *web_client, const catalog *scenes,
                                 const char *data) {
    list hashes = LIST_OF(uint64_t);
    for (const embedded_file *file = web_client; file->path; file++)
        *(uint64_t *)memory_add(&hashes) = hash_bytes(file->bytes, file->size);
    return (static_files){web_client, hashes.items, scenes, data};
}

void static_files_free(static_files *files) {
    free(files->hashes);
    *files = (static_files){0};
}

// ---- Names

// What follows `name` in `path`, or NULL. libwebsockets turns a bare "+" in a path into a space, as
// if it were in a query.
static const char *after(const char *name, const char *path) {
    for (; *name && (*name == *path || (*name == '+' && *path == ' ')); name++)
        path++;
    return *name ? NULL : path;
}

// Whether `name` fits the path, and better than `best` does, which may be NULL.
static bool fits_better(const char *name, const char *path, const char *best) {
    const char *rest = after(name, path);
    return rest && !*rest && (!best || strcmp(name, path) == 0);
}

static const embedded_file *find_file(const embedded_file *table, const char *path) {
    const embedded_file *best = NULL;
    for (const embedded_file *file = table; file->path; file++)
        best = fits_better(file->path, path, best ? best->path : NULL) ? file : best;
    return best;
}

// ---- Answers. Each function that returns false has found no file.

static bool answer_memory(const embedded_file *file, http_response *response) {
    if (!file)
        return false;
    response->source = BODY_IN_MEMORY;
    response->memory = file->bytes;
    response->length = file->size;
    return true;
}

static bool answer_web_client(const static_files *files, const char *path, char etag[ETAG_BYTES],
                              http_response *response) {
    const embedded_file *file = find_file(files->web_client, path);
    if (file)
        snprintf(etag, ETAG_BYTES, "\"%016" PRIx64 "\"", files->hashes[file - files->web_client]);
    return answer_memory(file, response);
}

// A path under CATALOG_PATH.
typedef struct {
    const char *whole;
    char name[SCENE_MAX_NAME_BYTES + 1];
    scene_version version; // None for the current one.
    const char *file;
} scene_path;

static bool read_scene_path(const static_files *files, const char *path, scene_path *out) {
    const secret *key = files->scenes->options.key;
    const char *name = path + strlen(CATALOG_PATH) - 1;
    name = key && key->size ? strchr(name + 1, '/') : name;
    const char *rest = name ? strchr(++name, '/') : NULL;
    if (!rest || rest == name)
        return false;
    snprintf(out->name, sizeof out->name, "%.*s", (int)(rest - name), name);
    out->whole = path;
    out->version = scene_version_read(++rest);
    out->file = *out->version.text ? rest + SCENE_VERSION_DIGITS + 1 : rest;
    return out->file[-1] == '/';
}

// The folder has the key in it, if the server has one.
static bool is_in_folder(const static_files *files, const scene_path *path, const char *name) {
    char *folder = served_scene_folder(&files->scenes->options, name);
    bool inside = after(folder, path->whole);
    free(folder);
    return inside;
}

static const served_scene *acquire_scene(const catalog *scenes, const scene_path *path) {
    if (*path->version.text)
        return catalog_acquire_version(scenes, path->version.text);
    list names = catalog_names(scenes);
    const char *best = NULL;
    for (size_t i = 0; i < names.count; i++)
        if (fits_better(list_string(&names, i), path->name, best))
            best = list_string(&names, i);
    list_free(&names);
    return best ? catalog_acquire(scenes, best) : NULL;
}

static bool answer_served(const static_files *files, const served_scene *served,
                          const scene_path *path, char etag[ETAG_BYTES], http_response *response) {
    bool is_module = strcmp(path->file, CATALOG_SOLVER) == 0;
    if (!is_in_folder(files, path, served->name) ||
        !answer_memory(is_module ? embedded_solver : find_file(served->files, path->file),
                       response))
        return false;
    // Another build may make something else of the same upload.
    if (is_module || strcmp(path->file, CATALOG_BAKED) == 0)
        snprintf(etag, ETAG_BYTES, "\"%s\"", served->solver_version);
    else
        snprintf(etag, ETAG_BYTES, "\"%s%s\"", served->version,
                 after(CATALOG_FILES, path->file) ? "" : served->solver_version);
    response->scene = served_scene_retain(served);
    return true;
}

static bool answer_archived(const static_files *files, const scene_path *path,
                            char etag[ETAG_BYTES], http_response *response) {
    scene_archive archive;
    if (!files->data || !*path->version.text ||
        !scene_archive_open(files->data, path->version, &archive))
        return false;
    const archived_file *all = archive.files.items, *best = NULL;
    for (size_t i = 0; i < archive.files.count; i++)
        best = fits_better(all[i].path, path->file, best ? best->path : NULL) ? &all[i] : best;
    bool found = best && is_in_folder(files, path, archive.name);
    if (found) {
        response->source = BODY_ON_DISK;
        response->file = archive.descriptor;
        response->offset = best->offset;
        response->length = best->size;
        archive.descriptor = -1;
        snprintf(etag, ETAG_BYTES, "\"%s\"", path->version.text);
    }
    scene_archive_close(&archive);
    return found;
}

static bool answer_scene(const static_files *files, const char *whole, char etag[ETAG_BYTES],
                         http_response *response) {
    scene_path path;
    if (!read_scene_path(files, whole, &path))
        return false;
    const served_scene *served = acquire_scene(files->scenes, &path);
    bool found = served ? answer_served(files, served, &path, etag, response)
                        : answer_archived(files, &path, etag, response);
    served_scene_release(served);
    return found;
}

bool static_files_answer(const static_files *files, const char *path, const char *known_etags,
                         http_response *response) {
    char etag[ETAG_BYTES];
    path = strcmp(path, "/") == 0 ? "/index.html" : path;
    if (!(after(CATALOG_PATH, path)
              ? answer_scene(files, path, etag, response)
              : *path == '/' && answer_web_client(files, path + 1, etag, response)))
        return false;
    response->status = strstr(known_etags, etag) || strcmp(known_etags, "*") == 0 ? 304 : 200;
    response->content_type = media_type(path);
    http_add_header(response, "ETag: %s", etag);
    http_add_header(response, "Cache-Control: no-cache");
    return true;
}
