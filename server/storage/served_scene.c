#include "server/storage/served_scene.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/percent.h"
#include "scene/bake/fingerprint.h"
#include "server/runtime/files.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/scene_picture.h"
#include "server/storage/scene_snapshot.h"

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

// What is in several layers has one as `layer`, and the others as `also`.
static json_t *with_layer(json_t *map, const scene *scene, uint32_t number) {
    uint64_t set = description_layers_of(&scene->description, number);
    if (set & (set - 1))
        json_object_set_new(map, "also", json_array());
    for (uint64_t left = set; left; left &= left - 1) {
        json_t *name = json_string(scene_layer_name(scene, 1 + __builtin_ctzll(left)));
        if (left == set)
            json_object_set_new(map, "layer", name);
        else
            json_array_append_new(json_object_get(map, "also"), name);
    }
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
    const supplied_ground *ground = &scene->start.ground;
    if (ground->size[0] > 0)
        json_object_set_new(document, "ground",
                            json_pack("{so so}", "position", numbers_json(ground->position, 3),
                                      "size", numbers_json(ground->size, 2)));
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

// ---- Paths

char *served_scene_folder(const scene_options *options, const char *name) {
    if (!options->key || !options->key->size)
        return memory_format(CATALOG_PATH "%s/", name);
    char digits[KEY_DIGITS + 1];
    secret_to_hex(secret_derive(options->key, "files of", name), digits, KEY_DIGITS);
    return memory_format(CATALOG_PATH "%s/%s/", digits, name);
}

char *served_scene_url(const scene_options *options, const char *name, const char *version,
                       const char *file) {
    char *folder = served_scene_folder(options, name);
    char *rest = memory_format("%s%s%s", version, *version ? "/" : "", file);
    char *url = make_url("", folder, rest);
    free(rest);
    free(folder);
    return url;
}

// ---- Versions

scene_version scene_version_read(const char *text) {
    scene_version version = {""};
    if (strspn(text, "0123456789abcdef") == SCENE_VERSION_DIGITS)
        memcpy(version.text, text, SCENE_VERSION_DIGITS);
    return version;
}

static void digest_add(EVP_MD_CTX *digest, const void *bytes, uint64_t size) {
    memory_require(EVP_DigestUpdate(digest, &size, sizeof size) &&
                   EVP_DigestUpdate(digest, bytes, size));
}

static EVP_MD_CTX *digest_begin(const char *name) {
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    memory_require(digest && EVP_DigestInit_ex(digest, EVP_sha256(), NULL));
    digest_add(digest, name, strlen(name));
    return digest;
}

static scene_version digest_end(EVP_MD_CTX *digest) {
    secret_digest sum;
    memory_require(EVP_DigestFinal_ex(digest, sum.bytes, NULL));
    EVP_MD_CTX_free(digest);
    scene_version version;
    secret_to_hex(sum, version.text, SCENE_VERSION_DIGITS);
    return version;
}

scene_version scene_version_of_upload(const char *name, byte_span glb) {
    EVP_MD_CTX *digest = digest_begin(name);
    digest_add(digest, glb.bytes, glb.size);
    files_page_out(glb);
    return digest_end(digest);
}

// A manifest is no file of its scene, and shows in the document and in the baked block.
static scene_version version_of_files(const served_scene *served, const byte_span *contents,
                                      uint64_t baked_hash) {
    const scene_description *description = &served->scene->description;
    EVP_MD_CTX *digest = digest_begin(description->name);
    digest_add(digest, served->document, strlen(served->document));
    digest_add(digest, &baked_hash, sizeof baked_hash);
    digest_add(digest, served->mapped.bytes, served->mapped.size);
    for (size_t i = 0; i < description->file_count; i++) {
        const source_file *file = &description->files[i];
        digest_add(digest, file->url, strlen(file->url));
        if (file->embedded)
            digest_add(digest, contents[i].bytes, contents[i].size);
        else
            digest_add(digest, &(uint64_t){(uint64_t)(contents[i].bytes - served->mapped.bytes)},
                       sizeof(uint64_t));
    }
    files_page_out(served->mapped);
    return digest_end(digest);
}

// ---- The whole

static embedded_file *list_files(const served_scene *served, const byte_span *contents) {
    const scene *scene = served->scene;
    const embedded_file own[] = {
        {CATALOG_BAKED, served->parts.first.bytes, served->parts.first.size},
        {CATALOG_DOCUMENT, (const unsigned char *)served->document, strlen(served->document)},
        {CATALOG_PICTURE, served->picture.bytes, served->picture.size}};
    size_t count = sizeof own / sizeof *own;
    embedded_file *files = memory_zeroed(count + scene->description.file_count + 1, sizeof *files);
    for (size_t i = 0; i < count; i++)
        files[i] = (embedded_file){memory_format("%s", own[i].path), own[i].bytes, own[i].size};
    for (size_t i = 0; i < scene->description.file_count; i++)
        files[count + i] =
            (embedded_file){memory_format(CATALOG_FILES "%s", scene->description.files[i].url),
                            contents[i].bytes, contents[i].size};
    return files;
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

// Fills in the rest of one that has its scene, its picture and its bytes.
static bool complete(served_scene *served, const byte_span *contents, const scene_options *options,
                     failure *error) {
    const scene *scene = served->scene;
    served->document = checked_document(scene, error);
    if (!served->document)
        return false;
    const char *name = scene->description.name;
    uint64_t solver_hash = hash_bytes(embedded_solver->bytes, embedded_solver->size);
    scene_fingerprint hashes = fingerprint_take(scene->baked, scene->start.hashed_spawn);
    scene_version version = served->uploaded ? scene_version_of_upload(name, served->mapped)
                                             : version_of_files(served, contents, hashes.whole);
    memcpy(served->version, version.text, sizeof served->version);
    // Only an upload can give a name a second version while the server runs.
    served->url =
        served_scene_url(options, name, served->uploaded ? version.text : "", CATALOG_DOCUMENT);
    served->parts_url = served->uploaded ? "../" CATALOG_PARTS : CATALOG_PARTS;
    served->parts = served_parts_create(scene);
    // The first part names the others by their content.
    uint64_t parts_hash = hash_bytes(served->parts.first.bytes, served->parts.first.size);
    served->solver_version = memory_format("%016" PRIx64 "%016" PRIx64, solver_hash, parts_hash);
    served->layout = make_layout(&scene->description, hashes.geometry);
    served->items = make_items(scene);
    served->sockets = make_sockets(scene);
    served->zones = make_zones(scene);
    served->files = list_files(served, contents);
    served->gzipped = gzipped_files_create(served->files, options->scratch);
    files_page_out(served->mapped);
    return true;
}

served_scene *served_scene_create(scene *scene, const scene_options *options, failure *error) {
    served_scene *served = memory_zeroed(1, sizeof *served);
    *served = (served_scene){.scene = scene, .picture = scene_picture_draw(scene)};
    byte_span *contents = memory_zeroed(scene->description.file_count, sizeof *contents);
    bool made = scene_snapshot_take(&scene->description, options->scratch, options->key_files,
                                    &served->mapped, contents, error) &&
                complete(served, contents, options, error);
    free(contents);
    if (made)
        return served;
    served_scene_free(served);
    return NULL;
}

served_scene *served_scene_create_uploaded(scene *scene, int glb, byte_buffer picture,
                                           const scene_options *options, failure *error) {
    served_scene *served = memory_zeroed(1, sizeof *served);
    *served = (served_scene){.scene = scene, .uploaded = true, .picture = picture};
    if (!files_map(glb, &served->mapped))
        failure_set(error, "%s: %s", scene->description.name, strerror(errno));
    else if (complete(served, &served->mapped, options, error))
        return served;
    served_scene_free(served);
    return NULL;
}

void served_scene_free(served_scene *served) {
    for (size_t i = 0; served->items && i < served->scene->description.object_count; i++)
        free((void *)served->items[i].mesh);
    for (const embedded_file *file = served->files; file && file->path; file++)
        free((void *)file->path);
    free(served->files);
    served_parts_free(&served->parts);
    gzipped_files_free(&served->gzipped);
    free(served->items);
    free(served->sockets);
    free(served->zones);
    free(served->solver_version);
    free(served->layout);
    free(served->document);
    free(served->url);
    buffer_free(&served->picture);
    files_unmap(&served->mapped);
    scene_free(served->scene);
    free(served);
}

void served_scene_log(const served_scene *served) {
    const scene_description *description = &served->scene->description;
    LOG(LOG_INFO, "scene", log_text("scene", served->name),
        log_number("triangles", (double)served->scene->summary.triangles),
        log_number("objects", (double)description->object_count),
        log_text("version", served->version));
    for (size_t i = 0; i < description->warnings.count; i++)
        LOG(LOG_WARNING, "scene_warning", log_text("scene", served->name),
            log_text("message", list_string(&description->warnings, i)));
}
