// Encodes any message from a client, also the kinds that no program in C sends. It is all in this
// header, since the fuzzers link with none of this folder but its random numbers.
#pragma once

#include "proto/packed/packed.h"
#include "proto/plain/writer.h"

static inline void encode_command_keys(map_writer *map, const proto_command *command) {
    proto_action action = command->action;
    writer_signed(map, "id", command->id);
    writer_text(map, "action", names_of_actions[action]);
    if (action == ACTION_MOVE_USER || action == ACTION_REMOVE_USER)
        writer_whole(map, "user", command->user);
    if (action == ACTION_LOCK || action == ACTION_MOVE || action == ACTION_REMOVE)
        writer_whole(map, "object", command->object);
    if (action == ACTION_RESET)
        writer_flag(map, "users", command->users);
    if (action == ACTION_LOCK)
        writer_flag(map, "locked", command->locked);
    if (action == ACTION_RECORD)
        writer_flag(map, "on", command->on);
    writer_text(map, "like", *command->like ? command->like : NULL);
    writer_text(map, "name", *command->name ? command->name : NULL);
    if (command->has_value)
        writer_double(map, "value", command->value);
    else if (action == ACTION_MOVE_USER || action == ACTION_SPAWN || action == ACTION_MOVE)
        writer_doubles(map, "position", command->position, 3);
    const double *q = command->rotation;
    if (q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0)
        writer_doubles(map, "rotation", command->rotation, 4);
    if (command->has_yaw)
        writer_double(map, "yaw", command->yaw);
    if (command->falls)
        writer_flag(map, "falls", true);
}

static inline void encode_client_plain(byte_buffer *out, const client_message *message) {
    client_kind kind = message->kind;
    if (kind == CLIENT_HELLO || kind == CLIENT_INPUT || kind == CLIENT_ACK) {
        plain_encode_client(out, message);
        return;
    }
    map_writer map = writer_message(out, names_of_client_kinds[kind]);
    if (kind == CLIENT_RELAY) {
        writer_text(&map, "topic", message->relay.topic);
        writer_value(&map, "data", message->relay.data);
        writer_id(&map, "to", message->relay.to);
        writer_id(&map, "from", message->relay.from);
    } else if (kind == CLIENT_PING) {
        writer_value(&map, "t", message->ping);
    } else if (kind == CLIENT_COMMAND) {
        encode_command_keys(&map, &message->command);
    } else {
        writer_id(&map, "user", message->follow);
    }
}

static inline void encode_client_packed(byte_buffer *out, const client_message *message) {
    (message->kind == CLIENT_INPUT ? packed_write_input : encode_client_plain)(out, message);
}
