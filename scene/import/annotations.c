#include "scene/import/annotations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/description.h"
#include "scene/import/property.h"

// A spawn whose forward direction is this near the vertical gives no heading by it.
#define LEAST_LEVEL 1e-3

// Surveyed models keep their nodes at zero and their vertices kilometres away. An object that far
// from its own origin could not be held in single precision.
#define FARTHEST_ORIGIN 100.0

typedef struct {
    scene_description *description;
    placed_file *files;
    size_t keyframes_left;
    list *warnings;
} placer;

// A node in the world, with its axes named as ours are: in a Z-up file, its Z is its up.
static affine frame_of(const placement *placement, const affine *node) {
    affine placed = affine_of_placement(placement), whole = affine_compose(&placed, node);
    return placement->z_up ? affine_compose(&whole, &AFFINE_FROM_Y_UP) : whole;
}

// A mirrored frame has to give up one axis. A mate and its socket agree on X, which keeps Y.
static void split_as_mate(const affine *frame, double position[3], double rotation[4]) {
    const affine flip = {{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    affine proper = affine_mirrors(frame) ? affine_compose(frame, &flip) : *frame, rest;
    affine_split(&proper, position, rotation, &rest);
}

static bool copy_name(const annotation *from, char **name) {
    *name = from->name ? strdup(from->name) : NULL;
    return *name || !from->name;
}

static bool add_mark(placed_file *file, const annotation *from, placed_kind kind, size_t index) {
    return list_push(&file->marks, &(placed_mark){from, kind, index});
}

// ---- Objects

// A mirrored screw keeps its thread, as the bolts of a mirrored machine do.
static void place_joint(const annotated_object *from, const affine *shape, bool z_up,
                        source_joint *joint) {
    const source_joint *given = &from->given.joint;
    const double *axis = z_up && !from->has_axis ? (const double[3]){0, 0, 1} : given->axis;
    affine_point(shape, given->anchor, joint->anchor);
    affine_direction(shape, axis, joint->axis);
    vector_normalize(joint->axis, 3);
    // A door's mirror image swings the other way round.
    for (int i = 0; i < 3 && joint->type == JOINT_HINGE && affine_mirrors(shape); i++)
        joint->axis[i] = 0 - joint->axis[i];
}

static bool warn(placer *placer, const annotation *about, const char *text) {
    return about->name ? list_add_string(placer->warnings, "node \"%s\": %s", about->name, text)
                       : list_add_string(placer->warnings, "node %zu: %s", about->node, text);
}

static bool place_motion(placer *placer, const annotated_object *from, const affine *shape,
                         source_joint *joint) {
    static const char *const problems[] = {
        [MOTION_STRETCHED] = "an uneven scale above it would bend it as it turns, but it stays "
                             "rigid; apply that scale",
        [MOTION_TOO_LONG] = "its animation takes the scene over the limit of 500,000 keyframes, so "
                            "it stays still",
        [MOTION_TOO_FAR] = "its animation takes it over 20 km away, so it stays still"};
    motion_result result =
        motion_sample(from->motion, shape, &placer->keyframes_left, &joint->keyframes);
    joint->loops &= result <= MOTION_STRETCHED;
    return result == MOTION_EXACT ||
           (result != MOTION_OUT_OF_MEMORY && warn(placer, &from->at, problems[result]));
}

static bool place_mate(placer *placer, const annotated_object *from, const affine *shape, bool z_up,
                       source_mate *mate) {
    *mate = (source_mate){.rotation = {0, 0, 0, 1}};
    if (!from->has_mate)
        return true;
    affine frame = affine_compose(shape, &from->mate);
    if (z_up)
        frame = affine_compose(&frame, &AFFINE_FROM_Y_UP);
    source_mate placed = {.given = true};
    split_as_mate(&frame, placed.position, placed.rotation);
    if (!(hypot(hypot(placed.position[0], placed.position[1]), placed.position[2]) <=
          SCENE_MAX_EXTENT))
        return warn(placer, &from->at, "its mate is over 20 km away, and is ignored");
    *mate = placed;
    return true;
}

// One of its vertices, or of its stand-in's, in its node's own space.
static void find_vertex(const file_annotations *annotations, const annotated_object *object,
                        double vertex[3]) {
    const annotated_object *stand_in = annotated_object_at(&annotations->objects, object->stand_in);
    affine into_own = AFFINE_IDENTITY;
    if (stand_in != object) {
        affine from_file = affine_invert(&object->at.world);
        into_own = affine_compose(&from_file, &stand_in->at.world);
    }
    affine_point(&into_own, annotations->shapes[stand_in->shape].mesh.vertices[0], vertex);
}

static void bring_origin_near(const double vertex[3], placement *posed, affine *shape) {
    double offset[3];
    affine_point(shape, vertex, offset);
    if (hypot(hypot(offset[0], offset[1]), offset[2]) <= FARTHEST_ORIGIN)
        return;
    affine to_world = affine_of_placement(posed);
    affine_point(&to_world, offset, posed->position);
    for (int axis = 0; axis < 3; axis++)
        shape->rows[axis][3] = -offset[axis];
}

// Returns its shape.
static affine place_object(const placement *file_placement, const file_annotations *annotations,
                           const annotated_object *from, source_object *object) {
    object->placement = PLACEMENT_DEFAULT;
    object->placement.url = file_placement->url;
    affine frame = frame_of(file_placement, &from->at.world), shape;
    affine_split(&frame, object->placement.position, object->placement.rotation, &shape);
    if (file_placement->z_up)
        shape = affine_compose(&shape, &AFFINE_Z_UP);
    double vertex[3];
    find_vertex(annotations, from, vertex);
    bring_origin_near(vertex, &object->placement, &shape);
    memcpy(object->node.matrix, shape.rows, sizeof shape.rows);
    return shape;
}

static bool add_object(placer *placer, size_t entry, const annotated_object *from) {
    scene_description *description = placer->description;
    placed_file *file = &placer->files[entry];
    const placement *file_placement = &description->world[entry];
    size_t index = description->object_count++;
    source_object *object = &description->objects[index];
    if (!description_copy_object(object, &from->given) || !copy_name(&from->at, &object->name))
        return false;
    object->node = (source_node){.given = true, .entry = entry, .index = from->at.node};
    object->climb = from->traits.climb == TRAIT_UNSET ? file_placement->climb : from->traits.climb;
    affine shape = place_object(file_placement, &file->contents->annotations, from, object);
    if (object->joint.type != JOINT_NONE && !from->motion)
        place_joint(from, &shape, file_placement->z_up, &object->joint);
    return (!from->motion || place_motion(placer, from, &shape, &object->joint)) &&
           place_mate(placer, from, &shape, file_placement->z_up, &object->mate) &&
           add_mark(file, &from->at, PLACED_OBJECT, index);
}

// A tree is drawn from its top node, so it becomes objects whole or not at all. Marked ones get the
// space first. Returns how many objects the scene then has.
static size_t admit_trees(placer *placer) {
    size_t count = placer->description->object_count;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < placer->description->world_count; i++) {
            placed_file *file = &placer->files[i];
            const file_annotations *from = &file->contents->annotations;
            for (; file->tree_count < (pass ? from->tree_count : from->marked_tree_count);
                 file->tree_count++) {
                if (count + from->tree_sizes[file->tree_count] > SCENE_MAX_OBJECTS)
                    return count;
                count += from->tree_sizes[file->tree_count];
            }
        }
    }
    return count;
}

