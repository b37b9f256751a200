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
    const model *source;    // Borrowed until shapes_build.
    transform by;           // Into the object's frame. Its move must follow from the rest.
    collider_kind collider; // For parts that have none.
} shape_recipe;

// Zeroed is empty.
typedef struct {
    shape_recipe *recipes;
    size_t count, capacity;
    json_t *by_key;
} shapes;

// Copies that are turned differently come out of transform_split equal only to within the single
// precision that they were saved in, so shapes are compared to one part in this many.
#define GRAIN 1e5

// The number of this shape, which is `count` if it is new. SIZE_MAX when out of memory.
static size_t shapes_find(shapes *all, shape_recipe recipe) {
    char key[256];
    snprintf(key, sizeof key, "%p %d", (const void *)recipe.source, recipe.collider);
    for (int i = 0; i < 3; i++) {
        double axis[3] = {recipe.by.rows[0][i], recipe.by.rows[1][i], recipe.by.rows[2][i]};
        double length = transform_normalize(axis, 3);
        size_t used = strlen(key);
        snprintf(key + used, sizeof key - used, " %.6g %ld %ld %ld", length,
                 lround(axis[0] * GRAIN), lround(axis[1] * GRAIN), lround(axis[2] * GRAIN));
    }
    if (!all->by_key)
        all->by_key = json_object();
    if (!list_reserve(&all->recipes, &all->capacity, all->count + 1, sizeof recipe))
        return SIZE_MAX;
    size_t number = numbering_of(all->by_key, key, strlen(key));
    if (number == all->count)
        all->recipes[all->count++] = recipe;
    return number;
}

// Fills in the object meshes, and the colliders of objects that are nodes. False: out of memory.
static bool shapes_build(shapes *all, scene_description *description) {
    description->object_meshes = calloc(all->count + 1, sizeof(source_mesh));
    bool built = description->object_meshes;
    for (size_t i = 0; i < all->count && built; i++) {
        shape_recipe *recipe = &all->recipes[i];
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
            object->collider = all->recipes[object->mesh].collider;
    }
    return built;
}

static void shapes_free(shapes *all) {
    free(all->recipes);
    json_decref(all->by_key);
    *all = (shapes){0};
}

// ---- The scene

enum { MAX_WARNINGS = 100 };

#define LFS_POINTER "version https://git-lfs"

typedef struct {
    model contents;
    const char *url;
    bool empty;
} mesh_file;

typedef struct {
    file_location file;
    bool bare; // The file is itself a mesh.
    scene_description *description;
    failure *error;
    manifest plan;
    publisher files;

    mesh_file *meshes;
    size_t mesh_count;
    json_t *mesh_by_path; // Into `meshes`.
    placed_file *placed;  // For each entry of `world`.
    shapes object_shapes;
    size_t triangles; // Of the placements and object meshes so far.
    size_t warnings_dropped;
} importer;

static bool out_of_memory(importer *job) {
    failure_set(job->error, "%s: " OUT_OF_MEMORY, job->file.path);
    return false;
}

// Puts the manifest entry in front of an error about its mesh.
static bool blame_entry(importer *job, const char *list, size_t index) {
    failure cause = *job->error;
    return !job->bare && failure_set(job->error, "%s: %s[%zu].mesh: %s", job->file.path, list,
                                     index, cause.message);
}

// Warnings name files without their folders, so that they can be shown to anyone.
static bool add_warnings(importer *job, const char *path, const list *warnings) {
    scene_description *scene = job->description;
    for (size_t i = 0; i < warnings->count; i++) {
        if (scene->warning_count == MAX_WARNINGS)
            job->warnings_dropped++;
        else if (description_warn(scene, "%s: %s", path_name(path), list_string(warnings, i)))
            text_scrub(scene->warnings[scene->warning_count - 1], '?');
        else
            return out_of_memory(job);
    }
    return true;
}

static bool is_mesh(const char *path) {
    return path_has_extension(path, ".glb") || path_has_extension(path, ".gltf") ||
           path_has_extension(path, ".obj");
}

static bool read_contents(file_location file, blob *contents, failure *error) {
    const char *cause = file_read(file, contents);
    if (!cause && contents->size == 0)
        cause = "it is empty";
    else if (!cause && contents->size >= strlen(LFS_POINTER) &&
             memcmp(contents->bytes, LFS_POINTER, strlen(LFS_POINTER)) == 0)
        cause = "it is a Git LFS pointer, not the file itself; run \"git lfs pull\"";
    return !cause || failure_set(error, "%s: %s", file.path, cause);
}

