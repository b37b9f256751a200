#include "server/room/states.h"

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

static void send_states(room *room, size_t receivers, double now) {
    snapshot *snapshot = spare_snapshot(room);
    counters_add(room->context->own, COUNTER_STATES_SKIPPED + SKIP_OVERLOAD,
                 receivers * (room->context->shed + !snapshot));
    if (!snapshot)
        return;
    snapshot_begin(snapshot, room->state.world, room->state.served->scene);
    uint64_t since = UINT64_MAX; // The last state of whoever is furthest behind.
    for (const room_member *user = room->state.users.first; user; user = user->next) {
        if (!user->channel)
            continue;
        uint64_t sent = atomic_load(&user->channel->sent_tick);
        since = sent < since ? sent : since;
        snapshot->encodings[codec_of(user->channel)].wanted = true;
    }
    if (since == UINT64_MAX)
        return;

    // No I/O thread sees the mail, and so the snapshot, before the batcher is flushed.
    snapshot->number = ++room->sends;
    snapshot->time = now;
    for (room_member *user = room->state.users.first; user; user = user->next) {
        size_t index = user->role == ROLE_SPECTATOR
                           ? SIZE_MAX
                           : snapshot_add_avatar(snapshot, user->id, &user->chain);
        if (!user->channel)
            continue;
        state_mail state = {snapshot_retain(snapshot),
                            snapshot_add_receiver(snapshot, user->id, user->follows,
                                                  codec_of(user->channel), index,
                                                  atomic_load(&user->channel->sent_tick))};
        batcher_copy(room->context->to_io, user->channel->io_thread, MAIL_STATE, user->channel,
                     &state, sizeof state);
    }
    snapshot_add_objects(snapshot, since);
}

// Sends keep to the clock and not to a count of ticks, so a late tick costs no state.
static bool send_is_due(room *room, double now) {
    double period = (1.0 + room->context->shed) / room->context->send_rate;
    double half_tick = 0.5 / room->context->tick_rate;
    if (now < room->next_send - half_tick)
        return false;
    // Starting again from this tick keeps the sends midway between the thresholds of two ticks.
    bool restart = now - room->next_send > 2 * period;
    room->next_send = (restart ? now : room->next_send) + period;
    return true;
}

void states_send_if_due(room *room, size_t receivers, double now) {
    if (send_is_due(room, now))
        send_states(room, receivers, now);
}
