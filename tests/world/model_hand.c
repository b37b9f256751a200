#include "tests/world/model_hand.h"

mime mime_start(scene_builder builder, int run) {
    static const float RATES[] = {30, 60, 72, 90, 120};
    random_source random = {(uint64_t)run};
    mime acting = {.game = play_start(builder),
                   .side = run & 1,
                   .size = (0.14F + 0.08F * (float)(run % 7) / 6) / 0.19F,
                   .noise = {.random = {random_bits(&random)},
                             .deviation = run % 3 ? JITTER_DEVIATION : 0,
                             .memory = run % 3 == 2 ? JITTER_WANDER : 0},
                   .acted = {.tracked = true, .wrist = POSE_IDENTITY}};
    acting.game->dt = 1 / RATES[run % 5];
    acting.game->random = random;
    acting.user = play_join(acting.game);
    acting.user->own_joints = true;
    return acting;
}

void mime_joints(const mime *acting, vec3 joints[HAND_JOINTS]) {
    play_tracked_joints(&acting->acted, acting->side, joints);
    for (int joint = 1; joint < HAND_JOINTS; joint++)
        joints[joint] = vec_lerp(joints[0], joints[joint], acting->size);
}

void mime_fill(mime *acting, hand_input *input, float dt) {
    input->source = !acting->acted.tracked     ? HAND_UNTRACKED
                    : acting->acted.controller ? HAND_CONTROLLER
                                               : HAND_BARE;
    mime_joints(acting, input->joints);
    jitter_add(&acting->noise, input->joints, HAND_JOINTS, dt);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        input->joints[joint] = vec_add(input->joints[joint], acting->glitch);
    input->grip = (pose){input->joints[0], acting->acted.wrist.rotation};
    input->squeeze = acting->acted.curl[FINGER_INDEX];
    acting->glitch = (vec3){0, 0, 0};
}

void mime_step(mime *acting) {
    mime_fill(acting, &acting->user->input.hands[acting->side], acting->game->dt);
    play_step(acting->game);
}

static int steps_of(const mime *acting, float seconds) {
    return 1 + (int)(seconds / acting->game->dt - 0.5F);
}

void mime_reach(mime *acting, vec3 wrist, float curl, float seconds) {
    const acted_hand from = acting->acted;
    int steps = steps_of(acting, seconds);
    for (int step = 1; step <= steps; step++) {
        float share = (float)step / (float)steps;
        acting->acted.wrist.position = vec_lerp(from.wrist.position, wrist, share);
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            acting->acted.curl[finger] = from.curl[finger] + (curl - from.curl[finger]) * share;
        mime_step(acting);
    }
}

void mime_wait(mime *acting, float seconds) {
    for (int left = steps_of(acting, seconds); left > 0; left--)
        mime_step(acting);
}
