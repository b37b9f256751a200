#include "scene/import/asset_list.h"

#include <ctype.h>
#include <glob.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/failure.h"
#include "scene/import/file.h"
#include "scene/import/obj/mtl.h"
#include "scene/import/path.h"
#include "scene/import/text.h"

// The listing of one mesh.
typedef struct {
    asset_list *files;
    file_location mesh;
    json_t *seen; // The names dealt with, as keys.
    size_t left_out;
    failure first_left_out;
    bool out_of_memory;
} mesh_assets;

static const source_file *add_file(mesh_assets *assets, const char *name, const char *path,
                                   file_kind kind) {
    scene_description *description = assets->files->description;
    source_file file = {.embedded = file_embedded((file_location){path, assets->mesh.table}),
                        .kind = kind};
    if (!file.embedded)
        file.path = kind == FILE_MESH ? realpath(path, NULL) : strdup(path);
    // A page is told a mesh's URL, and finds the others by reading their names in the mesh.
    char *decoded =
        kind == FILE_MESH ? strdup(name) : text_replace_strays(name, strlen(name)).owned;
    bool added = decoded && (file.embedded || file.path) &&
                 list_reserve(&description->files, &assets->files->capacity,
                              description->file_count + 1, sizeof file) &&
                 asprintf(&file.url, "%zu/%s", assets->files->mesh_count, decoded) >= 0;
    free(decoded);
    if (!added) {
        free(file.path);
        assets->out_of_memory = true;
        return NULL;
    }
    text_sanitize(file.url, '_');
    description->files[description->file_count] = file;
    return &description->files[description->file_count++];
}

static void leave_out(mesh_assets *assets, const char *name, const char *cause) {
    if (assets->left_out++ > 0)
        return;
    char *decoded = text_replace_strays(name, strlen(name)).owned;
    assets->out_of_memory |= !decoded;
    if (decoded)
        failure_set(&assets->first_left_out, "\"%.200s\" (%s%s)", decoded, cause,
                    strcmp(decoded, name) == 0 ? "" : "; save the file that names it as UTF-8");
    free(decoded);
}

static bool note_if_new(mesh_assets *assets, const char *name) {
    if (json_object_get(assets->seen, name))
        return false;
    assets->out_of_memory |= json_object_set_new_nocheck(assets->seen, name, json_true()) != 0;
    return true;
}

// Windows and macOS ignore case, so what was made there may name "Wood.JPG" as "wood.jpg". Gives
// the path of the one file that `name` matches in that way, if it passes every check; or else NULL.
static char *find_in_any_case(file_location mesh, const char *name, file_kind kind) {
    size_t folder = basename(mesh.path) - mesh.path;
    byte_buffer pattern = {0};
    for (size_t i = 0; i < folder + strlen(name); i++) {
        unsigned char letter = i < folder ? mesh.path[i] : name[i - folder];
        if (i >= folder && isalpha(letter))
            buffer_append(&pattern,
                          (char[]){'[', (char)tolower(letter), (char)toupper(letter), ']'}, 4);
        else if (strchr("*?[\\", letter))
            buffer_append(&pattern, (unsigned char[]){'\\', letter}, 2);
        else
            buffer_append(&pattern, &letter, 1);
    }
    buffer_append(&pattern, "", 1);
    char *path = NULL;
    glob_t found = {0};
    if (!pattern.failed && glob((char *)pattern.bytes, 0, NULL, &found) == 0 &&
        found.gl_pathc == 1 && strlen(found.gl_pathv[0]) > folder)
        file_find_inside(mesh, found.gl_pathv[0] + folder, kind, &path);
    globfree(&found);
    buffer_free(&pattern);
    return path;
}

