#include "scene/import/condition.h"

#include <math.h>

#include "scene/import/property.h"

static void read_at(json_field entry, source_condition *condition) {
    json_field at = field_get(entry, "at");
    if (!condition->object)
        field_fail(entry,
                   "a condition needs an \"object\" with \"at\", a \"socket\" or a \"zone\"");
    else if (!at.value)
        field_fail(entry, "\"at\" is missing: \"min\", \"max\", a label of the joint, or a number");
    else if (json_is_string(at.value))
        condition->at = property_optional_name(at);
    else
        condition->value = field_number(at, 0, -INFINITY, INFINITY);
}

static void read_condition(json_field entry, source_condition *condition) {
    if (json_is_string(entry.value))
        field_fail(entry,
                   "\"%.60s\" is not a condition, such as {\"object\": \"valve\", \"at\": "
                   "\"min\"}, or in extras \"valve at min\", \"bolt out\" or \"tag in hook\"",
                   json_string_value(entry.value));
    if (field_get(entry, "step").value)
        field_fail(entry, "\"step\" is about a course, and this version has no courses");
    field_allow_keys(entry, WORDS("object", "at", "socket", "zone", "not"));
    json_field socket = field_get(entry, "socket"), zone = field_get(entry, "zone");
    if (!!socket.value + !!zone.value + !!field_get(entry, "at").value > 1)
        field_fail(entry, "a condition has only one of \"at\", \"socket\" and \"zone\"");
    condition->negated = field_flag(field_get(entry, "not"), false);
    condition->object = property_optional_name(field_get(entry, "object"));
    condition->place = property_optional_name(socket.value ? socket : zone);
    if (condition->place)
        condition->kind = socket.value ? CONDITION_SOCKET : CONDITION_ZONE;
    else
        read_at(entry, condition);
}

void condition_read_all(json_field at, list *conditions) {
    bool single = json_is_object(at.value) || json_is_string(at.value);
    size_t count = single ? 1 : field_count(at);
    *conditions = LIST_OF(source_condition);
    if (count > CONDITION_MAX_COUNT)
        field_fail(at, "%zu conditions are more than the limit of %d", count, CONDITION_MAX_COUNT);
    for (size_t i = 0; i < count && field_ok(at); i++) {
        source_condition *condition = list_add(conditions, 1);
        if (condition)
            read_condition(single ? at : field_at(at, i), condition);
        else
            field_fail(at, OUT_OF_MEMORY);
    }
}
