#include "scene/warnings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "scene/assembly_warnings.h"
#include "scene/bake/guess_units.h"
#include "scene/progress.h"

// Within half of this from the origin, a float's steps are finer than an object's skin.
#define EXACT_SPAN 8000.0

// In metres: a ladder, and a hangar's door. A mug in centimetres is over the first.
#define LARGEST_LOOSE_OBJECT 6.0
#define LARGEST_JOINTED_OBJECT 40.0
enum { MOST_OBJECT_WARNINGS = 10 };

static bool warn_of_size(scene_description *description, const double min[3], const double max[3]) {
    double span = 0;
    for (int axis = 0; axis < 3; axis++)
        span = fmax(span, max[axis] - min[axis]);
    return span <= EXACT_SPAN || list_add_string(&description->warnings,
                                                 "the scene spans %.1f km; over %.0f km from its "
                                                 "middle, objects can pass through surfaces",
                                                 span / 1000, EXACT_SPAN / 2000);
}

// The "scale" that makes a placement smaller by this factor.
static void write_scale(char *out, size_t size, const placement *placement, double factor) {
    const double *scale = placement->scale;
    if (scale[0] == scale[1] && scale[0] == scale[2])
        snprintf(out, size, "\"scale\": %g", scale[0] / factor);
    else
        snprintf(out, size, "\"scale\": [%g, %g, %g]", scale[0] / factor, scale[1] / factor,
                 scale[2] / factor);
}

// Words for the whole fix, so that either of two warnings is enough to follow.
static void write_fix(char *out, size_t size, const scene_description *description,
                      unit_guess guess) {
    const placement plain = PLACEMENT_DEFAULT;
    const placement *first = description->world_count ? description->world : &plain;
    bool single = description->world_count == 1;
    char scale[128] = "";
    if (guess.units > 1)
        write_scale(scale, sizeof scale, single ? first : &plain, guess.units);
    // A mesh that was stood upright when it already was lies on its back too.
    const char *up = first->z_up ? "\"up\": \"y\"" : "\"up\": \"z\"";
    char keys[160];
    snprintf(keys, sizeof keys, "%s%s%s", guess.z_up ? up : "", guess.z_up && *scale ? ", " : "",
             scale);
    if (!single) {
        snprintf(out, size, "write %s in the manifest's \"world\" entries for such meshes", keys);
        return;
    }
    const char *file = basename(first->url);
    if (first->z_up || first->scale[0] != 1)
        snprintf(out, size, "write %s in the manifest's entry for %s", keys, file);
    else
        snprintf(out, size, "place it with a manifest: {\"world\": [{\"mesh\": \"%s\", %s}]}", file,
                 keys);
}

static bool warn_of_units(scene_description *description, unit_guess guess) {
    if (!guess.z_up && guess.units == 1)
        return true;
    char fix[768];
    write_fix(fix, sizeof fix, description, guess);
    return (!guess.z_up ||
            list_add_string(&description->warnings,
                            "the scene looks Z-up, since its floors face along Z; %s", fix)) &&
           (guess.units == 1 ||
            list_add_string(&description->warnings,
                            "the scene looks like %s, since its walls are about %.0f m high; %s",
                            guess.units == 100 ? "centimetres" : "millimetres", guess.wall_height,
                            fix));
}

static bool warn_of_large_object(scene_description *description, const source_object *object,
                                 double length) {
    char centimetres[128] = "its node a scale of 0.01";
    char millimetres[128] = "0.001";
    if (!object->node.given) {
        write_scale(centimetres, sizeof centimetres, &object->placement, 100);
        write_scale(millimetres, sizeof millimetres, &object->placement, 1000);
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

bool warnings_add(scene_description *description, const baked_scene *baked, const double min[3],
                  const double max[3]) {
    progress_report("checking units", 0, 1);
    unit_guess guess = guess_units(baked);
    return warn_of_units(description, guess) &&
           warn_of_large_objects(description, baked, guess.units == 1) &&
           warn_of_size(description, min, max) && assembly_warnings_add(description);
}
