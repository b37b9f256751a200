#include "server/http/static_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/hash.h"
#include "collision/geometry/baked.h"
#include "scene/import/file.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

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

// Takes over the file's path.
static void add(byte_buffer *list, static_file file) {
    file.type = media_type(file.path);
    if (!file.disk_path && !*file.etag)
        snprintf(file.etag, sizeof file.etag, "\"%016" PRIx64 "\"",
                 hash_bytes(file.bytes, file.size));
    memcpy(memory_extend(list, sizeof file), &file, sizeof file);
}

static void add_solver_file(byte_buffer *list, const served_scene *entry, const char *name,
                            const void *bytes, size_t size) {
    static_file file = {.path = memory_format("%s%s", entry->folder, name),
                        .of_scene = true,
                        .bytes = bytes,
                        .size = size};
    snprintf(file.etag, sizeof file.etag, "\"%s\"", entry->solver_version);
    add(list, file);
}

static void add_scene(byte_buffer *list, const served_scene *entry) {
    add(list, (static_file){.path = memory_format("%s" CATALOG_DOCUMENT, entry->folder),
                            .of_scene = true,
                            .bytes = entry->document,
                            .size = strlen(entry->document)});
    add_solver_file(list, entry, CATALOG_SOLVER, embedded_solver->bytes, embedded_solver->size);
    add_solver_file(list, entry, CATALOG_BAKED, entry->scene->baked, entry->scene->baked->size);
    const scene_description *description = &entry->scene->description;
    for (size_t i = 0; i < description->file_count; i++) {
        const source_file *file = &description->files[i];
        add(list,
            (static_file){.path = memory_format("%s" CATALOG_FILES "%s", entry->folder, file->url),
                          .of_scene = true,
                          .disk_path = file->path,
                          .kind = file->kind,
                          .bytes = file->path ? NULL : file->embedded->bytes,
                          .size = file->path ? 0 : file->embedded->size});
    }
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const static_file *)a)->path, ((const static_file *)b)->path);
}

static_files static_files_create(const catalog *scenes, const embedded_file *web_client,
                                 key_files keys) {
    byte_buffer list = {0};
    memory_extend(&list, 0); // qsort and bsearch take no NULL.
    for (const embedded_file *file = web_client; file->path; file++)
        add(&list, (static_file){.path = memory_format("/%s", file->path),
                                 .bytes = file->bytes,
                                 .size = file->size});
    for (const served_scene *served = scenes->versions; served; served = served->next)
        add_scene(&list, served);
    static_files files = {(static_file *)list.bytes, list.size / sizeof(static_file), keys};
    qsort(files.all, files.count, sizeof(static_file), compare_paths);
    return files;
}

void static_files_free(static_files *files) {
    for (size_t i = 0; i < files->count; i++)
        free(files->all[i].path);
    free(files->all);
    *files = (static_files){0};
}

// libwebsockets turns a bare "+" in a path into a space, as if it were in a query.
static bool matches_with_pluses(const char *name, const char *path) {
    for (; *name && (*name == *path || (*name == '+' && *path == ' ')); name++)
        path++;
    return *name == *path;
}

const static_file *static_files_find(const static_files *files, const char *path) {
    static_file key = {.path = (char *)(strcmp(path, "/") == 0 ? "/index.html" : path)};
    const static_file *found = bsearch(&key, files->all, files->count, sizeof key, compare_paths);
    for (size_t i = 0; !found && i < files->count && strchr(path, ' '); i++)
        if (matches_with_pluses(files->all[i].path, path))
            found = &files->all[i];
    return found;
}

// The folder may have changed since the scene was loaded, so the file is checked again.
static bool open_on_disk(const static_files *files, const static_file *file,
                         char etag[STATIC_FILES_ETAG_BYTES], http_response *response) {
    const char *cause = file_open_checked(file->disk_path, file->kind, &response->file);
    struct stat status = {0};
    if (!cause) {
        if (fstat(response->file, &status) != 0)
            cause = strerror(errno);
        else if (key_files_include(files->keys, &status))
            cause = "it is one of the server's keys";
        if (cause)
            close(response->file);
    }
    if (cause) {
        LOG(LOG_NOTICE, "file_unreadable", log_text("file", file->disk_path),
            log_text("message", cause));
        return false;
    }
    response->source = BODY_ON_DISK;
    response->length = status.st_size;
    snprintf(etag, STATIC_FILES_ETAG_BYTES, "\"%" PRIx64 "-%llx-%x\"", response->length,
             (unsigned long long)status.st_mtim.tv_sec, (unsigned)status.st_mtim.tv_nsec);
    return true;
}

void static_files_answer(const static_files *files, const static_file *file,
                         const char *known_etags, http_response *response) {
    char etag[STATIC_FILES_ETAG_BYTES];
    memcpy(etag, file->etag, sizeof etag);
    if (!file->disk_path) {
        response->source = BODY_IN_MEMORY;
        response->memory = file->bytes;
        response->length = file->size;
    } else if (!open_on_disk(files, file, etag, response)) {
        http_set_text(response, 404, "The scene names this file, but it cannot be read.\n");
        return;
    }
    response->status = strstr(known_etags, etag) || strcmp(known_etags, "*") == 0 ? 304 : 200;
    response->content_type = file->type;
    http_add_header(response, "ETag: %s", etag);
    http_add_header(response, "Cache-Control: no-cache");
}
