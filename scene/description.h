// A scene as its author wrote it: what the importers produce and the baker reads.
//
// A description owns everything that it points to. description_walk lists it all, for
// description_free and for copies.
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
    SCENE_MAX_LAYERS = 64,
    SCENE_MAX_INTERSECTIONS = 190, // Of layers. With those, they are numbered in a byte.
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
    bool climb;
    bool see_through;
    uint32_t layer; // As description_layers_of takes it.
} source_part;

// A glTF node that names a layer. It holds for the scenery below it too, down to the next such
// node. Objects are in no layer.
typedef struct {
    size_t node;
    uint32_t layer; // 0: it is in none, whatever is above it.
} source_layer_node;

typedef enum { ANIMATION_LOOP, ANIMATION_HOLD, ANIMATION_OFF } animation_mode;

// Where a file is put: `up`, then `scale`, `rotation` and `position`.
typedef struct placement {
    const char *url; // Of the file, relative to the scene's URL. Points into `files`.
    bool z_up;
    bool has_up, has_scale; // They were given, and so replace what the file states.
    double unit;            // The metres that its file states for one unit, if that was applied.
    double scale[3];
    double rotation[4];
    double position[3];
    collider_kind collider; // For the parts of the file that name none.

    // Only for an entry of `world`. The first three are likewise for nodes that do not say.
    animation_mode animation;
    bool climb;
    uint32_t layer;
    size_t first_layer_node, layer_node_count; // Its file's run of `layer_nodes`.
} placement;

#define PLACEMENT_DEFAULT ((struct placement){.scale = {1, 1, 1}, .rotation = {0, 0, 0, 1}})

typedef enum { JOINT_NONE, JOINT_HINGE, JOINT_SLIDER, JOINT_SCREW, JOINT_ANIMATION } joint_type;

// Where an animation has its object at a time, in the frame that the object is placed in. Between
// two, the object goes evenly.
typedef struct {
    double time; // Seconds, rising, from 0.
    double position[3], rotation[4];
} source_keyframe;

// Values are as in the file: degrees for a hinge or a screw, metres for a slider, and seconds for
// an animation, which runs from 0 to its last keyframe and needs no axis, stops or speed.
typedef struct {
    joint_type type;
    double anchor[3], axis[3];
    double min, max;
    bool locked;
    bool has_value, has_spring;
    double value, spring;
    double speed; // A second; 0 when not given. It powers a joint that has no spring.
    double pitch; // Metres a turn.
    bool comes_out;
    bool collide;    // It stops at the static scene and at other joints.
    list tools;      // Of strings: the names of the objects that alone turn it.
    char *labels[2]; // For `min` and `max`, or NULL.
    list keyframes;
    bool loops; // The animation plays from the start, over and over.
} source_joint;

typedef enum { CONDITION_JOINT, CONDITION_SOCKET, CONDITION_ZONE } condition_kind;

// A joint is at a value, a socket is filled, or a zone has a user in it.
typedef struct {
    condition_kind kind;
    char *object; // The joint; or NULL, or the one object that has to be in the socket or zone.
    char *place;  // The socket or zone.
    char *at;     // "min", "max" or one of the joint's labels; NULL for a number...
    double value; // ...which is this. Baking sets it for the others.
    bool negated;
    uint32_t object_id, place_number; // From 1. Baking sets them.
} source_condition;

// The name of the object that carries something, or NULL; and its id, which baking sets.
typedef struct {
    char *name;
    uint32_t id;
    bool from_extras; // A mistake in it is then only a warning.
} source_parent;

// The point and the orientation, in an object's frame, by which it sits in a socket or on a screw.
typedef struct {
    bool given;
    double position[3], rotation[4];
} source_mate;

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
    bool absent;  // It is only there to be copied.
    bool scenery; // Only an animation makes it an object, so the scene's figures count it, at rest.
    bool locked;
    bool climb;
    bool tool;    // It turns screws that name no tools. Baking sets it for any that a joint names.
    bool ratchet; // As a tool, it turns one way only.
    bool has_friction, has_bounce;
    double friction, bounce;
    source_joint joint;
    source_parent parent;
    source_mate mate;
    list conditions; // Of source_condition: its `requires`.
    uint32_t socket; // From 1: the one that baking gave it, on its parent or as a screw; or 0.
} source_object;

typedef struct {
    char *name;
    double position[3];
    double rotation[4]; // Of what sits in it. All zero: each as the scene first had it.
    double radius;
    char **accepts; // With none, it takes any loose object.
    size_t accept_count;
    source_parent parent;
    bool has_guide;
    double guide;    // From how near it draws a held part in.
    double angle;    // Degrees: the most that a part may be turned from its seat. 0 is any.
    uint32_t thread; // Baking sets it: the id of the screw that it is the hole of, or 0.
} source_socket;

// A box about its middle.
typedef struct {
    char *name;
    double position[3], rotation[4], size[3];
    source_parent parent;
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
    bool bare; // It is one mesh file, with no manifest.
    walk_settings walk;

    source_mesh geometry; // All static geometry, in world space.
    source_part *parts;
    placement *world;
    size_t part_count, world_count;
    // The height, in world space, at which a converted building needs a ground outside its doors.
    bool wants_ground;
    double ground_height;
    list layers;        // Of strings: their names.
    list intersections; // Of uint64_t: each set of several layers that some scenery is in.
    list converted;     // Of the allocations that hold files which were converted.
    list layer_nodes;   // Of source_layer_node, for renderers.

    source_object *objects;     // The object at index i has the id i + 1.
    source_mesh *object_meshes; // In the object's frame, scaled. A pivot's is empty.
    size_t object_count, object_mesh_count;

    source_socket *sockets;
    source_zone *zones;
    source_spawn *spawns;
    source_file *files;
    size_t socket_count, zone_count, spawn_count, file_count;
    list warnings; // Of strings.
} scene_description;

// "hinge", "slider", "screw" or "animation"; NULL for none.
const char *description_joint_name(joint_type type);

// Adds to `warnings`, unless there are very many. Returns false when out of memory.
bool description_warn(scene_description *description, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// With its own copies of all that it points to, which the caller frees even if memory runs out.
bool description_copy_object(source_object *copy, const source_object *object);

void description_free_joint(source_joint *joint);
void description_free_condition(source_condition *condition);
void description_free_object(source_object *object);
void description_free_socket(source_socket *socket);

// Releases the vertices and triangles, which nothing needs after baking. The counts stay.
void description_drop_meshes(scene_description *description);

// The layers that scenery is in, with bit n - 1 for layer n. `number` is 0 for none, a layer's own
// from 1, or beyond SCENE_MAX_LAYERS that of an intersection.
uint64_t description_layers_of(const scene_description *description, uint32_t number);

void description_free(scene_description *description);

// Visits each pointer that a description owns: `enter` before whatever its block points to, and
// `leave` afterwards. It goes into a block only if `enter` returns true, which may have changed the
// pointer.
typedef struct description_visitor {
    bool (*enter)(struct description_visitor *visitor, void **block, size_t size);
    void (*leave)(void *block); // May be NULL.
} description_visitor;

#define DESCRIPTION_TEXT SIZE_MAX // In place of the size of a string.

void description_walk(scene_description *description, description_visitor *visitor);
