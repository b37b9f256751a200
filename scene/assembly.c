#include "scene/assembly.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collision/geometry/assembly.h"
#include "scene/import/text.h"

// Of the socket that a part is given: it is let go within this of its place.
#define OWN_SOCKET_RADIUS 0.08

enum { MOST_SUGGESTIONS = 100 };

// `items` is an array of structs that each begin with their name. Returns its number, or 0.
static uint32_t find_named(const void *items, size_t count, size_t size, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(*(char *const *)((const char *)items + i * size), name) == 0)
            return (uint32_t)i + 1;
    return 0;
}

uint32_t assembly_find_object(const scene_description *description, const char *name) {
    return find_named(description->objects, description->object_count, sizeof(source_object), name);
}

uint32_t assembly_find_socket(const scene_description *description, const char *name) {
    return find_named(description->sockets, description->socket_count, sizeof(source_socket), name);
}

// Adds to the error the object that `name` may be a slip for, unless there have been very many.
static void suggest_object(const scene_description *description, const char *name, failure *error) {
    if (description->warnings.count > MOST_SUGGESTIONS || assembly_find_object(description, name))
        return;
    for (size_t i = 0; i < description->object_count; i++) {
        const char *other = description->objects[i].name;
        if (text_typo_for(name, (const char *[]){other, NULL})) {
            size_t length = strlen(error->message);
            snprintf(error->message + length, sizeof error->message - length,
                     "; did you mean \"%s\"?", other);
            return;
        }
    }
}

// Makes a warning of the error, as for any mistake in a glTF's extras. False when out of memory.
static bool forgive(scene_description *description, const failure *error, const char *outcome) {
    const char *cause = error->message + strnlen(error->message, strlen(description->name) + 2);
    return description_warn(description, "%s%s", cause, outcome);
}

static bool forgive_parent(scene_description *description, source_parent *parent, failure *error) {
    if (!parent->from_extras)
        return false;
    free(parent->name);
    *parent = (source_parent){0};
    return forgive(description, error, " (\"parent\" is ignored)");
}

static bool find_parent(scene_description *description, const char *kind, const char *name,
                        source_parent *parent, failure *error) {
    parent->id = parent->name ? assembly_find_object(description, parent->name) : 0;
    if (parent->id || !parent->name)
        return true;
    failure_set(error, "%s: %s \"%s\": its parent \"%s\" is no object of the scene",
                description->name, kind, name, parent->name);
    suggest_object(description, parent->name, error);
    return forgive_parent(description, parent, error);
}

static bool refuse_cycle(const scene_description *description, uint32_t first, failure *error) {
    const source_object *objects = description->objects;
    char chain[sizeof error->message];
    size_t length = 0;
    uint32_t id = first;
    do {
        length += (size_t)snprintf(chain + length, sizeof chain - length, "\"%s\" -> ",
                                   objects[id - 1].name);
        id = objects[id - 1].parent.id;
    } while (id != first && length < sizeof chain);
    return failure_set(error, "%s: the parents form a cycle: %s\"%s\"", description->name, chain,
                       objects[first - 1].name);
}

// Cycles come first, since every chain that leads into one is too long as well.
static bool check_trees(const scene_description *description, failure *error) {
    const source_object *deep = NULL;
    for (uint32_t id = 1; id <= description->object_count; id++) {
        uint32_t above = id;
        for (size_t depth = 0; above && depth <= description->object_count; depth++) {
            above = description->objects[above - 1].parent.id;
            if (above == id)
                return refuse_cycle(description, id, error);
            if (above && depth == ASSEMBLY_MOST_DEPTH)
                deep = &description->objects[id - 1];
        }
    }
    return !deep || failure_set(error, "%s: object \"%s\": it has over %d parents above it",
                                description->name, deep->name, ASSEMBLY_MOST_DEPTH);
}

// How many parents are above it; or more than there are objects, if they never end.
static size_t count_parents(const scene_description *description, uint32_t id, bool *in_cycle) {
    size_t count = 0;
    uint32_t above = description->objects[id - 1].parent.id;
    for (; above && above != id && count <= description->object_count; count++)
        above = description->objects[above - 1].parent.id;
    *in_cycle = above == id;
    return count;
}

