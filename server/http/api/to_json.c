#include "server/http/api/to_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "proto/from_view.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// Numbers are good to a micrometre, which hides that most were 32-bit floats.
#define STEPS_A_UNIT 1e6

static void set(json_t *map, const char *key, json_t *value) {
    memory_require(json_object_set_new(map, key, value) == 0);
}

static void append(json_t *array, json_t *value) {
    memory_require(json_array_append_new(array, value) == 0);
}

// Adds an empty array, which stays the map's.
static json_t *add_array(json_t *map, const char *key) {
    json_t *array = json_array();
    set(map, key, array);
    return array;
}

static json_t *text(const char *bytes) {
    return json_stringn(bytes, utf8_valid_length(bytes, strlen(bytes)));
}

static json_t *number(double value) {
    return isfinite(value) ? json_real(round(value * STEPS_A_UNIT) / STEPS_A_UNIT + 0.0)
                           : json_null();
}

static json_t *numbers(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        append(array, number(values[i]));
    return array;
}

static json_t *names(const char *const *all, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        append(array, text(all[i]));
    return array;
}

// Each of these leaves out a zero.
static void set_id(json_t *map, const char *key, uint32_t id) {
    if (id)
        set(map, key, json_integer(id));
}

static void set_amount(json_t *map, const char *key, double amount) {
    if (amount != 0)
        set(map, key, number(amount));
}

static void set_mark(json_t *map, const char *key, bool flag) {
    if (flag)
        set(map, key, json_true());
}

json_t *name_to_json(const char *name) {
    json_t *map = json_object();
    set(map, "name", text(name));
    return map;
}

// ---- Scenes

static json_t *labels_to_json(const proto_joint *joint) {
    json_t *map = json_object();
    for (int end = 0; end < 2; end++)
        if (joint->labels[end])
            set(map, end ? "max" : "min", text(joint->labels[end]));
    return map;
}

static json_t *joint_to_json(json_t *map, const proto_joint *joint) {
    set(map, "type", text(joint->type));
    set(map, "min", number(joint->min));
    set(map, "max", number(joint->max));
    set_amount(map, "pitch", joint->pitch);
    set_mark(map, "comes_out", joint->comes_out);
    if (joint->has_spring)
        set(map, "spring", number(joint->spring));
    set_amount(map, "speed", joint->speed);
    if (joint->tool_count)
        set(map, "tool", names(joint->tools, joint->tool_count));
    if (joint->labels[0] || joint->labels[1])
        set(map, "labels", labels_to_json(joint));
    return map;
}

// What an object has in common with its copies.
static void add_traits(json_t *map, const proto_item *item) {
    set_amount(map, "mass", item->mass);
    set_mark(map, "tool", item->tool);
    set_mark(map, "ratchet", item->ratchet);
    set_mark(map, "climb", item->climb);
    if (item->joint.type)
        set(map, "joint", joint_to_json(json_object(), &item->joint));
    if (item->animation.given)
        set(map, "animation",
            json_pack("{so sb}", "duration", number(item->animation.duration), "loops",
                      item->animation.loops));
}

static void add_parent(json_t *map, const proto_parent *parent) {
    set_id(map, "parent", parent->id);
    if (parent->id)
        set(map, "in_parent", numbers(parent->pose, PROTO_POSE));
}

static json_t *socket_to_json(const proto_socket *socket) {
    json_t *map = name_to_json(socket->name);
    set(map, "position", numbers(socket->position, 3));
    set(map, "radius", number(socket->radius));
    set(map, "accepts", names(socket->accepts, socket->accept_count));
    add_parent(map, &socket->parent);
    set_mark(map, "part", socket->part);
    set_mark(map, "thread", socket->thread);
    return map;
}

static json_t *zone_to_json(const proto_zone *zone) {
    json_t *map = name_to_json(zone->name);
    set(map, "position", numbers(zone->position, 3));
    set(map, "rotation", numbers(zone->rotation, 4));
    set(map, "size", numbers(zone->size, 3));
    add_parent(map, &zone->parent);
    return map;
}

