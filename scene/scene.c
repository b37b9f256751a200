#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "collision/geometry/collision_world.h"
#include "scene/assembly.h"
#include "scene/bake/bake.h"
#include "scene/bake/models.h"
#include "scene/bake/sky.h"
#include "scene/bake/spawns.h"
#include "scene/convex/hull_tree.h"
#include "scene/import/affine.h"
#include "scene/import/extent.h"
#include "scene/import/import.h"
#include "scene/progress.h"
#include "scene/warnings.h"

_Static_assert((int)SCENE_MAX_OBJECTS <= (int)QUERY_SET_MAX_OBJECTS,
               "a query set can hold every object");

// The origin is a multiple of this, so a scene near zero keeps its coordinates exactly.
#define ORIGIN_GRAIN 256.0

// Within this of the origin, a float's steps are finer than an object's skin.
#define FINE_RANGE 4000.0

// `pose` is NULL for a mesh that is in the world already.
static void add_to_summary(const source_mesh *mesh, const placement *pose, scene_summary *summary) {
    affine to_world = pose ? affine_of_placement(pose) : AFFINE_IDENTITY;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double point[3];
        affine_point(&to_world, mesh->vertices[i], point);
        bool first = i == 0 && summary->triangles == 0;
        for (int axis = 0; axis < 3; axis++) {
            summary->min[axis] = first ? point[axis] : fmin(summary->min[axis], point[axis]);
            summary->max[axis] = first ? point[axis] : fmax(summary->max[axis], point[axis]);
        }
    }
    summary->triangles += mesh->triangle_count;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const double *a = mesh->vertices[mesh->triangles[i][0]];
        const double *b = mesh->vertices[mesh->triangles[i][1]];
        const double *c = mesh->vertices[mesh->triangles[i][2]];
        double square = 0;
        for (int x = 0; x < 3; x++) {
            int y = (x + 1) % 3;
            double cross = (b[x] - a[x]) * (c[y] - a[y]) - (b[y] - a[y]) * (c[x] - a[x]);
            square += cross * cross;
        }
        summary->area += sqrt(square) / 2;
    }
}

static void summarise(const scene_description *description, scene_summary *summary) {
    add_to_summary(&description->geometry, NULL, summary);
    for (size_t i = 0; i < description->object_count; i++) {
        const source_object *object = &description->objects[i];
        if (object->scenery)
            add_to_summary(&description->object_meshes[object->mesh], &object->placement, summary);
    }
}

// Where users will be along one axis: from the lowest spawn or object to the highest. With none, it
// is where the detail is.
static void find_activity(const scene_description *description, int axis, double range[2]) {
    const source_mesh *mesh = &description->geometry;
    range[0] = INFINITY;
    range[1] = -INFINITY;
    for (size_t i = 0; i < description->object_count + description->spawn_count; i++) {
        double at = i < description->object_count
                        ? description->objects[i].placement.position[axis]
                        : description->spawns[i - description->object_count].position[axis];
        range[0] = fmin(range[0], at);
        range[1] = fmax(range[1], at);
    }
    if (range[0] <= range[1])
        return;
    double sum = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        sum += mesh->vertices[i][axis];
    range[0] = range[1] = sum / fmax((double)mesh->vertex_count, 1);
}

// The middle of the scene, unless all that happens in it is far from there.
static void choose_origin(scene *scene) {
    const scene_summary *summary = &scene->summary;
    for (int axis = 0; axis < 3; axis++) {
        double middle = (summary->min[axis] + summary->max[axis]) / 2, range[2];
        find_activity(&scene->description, axis, range);
        bool is_far = range[0] > middle + FINE_RANGE || range[1] < middle - FINE_RANGE;
        if (is_far && summary->max[axis] - summary->min[axis] > 2 * FINE_RANGE)
            middle = fmin(fmax((range[0] + range[1]) / 2, summary->min[axis] + ORIGIN_GRAIN),
                          summary->max[axis] - ORIGIN_GRAIN);
        scene->origin[axis] = ORIGIN_GRAIN * round(middle / ORIGIN_GRAIN) + 0.0;
    }
}

static bool is_near(const scene *scene, const double position[3]) {
    bool near = true;
    for (int axis = 0; axis < 3; axis++)
        near &= fabs(position[axis] - scene->origin[axis]) <= SCENE_MAX_EXTENT;
    return near;
}

// Checks that the objects and spawns are with the scene, and finds the lowest thing in it.
static bool check_positions(const scene *scene, double *lowest, failure *error) {
    const scene_description *description = &scene->description;
    *lowest = scene->summary.min[1];
    for (size_t i = 0; i < description->object_count + description->spawn_count; i++) {
        bool object = i < description->object_count;
        size_t index = object ? i : i - description->object_count;
        const double *position = object ? description->objects[index].placement.position
                                        : description->spawns[index].position;
        if (!is_near(scene, position))
            return failure_set(
                error, "%s: %s[%zu].position: over %.0f km from the middle of the scene",
                description->name, object ? "objects" : "spawn", index, SCENE_MAX_EXTENT / 1000);
        *lowest = fmin(*lowest, position[1]);
    }
    return true;
}

