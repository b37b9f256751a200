#include "tests/audit/draft.h"

#include <string.h>

#include "tests/audit/must.h"

draft draft_start(scene_builder scenery) {
    return (draft){scenery, LIST_OF(source_object), LIST_OF(list), LIST_OF(source_socket),
                   LIST_OF(source_zone)};
}

static char *copy_of(const char *name) {
    return name ? must(strdup(name)) : NULL;
}

source_object *draft_object(draft *scene, const char *name, const char *parent, vec3 at) {
    *(list *)must(list_add(&scene->meshes, 1)) = LIST_OF(triangle);
    source_object *object = must(list_add(&scene->objects, 1));
    *object =
        (source_object){.name = copy_of(name),
                        .parent.name = copy_of(parent),
                        .placement = {.position = {at.x, at.y, at.z}, .rotation = {0, 0, 0, 1}},
                        .mate.rotation = {0, 0, 0, 1},
                        .mesh = scene->meshes.count - 1};
    return object;
}

list *draft_mesh(const draft *scene) {
    return (list *)scene->meshes.items + scene->meshes.count - 1;
}

source_object *draft_box(draft *scene, const char *name, const char *parent, vec3 at, vec3 size) {
    source_object *object = draft_object(scene, name, parent, at);
    mesh_box(draft_mesh(scene), (vec3){-size.x / 2, 0, -size.z / 2},
             (vec3){size.x / 2, size.y, size.z / 2});
    return object;
}

source_joint draft_joint(joint_type type, vec3 axis, double min, double max, double speed) {
    return (source_joint){
        .type = type, .axis = {axis.x, axis.y, axis.z}, .min = min, .max = max, .speed = speed};
}

void draft_key(source_object *object, double time, vec3 position, quat rotation) {
    source_joint *joint = &object->joint;
    if (joint->type != JOINT_ANIMATION)
        *joint = (source_joint){
            .type = JOINT_ANIMATION, .loops = true, .keyframes = LIST_OF(source_keyframe)};
    *(source_keyframe *)must(list_add(&joint->keyframes, 1)) =
        (source_keyframe){time,
                          {position.x, position.y, position.z},
                          {rotation.x, rotation.y, rotation.z, rotation.w}};
}

void draft_socket(draft *scene, const char *name, const char *parent, vec3 at, float radius) {
    *(source_socket *)must(list_add(&scene->sockets, 1)) =
        (source_socket){.name = copy_of(name),
                        .parent.name = copy_of(parent),
                        .position = {at.x, at.y, at.z},
                        .radius = radius};
}

void draft_zone(draft *scene, const char *name, const char *parent, vec3 at, float size) {
    *(source_zone *)must(list_add(&scene->zones, 1)) = (source_zone){.name = copy_of(name),
                                                                     .parent.name = copy_of(parent),
                                                                     .position = {at.x, at.y, at.z},
                                                                     .rotation = {0, 0, 0, 1},
                                                                     .size = {size, size, size}};
}

static source_mesh source_of(list *mesh) {
    source_mesh source = {must(calloc(3 * mesh->count + 1, sizeof(double[3]))),
                          must(calloc(mesh->count + 1, sizeof(uint32_t[3]))), 3 * mesh->count,
                          mesh->count};
    for (uint32_t i = 0; i < source.vertex_count; i++) {
        vec3 corner = ((const triangle *)mesh->items)[i / 3].corner[i % 3];
        memcpy(source.vertices[i], (double[]){corner.x, corner.y, corner.z}, sizeof(double[3]));
        source.triangles[i / 3][i % 3] = i;
    }
    list_free(mesh);
    return source;
}

scene_description draft_finish(draft *scene, const char *name) {
    scene_description description = builder_describe(&scene->scenery);
    builder_free(&scene->scenery);
    free(description.name);
    free(description.objects);
    free(description.object_meshes);
    free(description.sockets);
    free(description.zones);
    description.name = copy_of(name);
    description.objects = scene->objects.items;
    description.object_count = description.object_mesh_count = scene->objects.count;
    description.object_meshes = must(calloc(scene->meshes.count + 1, sizeof(source_mesh)));
    for (size_t i = 0; i < scene->meshes.count; i++)
        description.object_meshes[i] = source_of((list *)scene->meshes.items + i);
    list_free(&scene->meshes);
    description.sockets = scene->sockets.items;
    description.socket_count = scene->sockets.count;
    description.zones = scene->zones.items;
    description.zone_count = scene->zones.count;
    return description;
}
