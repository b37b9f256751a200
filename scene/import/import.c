// Reads each mesh file once, counts what the placements will make of them, and only then builds.
#include "scene/import/import.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/extent.h"
#include "scene/import/gltf/gltf.h"
#include "scene/import/manifest.h"
#include "scene/import/obj.h"
#include "scene/import/path.h"
#include "scene/import/publish.h"
#include "scene/import/text.h"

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
    publisher files;

    mesh_file *meshes;
    size_t mesh_count;
    size_t *world_meshes, *object_meshes; // For each placement and object, into `meshes`.
    json_t *mesh_by_path, *shape_by_key;  // Into `meshes`, and the description's object meshes.
    size_t triangles;                     // Of the placements and object meshes so far.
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
static bool add_warnings(importer *job, const char *path, const string_list *warnings) {
    scene_description *scene = job->description;
    for (size_t i = 0; i < warnings->count; i++) {
        if (scene->warning_count == MAX_WARNINGS)
            job->warnings_dropped++;
        else if (description_warn(scene, "%s: %s", path_name(path), warnings->items[i]))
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
    if (!mesh->url || (contents->mesh.triangle_count == 0 &&
                       !string_list_add(&contents->warnings, "it has no triangles")))
        return out_of_memory(job);
    return add_warnings(job, path, &contents->warnings);
}

// The number that `key` has in `map`, where a new key gets the next one. SIZE_MAX: out of memory.
static size_t number_key(json_t *map, const char *key) {
    json_t *known = json_object_get(map, key);
    if (known)
        return json_integer_value(known);
    size_t next = json_object_size(map);
    bool added = json_object_set_new_nocheck(map, key, json_integer((json_int_t)next)) == 0;
    return added ? next : SIZE_MAX;
}

// Finds the mesh that is written as `name`, reading it if it is new.
static bool find_mesh(importer *job, const char *name, size_t *index) {
    char *path = job->bare ? strdup(name) : path_beside(job->file.path, name);
    *index = path ? number_key(job->mesh_by_path, path) : SIZE_MAX;
    bool found = *index != SIZE_MAX || out_of_memory(job);
    if (*index == job->mesh_count)
        found = read_mesh(job, path, &job->meshes[job->mesh_count++]);
    free(path);
    return found;
}

static bool count_triangles(importer *job, const mesh_file *mesh) {
    job->triangles += mesh->contents.mesh.triangle_count;
    return job->triangles <= SCENE_MAX_TRIANGLES || failure_set(job->error, TOO_MANY_TRIANGLES);
}

static bool plan_placement(importer *job, size_t index) {
    if (!find_mesh(job, job->plan.world_files.items[index], &job->world_meshes[index]))
        return false;
    const mesh_file *mesh = &job->meshes[job->world_meshes[index]];
    job->description->world[index].url = mesh->url;
    return count_triangles(job, mesh);
}

static bool plan_object(importer *job, size_t index) {
    const char *name = job->plan.object_files.items[index];
    if (!find_mesh(job, name, &job->object_meshes[index]))
        return false;
    const mesh_file *mesh = &job->meshes[job->object_meshes[index]];
    if (mesh->contents.mesh.triangle_count == 0)
        return failure_set(job->error, "%s has no triangles, and an object needs some", name);
    source_object *object = &job->description->objects[index];
    placement *place = &object->place;
    place->url = mesh->url;
    char key[128];
    snprintf(key, sizeof key, "%zu %d %a %a %a", job->object_meshes[index], place->z_up,
             place->scale[0], place->scale[1], place->scale[2]);
    size_t shapes = json_object_size(job->shape_by_key);
    object->mesh = number_key(job->shape_by_key, key);
    if (object->mesh == SIZE_MAX)
        return out_of_memory(job);
    return object->mesh < shapes || count_triangles(job, mesh);
}

static bool read_meshes(importer *job) {
    const scene_description *scene = job->description;
    job->meshes = calloc(scene->world_count + scene->object_count + 1, sizeof *job->meshes);
    job->world_meshes = calloc(scene->world_count + 1, sizeof *job->world_meshes);
    job->object_meshes = calloc(scene->object_count + 1, sizeof *job->object_meshes);
    if (!job->meshes || !job->world_meshes || !job->object_meshes)
        return out_of_memory(job);
    for (size_t i = 0; i < scene->world_count; i++)
        if (!plan_placement(job, i))
            return blame_entry(job, "world", i);
    for (size_t i = 0; i < scene->object_count; i++)
        if (!plan_object(job, i))
            return blame_entry(job, "objects", i);
    return true;
}

static bool append_placed(model *target, const mesh_file *mesh, const placement *place) {
    transform upright = place->z_up ? TRANSFORM_Z_UP : TRANSFORM_IDENTITY;
    transform placed = transform_from_parts(place->position, place->rotation, place->scale);
    transform whole = transform_compose(&placed, &upright);
    return model_append(target, &mesh->contents, &whole);
}

static bool build_world(importer *job) {
    scene_description *scene = job->description;
    model world = {0};
    bool built = true;
    for (size_t i = 0; i < scene->world_count && built; i++) {
        size_t part = world.part_count;
        built = append_placed(&world, &job->meshes[job->world_meshes[i]], &scene->world[i]);
        for (; part < world.part_count; part++)
            world.parts[part].collider = job->plan.world_colliders[i];
    }
    scene->geometry = world.mesh;
    scene->parts = world.parts;
    scene->part_count = world.part_count;
    return built || out_of_memory(job);
}

static bool build_objects(importer *job) {
    scene_description *scene = job->description;
    scene->object_meshes = calloc(json_object_size(job->shape_by_key) + 1, sizeof(source_mesh));
    bool built = scene->object_meshes;
    for (size_t i = 0; i < scene->object_count && built; i++) {
        const source_object *object = &scene->objects[i];
        if (object->mesh < scene->object_mesh_count)
            continue;
        placement unposed = PLACEMENT_DEFAULT;
        unposed.z_up = object->place.z_up;
        memcpy(unposed.scale, object->place.scale, sizeof unposed.scale);
        model shape = {0};
        built = append_placed(&shape, &job->meshes[job->object_meshes[i]], &unposed);
        scene->object_meshes[scene->object_mesh_count++] = shape.mesh;
        free(shape.parts);
    }
    return built || out_of_memory(job);
}

// A mesh on its own is a manifest that places it once.
static bool plan_bare_mesh(importer *job) {
    scene_description *scene = job->description;
    scene->walk = walk_settings_default();
    scene->world = malloc(sizeof *scene->world);
    job->plan.world_colliders = malloc(sizeof *job->plan.world_colliders);
    if (!scene->world || !job->plan.world_colliders ||
        !string_list_add(&job->plan.world_files, "%s", job->file.path))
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
                    .mesh_by_path = json_object(),
                    .shape_by_key = json_object()};
    bool imported = (job.bare ? plan_bare_mesh(&job) : read_manifest(&job)) && read_meshes(&job) &&
                    build_world(&job) && build_objects(&job) && finish(&job);
    for (size_t i = 0; i < job.mesh_count; i++)
        model_free(&job.meshes[i].contents);
    free(job.meshes);
    free(job.world_meshes);
    free(job.object_meshes);
    json_decref(job.mesh_by_path);
    json_decref(job.shape_by_key);
    manifest_free(&job.plan);
    if (!imported) {
        description_free(description);
        text_scrub(error->message, '?');
    }
    return imported;
}
