#include "server/room/room_lease.h"

#include <math.h>

#include "server/room/broadcast.h"
#include "server/runtime/log.h"

static void log_change(const room *room, log_level level, const char *event) {
    LOG(level, event, log_text("room", room->name),
        log_number("fence", (double)room->lease->fence));
}

static void pause_room(room *room, double now) {
    room->paused = true;
    room->paused_at = now;
    log_change(room, LOG_WARNING, "room_paused");
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        if (member->channel)
            broadcast_error(room->context, member->channel, ERROR_PAUSED, ROOM_LEASE_PAUSED);
}

static void excuse(roster *roster, double seconds, double now) {
    for (room_member *member = roster->first; member; member = member->next)
        member->lost_at = fmin(member->lost_at + seconds, now);
}

// No time has passed for those who could not resume meanwhile. The next tick makes up for the rest,
// as after any time that the server stood still.
static void continue_room(room *room, double now) {
    room->paused = false;
    excuse(&room->contents.users, now - room->paused_at, now);
    excuse(&room->contents.absent, now - room->paused_at, now);
    log_change(room, LOG_INFO, "room_continued");
}

bool room_lease_holds(room *room, double now) {
    bool holds = lease_holds(room->lease, now);
    if (!holds && !room->paused)
        pause_room(room, now);
    else if (holds && room->paused)
        continue_room(room, now);
    return holds;
}

bool room_lease_turn_away(const room_member *member, const mail *mail) {
    if (mail->kind == MAIL_RELAY) {
        broadcast_error(member->room->context, member->channel, ERROR_PAUSED,
                        "the `message` was not relayed: " ROOM_LEASE_PAUSED);
    } else if (mail->kind == MAIL_COMMAND) {
        server_message answer = {.kind = SERVER_RESULT,
                                 .result = {.id = ((const command_mail *)mail->payload)->command.id,
                                            .code = names_error(ERROR_PAUSED, NULL).code,
                                            .message = ROOM_LEASE_PAUSED}};
        broadcast_to_one(member->room, member, &answer);
    }
    return mail->kind == MAIL_INPUT || mail->kind == MAIL_RELAY || mail->kind == MAIL_COMMAND;
}

void room_lease_count_paused(const room *room) {
    room_context *context = room->context;
    context->paused++;
    for (const room_member *member = room->contents.users.first; member; member = member->next) {
        context->connected += member->channel != NULL;
        context->lost += member->channel == NULL;
    }
}

void room_lease_end(room *room) {
    for (room_member *member = room->contents.users.first; member; member = member->next) {
        if (member->channel)
            broadcast_error(room->context, member->channel, ERROR_MOVED,
                            "the room has moved to another server; connect again and resume");
        roster_connect(member, NULL);
    }
}
