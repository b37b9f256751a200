#include "server/room/room_manager.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/room_lease.h"
#include "server/runtime/memory.h"

// With the store's own delay, this keeps the store well within a second of the room.
#define SAVE_SECONDS 0.25

static bool is_running(room *room, double now, plain_fault *fault) {
    return room_lease_holds(room, now) || fault_set(fault, ERROR_UNAVAILABLE, ROOM_LEASE_PAUSED);
}

// ---- Joining

static void refuse(room_manager *manager, channel *channel, const plain_fault *fault) {
    batcher_error(manager->context.to_io, channel, fault->code, "%s", fault->message);
}

// If not, it tells the client why.
static bool may_create(room_manager *manager, channel *channel, const join_mail *request) {
    if (!room_may_admit(&manager->context, channel, request))
        return false;
    if (catalog_find(manager->scenes, request->scene))
        return true;
    batcher_error(manager->context.to_io, channel, ERROR_UNKNOWN_SCENE,
                  "this server has no scene named \"%s\"", request->scene);
    return false;
}

static void enter(room_manager *manager, room_entry *entry, channel *channel,
                  const join_mail *request, double now) {
    if (!room_table_has_room(entry) && !may_create(manager, channel, request))
        return;
    plain_fault fault;
    room *room = room_table_wake(manager, entry, request->scene, now, &fault);
    if (room && is_running(room, now, &fault))
        room_join(room, channel, request, now);
    else
        refuse(manager, channel, &fault);
}

// A client need not wait for `welcome`, so all that it sends waits with its `hello`.
static void park(room_manager *manager, const mail *mail) {
    channel *channel = mail->channel;
    bool fitted = channel->parked_bytes <= LIMIT_PARKED_BYTES;
    channel->parked_bytes += sizeof *mail + mail->size;
    if (fitted || mail->kind == MAIL_CLOSE)
        mailbox_keep(channel->parked, mail);
    if (fitted && channel->parked_bytes > LIMIT_PARKED_BYTES)
        batcher_error(manager->context.to_io, channel, ERROR_FLOODED,
                      "more than %d bytes are waiting for the room to load", LIMIT_PARKED_BYTES);
}

// A client that gives up on a lease, having said only `hello`, is forgotten: it may have resumed
// elsewhere since. Returns whether it was.
static bool unpark(room_manager *manager, const mail *mail) {
    channel *channel = mail->channel;
    if (!manager->to_warden || mail->kind != MAIL_CLOSE ||
        channel->parked_bytes > sizeof *mail + sizeof(join_mail))
        return false;
    byte_buffer others = {0};
    for (const struct mail *kept = NULL; (kept = mailbox_next(channel->parked, kept));)
        if (kept->channel != channel)
            mailbox_keep(&others, kept);
    buffer_free(channel->parked);
    *channel->parked = others;
    if (!others.size)
        room_table_withdraw(manager, channel->parked);
    channel->parked = NULL;
    return true;
}

static void join(room_manager *manager, const mail *mail, double now) {
    const join_mail *request = (const join_mail *)mail->payload;
    room_entry *entry = room_table_find(manager, request->room);
    // Before any room gives way to it.
    if (!entry && !room_table_are_stored(manager) && !may_create(manager, mail->channel, request))
        return;
    plain_fault fault;
    entry = entry ? entry : room_table_add(manager, request->room, &fault);
    if (!entry) {
        refuse(manager, mail->channel, &fault);
    } else if (entry->parked) {
        mail->channel->parked = entry->parked;
        park(manager, mail);
    } else {
        enter(manager, entry, mail->channel, request, now);
        room_table_tidy(manager, room_table_find(manager, request->room));
    }
}

// ---- API requests. One whose room is not here goes on without it, and the API worker sees to the
// rest.

static void list_rooms(const room_manager *manager, room_list *page) {
    for (const room_entry *entry = manager->rooms; entry < manager->rooms + manager->count;
         entry++) {
        if (entry->room)
            room_list_offer(page, entry->name,
                            (listed_room){.scene = room_scene(entry->room),
                                          .users = room_user_count(entry->room),
                                          .awake = true,
                                          .recording = room_recording(entry->room)});
        else if (entry->record.size)
            room_list_offer(page, entry->name,
                            (listed_room){.scene = entry->scene,
                                          .recording = saved_room_recording(&entry->record)});
    }
}

static bool may_create_for(const room_manager *manager, api_request *request) {
    if (request->kind != API_REQUEST_CREATE)
        return false;
    if (manager->context.draining)
        return fault_set(&request->fault, ERROR_SHUTDOWN, "the server is about to stop");
    return !manager->context.shed || fault_set(&request->fault, ERROR_OVERLOADED,
                                               "the server has no processor time for another room");
}

// A room that is asleep is not read, so this works whatever has become of its record.
static void delete_room(room_manager *manager, room_entry *entry, api_request *request,
                        double now) {
    if (entry->room && !is_running(entry->room, now, &request->fault))
        return;
    request->found |= room_table_has_room(entry);
    if (entry->room)
        room_attend(entry->room, request);
    if (request->found)
        room_table_delete(manager, entry, now);
}

