#include "scene/assembly_warnings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/assembly.h"

// A joint that starts within this share of its travel from a value may count as being at it.
#define NEAR_SHARE 0.05

enum { CHAIN_SIZE = 768 };

typedef enum { UNSEEN, ON_PATH, DONE } visit_state;

typedef struct {
    uint32_t top; // Of its tree.
    uint32_t waits_for;
    visit_state state;
    bool has_fixed_part;
} object_facts;

typedef struct {
    scene_description *description;
    object_facts *facts; // By id.
    uint32_t *occupants; // By socket number: the part that starts in it, or 0.
    bool out_of_memory;
} checker;

static const source_object *object_of(const checker *checker, uint32_t id) {
    return &checker->description->objects[id - 1];
}

static const source_condition *condition_at(const source_object *object, size_t index) {
    return (const source_condition *)object->conditions.items + index;
}

static bool is_powered(const source_joint *joint) {
    return joint->type == JOINT_ANIMATION || (joint->speed > 0 && !joint->has_spring);
}

static bool can_be_loose(const source_object *object) {
    return object->joint.type == JOINT_NONE || object->joint.comes_out;
}

#define WARN(checker, object, format, ...)                                                         \
    ((checker)->out_of_memory |= !description_warn(                                                \
         (checker)->description, "object \"%s\": " format, (object)->name, __VA_ARGS__))

// ---- Tools and pivots

static void check_tools(checker *checker, const source_object *object) {
    const source_joint *joint = &object->joint;
    if (joint->tools.count > 0 && is_powered(joint))
        WARN(checker, object, "\"speed\" powers its joint, so \"%s\" cannot turn it",
             list_string(&joint->tools, 0));
    for (size_t i = 0; i < joint->tools.count; i++) {
        uint32_t id = assembly_find_object(checker->description, list_string(&joint->tools, i));
        if (id && (object_of(checker, id) == object || !can_be_loose(object_of(checker, id))))
            WARN(checker, object, "its tool \"%s\" has a joint, so nobody can pick it up",
                 object_of(checker, id)->name);
    }
}

static void check_pivot(checker *checker, uint32_t id) {
    const source_object *object = object_of(checker, id);
    if (checker->description->object_meshes[object->mesh].triangle_count == 0 &&
        object->joint.type == JOINT_NONE && !checker->facts[id].has_fixed_part)
        WARN(checker, object, "%s",
             "it has no triangles of its own, so nothing is left of it once its parts are taken; "
             "set \"object\" to false on the part that is its body");
}

// ---- Conditions that cannot hold

static bool accepts(const source_socket *socket, const char *name) {
    for (size_t i = 0; i < socket->accept_count; i++)
        if (strcmp(socket->accepts[i], name) == 0)
            return true;
    return socket->accept_count == 0;
}

// Why it can never hold, to follow its object's name; or NULL.
static const char *find_fault(const checker *checker, const source_condition *condition) {
    if (condition->negated || !condition->object_id || condition->kind == CONDITION_ZONE)
        return NULL;
    const source_object *subject = object_of(checker, condition->object_id);
    if (condition->kind == CONDITION_JOINT)
        return condition->value < subject->joint.min || condition->value > subject->joint.max
                   ? "stops short of that value"
                   : NULL;
    if (!can_be_loose(subject))
        return "has a joint, and so goes into no socket";
    const source_socket *socket = &checker->description->sockets[condition->place_number - 1];
    bool fits = socket->thread && subject->joint.comes_out &&
                object_of(checker, socket->thread)->mesh == subject->mesh;
    return fits || accepts(socket, subject->name) ? NULL : "is not accepted by that socket";
}

static bool contradict(const checker *checker, const source_condition *a,
                       const source_condition *b) {
    if (a->kind != b->kind || a->object_id != b->object_id || a->place_number != b->place_number)
        return false;
    if (a->kind != CONDITION_JOINT || a->value == b->value)
        return a->negated != b->negated;
    const source_joint *joint = &object_of(checker, a->object_id)->joint;
    return !a->negated && !b->negated &&
           fabs(a->value - b->value) > 2 * NEAR_SHARE * (joint->max - joint->min);
}

static void check_conditions(checker *checker, const source_object *object) {
    for (size_t i = 0; i < object->conditions.count; i++) {
        const source_condition *condition = condition_at(object, i);
        const char *fault = find_fault(checker, condition);
        if (fault)
            WARN(checker, object, "requires[%zu] can never hold, since \"%s\" %s", i,
                 condition->object, fault);
        for (size_t k = 0; k < i; k++)
            if (contradict(checker, condition_at(object, k), condition))
                WARN(checker, object, "requires[%zu] and requires[%zu] cannot both hold", k, i);
    }
}

// ---- Parts that wait for each other

static bool joint_has_to_move(const source_joint *joint, const source_condition *condition) {
    double start = joint->has_spring  ? joint->spring
                   : joint->has_value ? joint->value
                                      : fmax(joint->min, fmin(joint->max, 0));
    double gap = fabs(condition->value - start);
    return !joint->loops &&
           (condition->negated ? gap == 0 : gap > NEAR_SHARE * (joint->max - joint->min));
}

