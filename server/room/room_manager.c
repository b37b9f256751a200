#include "server/room/room_manager.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/broadcast.h"
#include "server/room/changeover/changeover.h"

// With the storage's own delay, this keeps what is stored well within a second of the room.
#define SAVE_SECONDS 0.25

// So that replacing the scene of hundreds of rooms holds up no other.
enum { CHANGEOVERS_A_TICK = 4 };

// ---- Joins and calls, which are the mail that may open a room

static room_call *call_in(const mail *mail) {
    return *(room_call *const *)mail->payload;
}

static void finish_call(room_table *table, room_call *call) {
    batcher_flush(table->context.to_io); // Clients hear of a change no later than its caller.
    completion_signal(&call->done);
}

static void run_call(room_table *table, room_entry *entry, room_call *call, double now) {
    call->run(table, entry, call, now);
    finish_call(table, call);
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

static void deliver_to_entry(room_table *table, room_entry *entry, const mail *mail, double now) {
    if (mail->kind == MAIL_CALL) {
        run_call(table, entry, call_in(mail), now);
        return;
    }
    const join_mail *request = (const join_mail *)mail->payload;
    bool is_new = !entry->opened.refusal && !room_entry_exists(entry);
    if (is_new && !may_create(table, mail->channel, request))
        return;
    plain_fault fault;
    room *room = room_table_wake(table, entry, request->scene, now, &fault);
    if (!room) {
        refuse(table, mail, &fault);
        return;
    }
    if (room_join(room, mail->channel, request, now))
        check_scene(table, room, mail->channel, request);
}

// ---- Mail that waits for a room to open

// A client need not wait for `welcome`, so all that it sends waits with its `hello`.
static void park(room_table *table, const mail *mail) {
    channel *channel = mail->channel;
    bool fitted = channel->parked_bytes <= LIMIT_PARKED_BYTES;
    channel->parked_bytes += sizeof *mail + mail->size;
    if (fitted || mail->kind == MAIL_CLOSE)
        mailbox_keep(channel->parked, mail);
    if (fitted && channel->parked_bytes > LIMIT_PARKED_BYTES)
        broadcast_error(&table->context, channel, ERROR_FLOODED,
                        "more than %d bytes are waiting for the room to load", LIMIT_PARKED_BYTES);
}

// In a cluster, a client that gives up having said only `hello` is forgotten: it may have resumed
// elsewhere since, and the room is not to be taken from there. Returns whether it was.
static bool unpark(room_table *table, const mail *mail) {
    channel *channel = mail->channel;
    storage *storage = table->context.storage;
    if (!storage->shared || mail->kind != MAIL_CLOSE ||
        channel->parked_bytes > sizeof *mail + sizeof(join_mail))
        return false;
    byte_buffer others = {0};
    for (const struct mail *kept = NULL; (kept = mailbox_next(channel->parked, kept));)
        if (kept->channel != channel)
            mailbox_keep(&others, kept);
    buffer_free(channel->parked);
    *channel->parked = others;
    for (size_t i = table->awake; !others.size && i < table->count; i++)
        if (table->rooms[i].parked == channel->parked)
            storage->cancel_open(storage, table->rooms[i].opened.room);
    channel->parked = NULL;
    return true;
}

static void finish_opening(room_table *table, const opened_room *opened, double now) {
    room_entry *entry = room_table_find(table, opened->room);
    byte_buffer *parked = entry->parked;
    *entry = (room_entry){.opened = *opened};
    for (const mail *mail = NULL; (mail = mailbox_next(parked, mail));) {
        if (mail->channel)
            mail->channel->parked = NULL;
        if (!mail->channel || mail->kind == MAIL_JOIN) // Only a call has no channel.
            deliver_to_entry(table, room_table_find(table, opened->room), mail, now);
        else
            room_manager_deliver(table, mail, now);
    }
    buffer_free(parked);
    free(parked);
    room_table_close(table, room_table_find(table, opened->room));
}

// ---- All mail

static void deliver_by_name(room_table *table, const char *name, bool opens, const mail *mail,
                            double now) {
    room_entry *entry = room_table_find(table, name);
    plain_fault fault;
    if (entry && entry->room) {
        size_t awake = table->awake;
        deliver_to_entry(table, entry, mail, now);
        if (table->awake < awake) // It has been deleted.
            room_table_close(table, &table->rooms[table->awake]);
    } else if (!opens) {
        run_call(table, NULL, call_in(mail), now);
    } else if (entry = entry ? entry : room_table_open(table, name, &fault), !entry) {
        refuse(table, mail, &fault);
    } else if (mail->channel) {
        mail->channel->parked = entry->parked;
        park(table, mail);
    } else {
        mailbox_keep(entry->parked, mail);
    }
}

void room_manager_deliver(room_table *table, const mail *mail, double now) {
    channel *channel = mail->channel;
    if (mail->kind == MAIL_OPENED) {
        finish_opening(table, (const opened_room *)mail->payload, now);
    } else if (mail->kind == MAIL_JOIN) {
        deliver_by_name(table, ((const join_mail *)mail->payload)->room, true, mail, now);
    } else if (mail->kind == MAIL_CALL) {
        deliver_by_name(table, call_in(mail)->room, call_in(mail)->opens, mail, now);
    } else if (channel->parked && !unpark(table, mail)) {
        park(table, mail);
    } else {
        if (channel->member)
            room_deliver(mail, now);
        if (mail->kind == MAIL_CLOSE)
            batcher_add(table->context.to_io, channel->io_thread, MAIL_RELEASE, channel, 0);
    }
}

// ---- The tick

static bool must_move(const room_context *context, const lease *lease) {
    return lease->wanted || lease->lost || (context->draining && context->storage->shared);
}

void room_manager_tick(room_table *table, double now) {
    room_context *context = &table->context;
    context->connected = context->lost = context->paused = 0;
    size_t changeovers = 0;
    for (size_t i = table->awake; i-- > 0;) {
        room_entry *entry = &table->rooms[i];
        if (changeovers < CHANGEOVERS_A_TICK && room_is_running(entry->room, now))
            changeovers += changeover_follow(entry->room, now);
        if (!room_tick(entry->room, now) || must_move(context, entry->opened.lease))
            room_table_close(table, room_table_sleep(table, entry, now));
        else if (now - entry->saved_at >= SAVE_SECONDS && lease_holds(entry->opened.lease, now))
            room_table_save(table, entry, now);
    }
    counters_set(context->counters, COUNTER_USERS, context->connected);
    counters_set(context->counters, COUNTER_LOST_USERS, context->lost);
    counters_set(context->counters, COUNTER_ROOMS, table->awake);
    counters_set(context->counters, COUNTER_PAUSED_ROOMS, context->paused);
}

void room_manager_close(room_table *table, double now) {
    while (table->awake)
        room_table_close(table, room_table_sleep(table, table->rooms, now));
    buffer_free(&table->context.scratch);
}
