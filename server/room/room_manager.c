#include "server/room/room_manager.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/room/broadcast.h"
#include "server/room/changeover/changeover.h"
#include "server/room/restoring.h"
#include "server/room/scheduling/room_budget.h"

// With the storage's own delay, this keeps what is stored well within a second of the room.
#define SAVE_SECONDS 0.25
#define MOST_SAVE_SECONDS 0.7 // However much time that takes.

// Of ticks, beside which waking the I/O threads once more costs little.
#define FLUSH_SECONDS 0.004

// Of the time, for the rooms that save quickly, and as much again for those that take longer than
// this and for those that go to sleep.
#define SAVING_SHARE 0.12
#define SLOW_SAVE 0.0005

// Requests may have this much of the time that is spare, and always this much of a core.
#define REQUESTS_SHARE 0.4
#define LEAST_REQUESTS_SHARE 0.1

#define ANSWERS_SHARE 0.15 // Of a core, for the API's answers about one room.

// A round that takes so many times the interval between states, or a thirtieth of a second if that
// is more, shows a thread with no time left.
#define LATE_ROUND 1.5

// Seconds between two ticks, so that a thread whose ticks take all of its time still answers.
#define LEAST_SERVING 0.002

// From its connection, a newcomer waits at most this long to be let in.
#define LONGEST_HOLD 7.0

// ---- Joins and calls, which are the mail that may open a room

static room_call *call_in(const mail *mail) {
    return *(room_call *const *)mail->payload;
}

static void finish_call(room_table *table, room_call *call) {
    batcher_flush(table->context.to_io); // Clients hear of a change no later than its caller.
    completion_signal(&call->done);
}

// Returns false if it is to be run again.
static bool run_call(room_table *table, room_entry *entry, room_call *call, double now) {
    call->again = false;
    call->run(table, entry, call, now);
    if (call->again)
        return false;
    finish_call(table, call);
    return true;
}

static void refuse(room_table *table, const mail *mail, const plain_fault *fault) {
    if (mail->kind == MAIL_JOIN) {
        broadcast_error(&table->context, mail->channel, fault->code, "%s", fault->message);
        return;
    }
    *call_in(mail)->fault = *fault;
    finish_call(table, call_in(mail));
}

// If not, it tells the client why.
static bool may_create(room_table *table, channel *channel, const join_mail *request) {
    if (!room_may_admit(&table->context, channel, request))
        return false;
    if (catalog_name(table->scenes, request->scene))
        return true;
    broadcast_error(&table->context, channel, ERROR_UNKNOWN_SCENE,
                    "this server has no scene named \"%s\"", request->scene);
    return false;
}

// A room keeps its scene, so a newcomer who asked for another is told that they have not got it.
static void check_scene(room_table *table, const room *room, channel *channel,
                        const join_mail *request) {
    if (*request->resume || !*request->scene || strcmp(request->scene, room_scene(room)) == 0)
        return;
    if (catalog_name(table->scenes, request->scene))
        broadcast_error(&table->context, channel, ERROR_OTHER_SCENE,
                        "this room shows the scene \"%s\", not \"%s\"", room_scene(room),
                        request->scene);
    else
        broadcast_error(&table->context, channel, ERROR_OTHER_SCENE,
                        "this room shows the scene \"%s\", and the server has none named \"%s\"",
                        room_scene(room), request->scene);
}

static const join_mail *join_in(const mail *mail) {
    return (const join_mail *)mail->payload;
}

// Whether a newcomer with this request can be neither let in nor refused yet.
static bool must_hold(const room_context *context, const mail *mail, double now) {
    const request_sender *sender = mail->channel->parked;
    return admission_judge(context->admission) == ADMISSION_WAIT && !context->shed &&
           !context->draining && !(sender && sender->closed) &&
           now - join_in(mail)->connected_at < LONGEST_HOLD;
}

// Returns false if the join has to wait for admission.
static bool join(room_table *table, room_entry *entry, const mail *mail, double now) {
    const join_mail *request = join_in(mail);
    bool holds = must_hold(&table->context, mail, now);
    bool is_new = !entry->opened.refusal && !room_entry_exists(entry);
    if (is_new && (holds || !may_create(table, mail->channel, request)))
        return !holds;
    plain_fault fault;
    room *room = room_table_wake(table, entry, request->scene, now, &fault);
    if (!room) {
        refuse(table, mail, &fault);
        return true;
    }
    if (holds && !room_would_resume(room, request, now))
        return false;
    if (room_join(room, mail->channel, request, now))
        check_scene(table, room, mail->channel, request);
    return true;
}

