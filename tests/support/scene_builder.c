#include "tests/support/scene_builder.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

scene_builder builder_empty(void) {
    return (scene_builder){.statics = LIST_OF(triangle), .walk = walk_settings_default()};
}

scene_builder builder_with_floor(void) {
    scene_builder builder = builder_empty();
    mesh_sheet(&builder.statics, (vec3){-30, 0, -30}, (vec3){0, 0, 60}, (vec3){60, 0, 0}, 1);
    return builder;
}

list *builder_object(scene_builder *builder, vec3 position) {
    if (builder->object_count == BUILDER_MAX_OBJECTS) // Benchmarks have no test to mark as passed.
        ck_abort_msg("a scene builder has too many objects");
    builder->objects[builder->object_count].mesh = LIST_OF(triangle);
    builder->objects[builder->object_count].at = (pose){position, QUAT_IDENTITY};
    return &builder->objects[builder->object_count++].mesh;
}

void builder_part(scene_builder *builder, uint32_t layer, bool climb) {
    if (builder->part_count >=
        BUILDER_MAX_PARTS) // The audit builds scenes too, and is no Check test.
        abort();
    builder->parts[builder->part_count++] =
        (source_part){.first_triangle = builder->statics.count, .layer = layer, .climb = climb};
}

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

static void shifted(double out[3], vec3 point, const double offset[3]) {
    out[0] = offset[0] + point.x;
    out[1] = offset[1] + point.y;
    out[2] = offset[2] + point.z;
}

static source_mesh source_of(const list *mesh, const double offset[3]) {
    source_mesh source = {zeroed(3 * mesh->count, sizeof(double[3])),
                          zeroed(mesh->count, sizeof(uint32_t[3])), 3 * mesh->count, mesh->count};
    for (uint32_t i = 0; i < source.vertex_count; i++) {
        shifted(source.vertices[i], ((const triangle *)mesh->items)[i / 3].corner[i % 3], offset);
        source.triangles[i / 3][i % 3] = i;
    }
    return source;
}

static char *name_of(const char *kind, size_t number) {
    char *name = zeroed(32, 1);
    snprintf(name, 32, "%s %zu", kind, number);
    return name;
}

static source_socket *sockets_of(const scene_builder *builder) {
    source_socket *sockets = zeroed(builder->socket_count, sizeof *sockets);
    for (size_t i = 0; i < builder->socket_count; i++) {
        sockets[i] = (source_socket){.name = name_of("socket", i + 1),
                                     .radius = builder->sockets[i].radius,
                                     .accepts = zeroed(1, sizeof(char *)),
                                     .accept_count = builder->sockets[i].only > 0};
        if (builder->sockets[i].only)
            sockets[i].accepts[0] = name_of("object", builder->sockets[i].only);
        shifted(sockets[i].position, builder->sockets[i].position, builder->offset);
    }
    return sockets;
}

static source_zone *zones_of(const scene_builder *builder) {
    source_zone *zones = zeroed(builder->zone_count, sizeof *zones);
    for (size_t i = 0; i < builder->zone_count; i++) {
        vec3 size = builder->zones[i].size;
        quat turn = quat_about((vec3){0, 1, 0}, builder->zones[i].yaw);
        zones[i] = (source_zone){.name = name_of("zone", i + 1),
                                 .rotation = {0, turn.y, 0, turn.w},
                                 .size = {size.x, size.y, size.z}};
        shifted(zones[i].position, builder->zones[i].position, builder->offset);
    }
    return zones;
}

static void describe_parts(const scene_builder *builder, scene_description *description) {
    size_t count = description->part_count = builder->part_count + 2;
    source_part *parts = description->parts = zeroed(count, sizeof *parts);
    memcpy(parts + 1, builder->parts, builder->part_count * sizeof *parts);
    parts[count - 1] = parts[count - 2];
    parts[count - 1].collider = COLLIDER_BOX;
    parts[count - 1].first_triangle =
        builder->box_from ? builder->box_from : builder->statics.count;
    description->layers = LIST_OF(char *);
    for (size_t i = 0; i < count; i++) {
        size_t end = i + 1 < count ? parts[i + 1].first_triangle : builder->statics.count;
        parts[i].triangle_count = end - parts[i].first_triangle;
        while (description->layers.count < parts[i].layer)
            list_push(&description->layers,
                      (const void *)&(char *){name_of("layer", description->layers.count + 1)});
    }
}

