#include "scene/description.h"

#include <stdlib.h>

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

void description_free_joint(source_joint *joint) {
    list_free_strings(&joint->tools);
    free(joint->labels[0]);
    free(joint->labels[1]);
    list_free(&joint->keyframes);
    *joint = (source_joint){0};
}

void description_free_object(source_object *object) {
    free(object->name);
    free(object->parent.name);
    description_free_joint(&object->joint);
    source_condition *conditions = object->conditions.items;
    for (size_t i = 0; i < object->conditions.count; i++) {
        free(conditions[i].object);
        free(conditions[i].place);
        free(conditions[i].at);
    }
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
