#include "server/room/saved_room.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "proto/plain/reader.h"
#include "proto/plain/writer.h"
#include "server/runtime/memory.h"
#include "world/migration.h"

// Keys may be added within a version. Anything else takes a new one, and a reader for the old.
enum { VERSION = 1 };

enum { SPARE_IDS = 1000, SPARE_OBJECT_IDS = 10000, MOST_SPEED = 10000 };

static const char *const JOINTS[] = {"none", "hinge", "slider", "screw", "animation", NULL};
static const char *const LOCKS[] = {"authored", "on", "off", NULL};
static const char *const OVERLAPS[] = {"none", "objects", "scene", NULL};

static bool is_unit(const double q[4]) {
    return fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 0.01;
}

// An object whose simulation had blown up would make the whole save unreadable. It is left out,
// and so goes back to its place.
static bool take_object(const world *world, object_slot slot, saved_object *object) {
    if (!world_save_object(world, slot, object))
        return false;
    if (object->removed)
        return true;
    const double *at = object->position;
    return fabs(at[0]) + fabs(at[1]) + fabs(at[2]) < PROTO_MAX_WORLD_COORDINATE &&
           is_unit(object->rotation) && vec_length(object->motion.velocity) < MOST_SPEED &&
           vec_length(object->motion.spin) < MOST_SPEED;
}

// A screw in a hole needs one too, to fall from if the scene has lost that hole.
static bool has_pose(const saved_object *object) {
    return object->joint == JOINT_NONE || object->out || object->socket;
}

static void write_vector(map_writer *map, const char *key, vec3 vector) {
    writer_floats(map, key, (float[]){vector.x, vector.y, vector.z}, 3);
}

static void write_origin(map_writer *object, const saved_origin *origin) {
    map_writer map = writer_inner(object, "spawned");
    writer_text(&map, "like", origin->like);
    writer_id(&map, "id", origin->id);
    writer_id(&map, "whole", origin->whole);
    writer_doubles(&map, "position", origin->position, 3);
    writer_doubles(&map, "rotation", origin->rotation, 4);
}

// Sums up a save as it is written. The hash leaves out what changes by itself without end, so that
// a room where nothing else happens is not written over and over.
typedef struct {
    byte_buffer *out;
    size_t hashed; // Of its bytes.
    save_summary summary;
} save_writer;

static void hash_so_far(save_writer *to) {
    memory_require(!to->out->failed);
    to->summary.content_hash =
        hash_add(to->summary.content_hash, to->out->bytes + to->hashed, to->out->size - to->hashed);
    to->hashed = to->out->size;
}

static void write_joint(save_writer *to, map_writer *map, const saved_object *object, bool loops) {
    writer_mark(map, "out", object->out);
    if (object->running)
        writer_double(map, "target", object->target);
    if (loops)
        hash_so_far(to);
    writer_double(map, "value", object->value);
    if (loops)
        to->hashed = to->out->size;
}

static void write_pose(save_writer *to, map_writer *map, const saved_object *object) {
    if (object->parent) // It goes where its socket does.
        hash_so_far(to);
    writer_doubles(map, "position", object->position, 3);
    writer_doubles(map, "rotation", object->rotation, 4);
    if (object->parent)
        to->hashed = to->out->size;
}

static void write_object(save_writer *to, const saved_object *object, bool loops) {
    map_writer map = writer_map(to->out);
    to->summary.touched |= !loops || object->lock != LOCK_AS_AUTHORED || object->spawned.like;
    writer_text(&map, "name", object->name);
    writer_text(&map, "orphaned", object->orphaned ? orphan_reasons[object->orphaned] : NULL);
    writer_mark(&map, "unmoved", object->unmoved);
    if (object->removed) {
        writer_flag(&map, "removed", true);
        return;
    }
    if (object->lock != LOCK_AS_AUTHORED)
        writer_text(&map, "lock", LOCKS[object->lock]);
    if (object->spawned.like)
        write_origin(&map, &object->spawned);
    writer_text(&map, "socket", object->socket);
    writer_text(&map, "parent", object->parent);
    if (object->joint != JOINT_NONE) {
        writer_text(&map, "joint", JOINTS[object->joint]);
        write_joint(to, &map, object, loops);
    }
    if (!has_pose(object))
        return;
    write_pose(to, &map, object);
    writer_mark(&map, "embedded", object->embedded);
    writer_flag(&map, "disturbed", object->motion.disturbed);
    if (object->motion.overlap)
        writer_text(&map, "overlap", OVERLAPS[object->motion.overlap]);
    if (object->motion.moving) {
        write_vector(&map, "velocity", object->motion.velocity);
        write_vector(&map, "spin", object->motion.spin);
    }
}