// Cuts the cycles and the overlong chains that extras made, so that the scene still loads.
static bool mend_trees(scene_description *description, failure *error) {
    bool ok = true, in_cycle;
    for (uint32_t id = 1; ok && id <= description->object_count; id++) {
        source_parent *parent = &description->objects[id - 1].parent;
        count_parents(description, id, &in_cycle);
        if (parent->from_extras && in_cycle)
            ok = refuse_cycle(description, id, error) || forgive_parent(description, parent, error);
    }
    for (uint32_t id = 1; ok && id <= description->object_count; id++) {
        source_object *object = &description->objects[id - 1];
        if (object->parent.from_extras &&
            count_parents(description, id, &in_cycle) > ASSEMBLY_MOST_DEPTH)
            ok = failure_set(error, "%s: object \"%s\": it has over %d parents above it",
                             description->name, object->name, ASSEMBLY_MOST_DEPTH) ||
                 forgive_parent(description, &object->parent, error);
    }
    return ok;
}

static bool find_parents(scene_description *description, failure *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < description->object_count; i++)
        ok = find_parent(description, "object", description->objects[i].name,
                         &description->objects[i].parent, error);
    for (size_t i = 0; ok && i < description->socket_count; i++)
        ok = find_parent(description, "socket", description->sockets[i].name,
                         &description->sockets[i].parent, error);
    for (size_t i = 0; ok && i < description->zone_count; i++)
        ok = find_parent(description, "zone", description->zones[i].name,
                         &description->zones[i].parent, error);
    return ok && mend_trees(description, error) && check_trees(description, error);
}

static quat quat_of(const double q[4]) {
    return quat_unit((quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]});
}

// A socket at the object's mating point, as the object is placed.
static source_socket socket_under(const source_object *object) {
    const double *point = object->mate.position;
    quat placed = quat_of(object->placement.rotation);
    vec3 offset = quat_rotate(placed, (vec3){(float)point[0], (float)point[1], (float)point[2]});
    quat turn = quat_mul(placed, quat_of(object->mate.rotation));
    const double *origin = object->placement.position;
    return (source_socket){
        .position = {origin[0] + offset.x, origin[1] + offset.y, origin[2] + offset.z},
        .rotation = {turn.x, turn.y, turn.z, turn.w},
        .radius = OWN_SOCKET_RADIUS,
        .parent.id = object->parent.id};
}

// The socket that the author made for this very object, on its parent and where it is; or 0.
static uint32_t find_authored(const scene_description *description, const source_object *object) {
    source_socket wanted = socket_under(object);
    for (uint32_t i = 0; i < description->socket_count; i++) {
        const source_socket *socket = &description->sockets[i];
        const double *a = socket->position;
        const double *b = wanted.position;
        if (socket->parent.id != object->parent.id ||
            hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]) > socket->radius ||
            !find_named(socket->accepts, socket->accept_count, sizeof(char *), object->name))
            continue;
        const source_object *earlier = description->objects;
        while (earlier < object && earlier->socket != i + 1)
            earlier++;
        if (earlier == object)
            return i + 1;
    }
    return 0;
}

// It is named after its object. The array has space for it.
static bool add_own_socket(scene_description *description, uint32_t id) {
    source_object *object = &description->objects[id - 1];
    char name[SCENE_MAX_NAME_BYTES + 1];
    snprintf(name, sizeof name, "%s", object->name);
    for (size_t number = description->socket_count + 1; assembly_find_socket(description, name);
         number++)
        snprintf(name, sizeof name, "socket-%zu", number);
    source_socket *added = &description->sockets[description->socket_count++];
    *added = socket_under(object);
    added->name = strdup(name);
    added->thread = object->joint.comes_out ? id : 0;
    added->accepts = calloc(1, sizeof *added->accepts);
    if (added->accepts)
        added->accepts[added->accept_count++] = strdup(object->name);
    object->socket = (uint32_t)description->socket_count;
    return added->name && added->accepts && added->accepts[0];
}

static bool give_sockets(scene_description *description, failure *error) {
    size_t most = description->socket_count + description->object_count + 1;
    source_socket *sockets = realloc(description->sockets, most * sizeof *sockets);
    bool ok = sockets;
    if (sockets)
        description->sockets = sockets;
    for (uint32_t id = 1; ok && id <= description->object_count; id++) {
        source_object *object = &description->objects[id - 1];
        object->joint.comes_out &= object->joint.type == JOINT_SCREW;
        bool fastened = object->joint.type == JOINT_NONE && object->parent.id;
        object->socket = fastened ? find_authored(description, object) : 0;
        if (!object->socket && (fastened || object->joint.comes_out))
            ok = add_own_socket(description, id);
    }
    return ok || failure_set(error, "%s: " OUT_OF_MEMORY, description->name);
}

