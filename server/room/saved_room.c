#include "server/room/saved_room.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "proto/plain/reader.h"
#include "proto/plain/writer.h"
#include "server/room/saved_users.h"
#include "server/runtime/memory.h"

// Keys may be added within a version. Anything else takes a new one, and a reader for the old.
enum { VERSION = 1 };

enum { SPARE_IDS = 1000, SPARE_OBJECT_IDS = 10000, MOST_SPEED = 10000 };

static const char *const JOINTS[] = {"none", "hinge", "slider", NULL};
static const char *const LOCKS[] = {"authored", "on", "off", NULL};
static const char *const OVERLAPS[] = {"none", "objects", "scene", NULL};

static bool is_unit(const double q[4]) {
    return fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 0.01;
}

// An object whose simulation had blown up would make the whole record unreadable. It is left out,
// and so goes back to its place.
static bool take_object(const world *world, uint32_t id, saved_object *object) {
    if (!world_save_object(world, id, object))
        return false;
    if (object->removed)
        return true;
    const double *at = object->position;
    return fabs(at[0]) + fabs(at[1]) + fabs(at[2]) < PROTO_MAX_WORLD_COORDINATE &&
           is_unit(object->rotation) && vec_length(object->motion.velocity) < MOST_SPEED &&
           vec_length(object->motion.spin) < MOST_SPEED;
}

static void write_vector(map_writer *map, const char *key, vec3 vector) {
    writer_floats(map, key, (float[]){vector.x, vector.y, vector.z}, 3);
}

static void write_origin(map_writer *object, const saved_origin *origin) {
    writer_key(object, "spawned");
    map_writer map = writer_map(object->out);
    writer_text(&map, "like", origin->like);
    writer_id(&map, "id", origin->id);
    writer_doubles(&map, "position", origin->position, 3);
    writer_doubles(&map, "rotation", origin->rotation, 4);
}

static void write_object(byte_buffer *out, const saved_object *object) {
    map_writer map = writer_map(out);
    writer_text(&map, "name", object->name);
    if (object->removed) {
        writer_flag(&map, "removed", true);
        return;
    }
    if (object->lock != LOCK_AS_AUTHORED)
        writer_text(&map, "lock", LOCKS[object->lock]);
    if (object->spawned.like)
        write_origin(&map, &object->spawned);
    if (object->joint != JOINT_NONE) {
        writer_text(&map, "joint", JOINTS[object->joint]);
        writer_double(&map, "value", object->value);
        return;
    }
    writer_doubles(&map, "position", object->position, 3);
    writer_doubles(&map, "rotation", object->rotation, 4);
    writer_text(&map, "socket", object->socket);
    writer_flag(&map, "disturbed", object->motion.disturbed);
    if (object->motion.overlap)
        writer_text(&map, "overlap", OVERLAPS[object->motion.overlap]);
    if (object->motion.moving) {
        write_vector(&map, "velocity", object->motion.velocity);
        write_vector(&map, "spin", object->motion.spin);
    }
}

static size_t write_objects(map_writer *map, const world *world) {
    saved_object object;
    uint32_t last = world_objects_changed(world) ? world_object_count(world) : 0;
    size_t count = 0;
    for (uint32_t id = 1; id <= last; id++)
        count += take_object(world, id, &object);
    writer_key(map, "objects");
    writer_put_array(map->out, count);
    for (uint32_t id = 1; id <= last; id++)
        if (take_object(world, id, &object))
            write_object(map->out, &object);
    return count;
}

static void write_last(map_writer *map, const char *key, uint32_t last, uint32_t spare) {
    writer_whole(map, key, last < UINT32_MAX - spare ? last + spare : UINT32_MAX);
}

save_summary saved_room_write(const room_state *state, save_time time, save_kind kind,
                              byte_buffer *out) {
    buffer_clear(out);
    map_writer map = writer_map(out);
    writer_whole(&map, "version", VERSION);
    writer_text(&map, "scene", state->served->scene->description.name);
    writer_text(&map, "layout", state->served->layout);
    write_last(&map, "last_id", world_last_id(state->world), kind.final ? 0 : SPARE_IDS);
    write_last(&map, "last_object", world_last_object(state->world),
               kind.final ? 0 : SPARE_OBJECT_IDS);
    save_summary summary = {.touched = write_objects(&map, state->world) > 0};
    saved_users_write(&map, state, time, kind.moves);
    if (*state->recording.text) {
        summary.touched = true;
        writer_text(&map, "recording", state->recording.text);
        writer_flag(&map, "recording_waits", state->recording_waits);
    }
    memory_require(!out->failed);
    summary.content_hash = hash_bytes(out->bytes, out->size);
    writer_whole(&map, "tick", world_tick(state->world));
    memory_require(!out->failed);
    return summary;
}

