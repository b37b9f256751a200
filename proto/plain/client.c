// The plain codec for messages from a client.
#include <assert.h>
#include <float.h>
#include <string.h>

#include "proto/plain/command.h"
#include "proto/plain/writer.h"

enum { JOINT_NUMBERS = HAND_JOINTS * 3 };

// Poses and joints are copied to and from runs of floats.
_Static_assert(sizeof(pose) == PROTO_POSE * sizeof(float), "a pose is seven floats");
_Static_assert(sizeof(vec3) == 3 * sizeof(float), "a point is three floats");

static const char *const contacts[] = {"solid", "ghost", NULL};

static bool read_floats(const map_reader *from, const char *key, key_need need, void *out,
                        size_t count) {
    double wide[JOINT_NUMBERS];
    float narrow[JOINT_NUMBERS];
    if (!reader_numbers(from, key, need, INPUT_MAX_COORDINATE, wide, count))
        return false;
    for (size_t i = 0; i < count; i++)
        narrow[i] = (float)wide[i];
    memcpy(out, narrow, count * sizeof(float));
    return true;
}

static float read_clamped(const map_reader *from, const char *key, key_need need, float low,
                          float high) {
    double number = 0;
    reader_number(from, key, need, FLT_MAX, &number);
    return clamp_f((float)number, low, high);
}

static void read_hand(const map_reader *input, const char *key, hand_input *hand) {
    map_reader from;
    if (!reader_map(input, key, OPTIONAL, &from))
        return;
    if (read_floats(&from, "joints", OPTIONAL, hand->joints, JOINT_NUMBERS)) {
        hand->source = HAND_BARE;
        hand->has_radii = read_floats(&from, "radii", OPTIONAL, hand->radii, HAND_JOINTS);
    } else if (read_floats(&from, "grip", OPTIONAL, &hand->grip, PROTO_POSE)) {
        hand->source = HAND_CONTROLLER;
        hand->squeeze = read_clamped(&from, "squeeze", OPTIONAL, 0, 1);
        hand->trigger = read_clamped(&from, "trigger", OPTIONAL, 0, 1);
    } else {
        reader_fail(input, ERROR_INVALID, key, "needs `joints` or `grip`");
    }
}

static void read_input(const map_reader *from, user_input *input) {
    *input = (user_input){.seq = reader_id(from, "seq", REQUIRED)};
    input->dt = read_clamped(from, "dt", REQUIRED, INPUT_MIN_DT, INPUT_MAX_DT);
    read_floats(from, "head", REQUIRED, &input->head, PROTO_POSE);

    double yaw = 0;
    input->has_yaw = reader_number(from, "yaw", OPTIONAL, INPUT_MAX_COORDINATE, &yaw);
    input->yaw = (float)yaw;
    float move[2] = {0};
    read_floats(from, "move", OPTIONAL, move, 2);
    input->move_x = move[0];
    input->move_z = move[1];
    input->has_teleport =
        reader_numbers(from, "teleport", OPTIONAL, PROTO_MAX_WORLD_COORDINATE, input->teleport, 3);
    input->recenter = reader_flag(from, "recenter");
    input->has_epoch = reader_has(from, "epoch");
    input->epoch = reader_id(from, "epoch", OPTIONAL);
    for (int side = 0; side < HAND_SIDES; side++)
        read_hand(from, names_of_hands[side], &input->hands[side]);
}

static void read_hello(const map_reader *from, proto_hello *hello) {
    hello->name = reader_text(from, "name", OPTIONAL, PROTO_MAX_NAME);
    hello->token = reader_text(from, "token", OPTIONAL, PROTO_MAX_TOKEN);
    hello->scene = reader_text(from, "scene", OPTIONAL, PROTO_MAX_NAME);
    hello->resume = reader_text(from, "resume", OPTIONAL, PROTO_MAX_NAME);
    int role = reader_choice(from, "role", OPTIONAL, names_of_roles, ERROR_INVALID);
    hello->role = role < 0 ? ROLE_PARTICIPANT : (proto_role)role;
    hello->ghost = reader_choice(from, "contact", OPTIONAL, contacts, ERROR_INVALID) == 1;
    hello->scene_changes = reader_flag(from, "scene_changes");
}