static bool is_looping(const room_contents *contents, object_slot slot,
                       const saved_object *object) {
    const proto_animation *animation =
        &contents->served->items[world_view_info(contents->world, slot).source].animation;
    return !object->removed && animation->loops && object->running &&
           object->target > animation->duration;
}

static void write_objects(save_writer *to, map_writer *map, const room_contents *contents) {
    const world *world = contents->world;
    saved_object object;
    uint32_t last = world_objects_changed(world) ? world_object_count(world) : 0;
    size_t count = 0;
    for (object_slot slot = 1; slot <= last; slot++)
        count += take_object(world, slot, &object);
    writer_list(map, "objects", count);
    for (object_slot slot = 1; slot <= last; slot++)
        if (take_object(world, slot, &object))
            write_object(to, &object, is_looping(contents, slot, &object));
}

static void write_orphans(save_writer *to, map_writer *map, const list *orphans) {
    if (orphans->count)
        writer_list(map, "orphans", orphans->count);
    for (size_t i = 0; i < orphans->count; i++) {
        const orphan *each = orphan_at(orphans, i);
        to->summary.touched = true;
        if (each->is_layer) {
            map_writer entry = writer_map(to->out);
            writer_text(&entry, "layer", each->object.name);
        } else {
            write_object(to, &each->object, false);
        }
    }
}

// By name, since an edit to the scene can change their numbers. Returns whether any is off.
static bool write_layers(map_writer *map, const room_contents *contents) {
    layer_set off = world_layers_off(contents->world);
    if (off)
        writer_list(map, "layers_off", __builtin_popcountll(off));
    for (layer_set left = off; left; left &= left - 1)
        writer_put_text(map->out,
                        scene_layer_name(contents->served->scene, 1 + __builtin_ctzll(left)));
    return off;
}

static void write_last(map_writer *map, const char *key, uint32_t last, uint32_t spare) {
    writer_whole(map, key, last < UINT32_MAX - spare ? last + spare : UINT32_MAX);
}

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
        writer_mark(&map, "edited", stance.edited);
    }
    if (stance.known && stance.ground) {
        map_writer ground = writer_inner(&map, "ground");
        writer_id(&ground, "id", stance.ground);
        writer_doubles(&ground, "feet", stance.feet_on_ground, 3);
        writer_float(&ground, "yaw", stance.yaw_on_ground);
    }
    return map;
}

static void write_presence(map_writer *entry, const world *world, const room_member *member) {
    map_writer map = writer_inner(entry, "present");
    writer_flag(&map, "connected", member->channel);
    writer_flag(&map, "in_zones", migration_in_zones(world, member->id));
    uint8_t grasp[MIGRATION_MOST_BYTES];
    size_t size = migration_write_grasp(world, member->id, grasp);
    if (!size)
        return;
    writer_bytes(&map, "grasp", grasp, size);
    writer_whole(&map, "grasp_hash", (uint32_t)hash_bytes(grasp, size));
}

static size_t count_staying(const roster *roster, double now) {
    size_t count = 0;
    for (const room_member *member = roster->first; member; member = member->next)
        count += roster_is_staying(member, now);
    return count;
}

static void write_users(map_writer *map, const room_contents *contents, save_time time,
                        bool moves) {
    writer_list(map, "users",
                count_staying(&contents->users, time.now) +
                    count_staying(&contents->absent, time.now));
    for (const room_member *member = contents->users.first; member; member = member->next) {
        if (!roster_is_staying(member, time.now))
            continue;
        map_writer entry =
            write_user(map->out, member, world_save_stance(contents->world, member->id), time);
        if (moves)
            write_presence(&entry, contents->world, member);
    }
    for (const room_member *member = contents->absent.first; member; member = member->next)
        if (roster_is_staying(member, time.now))
            write_user(map->out, member, member->stance, time);
}

