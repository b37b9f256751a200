#include "scene/import/gltf/extras.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "scene/import/gltf/spelling.h"
#include "scene/import/object.h"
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

#define JOINT_KEYS                                                                                 \
    "joint_type", "joint_anchor", "joint_axis", "joint_min", "joint_max", "joint_locked",          \
        "joint_value", "joint_pitch", "joint_comes_out", "joint_spring", "joint_speed",            \
        "joint_tool", "joint_collide", "joint_labels", "joint_labels_min", "joint_labels_max"
#define ANNOTATION_KEYS                                                                            \
    "object", "mass", "push", "collider", "spawn", "socket", "accepts", "zone", "climb",           \
        "requires", "ratchet", "joint", JOINT_KEYS

// These, and words like them, are common in other tools' extras.
#define COMMON_KEYS                                                                                \
    "name", "yaw", "radius", "present", "parent", "locked", "tool", "friction", "bounce", "guide", \
        "angle", "layer", "animation", "clip", "mate", "mate_position", "mate_rotation"

static const char *const node_keys[] = {ANNOTATION_KEYS, COMMON_KEYS, NULL};
static const char *const annotation_keys[] = {ANNOTATION_KEYS, NULL};
static const char *const scene_keys[] = {"walk",
                                         "walk_radius",
                                         "walk_step",
                                         "walk_slope",
                                         "walk_speed",
                                         "walk_teleport",
                                         "walk_reach",
                                         "walk_strength",
                                         "walk_bump",
                                         "walk_bump_width",
                                         "walk_bump_length",
                                         "walk_bump_height",
                                         "animation",
                                         "clip",
                                         NULL};

typedef struct {
    const char *const *keys;
    json_t *found;
    extras_warnings *warnings;
} key_collector;

static void keep(key_collector *collector, const char *key, json_t *value) {
    if (!collector->found)
        collector->found = json_object();
    collector->warnings->out_of_memory |= json_object_set(collector->found, key, value) != 0;
}

static void collect(key_collector *collector, json_t *object, const char *group) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char flat[SPELLING_KEY_SIZE];
        spelling_flatten(flat, group, key);
        if (!text_is_among(flat, collector->keys))
            continue;
        json_t *meant = spelling_interpret(flat, value);
        if (json_is_object(meant) && spelling_is_group(flat)) {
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
        return strncasecmp(flat, "w", 1) == 0 ? text_typo_for(flat, scene_keys) : NULL;
    if (has_any(collector->found, WORDS("joint", JOINT_KEYS)))
        for (const char *const *key = annotation_keys; *key; key++)
            if (strchr(*key, '_') && strcmp(strchr(*key, '_') + 1, flat) == 0)
                return *key;
    return text_typo_for(flat,
                         has_any(collector->found, annotation_keys) ? node_keys : annotation_keys);
}

// Within one of our groups, or after "joint_", any unknown key is worth a word. Elsewhere, only a
// near miss is.
static void warn_of_key(const key_collector *collector, const char *group, const char *key,
                        const char *flat) {
    const char *meant = guess_key(collector, flat);
    if (meant && *group && strncmp(meant, group, strlen(group)) == 0 && meant[strlen(group)])
        meant += strlen(group) + 1;
    if (meant)
        extras_warnings_add(collector->warnings, "unknown key \"%.60s\"; did you mean \"%s\"?", key,
                            meant);
    else if (*group)
        extras_warnings_add(collector->warnings, "%s: unknown key \"%.60s\"", group, key);
    else if (strncasecmp(flat, "joint_", strlen("joint_")) == 0)
        extras_warnings_add(collector->warnings, "unknown key \"%.60s\"", key);
}

static void check_keys(const key_collector *collector, json_t *object, const char *group) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char flat[SPELLING_KEY_SIZE];
        spelling_flatten(flat, group, key);
        if (!text_is_among(flat, collector->keys)) {
            if (!document_is_note(key))
                warn_of_key(collector, group, key, flat);
        } else if (spelling_is_group(flat)) {
            json_t *meant = spelling_interpret(flat, value);
            check_keys(collector, meant, flat);
            json_decref(meant);
        }
    }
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
        (document){.path = "extras", .root = spelling_nest(under, over), .error = &reader->error};
    reader->entry = document_root(&reader->file);
    reader->warnings = warnings;
    warnings->out_of_memory |= !reader->file.root;
}