// A vertex there widens the bounds, and a last spawn keeps the origin from following the users.
static void add_outpost(const scene_builder *builder, scene_description *description) {
    source_mesh *mesh = &description->geometry;
    mesh->vertices = realloc(mesh->vertices, (mesh->vertex_count + 1) * sizeof *mesh->vertices);
    if (!mesh->vertices)
        abort();
    shifted(mesh->vertices[mesh->vertex_count++], builder->outpost, builder->offset);
    enum { USERS = 16 };
    source_spawn first = description->spawns[0];
    free(description->spawns);
    description->spawns = zeroed(USERS + 1, sizeof first);
    for (description->spawn_count = 0; description->spawn_count < USERS;)
        description->spawns[description->spawn_count++] = first;
    shifted(description->spawns[description->spawn_count++].position, builder->outpost,
            builder->offset);
}

scene_description builder_describe(const scene_builder *builder) {
    scene_description description = {
        .name = strdup("sketch"),
        .walk = builder->walk,
        .geometry = source_of(&builder->statics, builder->offset),
        .objects = zeroed(builder->object_count, sizeof(source_object)),
        .object_meshes = zeroed(builder->object_count, sizeof(source_mesh)),
        .object_count = builder->object_count,
        .object_mesh_count = builder->object_count,
        .sockets = sockets_of(builder),
        .socket_count = builder->socket_count,
        .zones = zones_of(builder),
        .zone_count = builder->zone_count,
        .spawns = zeroed(1, sizeof(source_spawn)),
        .spawn_count = !builder->no_spawn};
    describe_parts(builder, &description);
    if (vec_length2(builder->outpost) > 0)
        add_outpost(builder, &description);
    shifted(description.spawns->position, builder->spawn, builder->offset);
    for (size_t i = 0; i < builder->object_count; i++) {
        quat q = builder->objects[i].at.rotation;
        description.objects[i] = (source_object){.name = name_of("object", i + 1),
                                                 .joint = builder->objects[i].joint,
                                                 .push = builder->objects[i].push,
                                                 .climb = builder->objects[i].climb,
                                                 .mass = builder->objects[i].mass,
                                                 .placement = {.rotation = {q.x, q.y, q.z, q.w}},
                                                 .mesh = i};
        shifted(description.objects[i].placement.position, builder->objects[i].at.position,
                builder->offset);
        description.object_meshes[i] = source_of(&builder->objects[i].mesh, (double[3]){0});
    }
    return description;
}

scene *builder_bake(const scene_builder *builder) {
    scene_description description = builder_describe(builder);
    failure error;
    scene *baked = scene_bake(&description, &error);
    ck_assert_msg(baked, "%s", error.message);
    return baked;
}

void builder_free(scene_builder *builder) {
    list_free(&builder->statics);
    for (size_t i = 0; i < builder->object_count; i++)
        list_free(&builder->objects[i].mesh);
}

static void add(list *mesh, vec3 a, vec3 b, vec3 c) {
    if (!triangles_add(mesh, (triangle){{a, b, c}}))
        abort();
}

void mesh_sheet(list *mesh, vec3 corner, vec3 side_a, vec3 side_b, int cuts) {
    for (int cell = 0; cell < cuts * cuts; cell++) {
        vec3 at[4];
        for (int k = 0; k < 4; k++) {
            int along_a = cell % cuts + k % 2;
            int along_b = cell / cuts + k / 2;
            at[k] = vec_mad(vec_mad(corner, side_a, (float)along_a / (float)cuts), side_b,
                            (float)along_b / (float)cuts);
        }
        add(mesh, at[0], at[1], at[3]);
        add(mesh, at[0], at[3], at[2]);
    }
}

void mesh_box(list *mesh, vec3 low, vec3 high) {
    vec3 size = vec_sub(high, low);
    vec3 sides[3] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int axis = 0; axis < 3; axis++) {
        mesh_sheet(mesh, low, sides[(axis + 2) % 3], sides[(axis + 1) % 3], 1);
        mesh_sheet(mesh, vec_add(low, sides[axis]), sides[(axis + 1) % 3], sides[(axis + 2) % 3],
                   1);
    }
}

static vec3 rim_point(vec3 base, float radius, int index, int sides) {
    quat turn = quat_about((vec3){0, 1, 0}, 2 * VEC_PI * (float)(index % sides) / (float)sides);
    return vec_add(base, quat_rotate(turn, (vec3){radius, 0, 0}));
}

void mesh_cylinder(list *mesh, vec3 base, float radius, float height, int sides, bool closed) {
    for (int i = 0; i < sides; i++) {
        vec3 a = rim_point(base, radius, i, sides);
        vec3 b = rim_point(base, radius, i + 1, sides);
        add(mesh, a, b, vec_raise(b, height));
        add(mesh, a, vec_raise(b, height), vec_raise(a, height));
        add(mesh, base, b, a);
        if (closed)
            add(mesh, vec_raise(base, height), vec_raise(a, height), vec_raise(b, height));
    }
}
