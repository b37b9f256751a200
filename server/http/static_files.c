#include "server/http/static_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "server/http/byte_range.h"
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

static_files static_files_create(const catalog *scenes, const char *data) {
    list hashes = LIST_OF(uint64_t);
    for (const embedded_file *file = embedded_web; file->path; file++)
        *(uint64_t *)memory_add(&hashes) = hash_bytes(file->bytes, file->size);
    return (static_files){hashes.items, scenes, data};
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

// ---- Finding a file. Each function that returns false has found none.

// What the response, which has the whole file as it is, does not say of it.
typedef struct {
    char etag[ETAG_BYTES];
    const embedded_file *gzipped; // May be NULL.
    const served_part *part;      // If it is one, the response has only its length so far.
} found_file;

static bool answer_memory(const embedded_file *table, const embedded_file *gzipped,
                          const char *path, found_file *found, http_response *response) {
    const embedded_file *file = find_file(table, path);
    if (!file)
        return false;
    while (gzipped->path && strcmp(gzipped->path, file->path) != 0)
        gzipped++;
    found->gzipped = gzipped->path ? gzipped : NULL;
    response->source = BODY_IN_MEMORY;
    response->memory = file->bytes;
    response->length = file->size;
    return true;
}

static bool answer_web_client(const static_files *files, const char *path, found_file *found,
                              http_response *response) {
    const embedded_file *file = find_file(embedded_web, path);
    if (file)
        snprintf(found->etag, ETAG_BYTES, "\"%016" PRIx64 "\"", files->hashes[file - embedded_web]);
    return answer_memory(embedded_web, embedded_web_gzipped, path, found, response);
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
                          const scene_path *path, found_file *found, http_response *response) {
    bool is_module = strcmp(path->file, CATALOG_SOLVER) == 0;
    if (!is_in_folder(files, path, served->name) ||
        !answer_memory(is_module ? embedded_solver : served->files,
                       is_module ? embedded_solver_gzipped : served->gzipped.table, path->file,
                       found, response))
        return false;
    // Another build may make something else of the same upload.
    if (is_module || strcmp(path->file, CATALOG_BAKED) == 0)
        snprintf(found->etag, ETAG_BYTES, "\"%s\"", served->solver_version);
    else
        snprintf(found->etag, ETAG_BYTES, "\"%s%s\"", served->version,
                 after(CATALOG_FILES, path->file) ? "" : served->solver_version);
    response->scene = served_scene_retain(served);
    return true;
}

static bool answer_archived(const static_files *files, const scene_path *path, found_file *found,
                            http_response *response) {
    scene_archive archive;
    if (!files->data || !*path->version.text ||
        !scene_archive_open(files->data, path->version, &archive))
        return false;
    const archived_file *all = archive.files.items, *best = NULL;
    for (size_t i = 0; i < archive.files.count; i++)
        best = fits_better(all[i].path, path->file, best ? best->path : NULL) ? &all[i] : best;
    bool exists = best && is_in_folder(files, path, archive.name);
    if (exists) {
        response->source = BODY_ON_DISK;
        response->file = archive.descriptor;
        response->offset = best->offset;
        response->length = best->size;
        archive.descriptor = -1;
        snprintf(found->etag, ETAG_BYTES, "\"%s\"", path->version.text);
    }
    scene_archive_close(&archive);
    return exists;
}

static bool has_part(const served_scene *served, const void *context) {
    const scene_path *path = context;
    return fits_better(served->name, path->name, NULL) &&
           served_parts_find(&served->parts, after(CATALOG_PARTS, path->file));
}

// A part is named for its content, so any version of the scene that has it will do.
static bool answer_part(const static_files *files, const scene_path *path, found_file *found,
                        http_response *response) {
    const served_scene *served = catalog_acquire_where(files->scenes, has_part, path);
    if (!served || !is_in_folder(files, path, served->name)) {
        served_scene_release(served);
        return false;
    }
    found->part = served_parts_find(&served->parts, after(CATALOG_PARTS, path->file));
    found->gzipped = &found->part->gzipped;
    snprintf(found->etag, ETAG_BYTES, "\"%s\"", found->part->name);
    response->source = BODY_IN_MEMORY;
    response->length = found->part->size;
    response->scene = served;
    return true;
}

static bool answer_scene(const static_files *files, const char *whole, found_file *found,
                         http_response *response) {
    scene_path path;
    if (!read_scene_path(files, whole, &path))
        return false;
    if (after(CATALOG_PARTS, path.file))
        return answer_part(files, &path, found, response);
    const served_scene *served = acquire_scene(files->scenes, &path);
    bool exists = served ? answer_served(files, served, &path, found, response)
                         : answer_archived(files, &path, found, response);
    served_scene_release(served);
    return exists;
}

// ---- The form in which it is sent

static bool accepts_gzip(const char *encodings) {
    const char *rest = strcasestr(encodings, "gzip");
    if (!rest)
        return false;
    rest += strcspn(rest, ",=");
    return *rest != '=' || strtod(rest + 1, NULL) > 0;
}

// A range is always of the file as it is: a browser counts the bytes that it has unpacked.
static void send_range(byte_range range, http_response *response) {
    if (range.kind == RANGE_PART)
        http_add_header(response, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                        range.start, range.start + range.length - 1, response->length);
    else
        http_add_header(response, "Content-Range: bytes */%" PRIu64, response->length);
    response->status = range.kind == RANGE_PART ? 206 : 416;
    response->offset += range.start;
    response->length = range.length;
}

static void send_gzipped(const embedded_file *gzipped, http_response *response) {
    http_add_header(response, "Content-Encoding: gzip");
    http_add_header(response, "Uncompressed-Length: %" PRIu64, response->length);
    response->memory = gzipped->bytes;
    response->length = gzipped->size;
}

bool static_files_answer(const static_files *files, const http_request *request,
                         http_response *response) {
    found_file found = {0};
    const char *path = strcmp(request->path, "/") == 0 ? "/index.html" : request->path;
    if (!(after(CATALOG_PATH, path)
              ? answer_scene(files, path, &found, response)
              : *path == '/' && answer_web_client(files, path + 1, &found, response)))
        return false;
    char *const *headers = request->headers;
    const char *known = headers[HEADER_IF_NONE_MATCH], *begun = headers[HEADER_IF_RANGE];
    response->status = strstr(known, found.etag) || strcmp(known, "*") == 0 ? 304 : 200;
    bool may_resume = response->status == 200 && (!*begun || strcmp(begun, found.etag) == 0);
    byte_range range = byte_range_read(may_resume ? headers[HEADER_RANGE] : "", response->length);
    bool gzips =
        range.kind == RANGE_WHOLE && found.gzipped && accepts_gzip(headers[HEADER_ACCEPT_ENCODING]);
    if (found.part && !gzips) {
        served_part_unpack(found.part, &response->body);
        response->memory = response->body.bytes;
    }
    if (gzips)
        send_gzipped(found.gzipped, response);
    else if (range.kind != RANGE_WHOLE)
        send_range(range, response);
    response->content_type = media_type(path);
    // A weak one keeps a cache from joining a range to gzipped bytes.
    http_add_header(response, "ETag: %s%s", gzips ? "W/" : "", found.etag);
    http_add_header(response, "Accept-Ranges: bytes");
    if (found.gzipped)
        http_add_header(response, "Vary: Accept-Encoding");
    http_add_header(response, "Cache-Control: %s",
                    found.part ? "max-age=31536000, immutable" : "no-cache");
    return true;
}
