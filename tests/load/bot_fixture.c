#include "tests/load/bot_fixture.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

static known_joint joint_from(const source_joint *joint) {
    double unit = joint->type == JOINT_SLIDER ? 1 : VEC_PI / 180.0;
    return (known_joint){joint->type == JOINT_SLIDER,     joint->locked,
                         vec_from_doubles(joint->anchor), vec_from_doubles(joint->axis),
                         (float)(joint->min * unit),      .max = (float)(joint->max * unit)};
}

static void list_sockets(bot_fixture *fixture, const scene *scene) {
    const scene_description *source = &scene->description;
    ck_assert_uint_le(source->socket_count, FIXTURE_MAX_OBJECTS);
    for (size_t i = 0; i < source->socket_count; i++) {
        const source_socket *socket = &source->sockets[i];
        vec3 position = scene_pose(scene, socket->position, (double[]){0, 0, 0, 1}).position;
        fixture->sockets[i] =
            (known_socket){socket->name, position, (float)socket->radius,
                           .accepts = socket->accept_count ? fixture->accepts[i] : NULL};
        for (size_t name = 0; name < socket->accept_count; name++)
            for (size_t object = 0; object < source->object_count; object++)
                fixture->accepts[i][object] |=
                    !strcmp(socket->accepts[name], source->objects[object].name);
    }
}

bot_fixture *bot_fixture_create(const scene *scene, unsigned count, uint64_t seed, unsigned lag) {
    bot_fixture *fixture = calloc(1, sizeof *fixture);
    ck_assert_ptr_nonnull(fixture);
    *fixture = (bot_fixture){.world = world_create(scene), .count = count, .lag = lag};
    uint32_t objects = world_object_count(fixture->world);
    ck_assert(count <= FIXTURE_MAX_BOTS && objects <= FIXTURE_MAX_OBJECTS &&
              lag <= FIXTURE_MAX_LAG);
    for (uint32_t i = 0; i < objects; i++) {
        double min[3];
        double max[3];
        scene_object_bounds(scene, i + 1, min, max);
        const source_joint *joint = &scene->description.objects[i].joint;
        fixture->objects[i] = (known_object){.id = i + 1,
                                             .loose = joint->type == JOINT_NONE,
                                             .min = vec_from_doubles(min),
                                             .max = vec_from_doubles(max),
                                             .joint = joint_from(joint)};
    }
    list_sockets(fixture, scene);
    for (unsigned i = 0; i < count; i++) {
        bot_user *user = &fixture->users[i];
        bot_start(&user->bot, seed << 32 | i);
        user->id = world_join(fixture->world, (join_options){0});
        user->view = (bot_view){.objects = fixture->objects,
                                .object_count = objects,
                                .sockets = fixture->sockets,
                                .socket_count = scene->description.socket_count};
    }
    return fixture;
}

void bot_fixture_free(bot_fixture *fixture) {
    world_free(fixture->world);
    free(fixture);
}

static void count_events(bot_fixture *fixture) {
    size_t count;
    const step_event *events = world_events(fixture->world, &count);
    for (const step_event *event = events; event < events + count; event++) {
        if (event->kind == EVENT_GRAB)
            fixture->grabs[event->object - 1]++;
        if (event->kind == EVENT_SOCKET)
            fixture->socketed[event->object - 1]++;
        if (event->kind == EVENT_STOP && world_view_object(fixture->world, event->slot).holder)
            (event->reason == REASON_MAX ? fixture->opened : fixture->closed)[event->object - 1]++;
        fixture->put_down += event->kind == EVENT_RELEASE && event->reason == REASON_OPENED;
        fixture->drops += event->kind == EVENT_RELEASE && event->reason != REASON_OPENED;
        fixture->refusals += event->kind == EVENT_REFUSED;
    }
}

static void show(bot_fixture *fixture) {
    for (uint32_t i = 0; i < world_object_count(fixture->world); i++)
        fixture->objects[i].view = world_view_object(fixture->world, i + 1);
    for (unsigned i = 0; i < fixture->count; i++) {
        bot_user *user = &fixture->users[i];
        avatar_view self;
        world_view_avatar(fixture->world, user->id, &self);
        user->view.rig = world_view_rig(fixture->world, user->id);
        if (fixture->frame > 2)
            user->metres += vec_length(vec_level(vec_sub(self.feet, user->view.feet)));
        user->view.feet = self.feet;
        for (hand_side side = 0; side < HAND_SIDES; side++)
            user->view.holding[side] = self.hands[side].holding;
    }
}

void bot_fixture_step(bot_fixture *fixture) {
    unsigned slots = fixture->lag + 1;
    for (unsigned i = 0; i < fixture->count; i++) {
        bot_user *user = &fixture->users[i];
        bot_step(&user->bot, &user->view, 1.0F / FIXTURE_RATE,
                 &user->inputs[fixture->frame % slots]);
        const user_input *oldest = &user->inputs[(fixture->frame + 1) % slots];
        if (fixture->frame >= fixture->lag &&
            world_submit(fixture->world, user->id, oldest) != INPUT_QUEUED)
            ck_abort_msg("the world refused input %u", oldest->seq);
    }
    world_step(fixture->world, 1.0 / FIXTURE_RATE);
    count_events(fixture);
    if (++fixture->frame % 2 == 0)
        show(fixture);
}

void bot_fixture_play(bot_fixture *fixture, unsigned seconds) {
    for (unsigned frame = 0; frame < seconds * FIXTURE_RATE; frame++)
        bot_fixture_step(fixture);
}

void bot_fixture_confine(bot_fixture *fixture, uint32_t objects) {
    for (unsigned i = 0; i < FIXTURE_MAX_OBJECTS; i++)
        fixture->objects[i].joint.locked = !(objects >> i & 1);
}

scene *bot_fixture_workshop(void) {
    failure error;
    scene *workshop = scene_load(NULL, &error);
    ck_assert_msg(workshop, "%s", error.message);
    return workshop;
}
