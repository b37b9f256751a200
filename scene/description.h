// A scene as its author wrote it: what the importers produce and the baker reads.
//
// A description owns everything that it points to; description_free releases it all.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/embedded.h"
#include "base/list.h"
#include "collision/geometry/settings.h"

enum {
    SCENE_MAX_OBJECTS = 4096,
    SCENE_MAX_SPAWNS = 4096,
    SCENE_MAX_SOCKETS = 4096,
    SCENE_MAX_ZONES = 256,
    SCENE_MAX_NAME_BYTES = 256,
    SCENE_MAX_TRIANGLES = 20000000, // The static geometry and the object meshes together.
    SCENE_MAX_VERTICES = 3 * SCENE_MAX_TRIANGLES,
};

// The static geometry may span this much along each axis, and lie this far from the origin: well
// beyond map coordinates, and near enough for a double to hold a micrometre.
#define SCENE_MAX_EXTENT 20000.0
#define SCENE_MAX_COORDINATE 1e9

// Finite positions and in-range indexes. Degenerate and repeated triangles are allowed. The
// importers leave no vertex unused.
typedef struct {
    double (*vertices)[3];
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count;
} source_mesh;

typedef enum { COLLIDER_MESH, COLLIDER_BOX, COLLIDER_NONE } collider_kind;

// One node of the static geometry (a glTF node or instance, an OBJ object or group): a run of
// triangles. The parts cover the mesh, in order.
typedef struct {
    size_t first_triangle, triangle_count;
    collider_kind collider;
} source_part;

// Where a file is put: `up`, then `scale`, `rotation` and `position`.
typedef struct placement {
    const char *url; // Of the file, relative to the scene's URL. Points into `files`.
    bool z_up;
    double scale[3];
    double rotation[4];
    double position[3];
    collider_kind collider; // For the parts of the file that name none.
} placement;

#define PLACEMENT_DEFAULT ((struct placement){.scale = {1, 1, 1}, .rotation = {0, 0, 0, 1}})

typedef enum { JOINT_NONE, JOINT_HINGE, JOINT_SLIDER } joint_type;

typedef struct {
    joint_type type;
    double anchor[3], axis[3];
    double min, max; // As in the file: degrees for a hinge, metres for a slider.
    bool locked;
} source_joint;

// Where an object comes from that is a node of a glTF in `world`, and not a file of its own.
typedef struct {
    bool given;
    size_t entry, index; // Into `world`, and that file's nodes.
    double matrix[3][4]; // From the node's own space to the object's frame, by rows.
} source_node;

typedef struct {
    char *name;
    placement placement; // For a node, `up` and `scale` do nothing.
    source_node node;
    size_t mesh; // Into object_meshes. Objects of the same shape share one.
    double mass; // Kilograms; 0 when not given.
    bool push;
    bool absent; // It is only there to be copied.
    source_joint joint;
} source_object;

typedef struct {
    char *name;
    double position[3];
    double rotation[4]; // Of what sits in it. All zero: each as the scene first had it.
    double radius;
    char **accepts; // With none, it takes any loose object.
    size_t accept_count;
} source_socket;

// A box about its middle.
typedef struct {
    char *name;
    double position[3], rotation[4], size[3];
} source_zone;

typedef struct {
    double position[3];
    double yaw; // Radians.
} source_spawn;

typedef enum { FILE_MESH, FILE_BUFFER, FILE_IMAGE, FILE_LIBRARY } file_kind;

// A file that a renderer may fetch: a mesh, or a buffer, material or texture that one names.
typedef struct {
    char *url;  // Relative to the scene's URL, not percent-encoded, never with a "..".
    char *path; // On disk, with no links in it; NULL for an embedded file.
    file_kind kind;
    const embedded_file *embedded;
} source_file;

typedef struct {
    char *name;
    walk_settings walk;

    source_mesh geometry; // All static geometry, in world space.
    source_part *parts;
    placement *world;
    size_t part_count, world_count;

    source_object *objects;     // The object at index i has the id i + 1.
    source_mesh *object_meshes; // In the object's frame, with `up` and `scale` applied.
    size_t object_count, object_mesh_count;

    source_socket *sockets;
    source_zone *zones;
    source_spawn *spawns;
    source_file *files;
    size_t socket_count, zone_count, spawn_count, file_count;
    list warnings; // Of strings.
} scene_description;

void description_free_socket(source_socket *socket);

// Releases the vertices and triangles, which nothing needs after baking. The counts stay.
void description_drop_meshes(scene_description *description);

void description_free(scene_description *description);
