#include "scene/import/gltf/extras.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "scene/import/property.h"
#include "scene/import/text.h"

// ---- Warnings

enum { TEXT_SIZE = 512 };

void extras_warnings_about(extras_warnings *warnings, const char *kind, size_t index,
                           const char *name) {
    warnings->kind = kind;
    warnings->index = index;
    warnings->name = name;
}

void extras_warnings_add(extras_warnings *warnings, const char *format, ...) {
    char text[TEXT_SIZE], place[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *count = json_array_get(json_object_get(warnings->by_text, text), 1);
    if (count) {
        json_integer_set(count, json_integer_value(count) + 1);
        return;
    }
    if (warnings->name)
        snprintf(place, sizeof place, "%s \"%.80s\"", warnings->kind, warnings->name);
    else
        snprintf(place, sizeof place, "%s %zu", warnings->kind, warnings->index);
    if (!warnings->by_text)
        warnings->by_text = json_object();
    json_t *entry = json_pack("[oi]", json_string_nocheck(place), 1);
    warnings->out_of_memory |= json_object_set_new_nocheck(warnings->by_text, text, entry) != 0;
}

bool extras_warnings_close(extras_warnings *all, list *warnings) {
    bool kept = !all->out_of_memory;
    const char *text;
    json_t *entry;
    json_object_foreach(all->by_text, text, entry) {
        const char *place = json_string_value(json_array_get(entry, 0));
        json_int_t others = json_integer_value(json_array_get(entry, 1)) - 1;
        kept &= others ? list_add_string(warnings, "%s and %lld more: %s", place, others, text)
                       : list_add_string(warnings, "%s: %s", place, text);
    }
    json_decref(all->by_text);
    *all = (extras_warnings){0};
    return kept;
}

// ---- Keys
//
// Turns extras, as people type them into a modelling tool, into what a manifest would have said.
//
// Such a panel has no groups and, in some tools, nothing but text. So `joint_max` and `joint.max`
// stand for "max" within "joint", 1 stands for true, and text stands for the JSON that it spells.

enum { KEY_SIZE = 64 };

#define JOINT_KEYS                                                                                 \
    "joint_type", "joint_anchor", "joint_axis", "joint_min", "joint_max", "joint_locked"
#define ANNOTATION_KEYS                                                                            \
    "object", "mass", "push", "collider", "spawn", "socket", "accepts", "zone", "joint", JOINT_KEYS

// The last four mean something only beside another, and are common in other tools' extras.
static const char *const node_keys[] = {ANNOTATION_KEYS, "name", "yaw", "radius", "present", NULL};
static const char *const annotation_keys[] = {ANNOTATION_KEYS, NULL};
static const char *const group_keys[] = {"joint", "walk", "walk_bump", NULL};
static const char *const scene_keys[] = {"walk",
                                         "walk_radius",
                                         "walk_step",
                                         "walk_slope",
                                         "walk_speed",
                                         "walk_teleport",
                                         "walk_reach",
                                         "walk_bump",
                                         "walk_bump_width",
                                         "walk_bump_length",
                                         "walk_bump_height",
                                         NULL};

typedef struct {
    const char *const *keys;
    json_t *found;
    extras_warnings *warnings;
} key_collector;

static json_t *as_flag(json_t *value) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; json_is_string(value) && i < sizeof words / sizeof *words; i++)
        if (strcasecmp(json_string_value(value), words[i]) == 0)
            return json_boolean(i % 2);
    double number = json_number_value(value);
    return json_is_number(value) && (number == 0 || number == 1) ? json_boolean(number == 1)
                                                                 : value;
}

static json_t *split_names(const char *text) {
    json_t *names = json_array();
    while (*(text += strspn(text, ", "))) {
        size_t length = strcspn(text, ","), kept = length;
        while (text[kept - 1] == ' ')
            kept--;
        json_array_append_new(names, json_stringn(text, kept));
        text += length;
    }
    return names;
}

// A new reference to the value as a manifest would have it, where it can be told.
static json_t *interpret(const char *key, json_t *value) {
    const char *text = json_string_value(value);
    json_t *meant = NULL;
    if (text && strcmp(key, "name") != 0)
        meant = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    if (text && strcmp(key, "accepts") == 0 && !json_is_array(meant)) {
        json_decref(meant);
        return split_names(text);
    }
    if (!meant)
        meant = json_incref(value);
    if (!text_is_among(key, WORDS("object", "spawn", "socket", "zone", "present", "push",
                                  "collider", "joint", "joint_locked")))
        return meant;
    json_t *flag = as_flag(meant);
    if (flag != meant)
        json_decref(meant);
    if (json_is_boolean(flag) && strcmp(key, "collider") == 0)
        return json_string(json_is_true(flag) ? "mesh" : "none");
    return flag;
}