static bool read_vector(const map_reader *from, const char *key, vec3 *out) {
    double numbers[3] = {0};
    bool given = reader_numbers(from, key, OPTIONAL, MOST_SPEED, numbers, 3);
    *out = (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
    return given;
}

// The first of the names if it is absent.
static int read_choice(const map_reader *from, const char *key, const char *const *names) {
    int index = reader_choice(from, key, OPTIONAL, names, ERROR_INVALID);
    return index < 0 ? 0 : index;
}

static void read_pose(const map_reader *from, double position[3], double rotation[4]) {
    reader_numbers(from, "position", REQUIRED, PROTO_MAX_WORLD_COORDINATE, position, 3);
    if (reader_numbers(from, "rotation", REQUIRED, 2, rotation, 4) && !is_unit(rotation))
        reader_fail(from, ERROR_INVALID, "rotation", "is not of unit length");
}

static void read_origin(const map_reader *object, saved_origin *origin) {
    map_reader from;
    if (!reader_map(object, "spawned", OPTIONAL, &from))
        return;
    origin->like = reader_text(&from, "like", REQUIRED, SCENE_MAX_NAME_BYTES);
    origin->id = reader_id(&from, "id", REQUIRED);
    read_pose(&from, origin->position, origin->rotation);
}

static void read_object(const map_reader *from, saved_object *object) {
    object->name = reader_text(from, "name", REQUIRED, SCENE_MAX_NAME_BYTES);
    object->removed = reader_flag(from, "removed");
    if (object->removed)
        return;
    object->lock = (saved_lock)read_choice(from, "lock", LOCKS);
    read_origin(from, &object->spawned);
    object->joint = (joint_type)read_choice(from, "joint", JOINTS);
    if (object->joint != JOINT_NONE) {
        reader_number(from, "value", REQUIRED, FLT_MAX, &object->value);
        return;
    }
    read_pose(from, object->position, object->rotation);
    object->socket = reader_text(from, "socket", OPTIONAL, SCENE_MAX_NAME_BYTES);
    object->motion.disturbed = reader_flag(from, "disturbed");
    object->motion.overlap = read_choice(from, "overlap", OVERLAPS);
    object->motion.moving = read_vector(from, "velocity", &object->motion.velocity);
    read_vector(from, "spin", &object->motion.spin);
}

static void read_recording(const map_reader *from, room_state *state) {
    const char *id = reader_text(from, "recording", OPTIONAL, RECORDING_ID_LENGTH);
    state->recording = recording_id_read(id ? id : "");
    state->recording_waits = id && reader_flag(from, "recording_waits");
    if (id && !*state->recording.text)
        reader_fail(from, ERROR_INVALID, "recording", "is not the id of one");
}

static bool read_room(const map_reader *from, const catalog *scenes, save_time time,
                      room_state *state, failure *error) {
    uint32_t version = reader_id(from, "version", REQUIRED);
    if (version > VERSION)
        return failure_set(error, "it is of version %u, and this server reads up to %d", version,
                           VERSION);
    const char *name = reader_text(from, "scene", REQUIRED, SCENE_MAX_NAME_BYTES);
    const char *layout = reader_text(from, "layout", REQUIRED, PROTO_MAX_NAME);
    if (reader_fault(from))
        return failure_set(error, "%s", reader_fault(from)->message);
    state->served = catalog_find(scenes, name);
    if (!state->served)
        return failure_set(error, "its scene \"%s\" is not served", name);

    msgpack_object_array listed = reader_list(from, "objects");
    saved_object *objects = memory_zeroed(listed.size, sizeof *objects);
    saved_world saved = {.last_id = reader_id(from, "last_id", REQUIRED),
                         .last_object = reader_id(from, "last_object", OPTIONAL),
                         .objects = objects,
                         .object_count = listed.size,
                         .edited = strcmp(layout, state->served->layout) != 0};
    reader_whole(from, "tick", REQUIRED, PROTO_MAX_TICK, &saved.tick);
    for (uint32_t i = 0; i < listed.size; i++) {
        map_reader entry = reader_element(from, "objects", &listed.ptr[i]);
        read_object(&entry, &objects[i]);
    }
    read_recording(from, state);
    if (!reader_fault(from))
        state->world = world_restore(state->served->scene, &saved);
    free(objects);
    bool seated = state->world && saved_users_read(from, time, saved.edited, state);
    return seated ||
           failure_set(error, "%s", reader_fault(from) ? reader_fault(from)->message : "no memory");
}

bool saved_room_read(const byte_buffer *bytes, const catalog *scenes, save_time time,
                     room_state *state, failure *error) {
    plain_decoder *decoder = plain_decoder_create();
    memory_require(decoder);
    map_reader from = reader_open(decoder, bytes->bytes, bytes->size);
    bool read = read_room(&from, scenes, time, state, error);
    plain_decoder_free(decoder);
    return read;
}

recording_id saved_room_recording(const byte_buffer *bytes) {
    room_state state = {0};
    // A list of rooms asks this of each, and most need not be decoded.
    if (bytes->size && memmem(bytes->bytes, bytes->size, "recording", strlen("recording"))) {
        plain_decoder *decoder = plain_decoder_create();
        memory_require(decoder);
        map_reader from = reader_open(decoder, bytes->bytes, bytes->size);
        read_recording(&from, &state);
        plain_decoder_free(decoder);
    }
    return state.recording;
}

void saved_room_skip_ids(room_state *state, uint32_t runs) {
    world_skip_ids(state->world, runs * SPARE_IDS, runs * SPARE_OBJECT_IDS);
}

void saved_room_drop_expired(room_state *state, double now) {
    for (room_member *member = state->users.first, *next; member; member = next) {
        next = member->next;
        if (roster_is_staying(member, now))
            continue;
        world_leave(state->world, member->id);
        roster_remove(&state->users, member);
        free(member);
    }
}