static bool add_objects(placer *placer, bool outermost) {
    for (size_t entry = 0; entry < placer->description->world_count; entry++) {
        const placed_file *file = &placer->files[entry];
        const list *objects = &file->contents->annotations.objects;
        for (size_t i = 0; file->tree_count > 0 && i < objects->count; i++) {
            const annotated_object *from = annotated_object_at(objects, i);
            if (from->outermost == outermost && from->tree < file->tree_count &&
                !add_object(placer, entry, from))
                return false;
        }
    }
    return true;
}

const source_object *annotations_find(const scene_description *description, const placed_file *file,
                                      size_t annotated) {
    const annotation *from =
        &annotated_object_at(&file->contents->annotations.objects, annotated)->at;
    const placed_mark *marks = file->marks.items;
    for (size_t i = 0; i < file->marks.count; i++)
        if (marks[i].from == from)
            return &description->objects[marks[i].index];
    return NULL;
}

// ---- Spawns, sockets and zones

static double find_yaw(const placement *placement, const annotation *from) {
    affine frame = frame_of(placement, from->has_yaw ? &AFFINE_IDENTITY : &from->world);
    double ahead[3];
    affine_direction(&frame, (const double[3]){-sin(from->yaw), 0, -cos(from->yaw)}, ahead);
    vector_normalize(ahead, 3);
    // Someone who looks straight down faces the way that the top of their head points.
    if (hypot(ahead[0], ahead[2]) < LEAST_LEVEL)
        affine_direction(&frame, (const double[3]){0, -ahead[1], 0}, ahead);
    double yaw = atan2(0 - ahead[0], 0 - ahead[2]);
    return isfinite(yaw) ? yaw : 0;
}

static source_spawn place_spawn(const placement *placement, const annotation *from) {
    source_spawn spawn = {.yaw = find_yaw(placement, from)};
    affine frame = frame_of(placement, &from->world);
    affine_point(&frame, (const double[3]){0}, spawn.position);
    return spawn;
}

static bool is_for_a_mate(const placed_file *file, const source_socket *socket) {
    const placed_mark *marks = file->marks.items;
    for (size_t i = 0; socket->accept_count > 0 && i < file->marks.count; i++) {
        const annotated_object *object = annotations_object_of(&marks[i]);
        if (object && object->at.name && strcmp(object->at.name, socket->accepts[0]) == 0)
            return object->has_mate;
    }
    return false;
}

