#include "scene/import/property.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "scene/import/affine.h"

#define MAX_DEGREES 360000.0 // A thousand turns.
#define MAX_TRAVEL 1000.0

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

collider_kind property_collider(json_field entry, collider_kind fallback) {
    static const char *const names[] = {
        [COLLIDER_MESH] = "mesh", [COLLIDER_BOX] = "box", [COLLIDER_NONE] = "none", NULL};
    return field_choice(field_get(entry, "collider"), names, (int)fallback);
}

double property_mass(json_field entry) {
    return field_number(field_get(entry, "mass"), 0, 0.0001, 100000);
}

source_joint property_joint(json_field entry) {
    json_field at = field_get(entry, "joint");
    if (!at.value)
        return (source_joint){.type = JOINT_NONE};
    field_allow_keys(at, WORDS("type", "anchor", "axis", "min", "max", "locked"));
    bool slides = field_choice(field_get(at, "type"), WORDS("hinge", "slider"), 0) == 1;
    source_joint joint = {.type = slides ? JOINT_SLIDER : JOINT_HINGE, .axis = {0, 1, 0}};
    field_numbers(field_get(at, "anchor"), joint.anchor, 3, SCENE_MAX_EXTENT);
    field_numbers(field_get(at, "axis"), joint.axis, 3, MAX_SCALE);
    if (vector_normalize(joint.axis, 3) < MIN_SCALE)
        field_fail(field_get(at, "axis"), "an axis needs a direction, so it cannot be zero");
    double limit = slides ? MAX_TRAVEL : MAX_DEGREES;
    joint.min = field_number(field_get(at, "min"), 0, -limit, limit);
    joint.max = field_number(field_get(at, "max"), slides ? 0.5 : 90, -limit, limit);
    if (joint.min > joint.max)
        field_fail(at, "\"min\" (%g) is above \"max\" (%g)", joint.min, joint.max);
    joint.locked = field_flag(field_get(at, "locked"), false);
    return joint;
}

bool property_push(json_field entry, const source_joint *joint) {
    return field_flag(field_get(entry, "push"), joint->type != JOINT_NONE);
}

double property_yaw(json_field entry) {
    double degrees = field_number(field_get(entry, "yaw"), 0, -MAX_DEGREES, MAX_DEGREES);
    return remainder(degrees, 360) * M_PI / 180;
}

double property_radius(json_field entry) {
    return field_number(field_get(entry, "radius"), 0.1, 0.001, 10);
}

void property_accepts(json_field entry, source_socket *socket) {
    json_field array = field_get(entry, "accepts");
    socket->accepts =
        property_entries(array, SCENE_MAX_OBJECTS, sizeof *socket->accepts, &socket->accept_count);
    for (size_t i = 0; i < socket->accept_count && field_ok(array); i++)
        socket->accepts[i] = property_name(field_at(array, i), field_text(field_at(array, i), ""));
}

static float *setting_of(walk_settings *walk, size_t index) {
    return (float *)((char *)walk + settings[index].offset);
}

walk_settings property_walk(json_field entry) {
    json_field at = field_get(entry, "walk"), bump = field_get(at, "bump");
    field_allow_keys(at, WORDS("radius", "step", "slope", "speed", "teleport", "reach", "bump"));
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