static void write_departures(map_writer *map, const list *departures) {
    if (departures->count)
        writer_list(map, "departures", departures->count);
    for (size_t i = 0; i < departures->count; i++) {
        map_writer entry = writer_map(map->out);
        writer_whole(&entry, "scene", ((const departure *)departures->items)[i].scene);
        writer_whole(&entry, "tick", ((const departure *)departures->items)[i].tick);
    }
}

save_summary saved_room_write(const room_contents *contents, save_time time, save_kind kind,
                              byte_buffer *out) {
    buffer_clear(out);
    map_writer map = writer_map(out);
    writer_whole(&map, "version", VERSION);
    writer_text(&map, "scene", contents->served->scene->description.name);
    writer_text(&map, "layout", contents->served->layout);
    writer_text(&map, "scene_version", contents->served->version);
    write_last(&map, "last_id", world_last_id(contents->world), kind.final ? 0 : LIMIT_ROOM_USERS);
    write_last(&map, "last_object", world_last_object(contents->world),
               kind.final ? 0 : SPARE_OBJECT_IDS);
    save_writer to = {out, .summary.content_hash = HASH_START};
    write_objects(&to, &map, contents);
    to.summary.touched |= write_layers(&map, contents);
    write_orphans(&to, &map, &contents->orphans.kept);
    write_departures(&map, &contents->departures);
    write_users(&map, contents, time, kind.moves);
    if (*contents->recording.text) {
        to.summary.touched = true;
        writer_text(&map, "recording", contents->recording.text);
        writer_flag(&map, "recording_waits", contents->recording_waits);
    }
    hash_so_far(&to);
    writer_whole(&map, "tick", world_tick(contents->world));
    memory_require(!out->failed);
    return to.summary;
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
    origin->whole = reader_id(&from, "whole", OPTIONAL);
    read_pose(&from, origin->position, origin->rotation);
}

static void read_object(const map_reader *from, saved_object *object) {
    object->name = reader_text(from, "name", REQUIRED, SCENE_MAX_NAME_BYTES);
    object->unmoved = reader_flag(from, "unmoved");
    object->removed = reader_flag(from, "removed");
    if (object->removed)
        return;
    object->lock = (saved_lock)read_choice(from, "lock", LOCKS);
    read_origin(from, &object->spawned);
    object->joint = (joint_type)read_choice(from, "joint", JOINTS);
    object->socket = reader_text(from, "socket", OPTIONAL, SCENE_MAX_NAME_BYTES);
    object->parent = reader_text(from, "parent", OPTIONAL, SCENE_MAX_NAME_BYTES);
    if (object->joint != JOINT_NONE) {
        reader_number(from, "value", REQUIRED, FLT_MAX, &object->value);
        object->running = reader_number(from, "target", OPTIONAL, FLT_MAX, &object->target);
        object->out = reader_flag(from, "out");
    }
    if (!has_pose(object))
        return;
    read_pose(from, object->position, object->rotation);
    object->embedded = reader_flag(from, "embedded");
    object->motion.disturbed = reader_flag(from, "disturbed");
    object->motion.overlap = read_choice(from, "overlap", OVERLAPS);
    object->motion.moving = read_vector(from, "velocity", &object->motion.velocity);
    read_vector(from, "spin", &object->motion.spin);
}

static void read_text(const map_reader *from, const char *key, char *out, size_t size) {
    const char *text = reader_text(from, key, REQUIRED, size - 1);
    snprintf(out, size, "%s", text ? text : "");
}

