// The packed codec for inputs.
#include <math.h>

#include "proto/packed/numbers.h"
#include "proto/packed/packed.h"
#include "proto/packed/packed_quat.h"

#define JOINT_UNIT 0.00025F
#define RADIUS_UNIT 0.000125F
enum { MOST_BYTES = 512, JOINT_BITS = 12 };

enum {
    HAS_YAW = 1,
    HAS_MOVE = 2,
    HAS_TELEPORT = 4,
    RECENTER = 8,
    HAS_EPOCH = 16,
    HAS_ACK = 32,
    RESTATE = 64,
    HAS_TICK = 128,
};
typedef enum { FORM_UNTRACKED, FORM_JOINTS, FORM_JOINTS_AND_RADII, FORM_CONTROLLER } hand_code;

static void put_pose(bit_writer *to, pose value) {
    bits_put_point(to, value.position);
    packed_quat_put(to, value.rotation, NUMBERS_INPUT_ROTATION_BITS);
}

static void put_share(bit_writer *to, float share) {
    bits_put(to, (uint32_t)bits_round(max_f(share, 0), 255), 8);
}

static hand_code code_of(const hand_input *hand) {
    if (hand->source == HAND_BARE)
        return hand->has_radii ? FORM_JOINTS_AND_RADII : FORM_JOINTS;
    return hand->source == HAND_CONTROLLER ? FORM_CONTROLLER : FORM_UNTRACKED;
}

static void put_hand(bit_writer *to, const hand_input *hand) {
    if (hand->source == HAND_CONTROLLER) {
        put_pose(to, hand->grip);
        put_share(to, hand->squeeze * 255);
        put_share(to, hand->trigger * 255);
    }
    if (hand->source != HAND_BARE)
        return;
    bits_put_point(to, hand->joints[0]);
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        vec3 offset = vec_scale(vec_sub(hand->joints[joint], hand->joints[0]), 1 / JOINT_UNIT);
        const float parts[3] = {offset.x, offset.y, offset.z};
        for (int axis = 0; axis < 3; axis++)
            bits_put_fixed(to, bits_round(parts[axis], (1 << (JOINT_BITS - 1)) - 1), JOINT_BITS);
    }
    for (int joint = 0; hand->has_radii && joint < HAND_JOINTS; joint++)
        put_share(to, hand->radii[joint] / RADIUS_UNIT);
}

void packed_write_input(byte_buffer *out, const client_message *message) {
    const user_input *input = &message->input;
    bool moves = input->move_x != 0 || input->move_z != 0;
    bit_writer to = bits_begin(out, MOST_BYTES);
    bits_put(&to, PACKED_INPUT, 8);
    bits_put(&to,
             input->has_yaw * HAS_YAW | moves * HAS_MOVE | input->has_teleport * HAS_TELEPORT |
                 input->recenter * RECENTER | input->has_epoch * HAS_EPOCH |
                 message->has_ack * HAS_ACK | input->restate * RESTATE | input->has_tick * HAS_TICK,
             8);
    bits_put(&to, code_of(&input->hands[HAND_LEFT]) | code_of(&input->hands[HAND_RIGHT]) << 2, 8);
    bits_put_count(&to, input->seq);
    bits_put_words(&to, &input->dt, sizeof input->dt);
    put_pose(&to, input->head);
    if (input->has_yaw)
        bits_put_words(&to, &input->yaw, sizeof input->yaw);
    if (moves)
        bits_put_words(&to, (float[]){input->move_x, input->move_z}, sizeof(float[2]));
    if (input->has_teleport)
        bits_put_words(&to, input->teleport, sizeof input->teleport);
    if (input->has_epoch)
        bits_put_count(&to, input->epoch);
    if (message->has_ack)
        bits_put_count(&to, message->ack);
    put_hand(&to, &input->hands[HAND_LEFT]);
    put_hand(&to, &input->hands[HAND_RIGHT]);
    if (input->has_tick)
        bits_put_count(&to, input->tick);
    bits_end(&to);
}

