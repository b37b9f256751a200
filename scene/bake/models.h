// Bakes what a scene says of its objects and sockets, besides their meshes.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/description.h"

// The caller frees the lists.
typedef struct {
    list models, sockets, names, keyframes;
} model_tables;

#define MODEL_TABLES_EMPTY                                                                         \
    ((model_tables){LIST_OF(object_model), LIST_OF(socket_def), LIST_OF(uint64_t),                 \
                    LIST_OF(keyframe)})

// Reads the origin of `header`, and sets its `carried_sockets`. Returns false when out of memory.
bool models_bake(const scene_description *description, baked_scene *header, model_tables *tables);

// A name as the baked scene has it.
uint64_t models_name(const char *name);

// A joint's value, from the unit of the file to that of the solver.
float models_value(const source_joint *joint, double value);

// A position and a rotation of the description, in scene space.
pose models_pose(const baked_scene *baked, const double position[3], const double rotation[4]);

// The same in the frame of the object with the id `parent`, as that is modelled; 0 is the scene.
pose models_pose_in(const scene_description *description, const baked_scene *baked, uint32_t parent,
                    const double position[3], const double rotation[4]);