json_t *scene_to_json(const served_scene *served) {
    const scene_description *source = &served->scene->description;
    const scene_summary *summary = &served->scene->summary;
    json_t *map = name_to_json(source->name);
    set(map, "version", text(served->version));
    set(map, "uploaded", json_boolean(served->uploaded));
    set(map, "triangles", json_integer((json_int_t)summary->triangles));
    set(map, "min", numbers(summary->min, 3));
    set(map, "max", numbers(summary->max, 3));
    json_t *objects = add_array(map, "objects");
    for (size_t i = 0; i < source->object_count; i++) {
        const proto_item *listed = &served->items[i];
        json_t *object = name_to_json(listed->name);
        set(object, "absent", json_boolean(source->objects[i].absent));
        set(object, "rotation", numbers(source->objects[i].placement.rotation, 4));
        set(object, "min", numbers(listed->min, 3));
        set(object, "max", numbers(listed->max, 3));
        set_id(object, "parent", listed->parent);
        add_traits(object, listed);
        append(objects, object);
    }
    json_t *sockets = add_array(map, "sockets");
    for (size_t i = 0; i < source->socket_count; i++)
        append(sockets, socket_to_json(&served->sockets[i]));
    json_t *zones = add_array(map, "zones");
    for (size_t i = 0; i < source->zone_count; i++)
        append(zones, zone_to_json(&served->zones[i]));
    json_t *layers = add_array(map, "layers");
    for (uint32_t layer = 1; layer <= source->layers.count; layer++)
        append(layers, name_to_json(scene_layer_name(served->scene, layer)));
    return map;
}

json_t *unloadable_to_json(const char *name, const char *message) {
    return json_pack("{so so}", "name", text(name), "message", text(message));
}

// ---- Rooms

json_t *rooms_to_json(const listed_room *rooms, size_t count, size_t limit) {
    json_t *map = json_object();
    json_t *all = add_array(map, "rooms");
    for (size_t i = 0; i < count && i < limit; i++) {
        json_t *room = name_to_json(rooms[i].name);
        set(room, "scene", text(rooms[i].scene));
        set(room, "users", json_integer((json_int_t)rooms[i].users));
        set(room, "awake", json_boolean(rooms[i].awake));
        if (*rooms[i].recording.text)
            set(room, "recording", text(rooms[i].recording.text));
        append(all, room);
    }
    set(map, "more", json_boolean(count > limit));
    if (count > limit)
        set(map, "next", text(rooms[limit - 1].name));
    return map;
}

static void add_zones(json_t *map, const report *report, const zone_marks *marks) {
    const scene *scene = report->served->scene;
    json_t *zones = add_array(map, "zones");
    for (uint32_t zone = 1; zone <= scene->description.zone_count; zone++)
        if (zone_marked(marks, zone))
            append(zones, text(scene_zone_name(scene, zone)));
}

static json_t *hold_to_json(const char *key, uint32_t id, int side) {
    return json_pack("{sI ss}", key, (json_int_t)id, "hand", names_of_hands[side]);
}

json_t *user_to_json(const report *report, const reported_user *user) {
    json_t *map = name_to_json(user->name);
    set(map, "id", json_integer(user->id));
    set(map, "role", text(names_of_roles[user->role]));
    if (*user->subject)
        set(map, "subject", text(user->subject));
    set(map, "connected", json_boolean(user->connected));
    if (user->role != ROLE_SPECTATOR) {
        set(map, "head", numbers(user->head, PROTO_POSE));
        set(map, "feet", numbers(user->feet, 3));
        set_id(map, "ground", user->ground);
    }
    json_t *holding = add_array(map, "holding");
    for (int side = 0; side < HAND_SIDES; side++)
        if (user->holding[side])
            append(holding, hold_to_json("object", user->holding[side], side));
    add_zones(map, report, &user->zones);
    return map;
}

static const char *name_of(const report *report, const reported_object *object) {
    return object->own_name ? object->own_name : report->served->items[object->source].name;
}

static void add_holder(json_t *holders, object_holder holder) {
    for (int side = 0; side < HAND_SIDES; side++)
        if (holder.user && holder.hands >> side & 1)
            append(holders, hold_to_json("user", holder.user, side));
}

static void add_value(json_t *map, const proto_object *now) {
    if (now->has_value)
        set(map, "value", number(now->value));
    if (now->has_target)
        set(map, "target", number(now->target));
}

json_t *object_to_json(const report *report, const reported_object *object) {
    const proto_item *source = &report->served->items[object->source];
    const proto_object *now = &object->now;
    json_t *map = name_to_json(name_of(report, object));
    set(map, "id", json_integer(now->id));
    if (object->own_name)
        set(map, "like", text(source->name));
    set(map, "pose", numbers(now->pose, PROTO_POSE));
    set(map, "locked", json_boolean(object->locked));
    set_mark(map, "fastened", now->fastened);
    set_id(map, "parent", object->parent);
    set_id(map, "carrier", now->carrier);
    add_traits(map, source);
    add_value(map, now);
    if (now->socket)
        set(map, "socket", text(now->socket));
    json_t *holders = add_array(map, "holders");
    add_holder(holders, (object_holder){now->holder, now->hands});
    for (uint32_t i = 0; i < now->other_count; i++)
        add_holder(holders, now->others[i]);
    add_zones(map, report, &object->zones);
    return map;
}

