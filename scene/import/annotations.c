#include "scene/import/annotations.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/description.h"
#include "scene/import/property.h"
#include "scene/import/text.h"

// ---- Unique names
//
// Gives objects, sockets and zones names of their own, which the nodes of a glTF need not have.

enum { SUFFIX_BYTES = 8 };

// The first of STEM-number, STEM-(number + 1) and so on that is not taken; NULL when out of memory.
static char *find_free(const json_t *taken, const char *stem, json_int_t *number) {
    char *cut = text_truncate(stem, SCENE_MAX_NAME_BYTES - SUFFIX_BYTES), *name = NULL;
    while (cut && (!name || json_object_get(taken, name))) {
        free(name);
        if (asprintf(&name, "%s-%lld", cut, (*number)++) < 0) {
            name = NULL;
            break;
        }
    }
    free(cut);
    return name;
}

// `taken` holds, for each name, the number to try next after it; 1 until its first owner is met.
static bool make_unique(json_t *taken, char **name, const char *kind, size_t index) {
    json_t *next = *name ? json_object_get(taken, *name) : NULL;
    json_int_t number = next ? json_integer_value(next) : (json_int_t)index + 1;
    if (next && number == 1)
        return json_integer_set(next, 2) == 0;
    char *unique = find_free(taken, *name ? *name : kind, &number);
    if (next)
        json_integer_set(next, number);
    free(*name);
    *name = unique;
    return unique && json_object_set_new_nocheck(taken, unique, json_integer(2)) == 0;
}

// The first to have a name keeps it, and the others get "-2", "-3" and so on after it. One with no
// name is called by its kind and its place, such as "object-7". Each entry has `size` bytes, and
// starts with its name. False when out of memory.
static bool make_all_unique(void *entries, size_t count, size_t size, const char *kind) {
    json_t *taken = json_object();
    bool settled = taken;
    // All are entered first, so that a made-up name never takes one that an author chose.
    for (size_t i = 0; i < count && settled; i++) {
        const char *name = *(char **)((char *)entries + i * size);
        settled = !name || json_object_set_new_nocheck(taken, name, json_integer(1)) == 0;
    }
    for (size_t i = 0; i < count && settled; i++)
        settled = make_unique(taken, (char **)((char *)entries + i * size), kind, i);
    json_decref(taken);
    return settled;
}

_Static_assert(!offsetof(source_object, name) && !offsetof(source_socket, name) &&
                   !offsetof(source_zone, name),
               "each starts with its name");

// ---- Placing

// A spawn whose forward direction is this near the vertical gives no heading by it.
#define LEAST_LEVEL 1e-3

// Surveyed models keep their nodes at zero and their vertices kilometres away. An object that far
// from its own origin could not be held in single precision.
#define FARTHEST_ORIGIN 100.0

// A node in the world, with its axes named as ours are: in a Z-up file, its Z is its up.
static affine frame_of(const placement *placement, const affine *node) {
    affine placed = affine_of_placement(placement), whole = affine_compose(&placed, node);
    return placement->z_up ? affine_compose(&whole, &AFFINE_FROM_Y_UP) : whole;
}

static bool copy_name(const annotation *from, char **name) {
    *name = from->name ? strdup(from->name) : NULL;
    return *name || !from->name;
}

