#include "scene/bake/models.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

#define SPRING_SECONDS 0.4F // From one stop to the other.
#define GUIDE_DISTANCE 0.05F

// An animation that does not end where it began goes back in this long, and is swept on its way.
#define REWIND_SECONDS 0.001F

uint64_t models_name(const char *name) {
    return hash_bytes(name, strlen(name));
}

float models_value(const source_joint *joint, double value) {
    bool turns = joint->type == JOINT_HINGE || joint->type == JOINT_SCREW;
    return (float)(value * (turns ? M_PI / 180 : 1));
}

static vec3 vec_of(const double v[3]) {
    return (vec3){(float)v[0], (float)v[1], (float)v[2]};
}

static quat quat_of(const double q[4]) {
    return quat_unit((quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]});
}

pose models_pose(const baked_scene *baked, const double position[3], const double rotation[4]) {
    return (pose){baked_from_world(baked, position), quat_of(rotation)};
}

pose models_pose_in(const scene_description *description, const baked_scene *baked, uint32_t parent,
                    const double position[3], const double rotation[4]) {
    if (!parent)
        return models_pose(baked, position, rotation);
    const placement *above = &description->objects[parent - 1].placement;
    double offset[3];
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = position[axis] - above->position[axis];
    return pose_relative((pose){{0, 0, 0}, quat_of(above->rotation)},
                         (pose){vec_of(offset), quat_of(rotation)});
}

static bool add_names(list *names, char *const *strings, size_t count, baked_run *run) {
    *run = (baked_run){(uint32_t)names->count, (uint32_t)count};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_push(names, &(uint64_t){models_name(strings[i])});
    return ok;
}

static bool add_keyframes(list *keyframes, const source_joint *source, joint_def *joint) {
    const source_keyframe *keys = source->keyframes.items;
    size_t count = source->keyframes.count;
    size_t total = count + (count > 0 && source->loops);
    joint->keyframes = (baked_run){(uint32_t)keyframes->count, (uint32_t)total};
    bool ok = true;
    for (size_t i = 0; ok && i < total; i++) {
        const source_keyframe *key = &keys[i < count ? i : 0];
        float time = i < count ? (float)key->time
                               : fmaxf(joint->max + REWIND_SECONDS, joint->max * (1 + 1e-6F));
        ok = list_push(keyframes, &(keyframe){time,
                                              {.position = vec_of(key->position),
                                               .rotation = quat_of(key->rotation)}});
    }
    return ok;
}

static bool bake_joint(const source_joint *source, model_tables *tables, joint_def *joint) {
    if (source->type == JOINT_NONE)
        return true;
    *joint = (joint_def){.given = true,
                         .slides = source->type == JOINT_SLIDER,
                         .powered = source->speed > 0 && !source->has_spring,
                         .sprung = source->has_spring,
                         .loops = source->loops,
                         .collides = source->collide,
                         .comes_out = source->comes_out,
                         .anchor = vec_of(source->anchor),
                         .axis = vec_unit(vec_of(source->axis), (vec3){0, 1, 0}),
                         .min = models_value(source, source->min),
                         .max = models_value(source, source->max),
                         .speed = models_value(source, source->speed)};
    joint->modelled = source->has_value ? 0 : clamp_f(0, joint->min, joint->max);
    joint->advance = source->type == JOINT_SCREW ? (float)(source->pitch / (2 * M_PI)) : 0;
    joint->spring = clamp_f(models_value(source, source->spring), joint->min, joint->max);
    if (joint->sprung && joint->speed == 0)
        joint->speed = (joint->max - joint->min) / SPRING_SECONDS;
    return add_names(&tables->names, source->tools.items, source->tools.count, &joint->tools) &&
           add_keyframes(&tables->keyframes, source, joint);
}

static bool bake_model(const source_object *source, model_tables *tables, object_model *model) {
    *model = (object_model){.name = models_name(source->name),
                            .mass = (float)source->mass,
                            .rotation = quat_of(source->placement.rotation),
                            .mate = {.position = vec_of(source->mate.position),
                                     .rotation = quat_of(source->mate.rotation)},
                            .has_mate = source->mate.given,
                            .tool = source->tool || source->ratchet,
                            .ratchet = source->ratchet,
                            .climb = source->climb};
    return bake_joint(&source->joint, tables, &model->joint);
}

// A hook on a rack needs no guide, but the seat of a part does.
static float guide_of(const scene_description *description, uint32_t number) {
    const source_socket *socket = &description->sockets[number - 1];
    bool of_part = socket->parent.id || socket->thread;
    for (size_t i = 0; !of_part && i < description->object_count; i++)
        for (size_t k = 0; description->objects[i].mate.given && k < socket->accept_count; k++)
            of_part |= strcmp(socket->accepts[k], description->objects[i].name) == 0;
    float usual = of_part ? fminf(GUIDE_DISTANCE, (float)socket->radius) : 0;
    return socket->has_guide ? (float)socket->guide : usual;
}

static void mark_guided(const socket_def *socket, model_tables *tables) {
    const uint64_t *names = tables->names.items;
    for (size_t i = 1; socket->guide > 0 && i < tables->models.count; i++) {
        object_model *model = (object_model *)tables->models.items + i;
        model->guided |= socket->accepts.count == 0;
        for (uint32_t k = 0; !model->guided && k < socket->accepts.count; k++)
            model->guided = names[socket->accepts.first + k] == model->name;
    }
}

static bool bake_socket(const scene_description *description, const baked_scene *header,
                        uint32_t number, model_tables *tables) {
    const source_socket *source = &description->sockets[number - 1];
    socket_def *socket = (socket_def *)tables->sockets.items + number - 1;
    object_model *under = (object_model *)tables->models.items + source->parent.id;
    const double *q = source->rotation;
    *socket = (socket_def){
        .next = under->first_socket,
        .seat =
            pose_baked(models_pose_in(description, header, source->parent.id, source->position, q)),
        .turns = q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0,
        .radius = (float)source->radius,
        .guide = guide_of(description, number),
        .widest_turn = source->angle > 0 ? (float)(2 * sin(source->angle * M_PI / 360)) : INFINITY,
        .thread = source->thread ? (uint32_t)description->objects[source->thread - 1].mesh + 1 : 0};
    under->first_socket = number;
    if (!add_names(&tables->names, source->accepts, source->accept_count, &socket->accepts))
        return false;
    mark_guided(socket, tables);
    return true;
}

bool models_bake(const scene_description *description, baked_scene *header, model_tables *tables) {
    object_model *models = list_add(&tables->models, description->object_count + 1);
    bool ok =
        models && list_lengthen(&tables->sockets, description->socket_count, sizeof(socket_def));
    if (ok)
        models[0].rotation = models[0].mate.rotation = QUAT_IDENTITY;
    for (size_t i = 0; ok && i < description->object_count; i++)
        ok = bake_model(&description->objects[i], tables, &models[i + 1]);
    for (size_t number = description->socket_count; ok && number > 0; number--) {
        header->carried_sockets |= description->sockets[number - 1].parent.id != 0;
        ok = bake_socket(description, header, (uint32_t)number, tables);
    }
    return ok;
}
