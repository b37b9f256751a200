#include "server/room/room_manager.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/room_lease.h"
#include "server/runtime/memory.h"

// With the store's own delay, this keeps the store well within a second of the room.
#define SAVE_SECONDS 0.25

static bool is_running(room *place, double now, plain_fault *fault) {
    return tenure_holds(place, now) || fault_set(fault, ERROR_UNAVAILABLE, TENURE_PAUSED);
}

// ---- Joining

static void refuse(lobby *rooms, channel *link, const plain_fault *fault) {
    courier_error(rooms->context.to_io, link, fault->code, "%s", fault->message);
}

// If not, it tells the client why.
static bool may_create(lobby *rooms, channel *link, const join_mail *request) {
    if (!room_may_admit(&rooms->context, link, request))
        return false;
    if (catalog_find(rooms->scenes, request->scene))
        return true;
    courier_error(rooms->context.to_io, link, ERROR_UNKNOWN_SCENE,
                  "this server has no scene named \"%s\"", request->scene);
    return false;
}

static void enter(lobby *rooms, lobby_entry *entry, channel *link, const join_mail *request,
                  double now) {
    if (!entries_has_room(entry) && !may_create(rooms, link, request))
        return;
    plain_fault fault;
    room *place = entries_wake(rooms, entry, request->scene, now, &fault);
    if (place && is_running(place, now, &fault))
        room_join(place, link, request, now);
    else
        refuse(rooms, link, &fault);
}

// A client need not wait for `welcome`, so all that it sends waits with its `hello`.
static void park(lobby *rooms, const mail *letter) {
    channel *link = letter->channel;
    bool fitted = link->parked_bytes <= LIMIT_PARKED_BYTES;
    link->parked_bytes += sizeof *letter + letter->size;
    if (fitted || letter->kind == MAIL_PART)
        mailbox_keep(link->parked, letter);
    if (fitted && link->parked_bytes > LIMIT_PARKED_BYTES)
        courier_error(rooms->context.to_io, link, ERROR_FLOODED,
                      "more than %d bytes are waiting for the room to load", LIMIT_PARKED_BYTES);
}

// A client that gives up on a lease, having said only `hello`, is forgotten: it may have resumed
// elsewhere since. Returns whether it was.
static bool unpark(lobby *rooms, const mail *letter) {
    channel *link = letter->channel;
    if (!rooms->to_warden || letter->kind != MAIL_PART ||
        link->parked_bytes > sizeof(mail) + sizeof(join_mail))
        return false;
    byte_buffer others = {0};
    for (const mail *kept = NULL; (kept = mailbox_next(link->parked, kept));)
        if (kept->channel != link)
            mailbox_keep(&others, kept);
    buffer_free(link->parked);
    *link->parked = others;
    if (!others.size)
        entries_withdraw(rooms, link->parked);
    link->parked = NULL;
    return true;
}

static void join(lobby *rooms, const mail *letter, double now) {
    const join_mail *request = (const join_mail *)letter->payload;
    lobby_entry *entry = entries_find(rooms, request->room);
    // Before any room gives way to it.
    if (!entry && !entries_are_stored(rooms) && !may_create(rooms, letter->channel, request))
        return;
    plain_fault fault;
    entry = entry ? entry : entries_add(rooms, request->room, &fault);
    if (!entry) {
        refuse(rooms, letter->channel, &fault);
    } else if (entry->parked) {
        letter->channel->parked = entry->parked;
        park(rooms, letter);
    } else {
        enter(rooms, entry, letter->channel, request, now);
        entries_tidy(rooms, entries_find(rooms, request->room));
    }
}

// ---- Errands. One whose room is not here goes on without it, and the clerk sees to the rest.

static void list_rooms(const lobby *rooms, listing *page) {
    for (const lobby_entry *entry = rooms->rooms; entry < rooms->rooms + rooms->count; entry++) {
        if (entry->place)
            listing_offer(page, entry->name,
                          (listed_room){.scene = room_scene(entry->place),
                                        .users = room_user_count(entry->place),
                                        .awake = true,
                                        .recording = room_recording(entry->place)});
        else if (entry->record.size)
            listing_offer(page, entry->name,
                          (listed_room){.scene = entry->scene,
                                        .recording = record_recording(&entry->record)});
    }
}

static bool may_create_for(const lobby *rooms, errand *job) {
    if (job->kind != ERRAND_CREATE)
        return false;
    if (rooms->context.draining)
        return fault_set(&job->fault, ERROR_SHUTDOWN, "the server is about to stop");
    return !rooms->context.shed || fault_set(&job->fault, ERROR_OVERLOADED,
                                             "the server has no processor time for another room");
}

// A room that is asleep is not read, so this works whatever has become of its record.
static void delete_room(lobby *rooms, lobby_entry *entry, errand *job, double now) {
    if (entry->place && !is_running(entry->place, now, &job->fault))
        return;
    job->found |= entries_has_room(entry);
    if (entry->place)
        room_attend(entry->place, job);
    if (job->found)
        entries_delete(rooms, entry, now);
}

