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

// `name_at` gives the place of each name. All are entered first, so that a made-up name never takes
// one that an author chose.
static bool make_all_unique(scene_description *description,
                            char **(*name_at)(scene_description *, size_t), size_t count,
                            const char *kind) {
    json_t *taken = json_object();
    bool settled = taken;
    for (size_t i = 0; i < count && settled; i++)
        if (*name_at(description, i))
            settled =
                json_object_set_new_nocheck(taken, *name_at(description, i), json_integer(1)) == 0;
    for (size_t i = 0; i < count && settled; i++)
        settled = make_unique(taken, name_at(description, i), kind, i);
    json_decref(taken);
    return settled;
}

static char **object_name(scene_description *description, size_t index) {
    return &description->objects[index].name;
}

static char **socket_name(scene_description *description, size_t index) {
    return &description->sockets[index].name;
}

static char **zone_name(scene_description *description, size_t index) {
    return &description->zones[index].name;
}

static bool name_zones(scene_description *description) {
    return make_all_unique(description, zone_name, description->zone_count, "zone");
}

// The first to have a name keeps it, and the others get "-2", "-3" and so on after it. One with no
// name is called by its kind and its place, such as "object-7". False when out of memory.
static bool name_objects(scene_description *description) {
    return make_all_unique(description, object_name, description->object_count, "object");
}

static bool name_sockets(scene_description *description) {
    return make_all_unique(description, socket_name, description->socket_count, "socket");
}

// ---- Placing

// A spawn whose forward direction is this near the vertical gives no heading by it.
#define LEAST_LEVEL 1e-3

// Surveyed models keep their nodes at zero and their vertices kilometres away. An object that far
// from its own origin could not be held in single precision.
#define FARTHEST_ORIGIN 100.0

typedef struct {
    size_t capacity, left_out;
} array_growth;

typedef struct {
    scene_description *scene;
    array_growth objects, spawns, sockets, zones;
} annotation_placer;

// Lowers `*wanted` to what the limit allows, and reserves that many more.
static bool reserve_within_limit(void *array, size_t size, size_t count, size_t limit,
                                 array_growth *growth, size_t *wanted) {
    size_t allowed = *wanted < limit - count ? *wanted : limit - count;
    growth->left_out += *wanted - allowed;
    *wanted = allowed;
    return list_reserve(array, &growth->capacity, count + allowed, size);
}

// A node in the world, with its axes named as ours are: in a Z-up file, its Z is its up.
static affine frame_of(const placement *placement, const affine *node) {
    affine placed = affine_of_placement(placement), whole = affine_compose(&placed, node);
    return placement->z_up ? affine_compose(&whole, &AFFINE_FROM_Y_UP) : whole;
}

