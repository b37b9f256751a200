#include "tests/fuzz/folder.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "scene/import/import.h"
#include "scene/import/text.h"
#include "scene/scene.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/require.h"
#include "tests/support/random.h"

enum { MOST_FILES = 16 };

// Baking takes far longer than reading, and looking for a spawn all over a wide scene takes about a
// second. So only one input in so many is baked, chosen by a hash so that a finding repeats.
enum { MOST_BAKED_TRIANGLES = 1024, NARROW_ODDS = 4, WIDE_ODDS = 256 };
#define NARROW_METRES 12

static size_t unpack(const char *path, byte_span rest, embedded_file *files) {
    size_t count = 0;
    for (byte_span part; count < MOST_FILES && parts_next(&rest, &part);) {
        const unsigned char *line_end = memchr(part.bytes, '\n', part.size);
        if (count > 0 && !line_end)
            continue;
        size_t head = count > 0 ? (size_t)(line_end - part.bytes) + 1 : 0;
        char *name = count > 0 ? strndup((const char *)part.bytes, head - 1) : strdup(path);
        byte_span contents = parts_isolate((byte_span){part.bytes + head, part.size - head, NULL});
        files[count++] = (embedded_file){name, contents.bytes, contents.size};
    }
    return count;
}

static bool is_finite(const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

static bool is_name(const char *name) {
    return *name && strlen(name) <= SCENE_MAX_NAME_BYTES && utf8_is_printable(name);
}

static void check_mesh(const source_mesh *mesh) {
    bool *used = calloc(mesh->vertex_count + 1, sizeof *used);
    REQUIRE(used);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        REQUIRE(mesh->triangles[i / 3][i % 3] < mesh->vertex_count);
        used[mesh->triangles[i / 3][i % 3]] = true;
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        REQUIRE(used[i] && is_finite(mesh->vertices[i], 3));
    free(used);
}

static void check_keyframes(const source_joint *joint) {
    const source_keyframe *keys = joint->keyframes.items;
    REQUIRE(joint->type == JOINT_ANIMATION ? joint->keyframes.count > 1 && keys[0].time == 0
                                           : joint->keyframes.count == 0);
    for (size_t i = 0; i < joint->keyframes.count; i++) {
        REQUIRE(is_finite(keys[i].position, 3) && is_finite(keys[i].rotation, 4));
        REQUIRE(i == 0 || (float)keys[i].time > (float)keys[i - 1].time);
    }
}

static void check_object(const scene_description *description, size_t index) {
    const source_object *object = &description->objects[index];
    REQUIRE(is_name(object->name) && object->mass >= 0 && isfinite(object->mass));
    REQUIRE(object->mesh < description->object_mesh_count);
    REQUIRE(description->object_meshes[object->mesh].triangle_count > 0 || object->node.given);
    REQUIRE(is_finite(object->placement.position, 3) && is_finite(object->placement.rotation, 4));
    for (int row = 0; object->node.given && row < 3; row++)
        REQUIRE(is_finite(object->node.matrix[row], 4));
    if (object->joint.type != JOINT_NONE) {
        REQUIRE(is_finite(object->joint.anchor, 3) && is_finite(object->joint.axis, 3));
        REQUIRE(object->joint.min <= object->joint.max);
    }
    check_keyframes(&object->joint);
    REQUIRE(is_finite(object->mate.position, 3) && is_finite(object->mate.rotation, 4));
    REQUIRE(!object->parent.name || is_name(object->parent.name));
    for (size_t other = 0; other < index; other++)
        REQUIRE(strcmp(object->name, description->objects[other].name) != 0);
}

static void check_socket(const source_socket *socket) {
    REQUIRE(is_name(socket->name) && socket->radius > 0);
    REQUIRE(is_finite(socket->position, 3) && is_finite(socket->rotation, 4));
}

static void check_zone(const source_zone *zone) {
    REQUIRE(is_name(zone->name) && is_finite(zone->size, 3));
    REQUIRE(is_finite(zone->position, 3) && is_finite(zone->rotation, 4));
}

static void check_file(const source_file *file) {
    REQUIRE(file->embedded && !file->path);
    REQUIRE(utf8_is_printable(file->url) && *file->url != '/' && !strstr(file->url, "/../"));
}

static void check_description(const scene_description *description) {
    check_mesh(&description->geometry);
    size_t covered = 0;
    for (size_t i = 0; i < description->part_count;
         covered += description->parts[i++].triangle_count)
        REQUIRE(description->parts[i].first_triangle == covered &&
                description->parts[i].collider <= COLLIDER_NONE &&
                description->parts[i].layer <= description->layers.count);
    REQUIRE(covered == description->geometry.triangle_count);
    for (size_t i = 0; i < description->object_mesh_count; i++)
        check_mesh(&description->object_meshes[i]);
    for (size_t i = 0; i < description->object_count; i++)
        check_object(description, i);
    for (size_t i = 0; i < description->socket_count; i++)
        check_socket(&description->sockets[i]);
    for (size_t i = 0; i < description->zone_count; i++)
        check_zone(&description->zones[i]);
    for (size_t i = 0; i < description->spawn_count; i++)
        REQUIRE(is_finite(description->spawns[i].position, 3) &&
                isfinite(description->spawns[i].yaw));
    for (size_t i = 0; i < description->file_count; i++)
        check_file(&description->files[i]);
    for (size_t i = 0; i < description->warnings.count; i++)
        REQUIRE(utf8_is_printable(list_string(&description->warnings, i)));
}

static bool is_narrow(const source_mesh *mesh) {
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        if (fabs(mesh->vertices[i / 3][i % 3] - mesh->vertices[0][i % 3]) > NARROW_METRES)
            return false;
    return true;
}

static bool is_for_baking(const scene_description *description, const uint8_t *bytes, size_t size) {
    size_t triangles = description->geometry.triangle_count;
    for (size_t i = 0; i < description->object_mesh_count; i++)
        triangles += description->object_meshes[i].triangle_count;
    random_source hash = {0};
    for (size_t i = 0; i < size; i++)
        hash.state = hash.state * 31 + bytes[i];
    return triangles <= MOST_BAKED_TRIANGLES &&
           random_bits(&hash) % (is_narrow(&description->geometry) ? NARROW_ODDS : WIDE_ODDS) == 0;
}

static void bake(scene_description *description) {
    failure error = {""};
    scene *baked = scene_bake(description, &error);
    REQUIRE(baked ? baked->description.spawn_count > 0 : error.message[0] != '\0');
    for (size_t i = 0; baked && i < baked->description.spawn_count; i++)
        REQUIRE(is_finite(baked->description.spawns[i].position, 3));
    scene_free(baked);
}

void folder_load(const char *path, const uint8_t *bytes, size_t size) {
    embedded_file files[MOST_FILES + 1] = {0};
    size_t count = unpack(path, (byte_span){bytes, size, NULL}, files);
    scene_description description;
    failure error = {""};
    if (import_scene(path, files, &description, &error)) {
        check_description(&description);
        if (is_for_baking(&description, bytes, size))
            bake(&description);
        description_free(&description);
    } else {
        REQUIRE(strncmp(error.message, path, strlen(path)) == 0);
        REQUIRE(utf8_is_printable(error.message));
    }
    for (size_t i = 0; i < count; i++) {
        free((void *)files[i].path);
        free((void *)files[i].bytes);
    }
}
