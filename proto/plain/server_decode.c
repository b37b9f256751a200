// The plain codec for messages from the server: decoding.
#include <float.h>
#include <string.h>

#include "proto/plain/reader.h"

static const char *const up_axes[] = {"y", "z", NULL};

static bool read_numbers(const map_reader *from, const char *key, key_need need, double *out,
                         size_t count) {
    return reader_numbers(from, key, need, FLT_MAX, out, count);
}

static double read_number(const map_reader *from, const char *key) {
    double number = 0;
    reader_number(from, key, REQUIRED, FLT_MAX, &number);
    return number;
}

static bool read_optional(const map_reader *from, const char *key, double *out) {
    return reader_number(from, key, OPTIONAL, FLT_MAX, out);
}

static const char *read_text(const map_reader *from, const char *key, key_need need) {
    return reader_text(from, key, need, SIZE_MAX);
}

static uint64_t read_tick(const map_reader *from) {
    uint64_t tick = 0;
    reader_whole(from, "tick", REQUIRED, PROTO_MAX_TICK, &tick);
    return tick;
}

// Reads a list of maps into new elements of `size` bytes.
static const void *read_each(const map_reader *from, const char *key, size_t size,
                             void (*read)(const map_reader *, void *), size_t *count) {
    msgpack_object_array list = reader_list(from, key);
    uint8_t *elements = reader_allocate(from, list.size * size);
    for (*count = 0; elements && *count < list.size && !reader_fault(from); ++*count) {
        map_reader element = reader_element(from, key, &list.ptr[*count]);
        read(&element, elements + *count * size);
    }
    return elements;
}

static const char *const *read_names(const map_reader *from, const char *key, size_t *count) {
    msgpack_object_array list = reader_list(from, key);
    const char **names = reader_allocate(from, list.size * sizeof *names);
    for (*count = 0; names && *count < list.size && !reader_fault(from); ++*count)
        names[*count] = reader_text_of(from, key, &list.ptr[*count], SIZE_MAX);
    return names;
}

static void read_hand(const map_reader *body, const char *key, proto_hand *hand) {
    map_reader from;
    hand->detail = DETAIL_UNTRACKED;
    hand->touching = hand->holding = 0;
    hand->rounded = false;
    if (!reader_map(body, key, OPTIONAL, &from))
        return;
    if (read_numbers(&from, "joints", OPTIONAL, hand->joints, (size_t)HAND_JOINTS * 3))
        hand->detail = DETAIL_JOINTS;
    else if (read_numbers(&from, "wrist", REQUIRED, hand->wrist, PROTO_POSE))
        hand->detail = DETAIL_WRIST;
    hand->holding = reader_id(&from, "holding", OPTIONAL);
    msgpack_object_array touching = reader_list(&from, "touching");
    for (uint32_t i = 0; i < touching.size; i++) {
        const msgpack_object *joint = &touching.ptr[i];
        if (joint->type == MSGPACK_OBJECT_POSITIVE_INTEGER && joint->via.u64 < HAND_JOINTS)
            hand->touching |= 1U << joint->via.u64;
        else
            reader_fail(&from, ERROR_INVALID, "touching", "must hold joint indexes");
    }
}

static void read_avatar(const map_reader *from, void *out) {
    proto_avatar *avatar = out;
    avatar->id = reader_id(from, "id", OPTIONAL);
    read_numbers(from, "head", REQUIRED, avatar->head, PROTO_POSE);
    read_numbers(from, "feet", REQUIRED, avatar->feet, 3);
    for (int side = 0; side < HAND_SIDES; side++)
        read_hand(from, names_of_hands[side], &avatar->hands[side]);
    avatar->ground = reader_id(from, "ground", OPTIONAL);
}

