#include "server/room/room.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/broadcast.h"
#include "server/room/commands.h"
#include "server/room/recorder.h"
#include "server/room/room_lease.h"
#include "server/room/states.h"
#include "server/room/welcome.h"
#include "server/runtime/limits.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

// A tick that is this many seconds late means that the server itself has stood still.
#define LATE_SECONDS 0.25

static room *make_room(room_context *context, const char *name, double now) {
    room *place = memory_zeroed(1, sizeof *place);
    *place = (room){.context = context, .stepped = now};
    snprintf(place->name, sizeof place->name, "%s", name);
    return place;
}

room *room_create(room_context *context, const char *name, const catalog_entry *setting,
                  double now) {
    world *simulation = world_create(setting->loaded);
    if (!simulation)
        return NULL;
    room *place = make_room(context, name, now);
    place->parts = (room_parts){.setting = setting, .world = simulation};
    return place;
}

room *room_restore(room_context *context, const char *name, const byte_buffer *record,
                   const catalog *scenes, double now, failure *error) {
    room *place = make_room(context, name, now);
    place->kept = true;
    if (!record_read(record, scenes, (record_time){now, context->epoch}, &place->parts, error)) {
        room_free(place);
        return NULL;
    }
    for (member *user = place->parts.users.first; user; user = user->next)
        user->place = place;
    return place;
}

record_summary room_record(const room *place, bool final, double now, byte_buffer *out) {
    record_time time = {place->paused ? place->paused_at : now, place->context->epoch};
    return record_write(&place->parts, time, (record_kind){final, place->held}, out);
}

void room_free(room *place) {
    recorder_close(place, TAPE_INTERRUPTED);
    for (int i = 0; i < ROOM_SNAPSHOTS; i++)
        snapshot_release(place->snapshots[i]);
    roster_free(&place->parts.users);
    roster_free(&place->parts.absent);
    world_free(place->parts.world);
    buffer_free(&place->unsaved_events);
    free(place);
}

const char *room_scene(const room *place) {
    return place->parts.setting->loaded->description.name;
}

recording_id room_recording(const room *place) {
    return place->parts.recording;
}

bool room_was_used(const room *place) {
    return place->kept || world_last_id(place->parts.world) > 0;
}

size_t room_user_count(const room *place) {
    return place->parts.users.count;
}

// What users sent while the server stood still is only now on its way here. So that time counts
// toward their credit, and not against their holds.
static void excuse_lateness(room *place, double now) {
    double late = now - place->stepped - 1.0 / place->context->tick_rate;
    if (late < LATE_SECONDS)
        return;
    for (const member *user = place->parts.users.first; user; user = user->next)
        world_excuse(place->parts.world, user->id, late);
    place->stepped += late;
}

// ---- Coming and going

static void resume(room *place, member *user, channel *link, const join_mail *request) {
    if (user->link) { // The client noticed before we did that its old link is dead.
        courier_error(place->context->to_io, user->link, ERROR_REPLACED,
                      "this user has resumed on another connection");
        world_suspend(place->parts.world, user->id);
    }
    world_resume(place->parts.world, user->id);
    roster_link(user, link);
    user->follows = 0;
    welcome_send(place, user, request->resume);
    herald_log_user("resume", user, NULL);
}

bool room_may_admit(const room_context *context, channel *link, const join_mail *request) {
    if (request->expired)
        courier_error(context->to_io, link, ERROR_TOKEN_EXPIRED,
                      "the token has expired, and there is no user for it to resume");
    else if (context->draining)
        courier_error(context->to_io, link, ERROR_SHUTDOWN, "the server is about to stop");
    else if (context->shed)
        courier_error(context->to_io, link, ERROR_OVERLOADED,
                      "the server has no processor time for another user");
    else
        return true;
    return false;
}

