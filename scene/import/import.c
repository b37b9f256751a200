// Reads each mesh file once, counts what the placements will make of them, and only then builds.
#include "scene/import/import.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/annotations.h"
#include "scene/import/asset_list.h"
#include "scene/import/extent.h"
#include "scene/import/gltf/gltf.h"
#include "scene/import/intern.h"
#include "scene/import/manifest.h"
#include "scene/import/model.h"
#include "scene/import/obj/obj.h"
#include "scene/import/path.h"
#include "scene/import/property.h"
#include "scene/import/text.h"
#include "scene/progress.h"

// ---- Object meshes
//
// The meshes of a scene's objects: planned one object at a time, and each different one built once.

typedef struct {
    const model *source;    // Borrowed until build_object_meshes.
    affine by;              // Into the object's frame. Its move must follow from the rest.
    collider_kind collider; // For parts that have none.
} mesh_recipe;

typedef struct {
    list recipes;
    json_t *by_key;
} recipe_set;

// Copies that are turned differently come out of affine_split equal only to within the single
// precision that they were saved in, so shapes are compared to one part in this many.
#define GRAIN 1e5

// The number of this shape, which is the count so far if it is new. SIZE_MAX when out of memory.
static size_t find_object_mesh(recipe_set *set, mesh_recipe recipe) {
    char key[256];
    snprintf(key, sizeof key, "%p %d", (const void *)recipe.source, recipe.collider);
    for (int i = 0; i < 3; i++) {
        double axis[3] = {recipe.by.rows[0][i], recipe.by.rows[1][i], recipe.by.rows[2][i]};
        double length = vector_normalize(axis, 3);
        size_t used = strlen(key);
        snprintf(key + used, sizeof key - used, " %.6g %ld %ld %ld", length,
                 lround(axis[0] * GRAIN), lround(axis[1] * GRAIN), lround(axis[2] * GRAIN));
    }
    size_t number = intern_index(set->by_key, key, strlen(key));
    return number != set->recipes.count || list_push(&set->recipes, &recipe) ? number : SIZE_MAX;
}

// Fills in the object meshes, and the colliders of objects that are nodes. False: out of memory.
static bool build_object_meshes(recipe_set *set, scene_description *description) {
    description->object_meshes = calloc(set->recipes.count + 1, sizeof(source_mesh));
    bool built = description->object_meshes;
    mesh_recipe *recipes = set->recipes.items;
    for (size_t i = 0; i < set->recipes.count && built; i++) {
        mesh_recipe *recipe = &recipes[i];
        model shape = {0};
        built =
            model_append_with_objects(&shape, recipe->source, 0, &recipe->by, recipe->collider) &&
            model_keep_solid(&shape);
        if (shape.part_count > 0)
            recipe->collider = shape.parts[0].collider;
        description->object_meshes[description->object_mesh_count++] = shape.mesh;
        free(shape.parts);
    }
    for (size_t i = 0; i < description->object_count; i++) {
        source_object *object = &description->objects[i];
        if (object->node.given)
            object->placement.collider = recipes[object->mesh].collider;
    }
    return built;
}

// ---- The scene

enum { MAX_WARNINGS = 100 };

#define LFS_POINTER "version https://git-lfs"

typedef struct {
    model contents;
    const char *url;
} mesh_file;

typedef struct {
    file_location file;
    bool bare; // The file is itself a mesh.
    scene_description *description;
    failure *error;
    manifest plan;
    asset_list files;

    mesh_file *meshes;
    size_t mesh_count;
    json_t *mesh_by_path; // Into `meshes`.
    placed_file *placed;  // For each entry of `world`.
    recipe_set object_meshes;
    size_t triangles; // Of the placements and object meshes so far.
    size_t warnings_dropped;
} importer;

static bool out_of_memory(importer *importer) {
    failure_set(importer->error, "%s: " OUT_OF_MEMORY, importer->file.path);
    return false;
}

// Puts the manifest entry in front of an error about its mesh.
static bool blame_entry(importer *importer, const char *list_key, size_t index) {
    failure cause = *importer->error;
    return !importer->bare && failure_set(importer->error, "%s: %s[%zu].mesh: %s",
                                          importer->file.path, list_key, index, cause.message);
}

// Warnings name files without their folders, so that they can be shown to anyone.
static bool add_warnings(importer *importer, const char *path, const list *warnings) {
    list *all = &importer->description->warnings;
    for (size_t i = 0; i < warnings->count; i++) {
        if (all->count == MAX_WARNINGS)
            importer->warnings_dropped++;
        else if (list_add_string(all, "%s: %s", basename(path), list_string(warnings, i)))
            text_sanitize(list_string(all, all->count - 1), '?');
        else
            return out_of_memory(importer);
    }
    return true;
}