// Where a user's hands on the object are noted, or NULL if it has too many holders.
static uint32_t *hands_of(proto_object *object, user_id user) {
    if (!object->holder || object->holder == user) {
        object->holder = user;
        return &object->hands;
    }
    for (uint32_t i = 0; i < object->other_count; i++)
        if (object->others[i].user == user)
            return &object->others[i].hands;
    if (object->other_count == OBJECT_MOST_HOLDERS - 1)
        return NULL;
    object->others[object->other_count].user = user;
    return &object->others[object->other_count++].hands;
}

static void read_object(const map_reader *from, void *out) {
    proto_object *object = out;
    *object = (proto_object){.id = reader_id(from, "id", REQUIRED)};
    read_numbers(from, "pose", REQUIRED, object->pose, PROTO_POSE);
    object->has_value = read_optional(from, "value", &object->value);
    object->has_target = read_optional(from, "target", &object->target);
    object->carrier = reader_id(from, "carrier", OPTIONAL);
    object->fastened = reader_flag(from, "fastened");
    object->socket = read_text(from, "socket", OPTIONAL);
    msgpack_object_array holders = reader_list(from, "holders");
    for (uint32_t i = 0; i < holders.size; i++) {
        map_reader holder = reader_element(from, "holders", &holders.ptr[i]);
        uint32_t user = reader_id(&holder, "user", REQUIRED);
        int side = reader_choice(&holder, "hand", REQUIRED, names_of_hands, ERROR_INVALID);
        uint32_t *hands = user ? hands_of(object, user) : NULL;
        if (hands)
            *hands |= side < 0 ? 0 : 1U << side;
        else
            reader_fail(from, ERROR_INVALID, "holders", "must name at most %d users, by ids from 1",
                        OBJECT_MOST_HOLDERS);
    }
}

static void read_you(const map_reader *from, proto_state *state) {
    proto_rig *rig = &state->rig;
    rig->seq = reader_id(from, "seq", REQUIRED);
    rig->epoch = reader_id(from, "epoch", REQUIRED);
    state->has_body = read_numbers(from, "origin", OPTIONAL, rig->origin, 3);
    if (!state->has_body)
        return;
    rig->yaw = (float)read_number(from, "yaw");
    rig->fade = (float)read_number(from, "fade");
    rig->grounded = reader_flag(from, "grounded");
    rig->climbing = reader_flag(from, "climbing");
    msgpack_object_array bump = reader_list(from, "bump");
    for (uint32_t i = 0; i < bump.size; i++) {
        int segment = reader_name_index(&bump.ptr[i], names_of_bump_segments);
        rig->bump |= segment < 0 ? 0 : 1U << segment;
    }
    read_avatar(from, &state->body);
}

static void read_state(const map_reader *from, proto_state *state) {
    state->tick = read_tick(from);
    map_reader you;
    if (reader_map(from, "you", REQUIRED, &you))
        read_you(&you, state);
    state->users = read_each(from, "users", sizeof(proto_avatar), read_avatar, &state->user_count);
    state->objects =
        read_each(from, "objects", sizeof(proto_object), read_object, &state->object_count);
}

static void read_user(const map_reader *from, void *out) {
    proto_user *user = out;
    user->id = reader_id(from, "id", REQUIRED);
    user->name = read_text(from, "name", REQUIRED);
    int role = reader_choice(from, "role", REQUIRED, names_of_roles, ERROR_NONE);
    user->role = role < 0 ? ROLE_PARTICIPANT : (proto_role)role;
}

static void read_joint(const map_reader *from, proto_joint *joint) {
    joint->type = read_text(from, "type", REQUIRED);
    read_numbers(from, "anchor", REQUIRED, joint->anchor, 3);
    read_numbers(from, "axis", REQUIRED, joint->axis, 3);
    joint->min = read_number(from, "min");
    joint->max = read_number(from, "max");
    joint->locked = reader_flag(from, "locked");
    read_optional(from, "pitch", &joint->pitch);
    joint->comes_out = reader_flag(from, "comes_out");
    joint->has_spring = read_optional(from, "spring", &joint->spring);
    read_optional(from, "speed", &joint->speed);
    joint->tools = read_names(from, "tool", &joint->tool_count);
    map_reader labels;
    if (!reader_map(from, "labels", OPTIONAL, &labels))
        return;
    joint->labels[0] = read_text(&labels, "min", OPTIONAL);
    joint->labels[1] = read_text(&labels, "max", OPTIONAL);
}

