#include "server/room/commands.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/recorder.h"
#include "world/commands.h"

_Static_assert((int)PROTO_MAX_NAME <= (int)SCENE_MAX_NAME_BYTES, "a spawned name fits a scene");

static bool explain(command_result result, const proto_command *command, plain_fault *fault) {
    switch (result) {
    case COMMAND_DONE:
        return true;
    case COMMAND_NO_OBJECT:
        if (command->action == ACTION_SPAWN)
            return fault_set(fault, ERROR_UNKNOWN_OBJECT, "`like` names no object of the scene: %s",
                             command->like);
        return fault_set(fault, ERROR_UNKNOWN_OBJECT, "the room has no object %u", command->object);
    case COMMAND_NAME_TAKEN:
        return fault_set(fault, ERROR_NAME_TAKEN, "an object in the room already has the name %s",
                         command->name);
    case COMMAND_TOO_MANY:
        return fault_set(fault, ERROR_TOO_MANY_OBJECTS, "the room is at its limit of %d objects",
                         SCENE_MAX_OBJECTS);
    case COMMAND_OUT_OF_RANGE:
        return fault_set(fault, ERROR_OUT_OF_RANGE,
                         "`position` is over %g m from the middle of the scene", SCENE_MAX_EXTENT);
    case COMMAND_JOINTED:
        return fault_set(
            fault, ERROR_JOINTED,
            "object %u is a joint of the scene, so it takes a `value` and no `position`",
            command->object);
    case COMMAND_NOT_JOINTED:
        return fault_set(fault, ERROR_NOT_JOINTED,
                         "object %u has no joint, so it takes a `position` and no `value`",
                         command->object);
    case COMMAND_NO_BODY:
        return fault_set(fault, ERROR_NO_BODY, "user %u is a spectator", command->user);
    case COMMAND_NO_FLOOR:
        return fault_set(fault, ERROR_NO_FLOOR, "there is nothing to stand on at `position`");
    case COMMAND_NO_SPACE:
        return fault_set(fault, ERROR_NO_ROOM, "the user's body does not fit at `position`");
    case COMMAND_NO_MEMORY:
        break;
    }
    return fault_set(fault, ERROR_NO_MEMORY, "the server has no memory for another object");
}

static object_placement place_of(const proto_command *command) {
    object_placement to = {.falls = command->falls};
    memcpy(to.position, command->position, sizeof to.position);
    memcpy(to.rotation, command->rotation, sizeof to.rotation);
    return to;
}

static command_result steer(world *world, const proto_command *command, uint32_t *spawned) {
    object_placement to = place_of(command);
    if (command->action == ACTION_RESET) {
        command_reset(world, command->users);
        return COMMAND_DONE;
    }
    if (command->action == ACTION_MOVE_USER)
        return command_move_user(world, command->user, command->position,
                                 command->has_yaw ? &command->yaw : NULL);
    if (command->action == ACTION_SPAWN)
        return command_spawn(world, command->like, *command->name ? command->name : NULL, &to,
                             spawned);
    if (!command->object) // It is what an empty slot has.
        return COMMAND_NO_OBJECT;
    if (command->action == ACTION_LOCK)
        return command_lock(world, command->object, command->locked);
    if (command->action == ACTION_REMOVE)
        return command_remove(world, command->object);
    return command->has_value ? command_turn(world, command->object, command->value)
                              : command_move(world, command->object, &to);
}

static void announce(room *room, const command_source *by) {
    world_collect(room->state.world);
    broadcast_events(room, by);
}

static bool refuse_user(uint32_t id, plain_fault *fault) {
    return fault_set(fault, ERROR_UNKNOWN_USER, "the room has no user %u", id);
}

// One who is absent since a restart has not been announced, and only loses the right to resume.
static bool remove_user(room *room, uint32_t id, const command_source *by, plain_fault *fault) {
    room_member *member = roster_find(&room->state.absent, id);
    if (member) {
        roster_remove(&room->state.absent, member);
        free(member);
        return true;
    }
    member = roster_find(&room->state.users, id);
    if (!member)
        return refuse_user(id, fault);
    if (member->channel)
        batcher_error(room->context->to_io, member->channel, ERROR_REMOVED,
                      "an instructor has removed this user from the room");
    roster_connect(member, NULL);
    member->leaving = LEAVE_REMOVED;
    world_leave(room->state.world, id);
    announce(room, by);
    roster_remove(&room->state.users, member);
    broadcast_leave(room, member, by);
    free(member);
    return true;
}

bool room_commands_execute(room *room, const proto_command *command, const command_source *by,
                           uint32_t *spawned, plain_fault *fault) {
    announce(room, NULL); // What has happened since the last step is not this command's doing.
    if (command->action == ACTION_RECORD)
        return recorder_execute(room, command, by, fault);
    if (command->action == ACTION_REMOVE_USER)
        return remove_user(room, command->user, by, fault);
    if (command->action == ACTION_MOVE_USER && !roster_find(&room->state.users, command->user))
        return refuse_user(command->user, fault);
    command_result result = steer(room->state.world, command, spawned);
    announce(room, by);
    return explain(result, command, fault);
}

void room_commands_answer(room_member *member, const command_mail *request) {
    room *room = member->room;
    const proto_command *command = &request->command;
    command_source by = {member->id, member->name, member->subject};
    server_message answer = {.kind = SERVER_RESULT, .result.id = command->id};
    plain_fault fault = request->fault;
    if (member->role != ROLE_INSTRUCTOR)
        fault_set(&fault, ERROR_FORBIDDEN, "only an instructor may give commands");

    // Whoever removes themselves has to be answered while they are still there.
    bool last = !fault.code && command->action == ACTION_REMOVE_USER && command->user == member->id;
    if (last)
        broadcast_send(room, member, &answer);
    if (fault.code || !room_commands_execute(room, command, &by, &answer.result.object, &fault)) {
        answer.result.code = names_error(fault.code, NULL).code;
        answer.result.message = fault.message;
    }
    if (!last)
        broadcast_send(room, member, &answer);
}

static void note_recording(const room *room, recording_id before, api_request *request) {
    request->recording.stopped = *before.text && !*room->state.recording.text;
    if (!request->commands->on)
        return;
    request->recording.id = room->state.recording;
    request->created = strcmp(before.text, request->recording.id.text) != 0;
}

void room_commands_run_errand(room *room, api_request *request) {
    const proto_command *first = request->commands;
    uint32_t object = first->object;
    recording_id before = room->state.recording;
    for (size_t i = 0; i < request->command_count; i++)
        if (!room_commands_execute(room, &request->commands[i],
                                   &(command_source){.subject = request->subject}, &object,
                                   &request->fault))
            return;
    request->created = first->action == ACTION_SPAWN;
    if (first->action == ACTION_RECORD)
        note_recording(room, before, request);
    else if (first->action == ACTION_RESET)
        request->seen = report_room(&room->state);
    else if (first->action == ACTION_MOVE_USER)
        request->seen = report_user(&room->state, first->user);
    else if (first->action != ACTION_REMOVE && first->action != ACTION_REMOVE_USER)
        request->seen = report_object(&room->state, object);
}

void room_commands_clear_out(room *room, const command_source *by) {
    plain_fault fault;
    announce(room, NULL);
    recorder_execute(room, &(proto_command){.action = ACTION_RECORD}, by, &fault);
    for (room_member *member = room->state.users.first, *next; member; member = next) {
        next = member->next;
        remove_user(room, member->id, by, &fault);
    }
}
