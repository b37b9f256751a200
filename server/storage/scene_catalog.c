#include "server/storage/scene_catalog.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/percent.h"
#include "collision/geometry/baked.h"
#include "server/runtime/memory.h"

enum { KEY_DIGITS = 32 };

// `prefix`, `path` percent-encoded but for its slashes, and `suffix`. The caller frees it.
static char *make_url(const char *prefix, const char *path, const char *suffix) {
    char *encoded = percent_encode(path, "/-._~");
    memory_require(encoded);
    char *url = memory_format("%s%s%s", prefix, encoded, suffix);
    free(encoded);
    return url;
}

static json_t *numbers_json(const double *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(numbers[i]));
    return list;
}

// A setting as its author wrote it: 0.2, and not 0.20000000298.
static double setting(float value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%g", value);
    return strtod(digits, NULL);
}

static json_t *walk_json(const walk_settings *walk) {
    return json_pack("{sf sf sf sf sf sf s{sf sf sf}}", "radius", setting(walk->radius), "step",
                     setting(walk->step), "slope", setting(walk->slope), "speed",
                     setting(walk->speed), "teleport", setting(walk->teleport), "reach",
                     setting(walk->reach), "bump", "width", setting(walk->bump_width), "length",
                     setting(walk->bump_length), "height", setting(walk->bump_height));
}

static json_t *placement_json(const placement *place) {
    char *mesh = make_url(CATALOG_FILES, place->url, "");
    json_t *entry =
        json_pack("{ss ss so so so}", "mesh", mesh, "up", place->z_up ? "z" : "y", "scale",
                  numbers_json(place->scale, 3), "position", numbers_json(place->position, 3),
                  "rotation", numbers_json(place->rotation, 4));
    free(mesh);
    return entry;
}

// Tells a renderer to leave a node out of the scenery, since it is drawn as an object.
static void omit_node(json_t *placements, const source_node *node) {
    json_t *entry = json_array_get(placements, node->entry);
    if (!json_object_get(entry, "omit"))
        json_object_set_new(entry, "omit", json_array());
    json_array_append_new(json_object_get(entry, "omit"), json_integer((json_int_t)node->index));
}

// Returns NULL if the name is not UTF-8.
static char *make_document(const scene *scene) {
    const scene_description *source = &scene->description;
    json_t *placements = json_array();
    for (size_t i = 0; i < source->world_count; i++)
        json_array_append_new(placements, placement_json(&source->world[i]));
    for (size_t i = 0; i < source->object_count; i++)
        if (source->objects[i].node.given)
            omit_node(placements, &source->objects[i].node);
    json_t *spawns = json_array();
    for (size_t i = 0; i < source->spawn_count; i++)
        json_array_append_new(spawns, json_pack("{so sf}", "position",
                                                numbers_json(source->spawns[i].position, 3), "yaw",
                                                source->spawns[i].yaw));
    json_t *document =
        json_pack("{si ss so so so so so}", "version", 1, "name", source->name, "world", placements,
                  "spawn", spawns, "walk", walk_json(&source->walk), "min",
                  numbers_json(scene->summary.min, 3), "max", numbers_json(scene->summary.max, 3));
    char *text = document ? json_dumps(document, JSON_COMPACT) : NULL;
    json_decref(document);
    return text;
}

static proto_joint make_joint(const source_joint *source) {
    if (source->type == JOINT_NONE)
        return (proto_joint){0};
    bool hinge = source->type == JOINT_HINGE;
    double unit = hinge ? M_PI / 180 : 1;
    proto_joint joint = {.type = hinge ? "hinge" : "slider",
                         .min = source->min * unit,
                         .max = source->max * unit,
                         .locked = source->locked};
    memcpy(joint.anchor, source->anchor, sizeof joint.anchor);
    memcpy(joint.axis, source->axis, sizeof joint.axis);
    return joint;
}

static void set_node(proto_item *item, const source_node *node) {
    item->has_node = true;
    item->node = (uint32_t)node->index;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            item->matrix[4 * column + row] = node->matrix[row][column];
    item->matrix[PROTO_MATRIX - 1] = 1;
}

static proto_item *make_items(const scene *scene) {
    const scene_description *source = &scene->description;
    proto_item *items = memory_zeroed(source->object_count, sizeof *items);
    for (uint32_t i = 0; i < source->object_count; i++) {
        const source_object *object = &source->objects[i];
        items[i] = (proto_item){.name = object->name,
                                .mesh = make_url(CATALOG_FILES, object->placement.url, ""),
                                .z_up = object->placement.z_up,
                                .joint = make_joint(&object->joint)};
        memcpy(items[i].scale, object->placement.scale, sizeof items[i].scale);
        if (object->node.given)
            set_node(&items[i], &object->node);
        scene_object_bounds(scene, i + 1, items[i].min, items[i].max);
    }
    return items;
}