static void read_item(const map_reader *from, void *out) {
    proto_item *item = out;
    *item = (proto_item){.name = read_text(from, "name", REQUIRED)};
    read_object(from, &item->now);
    item->like = read_text(from, "like", OPTIONAL);
    item->mesh = read_text(from, "mesh", REQUIRED);
    item->z_up = reader_choice(from, "up", REQUIRED, up_axes, ERROR_INVALID) == 1;
    read_numbers(from, "scale", REQUIRED, item->scale, 3);
    item->has_node = reader_has(from, "node");
    item->node = reader_id(from, "node", OPTIONAL);
    if (item->has_node)
        read_numbers(from, "matrix", REQUIRED, item->matrix, PROTO_MATRIX);
    read_numbers(from, "min", REQUIRED, item->min, 3);
    read_numbers(from, "max", REQUIRED, item->max, 3);
    item->locked = reader_flag(from, "locked");
    item->parent = reader_id(from, "parent", OPTIONAL);
    read_optional(from, "mass", &item->mass);
    item->tool = reader_flag(from, "tool");
    item->ratchet = reader_flag(from, "ratchet");
    item->climb = reader_flag(from, "climb");
    item->has_mate = read_numbers(from, "mate", OPTIONAL, item->mate, PROTO_POSE);
    map_reader inner;
    if (reader_map(from, "joint", OPTIONAL, &inner))
        read_joint(&inner, &item->joint);
    if (reader_map(from, "animation", OPTIONAL, &inner))
        item->animation =
            (proto_animation){true, reader_flag(&inner, "loops"), read_number(&inner, "duration")};
}

static void read_parent(const map_reader *from, proto_parent *parent) {
    parent->id = reader_id(from, "parent", OPTIONAL);
    parent->name = read_text(from, "parent_name", OPTIONAL);
    if (parent->id)
        read_numbers(from, "in_parent", REQUIRED, parent->pose, PROTO_POSE);
}

static void read_socket(const map_reader *from, void *out) {
    proto_socket *socket = out;
    *socket = (proto_socket){.name = read_text(from, "name", REQUIRED),
                             .radius = read_number(from, "radius")};
    read_numbers(from, "position", REQUIRED, socket->position, 3);
    socket->has_rotation = read_numbers(from, "rotation", OPTIONAL, socket->rotation, 4);
    socket->accepts = read_names(from, "accepts", &socket->accept_count);
    read_parent(from, &socket->parent);
    socket->part = reader_flag(from, "part");
    socket->thread = reader_flag(from, "thread");
}

static void read_zone(const map_reader *from, void *out) {
    proto_zone *zone = out;
    *zone = (proto_zone){.name = read_text(from, "name", REQUIRED)};
    read_numbers(from, "position", REQUIRED, zone->position, 3);
    read_numbers(from, "rotation", REQUIRED, zone->rotation, 4);
    read_numbers(from, "size", REQUIRED, zone->size, 3);
    read_parent(from, &zone->parent);
}

static void read_welcome(const map_reader *from, proto_welcome *welcome) {
    welcome->id = reader_id(from, "id", REQUIRED);
    welcome->resume = read_text(from, "resume", REQUIRED);
    welcome->tick_rate = reader_id(from, "tick_rate", REQUIRED);
    welcome->send_rate = reader_id(from, "send_rate", REQUIRED);
    read_optional(from, "strength", &welcome->strength);
    welcome->recording = read_text(from, "recording", OPTIONAL);
    map_reader scene;
    if (reader_map(from, "scene", REQUIRED, &scene)) {
        welcome->scene_name = read_text(&scene, "name", REQUIRED);
        welcome->scene_url = read_text(&scene, "url", REQUIRED);
        reader_numbers(&scene, "origin", OPTIONAL, PROTO_MAX_WORLD_COORDINATE, welcome->origin, 3);
    }
    welcome->users = read_each(from, "users", sizeof(proto_user), read_user, &welcome->user_count);
    welcome->objects =
        read_each(from, "objects", sizeof(proto_item), read_item, &welcome->object_count);
    welcome->sockets =
        read_each(from, "sockets", sizeof(proto_socket), read_socket, &welcome->socket_count);
    welcome->zones = read_each(from, "zones", sizeof(proto_zone), read_zone, &welcome->zone_count);
}

