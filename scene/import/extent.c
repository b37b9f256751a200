#include "scene/import/extent.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    double min[3], max[3];
} extent;

#define IF_MILLIMETRES "if it is in millimetres, place it with \"scale\": 0.001 in a manifest"

#define EXTENT_EMPTY ((extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

// Returns false for a point that is too far out, or not a number after its transforms.
static bool include(extent *box, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(point[axis]) <= SCENE_MAX_COORDINATE))
            return false;
        if (point[axis] < box->min[axis])
            box->min[axis] = point[axis];
        if (point[axis] > box->max[axis])
            box->max[axis] = point[axis];
    }
    return true;
}

// Returns the first vertex that is too far out, or NULL.
static const double *measure(const source_mesh *mesh, extent *box) {
    *box = EXTENT_EMPTY;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!include(box, mesh->vertices[i]))
            return mesh->vertices[i];
    return NULL;
}

static double span_of(const extent *box) {
    return fmax(box->max[0] - box->min[0],
                fmax(box->max[1] - box->min[1], box->max[2] - box->min[2]));
}

double extent_span(const source_mesh *mesh) {
    extent box;
    return measure(mesh, &box) ? INFINITY : fmax(span_of(&box), 0);
}

static bool check_mesh(const char *path, const char *place, const source_mesh *mesh, extent *box,
                       failure *error) {
    const double *point = measure(mesh, box);
    return !point || failure_set(error,
                                 "%s: %s has a vertex at (%g, %g, %g), beyond the limit of %g m "
                                 "from the origin; " IF_MILLIMETRES,
                                 path, place, point[0], point[1], point[2], SCENE_MAX_COORDINATE);
}

static bool check_object(const char *path, size_t index, const source_mesh *mesh, failure *error) {
    char place[64];
    snprintf(place, sizeof place, "objects[%zu]: its mesh", index);
    extent box;
    return check_mesh(path, place, mesh, &box, error) &&
           (span_of(&box) <= SCENE_MAX_EXTENT ||
            failure_set(error, "%s: %s spans %.0f m, over the limit of %.0f m; " IF_MILLIMETRES,
                        path, place, span_of(&box), SCENE_MAX_EXTENT));
}

// With no static geometry, the first position stands for it.
static bool check_position(const char *path, const char *list_key, size_t index,
                           const double point[3], extent *world, failure *error) {
    if (world->min[0] > world->max[0])
        include(world, point);
    for (int axis = 0; axis < 3; axis++) {
        double gap = fmax(world->min[axis] - point[axis], point[axis] - world->max[axis]);
        if (gap > SCENE_MAX_EXTENT)
            return failure_set(error,
                               "%s: %s[%zu].position: it is %.0f m from the rest of the scene, "
                               "over the limit of %.0f m",
                               path, list_key, index, gap, SCENE_MAX_EXTENT);
    }
    return true;
}

bool extent_check(const char *path, const scene_description *description, failure *error) {
    extent world;
    bool fits = check_mesh(path, "the static geometry", &description->geometry, &world, error);
    bool checked[SCENE_MAX_OBJECTS] = {0}; // By mesh.
    for (size_t i = 0; i < description->object_count && fits; i++) {
        const source_object *object = &description->objects[i];
        fits = check_position(path, "objects", i, object->placement.position, &world, error);
        if (fits && !checked[object->mesh])
            fits = check_object(path, i, &description->object_meshes[object->mesh], error);
        checked[object->mesh] = true;
    }
    for (size_t i = 0; i < description->spawn_count && fits; i++)
        fits = check_position(path, "spawn", i, description->spawns[i].position, &world, error);
    for (size_t i = 0; i < description->socket_count && fits; i++)
        fits = check_position(path, "sockets", i, description->sockets[i].position, &world, error);
    for (size_t i = 0; i < description->zone_count && fits; i++)
        fits = check_position(path, "zones", i, description->zones[i].position, &world, error);
    return fits;
}
