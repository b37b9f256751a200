#include "server/room/broadcast.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/prefetch.h"
#include "base/utf8.h"
#include "server/runtime/memory.h"

enum { KEEP_SCRATCH_BYTES = 128 << 10 };

// The bytes last until the next call.
static const byte_buffer *encode(room *room, const server_message *message) {
    byte_buffer *scratch = &room->context->scratch;
    memory_recycle(scratch, KEEP_SCRATCH_BYTES);
    plain_encode_server(scratch, message);
    memory_require(!scratch->failed);
    return scratch;
}

void broadcast_to_one(room *room, const room_member *member, const server_message *message) {
    if (!member->channel)
        return;
    const byte_buffer *encoded = encode(room, message);
    batcher_copy(room->context->to_io, member->channel->io_thread, MAIL_MESSAGE, member->channel,
                 encoded->bytes, encoded->size);
}

// Whether a message to everyone goes with their next states. Otherwise each join to a crowd, and
// each message of a flood, would cost a write to everyone in the room.
static bool can_wait(room *room, const server_message *message) {
    size_t users = room->contents.users.count;
    return (message->kind == SERVER_EVENT && users > SNAPSHOT_FEW) ||
           !token_bucket_spend(&room->prompt_writes, (double)users, LIMIT_PROMPT_WRITES,
                               LIMIT_PROMPT_WRITES, room->stepped);
}

static void share(room *room, const room_member *except, member_filter *wanted,
                  const server_message *message) {
    const byte_buffer *encoded = encode(room, message);
    shared_message *shared = shared_message_create(encoded->bytes, encoded->size);
    shared->can_wait = can_wait(room, message);
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        if (member != except && member->channel && (!wanted || wanted(member)))
            batcher_copy(room->context->to_io, member->channel->io_thread, MAIL_SHARED,
                         member->channel, &(shared_mail){shared_message_retain(shared)},
                         sizeof(shared_mail));
    shared_message_release(shared);
}

void broadcast_to_all(room *room, const room_member *except, const server_message *message) {
    share(room, except, NULL, message);
}

void broadcast_to_some(room *room, member_filter *wanted, const server_message *message) {
    share(room, NULL, wanted, message);
}

void broadcast_error(const room_context *context, channel *channel, error_code code,
                     const char *format, ...) {
    plain_fault *fault =
        batcher_add(context->to_io, channel->io_thread, MAIL_ERROR, channel, sizeof *fault);
    fault->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    fault->message[utf8_valid_length(fault->message, strlen(fault->message))] = '\0';
}

void broadcast_event(room *room, const room_event *event) {
    broadcast_to_all(room, event->unaware,
                     &(server_message){.kind = SERVER_EVENT, .event = event->message});
}

// ---- States

// A steady room takes turns with so many snapshots. More are made while a reader stalls.
enum { USUAL_SNAPSHOTS = 2 };

static void drop_extra_snapshots(room *room) {
    for (int i = USUAL_SNAPSHOTS; i < ROOM_SNAPSHOTS; i++) {
        if (room->snapshots[i] && !snapshot_shared(room->snapshots[i])) {
            snapshot_release(room->snapshots[i]);
            room->snapshots[i] = NULL;
        }
    }
}

static snapshot *spare_snapshot(room *room) {
    drop_extra_snapshots(room);
    for (int i = 0; i < ROOM_SNAPSHOTS; i++) {
        if (!room->snapshots[i])
            room->snapshots[i] = snapshot_create();
        if (!snapshot_shared(room->snapshots[i]))
            return room->snapshots[i];
    }
    return NULL;
}

static codec codec_of(const channel *channel) {
    return channel->packed ? CODEC_PACKED : CODEC_PLAIN;
}

// The tick of the last state on this scene that was written to the channel, or 0.
static uint64_t sent_tick(const room *room, const channel *channel) {
    uint64_t sent = atomic_load(&channel->sent_tick);
    return sent < room->first_tick ? 0 : sent;
}

static void send_states(room *room, size_t receivers, double now) {
    snapshot *snapshot = spare_snapshot(room);
    counters_add(room->context->counters, COUNTER_STATES_SKIPPED + SKIP_OVERLOAD,
                 receivers * (room->shed + !snapshot));
    if (!snapshot)
        return;
    snapshot_begin(snapshot, room->contents.world, room->contents.served->scene);
    uint64_t since = UINT64_MAX; // The last state of whoever is furthest behind.
    for (const room_member *member = room->contents.users.first; member; member = member->next) {
        if (!member->channel)
            continue;
        uint64_t sent = sent_tick(room, member->channel);
        since = sent < since ? sent : since;
        snapshot->encodings[codec_of(member->channel)].wanted = true;
    }
    if (since == UINT64_MAX)
        return;

    // No I/O thread sees the mail, and so the snapshot, before the batcher is flushed.
    snapshot->number = ++room->sends;
    snapshot->time = now;
    snapshot->first_tick = room->first_tick;
    for (room_member *member = room->contents.users.first; member; member = member->next) {
        if (member->next) {
            prefetch(&member->next->baseline, sizeof member->baseline);
            world_prefetch_view(room->contents.world, member->next->id);
        }
        size_t index = member->role == ROLE_SPECTATOR
                           ? SIZE_MAX
                           : snapshot_add_avatar(snapshot, member->id, &member->baseline);
        if (!member->channel)
            continue;
        state_mail state = {snapshot_retain(snapshot),
                            snapshot_add_receiver(snapshot, member->id, member->follows,
                                                  codec_of(member->channel), index,
                                                  sent_tick(room, member->channel))};
        batcher_copy(room->context->to_io, member->channel->io_thread, MAIL_STATE, member->channel,
                     &state, sizeof state);
    }
    snapshot_finish(snapshot, since);
}

// Sends keep to the clock and not to a count of ticks, so a late tick costs no state.
static bool send_is_due(room *room, double now) {
    double period = (1.0 + room->shed) / room->context->send_rate;
    double half_tick = 0.5 / room->context->tick_rate;
    if (now < room->next_send - half_tick)
        return false;
    // Starting again from this tick keeps the sends midway between the thresholds of two ticks.
    bool restart = now - room->next_send > 2 * period;
    room->next_send = (restart ? now : room->next_send) + period;
    return true;
}

void broadcast_states(room *room, size_t receivers, double now) {
    if (send_is_due(room, now))
        send_states(room, receivers, now);
}