static bool read_mesh(importer *job, const char *path, mesh_file *mesh) {
    if (!is_mesh(path))
        return failure_set(job->error, "%s: a mesh must be a .glb, .gltf or .obj file", path);
    model_input input = {.file = {path, job->file.table},
                         .max_triangles = SCENE_MAX_TRIANGLES - job->triangles};
    model *contents = &mesh->contents;
    bool read = read_contents(input.file, &input.contents, job->error) &&
                (path_has_extension(path, ".obj") ? obj_read(&input, contents, job->error)
                                                  : gltf_read(&input, contents, job->error));
    blob_free(&input.contents);
    if (!read)
        return false;
    mesh->url = publish_mesh(&job->files, input.file, contents);
    mesh->empty = model_count_with_objects(contents, 0) == 0;
    if (!mesh->url || (mesh->empty && !list_add_string(&contents->warnings, "it has no triangles")))
        return out_of_memory(job);
    return add_warnings(job, path, &contents->warnings);
}

// Finds the mesh that is written as `name`, reading it if it is new. NULL on failure.
static const mesh_file *find_mesh(importer *job, const char *name) {
    char *path = job->bare ? strdup(name) : path_beside(job->file.path, name);
    size_t index = path ? numbering_of(job->mesh_by_path, path, strlen(path)) : SIZE_MAX;
    bool found = index != SIZE_MAX || out_of_memory(job);
    if (index == job->mesh_count)
        found = read_mesh(job, path, &job->meshes[job->mesh_count++]);
    free(path);
    return found ? &job->meshes[index] : NULL;
}

static bool count_triangles(importer *job, size_t count) {
    job->triangles += count;
    return job->triangles <= SCENE_MAX_TRIANGLES || failure_set(job->error, TOO_MANY_TRIANGLES);
}

static bool plan_placement(importer *job, size_t index) {
    const mesh_file *mesh = find_mesh(job, list_string(&job->plan.world_files, index));
    if (!mesh)
        return false;
    job->placed[index].contents = &mesh->contents;
    job->description->world[index].url = mesh->url;
    return count_triangles(job, mesh->contents.mesh.triangle_count);
}

static bool plan_shape(importer *job, source_object *object, shape_recipe recipe) {
    size_t known = job->object_shapes.count;
    object->mesh = shapes_find(&job->object_shapes, recipe);
    if (object->mesh == SIZE_MAX)
        return out_of_memory(job);
    return object->mesh < known || count_triangles(job, model_count_with_objects(recipe.source, 0));
}

static bool plan_object(importer *job, size_t index) {
    const char *name = list_string(&job->plan.object_files, index);
    const mesh_file *mesh = find_mesh(job, name);
    if (!mesh)
        return false;
    if (mesh->empty)
        return failure_set(job->error, "%s has no triangles, and an object needs some", name);
    source_object *object = &job->description->objects[index];
    object->place.url = mesh->url;
    placement unposed = PLACEMENT_DEFAULT;
    unposed.z_up = object->place.z_up;
    memcpy(unposed.scale, object->place.scale, sizeof unposed.scale);
    return plan_shape(job, object,
                      (shape_recipe){&mesh->contents, transform_of(&unposed), COLLIDER_MESH});
}

// Counts the shapes of one placement's marked objects, and those that have to stay scenery.
static bool plan_marked_objects(importer *job, size_t index) {
    const placed_file *file = &job->placed[index];
    const markings *marked = file->contents->marked;
    for (size_t i = 0; i < file->object_count; i++) {
        source_object *object = &job->description->objects[file->first_object + i];
        shape_recipe recipe = {.source = &marked->shapes[marked->objects.items[i].shape],
                               .collider = job->plan.world_colliders[index]};
        memcpy(recipe.by.rows, object->node.matrix, sizeof recipe.by.rows);
        if (!plan_shape(job, object, recipe))
            return false;
    }
    return count_triangles(job, model_count_with_objects(file->contents, file->object_count) -
                                    file->contents->mesh.triangle_count);
}

