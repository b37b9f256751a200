#include "proto/plain/command.h"

#include <float.h>
#include <stdio.h>

#include "base/utf8.h"

static void read_name(const map_reader *from, const char *key, key_need need,
                      char out[PROTO_MAX_NAME + 1]) {
    const char *name = reader_text(from, key, need, PROTO_MAX_NAME);
    if (name && (!*name || !utf8_is_printable(name)))
        reader_fail(from, ERROR_INVALID, key, "must not be empty, or have control characters");
    else if (name)
        snprintf(out, PROTO_MAX_NAME + 1, "%s", name);
}

static bool is_zero(const double q[4]) {
    return q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0;
}

static void read_position(const map_reader *from, proto_command *command) {
    reader_numbers(from, "position", REQUIRED, PROTO_MAX_WORLD_COORDINATE, command->position, 3);
}

static void read_pose(const map_reader *from, proto_command *command) {
    read_position(from, command);
    if (reader_numbers(from, "rotation", OPTIONAL, FLT_MAX, command->rotation, 4) &&
        is_zero(command->rotation))
        reader_fail(from, ERROR_INVALID, "rotation", "must be a quaternion, and is all zero");
    command->falls = reader_flag(from, "falls");
}

static void read_move(const map_reader *from, proto_command *command) {
    command->has_value = reader_number(from, "value", OPTIONAL, FLT_MAX, &command->value);
    if (!command->has_value)
        read_pose(from, command);
    else if (reader_has(from, "position") || reader_has(from, "rotation"))
        reader_fail(from, ERROR_INVALID, "value", "cannot go with `position` or `rotation`");
}

static bool read_required_flag(const map_reader *from, const char *key) {
    if (!reader_has(from, key))
        reader_fail(from, ERROR_INVALID, key, "is missing");
    return reader_flag(from, key);
}

void command_read(const map_reader *from, proto_command *command) {
    proto_action action = command->action;
    if (action == ACTION_MOVE_USER || action == ACTION_REMOVE_USER)
        command->user = reader_id(from, "user", REQUIRED);
    if (action == ACTION_LOCK || action == ACTION_MOVE || action == ACTION_REMOVE)
        command->object = reader_id(from, "object", REQUIRED);
    switch (action) {
    case ACTION_RESET:
        command->users = reader_flag(from, "users");
        break;
    case ACTION_MOVE_USER:
        read_position(from, command);
        command->has_yaw =
            reader_number(from, "yaw", OPTIONAL, INPUT_MAX_COORDINATE, &command->yaw);
        break;
    case ACTION_LOCK:
        command->locked = read_required_flag(from, "locked");
        break;
    case ACTION_RECORD:
        command->on = read_required_flag(from, "on");
        break;
    case ACTION_LAYER:
        read_name(from, "name", REQUIRED, command->name);
        command->on = read_required_flag(from, "on");
        break;
    case ACTION_SPAWN:
        read_name(from, "like", REQUIRED, command->like);
        read_name(from, "name", OPTIONAL, command->name);
        read_pose(from, command);
        break;
    case ACTION_MOVE:
        read_move(from, command);
        break;
    case ACTION_REMOVE_USER:
    case ACTION_REMOVE:
        break;
    }
}