static source_joint place_joint(const annotation *from, const affine *shape, bool z_up) {
    source_joint joint = from->joint;
    if (joint.type == JOINT_NONE)
        return joint;
    const double *axis = z_up && !from->has_axis ? (const double[3]){0, 0, 1} : from->joint.axis;
    affine_point(shape, from->joint.anchor, joint.anchor);
    affine_direction(shape, axis, joint.axis);
    vector_normalize(joint.axis, 3);
    // A door's mirror image swings the other way round.
    for (int i = 0; i < 3 && joint.type == JOINT_HINGE && affine_mirrors(shape); i++)
        joint.axis[i] = 0 - joint.axis[i];
    return joint;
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

static bool add_object(scene_description *description, size_t entry,
                       const file_annotations *annotations, size_t index) {
    const annotation *from = annotation_at(&annotations->objects, index);
    const placement *file_placement = &description->world[entry];
    source_object *object = &description->objects[description->object_count++];
    *object = (source_object){.placement = PLACEMENT_DEFAULT,
                              .node = {.given = true, .entry = entry, .index = from->node},
                              .mass = from->mass,
                              .push = from->push,
                              .absent = from->absent};
    object->placement.url = file_placement->url;
    affine frame = frame_of(file_placement, &from->world), shape;
    affine_split(&frame, object->placement.position, object->placement.rotation, &shape);
    if (file_placement->z_up)
        shape = affine_compose(&shape, &AFFINE_Z_UP);
    bring_origin_near(annotations->shapes[from->shape].mesh.vertices[0], &object->placement,
                      &shape);
    memcpy(object->node.matrix, shape.rows, sizeof shape.rows);
    object->joint = place_joint(from, &shape, file_placement->z_up);
    return copy_name(from, &object->name);
}

static bool add_objects(scene_description *description, size_t entry, placed_file *file) {
    const file_annotations *annotations = &file->contents->annotations;
    file->first_object = description->object_count;
    for (; file->object_count < annotations->objects.count &&
           description->object_count < SCENE_MAX_OBJECTS;
         file->object_count++)
        if (!add_object(description, entry, annotations, file->object_count))
            return false;
    return true;
}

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

// What this copy of a file's objects are now called, by their names in the file.
static json_t *list_new_names(const scene_description *description, const placed_file *file) {
    json_t *names = json_object();
    for (size_t i = file->object_count; i-- > 0;) {
        const char *name = annotation_at(&file->contents->annotations.objects, i)->name;
        if (name)
            json_object_set_new(names, name,
                                json_string(description->objects[file->first_object + i].name));
    }
    return names;
}

static bool add_socket(scene_description *description, const placement *placement,
                       const annotation *from, const json_t *new_names) {
    source_socket *socket = &description->sockets[description->socket_count++];
    *socket = (source_socket){.radius = from->socket.radius,
                              .accepts = calloc(from->socket.accept_count + 1, sizeof(char *))};
    affine frame = frame_of(placement, &from->world), shape;
    affine_split(&frame, socket->position, socket->rotation, &shape);
    bool added = socket->accepts && copy_name(from, &socket->name);
    for (size_t i = 0; i < from->socket.accept_count && added; i++) {
        const char *name = from->socket.accepts[i];
        const char *renamed = json_string_value(json_object_get(new_names, name));
        socket->accepts[socket->accept_count++] = strdup(renamed ? renamed : name);
        added = socket->accepts[i];
    }
    return added;
}

// A zone is the cube from -1 to 1 in its node's space, as Blender draws an empty.
static bool add_zone(scene_description *description, const placement *placement,
                     const annotation *from) {
    source_zone *zone = &description->zones[description->zone_count++];
    affine frame = frame_of(placement, &from->world), shape;
    affine_split(&frame, zone->position, zone->rotation, &shape);
    for (int axis = 0; axis < 3; axis++) {
        const double *row = shape.rows[axis];
        zone->size[axis] =
            fmin(2 * (fabs(row[0]) + fabs(row[1]) + fabs(row[2])), 2 * SCENE_MAX_EXTENT);
    }
    return copy_name(from, &zone->name);
}

// All but the objects, which must have their final names by now.
static bool add_rest(scene_description *description, const placement *placement,
                     const placed_file *file) {
    const file_annotations *from = &file->contents->annotations;
    if (from->has_walk)
        property_fill_walk(&description->walk, from->walk);
    for (size_t i = 0; i < from->spawns.count && description->spawn_count < SCENE_MAX_SPAWNS; i++)
        description->spawns[description->spawn_count++] =
            place_spawn(placement, annotation_at(&from->spawns, i));
    json_t *new_names = list_new_names(description, file);
    bool added = true;
    for (size_t i = 0;
         added && i < from->sockets.count && description->socket_count < SCENE_MAX_SOCKETS; i++)
        added = add_socket(description, placement, annotation_at(&from->sockets, i), new_names);
    json_decref(new_names);
    for (size_t i = 0; added && i < from->zones.count && description->zone_count < SCENE_MAX_ZONES;
         i++)
        added = add_zone(description, placement, annotation_at(&from->zones, i));
    return added;
}

static bool check_accepts(const scene_description *description, list *warnings) {
    json_t *names = json_object();
    bool checked = names;
    for (size_t i = 0; i < description->object_count && checked; i++)
        checked =
            json_object_set_new_nocheck(names, description->objects[i].name, json_true()) == 0;
    for (size_t i = 0; i < description->socket_count; i++) {
        const source_socket *socket = &description->sockets[i];
        for (size_t k = 0; k < socket->accept_count && checked; k++)
            checked = json_object_get(names, socket->accepts[k]) ||
                      list_add_string(warnings,
                                      "socket \"%s\" accepts \"%s\", but no object has that name",
                                      socket->name, socket->accepts[k]);
    }
    json_decref(names);
    return checked;
}

// Makes space in `array` for `wanted` in all, or for as many as the limit allows. More is not an
// error, since another tool's keys may be what annotated them.
static bool reserve(void *array, size_t size, size_t wanted, size_t limit, const char *what,
                    const char *fate, list *warnings) {
    return list_reserve(array, &(size_t){0}, wanted < limit ? wanted : limit, size) &&
           (wanted <= limit ||
            list_add_string(warnings, "extras mark more %s than the limit of %zu; the last %zu %s",
                            what, limit, wanted - limit, fate));
}

static bool reserve_all(scene_description *description, const placed_file *files, list *warnings) {
    size_t objects = description->object_count, spawns = description->spawn_count;
    size_t sockets = description->socket_count, zones = description->zone_count;
    for (size_t i = 0; i < description->world_count; i++) {
        const file_annotations *annotations = &files[i].contents->annotations;
        objects += annotations->objects.count;
        spawns += annotations->spawns.count;
        sockets += annotations->sockets.count;
        zones += annotations->zones.count;
    }
    return reserve(&description->objects, sizeof(source_object), objects, SCENE_MAX_OBJECTS,
                   "objects", "stay scenery", warnings) &&
           reserve(&description->spawns, sizeof(source_spawn), spawns, SCENE_MAX_SPAWNS, "spawns",
                   "are left out", warnings) &&
           reserve(&description->sockets, sizeof(source_socket), sockets, SCENE_MAX_SOCKETS,
                   "sockets", "are left out", warnings) &&
           reserve(&description->zones, sizeof(source_zone), zones, SCENE_MAX_ZONES, "zones",
                   "are left out", warnings);
}

bool annotations_place(scene_description *description, placed_file *files, list *warnings) {
    bool placed = reserve_all(description, files, warnings);
    for (size_t i = 0; i < description->world_count && placed; i++)
        placed = add_objects(description, i, &files[i]);
    placed = placed && make_all_unique(description->objects, description->object_count,
                                       sizeof(source_object), "object");
    for (size_t i = 0; i < description->world_count && placed; i++)
        placed = add_rest(description, &description->world[i], &files[i]);
    property_fill_walk(&description->walk, walk_settings_default());
    return placed &&
           make_all_unique(description->sockets, description->socket_count, sizeof(source_socket),
                           "socket") &&
           make_all_unique(description->zones, description->zone_count, sizeof(source_zone),
                           "zone") &&
           check_accepts(description, warnings);
}