// ---- One mail, when its turn has come

static bool opens_room(const mail *mail) {
    return mail->kind == MAIL_JOIN || (mail->kind == MAIL_CALL && call_in(mail)->opens);
}

static delivery open_and_deliver(room_table *table, const char *name, const mail *mail,
                                 double now) {
    const room_context *context = &table->context;
    // A newcomer who is held or refused costs the storage nothing.
    if (mail->kind == MAIL_JOIN && !*join_in(mail)->resume) {
        if (must_hold(context, mail, now))
            return AWAITS_ADMISSION;
        if (!room_may_admit(context, mail->channel, join_in(mail)))
            return DELIVERED;
    }
    room_entry *entry = room_table_find(table, name);
    plain_fault fault;
    if (!entry && !(entry = room_table_open(table, name, &fault))) {
        refuse(table, mail, &fault);
        return DELIVERED;
    }
    if (restoring_delays(table, entry, now))
        return AWAITS_OPENING;
    if (mail->kind == MAIL_JOIN)
        return join(table, entry, mail, now) ? DELIVERED : AWAITS_ADMISSION;
    return run_call(table, entry, call_in(mail), now) ? DELIVERED : AWAITS_OPENING;
}

static void deliver_to_user(room_table *table, const mail *mail, double now) {
    channel *channel = mail->channel;
    if (channel->member)
        room_deliver(mail, now);
    if (mail->kind == MAIL_CLOSE)
        batcher_add(table->context.to_io, channel->io_thread, MAIL_RELEASE, channel, 0);
}

static delivery deliver_if_awake(room_table *table, const char *name, const mail *mail,
                                 double now) {
    room_entry *entry = room_table_find(table, name);
    entry = entry && entry->room ? entry : NULL;
    if (entry && restoring_delays(table, entry, now))
        return AWAITS_OPENING;
    if (mail->kind == MAIL_CALL) {
        run_call(table, entry, call_in(mail), now);
    } else if (entry) {
        entry->room->changeover_waits = false;
        if (room_is_running(entry->room, now))
            changeover_follow(entry->room, now);
    }
    return DELIVERED;
}

// Charges the room for the time, and adds that to `*seconds`.
static delivery deliver(room_table *table, const char *name, const mail *mail, double now,
                        double *seconds) {
    room_context *context = &table->context;
    double started = work_clock_read(&context->clock);
    context->io_seconds = 0;
    delivery result = DELIVERED;
    if (opens_room(mail))
        result = open_and_deliver(table, name, mail, now);
    else if (mail->channel)
        deliver_to_user(table, mail, now);
    else
        result = deliver_if_awake(table, name, mail, now);
    double taken = work_clock_read(&context->clock) - started;
    admission_discount(context->admission, taken);
    taken += context->clock.read ? context->io_seconds : 0;
    requests_charge(&table->requests, name, taken, now);
    *seconds += taken;
    return result;
}

// ---- Requests that wait

static bool has_time(room_table *table, double now) {
    const thread_load *load = &table->context.load;
    double share = fmax(REQUESTS_SHARE * load->spare, LEAST_REQUESTS_SHARE * load->core);
    return requests_have_time(&table->requests, share, now);
}

// What may take long waits out its room's pause. Joining a room that is awake does not.
static bool is_paused(room_table *table, const char *name, const mail *mail, double now) {
    if (table->context.draining || !requests_are_paused(&table->requests, name, now))
        return false;
    if (mail->kind != MAIL_JOIN)
        return mail->kind == MAIL_COMMAND || mail->kind == MAIL_CALL;
    const room_entry *entry = room_table_find(table, name);
    return !entry || !entry->room;
}

typedef struct {
    room_table *table;
    double now;
} moment;

static bool is_ready(const request_queue *queue, const request_sender *sender, void *context) {
    const moment *at = context;
    const mail *mail = requests_peek(sender);
    // A call that opens no room need not wait for the storage.
    bool may_pass = mail->kind == MAIL_CALL && !opens_room(mail) && sender->last_try == DELIVERED;
    return (!queue->opening || may_pass) &&
           !(sender->last_try == AWAITS_ADMISSION &&
             must_hold(&at->table->context, mail, at->now)) &&
           !is_paused(at->table, queue->room, mail, at->now);
}

