#include "clients/solver/frame.h"

static vec3 point_of(const double *numbers) {
    return (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

static pose pose_of(const double *numbers) {
    vec3 axis = point_of(numbers + 3);
    return (pose){point_of(numbers), {axis.x, axis.y, axis.z, (float)numbers[6]}};
}

static void read_hand(const frame_hand *given, hand_input *hand) {
    if (given->form == FRAME_CONTROLLER) {
        hand->source = HAND_CONTROLLER;
        hand->grip = pose_of(given->numbers);
        hand->squeeze = (float)given->numbers[PROTO_POSE];
        hand->trigger = (float)given->numbers[PROTO_POSE + 1];
    } else if (given->form != FRAME_UNTRACKED) {
        hand->source = HAND_BARE;
        hand->has_radii = given->form == FRAME_JOINTS_AND_RADII;
        for (size_t joint = 0; joint < HAND_JOINTS; joint++) {
            hand->joints[joint] = point_of(&given->numbers[3 * joint]);
            hand->radii[joint] = (float)given->numbers[(size_t)3 * HAND_JOINTS + joint];
        }
    }
}

void frame_read(const frame_numbers *given, client_message *message) {
    unsigned flags = (unsigned)given->flags;
    *message = (client_message){.kind = CLIENT_INPUT, .has_ack = true, .ack = (uint64_t)given->ack};
    message->input =
        (user_input){.seq = (uint32_t)given->seq,
                     .dt = (float)given->dt,
                     .head = pose_of(given->head),
                     .has_yaw = flags & FRAME_YAW,
                     .has_teleport = flags & FRAME_TELEPORT,
                     .has_epoch = true,
                     .recenter = flags & FRAME_RECENTER,
                     .restate = flags & FRAME_RESTATE,
                     .yaw = (float)given->yaw,
                     .move_x = (float)given->move[0],
                     .move_z = (float)given->move[1],
                     .teleport = {given->teleport[0], given->teleport[1], given->teleport[2]},
                     .epoch = (uint32_t)given->epoch};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        read_hand(&given->hands[side], &message->input.hands[side]);
}