static void read_ground(const map_reader *user, saved_stance *stance) {
    map_reader from;
    if (!reader_map(user, "ground", OPTIONAL, &from))
        return;
    double yaw = 0;
    stance->ground = reader_id(&from, "id", REQUIRED);
    reader_numbers(&from, "feet", REQUIRED, INPUT_MAX_COORDINATE, stance->feet_on_ground, 3);
    reader_number(&from, "yaw", REQUIRED, 2 * INPUT_MAX_COORDINATE, &yaw);
    stance->yaw_on_ground = (float)yaw;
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
    member->stance.edited = reader_flag(from, "edited");
    read_ground(from, &member->stance);
}

// A grasp that is damaged, or from a later server, is passed over, and what it held falls. It is
// the solver's raw state, in which only a hash can tell damage. Format 1 has none. Nor
// does a grasp outlast an edit.
static bool restore_user(const map_reader *present, room_member *member, world *world) {
    member->was_connected = reader_flag(present, "connected");
    if (!world_rejoin(world, member->id,
                      (join_options){member->role == ROLE_SPECTATOR, member->ghost},
                      &member->stance))
        return false;
    msgpack_object_bin grasp = reader_bytes(present, "grasp");
    uint64_t hash = 0;
    bool hashed = reader_whole(present, "grasp_hash", OPTIONAL, UINT32_MAX, &hash);
    if (grasp.size && !member->stance.edited &&
        (hashed ? hash == (uint32_t)hash_bytes(grasp.ptr, grasp.size) : grasp.ptr[0] == 1))
        migration_read_grasp(world, member->id, (const uint8_t *)grasp.ptr, grasp.size);
    if (reader_flag(present, "in_zones"))
        migration_find_zones(world, member->id);
    return true;
}

// Returns false at a fault, or when out of memory.
static bool read_users(const map_reader *from, save_time time, bool edited,
                       room_contents *contents) {
    msgpack_object_array users = reader_list(from, "users");
    for (uint32_t i = 0; i < users.size && !reader_fault(from); i++) {
        map_reader entry = reader_element(from, "users", &users.ptr[i]);
        room_member *member = memory_zeroed(1, sizeof *member);
        read_user(&entry, time, member);
        member->stance.edited |= edited;
        if (!member->id || member->id > world_last_id(contents->world) ||
            roster_find(&contents->absent, member->id) || roster_find(&contents->users, member->id))
            reader_fail(&entry, ERROR_INVALID, "id", "was never given out, or comes twice");
        map_reader present;
        bool is_present = reader_map(&entry, "present", OPTIONAL, &present);
        // One who was present leaves at the first step, so that the log tells of it.
        if (reader_fault(from) || !(is_present || roster_is_staying(member, time.now))) {
            free(member);
            continue;
        }
        roster_insert(is_present ? &contents->users : &contents->absent, member);
        if (is_present && !restore_user(&present, member, contents->world))
            return false;
    }
    return !reader_fault(from);
}

static void read_recording(const map_reader *from, room_contents *contents) {
    const char *id = reader_text(from, "recording", OPTIONAL, RECORDING_ID_LENGTH);
    contents->recording = recording_id_read(id ? id : "");
    contents->recording_waits = id && reader_flag(from, "recording_waits");
    if (id && !*contents->recording.text)
        reader_fail(from, ERROR_INVALID, "recording", "is not the id of one");
}

// Returns how many there are.
static size_t read_layers(const map_reader *from, const char *names[SCENE_MAX_LAYERS]) {
    msgpack_object_array listed = reader_list(from, "layers_off");
    size_t count = listed.size < SCENE_MAX_LAYERS ? listed.size : SCENE_MAX_LAYERS;
    for (size_t i = 0; i < count; i++)
        names[i] = reader_text_of(from, "layers_off", &listed.ptr[i], SCENE_MAX_NAME_BYTES);
    return count;
}

// A reason that a later server has added stands for no more than that it did not fit.
static void read_orphans(const map_reader *from, list *orphans) {
    msgpack_object_array listed = reader_list(from, "orphans");
    for (uint32_t i = 0; i < listed.size && i < SAVED_MOST_ORPHANS; i++) {
        map_reader entry = reader_element(from, "orphans", &listed.ptr[i]);
        const char *layer = reader_text(&entry, "layer", OPTIONAL, SCENE_MAX_NAME_BYTES);
        saved_object object = {.name = layer};
        if (!layer)
            read_object(&entry, &object);
        int reason = reader_choice(&entry, "orphaned", OPTIONAL, orphan_reasons, ERROR_NONE);
        object.orphaned = reason > 0 && !layer ? (orphan_reason)reason : ORPHAN_MISSING;
        if (reader_fault(from))
            return;
        orphans_add(orphans, &object, layer);
    }
}