static void change_room(room_manager *manager, room_entry *entry, api_request *request,
                        double now) {
    request->sqlite_store_asked = true;
    if (request->kind == API_REQUEST_DELETE) {
        delete_room(manager, entry, request, now);
        return;
    }
    request->created = !room_table_has_room(entry);
    if (request->created && !may_create_for(manager, request))
        return;
    room *room = room_table_wake(manager, entry, request->scene, now, &request->fault);
    if (room && is_running(room, now, &request->fault))
        room_attend(room, request);
}

// What is answered from Redis goes by way of the Redis thread, so that it follows this node's own
// writes.
static void pass_on(room_manager *manager, api_request *request, double now) {
    bool reads_redis =
        manager->to_warden && !request->fault.code &&
        (!request->found || api_request_reads_log(request) || request->kind == API_REQUEST_DELETE);
    if (reads_redis && request->found && api_request_reads_log(request))
        room_table_save(manager, room_table_find(manager, request->room), now);
    api_request_send(reads_redis ? manager->to_warden : manager->context.to_clerk, 0, request);
}

static void attend(room_manager *manager, const mail *mail, double now) {
    api_request *request = api_request_in(mail);
    room_entry *entry = room_table_find(manager, request->room);
    if (request->kind == API_REQUEST_ROOMS) {
        list_rooms(manager, &request->page);
    } else if (api_request_loads_room(request)) {
        if (!entry && (room_table_are_stored(manager) || may_create_for(manager, request)))
            entry = room_table_add(manager, request->room, &request->fault);
        if (entry && entry->parked) {
            mailbox_keep(entry->parked, mail);
            return;
        }
        if (entry)
            change_room(manager, entry, request, now);
        room_table_tidy(manager, room_table_find(manager, request->room));
    } else if (entry && entry->room) {
        if (is_running(entry->room, now, &request->fault))
            room_attend(entry->room, request);
    } else if (room_table_has_room(entry)) {
        api_request_find_record(request, &entry->record);
    }
    pass_on(manager, request, now);
}

// ---- Mail

static void finish_loading(room_manager *manager, const loaded_mail *loaded, double now) {
    room_entry *entry = room_table_find(manager, loaded->room);
    byte_buffer *parked = entry->parked;
    entry->parked = NULL;
    entry->held = loaded->held;
    entry->silent_owners = loaded->silent_owners;
    if (loaded->size)
        memcpy(memory_extend(&entry->record, loaded->size), loaded->record, loaded->size);
    plain_fault fault;
    room_table_explain(loaded->refusal, &fault);
    for (const mail *mail = NULL; (mail = mailbox_next(parked, mail));) {
        channel *channel = mail->channel;
        channel->parked = NULL;
        if (mail->kind == MAIL_ERRAND) {
            api_request *request = api_request_in(mail);
            request->found = request->kind == API_REQUEST_DELETE && fault.code == ERROR_STORAGE;
            if (fault.code && !request->found)
                request->fault = fault;
            else
                change_room(manager, room_table_find(manager, loaded->room), request, now);
            pass_on(manager, request, now);
        } else if (mail->kind != MAIL_JOIN) {
            room_manager_deliver(manager, mail, now);
        } else if (fault.code) {
            refuse(manager, channel, &fault);
        } else {
            enter(manager, room_table_find(manager, loaded->room), channel,
                  (const join_mail *)mail->payload, now);
        }
    }
    buffer_free(parked);
    free(parked);
    room_table_tidy(manager, room_table_find(manager, loaded->room));
}

void room_manager_deliver(room_manager *manager, const mail *mail, double now) {
    channel *channel = mail->channel;
    if (mail->kind == MAIL_LOADED) {
        finish_loading(manager, (const loaded_mail *)mail->payload, now);
    } else if (mail->kind == MAIL_JOIN) {
        join(manager, mail, now);
    } else if (mail->kind == MAIL_ERRAND) {
        attend(manager, mail, now);
    } else if (channel->parked && !unpark(manager, mail)) {
        park(manager, mail);
    } else {
        if (channel->member)
            room_deliver(mail, now);
        if (mail->kind == MAIL_CLOSE)
            batcher_add(manager->context.to_io, channel->io_thread, MAIL_RELEASE, channel, 0);
    }
}

// ---- The tick

static bool must_move(const room_manager *manager, const lease *held) {
    return held && (held->wanted || held->lost || manager->context.draining);
}

void room_manager_tick(room_manager *manager, double now) {
    room_context *context = &manager->context;
    context->connected = context->lost = context->paused = 0;
    for (size_t i = manager->awake; i-- > 0;) {
        room_entry *entry = &manager->rooms[i];
        if (!room_tick(entry->room, now) || must_move(manager, entry->held))
            room_table_put_away(manager, entry, now);
        else if (room_table_are_stored(manager) && now - entry->saved_at >= SAVE_SECONDS &&
                 lease_holds(entry->held, now))
            room_table_save(manager, entry, now);
    }
    counters_set(context->own, COUNTER_USERS, context->connected);
    counters_set(context->own, COUNTER_LOST_USERS, context->lost);
    counters_set(context->own, COUNTER_ROOMS, manager->awake);
    counters_set(context->own, COUNTER_PAUSED_ROOMS, context->paused);
}

void room_manager_close(room_manager *manager, double now) {
    while (manager->awake)
        room_table_put_away(manager, manager->rooms, now);
    room_table_free(manager);
    buffer_free(&manager->context.scratch);
}