static bool is_mesh(const char *path) {
    return path_has_extension(path, ".glb") || path_has_extension(path, ".gltf") ||
           path_has_extension(path, ".obj");
}

static bool read_contents(file_location file, byte_span *contents, failure *error) {
    const char *cause = file_read(file, contents);
    if (!cause && contents->size == 0)
        cause = "it is empty";
    else if (!cause && contents->size >= strlen(LFS_POINTER) &&
             memcmp(contents->bytes, LFS_POINTER, strlen(LFS_POINTER)) == 0)
        cause = "it is a Git LFS pointer, not the file itself; run \"git lfs pull\"";
    return !cause || failure_set(error, "%s: %s", file.path, cause);
}

static bool read_mesh(importer *importer, const char *path, mesh_file *mesh) {
    if (!is_mesh(path))
        return failure_set(importer->error, "%s: a mesh must be a .glb, .gltf or .obj file", path);
    model_input input = {.file = {path, importer->file.table},
                         .max_triangles = SCENE_MAX_TRIANGLES - importer->triangles};
    model *contents = &mesh->contents;
    bool read = read_contents(input.file, &input.contents, importer->error) &&
                (path_has_extension(path, ".obj") ? obj_read(&input, contents, importer->error)
                                                  : gltf_read(&input, contents, importer->error));
    byte_span_free(&input.contents);
    if (!read)
        return false;
    mesh->url = asset_list_add_mesh(&importer->files, input.file, contents);
    bool empty = model_count_with_objects(contents, 0) == 0;
    if (!mesh->url || (empty && !list_add_string(&contents->warnings, "it has no triangles")))
        return out_of_memory(importer);
    return add_warnings(importer, path, &contents->warnings);
}

// Finds the mesh that is written as `name`, reading it if it is new. NULL on failure.
static const mesh_file *find_mesh(importer *importer, const char *name) {
    char *path = importer->bare ? strdup(name) : path_beside(importer->file.path, name);
    size_t index = path ? intern_index(importer->mesh_by_path, path, strlen(path)) : SIZE_MAX;
    bool found = index != SIZE_MAX || out_of_memory(importer);
    if (index == importer->mesh_count)
        found = read_mesh(importer, path, &importer->meshes[importer->mesh_count++]);
    free(path);
    return found ? &importer->meshes[index] : NULL;
}

static bool count_triangles(importer *importer, size_t count) {
    importer->triangles += count;
    return importer->triangles <= SCENE_MAX_TRIANGLES ||
           failure_set(importer->error, TOO_MANY_TRIANGLES);
}

static bool plan_placement(importer *importer, size_t index) {
    const mesh_file *mesh = find_mesh(importer, list_string(&importer->plan.world_files, index));
    if (!mesh)
        return false;
    importer->placed[index].contents = &mesh->contents;
    importer->description->world[index].url = mesh->url;
    return count_triangles(importer, mesh->contents.mesh.triangle_count);
}

static bool plan_mesh(importer *importer, source_object *object, mesh_recipe recipe) {
    size_t known = importer->object_meshes.recipes.count;
    object->mesh = find_object_mesh(&importer->object_meshes, recipe);
    if (object->mesh == SIZE_MAX)
        return out_of_memory(importer);
    return object->mesh < known ||
           count_triangles(importer, model_count_with_objects(recipe.source, 0));
}

static bool plan_object(importer *importer, size_t index) {
    const char *name = list_string(&importer->plan.object_files, index);
    const mesh_file *mesh = find_mesh(importer, name);
    if (!mesh)
        return false;
    if (model_count_with_objects(&mesh->contents, 0) == 0)
        return failure_set(importer->error, "%s has no triangles, and an object needs some", name);
    source_object *object = &importer->description->objects[index];
    object->placement.url = mesh->url;
    placement unposed = PLACEMENT_DEFAULT;
    unposed.z_up = object->placement.z_up;
    memcpy(unposed.scale, object->placement.scale, sizeof unposed.scale);
    return plan_mesh(importer, object,
                     (mesh_recipe){&mesh->contents, affine_of_placement(&unposed), COLLIDER_MESH});
}

// Counts the shapes of one placement's annotated objects, and those that have to stay scenery.
static bool plan_annotated_objects(importer *importer, size_t index) {
    const placed_file *file = &importer->placed[index];
    const file_annotations *annotations = &file->contents->annotations;
    for (size_t i = 0; i < file->object_count; i++) {
        source_object *object = &importer->description->objects[file->first_object + i];
        mesh_recipe recipe = {
            .source = &annotations->shapes[annotation_at(&annotations->objects, i)->shape],
            .collider = importer->description->world[index].collider};
        memcpy(recipe.by.rows, object->node.matrix, sizeof recipe.by.rows);
        if (!plan_mesh(importer, object, recipe))
            return false;
    }
    return count_triangles(importer, model_count_with_objects(file->contents, file->object_count) -
                                         file->contents->mesh.triangle_count);
}

