#include "tests/audit/leg.h"

#include <math.h>

// From a creep to far over any limit, and as often a walk or a run.
static vec3 random_velocity(random_source *random) {
    float speed = random_one_in(random, 2) ? random_between(random, 0.5F, 5)
                                           : powf(10, random_between(random, -1.5F, 2));
    // Models are built along the axes, where ties and exact contacts lurk.
    float angle = random_one_in(random, 6) ? (float)(random_bits(random) % 8) * VEC_PI / 4
                                           : random_between(random, -VEC_PI, VEC_PI);
    return (vec3){speed * cosf(angle), 0, speed * sinf(angle)};
}

leg leg_random(random_source *random) {
    static const float FRAMES[] = {0,         0,         INPUT_MIN_DT, 1.0F / 90,
                                   1.0F / 72, 1.0F / 30, INPUT_MAX_DT};
    leg next = {.inputs = 10 + (int)(random_bits(random) % 80)};
    next.dt = FRAMES[random_bits(random) % (sizeof FRAMES / sizeof *FRAMES)];
    if (!random_one_in(random, 5))
        next.stick = random_velocity(random);
    if (random_one_in(random, 3))
        next.swerve = random_between(random, -6, 6);
    if (random_one_in(random, 3))
        next.stroll = random_velocity(random);
    next.eye_height = random_one_in(random, 2)    ? random_between(random, 1.4F, 1.9F)
                      : random_one_in(random, 10) ? random_between(random, -1, 4)
                                                  : random_between(random, 0.4F, 1.6F);
    next.jitter = random_one_in(random, 2) ? 0 : random_one_in(random, 20) ? 0.5F : 0.005F;
    next.teleports = random_one_in(random, 3);
    return next;
}

void leg_next_input(leg *now, random_source *random, vec3 *head, user_input *input) {
    float dt = now->dt > 0 ? now->dt : random_between(random, INPUT_MIN_DT, INPUT_MAX_DT);
    now->stick = quat_rotate(quat_about((vec3){0, 1, 0}, now->swerve * dt), now->stick);
    *head = vec_mad(*head, now->stroll, dt);
    head->y += (now->eye_height - head->y) * min_f(6 * dt, 1);
    input->recenter = vec_length(*head) > 50 || random_one_in(random, 2000);
    if (input->recenter)
        *head = vec_raise(vec_level(random_point(random, 3)), head->y);
    input->dt = dt;
    input->move_x = now->stick.x;
    input->move_z = now->stick.z;
    input->head.position = vec_add(*head, random_point(random, now->jitter));
    if (random_one_in(random, 20))
        input->head.rotation = random_rotation(random);
    input->has_yaw = random_one_in(random, 100);
    input->yaw = random_between(random, -7, 7);
    input->has_teleport = now->teleports && random_one_in(random, 8);
}
