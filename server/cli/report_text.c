#include "server/cli/report.h"

#include <math.h>
#include <stdio.h>

enum { MAX_LISTED = 40, MAX_LISTED_OBJECTS = 120, NAME_WIDTH = 16 };

// To the millimetre, with no trailing zeros and no "-0".
static void print_point(const double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        printf("%s%.13g", axis ? ", " : "(", round(point[axis] * 1000) / 1000 + 0.0);
    putchar(')');
}

static void print_summary(const scene *scene) {
    const scene_summary *summary = &scene->summary;
    const double *min = summary->min, *max = summary->max;
    printf("Scene      %s\n", scene->description.name);
    printf("Triangles  %zu, with an area of %.2f square metres\n", summary->triangles,
           summary->area);
    printf("Size       %.2f m wide, %.2f m high, %.2f m deep\n", max[0] - min[0], max[1] - min[1],
           max[2] - min[2]);
    printf("Bounds     ");
    print_point(min);
    printf(" to ");
    print_point(max);
    const baked_scene *baked = scene->baked;
    printf("\nGrid       %u x %u cells of %.3g m; obstacles: %zu\n", baked->grid.columns,
           baked->grid.rows, baked->grid.cell_size, (size_t)baked->obstacles.count);
    printf("Baked      %zu KiB\n", ((size_t)baked->size + 1023) / 1024);
    printf("Files      %zu for browsers to fetch\n", scene->description.file_count);
    size_t climbable = report_climbable_triangles(&scene->description);
    if (climbable > 0)
        printf("Climbable  %zu triangles of the scenery\n", climbable);
}

static void print_spawn(const scene_description *description, size_t index) {
    print_point(description->spawns[index].position);
    printf(", yaw %g degrees", description->spawns[index].yaw * 180 / M_PI);
}

static void print_flag(bool on, const char *words) {
    if (on)
        printf(", %s", words);
}

static void print_stop(const char *before, double value, const char *label) {
    printf(" %s %g", before, value);
    if (label)
        printf(" (%s)", label);
}

static void print_joint(const source_joint *joint) {
    bool animation = joint->type == JOINT_ANIMATION;
    printf(", %s", description_joint_name(joint->type));
    print_stop("from", joint->min, joint->labels[0]);
    print_stop("to", joint->max, joint->labels[1]);
    if (animation)
        printf(" s, %zu keyframes, %s", joint->keyframes.count, joint->loops ? "loops" : "holds");
    if (joint->has_value)
        printf(", starts at %g", joint->value);
    if (joint->type == JOINT_SCREW)
        printf(", %g mm a turn", joint->pitch * 1000);
    print_flag(joint->comes_out, "comes out");
    if (joint->has_spring)
        printf(", springs to %g", joint->spring);
    if (animation && joint->speed != 1)
        printf(", at %g times its speed", joint->speed);
    else if (!animation && joint->speed > 0)
        printf("%s at %g a second", joint->has_spring ? "" : ", powered", joint->speed);
    print_flag(joint->collide, "stops at obstacles");
    for (size_t i = 0; i < joint->tools.count; i++)
        printf("%s%s", i ? " or " : ", turned with ", list_string(&joint->tools, i));
}

// In the words that extras take.
static void print_condition(const source_condition *condition) {
    bool any = condition->kind == CONDITION_SOCKET && !condition->object;
    if (condition->negated && !any)
        fputs("not ", stdout);
    if (any)
        printf("%s %s", condition->place, condition->negated ? "empty" : "filled");
    else if (condition->kind != CONDITION_JOINT)
        printf("%s in %s", condition->object ? condition->object : "a user", condition->place);
    else if (condition->at)
        printf("%s at %s", condition->object, condition->at);
    else
        printf("%s at %g", condition->object, condition->value);
}

static void print_weight(const scene_description *description, uint32_t id) {
    const source_object *object = &description->objects[id - 1];
    double total = report_total_mass(description, id);
    if (object->mass > 0)
        printf(", %g kg", object->mass);
    if (total > object->mass)
        printf(", %g kg with its parts", total);
    if (total > description->walk.strength && object->joint.type == JOINT_NONE)
        printf(", needs %.0f hands", ceil(total / description->walk.strength));
    if (object->has_friction)
        printf(", friction %g", object->friction);
    if (object->has_bounce)
        printf(", bounce %g", object->bounce);
}