// A room that is not awake stays open only for its requests.
static void pop(room_table *table, request_queue *queue, request_sender *sender, bool all) {
    char name[sizeof queue->room];
    memcpy(name, queue->room, sizeof name);
    if (!requests_pop(&table->requests, queue, sender, all) && table->count > table->awake)
        room_table_close(table, room_table_find(table, name));
}

void room_manager_serve(room_table *table, double now, double seconds) {
    request_queue *queue;
    request_sender *sender;
    for (double taken = 0;
         taken <= fmax(seconds, LEAST_SERVING) && has_time(table, now) &&
         (sender = requests_next(&table->requests, is_ready, &(moment){table, now}, &queue));) {
        double before = taken;
        delivery result = deliver(table, queue->room, requests_peek(sender), now, &taken);
        queue->served += taken - before;
        queue->opening |= result == AWAITS_OPENING;
        sender->last_try = result;
        if (result == DELIVERED)
            pop(table, queue, sender, false);
    }
}

// A request runs at once unless something is in its way.
static void request(room_table *table, const char *room, const mail *mail, double now) {
    char name[PROTO_MAX_ROOM_NAME + 1]; // The request may be the end of what `room` points into.
    snprintf(name, sizeof name, "%s", room);
    if (requests_find(&table->requests, name) || !has_time(table, now) ||
        is_paused(table, name, mail, now)) {
        requests_add(&table->requests, name, mail);
        return;
    }
    bool opens = opens_room(mail); // A call is gone once it has been answered.
    delivery result = deliver(table, name, mail, now, &(double){0});
    if (result != DELIVERED)
        requests_add(&table->requests, name, mail)->opening = result == AWAITS_OPENING;
    else if (table->count > table->awake && opens)
        room_table_close(table, room_table_find(table, name));
}

// In a cluster, a client that gives up having said only `hello` is forgotten: it may have resumed
// elsewhere since, and the room is not to be taken from there. Returns whether it was.
static bool forget_join(room_table *table, const mail *close) {
    request_sender *sender = close->channel->parked;
    storage *storage = table->context.storage;
    const mail *first = requests_peek(sender);
    if (!storage->shared || first->kind != MAIL_JOIN || mailbox_next(&sender->mail, first))
        return false;
    request_queue *queue = requests_find(&table->requests, join_in(first)->room);
    const room_entry *entry = room_table_find(table, queue->room);
    if (entry && entry->room && entry->opening) // Its queue is what keeps commands from it.
        return false;
    if (entry && entry->opening && queue->first == queue->last)
        storage->cancel_open(storage, queue->room);
    pop(table, queue, sender, true);
    return true;
}

// A client need not wait for `welcome`, so all that it sends waits with its `hello`. Later its
// inputs pass its other mail, unless one of them is to tell that they are of the room's new scene.
static bool waits_behind(room_table *table, const mail *mail) {
    const channel *channel = mail->channel;
    if (!channel->parked || (mail->kind == MAIL_CLOSE && forget_join(table, mail)))
        return false;
    return mail->kind != MAIL_INPUT || !channel->member || channel->member->behind ||
           channel->parked->inputs > 0;
}

static void finish_opening(room_table *table, const opened_room *opened) {
    room_entry *entry = room_table_find(table, opened->room);
    *entry = (room_entry){.opened = *opened};
    request_queue *queue = requests_find(&table->requests, opened->room);
    if (queue)
        queue->opening = false;
    else
        room_table_close(table, entry);
}

void room_manager_deliver(room_table *table, const mail *mail, double now) {
    channel *channel = mail->channel;
    if (mail->kind == MAIL_OPENED) {
        finish_opening(table, (const opened_room *)mail->payload);
    } else if (mail->kind == MAIL_RESTORED) {
        restoring_finish(table, now);
    } else if (mail->kind == MAIL_CHARGE) {
        const charge_mail *charge = (const charge_mail *)mail->payload;
        requests_pause(&table->requests, charge->room, charge->seconds / ANSWERS_SHARE, now);
    } else if (mail->kind == MAIL_JOIN) {
        request(table, join_in(mail)->room, mail, now);
    } else if (mail->kind == MAIL_CALL) {
        request(table, call_in(mail)->room, mail, now);
    } else if (waits_behind(table, mail)) {
        if (!requests_add_behind(mail))
            broadcast_error(&table->context, channel, ERROR_FLOODED,
                            "more than %zu bytes are waiting for the room to load, or to have time "
                            "for them",
                            requests_most_waiting(channel));
    } else if (channel->member && (mail->kind == MAIL_COMMAND || mail->kind == MAIL_RELAY)) {
        request(table, channel->member->room->name, mail, now);
    } else {
        deliver_to_user(table, mail, now);
    }
}