static void read_relay(const map_reader *from, proto_relay *relay) {
    *relay = (proto_relay){.topic = reader_text(from, "topic", REQUIRED, PROTO_MAX_NAME)};
    relay->data = reader_value(from, "data");
    relay->to = reader_id(from, "to", OPTIONAL);
    // Taking 0 for absent would tell everyone what was meant for one.
    if (relay->to == 0 && reader_has(from, "to"))
        reader_fail(from, ERROR_INVALID, "to", "must be a user id, and those start at 1");
}

static void read_command(const map_reader *from, proto_command *command) {
    *command = (proto_command){0};
    command->has_id = reader_signed(from, "id", REQUIRED, &command->id);
    int action = reader_choice(from, "action", REQUIRED, names_of_actions, ERROR_INVALID);
    if (action < 0)
        return;
    command->action = (proto_action)action;
    command_read(from, command);
}

const plain_fault *plain_decode_client(plain_decoder *decoder, const void *bytes, size_t size,
                                       client_message *message) {
    map_reader from = reader_open(decoder, bytes, size);
    int kind = reader_choice(&from, "type", REQUIRED, names_of_client_kinds, ERROR_UNKNOWN_TYPE);
    if (kind < 0)
        return reader_fault(&from);
    message->kind = (client_kind)kind;
    message->has_ack = false;
    message->ack = 0;
    switch (message->kind) {
    case CLIENT_HELLO:
        read_hello(&from, &message->hello);
        break;
    case CLIENT_INPUT:
        read_input(&from, &message->input);
        message->has_ack = reader_whole(&from, "ack", OPTIONAL, PROTO_MAX_TICK, &message->ack);
        break;
    case CLIENT_ACK:
        message->has_ack = reader_whole(&from, "tick", REQUIRED, PROTO_MAX_TICK, &message->ack);
        break;
    case CLIENT_RELAY:
        read_relay(&from, &message->relay);
        break;
    case CLIENT_PING:
        message->ping = reader_value(&from, "t");
        break;
    case CLIENT_COMMAND:
        read_command(&from, &message->command);
        break;
    case CLIENT_FOLLOW:
        message->follow = reader_id(&from, "user", OPTIONAL);
        break;
    }
    return reader_fault(&from);
}

static void write_hand(map_writer *input, const char *key, const hand_input *hand) {
    if (hand->source == HAND_UNTRACKED)
        return;
    map_writer map = writer_inner(input, key);
    if (hand->source == HAND_CONTROLLER) {
        writer_floats(&map, "grip", &hand->grip, PROTO_POSE);
        writer_float(&map, "squeeze", hand->squeeze);
        writer_float(&map, "trigger", hand->trigger);
        return;
    }
    writer_floats(&map, "joints", hand->joints, JOINT_NUMBERS);
    if (hand->has_radii)
        writer_floats(&map, "radii", hand->radii, HAND_JOINTS);
}

static void write_input(map_writer *map, const user_input *input) {
    writer_whole(map, "seq", input->seq);
    writer_float(map, "dt", input->dt);
    writer_floats(map, "head", &input->head, PROTO_POSE);
    if (input->has_yaw)
        writer_float(map, "yaw", input->yaw);
    if (input->move_x != 0 || input->move_z != 0)
        writer_floats(map, "move", (float[]){input->move_x, input->move_z}, 2);
    if (input->has_teleport)
        writer_doubles(map, "teleport", input->teleport, 3);
    if (input->recenter)
        writer_flag(map, "recenter", true);
    if (input->has_epoch)
        writer_whole(map, "epoch", input->epoch);
    for (int side = 0; side < HAND_SIDES; side++)
        write_hand(map, names_of_hands[side], &input->hands[side]);
}

static void write_hello(map_writer *map, const proto_hello *hello) {
    writer_text(map, "name", hello->name);
    writer_text(map, "token", hello->token);
    writer_text(map, "scene", hello->scene);
    writer_text(map, "resume", hello->resume);
    writer_text(map, "role", names_of_roles[hello->role]);
    writer_text(map, "contact", contacts[hello->ghost]);
    writer_mark(map, "scene_changes", hello->scene_changes);
}

void plain_encode_client(byte_buffer *out, const client_message *message) {
    map_writer map = writer_message(out, names_of_client_kinds[message->kind]);
    if (message->kind == CLIENT_HELLO) {
        write_hello(&map, &message->hello);
    } else if (message->kind == CLIENT_INPUT) {
        write_input(&map, &message->input);
        if (message->has_ack)
            writer_whole(&map, "ack", message->ack);
    } else {
        assert(message->kind == CLIENT_ACK);
        writer_whole(&map, "tick", message->ack);
    }
}