static bool plan_marks(importer *job) {
    list warnings = {0};
    bool planned = (marks_place(job->description, job->placed, &warnings) || out_of_memory(job)) &&
                   add_warnings(job, job->file.path, &warnings);
    list_free_strings(&warnings);
    for (size_t i = 0; i < job->description->world_count && planned; i++)
        planned = plan_marked_objects(job, i) || blame_entry(job, "world", i);
    return planned;
}

static bool read_meshes(importer *job) {
    const scene_description *scene = job->description;
    job->meshes = calloc(scene->world_count + scene->object_count + 1, sizeof *job->meshes);
    job->placed = calloc(scene->world_count + 1, sizeof *job->placed);
    if (!job->meshes || !job->placed)
        return out_of_memory(job);
    for (size_t i = 0; i < scene->world_count; i++)
        if (!plan_placement(job, i))
            return blame_entry(job, "world", i);
    for (size_t i = 0; i < scene->object_count; i++)
        if (!plan_object(job, i))
            return blame_entry(job, "objects", i);
    return true;
}

static bool build(importer *job) {
    scene_description *scene = job->description;
    model world = {0};
    bool built = true;
    for (size_t i = 0; i < scene->world_count && built; i++) {
        progress_report("placing", i, scene->world_count);
        transform whole = transform_of(&scene->world[i]);
        built =
            model_append_with_objects(&world, job->placed[i].contents, job->placed[i].object_count,
                                      &whole, job->plan.world_colliders[i]);
    }
    scene->geometry = world.mesh;
    scene->parts = world.parts;
    scene->part_count = world.part_count;
    return (built && shapes_build(&job->object_shapes, scene)) || out_of_memory(job);
}

// A mesh on its own is a manifest that places it once.
static bool plan_bare_mesh(importer *job) {
    scene_description *scene = job->description;
    scene->walk = property_walk_unset();
    scene->world = malloc(sizeof *scene->world);
    job->plan.world_colliders = malloc(sizeof *job->plan.world_colliders);
    if (!scene->world || !job->plan.world_colliders ||
        !list_add_string(&job->plan.world_files, "%s", job->file.path))
        return out_of_memory(job);
    scene->world[scene->world_count++] = PLACEMENT_DEFAULT;
    *job->plan.world_colliders = COLLIDER_MESH;
    return true;
}

// A manifest may have any extension, so long as it opens like one.
static bool looks_like_manifest(const char *path, blob contents) {
    size_t head = contents.size < 16 ? contents.size : 16;
    return path_has_extension(path, ".json") || memchr(contents.bytes, '{', head);
}

static bool read_manifest(importer *job) {
    const char *path = job->file.path;
    blob contents;
    bool read = read_contents(job->file, &contents, job->error);
    if (read && !looks_like_manifest(path, contents))
        read = failure_set(job->error,
                           "%s: a scene must be a .glb, .gltf or .obj file, or a .json manifest",
                           path);
    read = read && manifest_read(path, contents, &job->plan, job->description, job->error);
    blob_free(&contents);
    return read && add_warnings(job, path, &job->plan.warnings);
}

static bool finish(importer *job) {
    scene_description *scene = job->description;
    const char *file = path_name(job->file.path);
    size_t length = strcspn(file, ".");
    scene->name = length > 0 ? strndup(file, length) : strdup("scene");
    if (!scene->name || (job->warnings_dropped > 0 &&
                         !description_warn(scene, "and %zu more warnings", job->warnings_dropped)))
        return out_of_memory(job);
    text_scrub(scene->name, '_');
    return extent_check(job->file.path, scene, job->error);
}

bool import_scene(const char *path, const embedded_file *embedded, scene_description *description,
                  failure *error) {
    *description = (scene_description){0};
    importer job = {.file = {path, embedded},
                    .bare = is_mesh(path),
                    .description = description,
                    .error = error,
                    .files = {.description = description},
                    .mesh_by_path = json_object()};
    bool imported = (job.bare ? plan_bare_mesh(&job) : read_manifest(&job)) && read_meshes(&job) &&
                    plan_marks(&job) && build(&job) && finish(&job);
    for (size_t i = 0; i < job.mesh_count; i++)
        model_free(&job.meshes[i].contents);
    free(job.meshes);
    free(job.placed);
    json_decref(job.mesh_by_path);
    shapes_free(&job.object_shapes);
    manifest_free(&job.plan);
    if (!imported) {
        description_free(description);
        text_scrub(error->message, '?');
    }
    return imported;
}
