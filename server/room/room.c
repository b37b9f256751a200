#include "server/room/room.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/broadcast.h"
#include "server/room/capture.h"
#include "server/room/changeover/changeover.h"
#include "server/room/commands.h"
#include "server/room/events.h"
#include "server/room/recorder.h"
#include "server/room/scheduling/room_budget.h"
#include "server/room/welcome.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

// A tick that is this many seconds late means that the server itself has stood still.
#define LATE_SECONDS 0.25

// A newcomer will cost the thread a multiple more once they have loaded the scene and send inputs,
// if that comes within this time; and as much again when they have reached something to handle.
#define LOADING_SECONDS 30.0
#define LOADING_GROWTH 3.0
#define SETTLING_SECONDS 4.5
#define REACHING_SECONDS 3.0 // The last of those, over which they do.

static room_listener *const LISTENERS[] = {broadcast_event, events_store, capture_event,
                                           changeover_forget_orphans, NULL};

static room *make_room(room_context *context, const char *name, lease *lease, double now) {
    room *room = memory_zeroed(1, sizeof *room);
    *room =
        (struct room){.context = context, .listeners = LISTENERS, .stepped = now, .lease = lease};
    snprintf(room->name, sizeof room->name, "%s", name);
    return room;
}

room *room_create(room_context *context, const char *name, lease *lease, const served_scene *served,
                  double now) {
    world *world = world_create(served->scene);
    if (!world) {
        served_scene_release(served);
        return NULL;
    }
    world_set_tick_rate(world, context->tick_rate);
    room *room = make_room(context, name, lease, now);
    room->contents = (room_contents){.served = served, .world = world};
    return room;
}

room *room_adopt(room_context *context, const opened_room *opened, room_contents contents,
                 double now) {
    room *room = make_room(context, opened->room, opened->lease, now);
    room->kept = true;
    room->contents = contents;
    world_set_tick_rate(room->contents.world, context->tick_rate);
    for (room_member *member = room->contents.users.first; member; member = member->next)
        member->room = room;
    changeover_report_orphans(room, NULL);
    return room;
}

room *room_restore(room_context *context, const opened_room *opened, const catalog *scenes,
                   double now, failure *error) {
    room_contents contents = {0};
    if (saved_room_read(&opened->saved, scenes, (save_time){now, context->date_offset}, &contents,
                        error))
        return room_adopt(context, opened, contents, now);
    room_contents_free(&contents);
    return NULL;
}

save_summary room_save(const room *room, bool final, double now, byte_buffer *out) {
    save_time time = {room->paused ? room->paused_at : now, room->context->date_offset};
    save_kind kind = {.final = final, .moves = room->context->storage->shared};
    return saved_room_write(&room->contents, time, kind, out);
}

void room_free(room *room) {
    recorder_close(room, RECORDING_INTERRUPTED);
    room_budget_close(room);
    welcome_forget(room);
    for (int i = 0; i < ROOM_SNAPSHOTS; i++)
        snapshot_release(room->snapshots[i]);
    room_contents_free(&room->contents);
    free(room);
}

const char *room_scene(const room *room) {
    return room->contents.served->name;
}

bool room_was_used(const room *room) {
    return room->kept || world_last_id(room->contents.world) > 0;
}

static void log_user(const char *event, const room_member *member) {
    LOG(LOG_INFO, event, log_text("room", member->room->name), log_number("user", member->id));
}

// What users sent while the server stood still is only now on its way here. So that time counts
// toward their credit, and not against their holds.
static void excuse_lateness(room *room, double now) {
    double late = now - room->stepped - 1.0 / room->context->tick_rate;
    if (late < LATE_SECONDS)
        return;
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        world_excuse(room->contents.world, member->id, late);
    room->stepped += late;
}

// ---- Pausing, while the lease has run out

static void log_lease(const room *room, log_level level, const char *event) {
    LOG(level, event, log_text("room", room->name),
        log_number("fence", (double)room->lease->fence));
}

static void pause_room(room *room, double now) {
    room->paused = true;
    room->paused_at = now;
    log_lease(room, LOG_WARNING, "room_paused");
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        if (member->channel)
            broadcast_error(room->context, member->channel, ERROR_PAUSED, ROOM_PAUSED);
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
    log_lease(room, LOG_INFO, "room_continued");
}

