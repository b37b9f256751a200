#include "server/cli/report.h"

#include <jansson.h>
#include <math.h>

#include "server/runtime/memory.h"

enum { JSON_DIGITS = 15 };

static const char *const collider_names[] = {
    [COLLIDER_MESH] = "mesh", [COLLIDER_BOX] = "box", [COLLIDER_NONE] = "none"};

static json_t *point_json(const double point[3]) {
    return json_pack("[fff]", point[0], point[1], point[2]);
}

static json_t *rotation_json(const double q[4]) {
    return json_pack("[ffff]", q[0], q[1], q[2], q[3]);
}

static json_t *names_json(char *const *names, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(names[i]));
    return array;
}

// These three leave out a key that says nothing.
static void set_given(json_t *entry, const char *key, json_t *value) {
    memory_require(!value || json_object_set_new(entry, key, value) == 0);
}

static void set_number(json_t *entry, const char *key, bool given, double value) {
    set_given(entry, key, given ? json_real(value) : NULL);
}

static void set_flag(json_t *entry, const char *key, bool on) {
    set_given(entry, key, on ? json_true() : NULL);
}

static json_t *parent_json(const scene_description *description, source_parent parent) {
    return parent.id ? json_string(description->objects[parent.id - 1].name) : NULL;
}

static json_t *animation_json(const source_joint *joint) {
    json_t *keyframes = json_array();
    const source_keyframe *keys = joint->keyframes.items;
    for (size_t i = 0; i < joint->keyframes.count; i++)
        json_array_append_new(keyframes, json_pack("{sf so so}", "time", keys[i].time, "position",
                                                   point_json(keys[i].position), "rotation",
                                                   rotation_json(keys[i].rotation)));
    return json_pack("{sf sb sb so}", "duration", joint->max, "loops", joint->loops, "locked",
                     joint->locked, "keyframes", keyframes);
}

static json_t *joint_json(const source_joint *joint) {
    json_t *entry =
        joint->type == JOINT_ANIMATION
            ? animation_json(joint)
            : json_pack("{ss so so sf sf sb}", "type", description_joint_name(joint->type),
                        "anchor", point_json(joint->anchor), "axis", point_json(joint->axis), "min",
                        joint->min, "max", joint->max, "locked", joint->locked);
    set_number(entry, "value", joint->has_value, joint->value);
    set_number(entry, "pitch", joint->type == JOINT_SCREW, joint->pitch);
    set_flag(entry, "comes_out", joint->comes_out);
    set_number(entry, "spring", joint->has_spring, joint->spring);
    set_number(entry, "speed", joint->speed > 0, joint->speed);
    set_flag(entry, "collide", joint->collide);
    if (joint->tools.count > 0)
        set_given(entry, "tool", names_json(joint->tools.items, joint->tools.count));
    if (joint->labels[0] || joint->labels[1])
        set_given(entry, "labels",
                  json_pack("{ss* ss*}", "min", joint->labels[0], "max", joint->labels[1]));
    return entry;
}

static json_t *conditions_json(const list *conditions) {
    json_t *array = conditions->count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < conditions->count; i++) {
        const source_condition *condition = (const source_condition *)conditions->items + i;
        json_t *entry =
            json_pack("{ss* ss* ss*}", "object", condition->object, "at", condition->at,
                      condition->kind == CONDITION_ZONE ? "zone" : "socket", condition->place);
        set_number(entry, "at", condition->kind == CONDITION_JOINT && !condition->at,
                   condition->value);
        set_flag(entry, "not", condition->negated);
        json_array_append_new(array, entry);
    }
    return array;
}

static void set_machine_keys(json_t *entry, const scene_description *description, uint32_t id) {
    const source_object *object = &description->objects[id - 1];
    double total_mass = report_total_mass(description, id);
    set_given(entry, "parent", parent_json(description, object->parent));
    set_number(entry, "total_mass", total_mass > object->mass, total_mass);
    if (object->socket)
        set_given(entry, "socket", json_string(description->sockets[object->socket - 1].name));
    set_given(entry, "requires", conditions_json(&object->conditions));
    set_flag(entry, "locked", object->locked);
    set_flag(entry, "tool", object->tool);
    set_flag(entry, "ratchet", object->ratchet);
    set_flag(entry, "climb", object->climb);
    set_number(entry, "friction", object->has_friction, object->friction);
    set_number(entry, "bounce", object->has_bounce, object->bounce);
    if (object->mate.given)
        set_given(entry, "mate",
                  json_pack("{so so}", "position", point_json(object->mate.position), "rotation",
                            rotation_json(object->mate.rotation)));
}

static json_t *object_json(const scene_description *description, size_t index) {
    const source_object *object = &description->objects[index];
    json_t *entry =
        json_pack("{sI ss so so sI ss ss sb sb}", "id", (json_int_t)index + 1, "name", object->name,
                  "position", point_json(object->placement.position), "rotation",
                  rotation_json(object->placement.rotation), "triangles",
                  (json_int_t)description->object_meshes[object->mesh].triangle_count, "url",
                  object->placement.url, "collider", collider_names[object->placement.collider],
                  "push", object->push, "present", !object->absent);
    if (object->node.given)
        set_given(entry, "node", json_integer((json_int_t)object->node.index));
    set_number(entry, "mass", object->mass > 0, object->mass);
    if (object->joint.type != JOINT_NONE)
        set_given(entry, object->joint.type == JOINT_ANIMATION ? "animation" : "joint",
                  joint_json(&object->joint));
    set_machine_keys(entry, description, (uint32_t)index + 1);
    return entry;
}