static void add_joints(json_t *room, const report *report) {
    json_t *joints = add_array(room, "joints");
    for (size_t i = 0; i < report->object_count; i++) {
        const reported_object *object = &report->objects[i];
        const proto_joint *joint = &report->served->items[object->source].joint;
        if (!joint->type)
            continue;
        json_t *map = joint_to_json(name_to_json(name_of(report, object)), joint);
        set(map, "object", json_integer(object->now.id));
        add_value(map, &object->now);
        set(map, "locked", json_boolean(object->locked));
        append(joints, map);
    }
}

static pose pose_of(const double numbers[PROTO_POSE]) {
    return (pose){{(float)numbers[0], (float)numbers[1], (float)numbers[2]},
                  {(float)numbers[3], (float)numbers[4], (float)numbers[5], (float)numbers[6]}};
}

// Puts a socket or a zone where its parent now has it, if that is in the room.
static void follow_parent(const report *report, const proto_parent *parent, double position[3],
                          double rotation[4]) {
    for (size_t i = 0; parent->id && i < report->object_count; i++) {
        const proto_object *now = &report->objects[i].now;
        if (now->id != parent->id)
            continue;
        pose local = pose_of(parent->pose);
        quat outer = pose_of(now->pose).rotation;
        quat turn = quat_mul(outer, local.rotation);
        proto_point_from_view(position, quat_rotate(outer, local.position), now->pose);
        memcpy(rotation, (double[]){turn.x, turn.y, turn.z, turn.w}, sizeof(double[4]));
        return;
    }
}

// The list has the scene's own sockets, and not those on spawned copies of their parents.
static void add_sockets(json_t *room, const report *report) {
    const proto_socket *all = report->served->sockets;
    json_t *sockets = add_array(room, "sockets");
    for (size_t i = 0; i < report->served->scene->description.socket_count; i++) {
        proto_socket socket = all[i];
        follow_parent(report, &socket.parent, socket.position, (double[4]){0});
        append(sockets, socket_to_json(&socket));
    }
    for (size_t i = 0; i < report->object_count; i++) {
        const reported_object *object = &report->objects[i];
        object_id parent = object->socket ? all[object->socket - 1].parent.id : 0;
        if (object->socket && (!parent || parent == object->now.carrier))
            set(json_array_get(sockets, object->socket - 1), "object",
                json_integer(object->now.id));
    }
}

static json_t *occupied_zone_to_json(const report *report, uint32_t zone) {
    proto_zone placed = report->served->zones[zone - 1];
    follow_parent(report, &placed.parent, placed.position, placed.rotation);
    json_t *map = zone_to_json(&placed);
    json_t *users = add_array(map, "users");
    for (size_t i = 0; i < report->user_count; i++)
        if (zone_marked(&report->users[i].zones, zone))
            append(users, json_integer(report->users[i].id));
    json_t *objects = add_array(map, "objects");
    for (size_t i = 0; i < report->object_count; i++)
        if (zone_marked(&report->objects[i].zones, zone))
            append(objects, json_integer(report->objects[i].now.id));
    return map;
}

static void add_layers(json_t *room, const proto_layers *layers) {
    json_t *all = add_array(room, "layers");
    for (size_t i = 0; i < layers->count; i++) {
        json_t *layer = name_to_json(layers->names[i]);
        set(layer, "on", json_boolean(!(layers->off >> i & 1)));
        append(all, layer);
    }
}