static void read_departures(const map_reader *from, list *departures) {
    msgpack_object_array listed = reader_list(from, "departures");
    *departures = LIST_OF(departure);
    for (uint32_t i = 0; i < listed.size && !reader_fault(from); i++) {
        map_reader entry = reader_element(from, "departures", &listed.ptr[i]);
        uint64_t scene = 0, tick = 0;
        reader_whole(&entry, "scene", REQUIRED, UINT32_MAX, &scene);
        reader_whole(&entry, "tick", REQUIRED, PROTO_MAX_TICK, &tick);
        *(departure *)memory_add(departures) = (departure){(uint32_t)scene, tick};
    }
}

static void read_world(const map_reader *from, bool edited, room_contents *contents) {
    msgpack_object_array listed = reader_list(from, "objects");
    size_t count = listed.size < SCENE_MAX_OBJECTS ? listed.size : SCENE_MAX_OBJECTS;
    saved_object *objects = memory_zeroed(count, sizeof *objects);
    saved_world saved = {.last_id = reader_id(from, "last_id", REQUIRED),
                         .last_object = reader_id(from, "last_object", OPTIONAL),
                         .objects = objects,
                         .object_count = count,
                         .edited = edited};
    reader_whole(from, "tick", REQUIRED, PROTO_MAX_TICK, &saved.tick);
    for (size_t i = 0; i < count; i++) {
        map_reader entry = reader_element(from, "objects", &listed.ptr[i]);
        read_object(&entry, &objects[i]);
    }
    const char *layers[SCENE_MAX_LAYERS];
    size_t layer_count = read_layers(from, layers);
    read_orphans(from, &contents->orphans.kept);
    if (!reader_fault(from))
        contents->world = orphans_restore_world(&contents->orphans, contents->served->scene, saved,
                                                layers, layer_count);
    free(objects);
}

static bool read_room(const map_reader *from, const catalog *scenes, save_time time,
                      room_contents *contents, failure *error) {
    uint32_t version = reader_id(from, "version", REQUIRED);
    if (version > VERSION)
        return failure_set(error, "it is of version %u, and this server reads up to %d", version,
                           VERSION);
    const char *name = reader_text(from, "scene", REQUIRED, SCENE_MAX_NAME_BYTES);
    const char *layout = reader_text(from, "layout", REQUIRED, PROTO_MAX_NAME);
    if (reader_fault(from))
        return failure_set(error, "%s", reader_fault(from)->message);
    if (!contents->served)
        contents->served = catalog_acquire(scenes, name);
    if (!contents->served)
        return failure_set(error, "its scene \"%s\" is not served", name);

    // The layout does not cover joints, sockets or layers. Release 0.1.0 saved nothing else.
    bool moved = strcmp(layout, contents->served->layout) != 0;
    const char *scene_version = reader_text(from, "scene_version", OPTIONAL, PROTO_MAX_NAME);
    bool edited = moved || (scene_version && strcmp(scene_version, contents->served->version) != 0);
    read_recording(from, contents);
    read_departures(from, &contents->departures);
    read_world(from, edited, contents);
    bool seated = contents->world && read_users(from, time, moved, contents);
    return seated ||
           failure_set(error, "%s", reader_fault(from) ? reader_fault(from)->message : "no memory");
}

bool saved_room_read(const byte_buffer *bytes, const catalog *scenes, save_time time,
                     room_contents *contents, failure *error) {
    plain_decoder *decoder = plain_decoder_create();
    memory_require(decoder);
    map_reader from = reader_open(decoder, bytes->bytes, bytes->size);
    bool read = read_room(&from, scenes, time, contents, error);
    plain_decoder_free(decoder);
    return read;
}