bool room_is_running(room *room, double now) {
    bool holds = lease_holds(room->lease, now);
    if (!holds && !room->paused)
        pause_room(room, now);
    else if (holds && room->paused)
        continue_room(room, now);
    return holds;
}

// Drops an input, and refuses a `message` or a command. Returns false for any other mail, which
// changes nothing that others see, and is delivered as ever.
static bool refuse_while_paused(const room_member *member, const mail *mail) {
    if (mail->kind == MAIL_RELAY) {
        broadcast_error(member->room->context, member->channel, ERROR_PAUSED,
                        "the `message` was not relayed: " ROOM_PAUSED);
    } else if (mail->kind == MAIL_COMMAND) {
        server_message answer = {.kind = SERVER_RESULT,
                                 .result = {.id = ((const command_mail *)mail->payload)->command.id,
                                            .code = names_error(ERROR_PAUSED, NULL).code,
                                            .message = ROOM_PAUSED}};
        broadcast_to_one(member->room, member, &answer);
    }
    return mail->kind == MAIL_INPUT || mail->kind == MAIL_RELAY || mail->kind == MAIL_COMMAND;
}

void room_stand_still(const room *room) {
    round_totals *round = &room->context->round;
    round->paused_rooms += room->paused;
    for (const room_member *member = room->contents.users.first; member; member = member->next) {
        round->connected += member->channel != NULL;
        round->lost += member->channel == NULL;
    }
}

void room_announce_move(room *room) {
    for (room_member *member = room->contents.users.first; member; member = member->next) {
        if (member->channel)
            broadcast_error(room->context, member->channel, ERROR_MOVED,
                            "the room has moved to another server; connect again and resume");
        roster_connect(member, NULL);
    }
}

// ---- Coming and going

static void welcome(room *room, room_member *member, channel *channel, const join_mail *request,
                    const char *secret) {
    if (!member->channel)
        admission_add_user(room->context->admission);
    roster_connect(member, channel);
    member->takes_welcomes = request->takes_welcomes;
    member->behind = false;
    snprintf(member->secret, sizeof member->secret, "%.*s", ROSTER_SECRET_LENGTH, secret);
    welcome_send(room, member);
}

static void resume(room *room, room_member *member, channel *channel, const join_mail *request) {
    if (member->channel) { // The client noticed before we did that its old connection is dead.
        broadcast_error(room->context, member->channel, ERROR_REPLACED,
                        "this user has resumed on another connection");
        world_suspend(room->contents.world, member->id);
    }
    world_resume(room->contents.world, member->id);
    member->follows = 0;
    welcome(room, member, channel, request, request->resume);
    log_user("resume", member);
}

bool room_may_admit(const room_context *context, channel *channel, const join_mail *request) {
    if (request->expired)
        broadcast_error(context, channel, ERROR_TOKEN_EXPIRED,
                        "the token has expired, and there is no user for it to resume");
    else if (context->draining)
        broadcast_error(context, channel, ERROR_SHUTDOWN, "the server is about to stop");
    else if (context->shed || admission_judge(context->admission) != ADMISSION_OPEN)
        broadcast_error(context, channel, ERROR_OVERLOADED,
                        "the server has no processor time for another user");
    else
        return true;
    return false;
}

// Gives a place in the world and on the roster to one who was `absent`, or else to a new user.
static room_member *add_user(room *room, room_member *absent, const join_mail *request,
                             char new_secret[ROSTER_SECRET_LENGTH + 1]) {
    if (!absent) {
        user_id id = world_join(room->contents.world,
                                (join_options){request->role == ROLE_SPECTATOR, request->ghost});
        return id ? roster_add(&room->contents.users, id, request, new_secret) : NULL;
    }
    if (!world_rejoin(room->contents.world, absent->id,
                      (join_options){absent->role == ROLE_SPECTATOR, absent->ghost},
                      &absent->stance))
        return NULL;
    roster_remove(&room->contents.absent, absent);
    roster_insert(&room->contents.users, absent);
    return absent;
}

bool room_would_resume(const room *room, const join_mail *request, double now) {
    return roster_find_resumed(&room->contents.users, request, now) ||
           roster_find_resumed(&room->contents.absent, request, now);
}

