// Reads each mesh file once, counts what the placements will make of them, and only then builds.
#include "scene/import/import.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/annotations.h"
#include "scene/import/asset_list.h"
#include "scene/import/convert/convert.h"
#include "scene/import/extent.h"
#include "scene/import/gltf/gltf.h"
#include "scene/import/intern.h"
#include "scene/import/manifest.h"
#include "scene/import/model.h"
#include "scene/import/names.h"
#include "scene/import/obj/obj.h"
#include "scene/import/parts/beams.h"
#include "scene/import/parts/strays.h"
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
        part_traits traits = {.collider = (uint8_t)recipe->collider};
        built = model_append_with_objects(&shape, recipe->source, 0, &recipe->by, traits) &&
                model_keep_solid(&shape);
        if (shape.part_count > 0)
            recipe->collider = shape.parts[0].traits.collider;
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

#define IMPORT_MESH_FILE ".glb, .gltf, .obj, " CONVERT_EXTENSIONS " file"
#define LFS_POINTER "version https://git-lfs"

typedef struct {
    model contents;
    const char *url;
    size_t first_layer_node;
} mesh_file;

typedef struct {
    file_location file;
    bool bare; // The file is itself a mesh.
    import_options options;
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

bool import_is_mesh(const char *path) {
    return path_has_extension(path, ".glb") || path_has_extension(path, ".gltf") ||
           path_has_extension(path, ".obj") || convert_is_needed(path);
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

static bool list_layer_nodes(scene_description *description, mesh_file *mesh) {
    const list *own = &mesh->contents.annotations.layer_nodes;
    list *all = &description->layer_nodes;
    mesh->first_layer_node = all->count;
    if (own->count == 0)
        return true;
    if (!list_lengthen(all, all->count + own->count, own->size))
        return false;
    memcpy((source_layer_node *)all->items + mesh->first_layer_node, own->items,
           own->count * own->size);
    return true;
}

// Puts the GLB that `file` converts to in its place. The description keeps its bytes.
static bool convert_mesh(importer *importer, file_location *file) {
    if (file->table)
        return failure_set(importer->error, "%s: only a file on the disk is converted", file->path);
    embedded_file *glb = convert_file(file->path, importer->error);
    list *kept = &importer->description->converted;
    if (glb && !list_lengthen(kept, kept->count + 1, sizeof(void *))) {
        free(glb);
        return out_of_memory(importer);
    }
    if (glb) {
        ((void **)kept->items)[kept->count - 1] = glb;
        *file = (file_location){glb->path, glb};
    }
    return glb;
}

// `entry` is the entry of `world` that it is read for, or NULL for an object.
static bool read_mesh(importer *importer, const char *path, const placement *entry,
                      mesh_file *mesh) {
    if (!import_is_mesh(path))
        return failure_set(importer->error, "%s: a mesh must be a " IMPORT_MESH_FILE, path);
    file_location file = {path, importer->file.table};
    if (convert_is_needed(path) && !convert_mesh(importer, &file))
        return false;
    model_input input = {.file = {path, file.table},
                         .max_triangles = SCENE_MAX_TRIANGLES - importer->triangles,
                         .animation = entry ? entry->animation : ANIMATION_LOOP,
                         .scenery_of = entry ? importer->description : NULL};
    model *contents = &mesh->contents;
    bool read = read_contents(file, &input.contents, importer->error) &&
                (path_has_extension(path, ".obj") ? obj_read(&input, contents, importer->error)
                                                  : gltf_read(&input, contents, importer->error));
    byte_span_free(&input.contents);
    if (!read)
        return false;
    mesh->url = asset_list_add_mesh(&importer->files, file, contents);
    bool empty = model_count_with_objects(contents, 0) == 0;
    if (!mesh->url || (entry && !beams_make_passable(contents)) ||
        !list_layer_nodes(importer->description, mesh) ||
        (empty && !list_add_string(&contents->warnings, "it has no triangles")))
        return out_of_memory(importer);
    return add_warnings(importer, path, &contents->warnings);
}

// Finds the mesh that is written as `name`, reading it if it is new. What its objects are depends
// on the entry's `animation`, so it is read once for each. NULL on failure.
static const mesh_file *find_mesh(importer *importer, const char *name, const placement *entry) {
    char *path = importer->bare ? strdup(name) : path_beside(importer->file.path, name), *key;
    size_t index = SIZE_MAX;
    if (path && asprintf(&key, "%d%s", entry ? entry->animation : ANIMATION_LOOP, path) >= 0) {
        index = intern_index(importer->mesh_by_path, key, strlen(key));
        free(key);
    }
    bool found = index != SIZE_MAX || out_of_memory(importer);
    if (index == importer->mesh_count)
        found = read_mesh(importer, path, entry, &importer->meshes[importer->mesh_count++]);
    free(path);
    return found ? &importer->meshes[index] : NULL;
}

static bool count_triangles(importer *importer, size_t count) {
    importer->triangles += count;
    return importer->triangles <= SCENE_MAX_TRIANGLES ||
           failure_set(importer->error, TOO_MANY_TRIANGLES);
}

// Makes the placement allow for what its file states. A given `scale` or `up` replaces that.
static void apply_stated(placement *entry, stated_frame stated) {
    if (stated.unit > 0 && !entry->has_scale)
        entry->unit = stated.unit;
    for (int axis = 0; axis < 3 && stated.unit > 0; axis++)
        entry->scale[axis] = (entry->has_scale ? entry->scale[axis] : stated.unit) /
                             (stated.applied ? stated.unit : 1);
    if (!stated.z_up)
        return;
    if (!stated.applied || !entry->has_up || entry->z_up) {
        entry->z_up = !stated.applied && (entry->z_up || !entry->has_up);
        return;
    }
    // Its conversion stood it up, so it is laid down again: a quarter turn about X comes first.
    const double *q = entry->rotation, *scale = entry->scale;
    const double turned[4] = {M_SQRT1_2 * (q[0] + q[3]), M_SQRT1_2 * (q[1] + q[2]),
                              M_SQRT1_2 * (q[2] - q[1]), M_SQRT1_2 * (q[3] - q[0])};
    memcpy(entry->rotation, turned, sizeof turned);
    memcpy(entry->scale, (double[3]){scale[0], scale[2], scale[1]}, sizeof entry->scale);
}

static bool plan_placement(importer *importer, size_t index) {
    placement *entry = &importer->description->world[index];
    const mesh_file *mesh =
        find_mesh(importer, list_string(&importer->plan.world_files, index), entry);
    if (!mesh)
        return false;
    importer->placed[index].contents = &mesh->contents;
    apply_stated(entry, mesh->contents.stated);
    // A manifest may have the terrain in another file.
    importer->description->wants_ground =
        mesh->contents.stated.wants_ground && importer->bare && !entry->has_scale && !entry->has_up;
    importer->description->ground_height = mesh->contents.stated.ground_height;
    entry->url = mesh->url;
    entry->first_layer_node = mesh->first_layer_node;
    entry->layer_node_count = mesh->contents.annotations.layer_nodes.count;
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

static bool is_animated(const model *contents) {
    const list *objects = &contents->annotations.objects;
    for (size_t i = 0; i < objects->count; i++)
        if (annotated_object_at(objects, i)->motion)
            return true;
    return false;
}

static bool plan_object(importer *importer, size_t index) {
    const char *name = list_string(&importer->plan.object_files, index);
    const mesh_file *mesh = find_mesh(importer, name, NULL);
    if (!mesh)
        return false;
    if (model_count_with_objects(&mesh->contents, 0) == 0)
        return failure_set(importer->error, "%s has no triangles, and an object needs some", name);
    source_object *object = &importer->description->objects[index];
    if (is_animated(&mesh->contents) &&
        !list_add_string(
            &importer->plan.warnings,
            "objects[%zu]: it is one rigid object, so the animation in its file is not "
            "played; list the file under \"world\" for that",
            index))
        return out_of_memory(importer);
    apply_stated(&object->placement, mesh->contents.stated);
    object->placement.url = mesh->url;
    placement unposed = PLACEMENT_DEFAULT;
    unposed.z_up = object->placement.z_up;
    memcpy(unposed.scale, object->placement.scale, sizeof unposed.scale);
    return plan_mesh(importer, object,
                     (mesh_recipe){&mesh->contents, affine_of_placement(&unposed), COLLIDER_MESH});
}

static bool plan_annotated_object(importer *importer, source_object *object,
                                  const annotated_object *from) {
    size_t entry = object->node.entry;
    mesh_recipe recipe = {.source =
                              &importer->placed[entry].contents->annotations.shapes[from->shape],
                          .collider = importer->description->world[entry].collider};
    memcpy(recipe.by.rows, object->node.matrix, sizeof recipe.by.rows);
    return plan_mesh(importer, object, recipe);
}

// Counts the shapes of one placement's annotated objects, and those that have to stay scenery.
static bool plan_annotated_objects(importer *importer, size_t index) {
    const placed_file *file = &importer->placed[index];
    const placed_mark *marks = file->marks.items;
    for (size_t i = 0; i < file->marks.count && marks[i].kind == PLACED_OBJECT; i++)
        if (!plan_annotated_object(importer, &importer->description->objects[marks[i].index],
                                   annotations_object_of(&marks[i])))
            return false;
    return count_triangles(importer, model_count_with_objects(file->contents, file->tree_count) -
                                         file->contents->mesh.triangle_count);
}

static bool plan_annotations(importer *importer) {
    list *warnings = &importer->plan.warnings;
    bool planned = ((annotations_place(importer->description, importer->placed, warnings) &&
                     names_settle(importer->description, importer->placed, warnings)) ||
                    out_of_memory(importer)) &&
                   add_warnings(importer, importer->file.path, warnings);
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

static bool list_parts(scene_description *description, const model *world) {
    description->parts = calloc(world->part_count + 1, sizeof *description->parts);
    for (size_t i = 0; description->parts && i < world->part_count; i++) {
        const model_part *part = &world->parts[i];
        description->parts[description->part_count++] =
            (source_part){.first_triangle = part->first_triangle,
                          .triangle_count = part->triangle_count,
                          .collider = part->traits.collider,
                          .climb = part->traits.climb,
                          .see_through = part->opacity != OPACITY_OPAQUE,
                          .layer = part->traits.layer};
    }
    return description->parts;
}

static bool build(importer *importer) {
    scene_description *description = importer->description;
    model world = {0};
    bool built = true;
    for (size_t i = 0; i < description->world_count && built; i++) {
        progress_report("placing", i, description->world_count);
        const placement *entry = &description->world[i];
        affine whole = affine_of_placement(entry);
        part_traits traits = {(uint8_t)entry->collider, entry->climb, (uint8_t)entry->layer};
        built = model_append_with_objects(&world, importer->placed[i].contents,
                                          importer->placed[i].tree_count, &whole, traits);
    }
    list strays = {0};
    built = built && strays_remove(&world, &strays) &&
            add_warnings(importer, importer->file.path, &strays);
    list_free_strings(&strays);
    description->geometry = world.mesh;
    built = built && list_parts(description, &world);
    free(world.parts);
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
    import_options given = importer->options;
    placement *entry = &description->world[description->world_count++];
    *entry = PLACEMENT_DEFAULT;
    entry->has_up = given.up != UP_UNSET;
    entry->z_up = given.up == UP_Z;
    entry->has_scale = given.scale > 0;
    for (int axis = 0; axis < 3 && entry->has_scale; axis++)
        entry->scale[axis] = given.scale;
    description->bare = true;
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
                           "%s: a scene must be a " IMPORT_MESH_FILE ", or a .json manifest", path);
    read = read &&
           manifest_read(path, contents, &importer->plan, importer->description, importer->error);
    byte_span_free(&contents);
    return read;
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
    return import_scene_as(path, embedded, (import_options){0}, description, error);
}

bool import_scene_as(const char *path, const embedded_file *embedded, import_options options,
                     scene_description *description, failure *error) {
    *description = (scene_description){0};
    importer importer = {.file = {path, embedded},
                         .bare = import_is_mesh(path),
                         .options = options,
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
    for (size_t i = 0; importer.placed && i < description->world_count; i++)
        list_free(&importer.placed[i].marks);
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