// Gives a place in the world and on the roster to one who was `absent`, or else to a new user.
static member *add_user(room *place, member *absent, const join_mail *request,
                        char new_secret[ROSTER_SECRET_LENGTH + 1]) {
    if (!absent) {
        uint32_t id = world_join(place->parts.world,
                                 (world_member){request->role == ROLE_SPECTATOR, request->ghost});
        return id ? roster_add(&place->parts.users, id, request, new_secret) : NULL;
    }
    if (!world_rejoin(place->parts.world, absent->id,
                      (world_member){absent->role == ROLE_SPECTATOR, absent->ghost},
                      &absent->stance))
        return NULL;
    roster_remove(&place->parts.absent, absent);
    roster_insert(&place->parts.users, absent);
    return absent;
}

void room_join(room *place, channel *link, const join_mail *request, double now) {
    const room_context *context = place->context;
    member *user = roster_find_resumed(&place->parts.users, request, now);
    if (user) {
        recorder_admit(place);
        resume(place, user, link, request);
        return;
    }
    member *absent = roster_find_resumed(&place->parts.absent, request, now);
    if (!absent && !room_may_admit(context, link, request))
        return;
    if (!roster_make_space(&place->parts.users, context->most_users)) {
        courier_error(context->to_io, link, ERROR_ROOM_FULL, "the room is at its limit of %u users",
                      context->most_users);
        return;
    }
    recorder_admit(place);
    char new_secret[ROSTER_SECRET_LENGTH + 1] = "";
    user = add_user(place, absent, request, new_secret);
    if (!user) {
        courier_error(context->to_io, link, ERROR_NO_MEMORY,
                      "the server has no memory for another user");
        return;
    }
    user->place = place;
    user->joined_at = now;
    // A client need not wait for `welcome`, and its room may have taken a while to load.
    world_excuse(place->parts.world, user->id, fmax(now - request->connected_at, 0));
    roster_link(user, link);
    welcome_send(place, user, absent ? request->resume : new_secret);
    herald_join(place, user, absent ? JOIN_RESUMED : NULL);
    LOG(LOG_INFO, absent ? "resume" : "join", log_text("room", place->name),
        log_number("user", user->id), log_text("role", names_of_roles[user->role]),
        log_text("subject", user->subject), log_text("name", user->name));
}

static void part(member *user, parting how, double now) {
    roster_link(user, NULL);
    if (how == PARTING_LOST) {
        user->lost_at = now;
        world_suspend(user->place->parts.world, user->id);
        herald_log_user("lost", user, NULL);
    } else {
        user->leaving = how == PARTING_CLOSED ? LEAVE_CLOSED : LEAVE_ERROR;
    }
}

static void submit(member *user, const user_input *input, double now) {
    courier *post = user->place->context->to_io;
    switch (world_submit(user->place->parts.world, user->id, input)) {
    case WORLD_QUEUED:
        return;
    case WORLD_OUT_OF_ORDER:
        courier_error(post, user->link, ERROR_OUT_OF_ORDER,
                      "`seq` must rise from 1 with each input, and %u did not", input->seq);
        return;
    case WORLD_FLOODED:
        courier_error(post, user->link, ERROR_FLOODED,
                      "more than five seconds of inputs are waiting: their `dt` adds up faster "
                      "than time passes");
        break;
    case WORLD_NO_MEMORY:
        courier_error(post, user->link, ERROR_NO_MEMORY, "the server has no memory for an input");
        break;
    }
    part(user, PARTING_ERROR, now);
}

static void relay(member *user, const relay_mail *sent) {
    room *place = user->place;
    server_message message = {.kind = SERVER_RELAY,
                              .relay = {sent->topic, {sent->data, sent->size}, sent->to, user->id}};
    if (!sent->to) {
        herald_broadcast(place, user, &message);
        return;
    }
    const member *receiver = roster_find(&place->parts.users, sent->to);
    if (receiver && receiver->link)
        herald_send(place, receiver, &message);
    else
        courier_error(place->context->to_io, user->link, ERROR_UNKNOWN_USER,
                      "`to` names user %u, who is not connected to this room", sent->to);
}