bool room_join(room *room, channel *channel, const join_mail *request, double now) {
    const room_context *context = room->context;
    room_member *member = roster_find_resumed(&room->contents.users, request, now);
    if (member) {
        recorder_admit(room);
        resume(room, member, channel, request);
        return true;
    }
    room_member *absent = roster_find_resumed(&room->contents.absent, request, now);
    if (!absent && !room_may_admit(context, channel, request))
        return false;
    // An instructor may have come to find out why.
    if (!absent && request->role == ROLE_PARTICIPANT && room->budgets[BUDGET_INPUTS].slowed) {
        broadcast_error(context, channel, ERROR_OVERLOADED,
                        "the room has no processor time for another user");
        return false;
    }
    if (!roster_make_space(&room->contents.users, context->most_users)) {
        broadcast_error(context, channel, ERROR_ROOM_FULL, "the room is at its limit of %u users",
                        context->most_users);
        return false;
    }
    recorder_admit(room);
    char new_secret[ROSTER_SECRET_LENGTH + 1] = "";
    member = add_user(room, absent, request, new_secret);
    if (!member) {
        broadcast_error(context, channel, ERROR_NO_MEMORY,
                        "the server has no memory for another user");
        return false;
    }
    member->room = room;
    member->joined_at = now;
    // A client need not wait for `welcome`, and its room may have taken a while to load.
    world_excuse(room->contents.world, member->id, fmax(now - request->connected_at, 0));
    welcome(room, member, channel, request, absent ? request->resume : new_secret);
    events_emit_join(room, member, absent ? JOIN_RESUMED : NULL);
    LOG(LOG_INFO, absent ? "resume" : "join", log_text("room", room->name),
        log_number("user", member->id), log_text("role", names_of_roles[member->role]),
        log_text("subject", member->subject), log_text("name", member->name));
    return true;
}

static void disconnect(room_member *member, close_reason how, double now) {
    roster_connect(member, NULL);
    if (how == CLOSE_LOST) {
        member->lost_at = now;
        world_suspend(member->room->contents.world, member->id);
        log_user("lost", member);
    } else {
        member->leaving = how == CLOSE_BY_CLIENT ? LEAVE_CLOSED : LEAVE_ERROR;
    }
}

static void submit(room_member *member, const user_input *input, double now) {
    const room_context *context = member->room->context;
    switch (world_submit(member->room->contents.world, member->id, input)) {
    case INPUT_QUEUED:
        return;
    case INPUT_OUT_OF_ORDER:
        broadcast_error(context, member->channel, ERROR_OUT_OF_ORDER,
                        "`seq` must rise from 1 with each input, and %u did not", input->seq);
        return;
    case INPUT_FLOODED:
        broadcast_error(context, member->channel, ERROR_FLOODED,
                        "more than five seconds of inputs are waiting: their `dt` adds up faster "
                        "than time passes");
        break;
    case INPUT_NO_MEMORY:
        broadcast_error(context, member->channel, ERROR_NO_MEMORY,
                        "the server has no memory for an input");
        break;
    }
    disconnect(member, CLOSE_BY_ERROR, now);
}

static void relay(room_member *member, const relay_mail *sent) {
    room *room = member->room;
    server_message message = {
        .kind = SERVER_RELAY,
        .relay = {sent->topic, {sent->data, sent->size}, sent->to, member->id}};
    room_note_sent(room, sent->to ? 1 : room->contents.users.count, sent->size);
    if (!sent->to) {
        broadcast_to_all(room, member, &message);
        return;
    }
    const room_member *receiver = roster_find(&room->contents.users, sent->to);
    if (receiver && receiver->channel)
        broadcast_to_one(room, receiver, &message);
    else
        broadcast_error(room->context, member->channel, ERROR_UNKNOWN_USER,
                        "`to` names user %u, who is not connected to this room", sent->to);
}

static void follow(room_member *member, user_id id) {
    const room_member *followed = roster_find(&member->room->contents.users, id);
    if (!id || (followed && followed->role != ROLE_SPECTATOR))
        member->follows = id;
    else
        broadcast_error(member->room->context, member->channel, ERROR_UNKNOWN_USER,
                        "`user` names %u, who has no body in this room", id);
}