static void change_room(lobby *rooms, lobby_entry *entry, errand *job, double now) {
    job->archive_asked = true;
    if (job->kind == ERRAND_DELETE) {
        delete_room(rooms, entry, job, now);
        return;
    }
    job->created = !entries_has_room(entry);
    if (job->created && !may_create_for(rooms, job))
        return;
    room *place = entries_wake(rooms, entry, job->scene, now, &job->fault);
    if (place && is_running(place, now, &job->fault))
        room_attend(place, job);
}

// What is answered from Redis goes by way of the warden, so that it follows this node's own writes.
static void pass_on(lobby *rooms, errand *job, double now) {
    bool reads_redis = rooms->to_warden && !job->fault.code &&
                       (!job->found || errand_reads_log(job) || job->kind == ERRAND_DELETE);
    if (reads_redis && job->found && errand_reads_log(job))
        entries_save(rooms, entries_find(rooms, job->room), now);
    errand_send(reads_redis ? rooms->to_warden : rooms->context.to_clerk, 0, job);
}

static void attend(lobby *rooms, const mail *letter, double now) {
    errand *job = errand_in(letter);
    lobby_entry *entry = entries_find(rooms, job->room);
    if (job->kind == ERRAND_ROOMS) {
        list_rooms(rooms, &job->page);
    } else if (errand_loads_room(job)) {
        if (!entry && (entries_are_stored(rooms) || may_create_for(rooms, job)))
            entry = entries_add(rooms, job->room, &job->fault);
        if (entry && entry->parked) {
            mailbox_keep(entry->parked, letter);
            return;
        }
        if (entry)
            change_room(rooms, entry, job, now);
        entries_tidy(rooms, entries_find(rooms, job->room));
    } else if (entry && entry->place) {
        if (is_running(entry->place, now, &job->fault))
            room_attend(entry->place, job);
    } else if (entries_has_room(entry)) {
        errand_find_record(job, &entry->record);
    }
    pass_on(rooms, job, now);
}

// ---- Mail

static void finish_loading(lobby *rooms, const loaded_mail *loaded, double now) {
    lobby_entry *entry = entries_find(rooms, loaded->room);
    byte_buffer *parked = entry->parked;
    entry->parked = NULL;
    entry->held = loaded->held;
    entry->silent_owners = loaded->silent_owners;
    if (loaded->size)
        memcpy(memory_extend(&entry->record, loaded->size), loaded->record, loaded->size);
    plain_fault fault;
    entries_explain(loaded->refusal, &fault);
    for (const mail *letter = NULL; (letter = mailbox_next(parked, letter));) {
        channel *link = letter->channel;
        link->parked = NULL;
        if (letter->kind == MAIL_ERRAND) {
            errand *job = errand_in(letter);
            job->found = job->kind == ERRAND_DELETE && fault.code == ERROR_STORAGE;
            if (fault.code && !job->found)
                job->fault = fault;
            else
                change_room(rooms, entries_find(rooms, loaded->room), job, now);
            pass_on(rooms, job, now);
        } else if (letter->kind != MAIL_JOIN) {
            lobby_deliver(rooms, letter, now);
        } else if (fault.code) {
            refuse(rooms, link, &fault);
        } else {
            enter(rooms, entries_find(rooms, loaded->room), link,
                  (const join_mail *)letter->payload, now);
        }
    }
    buffer_free(parked);
    free(parked);
    entries_tidy(rooms, entries_find(rooms, loaded->room));
}

void lobby_deliver(lobby *rooms, const mail *letter, double now) {
    channel *link = letter->channel;
    if (letter->kind == MAIL_LOADED) {
        finish_loading(rooms, (const loaded_mail *)letter->payload, now);
    } else if (letter->kind == MAIL_JOIN) {
        join(rooms, letter, now);
    } else if (letter->kind == MAIL_ERRAND) {
        attend(rooms, letter, now);
    } else if (link->parked && !unpark(rooms, letter)) {
        park(rooms, letter);
    } else {
        if (link->member)
            room_deliver(letter, now);
        if (letter->kind == MAIL_PART)
            courier_add(rooms->context.to_io, link->io_thread, MAIL_RELEASE, link, 0);
    }
}

// ---- The tick

static bool must_move(const lobby *rooms, const lease *held) {
    return held && (held->wanted || held->lost || rooms->context.draining);
}

void lobby_tick(lobby *rooms, double now) {
    room_context *context = &rooms->context;
    context->connected = context->lost = context->paused = 0;
    for (size_t i = rooms->awake; i-- > 0;) {
        lobby_entry *entry = &rooms->rooms[i];
        if (!room_tick(entry->place, now) || must_move(rooms, entry->held))
            entries_put_away(rooms, entry, now);
        else if (entries_are_stored(rooms) && now - entry->saved_at >= SAVE_SECONDS &&
                 lease_holds(entry->held, now))
            entries_save(rooms, entry, now);
    }
    tallies_set(context->own, TALLY_USERS, context->connected);
    tallies_set(context->own, TALLY_LOST_USERS, context->lost);
    tallies_set(context->own, TALLY_ROOMS, rooms->awake);
    tallies_set(context->own, TALLY_PAUSED_ROOMS, context->paused);
}

void lobby_close(lobby *rooms, double now) {
    while (rooms->awake)
        entries_put_away(rooms, rooms->rooms, now);
    entries_free(rooms);
    buffer_free(&rooms->context.scratch);
}
