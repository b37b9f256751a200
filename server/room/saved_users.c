#include "server/room/saved_users.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "server/runtime/memory.h"
#include "world/migration.h"

// A connected user's time to resume is rounded up to this, so that a still room is seldom written.
#define RESUME_STEP 10.0

static map_writer write_user(byte_buffer *out, const member *user, saved_stance stance,
                             record_time time) {
    double lost = user->link ? ceil((time.epoch + time.now) / RESUME_STEP) * RESUME_STEP
                             : round(time.epoch + user->lost_at);
    map_writer map = writer_map(out);
    writer_id(&map, "id", user->id);
    writer_text(&map, "name", user->name);
    writer_text(&map, "role", names_of_roles[user->role]);
    writer_flag(&map, "ghost", user->ghost);
    writer_text(&map, "subject", user->subject);
    writer_text(&map, "fingerprint", user->fingerprint);
    writer_double(&map, "lost", lost);
    if (stance.known) {
        writer_doubles(&map, "feet", stance.feet, 3);
        writer_float(&map, "yaw", stance.yaw);
    }
    return map;
}

static void write_presence(map_writer *entry, const world *source, const member *user) {
    writer_key(entry, "present");
    map_writer map = writer_map(entry->out);
    writer_flag(&map, "connected", user->link);
    writer_flag(&map, "in_zones", handover_in_zones(source, user->id));
    uint8_t grasp[HANDOVER_MOST_BYTES];
    size_t size = handover_write_grasp(source, user->id, grasp);
    if (!size)
        return;
    writer_bytes(&map, "grasp", grasp, size);
    writer_whole(&map, "grasp_hash", (uint32_t)hash_bytes(grasp, size));
}

static size_t count_staying(const roster *users, double now) {
    size_t count = 0;
    for (const member *user = users->first; user; user = user->next)
        count += roster_is_staying(user, now);
    return count;
}

void record_users_write(map_writer *map, const room_parts *parts, record_time time, bool moves) {
    writer_key(map, "users");
    writer_put_array(map->out, count_staying(&parts->users, time.now) +
                                   count_staying(&parts->absent, time.now));
    for (const member *user = parts->users.first; user; user = user->next) {
        if (!roster_is_staying(user, time.now))
            continue;
        map_writer entry =
            write_user(map->out, user, world_save_stance(parts->world, user->id), time);
        if (moves)
            write_presence(&entry, parts->world, user);
    }
    for (const member *user = parts->absent.first; user; user = user->next)
        if (roster_is_staying(user, time.now))
            write_user(map->out, user, user->stance, time);
}

static void read_text(const map_reader *from, const char *key, char *out, size_t size) {
    const char *text = reader_text(from, key, REQUIRED, size - 1);
    snprintf(out, size, "%s", text ? text : "");
}

static void read_user(const map_reader *from, record_time time, member *user) {
    user->id = reader_id(from, "id", REQUIRED);
    read_text(from, "name", user->name, sizeof user->name);
    int role = reader_choice(from, "role", OPTIONAL, names_of_roles, ERROR_INVALID);
    user->role = role < 0 ? ROLE_PARTICIPANT : (proto_role)role;
    user->ghost = reader_flag(from, "ghost");
    read_text(from, "subject", user->subject, sizeof user->subject);
    read_text(from, "fingerprint", user->fingerprint, sizeof user->fingerprint);
    double lost = 0;
    double yaw = 0;
    reader_number(from, "lost", REQUIRED, FLT_MAX, &lost);
    user->lost_at = fmin(lost - time.epoch, time.now);
    user->stance.known =
        reader_numbers(from, "feet", OPTIONAL, PROTO_MAX_WORLD_COORDINATE, user->stance.feet, 3);
    reader_number(from, "yaw", OPTIONAL, INPUT_MAX_COORDINATE, &yaw);
    user->stance.yaw = (float)yaw;
}

// A grasp that is damaged, or from a later server, is passed over, and what it held falls. It is
// the solver's raw state, in which only a hash can tell damage. Format 1 has none.
static bool seat(const map_reader *present, member *user, world *simulation) {
    user->was_connected = reader_flag(present, "connected");
    if (!world_rejoin(simulation, user->id,
                      (world_member){user->role == ROLE_SPECTATOR, user->ghost}, &user->stance))
        return false;
    msgpack_object_bin grasp = reader_bytes(present, "grasp");
    uint64_t hash = 0;
    bool hashed = reader_whole(present, "grasp_hash", OPTIONAL, UINT32_MAX, &hash);
    if (grasp.size &&
        (hashed ? hash == (uint32_t)hash_bytes(grasp.ptr, grasp.size) : grasp.ptr[0] == 1))
        handover_read_grasp(simulation, user->id, (const uint8_t *)grasp.ptr, grasp.size);
    if (reader_flag(present, "in_zones"))
        handover_find_zones(simulation, user->id);
    return true;
}

bool record_users_read(const map_reader *from, record_time time, bool edited, room_parts *parts) {
    msgpack_object_array users = reader_list(from, "users");
    for (uint32_t i = 0; i < users.size && !reader_fault(from); i++) {
        map_reader entry = reader_element(from, "users", &users.ptr[i]);
        member *user = memory_zeroed(1, sizeof *user);
        read_user(&entry, time, user);
        user->stance.known &= !edited; // It might now be inside a sealed room.
        if (!user->id || user->id > world_last_id(parts->world) ||
            roster_find(&parts->absent, user->id) || roster_find(&parts->users, user->id))
            reader_fail(&entry, ERROR_INVALID, "id", "was never given out, or comes twice");
        map_reader present;
        bool is_present = reader_map(&entry, "present", OPTIONAL, &present) && !edited;
        // One who was present leaves at the first step, so that the log tells of it.
        if (reader_fault(from) || !(is_present || roster_is_staying(user, time.now))) {
            free(user);
            continue;
        }
        roster_insert(is_present ? &parts->users : &parts->absent, user);
        if (is_present && !seat(&present, user, parts->world))
            return false;
    }
    return !reader_fault(from);
}