void room_deliver(const mail *mail, double now) {
    room_member *member = mail->channel->member;
    room *room = member->room;
    if (!room_is_running(room, now) && refuse_while_paused(member, mail))
        return;
    if (mail->kind == MAIL_INPUT) {
        excuse_lateness(room, now);
        member->has_sent_input = true;
        if (!member->behind)
            submit(member, (const user_input *)mail->payload, now);
    } else if (mail->kind == MAIL_CAUGHT_UP) {
        member->behind &= *(const uint64_t *)mail->payload != room->first_tick;
    } else if (mail->kind == MAIL_RELAY) {
        relay(member, (const relay_mail *)mail->payload);
    } else if (mail->kind == MAIL_PING) {
        // Ticks that wait for a round count, so that a clock which is set by this is not behind.
        unsigned due = room->paused ? 0 : room->context->ticks_due;
        proto_pong pong = {{mail->payload, mail->size}, world_tick(room->contents.world) + due};
        broadcast_to_one(room, member, &(server_message){.kind = SERVER_PONG, .pong = pong});
    } else if (mail->kind == MAIL_COMMAND) {
        commands_answer(member, (const command_mail *)mail->payload);
    } else if (mail->kind == MAIL_FOLLOW) {
        follow(member, *(const user_id *)mail->payload);
    } else if (mail->kind == MAIL_ERROR) {
        batcher_copy(room->context->to_io, member->channel->io_thread, MAIL_ERROR, member->channel,
                     mail->payload, mail->size);
    } else if (mail->kind == MAIL_CLOSE) {
        disconnect(member, *(const close_reason *)mail->payload, now);
    }
}

// ---- The tick

// Users leave the world before a step and the roster after it, so that everyone hears what they
// let go of before hearing that they are gone. Returns how many are connected.
static size_t step(room *room, double now) {
    size_t connected = 0;
    for (room_member *member = room->contents.users.first; member; member = member->next) {
        connected += member->channel != NULL;
        if (!member->leaving && !roster_is_staying(member, now))
            member->leaving = LEAVE_LOST;
        if (member->leaving)
            world_leave(room->contents.world, member->id);
    }
    room_budget_step(room, now > room->stepped ? now - room->stepped : 0);
    room->stepped = now;
    events_emit_world(room, NULL);

    for (room_member *member; (member = roster_take_leaver(&room->contents.users)); free(member))
        events_emit_leave(room, member, NULL);
    return connected;
}

static void count_users(const room *room, size_t connected, double now) {
    round_totals *round = &room->context->round;
    round->connected += connected;
    round->lost += room->contents.users.count - connected;
    round->squared_sizes += connected * connected;
    for (const room_member *member = room->contents.users.first; member; member = member->next) {
        if (!member->channel || member->role == ROLE_SPECTATOR)
            continue;
        double age = now - member->joined_at;
        if (!member->has_sent_input && age < LOADING_SECONDS)
            round->growth += LOADING_GROWTH;
        else if (age < SETTLING_SECONDS)
            round->growth += fmin((SETTLING_SECONDS - age) / REACHING_SECONDS, 1);
    }
}

// Under overload a room keeps its states if it is under half as large as the average user's, unless
// such rooms are much of the load.
static unsigned shed_for(const room *room, size_t connected) {
    room_context *context = room->context;
    const round_totals *last = &context->last_round;
    if (2 * connected * last->connected >= last->squared_sizes)
        return context->shed;
    context->round.in_small_rooms += connected;
    return 4 * last->in_small_rooms > last->connected ? context->shed : 0;
}

bool room_tick(room *room, double now) {
    if (!room_is_running(room, now)) {
        room_stand_still(room);
        return true;
    }
    excuse_lateness(room, now);
    room_context *context = room->context;
    double elapsed = now - room->stepped;
    room_budget_begin(room, elapsed);
    for (unsigned left = context->ticks_due; left > 1; left--) {
        world_leave_inputs(room->contents.world, left - 1);
        step(room, room->stepped + (now - room->stepped) / left);
        commands_run(room);
        recorder_tick(room);
    }
    world_leave_inputs(room->contents.world, 0);
    size_t connected = step(room, now);
    room_budget_end(room, elapsed);
    commands_run(room);
    room->shed = shed_for(room, connected);
    broadcast_states(room, connected, now);
    bool awaits_file = recorder_tick(room);

    count_users(room, connected, now);
    welcome_expire(room);
    world_contacts contacts = world_take_contacts(room->contents.world);
    counters_add(context->counters, COUNTER_CONTACTS_KEPT, contacts.kept);
    counters_add(context->counters, COUNTER_CONTACTS_TESTED, contacts.tested);
    return room->contents.users.count > 0 || !world_at_rest(room->contents.world) || awaits_file;
}
