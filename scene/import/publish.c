#include "scene/import/publish.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/failure.h"
#include "scene/import/mtl.h"
#include "scene/import/path.h"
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

static const source_file *add_file(listing *list, const char *name, const char *path) {
    scene_description *scene = list->files->description;
    source_file file = {.embedded = file_embedded((file_location){path, list->mesh.table})};
    if (!file.embedded)
        file.path = strdup(path);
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

// Lists the file that the mesh names as `name`. Returns NULL if it is left out or already listed.
static const source_file *add_named(listing *list, const char *name) {
    char *relative = strdup(name), *path = NULL;
    if (!relative) {
        list->out_of_memory = true;
        return NULL;
    }
    const source_file *added = NULL;
    if (first_sight(list, path_confine(relative) ? relative : name)) {
        const char *cause = file_find_inside(list->mesh, name, &path);
        // A mesh from a stranger, saved in a home folder, must not get ".ssh/id_rsa" served.
        if (!cause && (*relative == '.' || strstr(relative, "/.")))
            cause = "hidden files are not served";
        if (cause)
            leave_out(list, name, cause);
        else
            added = add_file(list, relative, path);
    }
    free(relative);
    free(path);
    return added;
}

static void add_library(listing *list, const char *name) {
    const source_file *library = add_named(list, name);
    if (!library)
        return;
    // These strings stay where they are when the array of files grows.
    const char *relative = strchr(library->url, '/') + 1;
    const char *path = library->embedded ? library->embedded->path : library->path;
    blob contents;
    string_list textures = {0};
    const char *cause = file_read((file_location){path, list->mesh.table}, &contents);
    if (!cause)
        cause = mtl_list_textures(contents, &textures);
    if (cause)
        leave_out(list, name, cause);
    for (size_t i = 0; i < textures.count; i++) {
        char *texture = path_beside(relative, textures.items[i]);
        if (texture)
            add_named(list, texture);
        list->out_of_memory |= !texture;
        free(texture);
    }
    string_list_free(&textures);
    blob_free(&contents);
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
    const source_file *itself = add_file(&list, path_name(file.path), file.path);
    const char *url = itself ? itself->url : NULL;
    for (size_t i = 0; i < mesh->resources.count; i++)
        add_named(&list, mesh->resources.items[i]);
    for (size_t i = 0; i < mesh->libraries.count; i++)
        add_library(&list, mesh->libraries.items[i]);
    json_decref(list.seen);
    files->mesh_count++;
    return !list.out_of_memory && warn(&list, mesh) ? url : NULL;
}
