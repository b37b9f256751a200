#include "scene/import/object.h"

#include "scene/import/condition.h"
#include "scene/import/joint.h"
#include "scene/import/property.h"

static void read_material(json_field entry, source_object *object) {
    json_field friction = field_get(entry, "friction"), bounce = field_get(entry, "bounce");
    object->mass = field_number(field_get(entry, "mass"), 0, 0.0001, 100000);
    object->has_friction = friction.value;
    object->friction = field_number(friction, 0, 0, 10);
    object->has_bounce = bounce.value;
    object->bounce = field_number(bounce, 0, 0, 1);
}

static void read_tool(json_field entry, source_object *object) {
    json_field tool = field_get(entry, "tool");
    if (json_is_string(tool.value) || json_is_array(tool.value))
        field_fail(tool, "true makes this object a tool; the tools that turn it are its joint's "
                         "\"tool\"");
    object->ratchet = field_flag(field_get(entry, "ratchet"), false);
    object->tool = field_flag(tool, object->ratchet);
    if (object->ratchet && !object->tool)
        field_fail(field_get(entry, "ratchet"), "a ratchet is a tool, but \"tool\" is false");
}

void object_read(json_field entry, source_object *object) {
    read_material(entry, object);
    joint_read(field_get(entry, "joint"), &object->joint);
    joint_type type = object->joint.type;
    // A bolt that is out would be flicked away by the fingers that reach for it.
    bool stays_on_joint = type != JOINT_NONE && type != JOINT_ANIMATION && !object->joint.comes_out;
    object->push = field_flag(field_get(entry, "push"), stays_on_joint);
    object->absent = !field_flag(field_get(entry, "present"), true);
    object->locked = field_flag(field_get(entry, "locked"), false);
    object->climb = field_flag(field_get(entry, "climb"), false);
    read_tool(entry, object);
    object->mate = property_mate(entry);
    object->parent.name = property_optional_name(field_get(entry, "parent"));
    condition_read_all(field_get(entry, "requires"), &object->conditions);
}