static json_t *socket_json(const scene_description *description, const source_socket *socket) {
    json_t *entry = json_pack("{ss so sf so}", "name", socket->name, "position",
                              point_json(socket->position), "radius", socket->radius, "accepts",
                              names_json(socket->accepts, socket->accept_count));
    set_given(entry, "parent", parent_json(description, socket->parent));
    set_number(entry, "guide", socket->has_guide, socket->guide);
    set_number(entry, "angle", socket->angle > 0, socket->angle);
    set_flag(entry, "thread", socket->thread);
    return entry;
}

static void append(json_t *report, const char *key, json_t *entry) {
    memory_require(json_array_append_new(json_object_get(report, key), entry) == 0);
}

static void fill_lists(json_t *report, const scene_description *description) {
    for (size_t i = 0; i < description->spawn_count; i++) {
        const source_spawn *spawn = &description->spawns[i];
        append(report, "spawn",
               json_pack("{so sf}", "position", point_json(spawn->position), "yaw",
                         spawn->yaw * 180 / M_PI));
    }
    for (size_t i = 0; i < description->object_count; i++)
        append(report, "objects", object_json(description, i));
    for (size_t i = 0; i < description->socket_count; i++)
        append(report, "sockets", socket_json(description, &description->sockets[i]));
    for (size_t i = 0; i < description->zone_count; i++) {
        const source_zone *zone = &description->zones[i];
        append(report, "zones",
               json_pack("{ss so so so so*}", "name", zone->name, "position",
                         point_json(zone->position), "rotation", rotation_json(zone->rotation),
                         "size", point_json(zone->size), "parent",
                         parent_json(description, zone->parent)));
    }
    for (uint32_t i = 0; i < description->layers.count; i++)
        append(report, "layers",
               json_pack("{ss sI}", "name", list_string(&description->layers, i), "triangles",
                         (json_int_t)report_layer_triangles(description, i + 1)));
    for (size_t i = 0; i < description->file_count; i++)
        append(report, "files", json_string(description->files[i].url));
    for (size_t i = 0; i < description->warnings.count; i++)
        append(report, "warnings", json_string(list_string(&description->warnings, i)));
}

static double to_hundredths(double value) {
    return round(value * 100) / 100;
}

static json_t *advice_json(unit_guess guess) {
    static const char *const axes[] = {"-z", "y", "z"};
    if (!guess_is_advice(guess))
        return NULL;
    const double rotation[4] = {-guess.up_z * M_SQRT1_2 + 0.0, 0, 0, guess.up_z ? M_SQRT1_2 : 1};
    return json_pack("{sf ss ss so}", "scale", guess.scale, "units", guess.units, "up",
                     axes[guess.up_z + 1], "rotation", rotation_json(rotation));
}

static json_t *ground_json(const supplied_ground *ground) {
    return ground->size[0] > 0 ? json_pack("{so s[ff]}", "position", point_json(ground->position),
                                           "size", ground->size[0], ground->size[1])
                               : NULL;
}

static json_t *reach_json(const reach *reach) {
    if (!reach)
        return NULL;
    const double *area = reach->area;
    return json_pack("{sf sf sf sf sb}", "area", to_hundredths(reach_total(area)), "upright",
                     to_hundredths(area[ACCESS_UPRIGHT]), "crouching",
                     to_hundredths(area[ACCESS_CROUCHING]), "one_way",
                     to_hundredths(area[ACCESS_ONE_WAY]), "complete", reach->complete);
}

char *report_json(const scene *scene, const reach *reach) {
    const baked_scene *baked = scene->baked;
    const scene_summary *summary = &scene->summary;
    json_t *grid = json_pack("{si si sf sI}", "columns", baked->grid.columns, "rows",
                             baked->grid.rows, "cell_size", baked->grid.cell_size, "obstacles",
                             (json_int_t)baked->obstacles.count);
    json_t *report =
        json_pack("{ss sI sf so so s[] s[] s[] s[] s[] sI sf so sI s[] s[] so*}", "name",
                  scene->description.name, "triangles", (json_int_t)summary->triangles, "area",
                  summary->area, "min", point_json(summary->min), "max", point_json(summary->max),
                  "spawn", "objects", "sockets", "zones", "layers", "climbable_triangles",
                  (json_int_t)report_climbable_triangles(&scene->description), "strength",
                  to_hundredths(scene->description.walk.strength), "grid", grid, "baked_bytes",
                  (json_int_t)baked->size, "files", "warnings", "reachable", reach_json(reach));
    fill_lists(report, &scene->description);
    set_given(report, "advice", advice_json(scene->guess));
    set_given(report, "ground", ground_json(&scene->start.ground));
    char *text = json_dumps(report, JSON_REAL_PRECISION(JSON_DIGITS));
    memory_require(text);
    json_decref(report);
    return text;
}
