#include "server/storage/served_scene.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/percent.h"
#include "scene/bake/fingerprint.h"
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
    return json_pack("{sf sf sf sf sf sf sf s{sf sf sf}}", "radius", setting(walk->radius), "step",
                     setting(walk->step), "slope", setting(walk->slope), "speed",
                     setting(walk->speed), "teleport", setting(walk->teleport), "reach",
                     setting(walk->reach), "strength", setting(walk->strength), "bump", "width",
                     setting(walk->bump_width), "length", setting(walk->bump_length), "height",
                     setting(walk->bump_height));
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

static json_t *with_layer(json_t *map, const scene *scene, uint32_t layer) {
    if (layer)
        json_object_set_new(map, "layer", json_string(scene_layer_name(scene, layer)));
    return map;
}

static json_t *scenery_json(const scene *scene, const placement *place) {
    json_t *entry = with_layer(placement_json(place), scene, place->layer);
    if (place->layer_node_count)
        json_object_set_new(entry, "nodes", json_array());
    const source_layer_node *all = scene->description.layer_nodes.items;
    for (size_t i = 0; i < place->layer_node_count; i++) {
        const source_layer_node *listed = &all[place->first_layer_node + i];
        json_array_append_new(
            json_object_get(entry, "nodes"),
            with_layer(json_pack("{sI}", "node", (json_int_t)listed->node), scene, listed->layer));
    }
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
        json_array_append_new(placements, scenery_json(scene, &source->world[i]));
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
    static const char *const TYPES[] = {
        [JOINT_HINGE] = "hinge", [JOINT_SLIDER] = "slider", [JOINT_SCREW] = "screw"};
    if (source->type == JOINT_NONE || source->type == JOINT_ANIMATION)
        return (proto_joint){0};
    double unit = source->type == JOINT_SLIDER ? 1 : M_PI / 180;
    proto_joint joint = {.type = TYPES[source->type],
                         .min = source->min * unit,
                         .max = source->max * unit,
                         .locked = source->locked,
                         .comes_out = source->comes_out,
                         .has_spring = source->has_spring,
                         .spring = source->spring * unit,
                         .speed = source->speed * unit,
                         .pitch = source->pitch,
                         .tools = source->tools.items,
                         .tool_count = source->tools.count,
                         .labels = {source->labels[0], source->labels[1]}};
    memcpy(joint.anchor, source->anchor, sizeof joint.anchor);
    memcpy(joint.axis, source->axis, sizeof joint.axis);
    return joint;
}

static proto_animation make_animation(const source_joint *source) {
    if (source->type != JOINT_ANIMATION)
        return (proto_animation){0};
    const source_keyframe *keyframes = source->keyframes.items;
    return (proto_animation){true, source->loops, keyframes[source->keyframes.count - 1].time};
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
                                .joint = make_joint(&object->joint),
                                .animation = make_animation(&object->joint),
                                .parent = object->parent.id,
                                .mass = object->mass,
                                .tool = object->tool,
                                .ratchet = object->ratchet,
                                .climb = object->climb,
                                .has_mate = object->mate.given};
        memcpy(items[i].mate, object->mate.position, sizeof object->mate.position);
        memcpy(items[i].mate + 3, object->mate.rotation, sizeof object->mate.rotation);
        memcpy(items[i].scale, object->placement.scale, sizeof items[i].scale);
        if (object->node.given)
            set_node(&items[i], &object->node);
        scene_object_bounds(scene, i + 1, items[i].min, items[i].max);
    }
    return items;
}

static proto_parent make_parent(const scene *scene, object_id id, const double position[3],
                                const double rotation[4]) {
    if (!id)
        return (proto_parent){0};
    const placement *parent = &scene->description.objects[id - 1].placement;
    quat back = quat_inverse(scene_pose(scene, parent->position, parent->rotation).rotation);
    vec3 at = quat_rotate(back, (vec3){(float)(position[0] - parent->position[0]),
                                       (float)(position[1] - parent->position[1]),
                                       (float)(position[2] - parent->position[2])});
    quat turn = quat_mul(back, scene_pose(scene, position, rotation).rotation);
    return (proto_parent){id,
                          {at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w},
                          scene->description.objects[id - 1].name};
}

