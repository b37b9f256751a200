#include "scene/import/manifest.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "scene/import/affine.h"
#include "scene/import/object.h"
#include "scene/import/property.h"

#define PLACEMENT_KEYS "mesh", "up", "scale", "rotation", "position", "collider"

// Rotations typed to two decimals are this close to unit length; beyond it something is amiss.
#define ROTATION_SLACK 0.02

typedef struct {
    manifest *result;
    list *layers;
    const char *list_key; // Of the list that is being read.
    json_t *names;        // Each name in that list, with the index that has it.
} manifest_reader;

static char *claim_name(manifest_reader *reader, json_field entry, const char *fallback) {
    json_field at = fallback ? field_get(entry, "name") : field_require(entry, "name");
    const char *name = field_text(at, fallback ? fallback : "");
    json_t *owner = json_object_get(reader->names, name);
    if (owner)
        field_fail(at, "%s[%lld] is already named \"%s\"; each name must be different",
                   reader->list_key, json_integer_value(owner), name);
    else if (json_object_set_new(reader->names, name, json_integer((json_int_t)entry.index)) != 0)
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

static void read_rotation(manifest_reader *reader, json_field entry, double rotation[4]) {
    json_field at = field_get(entry, "rotation");
    double length = property_rotation(at, rotation);
    if (fabs(length - 1) > ROTATION_SLACK &&
        !list_add_string(&reader->result->warnings,
                         "%s[%zu].rotation: its length is %.3g, not 1, and was corrected; a "
                         "rotation is a quaternion [x, y, z, w], not angles",
                         reader->list_key, entry.index, length))
        field_fail(at, OUT_OF_MEMORY);
}

static placement read_placement(manifest_reader *reader, json_field entry, list *files) {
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
    placement.has_up = field_get(entry, "up").value;
    placement.has_scale = field_get(entry, "scale").value;
    read_scale(field_get(entry, "scale"), placement.scale);
    read_rotation(reader, entry, placement.rotation);
    read_position(entry, placement.position);
    placement.collider = property_collider(entry, COLLIDER_MESH);
    return placement;
}

static uint32_t read_layer(manifest_reader *reader, json_field at) {
    char *name = property_optional_name(at);
    size_t number = name ? property_find_layer(reader->layers, name) : 0;
    if (number == SIZE_MAX)
        field_fail(at, OUT_OF_MEMORY);
    else if (name && number == 0)
        field_fail(at, "this is one more than the limit of %d layers", SCENE_MAX_LAYERS);
    free(name);
    return (uint32_t)number;
}

static void read_world(manifest_reader *reader, json_field entry, void *out) {
    placement *placement = out;
    field_allow_keys(entry, WORDS(PLACEMENT_KEYS, "climb", "layer", "animation"));
    *placement = read_placement(reader, entry, &reader->result->world_files);
    placement->animation = property_animation(entry, ANIMATION_LOOP);
    placement->climb = field_flag(field_get(entry, "climb"), false);
    placement->layer = read_layer(reader, field_get(entry, "layer"));
}

static void read_object(manifest_reader *reader, json_field entry, void *out) {
    source_object *object = out;
    if (field_get(entry, "layer").value)
        field_fail(field_get(entry, "layer"),
                   "a layer holds only static geometry, so this belongs on an entry of \"world\"");
    field_allow_keys(entry, WORDS("name", PLACEMENT_KEYS, OBJECT_KEYS));
    object->name = claim_name(reader, entry, NULL);
    object->placement = read_placement(reader, entry, &reader->result->object_files);
    object_read(entry, object);
}

static void read_socket(manifest_reader *reader, json_field entry, void *out) {
    source_socket *socket = out;
    field_allow_keys(entry, WORDS("name", "position", "rotation", SOCKET_KEYS));
    char fallback[32];
    snprintf(fallback, sizeof fallback, "socket-%zu", entry.index + 1);
    socket->name = claim_name(reader, entry, fallback);
    read_position(entry, socket->position);
    if (field_get(entry, "rotation").value)
        read_rotation(reader, entry, socket->rotation);
    property_socket(entry, socket);
}

static void read_zone(manifest_reader *reader, json_field entry, void *out) {
    source_zone *zone = out;
    field_allow_keys(entry, WORDS("name", "position", "rotation", "size", "parent"));
    zone->name = claim_name(reader, entry, NULL);
    zone->parent.name = property_optional_name(field_get(entry, "parent"));
    read_position(entry, zone->position);
    zone->rotation[3] = 1;
    read_rotation(reader, entry, zone->rotation);
    json_field size = field_require(entry, "size");
    field_numbers(size, zone->size, 3, 2 * SCENE_MAX_EXTENT);
    if (!(zone->size[0] > 0 && zone->size[1] > 0 && zone->size[2] > 0))
        field_fail(size, "a zone's width, height and depth must all be above 0");
}

static void read_spawn(manifest_reader *reader, json_field entry, void *out) {
    (void)reader;
    source_spawn *spawn = out;
    field_allow_keys(entry, WORDS("position", "yaw"));
    read_position(entry, spawn->position);
    spawn->yaw = property_yaw(entry);
}

typedef void entry_reader(manifest_reader *reader, json_field entry, void *out);

// Reads a list into a new array, with elements of `size` bytes.
static void *read_list(manifest_reader reader, json_field array, entry_reader *read, size_t limit,
                       size_t size, size_t *count) {
    reader.list_key = array.key;
    reader.names = json_object();
    char *entries = property_entries(array, limit, size, count);
    for (size_t i = 0; i < *count && field_ok(array); i++)
        read(&reader, field_at(array, i), entries + i * size);
    json_decref(reader.names);
    return entries;
}

static void read_root(json_field root, manifest *result, scene_description *description) {
    // First, since a later version's keys would otherwise be reported as misspellings.
    json_field version = field_get(root, "version");
    if (field_number(version, 1, -INFINITY, INFINITY) != 1)
        field_fail(version, "this program reads version 1, not %g",
                   json_number_value(version.value));
    if (field_get(root, "asset").value)
        field_fail(root, "this is glTF, not a manifest; give it the extension .gltf");
    field_allow_keys(root,
                     WORDS("version", "world", "spawn", "objects", "sockets", "zones", "walk"));
    manifest_reader reader = {.result = result, .layers = &description->layers};
    description->world = read_list(reader, field_get(root, "world"), read_world, MANIFEST_MAX_WORLD,
                                   sizeof(placement), &description->world_count);
    description->spawns = read_list(reader, field_get(root, "spawn"), read_spawn, SCENE_MAX_SPAWNS,
                                    sizeof(source_spawn), &description->spawn_count);
    description->objects =
        read_list(reader, field_get(root, "objects"), read_object, SCENE_MAX_OBJECTS,
                  sizeof(source_object), &description->object_count);
    description->sockets =
        read_list(reader, field_get(root, "sockets"), read_socket, SCENE_MAX_SOCKETS,
                  sizeof(source_socket), &description->socket_count);
    description->zones = read_list(reader, field_get(root, "zones"), read_zone, SCENE_MAX_ZONES,
                                   sizeof(source_zone), &description->zone_count);
    description->walk = property_walk(root);
}

bool manifest_read(const char *path, byte_span contents, manifest *manifest,
                   scene_description *description, failure *error) {
    if (contents.size > MANIFEST_MAX_BYTES)
        return failure_set(error, "%s: a manifest may be at most %d MiB", path,
                           MANIFEST_MAX_BYTES >> 20);
    document document;
    if (document_open(&document, path, contents, DOCUMENT_TYPED, error))
        read_root(document_root(&document), manifest, description);
    document_close(&document);
    return !document.failed;
}

void manifest_free(manifest *result) {
    list_free_strings(&result->world_files);
    list_free_strings(&result->object_files);
    list_free_strings(&result->warnings);
}