static bool plan_annotations(importer *importer) {
    list warnings = {0};
    bool planned = (annotations_place(importer->description, importer->placed, &warnings) ||
                    out_of_memory(importer)) &&
                   add_warnings(importer, importer->file.path, &warnings);
    list_free_strings(&warnings);
    for (size_t i = 0; i < importer->description->world_count && planned; i++)
        planned = plan_annotated_objects(importer, i) || blame_entry(importer, "world", i);
    return planned;
}

static bool read_meshes(importer *importer) {
    const scene_description *description = importer->description;
    importer->meshes =
        calloc(description->world_count + description->object_count + 1, sizeof *importer->meshes);
    importer->placed = calloc(description->world_count + 1, sizeof *importer->placed);
    if (!importer->meshes || !importer->placed)
        return out_of_memory(importer);
    for (size_t i = 0; i < description->world_count; i++)
        if (!plan_placement(importer, i))
            return blame_entry(importer, "world", i);
    for (size_t i = 0; i < description->object_count; i++)
        if (!plan_object(importer, i))
            return blame_entry(importer, "objects", i);
    return true;
}

static bool build(importer *importer) {
    scene_description *description = importer->description;
    model world = {0};
    bool built = true;
    for (size_t i = 0; i < description->world_count && built; i++) {
        progress_report("placing", i, description->world_count);
        affine whole = affine_of_placement(&description->world[i]);
        built = model_append_with_objects(&world, importer->placed[i].contents,
                                          importer->placed[i].object_count, &whole,
                                          description->world[i].collider);
    }
    description->geometry = world.mesh;
    description->parts = world.parts;
    description->part_count = world.part_count;
    return (built && build_object_meshes(&importer->object_meshes, description)) ||
           out_of_memory(importer);
}

// A mesh on its own is a manifest that places it once.
static bool plan_bare_mesh(importer *importer) {
    scene_description *description = importer->description;
    description->walk = property_walk((json_field){0});
    description->world = malloc(sizeof *description->world);
    if (!description->world ||
        !list_add_string(&importer->plan.world_files, "%s", importer->file.path))
        return out_of_memory(importer);
    description->world[description->world_count++] = PLACEMENT_DEFAULT;
    return true;
}

// A manifest may have any extension, so long as it opens like one.
static bool looks_like_manifest(const char *path, byte_span contents) {
    size_t head = contents.size < 16 ? contents.size : 16;
    return path_has_extension(path, ".json") || memchr(contents.bytes, '{', head);
}

static bool read_manifest(importer *importer) {
    const char *path = importer->file.path;
    byte_span contents;
    bool read = read_contents(importer->file, &contents, importer->error);
    if (read && !looks_like_manifest(path, contents))
        read = failure_set(importer->error,
                           "%s: a scene must be a .glb, .gltf or .obj file, or a .json manifest",
                           path);
    read = read &&
           manifest_read(path, contents, &importer->plan, importer->description, importer->error);
    byte_span_free(&contents);
    return read && add_warnings(importer, path, &importer->plan.warnings);
}

static bool finish(importer *importer) {
    scene_description *description = importer->description;
    const char *file = basename(importer->file.path);
    size_t length = strcspn(file, ".");
    description->name = length > 0 ? strndup(file, length) : strdup("scene");
    if (!description->name || (importer->warnings_dropped > 0 &&
                               !list_add_string(&description->warnings, "and %zu more warnings",
                                                importer->warnings_dropped)))
        return out_of_memory(importer);
    text_sanitize(description->name, '_');
    return extent_check(importer->file.path, description, importer->error);
}

bool import_scene(const char *path, const embedded_file *embedded, scene_description *description,
                  failure *error) {
    *description = (scene_description){0};
    importer importer = {.file = {path, embedded},
                         .bare = is_mesh(path),
                         .description = description,
                         .error = error,
                         .files = {.description = description},
                         .object_meshes = {LIST_OF(mesh_recipe), json_object()},
                         .mesh_by_path = json_object()};
    bool imported = (importer.bare ? plan_bare_mesh(&importer) : read_manifest(&importer)) &&
                    read_meshes(&importer) && plan_annotations(&importer) && build(&importer) &&
                    finish(&importer);
    for (size_t i = 0; i < importer.mesh_count; i++)
        model_free(&importer.meshes[i].contents);
    free(importer.meshes);
    free(importer.placed);
    json_decref(importer.mesh_by_path);
    list_free(&importer.object_meshes.recipes);
    json_decref(importer.object_meshes.by_key);
    manifest_free(&importer.plan);
    if (!imported) {
        description_free(description);
        text_sanitize(error->message, '?');
    }
    return imported;
}