static proto_socket *make_sockets(const scene *scene) {
    const scene_description *source = &scene->description;
    proto_socket *sockets = memory_zeroed(source->socket_count, sizeof *sockets);
    for (size_t i = 0; i < source->socket_count; i++) {
        const source_socket *socket = &source->sockets[i];
        sockets[i] = (proto_socket){
            .name = socket->name,
            .radius = socket->radius,
            .accepts = (const char *const *)socket->accepts,
            .accept_count = socket->accept_count,
            .parent = make_parent(scene, socket->parent.id, socket->position, socket->rotation),
            .thread = socket->thread != 0};
        memcpy(sockets[i].position, socket->position, sizeof socket->position);
        for (int part = 0; part < 4; part++)
            sockets[i].has_rotation |= (sockets[i].rotation[part] = socket->rotation[part]) != 0;
    }
    for (size_t i = 0; i < source->object_count; i++) {
        uint32_t own = source->objects[i].socket;
        if (own && !sockets[own - 1].thread)
            sockets[own - 1].part = true;
    }
    return sockets;
}

static proto_zone *make_zones(const scene *scene) {
    const scene_description *source = &scene->description;
    proto_zone *zones = memory_zeroed(source->zone_count, sizeof *zones);
    for (size_t i = 0; i < source->zone_count; i++) {
        const source_zone *zone = &source->zones[i];
        zones[i].name = zone->name;
        zones[i].parent = make_parent(scene, zone->parent.id, zone->position, zone->rotation);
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
        if (object->parent.id)
            hash = hash_end(hash_add(hash, &object->parent.id, sizeof object->parent.id));
    }
    for (uint32_t layer = 0; layer < source->layers.count; layer++) {
        const char *name = ((char **)source->layers.items)[layer];
        hash = hash_bytes((uint64_t[]){hash, hash_bytes(name, strlen(name))}, sizeof(uint64_t[2]));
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

static char *checked_document(const scene *scene, failure *error) {
    const char *name = scene->description.name;
    char *document = NULL;
    if (!*name)
        failure_set(error, "a scene's name is its file name up to the first dot, and this one is "
                           "empty: rename the file");
    else if (document = make_document(scene), !document)
        failure_set(error, "the scene's name \"%s\" is not UTF-8: rename the file", name);
    return document;
}

served_scene *served_scene_create(scene *scene, const secret *key, failure *error) {
    char *document = checked_document(scene, error);
    if (!document) {
        scene_free(scene);
        return NULL;
    }
    const char *name = scene->description.name;
    char *prefix = make_prefix(key, name);
    uint64_t solver_hash = hash_bytes(embedded_solver->bytes, embedded_solver->size);
    scene_fingerprint hashes = fingerprint_take(scene->baked);
    served_scene *served = memory_zeroed(1, sizeof *served);
    *served = (served_scene){
        .scene = scene,
        .folder = memory_format("%s%s/", prefix, name),
        .url = make_url(prefix, name, "/" CATALOG_DOCUMENT),
        .document = document,
        .solver_version = memory_format("%016" PRIx64 "%016" PRIx64, solver_hash, hashes.whole),
        .layout = make_layout(&scene->description, hashes.geometry),
        .items = make_items(scene),
        .sockets = make_sockets(scene),
        .zones = make_zones(scene)};
    free(prefix);
    return served;
}

void served_scene_free(served_scene *served) {
    for (size_t object = 0; object < served->scene->description.object_count; object++)
        free((void *)served->items[object].mesh);
    free(served->items);
    free(served->sockets);
    free(served->zones);
    free(served->solver_version);
    free(served->layout);
    free(served->document);
    free(served->url);
    free(served->folder);
    scene_free(served->scene);
    free(served);
}