static void follow(member *user, uint32_t id) {
    const member *followed = roster_find(&user->place->parts.users, id);
    if (!id || (followed && followed->role != ROLE_SPECTATOR))
        user->follows = id;
    else
        courier_error(user->place->context->to_io, user->link, ERROR_UNKNOWN_USER,
                      "`user` names %u, who has no body in this room", id);
}

void room_deliver(const mail *letter, double now) {
    member *user = letter->channel->member;
    room *place = user->place;
    if (!tenure_holds(place, now) && tenure_turn_away(user, letter))
        return;
    if (letter->kind == MAIL_INPUT) {
        excuse_lateness(place, now);
        submit(user, (const user_input *)letter->payload, now);
    } else if (letter->kind == MAIL_RELAY) {
        relay(user, (const relay_mail *)letter->payload);
    } else if (letter->kind == MAIL_PING) {
        proto_pong pong = {{letter->payload, letter->size}, world_tick(place->parts.world)};
        herald_send(place, user, &(server_message){.kind = SERVER_PONG, .pong = pong});
    } else if (letter->kind == MAIL_COMMAND) {
        orders_answer(user, (const command_mail *)letter->payload);
    } else if (letter->kind == MAIL_FOLLOW) {
        follow(user, *(const uint32_t *)letter->payload);
    } else if (letter->kind == MAIL_ERROR) {
        courier_copy(place->context->to_io, user->link->io_thread, MAIL_ERROR, user->link,
                     letter->payload, letter->size);
    } else if (letter->kind == MAIL_PART) {
        part(user, *(const parting *)letter->payload, now);
    }
}

void room_attend(room *place, errand *job) {
    job->found = true;
    place->kept |= job->kind == ERRAND_CREATE;
    if (job->kind == ERRAND_CREATE && *job->scene && strcmp(job->scene, room_scene(place)) != 0)
        fault_set(&job->fault, ERROR_OTHER_SCENE, "the room is already there, on the scene %s",
                  room_scene(place));
    else if (job->kind == ERRAND_CREATE || job->kind == ERRAND_READ)
        job->seen = report_room(&place->parts);
    else if (job->kind == ERRAND_COMMAND)
        orders_run_errand(place, job);
    else if (job->kind == ERRAND_DELETE)
        orders_clear_out(place, &(commander){.subject = job->subject});
}

// ---- The tick

// Users leave the world before a step and the roster after it, so that everyone hears what they
// let go of before hearing that they are gone. Returns how many are connected.
static size_t step(room *place, double now) {
    size_t connected = 0;
    for (member *user = place->parts.users.first; user; user = user->next) {
        connected += user->link != NULL;
        if (!user->leaving && !roster_is_staying(user, now))
            user->leaving = LEAVE_LOST;
        if (user->leaving)
            world_leave(place->parts.world, user->id);
    }
    world_step(place->parts.world, now > place->stepped ? now - place->stepped : 0);
    place->stepped = now;
    herald_events(place, NULL);

    for (member *user; (user = roster_take_leaver(&place->parts.users)); free(user))
        herald_leave(place, user, NULL);
    return connected;
}

bool room_tick(room *place, double now) {
    if (!tenure_holds(place, now)) {
        tenure_count_paused(place);
        return true;
    }
    excuse_lateness(place, now);
    size_t connected = step(place, now);
    states_send_if_due(place, connected, now);
    bool awaits_file = recorder_tick(place);

    room_context *context = place->context;
    context->connected += connected;
    context->lost += place->parts.users.count - connected;
    world_contacts contacts = world_take_contacts(place->parts.world);
    tallies_add(context->own, TALLY_CONTACTS_KEPT, contacts.kept);
    tallies_add(context->own, TALLY_CONTACTS_TESTED, contacts.tested);
    return place->parts.users.count > 0 || !world_at_rest(place->parts.world) || awaits_file;
}