static void find_origin(const placement *placement, const annotation *at, double position[3]) {
    affine frame = frame_of(placement, &at->world);
    affine_point(&frame, (const double[3]){0}, position);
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

static bool add_objects(annotation_placer *placer, size_t entry, placed_file *file) {
    scene_description *description = placer->scene;
    const file_annotations *annotations = file->contents->annotations;
    file->first_object = description->object_count;
    file->object_count = annotations->objects.count;
    bool added = reserve_within_limit(&description->objects, sizeof *description->objects,
                                      description->object_count, SCENE_MAX_OBJECTS,
                                      &placer->objects, &file->object_count);
    for (size_t i = 0; i < file->object_count && added; i++)
        added = add_object(description, entry, annotations, i);
    return added;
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

static bool add_spawns(annotation_placer *placer, const placement *placement,
                       const list *annotations) {
    scene_description *description = placer->scene;
    size_t count = annotations->count;
    if (!reserve_within_limit(&description->spawns, sizeof *description->spawns,
                              description->spawn_count, SCENE_MAX_SPAWNS, &placer->spawns, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        source_spawn *spawn = &description->spawns[description->spawn_count++];
        find_origin(placement, annotation_at(annotations, i), spawn->position);
        spawn->yaw = find_yaw(placement, annotation_at(annotations, i));
    }
    return true;
}

// What this copy of a file's objects are now called, by their names in the file.
static json_t *list_new_names(const scene_description *description, const placed_file *file) {
    json_t *names = json_object();
    for (size_t i = file->object_count; i-- > 0;) {
        const char *name = annotation_at(&file->contents->annotations->objects, i)->name;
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

static bool add_sockets(annotation_placer *placer, const placement *placement,
                        const placed_file *file) {
    scene_description *description = placer->scene;
    const list *annotations = &file->contents->annotations->sockets;
    size_t count = annotations->count;
    bool added = reserve_within_limit(&description->sockets, sizeof *description->sockets,
                                      description->socket_count, SCENE_MAX_SOCKETS,
                                      &placer->sockets, &count);
    json_t *new_names = list_new_names(description, file);
    for (size_t i = 0; i < count && added; i++)
        added = add_socket(description, placement, annotation_at(annotations, i), new_names);
    json_decref(new_names);
    return added;
}

// A zone is the cube from -1 to 1 in its node's space, as Blender draws an empty.
static bool add_zones(annotation_placer *placer, const placement *placement,
                      const list *annotations) {
    scene_description *description = placer->scene;
    size_t count = annotations->count;
    bool added =
        reserve_within_limit(&description->zones, sizeof *description->zones,
                             description->zone_count, SCENE_MAX_ZONES, &placer->zones, &count);
    for (size_t i = 0; i < count && added; i++) {
        source_zone *zone = &description->zones[description->zone_count++];
        affine frame = frame_of(placement, &annotation_at(annotations, i)->world), shape;
        affine_split(&frame, zone->position, zone->rotation, &shape);
        for (int axis = 0; axis < 3; axis++) {
            const double *row = shape.rows[axis];
            zone->size[axis] =
                fmin(2 * (fabs(row[0]) + fabs(row[1]) + fabs(row[2])), 2 * SCENE_MAX_EXTENT);
        }
        added = copy_name(annotation_at(annotations, i), &zone->name);
    }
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

// Not an error, since another tool's keys may be what annotated them.
static bool warn_of_limit(list *warnings, array_growth growth, const char *what, int limit,
                          const char *fate) {
    return growth.left_out == 0 ||
           list_add_string(warnings, "extras mark more %s than the limit of %d; the last %zu %s",
                           what, limit, growth.left_out, fate);
}

bool annotations_place(scene_description *description, placed_file *files, list *warnings) {
    annotation_placer placer = {description,
                                {.capacity = description->object_count},
                                {.capacity = description->spawn_count},
                                {.capacity = description->socket_count},
                                {.capacity = description->zone_count}};
    bool placed = true;
    for (size_t i = 0; i < description->world_count && placed; i++)
        placed = !files[i].contents->annotations || add_objects(&placer, i, &files[i]);
    placed = placed && name_objects(description);
    for (size_t i = 0; i < description->world_count && placed; i++) {
        const file_annotations *annotations = files[i].contents->annotations;
        if (!annotations)
            continue;
        if (annotations->has_walk)
            property_fill_walk(&description->walk, annotations->walk);
        placed = add_spawns(&placer, &description->world[i], &annotations->spawns) &&
                 add_sockets(&placer, &description->world[i], &files[i]) &&
                 add_zones(&placer, &description->world[i], &annotations->zones);
    }
    property_fill_walk(&description->walk, walk_settings_default());
    return placed && name_sockets(description) && name_zones(description) &&
           warn_of_limit(warnings, placer.objects, "objects", SCENE_MAX_OBJECTS, "stay scenery") &&
           warn_of_limit(warnings, placer.spawns, "spawns", SCENE_MAX_SPAWNS, "are left out") &&
           warn_of_limit(warnings, placer.sockets, "sockets", SCENE_MAX_SOCKETS, "are left out") &&
           warn_of_limit(warnings, placer.zones, "zones", SCENE_MAX_ZONES, "are left out") &&
           check_accepts(description, warnings);
}
