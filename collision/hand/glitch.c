#include "collision/hand/glitch.h"

// A frame is a leap when it is this far from where the last two pointed, and also this many metres
// a second off their velocity.
#define LEAP_DISTANCE 0.15F
#define LEAP_SPEED 12.0F

// One stray frame makes three leaps, and a throw outvotes it (trail.h). More, it cannot.
enum { LEAPS_OF_ONE_FRAME = 3 };

bool glitch_is_blank(const hand_input *input) {
    for (int joint = 1; input->source == HAND_BARE && joint < HAND_JOINTS; joint++)
        if (!vec_equal(input->joints[joint], input->joints[0]))
            return false;
    return input->source == HAND_BARE;
}

void glitch_read(glitch *state, tracker *device, const hand_input *input, hand_side side,
                 float dt) {
    vec3 before = device->form.palm.position;
    vec3 smoothed = device->velocity;
    vec3 spin = device->spin;
    float pace = device->pace;
    tracker_read(device, input, side, true, dt);

    vec3 velocity = vec_scale(vec_sub(device->form.palm.position, before), 1 / dt);
    float change = vec_distance(velocity, state->velocity);
    state->velocity = velocity;
    state->leaps = change > LEAP_SPEED && change * dt > LEAP_DISTANCE ? state->leaps + 1 : 0;
    if (state->leaps == 0)
        return;
    device->velocity = smoothed;
    device->spin = spin;
    device->pace = pace;
    if (state->leaps > LEAPS_OF_ONE_FRAME)
        device->path.count = 0;
}
