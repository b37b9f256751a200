#include "scene/import/gltf/extras.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "scene/import/document.h"
#include "scene/import/property.h"
#include "scene/import/text.h"

// ---- Warnings

enum { TEXT_SIZE = 512 };

void remarks_turn_to(remarks *all, const char *kind, size_t index, const char *name) {
    all->kind = kind;
    all->index = index;
    all->name = name;
}

void remarks_add(remarks *all, const char *format, ...) {
    char text[TEXT_SIZE], place[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *count = json_array_get(json_object_get(all->by_text, text), 1);
    if (count) {
        json_integer_set(count, json_integer_value(count) + 1);
        return;
    }
    if (all->name)
        snprintf(place, sizeof place, "%s \"%.80s\"", all->kind, all->name);
    else
        snprintf(place, sizeof place, "%s %zu", all->kind, all->index);
    if (!all->by_text)
        all->by_text = json_object();
    json_t *entry = json_pack("[oi]", json_string_nocheck(place), 1);
    all->out_of_memory |= json_object_set_new_nocheck(all->by_text, text, entry) != 0;
}

bool remarks_close(remarks *all, list *warnings) {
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
    *all = (remarks){0};
    return kept;
}

// ---- Keys
//
// Turns extras, as people type them into a modelling tool, into what a manifest would have said.
//
// Such a panel has no groups and, in some tools, nothing but text. So `joint_max` and `joint.max`
// stand for "max" within "joint", 1 stands for true, and text stands for the JSON that it spells.

typedef enum { SPELLING_NODE, SPELLING_SCENE } spelling_kind;

enum { KEY_SIZE = 64 };

#define JOINT_KEYS                                                                                 \
    "joint_type", "joint_anchor", "joint_axis", "joint_min", "joint_max", "joint_locked"
#define MARKING_KEYS                                                                               \
    "object", "mass", "push", "collider", "spawn", "socket", "accepts", "zone", "joint", JOINT_KEYS

// The last four mean something only beside another, and are common in other tools' extras.
static const char *const node_keys[] = {MARKING_KEYS, "name", "yaw", "radius", "present", NULL};
static const char *const marking_keys[] = {MARKING_KEYS, NULL};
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
    remarks *notes;
} gatherer;

static bool is_among(const char *key, const char *const *names) {
    while (*names && strcmp(key, *names) != 0)
        names++;
    return *names;
}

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
    if (!is_among(key, WORDS("object", "spawn", "socket", "zone", "present", "push", "collider",
                             "joint", "joint_locked")))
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

static void keep(gatherer *job, const char *key, json_t *value) {
    if (!job->found)
        job->found = json_object();
    job->notes->out_of_memory |= json_object_set(job->found, key, value) != 0;
}

static void gather(gatherer *job, json_t *object, const char *group) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char flat[KEY_SIZE];
        flatten_key(flat, group, key);
        if (!is_among(flat, job->keys))
            continue;
        json_t *meant = interpret(flat, value);
        if (json_is_object(meant) && is_among(flat, group_keys)) {
            if (json_object_size(meant) == 0)
                keep(job, flat, meant);
            gather(job, meant, flat);
        } else if (!json_is_null(meant)) {
            keep(job, flat, meant);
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
static const char *guess_key(const gatherer *job, const char *flat) {
    if (job->keys == scene_keys)
        return text_slip_for(flat, scene_keys);
    if (has_any(job->found, WORDS("joint", JOINT_KEYS)))
        for (const char *const *key = marking_keys; *key; key++)
            if (strchr(*key, '_') && strcmp(strchr(*key, '_') + 1, flat) == 0)
                return *key;
    return text_slip_for(flat, has_any(job->found, marking_keys) ? node_keys : marking_keys);
}

// Within one of our groups, any unknown key is worth a word. Elsewhere, only a near miss is.
static void check_keys(const gatherer *job, json_t *object, const char *group) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char flat[KEY_SIZE];
        flatten_key(flat, group, key);
        if (is_among(flat, group_keys) && is_among(flat, job->keys))
            check_keys(job, value, flat);
        if (is_among(flat, job->keys) || document_is_note(key))
            continue;
        const char *meant = guess_key(job, flat);
        if (meant && *group && strrchr(meant, '_'))
            meant = strrchr(meant, '_') + 1;
        if (meant)
            remarks_add(job->notes, "unknown key \"%.60s\"; did you mean \"%s\"?", key, meant);
        else if (*group)
            remarks_add(job->notes, "%s: unknown key \"%.60s\"", group, key);
    }
}

// Our keys among `extras`, which may be anything, in their flat form; NULL if there are none.
// Remarks on keys that are nearly ours. The caller releases the result.
static json_t *spelling_gather(json_t *extras, spelling_kind kind, remarks *notes) {
    gatherer job = {kind == SPELLING_SCENE ? scene_keys : node_keys, NULL, notes};
    gather(&job, extras, "");
    check_keys(&job, extras, "");
    return job.found;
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

// The manifest's form of two such results, either of which may be NULL; `over` wins. The caller
// releases it. NULL when out of memory.
static json_t *spelling_nest(json_t *under, json_t *over) {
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

static json_t *open_extras(field owner, const char *kind, spelling_kind keys, remarks *notes) {
    remarks_turn_to(notes, kind, owner.index, json_string_value(name_of(owner)));
    return spelling_gather(json_object_get(owner.value, "extras"), keys, notes);
}

json_t *extras_of_mesh(field mesh, remarks *notes) {
    return open_extras(mesh, "mesh", SPELLING_NODE, notes);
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
    json_t *own = open_extras(node, "node", SPELLING_NODE, notes);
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
    json_t *own = open_extras(scene, "scene", SPELLING_SCENE, notes);
    trial test;
    trial_open(&test, NULL, own, notes);
    result->walk = property_walk(test.entry);
    result->has_walk = passed(&test, "walk");
    document_close(&test.file);
    json_decref(own);
}