// Finds the file that the mesh names as `name`, and makes that name tidy. The caller frees the
// path, which is NULL if the file is left out or has been dealt with.
static char *find_named(mesh_assets *assets, char *name, file_kind kind) {
    char *path = NULL, *written = strdup(name);
    assets->out_of_memory |= !written;
    bool inside = path_confine(name);
    if (written && note_if_new(assets, inside ? name : written)) {
        const char *cause = file_find_inside(assets->mesh, written, kind, &path);
        if (cause && inside && kind != FILE_BUFFER && !assets->mesh.table)
            path = find_in_any_case(assets->mesh, name, kind);
        if (!path)
            leave_out(assets, written, cause);
    }
    free(written);
    return path;
}

static void add_named(mesh_assets *assets, char *name, file_kind kind) {
    char *path = find_named(assets, name, kind);
    if (path)
        add_file(assets, name, path, kind);
    free(path);
}

// No geometry was read from it, so only its name and its use speak for it.
static void add_other_buffer(mesh_assets *assets, char *name, bool used) {
    char *path = find_named(assets, name, FILE_BUFFER);
    if (!path)
        return;
    if (!used)
        leave_out(assets, name, "nothing uses this buffer");
    else if (!file_is_named_as_buffer(path))
        leave_out(assets, name, "a buffer with no geometry must have a name that ends in .bin");
    else
        add_file(assets, name, path, FILE_BUFFER);
    free(path);
}

// `written` is as the file `from` has it.
static void add_image(mesh_assets *assets, const char *from, const char *written) {
    char *name = path_beside(from, path_without_disk(written));
    if (name)
        add_named(assets, name, FILE_IMAGE);
    assets->out_of_memory |= !name;
    free(name);
}

static void add_library(mesh_assets *assets, char *name) {
    const char *kept = path_without_disk(name);
    memmove(name, kept, strlen(kept) + 1);
    char *path = find_named(assets, name, FILE_LIBRARY);
    if (!path)
        return;
    byte_span contents;
    list textures = {0};
    const char *cause = file_read((file_location){path, assets->mesh.table}, &contents);
    if (!cause)
        cause = mtl_list_textures(path, contents, &textures);
    if (cause)
        leave_out(assets, name, cause);
    else
        add_file(assets, name, path, FILE_LIBRARY);
    for (size_t i = 0; i < textures.count && !cause; i++)
        add_image(assets, name, list_string(&textures, i));
    list_free_strings(&textures);
    byte_span_free(&contents);
    free(path);
}

static bool warn(const mesh_assets *assets, model *mesh) {
    if (assets->left_out == 1)
        return list_add_string(&mesh->warnings, "it is drawn without %s",
                               assets->first_left_out.message);
    return assets->left_out == 0 ||
           list_add_string(&mesh->warnings, "it is drawn without %s and %zu more",
                           assets->first_left_out.message, assets->left_out - 1);
}

const char *asset_list_add_mesh(asset_list *files, file_location file, model *mesh) {
    mesh_assets assets = {.files = files, .mesh = file, .seen = json_object()};
    note_if_new(&assets, basename(file.path));
    const source_file *itself = add_file(&assets, basename(file.path), file.path, FILE_MESH);
    const char *url = itself ? itself->url : NULL;
    for (size_t i = 0; i < mesh->geometry_buffers.count; i++)
        add_named(&assets, list_string(&mesh->geometry_buffers, i), FILE_BUFFER);
    for (size_t i = 0; i < mesh->other_buffers.count; i++)
        add_other_buffer(&assets, list_string(&mesh->other_buffers, i), true);
    for (size_t i = 0; i < mesh->unused_buffers.count; i++)
        add_other_buffer(&assets, list_string(&mesh->unused_buffers, i), false);
    for (size_t i = 0; i < mesh->images.count; i++)
        add_image(&assets, "", list_string(&mesh->images, i));
    for (size_t i = 0; i < mesh->libraries.count; i++)
        add_library(&assets, list_string(&mesh->libraries, i));
    json_decref(assets.seen);
    files->mesh_count++;
    return !assets.out_of_memory && warn(&assets, mesh) ? url : NULL;
}
