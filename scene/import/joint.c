#include "scene/import/joint.h"

#include <math.h>
#include <string.h>

#include "scene/import/affine.h"
#include "scene/import/property.h"

#define MAX_TRAVEL 1000.0
#define LEAST_SPEED 1e-4
#define LEAST_PITCH 1e-5
#define MAX_PITCH 1.0

// With its default stops, a screw then rises by a centimetre.
#define DEFAULT_PITCH 0.002

static const struct {
    double default_max, limit, max_speed;
} ranges[] = {
    [JOINT_HINGE] = {90, MAX_DEGREES, 3600},
    [JOINT_SLIDER] = {0.5, MAX_TRAVEL, 100},
    [JOINT_SCREW] = {1800, MAX_DEGREES, 3600},
    [JOINT_ANIMATION] = {.max_speed = 100},
};

static void read_axis(json_field at, source_joint *joint) {
    joint->axis[1] = 1;
    field_numbers(field_get(at, "anchor"), joint->anchor, 3, SCENE_MAX_EXTENT);
    field_numbers(field_get(at, "axis"), joint->axis, 3, MAX_SCALE);
    if (vector_normalize(joint->axis, 3) < MIN_SCALE)
        field_fail(field_get(at, "axis"), "an axis needs a direction, so it cannot be zero");
}

static void read_stops(json_field at, source_joint *joint) {
    double limit = ranges[joint->type].limit;
    joint->min = field_number(field_get(at, "min"), 0, -limit, limit);
    joint->max = field_number(field_get(at, "max"), ranges[joint->type].default_max, -limit, limit);
    if (joint->min > joint->max)
        field_fail(at, "\"min\" (%g) is above \"max\" (%g)", joint->min, joint->max);
}

static bool is_word(const char *text, const char *word) {
    return text && word && strcmp(text, word) == 0;
}

static void read_labels(json_field at, source_joint *joint) {
    field_allow_keys(at, WORDS("min", "max"));
    joint->labels[0] = property_optional_name(field_get(at, "min"));
    joint->labels[1] = property_optional_name(field_get(at, "max"));
    if (is_word(joint->labels[0], joint->labels[1]))
        field_fail(at, "both ends are called \"%s\"", joint->labels[0]);
    if (is_word(joint->labels[0], "max") || is_word(joint->labels[1], "min"))
        field_fail(at, "\"min\" and \"max\" cannot stand for the opposite end");
}

// A number between the stops, or the word for one of them.
static double read_value(json_field at, const source_joint *joint) {
    const char *word = json_string_value(at.value);
    if (is_word(word, "min") || is_word(word, joint->labels[0]))
        return joint->min;
    if (is_word(word, "max") || is_word(word, joint->labels[1]))
        return joint->max;
    double value = field_number(at, 0, -INFINITY, INFINITY);
    if (at.value && (value < joint->min || value > joint->max))
        field_fail(at, "%g is outside the stops, which are at %g and %g", value, joint->min,
                   joint->max);
    return value;
}

static void read_thread(json_field at, source_joint *joint) {
    json_field pitch = field_get(at, "pitch"), comes_out = field_get(at, "comes_out");
    joint->comes_out = field_flag(comes_out, false);
    if (joint->type == JOINT_SCREW) {
        joint->pitch = field_number(pitch, DEFAULT_PITCH, -MAX_PITCH, MAX_PITCH);
        if (fabs(joint->pitch) < LEAST_PITCH)
            field_fail(pitch, "a screw advances by at least %.5f m a turn; otherwise it is a hinge",
                       LEAST_PITCH);
    } else if (pitch.value || joint->comes_out) {
        field_fail(pitch.value ? pitch : comes_out,
                   "only a screw %s, and this joint's \"type\" is \"%s\"",
                   pitch.value ? "has a pitch" : "comes out", description_joint_name(joint->type));
    }
}

static void read_tools(json_field at, source_joint *joint) {
    property_names(at, &joint->tools);
    if (joint->tools.count > 0 && joint->type == JOINT_SLIDER)
        field_fail(at, "a tool turns a hinge or a screw, and this joint's \"type\" is \"slider\"");
}

static void read_state(json_field at, source_joint *joint) {
    read_labels(field_get(at, "labels"), joint);
    joint->locked = field_flag(field_get(at, "locked"), false);
    joint->has_value = field_get(at, "value").value;
    joint->value = read_value(field_get(at, "value"), joint);
    joint->speed =
        field_number(field_get(at, "speed"), 0, LEAST_SPEED, ranges[joint->type].max_speed);
    joint->collide = field_flag(field_get(at, "collide"), false);
}

void joint_read(json_field at, source_joint *joint) {
    if (!at.value)
        return;
    if (joint->type == JOINT_ANIMATION) {
        read_state(at, joint);
        return;
    }
    field_allow_keys(at, WORDS("type", "anchor", "axis", "min", "max", "pitch", "comes_out",
                               "spring", "tool", "locked", "value", "speed", "labels", "collide"));
    joint->type =
        JOINT_HINGE + field_choice(field_get(at, "type"), WORDS("hinge", "slider", "screw"), 0);
    read_axis(at, joint);
    read_stops(at, joint);
    read_state(at, joint);
    joint->has_spring = field_get(at, "spring").value;
    joint->spring = read_value(field_get(at, "spring"), joint);
    read_thread(at, joint);
    read_tools(field_get(at, "tool"), joint);
}
