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

void description_free_socket(source_socket *socket) {
    free(socket->name);
    for (size_t i = 0; i < socket->accept_count; i++)
        free(socket->accepts[i]);
    free(socket->accepts);
    *socket = (source_socket){0};
}

void description_free(scene_description *description) {
    description_drop_meshes(description);
    for (size_t i = 0; i < description->object_count; i++)
        free(description->objects[i].name);
    for (size_t i = 0; i < description->socket_count; i++)
        description_free_socket(&description->sockets[i]);
    for (size_t i = 0; i < description->zone_count; i++)
        free(description->zones[i].name);
    for (size_t i = 0; i < description->file_count; i++) {
        free(description->files[i].url);
        free(description->files[i].path);
    }
    list_free_strings(&description->warnings);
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
