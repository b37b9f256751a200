#include "scene/description.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool description_warn(scene_description *description, const char *format, ...) {
    char **warnings =
        realloc(description->warnings, (description->warning_count + 1) * sizeof *warnings);
    if (!warnings)
        return false;
    description->warnings = warnings;
    va_list arguments;
    va_start(arguments, format);
    bool written = vasprintf(&warnings[description->warning_count], format, arguments) >= 0;
    va_end(arguments);
    description->warning_count += written;
    return written;
}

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

static void free_strings(char **strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(strings[i]);
    free(strings);
}

void description_free_socket(source_socket *socket) {
    free(socket->name);
    free_strings(socket->accepts, socket->accept_count);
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
    free_strings(description->warnings, description->warning_count);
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