static bool out_of_memory(const scene *scene, failure *error) {
    return failure_set(error, "%s: out of memory while baking", scene->description.name);
}

// The unit that a lone file is taken to be in, if it states one or has been given one; or 0.
static double unit_of(const scene_description *description) {
    static const double UNITS[] = {0.3048, 0.0254, 0.01, 0.001};
    const placement *entry = description->world;
    for (size_t i = 0; description->world_count == 1 && i < sizeof UNITS / sizeof *UNITS; i++)
        if (entry->has_scale && entry->scale[0] == UNITS[i])
            return UNITS[i];
    return description->world_count == 1 ? entry->unit : 0;
}

static bool guess_scene(scene *scene, region inner, double span) {
    const scene_description *description = &scene->description;
    guess_context context = {.inner = inner,
                             .unit = unit_of(description),
                             .most_scale = SCENE_MAX_EXTENT / span,
                             .was_stood_up = description->world_count && description->world->z_up};
    progress_report("checking units", 0, 1);
    return guess_units(scene->baked, &context, &scene->guess);
}

// A scene that is too wide is baked all the same, to tell which units it is in.
static bool bake(scene *scene, failure *error) {
    scene_description *description = &scene->description;
    scene_summary *summary = &scene->summary;
    summarise(description, summary);
    choose_origin(scene);
    double span = extent_span(&description->geometry), lowest = summary->min[1];
    bool fits = span <= SCENE_MAX_EXTENT;
    if ((fits && !check_positions(scene, &lowest, error)) || !assembly_resolve(description, error))
        return false;

    scene->baked = bake_block(description, scene->origin, (float)(lowest - scene->origin[1]));
    if (!scene->baked)
        return out_of_memory(scene, error);
    region whole = {baked_from_world(scene->baked, summary->min),
                    baked_from_world(scene->baked, summary->max)};
    region inner;
    if (!sky_find_inner(&description->geometry, scene->origin, whole, &inner) ||
        !guess_scene(scene, inner, span))
        return out_of_memory(scene, error);
    if (!fits)
        return warnings_refuse_span(description, span, scene->guess, error);
    bool done = warnings_add(description, scene->baked, scene->guess) &&
                spawns_bake(description, &scene->baked, whole, inner, &scene->start);
    description_drop_meshes(description);
    scene->hulls = done ? hull_trees_build(scene->baked) : NULL;
    return scene->hulls || out_of_memory(scene, error);
}

scene *scene_bake(scene_description *description, failure *error) {
    scene *scene = calloc(1, sizeof *scene);
    if (!scene) {
        failure_set(error, "%s: out of memory", description->name);
        description_free(description);
        return NULL;
    }
    scene->description = *description;
    *description = (scene_description){0};
    if (bake(scene, error))
        return scene;
    scene_free(scene);
    return NULL;
}

static bool import_as(const char *path, import_options options, scene_description *description,
                      failure *error) {
    struct stat status;
    bool on_disk = path && stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
    if (!path || (!on_disk && strcmp(path, SCENE_WORKSHOP) == 0))
        return import_scene(EMBEDDED_WORKSHOP_MANIFEST, embedded_workshop, description, error);
    if (!on_disk && strcmp(path, SCENE_PUMP_ROOM) == 0)
        return import_scene(EMBEDDED_PUMP_ROOM_MANIFEST, embedded_pump_room, description, error);
    return import_scene_as(path, NULL, options, description, error);
}

bool scene_import(const char *path, scene_description *description, failure *error) {
    return import_as(path, (import_options){0}, description, error);
}

scene *scene_load_as(const char *path, import_options options, failure *error) {
    scene_description description;
    return import_as(path, options, &description, error) ? scene_bake(&description, error) : NULL;
}

scene *scene_load(const char *path, failure *error) {
    return scene_load_as(path, (import_options){0}, error);
}

void scene_free(scene *scene) {
    if (!scene)
        return;
    description_free(&scene->description);
    free(scene->baked);
    free(scene->hulls);
    free(scene);
}

pose scene_pose(const scene *scene, const double position[3], const double rotation[4]) {
    return models_pose(scene->baked, position, rotation);
}

uint32_t scene_find_layer(const scene *scene, const char *name) {
    uint32_t layer = (uint32_t)scene->description.layers.count;
    while (layer && strcmp(scene_layer_name(scene, layer), name) != 0)
        layer--;
    return layer;
}

void scene_object_bounds(const scene *scene, uint32_t id, double min[3], double max[3]) {
    const object_shape *shape =
        baked_shape(scene->baked, (uint32_t)scene->description.objects[id - 1].mesh);
    const float centre[3] = {shape->centre.x, shape->centre.y, shape->centre.z};
    const float half[3] = {shape->half.x, shape->half.y, shape->half.z};
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = centre[axis] - half[axis];
        max[axis] = centre[axis] + half[axis];
    }
}