// The caller frees it.
static char *explain_orphan(const orphan *orphan) {
    const saved_object *object = &orphan->object;
    const char *name = object->name, *like = object->spawned.like;
    switch (object->orphaned) {
    case ORPHAN_CHANGED:
        return memory_format("The joint of \"%s\" is not as it was, so %s.", like ? like : name,
                             like ? "this copy of it is gone" : "it starts afresh");
    case ORPHAN_NO_PARENT:
        return memory_format("The copy that \"%s\" was a part of is gone.", name);
    case ORPHAN_NAME_TAKEN:
        return memory_format("Another object now has the name of the copy \"%s\".", name);
    case ORPHAN_TOO_MANY:
        return memory_format("The room has too many objects to take the copy \"%s\".", name);
    case ORPHAN_TOO_FAR:
        return memory_format("\"%s\" was too far from where the scene now is.", name);
    case ORPHAN_NO_SOCKET:
        return memory_format("The socket that \"%s\" was in is gone, or no longer takes it.", name);
    case ORPHAN_BLOCKED:
        return memory_format(
            "Something now stands where \"%s\" was, so it is back in its first place.", name);
    default:
        break;
    }
    if (orphan->is_layer)
        return memory_format("The scene has no layer named \"%s\", which was switched off.", name);
    return like ? memory_format("The scene has no object named \"%s\", so its copy \"%s\" is gone.",
                                like, name)
                : memory_format("The scene has no object named \"%s\", which had been %s.", name,
                                object->removed   ? "removed"
                                : object->unmoved ? "locked or unlocked"
                                                  : "moved");
}

static void add_orphans(json_t *map, const list *orphans) {
    json_t *array = add_array(map, "orphans");
    for (size_t i = 0; i < orphans->count; i++) {
        const orphan *each = orphan_at(orphans, i);
        const saved_object *object = &each->object;
        json_t *entry = name_to_json(object->name);
        set(entry, "kind",
            text(each->is_layer         ? "layer"
                 : object->spawned.like ? "copy"
                                        : "object"));
        if (object->spawned.like)
            set(entry, "like", text(object->spawned.like));
        if (object->socket)
            set(entry, "socket", text(object->socket));
        set(entry, "reason", text(orphan_reasons[object->orphaned]));
        char *message = explain_orphan(each);
        set(entry, "message", text(message));
        free(message);
        append(array, entry);
    }
}

json_t *room_orphans_to_json(const char *name, const list *orphans) {
    json_t *map = name_to_json(name);
    add_orphans(map, orphans);
    return map;
}

json_t *room_to_json(const char *name, const report *report) {
    const scene_description *source = &report->served->scene->description;
    json_t *map = name_to_json(name);
    set(map, "scene", text(source->name));
    set(map, "tick", json_integer((json_int_t)report->tick));
    if (*report->recording.text)
        set(map, "recording", text(report->recording.text));
    json_t *users = add_array(map, "users");
    for (size_t i = 0; i < report->user_count; i++)
        append(users, user_to_json(report, &report->users[i]));
    json_t *objects = add_array(map, "objects");
    for (size_t i = 0; i < report->object_count; i++)
        append(objects, object_to_json(report, &report->objects[i]));
    add_joints(map, report);
    add_sockets(map, report);
    json_t *zones = add_array(map, "zones");
    for (uint32_t zone = 1; zone <= source->zone_count; zone++)
        append(zones, occupied_zone_to_json(report, zone));
    add_layers(map, &report->layers);
    add_orphans(map, &report->orphans);
    return map;
}

// ---- The rest

static json_t *field_to_json(const logged_event *event, event_field field) {
    if (event_fields[field].type == HOLDS_TEXT)
        return text(event->texts[field]);
    if (event_fields[field].type != HOLDS_DATE)
        return json_integer(event->numbers[field]);
    char date[DATE_BYTES];
    date_format(event->numbers[field], date);
    return text(date);
}

json_t *event_to_json(const logged_event *event) {
    json_t *map = json_object();
    for (event_field field = 0; field < FIELD_COUNT; field++)
        if (logged_event_has(event, field))
            set(map, event_fields[field].name, field_to_json(event, field));
    return map;
}

json_t *person_to_json(const char *name, const char *subject) {
    json_t *map = *name ? name_to_json(name) : json_object();
    if (*subject)
        set(map, "subject", text(subject));
    return map;
}

json_t *fault_to_json(error_code code, const char *message) {
    return json_pack("{s{ss so}}", "error", "code", names_error(code, NULL).code, "message",
                     text(message));
}

static int write_piece(const char *bytes, size_t size, void *out) {
    return buffer_append_packed(out, bytes, size);
}

void json_append(json_t *value, size_t flags, byte_buffer *out) {
    flags |= JSON_COMPACT | JSON_REAL_PRECISION(15);
    memory_require(json_dump_callback(value, write_piece, out, flags) == 0);
    json_decref(value);
}

void json_write_answer(json_t *value, byte_buffer *out) {
    json_append(value, 0, out);
    *(char *)memory_extend(out, 1) = '\n';
}
