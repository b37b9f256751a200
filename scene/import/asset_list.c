#include "scene/import/asset_list.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/failure.h"
#include "scene/import/mtl.h"
#include "scene/import/path.h"
#include "scene/import/sniff.h"
#include "scene/import/text.h"

// The listing of one mesh.
typedef struct {
    publisher *files;
    file_location mesh;
    json_t *seen; // The names dealt with, as keys.
    size_t left_out;
    failure first_left_out;
    bool out_of_memory;
} listing;

static const source_file *add_file(listing *list, const char *name, const char *path,
                                   file_kind kind) {
    scene_description *scene = list->files->description;
    source_file file = {.embedded = file_embedded((file_location){path, list->mesh.table}),
                        .kind = kind};
    if (!file.embedded)
        file.path = kind == FILE_MESH ? realpath(path, NULL) : strdup(path);
    if ((!file.embedded && !file.path) ||
        !array_reserve(&scene->files, &list->files->capacity, scene->file_count + 1, sizeof file) ||
        asprintf(&file.url, "%zu/%s", list->files->mesh_count, name) < 0) {
        free(file.path);
        list->out_of_memory = true;
        return NULL;
    }
    text_scrub(file.url, '_');
    scene->files[scene->file_count] = file;
    return &scene->files[scene->file_count++];
}

static void leave_out(listing *list, const char *name, const char *cause) {
    if (list->left_out++ == 0)
        failure_set(&list->first_left_out, "\"%.200s\" (%s)", name, cause);
}

static bool first_sight(listing *list, const char *name) {
    if (json_object_get(list->seen, name))
        return false;
    list->out_of_memory |= json_object_set_new_nocheck(list->seen, name, json_true()) != 0;
    return true;
}

// Finds the file that the mesh names as `name`, and makes that name tidy. The caller frees the
// path, which is NULL if the file is left out or has been dealt with.
static char *find_named(listing *list, char *name, file_kind kind) {
    char *path = NULL, *written = strdup(name);
    list->out_of_memory |= !written;
    if (written && first_sight(list, path_confine(name) ? name : written)) {
        const char *cause = file_find_inside(list->mesh, written, kind, &path);
        if (cause)
            leave_out(list, written, cause);
    }
    free(written);
    return path;
}

static void add_named(listing *list, char *name, file_kind kind) {
    char *path = find_named(list, name, kind);
    if (path)
        add_file(list, name, path, kind);
    free(path);
}

// No geometry was read from it, so only its name and its use speak for it.
static void add_other_buffer(listing *list, char *name, bool used) {
    char *path = find_named(list, name, FILE_BUFFER);
    if (!path)
        return;
    if (!used)
        leave_out(list, name, "nothing uses this buffer");
    else if (!sniff_is_named_as_buffer(path))
        leave_out(list, name, "a buffer with no geometry must have a name that ends in .bin");
    else
        add_file(list, name, path, FILE_BUFFER);
    free(path);
}

static void add_library(listing *list, char *name) {
    char *path = find_named(list, name, FILE_LIBRARY);
    if (!path)
        return;
    blob contents;
    string_list textures = {0};
    const char *cause = file_read((file_location){path, list->mesh.table}, &contents);
    if (!cause)
        cause = mtl_list_textures(path, contents, &textures);
    if (cause)
        leave_out(list, name, cause);
    else
        add_file(list, name, path, FILE_LIBRARY);
    for (size_t i = 0; i < textures.count && !cause; i++) {
        char *texture = path_beside(name, textures.items[i]);
        if (texture)
            add_named(list, texture, FILE_IMAGE);
        list->out_of_memory |= !texture;
        free(texture);
    }
    string_list_free(&textures);
    blob_free(&contents);
    free(path);
}

static bool warn(const listing *list, model *mesh) {
    if (list->left_out == 1)
        return string_list_add(&mesh->warnings, "it is drawn without %s",
                               list->first_left_out.message);
    return list->left_out == 0 ||
           string_list_add(&mesh->warnings, "it is drawn without %s and %zu more",
                           list->first_left_out.message, list->left_out - 1);
}

const char *publish_mesh(publisher *files, file_location file, model *mesh) {
    listing list = {.files = files, .mesh = file, .seen = json_object()};
    first_sight(&list, path_name(file.path));
    const source_file *itself = add_file(&list, path_name(file.path), file.path, FILE_MESH);
    const char *url = itself ? itself->url : NULL;
    for (size_t i = 0; i < mesh->geometry_buffers.count; i++)
        add_named(&list, mesh->geometry_buffers.items[i], FILE_BUFFER);
    for (size_t i = 0; i < mesh->other_buffers.count; i++)
        add_other_buffer(&list, mesh->other_buffers.items[i], true);
    for (size_t i = 0; i < mesh->unused_buffers.count; i++)
        add_other_buffer(&list, mesh->unused_buffers.items[i], false);
    for (size_t i = 0; i < mesh->images.count; i++)
        add_named(&list, mesh->images.items[i], FILE_IMAGE);
    for (size_t i = 0; i < mesh->libraries.count; i++)
        add_library(&list, mesh->libraries.items[i]);
    json_decref(list.seen);
    files->mesh_count++;
    return !list.out_of_memory && warn(&list, mesh) ? url : NULL;
}