// The object that has to move before the condition holds; 0 if there is none, or any of
// several would do. Interlocks name each other too, but hold at the start.
static uint32_t find_blocker(const checker *checker, const source_condition *condition) {
    uint32_t id = condition->object_id;
    if (condition->kind == CONDITION_JOINT)
        return joint_has_to_move(&object_of(checker, id)->joint, condition) ? id : 0;
    if (condition->kind == CONDITION_ZONE)
        return 0;
    uint32_t occupant = checker->occupants[condition->place_number];
    if (condition->negated)
        return !id || id == occupant ? occupant : 0;
    // One with no socket of its own may start in this one.
    return id && id != occupant && object_of(checker, id)->socket ? id : 0;
}

static void warn_of_cycle(checker *checker, uint32_t first) {
    char chain[CHAIN_SIZE] = "";
    size_t length = 0;
    uint32_t id = first;
    do {
        id = checker->facts[id].waits_for;
        const char *name = object_of(checker, id)->name;
        if (length + strlen(name) + sizeof " -> \"\"" <= sizeof chain)
            length += (size_t)snprintf(chain + length, sizeof chain - length, " -> \"%s\"", name);
    } while (id != first);
    WARN(checker, object_of(checker, first),
         "it stays fastened, since \"requires\" forms a cycle: \"%s\"%s",
         object_of(checker, first)->name, chain);
}

static void follow_blockers(checker *checker, uint32_t id) {
    const source_object *object = object_of(checker, id);
    object_facts *facts = checker->facts;
    facts[id].state = ON_PATH;
    for (size_t i = 0; i < object->conditions.count; i++) {
        uint32_t blocker = facts[id].waits_for = find_blocker(checker, condition_at(object, i));
        if (blocker && facts[blocker].state == ON_PATH)
            warn_of_cycle(checker, blocker);
        else if (blocker && facts[blocker].state == UNSEEN)
            follow_blockers(checker, blocker);
    }
    facts[id].state = DONE;
}

// ---- Duplicates
//
// Blender calls the copy of "Bolt" "Bolt.001", but copies the properties that name it as they are.

static size_t stem_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && strlen(dot) == 4 && strspn(dot + 1, "0123456789") == 3 ? (size_t)(dot - name)
                                                                         : strlen(name);
}

// The part of the tree under `top` that looks like a copy of `named`, which is in another; or NULL.
static const char *find_copy(const checker *checker, uint32_t top, uint32_t named) {
    const char *top_name = object_of(checker, top)->name, *name = object_of(checker, named)->name;
    uint32_t other = checker->facts[named].top;
    const char *other_name = object_of(checker, other)->name;
    size_t top_stem = stem_length(top_name), stem = stem_length(name);
    if (other == top || other == named || top_stem != stem_length(other_name) ||
        strncmp(top_name, other_name, top_stem) != 0)
        return NULL;
    for (uint32_t id = 1; id <= checker->description->object_count; id++) {
        const char *own = object_of(checker, id)->name;
        if (checker->facts[id].top == top && stem_length(own) == stem &&
            strncmp(own, name, stem) == 0)
            return own;
    }
    return NULL;
}

static void check_duplicate(checker *checker, uint32_t id) {
    const source_object *object = object_of(checker, id);
    for (size_t i = 0; object->node.given && i < object->conditions.count; i++) {
        const source_condition *condition = condition_at(object, i);
        uint32_t named = condition->kind == CONDITION_SOCKET && !condition->object_id
                             ? checker->occupants[condition->place_number]
                             : condition->object_id;
        const char *copy = named ? find_copy(checker, checker->facts[id].top, named) : NULL;
        if (copy) {
            WARN(checker, object,
                 "requires[%zu] is about \"%s\", which is a part of \"%s\"; did you mean \"%s\"?",
                 i, object_of(checker, named)->name,
                 object_of(checker, checker->facts[named].top)->name, copy);
            return;
        }
    }
}

static void gather_facts(checker *checker) {
    for (uint32_t id = 1; id <= checker->description->object_count; id++) {
        const source_object *object = object_of(checker, id);
        uint32_t top = id;
        while (object_of(checker, top)->parent.id)
            top = object_of(checker, top)->parent.id;
        checker->facts[id].top = top;
        checker->facts[object->parent.id].has_fixed_part |= object->locked || !can_be_loose(object);
        checker->occupants[object->socket] = id;
    }
}

bool assembly_warnings_add(scene_description *description) {
    checker checker = {.description = description,
                       .facts = calloc(description->object_count + 1, sizeof(object_facts)),
                       .occupants = calloc(description->socket_count + 1, sizeof(uint32_t))};
    bool allocated = checker.facts && checker.occupants;
    if (allocated)
        gather_facts(&checker);
    for (uint32_t id = 1; allocated && id <= description->object_count; id++) {
        check_tools(&checker, object_of(&checker, id));
        check_pivot(&checker, id);
        check_conditions(&checker, object_of(&checker, id));
        check_duplicate(&checker, id);
        if (checker.facts[id].state == UNSEEN)
            follow_blockers(&checker, id);
    }
    free(checker.facts);
    free(checker.occupants);
    return allocated && !checker.out_of_memory;
}