static bool is_called(const char *at, const char *end, const char *label) {
    return strcmp(at, end) == 0 || (label && strcmp(at, label) == 0);
}

// Returns the name that is wrong, and says in `fault` how; or NULL.
static const char *resolve_condition(const scene_description *description,
                                     source_condition *condition, const char **fault) {
    *fault = "is no object of the scene";
    if (condition->object &&
        !(condition->object_id = assembly_find_object(description, condition->object)))
        return condition->object;
    if (condition->kind != CONDITION_JOINT) {
        bool zone = condition->kind == CONDITION_ZONE;
        *fault = zone ? "is no zone of the scene" : "is no socket of the scene";
        condition->place_number = zone ? find_named(description->zones, description->zone_count,
                                                    sizeof(source_zone), condition->place)
                                       : assembly_find_socket(description, condition->place);
        // A part that starts in a socket of the author's has none named after it.
        uint32_t part = zone || condition->place_number
                            ? 0
                            : assembly_find_object(description, condition->place);
        if (part) {
            *fault = "has no socket, since it is neither fastened to a parent nor a screw that "
                     "comes out";
            condition->place_number = description->objects[part - 1].socket;
        }
        return condition->place_number ? NULL : condition->place;
    }
    const source_joint *joint = &description->objects[condition->object_id - 1].joint;
    *fault = "has no joint";
    if (joint->type == JOINT_NONE)
        return condition->object;
    *fault = "is not \"min\", \"max\" or a label of that joint";
    if (condition->at && is_called(condition->at, "min", joint->labels[0]))
        condition->value = joint->min;
    else if (condition->at && is_called(condition->at, "max", joint->labels[1]))
        condition->value = joint->max;
    else
        return condition->at;
    return NULL;
}

static bool resolve_tools(scene_description *description, source_object *object, failure *error) {
    for (size_t i = 0; i < object->joint.tools.count; i++) {
        const char *name = list_string(&object->joint.tools, i);
        uint32_t tool = assembly_find_object(description, name);
        if (tool) {
            description->objects[tool - 1].tool = true;
            continue;
        }
        failure_set(error, "%s: object \"%s\": joint.tool: \"%s\" is no object of the scene",
                    description->name, object->name, name);
        suggest_object(description, name, error);
        if (!object->node.given || !forgive(description, error, ""))
            return false;
    }
    return true;
}

static bool resolve_object(scene_description *description, source_object *object, failure *error) {
    source_condition *conditions = object->conditions.items;
    size_t kept = 0;
    bool ok = resolve_tools(description, object, error);
    for (size_t i = 0; i < object->conditions.count; i++) {
        const char *fault;
        const char *name = ok ? resolve_condition(description, &conditions[i], &fault) : NULL;
        if (!name) {
            conditions[kept++] = conditions[i];
            continue;
        }
        failure_set(error, "%s: object \"%s\": requires[%zu]: \"%s\" %s", description->name,
                    object->name, i, name, fault);
        suggest_object(description, name, error);
        ok = object->node.given && forgive(description, error, " (the condition is ignored)");
        description_free_condition(&conditions[i]);
    }
    object->conditions.count = kept;
    return ok;
}

// An animation's stops are its ends, and what is absent takes its parts with it.
static void fill_in(scene_description *description, source_object *object) {
    source_joint *joint = &object->joint;
    if (joint->type == JOINT_ANIMATION) {
        joint->min = 0;
        joint->max = ((source_keyframe *)joint->keyframes.items)[joint->keyframes.count - 1].time;
        joint->speed = joint->speed > 0 ? joint->speed : 1;
    }
    for (uint32_t above = object->parent.id; above;
         above = description->objects[above - 1].parent.id)
        object->absent |= description->objects[above - 1].absent;
}

bool assembly_resolve(scene_description *description, failure *error) {
    if (!find_parents(description, error) || !give_sockets(description, error))
        return false;
    for (size_t i = 0; i < description->object_count; i++)
        fill_in(description, &description->objects[i]);
    for (size_t i = 0; i < description->object_count; i++)
        if (!resolve_object(description, &description->objects[i], error))
            return false;
    return true;
}
