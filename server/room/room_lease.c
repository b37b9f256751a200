#include "server/room/room_lease.h"

#include <math.h>

#include "server/room/broadcast.h"
#include "server/runtime/log.h"

static void log_change(const room *place, log_level level, const char *event) {
    LOG(level, event, log_text("room", place->name),
        log_number("fence", (double)place->held->fence));
}

static void pause_room(room *place, double now) {
    place->paused = true;
    place->paused_at = now;
    log_change(place, LOG_WARNING, "room_paused");
    for (const member *user = place->parts.users.first; user; user = user->next)
        if (user->link)
            courier_error(place->context->to_io, user->link, ERROR_PAUSED, TENURE_PAUSED);
}

static void excuse(roster *users, double seconds, double now) {
    for (member *user = users->first; user; user = user->next)
        user->lost_at = fmin(user->lost_at + seconds, now);
}

// No time has passed for those who could not resume meanwhile. The next tick makes up for the rest,
// as after any time that the server stood still.
static void continue_room(room *place, double now) {
    place->paused = false;
    excuse(&place->parts.users, now - place->paused_at, now);
    excuse(&place->parts.absent, now - place->paused_at, now);
    log_change(place, LOG_INFO, "room_continued");
}

bool tenure_holds(room *place, double now) {
    bool holds = lease_holds(place->held, now);
    if (!holds && !place->paused)
        pause_room(place, now);
    else if (holds && place->paused)
        continue_room(place, now);
    return holds;
}

bool tenure_turn_away(const member *user, const mail *letter) {
    if (letter->kind == MAIL_RELAY) {
        courier_error(user->place->context->to_io, user->link, ERROR_PAUSED,
                      "the `message` was not relayed: " TENURE_PAUSED);
    } else if (letter->kind == MAIL_COMMAND) {
        server_message answer = {
            .kind = SERVER_RESULT,
            .result = {.id = ((const command_mail *)letter->payload)->command.id,
                       .code = names_error(ERROR_PAUSED, NULL).code,
                       .message = TENURE_PAUSED}};
        herald_send(user->place, user, &answer);
    }
    return letter->kind == MAIL_INPUT || letter->kind == MAIL_RELAY || letter->kind == MAIL_COMMAND;
}

void tenure_count_paused(const room *place) {
    room_context *context = place->context;
    context->paused++;
    for (const member *user = place->parts.users.first; user; user = user->next) {
        context->connected += user->link != NULL;
        context->lost += user->link == NULL;
    }
}

void tenure_end(room *place) {
    for (member *user = place->parts.users.first; user; user = user->next) {
        if (user->link)
            courier_error(place->context->to_io, user->link, ERROR_MOVED,
                          "the room has moved to another server; connect again and resume");
        roster_link(user, NULL);
    }
}