// ---- The tick

static bool must_move(const room_context *context, const lease *lease) {
    return lease->wanted || lease->lost || (context->draining && context->storage->shared);
}

// Goes round the rooms from where it last stopped, in ticks that stand for `span` seconds.
static void save_rooms(room_table *table, bool slow, double span, double now) {
    room_context *context = &table->context;
    size_t *next = &table->next_to_save[slow];
    double seconds = SAVING_SHARE * span;
    double least = (double)table->awake * span / MOST_SAVE_SECONDS;
    for (size_t seen = 0; seen < table->awake && (seconds > 0 || (double)seen < least); seen++) {
        *next %= table->awake;
        room_entry *entry = &table->rooms[(*next)++];
        if (entry->saves_slowly != slow || now - entry->saved_at < SAVE_SECONDS ||
            !lease_holds(entry->opened.lease, now))
            continue;
        double started = work_clock_read(&context->clock);
        room_table_save(table, entry, now);
        double taken = work_clock_read(&context->clock) - started;
        entry->saves_slowly = taken > SLOW_SAVE;
        seconds -= taken;
    }
}

// The states of the first rooms do not wait for the ticks of the last.
static void flush_if_late(room_context *context, double *flushed) {
    double time = work_clock_read(&context->clock);
    if (time - *flushed < FLUSH_SECONDS)
        return;
    batcher_flush(context->to_io);
    *flushed = time;
}

// Rooms that have emptied go to sleep for so many seconds at most, and the rest in later rounds.
static void tick_rooms(room_table *table, double seconds, double now) {
    room_context *context = &table->context;
    double flushed = work_clock_read(&context->clock);
    for (size_t i = table->awake; i-- > 0;) {
        flush_if_late(context, &flushed);
        room_entry *entry = &table->rooms[i];
        room *room = entry->room;
        if (!room->changeover_waits && changeover_is_due(room, now) && room_is_running(room, now)) {
            room->changeover_waits = true;
            request(table, room->name, &(mail){.kind = MAIL_CHANGEOVER}, now);
        }
        if (entry->opening) {
            room_stand_still(room);
            continue;
        }
        bool may_sleep =
            !room_tick(room, now) && seconds > 0 && !requests_find(&table->requests, room->name);
        if (!may_sleep && !must_move(context, entry->opened.lease))
            continue;
        double started = work_clock_read(&context->clock);
        room_table_close(table, room_table_sleep(table, entry, now));
        seconds -= work_clock_read(&context->clock) - started;
    }
}

void room_manager_tick(room_table *table, double now) {
    room_context *context = &table->context;
    double started = work_clock_read(&context->clock);
    restoring_tick(table, now);
    context->last_round = context->round;
    context->round = (round_totals){.longest_interval = LATE_ROUND / fmin(context->send_rate, 30)};
    room_budget_begin_round(context, table->awake);
    double span = fmax(context->ticks_due, 1) / context->tick_rate;
    tick_rooms(table, SAVING_SHARE * span, now);
    for (int slow = 0; slow < 2 && context->storage->durable; slow++)
        save_rooms(table, slow, span, now);

    const round_totals *round = &context->round;
    context->seconds_besides_inputs =
        work_clock_read(&context->clock) - started - round->input_seconds;
    if (context->admission)
        admission_count(context->admission, round, now);
    if (context->draining) // Users hear that their room has moved before the server sees none left.
        batcher_flush(context->to_io);
    counters_set(context->counters, COUNTER_USERS, round->connected);
    counters_set(context->counters, COUNTER_LOST_USERS, round->lost);
    counters_set(context->counters, COUNTER_ROOMS, table->awake);
    counters_set(context->counters, COUNTER_PAUSED_ROOMS, round->paused_rooms);
}

void room_manager_close(room_table *table, double now) {
    while (table->awake)
        room_table_close(table, room_table_sleep(table, table->rooms, now));
    buffer_free(&table->context.scratch);
}
