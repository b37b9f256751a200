#include "scene/import/manifest.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/affine.h"
#include "scene/import/property.h"
#include "scene/import/text.h"

#define PLACEMENT_KEYS "mesh", "up", "scale", "rotation", "position", "collider"

// Rotations typed to two decimals are this close to unit length; beyond it something is amiss.
#define ROTATION_SLACK 0.02

typedef struct {
    manifest *result;
    scene_description *description;
    json_t *object_names, *socket_names, *zone_names; // Each name, with the index that has it.
} manifest_reader;

static char *claim_name(json_field entry, const char *fallback, json_t *taken,
                        const char *list_key) {
    json_field at = fallback ? field_get(entry, "name") : field_require(entry, "name");
    const char *name = field_text(at, fallback ? fallback : "");
    json_t *owner = json_object_get(taken, name);
    if (owner)
        field_fail(at, "%s[%lld] is already named \"%s\"; each name must be different", list_key,
                   json_integer_value(owner), name);
    else if (json_object_set_new(taken, name, json_integer((json_int_t)entry.index)) != 0)
        field_fail(at, OUT_OF_MEMORY);
    return property_name(at, name);
}

static void read_position(json_field entry, double position[3]) {
    field_numbers(field_get(entry, "position"), position, 3, SCENE_MAX_COORDINATE);
}

static void read_scale(json_field at, double scale[3]) {
    if (json_is_array(at.value))
        field_numbers(at, scale, 3, MAX_SCALE);
    else
        scale[0] = scale[1] = scale[2] = field_number(at, 1, -MAX_SCALE, MAX_SCALE);
    for (int axis = 0; axis < 3; axis++)
        if (fabs(scale[axis]) < MIN_SCALE)
            field_fail(at, "%g would flatten the mesh; the least is %g", scale[axis], MIN_SCALE);
}

static void read_rotation(manifest_reader *reader, json_field entry, const char *key,
                          double rotation[4]) {
    json_field at = field_get(entry, "rotation");
    if (at.value && json_array_size(at.value) != 4)
        field_fail(at, "expected a quaternion: a list of 4 numbers [x, y, z, w], not angles");
    field_numbers(at, rotation, 4, MAX_SCALE);
    double length = vector_normalize(rotation, 4);
    if (length < MIN_SCALE)
        field_fail(at, "a quaternion cannot be zero; no rotation is [0, 0, 0, 1]");
    else if (fabs(length - 1) > ROTATION_SLACK &&
             !list_add_string(&reader->result->warnings,
                              "%s[%zu].rotation: its length is %.3g, not 1, and was corrected; a "
                              "rotation is a quaternion [x, y, z, w], not angles",
                              key, entry.index, length))
        field_fail(at, OUT_OF_MEMORY);
}

static placement read_placement(manifest_reader *reader, json_field entry, const char *key,
                                list *files) {
    json_field mesh = field_require(entry, "mesh");
    const char *file = field_text(mesh, "");
    if (!*file)
        field_fail(mesh, "expected the name of a .glb, .gltf or .obj file");
    else if (!utf8_is_printable(file))
        field_fail(mesh, "the path holds a control character; write a backslash as \\\\, or use /");
    else if (!list_add_string(files, "%s", file))
        field_fail(mesh, OUT_OF_MEMORY);
    placement placement = PLACEMENT_DEFAULT;
    placement.z_up = field_choice(field_get(entry, "up"), WORDS("y", "z"), 0) == 1;
    read_scale(field_get(entry, "scale"), placement.scale);
    read_rotation(reader, entry, key, placement.rotation);
    read_position(entry, placement.position);
    return placement;
}

static void read_world(manifest_reader *reader, json_field array) {
    scene_description *description = reader->description;
    size_t count = 0;
    description->world = property_entries(array, MANIFEST_MAX_WORLD, sizeof *description->world,
                                          &description->world_count);
    reader->result->world_colliders =
        property_entries(array, MANIFEST_MAX_WORLD, sizeof(collider_kind), &count);
    for (size_t i = 0; i < count && field_ok(array); i++) {
        json_field entry = field_at(array, i);
        field_allow_keys(entry, WORDS(PLACEMENT_KEYS));
        description->world[i] =
            read_placement(reader, entry, "world", &reader->result->world_files);
        reader->result->world_colliders[i] = property_collider(entry, COLLIDER_MESH);
    }
}