static proto_socket *make_sockets(const scene_description *source) {
    proto_socket *sockets = memory_zeroed(source->socket_count, sizeof *sockets);
    for (size_t i = 0; i < source->socket_count; i++) {
        const source_socket *socket = &source->sockets[i];
        sockets[i] = (proto_socket){.name = socket->name,
                                    .radius = socket->radius,
                                    .accepts = (const char *const *)socket->accepts,
                                    .accept_count = socket->accept_count};
        memcpy(sockets[i].position, socket->position, sizeof socket->position);
    }
    return sockets;
}

static proto_zone *make_zones(const scene_description *source) {
    proto_zone *zones = memory_zeroed(source->zone_count, sizeof *zones);
    for (size_t i = 0; i < source->zone_count; i++) {
        const source_zone *zone = &source->zones[i];
        zones[i].name = zone->name;
        memcpy(zones[i].position, zone->position, sizeof zone->position);
        memcpy(zones[i].rotation, zone->rotation, sizeof zone->rotation);
        memcpy(zones[i].size, zone->size, sizeof zone->size);
    }
    return zones;
}

static char *make_layout(const scene_description *source, uint64_t hash) {
    for (size_t i = 0; i < source->object_count; i++) {
        const source_object *object = &source->objects[i];
        uint64_t parts[] = {
            hash,
            hash_bytes(object->name, strlen(object->name)),
            object->mesh,
            object->placement.collider,
            hash_bytes(object->placement.position, sizeof object->placement.position),
            hash_bytes(object->placement.rotation, sizeof object->placement.rotation)};
        hash = hash_bytes(parts, sizeof parts);
    }
    return memory_format("%016" PRIx64, hash);
}

// What comes before a scene's name in its paths. The caller frees it.
static char *make_prefix(const secret *key, const char *name) {
    if (!key || !key->size)
        return memory_format("/scenes/");
    char digits[KEY_DIGITS + 1];
    secret_to_hex(secret_derive(key, "files of", name), digits, KEY_DIGITS);
    return memory_format("/scenes/%s/", digits);
}

static char *checked_document(const catalog *scenes, const scene *scene, failure *error) {
    const char *name = scene->description.name;
    char *document = NULL;
    if (!*name)
        failure_set(error, "a scene's name is its file name up to the first dot, and this one is "
                           "empty: rename the file");
    else if (catalog_find(scenes, name))
        failure_set(error, "two scenes are named \"%s\" (the file name up to the first dot)", name);
    else if (document = make_document(scene), !document)
        failure_set(error, "the scene's name \"%s\" is not UTF-8: rename the file", name);
    return document;
}

bool catalog_add(catalog *scenes, scene *scene, failure *error) {
    char *document = checked_document(scenes, scene, error);
    if (!document) {
        scene_free(scene);
        return false;
    }
    const char *name = scene->description.name;
    served_scene *entries = reallocarray(scenes->entries, scenes->count + 1, sizeof *entries);
    memory_require(entries);
    scenes->entries = entries;
    char *prefix = make_prefix(scenes->key, name);
    uint64_t solver_hash = hash_bytes(embedded_solver->bytes, embedded_solver->size);
    uint64_t baked_hash = hash_bytes(scene->baked, scene->baked->size);
    entries[scenes->count++] = (served_scene){
        .scene = scene,
        .folder = memory_format("%s%s/", prefix, name),
        .url = make_url(prefix, name, "/" CATALOG_DOCUMENT),
        .document = document,
        .solver_version = memory_format("%016" PRIx64 "%016" PRIx64, solver_hash, baked_hash),
        .layout = make_layout(&scene->description, baked_hash),
        .items = make_items(scene),
        .sockets = make_sockets(&scene->description),
        .zones = make_zones(&scene->description)};
    free(prefix);
    return true;
}

void catalog_free(catalog *scenes) {
    for (size_t i = 0; i < scenes->count; i++) {
        served_scene *entry = &scenes->entries[i];
        for (size_t object = 0; object < entry->scene->description.object_count; object++)
            free((void *)entry->items[object].mesh);
        free(entry->items);
        free(entry->sockets);
        free(entry->zones);
        free(entry->solver_version);
        free(entry->layout);
        free(entry->document);
        free(entry->url);
        free(entry->folder);
        scene_free(entry->scene);
    }
    free(scenes->entries);
    *scenes = (catalog){0};
}

const served_scene *catalog_find(const catalog *scenes, const char *name) {
    for (size_t i = 0; i < scenes->count; i++)
        if (!*name || strcmp(name, scenes->entries[i].scene->description.name) == 0)
            return &scenes->entries[i];
    return NULL;
}