static void print_object(const scene_description *description, uint32_t id, int depth) {
    const source_object *object = &description->objects[id - 1];
    int indent = 2 * depth;
    printf("  %2u  %*s%-*s at ", id, indent, "", indent < NAME_WIDTH ? NAME_WIDTH - indent : 0,
           object->name);
    print_point(object->placement.position);
    printf(", %zu triangles", description->object_meshes[object->mesh].triangle_count);
    print_weight(description, id);
    if (object->joint.type != JOINT_NONE)
        print_joint(&object->joint);
    print_flag(object->joint.type == JOINT_NONE && object->parent.id, "fastened");
    print_flag(object->locked || object->joint.locked, "locked");
    print_flag(object->tool, object->ratchet ? "a ratchet" : "a tool");
    print_flag(object->mate.given, "has a mate");
    print_flag(object->climb, "climbable");
    print_flag(object->absent, "only to be copied");
    for (size_t i = 0; i < object->conditions.count; i++) {
        fputs(i ? " and " : ", requires ", stdout);
        print_condition((const source_condition *)object->conditions.items + i);
    }
    putchar('\n');
}

// Each object is followed by its parts.
static void print_parts(const scene_description *description, uint32_t parent, int depth,
                        size_t *listed) {
    for (uint32_t id = 1; id <= description->object_count && *listed < MAX_LISTED_OBJECTS; id++) {
        if (description->objects[id - 1].parent.id != parent)
            continue;
        ++*listed;
        print_object(description, id, depth);
        print_parts(description, id, depth + 1, listed);
    }
}

static void print_rest(size_t count, size_t listed) {
    if (count > listed)
        printf("  and %zu more; --json lists them all\n", count - listed);
}

static void print_objects(const scene_description *description) {
    size_t listed = 0;
    if (description->object_count > 0)
        printf("\nObjects\n");
    print_parts(description, 0, 0, &listed);
    print_rest(description->object_count, listed);
}

static void print_parent(const scene_description *description, source_parent parent) {
    if (parent.id)
        printf(", on %s", description->objects[parent.id - 1].name);
}

static void print_socket(const scene_description *description, size_t index) {
    const source_socket *socket = &description->sockets[index];
    printf("%-20s at ", socket->name);
    print_point(socket->position);
    printf(", radius %g m", socket->radius);
    print_parent(description, socket->parent);
    print_flag(socket->thread, "a screw's hole");
    if (socket->has_guide)
        printf(", guides from %g m", socket->guide);
    if (socket->angle > 0)
        printf(", within %g degrees", socket->angle);
}

static void print_zone(const scene_description *description, size_t index) {
    const source_zone *zone = &description->zones[index];
    printf("%-20s at ", zone->name);
    print_point(zone->position);
    printf(", %g by %g by %g m", zone->size[0], zone->size[1], zone->size[2]);
    print_parent(description, zone->parent);
}

static void print_layer(const scene_description *description, size_t index) {
    printf("%-20s %zu triangles", list_string(&description->layers, index),
           report_layer_triangles(description, (uint32_t)index + 1));
}

static void print_list(const char *title, const scene_description *description, size_t count,
                       void (*print_entry)(const scene_description *, size_t)) {
    if (count > 0)
        printf("\n%s\n", title);
    for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
        printf("  ");
        print_entry(description, i);
        putchar('\n');
    }
    print_rest(count, MAX_LISTED);
}

static void print_warning(const scene_description *description, size_t index) {
    fputs(list_string(&description->warnings, index), stdout);
}

static void print_reach(const reach *reach) {
    printf("Reachable  %s%.1f square metres: %.1f upright, %.1f only crouching, %.1f with no way "
           "back\n",
           reach->complete ? "" : "at least ", reach_total(reach->area),
           reach->area[ACCESS_UPRIGHT], reach->area[ACCESS_CROUCHING], reach->area[ACCESS_ONE_WAY]);
}

void report_print_text(const scene *scene, const reach *reach) {
    const scene_description *description = &scene->description;
    print_summary(scene);
    if (reach)
        print_reach(reach);
    print_list("Spawns", description, description->spawn_count, print_spawn);
    print_objects(description);
    print_list("Sockets", description, description->socket_count, print_socket);
    print_list("Zones", description, description->zone_count, print_zone);
    print_list("Layers", description, description->layers.count, print_layer);
    print_list("Warnings", description, description->warnings.count, print_warning);
}
