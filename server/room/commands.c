#include "server/room/commands.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/broadcast.h"
#include "server/room/events.h"
#include "server/room/layers.h"
#include "server/room/recorder.h"
#include "server/runtime/memory.h"
#include "world/commands.h"

_Static_assert((int)PROTO_MAX_NAME <= (int)SCENE_MAX_NAME_BYTES, "a spawned name fits a scene");

typedef struct queued_command {
    struct queued_command *next;
    proto_command command;
    command_source source;
    command_outcome *outcome;
} queued_command;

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
    case COMMAND_BLOCKED:
        return fault_set(fault, ERROR_BLOCKED, "something is in the way of object %u",
                         command->object);
    case COMMAND_INTERLOCKED:
        return fault_set(fault, ERROR_BLOCKED, "what object %u `requires` does not hold",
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

static object_placement placement_of(const proto_command *command) {
    object_placement to = {.falls = command->falls};
    memcpy(to.position, command->position, sizeof to.position);
    memcpy(to.rotation, command->rotation, sizeof to.rotation);
    return to;
}

static command_result change_world(world *world, const proto_command *command, object_id *spawned) {
    object_placement to = placement_of(command);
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

static void emit_events(room *room, const command_source *source) {
    world_collect(room->contents.world);
    events_emit_world(room, source);
}

static bool refuse_user(user_id id, plain_fault *fault) {
    return fault_set(fault, ERROR_UNKNOWN_USER, "the room has no user %u", id);
}

// One who is absent since a restart has not been announced, and only loses the right to resume.
static bool remove_user(room *room, user_id id, const command_source *source, plain_fault *fault) {
    room_member *member = roster_find(&room->contents.absent, id);
    if (member) {
        roster_remove(&room->contents.absent, member);
        free(member);
        return true;
    }
    member = roster_find(&room->contents.users, id);
    if (!member)
        return refuse_user(id, fault);
    if (member->channel)
        broadcast_error(room->context, member->channel, ERROR_REMOVED,
                        "an instructor has removed this user from the room");
    roster_connect(member, NULL);
    member->leaving = LEAVE_REMOVED;
    world_leave(room->contents.world, id);
    emit_events(room, source);
    roster_remove(&room->contents.users, member);
    events_emit_leave(room, member, source);
    free(member);
    return true;
}

static void report_joint(const room_contents *contents, object_id id, command_outcome *outcome) {
    object_slot slot = world_object_slot(contents->world, id);
    object_view view = world_view_object(contents->world, slot);
    const proto_item *item =
        &contents->served->items[world_view_info(contents->world, slot).source];
    outcome->has_value = view.jointed;
    outcome->value = view.value;
    outcome->has_target = view.jointed && proto_item_is_powered(item);
    outcome->target = view.running ? view.target : view.value;
}

static bool execute(room *room, const proto_command *command, const command_source *source,
                    command_outcome *outcome) {
    plain_fault *fault = &outcome->fault;
    emit_events(room, NULL); // What has happened since the last step is not this command's doing.
    if (command->action == ACTION_RECORD)
        return recorder_execute(room, command, source, fault);
    if (command->action == ACTION_REMOVE_USER)
        return remove_user(room, command->user, source, fault);
    if (command->action == ACTION_MOVE_USER && !roster_find(&room->contents.users, command->user))
        return refuse_user(command->user, fault);
    if (command->action == ACTION_LAYER) {
        bool done = layers_execute(&room->contents, command, fault);
        emit_events(room, source);
        return done;
    }
    command_result result = change_world(room->contents.world, command, &outcome->spawned);
    if (result == COMMAND_DONE && command->action == ACTION_MOVE && command->has_value)
        report_joint(&room->contents, command->object, outcome);
    emit_events(room, source);
    return explain(result, command, fault);
}

void commands_add(room *room, const proto_command *command, const command_source *source,
                  command_outcome *outcome) {
    queued_command **end = &room->commands;
    while (*end)
        end = &(*end)->next;
    *end = memory_zeroed(1, sizeof **end);
    **end = (queued_command){NULL, *command, *source, outcome};
}

void commands_run(room *room) {
    for (queued_command *first; (first = room->commands); free(first)) {
        room->commands = first->next;
        command_outcome outcome = {0};
        execute(room, &first->command, &first->source, &outcome);
        if (first->outcome)
            *first->outcome = outcome;
    }
}

static void send_result(room *room, const room_member *member, int64_t id,
                        const command_outcome *outcome) {
    server_message message = {.kind = SERVER_RESULT,
                              .result = {id, .object = outcome->spawned,
                                         .has_value = outcome->has_value,
                                         .has_target = outcome->has_target, .value = outcome->value,
                                         .target = outcome->target}};
    if (outcome->fault.code) {
        message.result.code = names_error(outcome->fault.code, NULL).code;
        message.result.message = outcome->fault.message;
    }
    broadcast_to_one(room, member, &message);
}

void commands_answer(room_member *member, const command_mail *mail) {
    room *room = member->room;
    const proto_command *command = &mail->command;
    command_outcome outcome = {.fault = mail->fault};
    if (member->role != ROLE_INSTRUCTOR)
        fault_set(&outcome.fault, ERROR_FORBIDDEN, "only an instructor may give commands");
    else if (member->behind && command->object)
        fault_set(&outcome.fault, ERROR_SCENE_CHANGED,
                  "the room's scene has changed, and the objects' ids with it");
    command_source source = {.user = member->id};
    memcpy(source.name, member->name, sizeof source.name);
    memcpy(source.subject, member->subject, sizeof source.subject);
    if (!outcome.fault.code) {
        // Whoever removes themselves has to be answered while they are still there.
        if (command->action == ACTION_REMOVE_USER && command->user == member->id)
            send_result(room, member, command->id, &outcome);
        commands_add(room, command, &source, &outcome);
        commands_run(room);
    }
    member = roster_find(&room->contents.users, source.user);
    if (member)
        send_result(room, member, command->id, &outcome);
}

void commands_clear_room(room *room, const command_source *source) {
    commands_add(room, &(proto_command){.action = ACTION_RECORD}, source, NULL);
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        commands_add(room, &(proto_command){.action = ACTION_REMOVE_USER, .user = member->id},
                     source, NULL);
    commands_run(room);
}