static void flatten_key(char flat[KEY_SIZE], const char *group, const char *key) {
    snprintf(flat, KEY_SIZE, "%.20s%s%.40s", group, *group ? "_" : "", key);
    for (char *dot = flat; (dot = strchr(dot, '.'));)
        *dot = '_';
}

static void keep(key_collector *collector, const char *key, json_t *value) {
    if (!collector->found)
        collector->found = json_object();
    collector->warnings->out_of_memory |= json_object_set(collector->found, key, value) != 0;
}

static void collect(key_collector *collector, json_t *object, const char *group) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char flat[KEY_SIZE];
        flatten_key(flat, group, key);
        if (!text_is_among(flat, collector->keys))
            continue;
        json_t *meant = interpret(flat, value);
        if (json_is_object(meant) && text_is_among(flat, group_keys)) {
            if (json_object_size(meant) == 0)
                keep(collector, flat, meant);
            collect(collector, meant, flat);
        } else if (!json_is_null(meant)) {
            keep(collector, flat, meant);
        }
        json_decref(meant);
    }
}

static bool has_any(const json_t *found, const char *const *keys) {
    while (*keys && !json_object_get(found, *keys))
        keys++;
    return *keys;
}

// The key that `flat` was meant to be, going by what else the same extras say; NULL if none.
static const char *guess_key(const key_collector *collector, const char *flat) {
    if (collector->keys == scene_keys)
        return text_typo_for(flat, scene_keys);
    if (has_any(collector->found, WORDS("joint", JOINT_KEYS)))
        for (const char *const *key = annotation_keys; *key; key++)
            if (strchr(*key, '_') && strcmp(strchr(*key, '_') + 1, flat) == 0)
                return *key;
    return text_typo_for(flat,
                         has_any(collector->found, annotation_keys) ? node_keys : annotation_keys);
}

// Within one of our groups, any unknown key is worth a word. Elsewhere, only a near miss is.
static void check_keys(const key_collector *collector, json_t *object, const char *group) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char flat[KEY_SIZE];
        flatten_key(flat, group, key);
        if (text_is_among(flat, group_keys) && text_is_among(flat, collector->keys))
            check_keys(collector, value, flat);
        if (text_is_among(flat, collector->keys) || document_is_note(key))
            continue;
        const char *meant = guess_key(collector, flat);
        if (meant && *group && strrchr(meant, '_'))
            meant = strrchr(meant, '_') + 1;
        if (meant)
            extras_warnings_add(collector->warnings, "unknown key \"%.60s\"; did you mean \"%s\"?",
                                key, meant);
        else if (*group)
            extras_warnings_add(collector->warnings, "%s: unknown key \"%.60s\"", group, key);
    }
}

// A group that was given as something else keeps that value, for its reader to object to.
static bool set_nested(json_t *within, const char *flat, json_t *value) {
    size_t length = strcspn(flat, "_");
    json_t *group = json_object_getn(within, flat, length);
    if (!flat[length] && !json_is_object(value))
        return json_object_set(within, flat, value) == 0;
    if (!group && json_object_setn_new(within, flat, length, group = json_object()) != 0)
        return false;
    return !flat[length] || !json_is_object(group) || set_nested(group, flat + length + 1, value);
}

// `joint` by itself gives the type, or switches the joint on or off.
static bool set_joint(json_t *entry, json_t *value) {
    if (json_is_false(value))
        return json_object_set(entry, "joint", json_null()) == 0;
    if (json_is_true(value))
        return json_object_get(entry, "joint") ||
               json_object_set_new(entry, "joint", json_object()) == 0;
    return set_nested(entry, json_is_string(value) ? "joint_type" : "joint", value);
}

// The manifest's form of two sets of flat keys, either of which may be NULL; `over` wins. The
// caller releases it. NULL when out of memory.
static json_t *nest_keys(json_t *under, json_t *over) {
    json_t *flat = under ? json_copy(under) : json_object(), *entry = json_object(), *value;
    bool nested = flat && entry && (!over || json_object_update(flat, over) == 0);
    const char *key;
    json_object_foreach(flat, key, value) {
        nested = nested && (strcmp(key, "joint") == 0 ? set_joint(entry, value)
                                                      : set_nested(entry, key, value));
    }
    json_decref(flat);
    if (nested)
        return entry;
    json_decref(entry);
    return NULL;
}

// ---- Values

// Extras in the manifest's form, as a document of their own whose mistakes can be forgiven.
typedef struct {
    document file;
    failure error;
    json_field entry;
    extras_warnings *warnings;
} extras_reader;

static void open_reader(extras_reader *reader, json_t *under, json_t *over,
                        extras_warnings *warnings) {
    reader->file =
        (document){.path = "extras", .root = nest_keys(under, over), .error = &reader->error};
    reader->entry = document_root(&reader->file);
    reader->warnings = warnings;
    warnings->out_of_memory |= !reader->file.root;
}