// A joint's three numbers, from one look at the bits.
static vec3 get_offset(bit_reader *from) {
    uint64_t word = bits_peek(from);
    from->at += (size_t)3 * JOINT_BITS;
    enum { REST = 32 - JOINT_BITS };
    int32_t x = (int32_t)(word << REST) >> REST;
    int32_t y = (int32_t)(word >> JOINT_BITS << REST) >> REST;
    int32_t z = (int32_t)(word >> 2 * JOINT_BITS << REST) >> REST;
    return (vec3){(float)x, (float)y, (float)z};
}

static void get_hand(number_reader *from, const char *key, hand_code code, hand_input *hand) {
    hand->source = code == FORM_UNTRACKED    ? HAND_UNTRACKED
                   : code == FORM_CONTROLLER ? HAND_CONTROLLER
                                             : HAND_BARE;
    if (hand->source == HAND_CONTROLLER) {
        hand->grip = numbers_get_pose(from, key);
        hand->squeeze = (float)bits_get(&from->bits, 8) / 255;
        hand->trigger = (float)bits_get(&from->bits, 8) / 255;
    }
    if (hand->source != HAND_BARE)
        return;
    hand->joints[0] = numbers_get_point(from, key);
    for (int joint = 1; joint < HAND_JOINTS; joint++)
        hand->joints[joint] = vec_mad(hand->joints[0], get_offset(&from->bits), JOINT_UNIT);
    // The offsets may take a joint over the limit, but only from a wrist that is near it.
    bool far = vec_length2(hand->joints[0]) > INPUT_MAX_COORDINATE * INPUT_MAX_COORDINATE / 2;
    for (const vec3 *at = hand->joints; far && at < hand->joints + HAND_JOINTS; at++)
        numbers_check(from, key, max_f(fabsf(at->x), max_f(fabsf(at->y), fabsf(at->z))), false);
    hand->has_radii = code == FORM_JOINTS_AND_RADII;
    for (int joint = 0; hand->has_radii && joint < HAND_JOINTS; joint++)
        hand->radii[joint] = (float)bits_get(&from->bits, 8) * RADIUS_UNIT;
}

static void get_input(number_reader *from, client_message *message) {
    uint32_t flags = bits_get(&from->bits, 8);
    uint32_t hands = bits_get(&from->bits, 8);
    user_input *input = &message->input;
    *input = (user_input){.seq = (uint32_t)bits_get_count(&from->bits, UINT32_MAX),
                          .has_yaw = flags & HAS_YAW,
                          .has_teleport = flags & HAS_TELEPORT,
                          .has_epoch = flags & HAS_EPOCH,
                          .has_tick = flags & HAS_TICK,
                          .recenter = flags & RECENTER,
                          .restate = flags & RESTATE};
    input->dt = clamp_f(numbers_get_float(from, "dt"), INPUT_MIN_DT, INPUT_MAX_DT);
    input->head = numbers_get_pose(from, "head");
    input->yaw = input->has_yaw ? numbers_get_float(from, "yaw") : 0;
    input->move_x = flags & HAS_MOVE ? numbers_get_float(from, "move") : 0;
    input->move_z = flags & HAS_MOVE ? numbers_get_float(from, "move") : 0;
    for (int axis = 0; input->has_teleport && axis < 3; axis++) {
        bits_get_words(&from->bits, &input->teleport[axis], sizeof(double));
        numbers_check(from, "teleport", input->teleport[axis], true);
    }
    input->epoch = input->has_epoch ? (uint32_t)bits_get_count(&from->bits, UINT32_MAX) : 0;
    message->has_ack = flags & HAS_ACK;
    message->ack = message->has_ack ? bits_get_count(&from->bits, PROTO_MAX_TICK) : 0;
    for (int side = 0; side < HAND_SIDES; side++)
        get_hand(from, names_of_hands[side], hands >> 2 * side & 3, &input->hands[side]);
    input->tick = input->has_tick ? (uint32_t)bits_get_count(&from->bits, UINT32_MAX) : 0;
    input->lead =
        input->has_tick && message->has_ack ? (int32_t)(input->tick - (uint32_t)message->ack) : 0;
}

void packed_read_input(const void *bytes, size_t size, client_message *message,
                       plain_fault *fault) {
    number_reader from = {{bytes, size, 8}, fault, .is_input = true};
    message->kind = CLIENT_INPUT;
    get_input(&from, message);
    if (bits_overran(&from.bits))
        fault_note(fault, ERROR_MALFORMED, "input",
                   "is cut short, or has a count that is too large");
}