static departure *departure_from(list *departures, const char *scene) {
    uint32_t hash = (uint32_t)hash_bytes(scene, strlen(scene));
    for (size_t i = 0; i < departures->count; i++)
        if (((departure *)departures->items)[i].scene == hash)
            return (departure *)departures->items + i;
    departures->size = sizeof(departure);
    departure *added = memory_add(departures);
    *added = (departure){hash, 0};
    return added;
}

// Copies get ids after those that the room has given out meanwhile.
static void renumber(const map_reader *from, list *orphans, size_t first, world *world) {
    object_id last = reader_id(from, "last_object", OPTIONAL);
    uint32_t shift = world_last_object(world) - SCENE_MAX_OBJECTS;
    if (last > (object_id)SCENE_MAX_OBJECTS)
        world_skip_ids(world, 0, last - SCENE_MAX_OBJECTS);
    for (size_t i = first; i < orphans->count; i++) {
        saved_origin *origin = &orphan_at(orphans, i)->object.spawned;
        origin->id += origin->id ? shift : 0;
        origin->whole += origin->whole ? shift : 0;
    }
}

static void read_as_orphans(const map_reader *from, room_contents *contents) {
    list *orphans = &contents->orphans.kept;
    size_t first = orphans->count;
    read_orphans(from, orphans);
    msgpack_object_array listed = reader_list(from, "objects");
    for (uint32_t i = 0; i < listed.size; i++) {
        map_reader entry = reader_element(from, "objects", &listed.ptr[i]);
        saved_object object = {.orphaned = ORPHAN_MISSING};
        read_object(&entry, &object);
        if (!reader_fault(from))
            orphans_add(orphans, &object, false);
    }
    renumber(from, orphans, first, contents->world);
    const char *layers[SCENE_MAX_LAYERS];
    size_t count = read_layers(from, layers);
    for (size_t i = 0; i < count && !reader_fault(from); i++)
        orphans_add(orphans, &(saved_object){.name = layers[i], .orphaned = ORPHAN_MISSING}, true);
}

void saved_room_depart(room_contents *contents, const byte_buffer *kept) {
    departure_from(&contents->departures, contents->served->scene->description.name)->tick =
        world_tick(contents->world) + 1;
    if (!kept->size)
        return;
    plain_decoder *decoder = plain_decoder_create();
    memory_require(decoder);
    map_reader from = reader_open(decoder, kept->bytes, kept->size);
    const char *scene = reader_text(&from, "scene", REQUIRED, SCENE_MAX_NAME_BYTES);
    uint64_t tick = 0;
    reader_whole(&from, "tick", REQUIRED, PROTO_MAX_TICK, &tick);
    if (!reader_fault(&from) && tick >= departure_from(&contents->departures, scene)->tick)
        read_as_orphans(&from, contents);
    plain_decoder_free(decoder);
}

recording_id saved_room_recording(const byte_buffer *bytes) {
    room_contents contents = {0};
    // A list of rooms asks this of each, and most need not be decoded.
    if (bytes->size && memmem(bytes->bytes, bytes->size, "recording", strlen("recording"))) {
        plain_decoder *decoder = plain_decoder_create();
        memory_require(decoder);
        map_reader from = reader_open(decoder, bytes->bytes, bytes->size);
        read_recording(&from, &contents);
        plain_decoder_free(decoder);
    }
    return contents.recording;
}

void saved_room_skip_ids(room_contents *contents, uint32_t runs) {
    world_skip_ids(contents->world, runs * SPARE_IDS, runs * SPARE_OBJECT_IDS);
}

void saved_room_drop_expired(room_contents *contents, double now) {
    for (room_member *member = contents->users.first, *next; member; member = next) {
        next = member->next;
        if (roster_is_staying(member, now))
            continue;
        world_leave(contents->world, member->id);
        roster_remove(&contents->users, member);
        free(member);
    }
}

void room_contents_free(room_contents *contents) {
    orphans_free(&contents->orphans);
    list_free(&contents->departures);
    roster_free(&contents->users);
    roster_free(&contents->absent);
    world_free(contents->world);
    served_scene_release(contents->served);
}
