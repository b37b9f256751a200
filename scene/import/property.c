#include "scene/import/property.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "scene/import/affine.h"

enum { MAX_NAMES = 256 };

static const struct {
    const char *key;
    bool in_bump;
    size_t offset;
    double low, high;
} settings[] = {
    {"radius", false, offsetof(walk_settings, radius), 0.1, 1},
    {"step", false, offsetof(walk_settings, step), 0, 1},
    {"slope", false, offsetof(walk_settings, slope), 1, 85},
    {"speed", false, offsetof(walk_settings, speed), 0.1, 100},
    {"teleport", false, offsetof(walk_settings, teleport), 0, 1000},
    {"reach", false, offsetof(walk_settings, reach), 0.3, 10},
    {"strength", false, offsetof(walk_settings, strength), 0.1, 1000000},
    {"width", true, offsetof(walk_settings, bump_width), 0.1, 10},
    {"length", true, offsetof(walk_settings, bump_length), 0.1, 10},
    {"height", true, offsetof(walk_settings, bump_height), 0.5, 20},
};
enum { SETTING_COUNT = sizeof settings / sizeof *settings };

void *property_entries(json_field array, size_t limit, size_t size, size_t *count) {
    size_t wanted = field_count(array);
    if (wanted > limit)
        field_fail(array, "%zu entries are more than the limit of %zu", wanted, limit);
    if (wanted == 0 || !field_ok(array))
        return NULL;
    void *entries = calloc(wanted, size);
    if (entries)
        *count = wanted;
    else
        field_fail(array, OUT_OF_MEMORY);
    return entries;
}

char *property_name(json_field at, const char *name) {
    if (!*name || strlen(name) > SCENE_MAX_NAME_BYTES || !utf8_is_printable(name))
        field_fail(at, "a name must be 1 to %d bytes long, with no control characters",
                   SCENE_MAX_NAME_BYTES);
    char *copy = strdup(name);
    if (!copy)
        field_fail(at, OUT_OF_MEMORY);
    return copy;
}

char *property_optional_name(json_field at) {
    return at.value ? property_name(at, field_text(at, "")) : NULL;
}

void property_names(json_field at, list *names) {
    bool single = json_is_string(at.value);
    if (at.value && !single && !json_is_array(at.value))
        field_fail(at, "expected the name of an object, or a list of names");
    size_t count = single ? 1 : json_array_size(at.value);
    if (count > MAX_NAMES)
        field_fail(at, "%zu entries are more than the limit of %d", count, MAX_NAMES);
    for (size_t i = 0; i < count && field_ok(at); i++) {
        char *name = property_optional_name(single ? at : field_at(at, i));
        if (name && !list_add_string(names, "%s", name))
            field_fail(at, OUT_OF_MEMORY);
        free(name);
    }
}

double property_rotation(json_field at, double rotation[4]) {
    if (at.value && json_array_size(at.value) != 4)
        field_fail(at, "expected a quaternion: a list of 4 numbers [x, y, z, w], not angles");
    field_numbers(at, rotation, 4, MAX_SCALE);
    double length = vector_normalize(rotation, 4);
    if (length < MIN_SCALE)
        field_fail(at, "a quaternion cannot be zero; no rotation is [0, 0, 0, 1]");
    return length;
}

collider_kind property_collider(json_field entry, collider_kind fallback) {
    static const char *const names[] = {
        [COLLIDER_MESH] = "mesh", [COLLIDER_BOX] = "box", [COLLIDER_NONE] = "none", NULL};
    return field_choice(field_get(entry, "collider"), names, (int)fallback);
}

animation_mode property_animation(json_field entry, animation_mode fallback) {
    json_field at = field_get(entry, "animation");
    if (json_is_boolean(at.value))
        return json_is_true(at.value) ? ANIMATION_LOOP : ANIMATION_OFF;
    return field_choice(at, WORDS("loop", "hold"), (int)fallback);
}

double property_yaw(json_field entry) {
    double degrees = field_number(field_get(entry, "yaw"), 0, -MAX_DEGREES, MAX_DEGREES);
    return remainder(degrees, 360) * M_PI / 180;
}

size_t property_find_layers(scene_description *description, const list *names) {
    uint64_t set = 0;
    size_t number = 0;
    for (size_t i = 0; i < names->count; i++) {
        number = property_find_layer(&description->layers, list_string(names, i));
        if (number == 0 || number == SIZE_MAX)
            return number;
        set |= description_layers_of(description, (uint32_t)number);
    }
    if (set == description_layers_of(description, (uint32_t)number))
        return number;
    list *known = &description->intersections;
    size_t index = 0;
    while (index < known->count && ((uint64_t *)known->items)[index] != set)
        index++;
    if (index == SCENE_MAX_INTERSECTIONS)
        return 0;
    if (index == known->count && !list_lengthen(known, index + 1, sizeof set))
        return SIZE_MAX;
    ((uint64_t *)known->items)[index] = set;
    return SCENE_MAX_LAYERS + 1 + index;
}

size_t property_find_layer(list *layers, const char *name) {
    for (size_t i = 0; i < layers->count; i++)
        if (strcmp(list_string(layers, i), name) == 0)
            return i + 1;
    if (layers->count == SCENE_MAX_LAYERS)
        return 0;
    return list_add_string(layers, "%s", name) ? layers->count : SIZE_MAX;
}

source_mate property_mate(json_field entry) {
    json_field at = field_get(entry, "mate");
    source_mate mate = {.given = at.value, .rotation = {0, 0, 0, 1}};
    field_allow_keys(at, WORDS("position", "rotation"));
    field_numbers(field_get(at, "position"), mate.position, 3, SCENE_MAX_EXTENT);
    property_rotation(field_get(at, "rotation"), mate.rotation);
    return mate;
}

void property_socket(json_field entry, source_socket *socket) {
    json_field array = field_get(entry, "accepts");
    socket->accepts =
        property_entries(array, SCENE_MAX_OBJECTS, sizeof *socket->accepts, &socket->accept_count);
    for (size_t i = 0; i < socket->accept_count && field_ok(array); i++)
        socket->accepts[i] = property_name(field_at(array, i), field_text(field_at(array, i), ""));
    socket->radius = field_number(field_get(entry, "radius"), 0.1, 0.001, 10);
    socket->has_guide = field_get(entry, "guide").value;
    socket->guide = field_number(field_get(entry, "guide"), 0, 0, 1);
    socket->angle = field_number(field_get(entry, "angle"), 0, 0.1, 180);
    socket->parent.name = property_optional_name(field_get(entry, "parent"));
}

static float *setting_of(walk_settings *walk, size_t index) {
    return (float *)((char *)walk + settings[index].offset);
}

walk_settings property_walk(json_field entry) {
    json_field at = field_get(entry, "walk"), bump = field_get(at, "bump");
    field_allow_keys(
        at, WORDS("radius", "step", "slope", "speed", "teleport", "reach", "strength", "bump"));
    field_allow_keys(bump, WORDS("width", "length", "height"));
    walk_settings walk = walk_settings_default();
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        json_field given = field_get(settings[i].in_bump ? bump : at, settings[i].key);
        *setting_of(&walk, i) = (float)field_number(given, NAN, settings[i].low, settings[i].high);
    }
    return walk;
}

void property_fill_walk(walk_settings *walk, walk_settings from) {
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (isnan(*setting_of(walk, i)))
            *setting_of(walk, i) = *setting_of(&from, i);
}
