#include "server/room/commands.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/recorder.h"
#include "world/commands.h"

_Static_assert((int)PROTO_MAX_NAME <= (int)SCENE_MAX_NAME_BYTES, "a spawned name fits a scene");

static bool explain(steer_result result, const proto_command *command, plain_fault *fault) {
    switch (result) {
    case STEER_DONE:
        return true;
    case STEER_NO_OBJECT:
        if (command->action == ACTION_SPAWN)
            return fault_set(fault, ERROR_UNKNOWN_OBJECT, "`like` names no object of the scene: %s",
                             command->like);
        return fault_set(fault, ERROR_UNKNOWN_OBJECT, "the room has no object %u", command->object);
    case STEER_NAME_TAKEN:
        return fault_set(fault, ERROR_NAME_TAKEN, "an object in the room already has the name %s",
                         command->name);
    case STEER_TOO_MANY:
        return fault_set(fault, ERROR_TOO_MANY_OBJECTS, "the room is at its limit of %d objects",
                         SCENE_MAX_OBJECTS);
    case STEER_OUT_OF_RANGE:
        return fault_set(fault, ERROR_OUT_OF_RANGE,
                         "`position` is over %g m from the middle of the scene", SCENE_MAX_EXTENT);
    case STEER_JOINTED:
        return fault_set(
            fault, ERROR_JOINTED,
            "object %u is a joint of the scene, so it takes a `value` and no `position`",
            command->object);
    case STEER_NOT_JOINTED:
        return fault_set(fault, ERROR_NOT_JOINTED,
                         "object %u has no joint, so it takes a `position` and no `value`",
                         command->object);
    case STEER_NO_BODY:
        return fault_set(fault, ERROR_NO_BODY, "user %u is a spectator", command->user);
    case STEER_NO_FLOOR:
        return fault_set(fault, ERROR_NO_FLOOR, "there is nothing to stand on at `position`");
    case STEER_NO_ROOM:
        return fault_set(fault, ERROR_NO_ROOM, "the user's body does not fit at `position`");
    case STEER_NO_MEMORY:
        break;
    }
    return fault_set(fault, ERROR_NO_MEMORY, "the server has no memory for another object");
}

static steer_place place_of(const proto_command *command) {
    steer_place to = {.falls = command->falls};
    memcpy(to.position, command->position, sizeof to.position);
    memcpy(to.rotation, command->rotation, sizeof to.rotation);
    return to;
}

static steer_result steer(world *simulation, const proto_command *command, uint32_t *spawned) {
    steer_place to = place_of(command);
    if (command->action == ACTION_RESET) {
        steer_reset(simulation, command->users);
        return STEER_DONE;
    }
    if (command->action == ACTION_MOVE_USER)
        return steer_user(simulation, command->user, command->position,
                          command->has_yaw ? &command->yaw : NULL);
    if (command->action == ACTION_SPAWN)
        return steer_spawn(simulation, command->like, *command->name ? command->name : NULL, &to,
                           spawned);
    if (!command->object) // It is what an empty slot has.
        return STEER_NO_OBJECT;
    if (command->action == ACTION_LOCK)
        return steer_lock(simulation, command->object, command->locked);
    if (command->action == ACTION_REMOVE)
        return steer_remove(simulation, command->object);
    return command->has_value ? steer_turn(simulation, command->object, command->value)
                              : steer_move(simulation, command->object, &to);
}

static void announce(room *place, const commander *by) {
    world_collect(place->parts.world);
    herald_events(place, by);
}

static bool refuse_user(uint32_t id, plain_fault *fault) {
    return fault_set(fault, ERROR_UNKNOWN_USER, "the room has no user %u", id);
}

// One who is absent since a restart has not been announced, and only loses the right to resume.
static bool remove_user(room *place, uint32_t id, const commander *by, plain_fault *fault) {
    member *user = roster_find(&place->parts.absent, id);
    if (user) {
        roster_remove(&place->parts.absent, user);
        free(user);
        return true;
    }
    user = roster_find(&place->parts.users, id);
    if (!user)
        return refuse_user(id, fault);
    if (user->link)
        courier_error(place->context->to_io, user->link, ERROR_REMOVED,
                      "an instructor has removed this user from the room");
    roster_link(user, NULL);
    user->leaving = LEAVE_REMOVED;
    world_leave(place->parts.world, id);
    announce(place, by);
    roster_remove(&place->parts.users, user);
    herald_leave(place, user, by);
    free(user);
    return true;
}

bool orders_execute(room *place, const proto_command *command, const commander *by,
                    uint32_t *spawned, plain_fault *fault) {
    announce(place, NULL); // What has happened since the last step is not this command's doing.
    if (command->action == ACTION_RECORD)
        return recorder_execute(place, command, by, fault);
    if (command->action == ACTION_REMOVE_USER)
        return remove_user(place, command->user, by, fault);
    if (command->action == ACTION_MOVE_USER && !roster_find(&place->parts.users, command->user))
        return refuse_user(command->user, fault);
    steer_result result = steer(place->parts.world, command, spawned);
    announce(place, by);
    return explain(result, command, fault);
}

void orders_answer(member *user, const command_mail *request) {
    room *place = user->place;
    const proto_command *command = &request->command;
    commander by = {user->id, user->name, user->subject};
    server_message answer = {.kind = SERVER_RESULT, .result.id = command->id};
    plain_fault fault = request->fault;
    if (user->role != ROLE_INSTRUCTOR)
        fault_set(&fault, ERROR_FORBIDDEN, "only an instructor may give commands");

    // Whoever removes themselves has to be answered while they are still there.
    bool last = !fault.code && command->action == ACTION_REMOVE_USER && command->user == user->id;
    if (last)
        herald_send(place, user, &answer);
    if (fault.code || !orders_execute(place, command, &by, &answer.result.object, &fault)) {
        answer.result.code = names_error(fault.code, NULL).code;
        answer.result.message = fault.message;
    }
    if (!last)
        herald_send(place, user, &answer);
}

static void note_recording(const room *place, recording_id before, errand *job) {
    job->recording.stopped = *before.text && !*place->parts.recording.text;
    if (!job->commands->on)
        return;
    job->recording.id = place->parts.recording;
    job->created = strcmp(before.text, job->recording.id.text) != 0;
}

void orders_run_errand(room *place, errand *job) {
    const proto_command *first = job->commands;
    uint32_t object = first->object;
    recording_id before = place->parts.recording;
    for (size_t i = 0; i < job->command_count; i++)
        if (!orders_execute(place, &job->commands[i], &(commander){.subject = job->subject},
                            &object, &job->fault))
            return;
    job->created = first->action == ACTION_SPAWN;
    if (first->action == ACTION_RECORD)
        note_recording(place, before, job);
    else if (first->action == ACTION_RESET)
        job->seen = report_room(&place->parts);
    else if (first->action == ACTION_MOVE_USER)
        job->seen = report_user(&place->parts, first->user);
    else if (first->action != ACTION_REMOVE && first->action != ACTION_REMOVE_USER)
        job->seen = report_object(&place->parts, object);
}

void orders_clear_out(room *place, const commander *by) {
    plain_fault fault;
    announce(place, NULL);
    recorder_execute(place, &(proto_command){.action = ACTION_RECORD}, by, &fault);
    for (member *user = place->parts.users.first, *next; user; user = next) {
        next = user->next;
        remove_user(place, user->id, by, &fault);
    }
}