static void read_objects(manifest_reader *reader, json_field array) {
    scene_description *description = reader->description;
    description->objects = property_entries(array, SCENE_MAX_OBJECTS, sizeof *description->objects,
                                            &description->object_count);
    for (size_t i = 0; i < description->object_count && field_ok(array); i++) {
        json_field entry = field_at(array, i);
        source_object *object = &description->objects[i];
        field_allow_keys(entry, WORDS("name", PLACEMENT_KEYS, "mass", "push", "joint", "present"));
        object->name = claim_name(entry, NULL, reader->object_names, "objects");
        object->placement = read_placement(reader, entry, "objects", &reader->result->object_files);
        object->collider = property_collider(entry, COLLIDER_MESH);
        object->mass = property_mass(entry);
        object->joint = property_joint(entry);
        object->push = property_push(entry, &object->joint);
        object->absent = !field_flag(field_get(entry, "present"), true);
    }
}

static void read_sockets(manifest_reader *reader, json_field array) {
    scene_description *description = reader->description;
    description->sockets = property_entries(array, SCENE_MAX_SOCKETS, sizeof *description->sockets,
                                            &description->socket_count);
    for (size_t i = 0; i < description->socket_count && field_ok(array); i++) {
        json_field entry = field_at(array, i);
        source_socket *socket = &description->sockets[i];
        field_allow_keys(entry, WORDS("name", "position", "rotation", "radius", "accepts"));
        char fallback[32];
        snprintf(fallback, sizeof fallback, "socket-%zu", i + 1);
        socket->name = claim_name(entry, fallback, reader->socket_names, "sockets");
        read_position(entry, socket->position);
        if (field_get(entry, "rotation").value)
            read_rotation(reader, entry, "sockets", socket->rotation);
        socket->radius = property_radius(entry);
        property_accepts(entry, socket);
    }
}

static void read_zones(manifest_reader *reader, json_field array) {
    scene_description *description = reader->description;
    description->zones = property_entries(array, SCENE_MAX_ZONES, sizeof *description->zones,
                                          &description->zone_count);
    for (size_t i = 0; i < description->zone_count && field_ok(array); i++) {
        json_field entry = field_at(array, i);
        source_zone *zone = &description->zones[i];
        field_allow_keys(entry, WORDS("name", "position", "rotation", "size"));
        zone->name = claim_name(entry, NULL, reader->zone_names, "zones");
        read_position(entry, zone->position);
        zone->rotation[3] = 1;
        read_rotation(reader, entry, "zones", zone->rotation);
        json_field size = field_require(entry, "size");
        field_numbers(size, zone->size, 3, 2 * SCENE_MAX_EXTENT);
        if (!(zone->size[0] > 0 && zone->size[1] > 0 && zone->size[2] > 0))
            field_fail(size, "a zone's width, height and depth must all be above 0");
    }
}

static void read_spawns(scene_description *description, json_field array) {
    description->spawns = property_entries(array, SCENE_MAX_SPAWNS, sizeof *description->spawns,
                                           &description->spawn_count);
    for (size_t i = 0; i < description->spawn_count && field_ok(array); i++) {
        json_field entry = field_at(array, i);
        field_allow_keys(entry, WORDS("position", "yaw"));
        read_position(entry, description->spawns[i].position);
        description->spawns[i].yaw = property_yaw(entry);
    }
}

static void read_root(manifest_reader *reader, json_field root) {
    // First, since a later version's keys would otherwise be reported as misspellings.
    json_field version = field_get(root, "version");
    if (field_number(version, 1, -INFINITY, INFINITY) != 1)
        field_fail(version, "this program reads version 1, not %g",
                   json_number_value(version.value));
    if (field_get(root, "asset").value)
        field_fail(root, "this is glTF, not a manifest; give it the extension .gltf");
    field_allow_keys(root,
                     WORDS("version", "world", "spawn", "objects", "sockets", "zones", "walk"));
    read_world(reader, field_get(root, "world"));
    read_spawns(reader->description, field_get(root, "spawn"));
    read_objects(reader, field_get(root, "objects"));
    read_sockets(reader, field_get(root, "sockets"));
    read_zones(reader, field_get(root, "zones"));
    reader->description->walk = property_walk(root);
}

bool manifest_read(const char *path, byte_span contents, manifest *manifest,
                   scene_description *description, failure *error) {
    if (contents.size > MANIFEST_MAX_BYTES)
        return failure_set(error, "%s: a manifest may be at most %d MiB", path,
                           MANIFEST_MAX_BYTES >> 20);
    document document;
    if (document_open(&document, path, contents, DOCUMENT_TYPED, error)) {
        manifest_reader reader = {manifest, description, json_object(), json_object(),
                                  json_object()};
        read_root(&reader, document_root(&document));
        json_decref(reader.object_names);
        json_decref(reader.socket_names);
        json_decref(reader.zone_names);
    }
    document_close(&document);
    return !document.failed;
}

void manifest_free(manifest *result) {
    list_free_strings(&result->world_files);
    list_free_strings(&result->object_files);
    list_free_strings(&result->warnings);
    free(result->world_colliders);
    *result = (manifest){0};
}
