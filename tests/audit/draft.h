// Drafts a scene of any number of named objects, in trees.
#pragma once

#include "scene/description.h"
#include "tests/support/scene_builder.h"

typedef struct {
    scene_builder scenery; // It has no objects, sockets or zones.
    list objects, meshes, sockets, zones;
} draft;

draft draft_start(scene_builder scenery);

// Adds an object at `at` in the world. `parent` may be NULL. The result lasts until the next.
source_object *draft_object(draft *scene, const char *name, const char *parent, vec3 at);

// The mesh of the last object, in its frame.
list *draft_mesh(const draft *scene);

// An object that is one box, `size` wide and deep about its origin, and that high above it.
source_object *draft_box(draft *scene, const char *name, const char *parent, vec3 at, vec3 size);

// A joint through the object's origin. With a `speed` it is powered.
source_joint draft_joint(joint_type type, vec3 axis, double min, double max, double speed);

// Adds a keyframe to an animation that loops.
void draft_key(source_object *object, double time, vec3 position, quat rotation);

// A socket that takes anything, and a zone that is a cube.
void draft_socket(draft *scene, const char *name, const char *parent, vec3 at, float radius);
void draft_zone(draft *scene, const char *name, const char *parent, vec3 at, float size);

// Frees the draft. The caller takes over the description.
scene_description draft_finish(draft *scene, const char *name);
