#include "scene/import/names.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/import/text.h"

enum { SUFFIX_BYTES = 8 };

// The first of STEM-number, STEM-(number + 1) and so on that is not taken; NULL when out of memory.
static char *find_free(const json_t *taken, const char *stem, json_int_t *number) {
    char *cut = text_cut(stem, SCENE_MAX_NAME_BYTES - SUFFIX_BYTES), *name = NULL;
    while (cut && (!name || json_object_get(taken, name))) {
        free(name);
        if (asprintf(&name, "%s-%lld", cut, (*number)++) < 0) {
            name = NULL;
            break;
        }
    }
    free(cut);
    return name;
}

// `taken` holds, for each name, the number to try next after it; 1 until its first owner is met.
static bool settle_one(json_t *taken, char **name, const char *kind, size_t index) {
    json_t *next = *name ? json_object_get(taken, *name) : NULL;
    json_int_t number = next ? json_integer_value(next) : (json_int_t)index + 1;
    if (next && number == 1)
        return json_integer_set(next, 2) == 0;
    char *unique = find_free(taken, *name ? *name : kind, &number);
    if (next)
        json_integer_set(next, number);
    free(*name);
    *name = unique;
    return unique && json_object_set_new_nocheck(taken, unique, json_integer(2)) == 0;
}

// `name_at` gives the place of each name. All are entered first, so that a made-up name never takes
// one that an author chose.
static bool settle(scene_description *scene, char **(*name_at)(scene_description *, size_t),
                   size_t count, const char *kind) {
    json_t *taken = json_object();
    bool settled = taken;
    for (size_t i = 0; i < count && settled; i++)
        if (*name_at(scene, i))
            settled = json_object_set_new_nocheck(taken, *name_at(scene, i), json_integer(1)) == 0;
    for (size_t i = 0; i < count && settled; i++)
        settled = settle_one(taken, name_at(scene, i), kind, i);
    json_decref(taken);
    return settled;
}

static char **object_name(scene_description *scene, size_t index) {
    return &scene->objects[index].name;
}

static char **socket_name(scene_description *scene, size_t index) {
    return &scene->sockets[index].name;
}

static char **zone_name(scene_description *scene, size_t index) {
    return &scene->zones[index].name;
}

bool names_settle_zones(scene_description *description) {
    return settle(description, zone_name, description->zone_count, "zone");
}

bool names_settle_objects(scene_description *description) {
    return settle(description, object_name, description->object_count, "object");
}

bool names_settle_sockets(scene_description *description) {
    return settle(description, socket_name, description->socket_count, "socket");
}
