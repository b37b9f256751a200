#include "tests/load/troupe.h"

#include <check.h>
#include <stdlib.h>

static vec3 to_vec(const double numbers[3]) {
    return (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

troupe *troupe_create(const scene *loaded, unsigned count, uint64_t seed, unsigned lag) {
    troupe *cast = calloc(1, sizeof *cast);
    ck_assert_ptr_nonnull(cast);
    *cast = (troupe){.room = world_create(loaded), .count = count, .lag = lag};
    uint32_t objects = world_object_count(cast->room);
    ck_assert(count <= TROUPE_MAX_ACTORS && objects <= TROUPE_MAX_OBJECTS && lag <= TROUPE_MAX_LAG);
    for (uint32_t i = 0; i < objects; i++) {
        double min[3];
        double max[3];
        scene_object_bounds(loaded, i + 1, min, max);
        bool loose = loaded->description.objects[i].joint.type == JOINT_NONE;
        cast->objects[i] =
            (sight_object){.id = i + 1, .loose = loose, .min = to_vec(min), .max = to_vec(max)};
    }
    for (unsigned i = 0; i < count; i++) {
        troupe_member *member = &cast->members[i];
        actor_start(&member->mind, seed << 32 | i);
        member->id = world_join(cast->room, (world_member){0});
        member->seen = (sight){.objects = cast->objects, .object_count = objects};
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
