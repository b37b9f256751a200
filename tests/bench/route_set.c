#include "tests/bench/route_set.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "scene/import/import.h"
#include "tests/audit/paths.h"
#include "tests/support/random.h"

#define FOLDER "scenes/"

enum { MOST_SPOTS = 40000 }; // 400 square metres of floor.

static const char *file_of(const json_t *entry) {
    const char *file = json_string_value(json_object_get(entry, "file"));
    return file ? file : "";
}

json_t *route_set_entries(const char *data, const char *only, failure *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/MANIFEST.json", data);
    json_t *manifest = json_load_file(path, 0, NULL);
    const json_t *files = json_object_get(manifest, "files");
    json_t *entries = json_array();
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *entry = json_array_get(files, i);
        if (strncmp(file_of(entry), FOLDER, strlen(FOLDER)) == 0 && strstr(file_of(entry), only))
            json_array_append(entries, entry);
    }
    json_decref(manifest);
    if (json_array_size(entries) > 0)
        return entries;
    json_decref(entries);
    failure_set(error, "%s names no scene%s%s", path, *only ? " like " : "", only);
    return NULL;
}

bool route_set_import(const char *data, const json_t *entry, scene_description *description,
                      failure *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", data, file_of(entry));
    if (!import_scene(path, NULL, description, error))
        return false;
    double scale = json_number_value(json_object_get(entry, "scale_to_metres"));
    for (size_t i = 0; i < 3 * description->geometry.vertex_count; i++)
        description->geometry.vertices[i / 3][i % 3] *= scale;
    return true;
}

bool route_set_open(route_set *routes, const char *data, const json_t *entry, failure *error) {
    scene_description description;
    *routes = (route_set){0};
    if (!route_set_import(data, entry, &description, error) ||
        !audit_scene_open(&routes->audited, &description, error))
        return false;
    const char *name = file_of(entry) + strlen(FOLDER);
    snprintf(routes->name, sizeof routes->name, "%.*s", (int)strcspn(name, "."), name);
    double spawn[3];
    for (size_t axis = 0; axis < 3; axis++)
        spawn[axis] = json_number_value(json_array_get(json_object_get(entry, "spawn"), axis));
    list spots =
        paths_survey(&routes->audited, baked_from_world(routes->audited.baked, spawn), MOST_SPOTS);
    if (spots.count == 0) {
        route_set_close(routes);
        return failure_set(error, "%s: nobody can stand at its spawn", name);
    }
    random_source random = {1};
    for (int i = 0; i < ROUTE_SET_ROUTES; i++) {
        size_t from = random_bits(&random) % spots.count;
        routes->routes[i] = paths_route(&spots, from, random_bits(&random) % spots.count);
    }
    list_free(&spots);
    return true;
}

void route_set_close(route_set *routes) {
    for (int i = 0; i < ROUTE_SET_ROUTES; i++)
        list_free(&routes->routes[i]);
    audit_scene_close(&routes->audited);
}
