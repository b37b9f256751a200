#include "scene/import/gltf/extras.h"

#include <stdlib.h>
#include <string.h>

#include "scene/import/gltf/spelling.h"
#include "scene/import/property.h"
#include "scene/import/text.h"

// Extras in the manifest's form, as a document of their own whose mistakes can be forgiven.
typedef struct {
    document file;
    failure error;
    field entry;
    remarks *notes;
} trial;

static void trial_open(trial *test, json_t *under, json_t *over, remarks *notes) {
    test->file =
        (document){.path = "extras", .root = spelling_nest(under, over), .error = &test->error};
    test->entry = document_root(&test->file);
    test->notes = notes;
    notes->out_of_memory |= !test->file.root;
}

// Whether what was just read of `key` is given and right. Clears any mistake.
static bool passed(trial *test, const char *key) {
    if (!test->file.failed)
        return field_get(test->entry, key).value;
    remarks_add(test->notes, "%.400s (\"%s\" is ignored)", test->error.message + strlen("extras: "),
                key);
    test->file.failed = false;
    return false;
}

static bool read_switch(trial *test, const char *key, bool fallback) {
    bool on = field_flag(field_get(test->entry, key), fallback);
    passed(test, key);
    return on;
}

// A name of the wrong type is no reason to refuse the geometry, so it is not read as a field.
static json_t *name_of(field owner) {
    json_t *name = json_object_get(owner.value, "name");
    return json_is_string(name) && *json_string_value(name) ? name : NULL;
}

static json_t *gather(field owner, const char *kind, spelling_kind keys, remarks *notes) {
    remarks_turn_to(notes, kind, owner.index, json_string_value(name_of(owner)));
    return spelling_gather(json_object_get(owner.value, "extras"), keys, notes);
}

json_t *extras_of_mesh(field mesh, remarks *notes) {
    return gather(mesh, "mesh", SPELLING_NODE, notes);
}

static bool read_object(trial *test, mark *object) {
    object->mass = property_mass(test->entry);
    bool implied = passed(test, "mass");
    object->joint = property_joint(test->entry);
    if (passed(test, "joint"))
        object->has_axis = field_get(field_get(test->entry, "joint"), "axis").value;
    else
        object->joint = (source_joint){.type = JOINT_NONE};
    object->push = property_push(test->entry, &object->joint);
    passed(test, "push");
    return read_switch(test, "object", implied || object->push || object->joint.type != JOINT_NONE);
}

static bool read_socket(trial *test, source_socket *socket) {
    property_accepts(test->entry, socket);
    bool implied = passed(test, "accepts");
    if (!implied)
        description_free_socket(socket);
    if (!read_switch(test, "socket", implied))
        return false;
    socket->radius = property_radius(test->entry);
    passed(test, "radius");
    return true;
}

static bool read_spawn(trial *test, mark *spawn) {
    if (!read_switch(test, "spawn", false))
        return false;
    spawn->yaw = property_yaw(test->entry);
    spawn->has_yaw = passed(test, "yaw");
    return true;
}

static char *read_name(trial *test, const json_t *fallback) {
    field at = field_get(test->entry, "name");
    char *name = at.value ? property_name(at, field_text(at, "")) : NULL;
    if (passed(test, "name"))
        return name;
    free(name);
    if (!fallback)
        return NULL;
    name = text_cut(json_string_value(fallback), SCENE_MAX_NAME_BYTES);
    if (name)
        text_scrub(name, '_');
    test->notes->out_of_memory |= !name;
    return name;
}

node_extras extras_of_node(field node, json_t *mesh, remarks *notes) {
    node_extras result = {.collider = COLLIDER_UNSET};
    json_t *own = gather(node, "node", SPELLING_NODE, notes);
    if (!own && !mesh)
        return result;
    trial test;
    trial_open(&test, mesh, own, notes);
    result.collider = property_collider(test.entry, COLLIDER_UNSET);
    passed(&test, "collider");
    result.object = read_object(&test, &result.details);
    result.spawn = read_spawn(&test, &result.details);
    result.socket = read_socket(&test, &result.details.socket);
    result.zone = read_switch(&test, "zone", false);
    result.details.absent = result.object && !read_switch(&test, "present", true);
    if (result.object || result.socket || result.zone)
        result.details.name = read_name(&test, name_of(node));
    document_close(&test.file);
    json_decref(own);
    return result;
}

void extras_of_scene(field scene, markings *result, remarks *notes) {
    json_t *own = gather(scene, "scene", SPELLING_SCENE, notes);
    trial test;
    trial_open(&test, NULL, own, notes);
    result->walk = property_walk(test.entry);
    result->has_walk = passed(&test, "walk");
    document_close(&test.file);
    json_decref(own);
}