// Whether what was just read of `key` is given and right. Clears any mistake.
static bool passed(extras_reader *reader, const char *key) {
    if (!reader->file.failed)
        return field_get(reader->entry, key).value;
    extras_warnings_add(reader->warnings, "%.400s (\"%s\" is ignored)",
                        reader->error.message + strlen("extras: "), key);
    reader->file.failed = false;
    return false;
}

static bool read_switch(extras_reader *reader, const char *key, bool fallback) {
    bool on = field_flag(field_get(reader->entry, key), fallback);
    passed(reader, key);
    return on;
}

// A name of the wrong type is no reason to refuse the geometry, so it is not read as a field.
static json_t *name_of(json_field owner) {
    json_t *name = json_object_get(owner.value, "name");
    return json_is_string(name) && *json_string_value(name) ? name : NULL;
}

// Those of `keys` among the owner's extras, which may be anything, in their flat form; NULL if
// there are none. Warns of keys that are nearly ours. The caller releases the result.
static json_t *open_extras(json_field owner, const char *kind, const char *const *keys,
                           extras_warnings *warnings) {
    extras_warnings_about(warnings, kind, owner.index, json_string_value(name_of(owner)));
    json_t *extras = json_object_get(owner.value, "extras");
    key_collector collector = {keys, NULL, warnings};
    collect(&collector, extras, "");
    check_keys(&collector, extras, "");
    return collector.found;
}

json_t *extras_of_mesh(json_field mesh, extras_warnings *warnings) {
    return open_extras(mesh, "mesh", node_keys, warnings);
}

static bool read_object(extras_reader *reader, annotation *object) {
    object->mass = property_mass(reader->entry);
    bool implied = passed(reader, "mass");
    object->joint = property_joint(reader->entry);
    if (passed(reader, "joint"))
        object->has_axis = field_get(field_get(reader->entry, "joint"), "axis").value;
    else
        object->joint = (source_joint){.type = JOINT_NONE};
    object->push = property_push(reader->entry, &object->joint);
    passed(reader, "push");
    return read_switch(reader, "object",
                       implied || object->push || object->joint.type != JOINT_NONE);
}

static bool read_socket(extras_reader *reader, source_socket *socket) {
    property_accepts(reader->entry, socket);
    bool implied = passed(reader, "accepts");
    if (!implied)
        description_free_socket(socket);
    if (!read_switch(reader, "socket", implied))
        return false;
    socket->radius = property_radius(reader->entry);
    passed(reader, "radius");
    return true;
}

static bool read_spawn(extras_reader *reader, annotation *spawn) {
    if (!read_switch(reader, "spawn", false))
        return false;
    spawn->yaw = property_yaw(reader->entry);
    spawn->has_yaw = passed(reader, "yaw");
    return true;
}

static char *read_name(extras_reader *reader, const json_t *fallback) {
    json_field at = field_get(reader->entry, "name");
    char *name = at.value ? property_name(at, field_text(at, "")) : NULL;
    if (passed(reader, "name"))
        return name;
    free(name);
    if (!fallback)
        return NULL;
    name = text_truncate(json_string_value(fallback), SCENE_MAX_NAME_BYTES);
    if (name)
        text_sanitize(name, '_');
    reader->warnings->out_of_memory |= !name;
    return name;
}

node_extras extras_of_node(json_field node, json_t *mesh, extras_warnings *warnings) {
    node_extras result = {.collider = COLLIDER_UNSET};
    json_t *own = open_extras(node, "node", node_keys, warnings);
    if (!own && !mesh)
        return result;
    extras_reader reader;
    open_reader(&reader, mesh, own, warnings);
    result.collider = property_collider(reader.entry, COLLIDER_UNSET);
    passed(&reader, "collider");
    result.object = read_object(&reader, &result.details);
    result.spawn = read_spawn(&reader, &result.details);
    result.socket = read_socket(&reader, &result.details.socket);
    result.zone = read_switch(&reader, "zone", false);
    result.details.absent = result.object && !read_switch(&reader, "present", true);
    if (result.object || result.socket || result.zone)
        result.details.name = read_name(&reader, name_of(node));
    document_close(&reader.file);
    json_decref(own);
    return result;
}

void extras_of_scene(json_field scene, file_annotations *result, extras_warnings *warnings) {
    json_t *own = open_extras(scene, "scene", scene_keys, warnings);
    extras_reader reader;
    open_reader(&reader, NULL, own, warnings);
    result->walk = property_walk(reader.entry);
    result->has_walk = passed(&reader, "walk");
    document_close(&reader.file);
    json_decref(own);
}
