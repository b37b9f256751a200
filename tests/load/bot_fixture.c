#include "tests/load/bot_fixture.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

static sight_joint joint_from(const source_joint *joint) {
    double unit = joint->type == JOINT_SLIDER ? 1 : VEC_PI / 180.0;
    return (sight_joint){joint->type == JOINT_SLIDER, joint->locked,
                         sight_vec(joint->anchor),    sight_vec(joint->axis),
                         (float)(joint->min * unit),  (float)(joint->max * unit)};
}

static void list_sockets(troupe *cast, const scene *scene) {
    const scene_description *source = &scene->description;
    ck_assert_uint_le(source->socket_count, TROUPE_MAX_OBJECTS);
    for (size_t i = 0; i < source->socket_count; i++) {
        const source_socket *socket = &source->sockets[i];
        vec3 position = scene_pose(scene, socket->position, (double[]){0, 0, 0, 1}).position;
        cast->sockets[i] = (sight_socket){position, (float)socket->radius,
                                          socket->accept_count ? cast->accepts[i] : NULL};
        for (size_t name = 0; name < socket->accept_count; name++)
            for (size_t object = 0; object < source->object_count; object++)
                cast->accepts[i][object] |=
                    !strcmp(socket->accepts[name], source->objects[object].name);
    }
}

troupe *troupe_create(const scene *scene, unsigned count, uint64_t seed, unsigned lag) {
    troupe *cast = calloc(1, sizeof *cast);
    ck_assert_ptr_nonnull(cast);
    *cast = (troupe){.room = world_create(scene), .count = count, .lag = lag};
    uint32_t objects = world_object_count(cast->room);
    ck_assert(count <= TROUPE_MAX_ACTORS && objects <= TROUPE_MAX_OBJECTS && lag <= TROUPE_MAX_LAG);
    for (uint32_t i = 0; i < objects; i++) {
        double min[3];
        double max[3];
        scene_object_bounds(scene, i + 1, min, max);
        const source_joint *joint = &scene->description.objects[i].joint;
        cast->objects[i] = (sight_object){.id = i + 1,
                                          .loose = joint->type == JOINT_NONE,
                                          .min = sight_vec(min),
                                          .max = sight_vec(max),
                                          .joint = joint_from(joint)};
    }
    list_sockets(cast, scene);
    for (unsigned i = 0; i < count; i++) {
        troupe_member *member = &cast->members[i];
        actor_start(&member->mind, seed << 32 | i);
        member->id = world_join(cast->room, (join_options){0});
        member->seen = (sight){.objects = cast->objects,
                               .object_count = objects,
                               .sockets = cast->sockets,
                               .socket_count = scene->description.socket_count};
    }
    return cast;
}

void troupe_free(troupe *cast) {
    world_free(cast->room);
    free(cast);
}

static void count_events(troupe *cast) {
    size_t count;
    const step_event *events = world_events(cast->room, &count);
    for (const step_event *event = events; event < events + count; event++) {
        if (event->kind == EVENT_GRAB)
            cast->grabs[event->object - 1]++;
        if (event->kind == EVENT_SOCKET)
            cast->socketed[event->object - 1]++;
        if (event->kind == EVENT_STOP && world_view_object(cast->room, event->slot).holder)
            (event->reason == REASON_MAX ? cast->opened : cast->closed)[event->object - 1]++;
        cast->put_down += event->kind == EVENT_RELEASE && event->reason == REASON_OPENED;
        cast->drops += event->kind == EVENT_RELEASE && event->reason != REASON_OPENED;
        cast->refusals += event->kind == EVENT_REFUSED;
    }
}

static void show(troupe *cast) {
    for (uint32_t i = 0; i < world_object_count(cast->room); i++)
        cast->objects[i].view = world_view_object(cast->room, i + 1);
    for (unsigned i = 0; i < cast->count; i++) {
        troupe_member *member = &cast->members[i];
        avatar_view self;
        world_view_avatar(cast->room, member->id, &self);
        member->seen.rig = world_view_rig(cast->room, member->id);
        if (cast->frame > 2)
            member->metres += vec_length(vec_level(vec_sub(self.feet, member->seen.feet)));
        member->seen.feet = self.feet;
        for (hand_side side = 0; side < HAND_SIDES; side++)
            member->seen.holding[side] = self.hands[side].holding;
    }
}

void troupe_step(troupe *cast) {
    unsigned slots = cast->lag + 1;
    for (unsigned i = 0; i < cast->count; i++) {
        troupe_member *member = &cast->members[i];
        actor_step(&member->mind, &member->seen, 1.0F / TROUPE_RATE,
                   &member->inputs[cast->frame % slots]);
        const user_input *oldest = &member->inputs[(cast->frame + 1) % slots];
        if (cast->frame >= cast->lag &&
            world_submit(cast->room, member->id, oldest) != WORLD_QUEUED)
            ck_abort_msg("the world refused input %u", oldest->seq);
    }
    world_step(cast->room, 1.0 / TROUPE_RATE);
    count_events(cast);
    if (++cast->frame % 2 == 0)
        show(cast);
}

void troupe_play(troupe *cast, unsigned seconds) {
    for (unsigned frame = 0; frame < seconds * TROUPE_RATE; frame++)
        troupe_step(cast);
}

void troupe_confine(troupe *cast, uint32_t objects) {
    for (unsigned i = 0; i < TROUPE_MAX_OBJECTS; i++)
        cast->objects[i].joint.locked = !(objects >> i & 1);
}

scene *troupe_workshop(void) {
    failure error;
    scene *workshop = scene_load(NULL, &error);
    ck_assert_msg(workshop, "%s", error.message);
    return workshop;
}
