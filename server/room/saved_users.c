#include "server/room/saved_users.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "server/runtime/memory.h"
#include "world/migration.h"

// A connected user's time to resume is rounded up to this, so that a still room is seldom written.
#define RESUME_STEP 10.0

static map_writer write_user(byte_buffer *out, const room_member *member, saved_stance stance,
                             save_time time) {
    double lost = member->channel ? ceil((time.date_offset + time.now) / RESUME_STEP) * RESUME_STEP
                                  : round(time.date_offset + member->lost_at);
    map_writer map = writer_map(out);
    writer_id(&map, "id", member->id);
    writer_text(&map, "name", member->name);
    writer_text(&map, "role", names_of_roles[member->role]);
    writer_flag(&map, "ghost", member->ghost);
    writer_text(&map, "subject", member->subject);
    writer_text(&map, "fingerprint", member->fingerprint);
    writer_double(&map, "lost", lost);
    if (stance.known) {
        writer_doubles(&map, "feet", stance.feet, 3);
        writer_float(&map, "yaw", stance.yaw);
    }
    return map;
}

static void write_presence(map_writer *entry, const world *world, const room_member *member) {
    writer_key(entry, "present");
    map_writer map = writer_map(entry->out);
    writer_flag(&map, "connected", member->channel);
    writer_flag(&map, "in_zones", migration_in_zones(world, member->id));
    uint8_t grasp[MIGRATION_MOST_BYTES];
    size_t size = migration_write_grasp(world, member->id, grasp);
    if (!size)
        return;
    writer_bytes(&map, "grasp", grasp, size);
    writer_whole(&map, "grasp_hash", (uint32_t)hash_bytes(grasp, size));
}

static size_t count_staying(const roster *users, double now) {
    size_t count = 0;
    for (const room_member *member = users->first; member; member = member->next)
        count += roster_is_staying(member, now);
    return count;
}

void saved_users_write(map_writer *map, const room_state *state, save_time time, bool moves) {
    writer_key(map, "users");
    writer_put_array(map->out, count_staying(&state->users, time.now) +
                                   count_staying(&state->absent, time.now));
    for (const room_member *user = state->users.first; user; user = user->next) {
        if (!roster_is_staying(user, time.now))
            continue;
        map_writer entry =
            write_user(map->out, user, world_save_stance(state->world, user->id), time);
        if (moves)
            write_presence(&entry, state->world, user);
    }
    for (const room_member *user = state->absent.first; user; user = user->next)
        if (roster_is_staying(user, time.now))
            write_user(map->out, user, user->stance, time);
}

static void read_text(const map_reader *from, const char *key, char *out, size_t size) {
    const char *text = reader_text(from, key, REQUIRED, size - 1);
    snprintf(out, size, "%s", text ? text : "");
}

static void read_user(const map_reader *from, save_time time, room_member *member) {
    member->id = reader_id(from, "id", REQUIRED);
    read_text(from, "name", member->name, sizeof member->name);
    int role = reader_choice(from, "role", OPTIONAL, names_of_roles, ERROR_INVALID);
    member->role = role < 0 ? ROLE_PARTICIPANT : (proto_role)role;
    member->ghost = reader_flag(from, "ghost");
    read_text(from, "subject", member->subject, sizeof member->subject);
    read_text(from, "fingerprint", member->fingerprint, sizeof member->fingerprint);
    double lost = 0;
    double yaw = 0;
    reader_number(from, "lost", REQUIRED, FLT_MAX, &lost);
    member->lost_at = fmin(lost - time.date_offset, time.now);
    member->stance.known =
        reader_numbers(from, "feet", OPTIONAL, PROTO_MAX_WORLD_COORDINATE, member->stance.feet, 3);
    reader_number(from, "yaw", OPTIONAL, INPUT_MAX_COORDINATE, &yaw);
    member->stance.yaw = (float)yaw;
}

// A grasp that is damaged, or from a later server, is passed over, and what it held falls. It is
// the solver's raw state, in which only a hash can tell damage. Format 1 has none.
static bool receiver(const map_reader *present, room_member *member, world *world) {
    member->was_connected = reader_flag(present, "connected");
    if (!world_rejoin(world, member->id,
                      (join_options){member->role == ROLE_SPECTATOR, member->ghost},
                      &member->stance))
        return false;
    msgpack_object_bin grasp = reader_bytes(present, "grasp");
    uint64_t hash = 0;
    bool hashed = reader_whole(present, "grasp_hash", OPTIONAL, UINT32_MAX, &hash);
    if (grasp.size &&
        (hashed ? hash == (uint32_t)hash_bytes(grasp.ptr, grasp.size) : grasp.ptr[0] == 1))
        migration_read_grasp(world, member->id, (const uint8_t *)grasp.ptr, grasp.size);
    if (reader_flag(present, "in_zones"))
        migration_find_zones(world, member->id);
    return true;
}

bool saved_users_read(const map_reader *from, save_time time, bool edited, room_state *state) {
    msgpack_object_array users = reader_list(from, "users");
    for (uint32_t i = 0; i < users.size && !reader_fault(from); i++) {
        map_reader entry = reader_element(from, "users", &users.ptr[i]);
        room_member *member = memory_zeroed(1, sizeof *member);
        read_user(&entry, time, member);
        member->stance.known &= !edited; // It might now be inside a sealed room.
        if (!member->id || member->id > world_last_id(state->world) ||
            roster_find(&state->absent, member->id) || roster_find(&state->users, member->id))
            reader_fail(&entry, ERROR_INVALID, "id", "was never given out, or comes twice");
        map_reader present;
        bool is_present = reader_map(&entry, "present", OPTIONAL, &present) && !edited;
        // One who was present leaves at the first step, so that the log tells of it.
        if (reader_fault(from) || !(is_present || roster_is_staying(member, time.now))) {
            free(member);
            continue;
        }
        roster_insert(is_present ? &state->users : &state->absent, member);
        if (is_present && !receiver(&present, member, state->world))
            return false;
    }
    return !reader_fault(from);
}
