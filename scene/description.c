#include "scene/description.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 200, WARNING_SIZE = 2048 };

static void drop_mesh(source_mesh *mesh) {
    free(mesh->vertices);
    free(mesh->triangles);
    mesh->vertices = NULL;
    mesh->triangles = NULL;
}

void description_drop_meshes(scene_description *description) {
    drop_mesh(&description->geometry);
    for (size_t i = 0; i < description->object_mesh_count; i++)
        drop_mesh(&description->object_meshes[i]);
}

const char *description_joint_name(joint_type type) {
    static const char *const names[] = {[JOINT_HINGE] = "hinge",
                                        [JOINT_SLIDER] = "slider",
                                        [JOINT_SCREW] = "screw",
                                        [JOINT_ANIMATION] = "animation"};
    return names[type];
}

bool description_warn(scene_description *description, const char *format, ...) {
    if (description->warnings.count >= MAX_WARNINGS)
        return description->warnings.count > MAX_WARNINGS ||
               list_add_string(&description->warnings, "and more warnings");
    char text[WARNING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return list_add_string(&description->warnings, "%s", text);
}

static char *copy_text(const char *text, bool *copied) {
    char *copy = text ? strdup(text) : NULL;
    *copied &= copy || !text;
    return copy;
}

static list copy_list(const list *from, bool *copied) {
    list copy = {.size = from->size};
    if (from->count > 0 && list_add(&copy, from->count))
        memcpy(copy.items, from->items, from->count * from->size);
    *copied &= copy.count == from->count;
    return copy;
}

bool description_copy_object(source_object *copy, const source_object *object) {
    bool copied = true;
    *copy = *object;
    copy->name = copy_text(object->name, &copied);
    copy->parent.name = copy_text(object->parent.name, &copied);
    source_joint *joint = &copy->joint;
    for (int end = 0; end < 2; end++)
        joint->labels[end] = copy_text(joint->labels[end], &copied);
    joint->keyframes = copy_list(&object->joint.keyframes, &copied);
    joint->tools = copy_list(&object->joint.tools, &copied);
    for (size_t i = 0; i < joint->tools.count; i++)
        ((char **)joint->tools.items)[i] = copy_text(list_string(&joint->tools, i), &copied);
    copy->conditions = copy_list(&object->conditions, &copied);
    for (size_t i = 0; i < copy->conditions.count; i++) {
        source_condition *condition = (source_condition *)copy->conditions.items + i;
        condition->object = copy_text(condition->object, &copied);
        condition->place = copy_text(condition->place, &copied);
        condition->at = copy_text(condition->at, &copied);
    }
    return copied;
}

uint64_t description_layers_of(const scene_description *description, uint32_t number) {
    if (number > SCENE_MAX_LAYERS)
        return ((uint64_t *)description->intersections.items)[number - SCENE_MAX_LAYERS - 1];
    return number ? (uint64_t)1 << (number - 1) : 0;
}

// ---- What a description owns

typedef void element_walk(description_visitor *visitor, void *element);

// `address` is that of the pointer to the elements. `each` is NULL if they own nothing.
static void walk_array(description_visitor *visitor, void *address, size_t count, size_t size,
                       element_walk *each) {
    void **block = address;
    if (!*block || !visitor->enter(visitor, block, count * size))
        return;
    for (size_t i = 0; each && i < count; i++)
        each(visitor, (char *)*block + i * size);
    if (visitor->leave)
        visitor->leave(*block);
}

#define WALK_ARRAY(visitor, array, count, each)                                                    \
    walk_array(visitor, &(array), count, sizeof *(array), each)

static void walk_list(description_visitor *visitor, list *list, element_walk *each) {
    walk_array(visitor, &list->items, list->count, list->size, each);
}

static void walk_text(description_visitor *visitor, void *address) {
    walk_array(visitor, address, 1, DESCRIPTION_TEXT, NULL);
}

// Its bytes are a file's, which is no part of a copy.
static void walk_converted(description_visitor *visitor, void *address) {
    walk_array(visitor, address, 0, 0, NULL);
}

static void walk_mesh(description_visitor *visitor, void *element) {
    source_mesh *mesh = element;
    WALK_ARRAY(visitor, mesh->vertices, mesh->vertex_count, NULL);
    WALK_ARRAY(visitor, mesh->triangles, mesh->triangle_count, NULL);
}

static void walk_joint(description_visitor *visitor, source_joint *joint) {
    walk_list(visitor, &joint->tools, walk_text);
    walk_text(visitor, &joint->labels[0]);
    walk_text(visitor, &joint->labels[1]);
    walk_list(visitor, &joint->keyframes, NULL);
}

static void walk_condition(description_visitor *visitor, void *element) {
    source_condition *condition = element;
    walk_text(visitor, &condition->object);
    walk_text(visitor, &condition->place);
    walk_text(visitor, &condition->at);
}

static void walk_object(description_visitor *visitor, void *element) {
    source_object *object = element;
    walk_text(visitor, &object->name);
    walk_text(visitor, &object->parent.name);
    walk_joint(visitor, &object->joint);
    walk_list(visitor, &object->conditions, walk_condition);
}

static void walk_socket(description_visitor *visitor, void *element) {
    source_socket *socket = element;
    walk_text(visitor, &socket->name);
    walk_text(visitor, &socket->parent.name);
    WALK_ARRAY(visitor, socket->accepts, socket->accept_count, walk_text);
}

static void walk_zone(description_visitor *visitor, void *element) {
    source_zone *zone = element;
    walk_text(visitor, &zone->name);
    walk_text(visitor, &zone->parent.name);
}

static void walk_file(description_visitor *visitor, void *element) {
    source_file *file = element;
    walk_text(visitor, &file->url);
    walk_text(visitor, &file->path);
}

void description_walk(scene_description *description, description_visitor *visitor) {
    walk_text(visitor, &description->name);
    walk_mesh(visitor, &description->geometry);
    WALK_ARRAY(visitor, description->parts, description->part_count, NULL);
    WALK_ARRAY(visitor, description->world, description->world_count, NULL);
    walk_list(visitor, &description->layers, walk_text);
    walk_list(visitor, &description->intersections, NULL);
    walk_list(visitor, &description->converted, walk_converted);
    walk_list(visitor, &description->layer_nodes, NULL);
    WALK_ARRAY(visitor, description->objects, description->object_count, walk_object);
    WALK_ARRAY(visitor, description->object_meshes, description->object_mesh_count, walk_mesh);
    WALK_ARRAY(visitor, description->sockets, description->socket_count, walk_socket);
    WALK_ARRAY(visitor, description->zones, description->zone_count, walk_zone);
    WALK_ARRAY(visitor, description->spawns, description->spawn_count, NULL);
    WALK_ARRAY(visitor, description->files, description->file_count, walk_file);
    walk_list(visitor, &description->warnings, walk_text);
}

// ---- Freeing

static bool enter_all(description_visitor *visitor, void **block, size_t size) {
    (void)visitor, (void)block, (void)size;
    return true;
}

#define FREEING (&(description_visitor){enter_all, free})

void description_free_joint(source_joint *joint) {
    walk_joint(FREEING, joint);
    *joint = (source_joint){0};
}

void description_free_condition(source_condition *condition) {
    walk_condition(FREEING, condition);
}

void description_free_object(source_object *object) {
    walk_object(FREEING, object);
    *object = (source_object){0};
}

void description_free_socket(source_socket *socket) {
    walk_socket(FREEING, socket);
    *socket = (source_socket){0};
}

void description_free(scene_description *description) {
    description_walk(description, FREEING);
    *description = (scene_description){0};
}
