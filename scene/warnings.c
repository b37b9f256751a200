#include "scene/warnings.h"

#include <stdio.h>
#include <string.h>

#include "scene/assembly_warnings.h"

// In metres: a ladder, and a hangar's door. A mug in centimetres is over the first.
#define LARGEST_LOOSE_OBJECT 6.0
#define LARGEST_JOINTED_OBJECT 40.0
enum { MOST_OBJECT_WARNINGS = 10 };

// The "scale" that multiplies a placement's size by this factor.
static void write_scale(char *out, size_t size, const placement *placement, double factor) {
    double scale[3];
    for (int axis = 0; axis < 3; axis++)
        scale[axis] = factor * (placement->unit > 0 ? placement->unit : placement->scale[axis]);
    if (scale[0] == scale[1] && scale[0] == scale[2])
        snprintf(out, size, "\"scale\": %g", scale[0]);
    else
        snprintf(out, size, "\"scale\": [%g, %g, %g]", scale[0], scale[1], scale[2]);
}

// The key that stands a placement up, and the flag that does if there is one.
typedef struct {
    const char *key, *flag;
} up_fix;

static up_fix fix_up(const placement *entry, int up_z) {
    if (!up_z)
        return (up_fix){entry->z_up ? "\"up\": \"z\"" : "", entry->z_up ? " --up z" : ""};
    if (entry->z_up)
        return up_z < 0 ? (up_fix){"\"up\": \"y\"", " --up y"}
                        : (up_fix){"\"up\": \"y\", \"rotation\": [1, 0, 0, 0]", NULL};
    return up_z > 0 ? (up_fix){"\"up\": \"z\"", " --up z"}
                    : (up_fix){"\"rotation\": [0.7071068, 0, 0, 0.7071068]", NULL};
}

// Words for the whole fix, so that either of two warnings is enough to follow.
static void write_fix(char *out, size_t size, const scene_description *description,
                      unit_guess guess) {
    const placement plain = PLACEMENT_DEFAULT;
    bool single = description->world_count == 1;
    const placement *entry = single ? description->world : &plain;
    char scale[128] = "", keys[192];
    if (guess.scale != 1 || (description->bare && entry->has_scale))
        write_scale(scale, sizeof scale, entry, guess.scale);
    up_fix up = fix_up(entry, guess.up_z);
    snprintf(keys, sizeof keys, "%s%s%s", up.key, *up.key && *scale ? ", " : "", scale);
    if (!single) {
        snprintf(out, size, "write %s in the manifest's \"world\" entries for such meshes", keys);
        return;
    }
    const char *file = basename(entry->url);
    if (!description->bare) {
        snprintf(out, size, "write %s in the manifest's entry for %s", keys, file);
        return;
    }
    char flags[192] = "";
    if (up.flag)
        snprintf(flags, sizeof flags, "pass%s%s%s, or ", up.flag, *scale ? " --scale" : "",
                 *scale ? strchr(scale, ' ') : "");
    snprintf(out, size, "%splace it with a manifest: {\"world\": [{\"mesh\": \"%s\", %s}]}", flags,
             file, keys);
}

static bool warn_of_units(scene_description *description, unit_guess guess) {
    if (!guess_is_advice(guess))
        return true;
    char fix[768];
    write_fix(fix, sizeof fix, description, guess);
    return (!guess.up_z ||
            list_add_string(&description->warnings,
                            "the scene looks Z-up, since its floors face along %sZ; %s",
                            guess.up_z < 0 ? "-" : "", fix)) &&
           (guess.scale == 1 ||
            list_add_string(&description->warnings,
                            "the scene looks like %s, since its walls are about %.*f m high; %s",
                            guess.units, guess.wall_height < 2 ? 3 : 0, guess.wall_height, fix));
}

bool warnings_refuse_span(const scene_description *description, double span, unit_guess guess,
                          failure *error) {
    char fix[768] = "";
    if (guess.scale < 1)
        write_fix(fix, sizeof fix, description, guess);
    return failure_set(
        error, "%s: the static geometry spans %.0f m, over the limit of %.0f m%s%s%s%s",
        description->world_count == 1 ? basename(description->world->url) : description->name, span,
        SCENE_MAX_EXTENT, *fix ? "; if it is in " : "", *fix ? guess.units : "", *fix ? ", " : "",
        fix);
}

static bool warn_of_large_object(scene_description *description, const source_object *object,
                                 double length) {
    char centimetres[128] = "its node a scale of 0.01";
    char millimetres[128] = "0.001";
    if (!object->node.given) {
        write_scale(centimetres, sizeof centimetres, &object->placement, 0.01);
        write_scale(millimetres, sizeof millimetres, &object->placement, 0.001);
    }
    return list_add_string(&description->warnings,
                           "the object \"%s\" is %.0f m long; give %s%s if its mesh is in "
                           "centimetres, or %s if in millimetres",
                           object->name, length, object->node.given ? "" : "it ", centimetres,
                           millimetres);
}

// One warning for each mesh, since many objects may share it. Scaling a whole file mends its nodes
// too, so those are looked at only in a scene that is `to_scale`.
static bool warn_of_large_objects(scene_description *description, const baked_scene *baked,
                                  bool to_scale) {
    size_t warned[MOST_OBJECT_WARNINGS];
    size_t count = 0;
    for (size_t i = 0; i < description->object_count && count < MOST_OBJECT_WARNINGS; i++) {
        const source_object *object = &description->objects[i];
        vec3 half = baked_shape(baked, (uint32_t)object->mesh)->half;
        double length = 2 * max_f(half.x, max_f(half.y, half.z));
        bool loose = object->joint.type == JOINT_NONE && !object->parent.id;
        bool skip = length <= (loose ? LARGEST_LOOSE_OBJECT : LARGEST_JOINTED_OBJECT);
        skip |= object->scenery || (object->climb && object->locked);
        skip |= object->node.given && !to_scale;
        for (size_t k = 0; k < count; k++)
            skip |= warned[k] == object->mesh;
        if (skip)
            continue;
        warned[count++] = object->mesh;
        if (!warn_of_large_object(description, object, length))
            return false;
    }
    return true;
}

bool warnings_add(scene_description *description, const baked_scene *baked, unit_guess guess) {
    return warn_of_units(description, guess) &&
           warn_of_large_objects(description, baked, guess.scale == 1) &&
           assembly_warnings_add(description);
}