static bool is_given(const extras_reader *reader, const char *key) {
    return field_get(reader->entry, key).value;
}

// If what was just read has a mistake, warns of it, takes its key away and returns true, so that
// the rest can be read again. A joint goes as a whole only if how it moves is wrong.
static bool forgive(extras_reader *reader) {
    if (!reader->file.failed)
        return false;
    char *place = reader->file.place, *key = place;
    json_t *within = reader->file.root;
    if (strncmp(place, "joint.", strlen("joint.")) == 0) {
        char *inner = place + strlen("joint.");
        inner[strcspn(inner, ".[")] = '\0';
        if (!text_is_among(inner, WORDS("type", "anchor", "axis", "min", "max"))) {
            within = json_object_get(within, "joint");
            key = inner;
        }
    }
    key[strcspn(key, ".[")] = '\0';
    extras_warnings_add(reader->warnings, "%.400s (\"%s\" is ignored)",
                        document_forgive(&reader->file), place);
    return json_object_del(within, key) == 0;
}

static bool read_switch(extras_reader *reader, const char *key, bool fallback) {
    bool on = field_flag(field_get(reader->entry, key), fallback);
    forgive(reader);
    return on;
}

// NULL if it is absent, false or wrong.
static char *read_name(extras_reader *reader, const char *key) {
    json_field at = field_get(reader->entry, key);
    char *name = json_is_false(at.value) ? NULL : property_optional_name(at);
    if (!forgive(reader))
        return name;
    free(name);
    return NULL;
}

static void read_playing(extras_reader *reader, const clips *clips, node_settings *settings) {
    settings->animation = (uint8_t)property_animation(reader->entry, settings->animation);
    forgive(reader);
    json_field at = field_get(reader->entry, "clip");
    const char *name = clips->names.count > 0 ? field_text(at, NULL) : NULL;
    uint32_t clip = name ? clips_find(clips, name) : settings->clip;
    if (name && clip == CLIPS_ANY)
        field_fail(at, "the file has no animation named \"%.60s\"", name);
    if (!forgive(reader))
        settings->clip = clip;
}

// One name, or a list of them.
static void read_layers(extras_reader *reader, list *names) {
    json_field at = field_get(reader->entry, "layer");
    bool several = json_is_array(at.value);
    size_t count = several ? field_count(at) : !json_is_false(at.value);
    for (size_t i = 0; i < count && field_ok(at); i++) {
        char *name = property_optional_name(several ? field_at(at, i) : at);
        if (name && !list_add_string(names, "%s", name))
            field_fail(at, OUT_OF_MEMORY);
        free(name);
    }
    if (forgive(reader))
        list_free_strings(names);
}

static void read_settings(extras_reader *reader, const clips *clips, node_extras *result) {
    part_traits *traits = &result->settings.traits;
    traits->collider = (uint8_t)property_collider(reader->entry, traits->collider);
    forgive(reader);
    bool climb = read_switch(reader, "climb", false);
    if (is_given(reader, "climb"))
        traits->climb = climb;
    read_layers(reader, &result->layers);
    result->has_layer = is_given(reader, "layer");
    read_playing(reader, clips, &result->settings);
}

// Whether they make a joint of their own, rather than say how an animation plays.
static bool has_own_joint(const json_t *flat) {
    json_t *joint = json_object_get(flat, "joint");
    return (joint && !json_is_false(joint)) ||
           has_any(flat, WORDS("joint_type", "joint_anchor", "joint_axis", "joint_min", "joint_max",
                               "joint_pitch", "joint_comes_out", "joint_spring", "joint_tool"));
}

static void choose_clip(const clips *clips, size_t node, bool own_joint, node_extras *result) {
    if (result->settings.animation == ANIMATION_OFF || result->merged)
        return;
    result->playing = clips_choose(clips, node, result->settings.clip);
    result->overruled = own_joint && result->playing.duration > 0;
    if (result->overruled)
        result->playing = (clip_choice){0};
    if (result->playing.duration > 0)
        result->given.joint = (source_joint){.type = JOINT_ANIMATION,
                                             .axis = {0, 1, 0},
                                             .max = result->playing.duration,
                                             .loops = result->settings.animation == ANIMATION_LOOP};
}