static void read_event(const map_reader *from, proto_event *event) {
    event->kind = read_text(from, "kind", REQUIRED);
    event->reason = read_text(from, "reason", OPTIONAL);
    event->label = read_text(from, "label", OPTIONAL);
    event->name = read_text(from, "name", OPTIONAL);
    event->tick = read_tick(from);
    event->user = reader_id(from, "user", OPTIONAL);
    event->object = reader_id(from, "object", OPTIONAL);
    int role = reader_choice(from, "role", OPTIONAL, names_of_roles, ERROR_NONE);
    event->has_role = role >= 0;
    event->role = role < 0 ? ROLE_PARTICIPANT : (proto_role)role;
    int side = reader_choice(from, "hand", OPTIONAL, names_of_hands, ERROR_INVALID);
    event->has_hand = side >= 0;
    event->hand = side < 0 ? HAND_LEFT : (hand_side)side;
    event->by = reader_id(from, "by", OPTIONAL);
    map_reader listed;
    proto_item *item =
        reader_map(from, "item", OPTIONAL, &listed) ? reader_allocate(from, sizeof *item) : NULL;
    if (item)
        read_item(&listed, item);
    event->item = item;
}

static void read_result(const map_reader *from, proto_result *result) {
    reader_signed(from, "id", REQUIRED, &result->id);
    result->object = reader_id(from, "object", OPTIONAL);
    result->has_value = read_optional(from, "value", &result->value);
    result->has_target = read_optional(from, "target", &result->target);
    map_reader error;
    if (!reader_map(from, "error", OPTIONAL, &error))
        return;
    result->code = read_text(&error, "code", REQUIRED);
    result->message = read_text(&error, "message", REQUIRED);
}

const plain_fault *plain_decode_server(plain_decoder *decoder, const void *bytes, size_t size,
                                       server_message *message) {
    map_reader from = reader_open(decoder, bytes, size);
    int kind = reader_choice(&from, "type", REQUIRED, names_of_server_kinds, ERROR_NONE);
    memset(message, 0, sizeof *message);
    message->kind = kind < 0 ? SERVER_UNKNOWN : (server_kind)kind;
    switch (message->kind) {
    case SERVER_WELCOME:
        read_welcome(&from, &message->welcome);
        break;
    case SERVER_STATE:
        read_state(&from, &message->state);
        break;
    case SERVER_EVENT:
        read_event(&from, &message->event);
        break;
    case SERVER_RELAY:
        message->relay.topic = read_text(&from, "topic", REQUIRED);
        message->relay.data = reader_value(&from, "data");
        message->relay.to = reader_id(&from, "to", OPTIONAL);
        message->relay.from = reader_id(&from, "from", REQUIRED);
        if (message->relay.from == 0)
            reader_fail(&from, ERROR_INVALID, "from", "must be a user id, and those start at 1");
        break;
    case SERVER_PONG:
        message->pong.t = reader_value(&from, "t");
        message->pong.tick = read_tick(&from);
        break;
    case SERVER_ERROR:
        message->error.code = read_text(&from, "code", REQUIRED);
        message->error.message = read_text(&from, "message", REQUIRED);
        message->error.fatal = reader_flag(&from, "fatal");
        message->error.retry = reader_flag(&from, "retry");
        break;
    case SERVER_RESULT:
        read_result(&from, &message->result);
        break;
    case SERVER_UNKNOWN:
        break;
    }
    return reader_fault(&from);
}