static bool add_socket(scene_description *description, const placement *placement,
                       placed_file *file, const annotation *from) {
    size_t index = description->socket_count++;
    source_socket *socket = &description->sockets[index];
    *socket = from->socket;
    socket->accept_count = 0;
    socket->accepts = calloc(from->socket.accept_count + 1, sizeof(char *));
    affine frame = frame_of(placement, &from->world), shape;
    if (affine_mirrors(&frame) && is_for_a_mate(file, &from->socket))
        split_as_mate(&frame, socket->position, socket->rotation);
    else
        affine_split(&frame, socket->position, socket->rotation, &shape);
    bool added = socket->accepts && copy_name(from, &socket->name);
    for (size_t i = 0; i < from->socket.accept_count && added; i++) {
        socket->accepts[socket->accept_count++] = strdup(from->socket.accepts[i]);
        added = socket->accepts[i];
    }
    return added && add_mark(file, from, PLACED_SOCKET, index);
}

// A zone is the cube from -1 to 1 in its node's space, as Blender draws an empty.
static bool add_zone(scene_description *description, const placement *placement, placed_file *file,
                     const annotation *from) {
    size_t index = description->zone_count++;
    source_zone *zone = &description->zones[index];
    *zone = (source_zone){0};
    affine frame = frame_of(placement, &from->world), shape;
    affine_split(&frame, zone->position, zone->rotation, &shape);
    for (int axis = 0; axis < 3; axis++) {
        const double *row = shape.rows[axis];
        zone->size[axis] =
            fmin(2 * (fabs(row[0]) + fabs(row[1]) + fabs(row[2])), 2 * SCENE_MAX_EXTENT);
    }
    return copy_name(from, &zone->name) && add_mark(file, from, PLACED_ZONE, index);
}

static bool add_rest(scene_description *description, const placement *placement,
                     placed_file *file) {
    const file_annotations *from = &file->contents->annotations;
    if (from->has_walk)
        property_fill_walk(&description->walk, from->walk);
    for (size_t i = 0; i < from->spawns.count && description->spawn_count < SCENE_MAX_SPAWNS; i++)
        description->spawns[description->spawn_count++] =
            place_spawn(placement, annotation_at(&from->spawns, i));
    bool added = true;
    for (size_t i = 0;
         added && i < from->sockets.count && description->socket_count < SCENE_MAX_SOCKETS; i++)
        added = add_socket(description, placement, file, annotation_at(&from->sockets, i));
    for (size_t i = 0; added && i < from->zones.count && description->zone_count < SCENE_MAX_ZONES;
         i++)
        added = add_zone(description, placement, file, annotation_at(&from->zones, i));
    return added;
}

// ---- The whole

// Makes space in `array` for `kept` of the `wanted`. To want more than the limit is not an error,
// since another tool's keys may be what annotated them.
static bool reserve(void *array, size_t size, size_t wanted, size_t kept, size_t limit,
                    const char *what, const char *fate, list *warnings) {
    kept = kept < limit ? kept : limit;
    return list_reserve(array, &(size_t){0}, kept, size) &&
           (wanted == kept ||
            list_add_string(warnings, "extras mark more %s than the limit of %zu; the last %zu %s",
                            what, limit, wanted - kept, fate));
}

static bool reserve_all(placer *placer) {
    scene_description *description = placer->description;
    size_t objects = description->object_count, spawns = description->spawn_count;
    size_t sockets = description->socket_count, zones = description->zone_count;
    for (size_t i = 0; i < description->world_count; i++) {
        const file_annotations *annotations = &placer->files[i].contents->annotations;
        objects += annotations->objects.count;
        spawns += annotations->spawns.count;
        sockets += annotations->sockets.count;
        zones += annotations->zones.count;
    }
    return reserve(&description->objects, sizeof(source_object), objects, admit_trees(placer),
                   SCENE_MAX_OBJECTS, "objects", "stay scenery", placer->warnings) &&
           reserve(&description->spawns, sizeof(source_spawn), spawns, spawns, SCENE_MAX_SPAWNS,
                   "spawns", "are left out", placer->warnings) &&
           reserve(&description->sockets, sizeof(source_socket), sockets, sockets,
                   SCENE_MAX_SOCKETS, "sockets", "are left out", placer->warnings) &&
           reserve(&description->zones, sizeof(source_zone), zones, zones, SCENE_MAX_ZONES, "zones",
                   "are left out", placer->warnings);
}

bool annotations_place(scene_description *description, placed_file *files, list *warnings) {
    placer placer = {description, files, MOTION_MAX_KEYFRAMES, warnings};
    for (size_t i = 0; i < description->world_count; i++)
        files[i].marks = LIST_OF(placed_mark);
    // Outermost objects come first, so that giving one parts changes no other's id or name.
    bool placed = reserve_all(&placer) && add_objects(&placer, true) && add_objects(&placer, false);
    for (size_t i = 0; i < description->world_count && placed; i++)
        placed = add_rest(description, &description->world[i], &files[i]);
    property_fill_walk(&description->walk, walk_settings_default());
    return placed;
}