static void read_object(extras_reader *reader, node_extras *result) {
    source_object *object = &result->given;
    source_joint animation = object->joint;
    if (result->merged || (animation.type == JOINT_NONE &&
                           !has_any(reader->file.root, WORDS("object", "mass", "push", "joint",
                                                             "tool", "ratchet", "requires"))))
        return;
    do {
        description_free_object(object);
        object->joint = animation;
        object_read(reader->entry, object);
    } while (forgive(reader));
    result->has_axis = json_object_get(json_object_get(reader->file.root, "joint"), "axis");
    result->object = is_given(reader, "object") || object->mass > 0 || object->push ||
                     object->joint.type != animation.type || object->tool ||
                     object->conditions.count > 0;
}

static bool read_socket(extras_reader *reader, source_socket *socket) {
    if (!read_switch(reader, "socket", is_given(reader, "accepts")))
        return false;
    do {
        description_free_socket(socket);
        property_socket(reader->entry, socket);
    } while (forgive(reader));
    return is_given(reader, "socket") || is_given(reader, "accepts");
}

static bool read_spawn(extras_reader *reader, annotation *spawn) {
    if (!read_switch(reader, "spawn", false))
        return false;
    spawn->yaw = property_yaw(reader->entry);
    forgive(reader);
    spawn->has_yaw = is_given(reader, "yaw");
    return true;
}

static void read_marks(extras_reader *reader, node_extras *result) {
    // It is read once for all that the node is, and only if the node is anything.
    json_t *parent = json_incref(json_object_get(reader->file.root, "parent"));
    json_object_del(reader->file.root, "parent");
    read_object(reader, result);
    result->spawn = read_spawn(reader, &result->details);
    result->socket = read_socket(reader, &result->details.socket);
    result->zone = read_switch(reader, "zone", false);
    do
        result->mate = property_mate(reader->entry);
    while (forgive(reader));
    json_object_set_new(reader->file.root, "parent", parent);
    if (result->object || result->socket || result->zone || result->playing.duration > 0 ||
        is_given(reader, "climb")) {
        result->details.name = read_name(reader, "name");
        result->details.parent = read_name(reader, "parent");
        result->details.detached = !result->details.parent && is_given(reader, "parent");
    }
}

static void name_after_node(json_field node, node_extras *result, extras_warnings *warnings) {
    if (result->details.name || !name_of(node))
        return;
    result->details.name = text_truncate(json_string_value(name_of(node)), SCENE_MAX_NAME_BYTES);
    if (result->details.name)
        text_sanitize(result->details.name, '_');
    warnings->out_of_memory |= !result->details.name;
}

node_extras extras_of_node(json_field node, json_t *mesh, node_settings above, const clips *clips,
                           extras_warnings *warnings) {
    node_extras result = {.settings = above};
    json_t *own = open_extras(node, "node", node_keys, warnings);
    if (own || mesh) {
        extras_reader reader;
        open_reader(&reader, mesh, own, warnings);
        read_settings(&reader, clips, &result);
        result.merged = !read_switch(&reader, "object", true);
        choose_clip(clips, node.index,
                    is_given(&reader, "joint") && (has_own_joint(own) || has_own_joint(mesh)),
                    &result);
        read_marks(&reader, &result);
        // An object is to be taken, so it is not climbed merely for being on a ladder.
        if (result.object)
            result.settings.traits.climb = result.given.climb;
        document_close(&reader.file);
    } else {
        choose_clip(clips, node.index, false, &result);
    }
    if (own || mesh || result.playing.duration > 0)
        name_after_node(node, &result, warnings);
    json_decref(own);
    return result;
}

void extras_free(node_extras *extras) {
    list_free_strings(&extras->layers);
    annotation_free(&extras->details);
    description_free_object(&extras->given);
}

void extras_of_scene(json_field scene, file_annotations *result, node_settings *settings,
                     const clips *clips, extras_warnings *warnings) {
    json_t *own = open_extras(scene, "scene", scene_keys, warnings);
    extras_reader reader;
    open_reader(&reader, NULL, own, warnings);
    result->walk = property_walk(reader.entry);
    forgive(&reader);
    result->has_walk = is_given(&reader, "walk");
    read_playing(&reader, clips, settings);
    document_close(&reader.file);
    json_decref(own);
}
