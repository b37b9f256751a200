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

void description_free_joint(source_joint *joint) {
    list_free_strings(&joint->tools);
    free(joint->labels[0]);
    free(joint->labels[1]);
    list_free(&joint->keyframes);
    *joint = (source_joint){0};
}

void description_free_condition(source_condition *condition) {
    free(condition->object);
    free(condition->place);
    free(condition->at);
}

void description_free_object(source_object *object) {
    free(object->name);
    free(object->parent.name);
    description_free_joint(&object->joint);
    for (size_t i = 0; i < object->conditions.count; i++)
        description_free_condition((source_condition *)object->conditions.items + i);
    list_free(&object->conditions);
    *object = (source_object){0};
}

void description_free_socket(source_socket *socket) {
    free(socket->name);
    free(socket->parent.name);
    for (size_t i = 0; i < socket->accept_count; i++)
        free(socket->accepts[i]);
    free(socket->accepts);
    *socket = (source_socket){0};
}

uint64_t description_layers_of(const scene_description *description, uint32_t number) {
    if (number > SCENE_MAX_LAYERS)
        return ((uint64_t *)description->intersections.items)[number - SCENE_MAX_LAYERS - 1];
    return number ? (uint64_t)1 << (number - 1) : 0;
}

void description_free(scene_description *description) {
    description_drop_meshes(description);
    for (size_t i = 0; i < description->object_count; i++)
        description_free_object(&description->objects[i]);
    for (size_t i = 0; i < description->socket_count; i++)
        description_free_socket(&description->sockets[i]);
    for (size_t i = 0; i < description->zone_count; i++) {
        free(description->zones[i].name);
        free(description->zones[i].parent.name);
    }
    for (size_t i = 0; i < description->file_count; i++) {
        free(description->files[i].url);
        free(description->files[i].path);
    }
    list_free_strings(&description->warnings);
    list_free_strings(&description->layers);
    list_free(&description->intersections);
    list_free_strings(&description->converted);
    list_free(&description->layer_nodes);
    free(description->name);
    free(description->parts);
    free(description->world);
    free(description->objects);
    free(description->object_meshes);
    free(description->sockets);
    free(description->zones);
    free(description->spawns);
    free(description->files);
    *description = (scene_description){0};
}
