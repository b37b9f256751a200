// The plain codec for messages from the server: encoding.
#include "proto/plain/plain.h"
#include "proto/plain/writer.h"

// Writes the set bits as a list: of their names, or with no names of their indexes.
static void write_bits(map_writer *map, const char *key, uint32_t bits, const char *const *names) {
    writer_list(map, key, __builtin_popcount(bits));
    for (; bits; bits &= bits - 1) {
        int index = __builtin_ctz(bits);
        if (names)
            writer_put_text(map->out, names[index]);
        else
            writer_put_whole(map->out, index);
    }
}

static void write_hand(map_writer *body, const char *key, const proto_hand *hand) {
    if (hand->detail == DETAIL_UNTRACKED)
        return;
    map_writer map = writer_inner(body, key);
    if (hand->detail == DETAIL_JOINTS)
        writer_coordinates(&map, "joints", hand->joints, (size_t)HAND_JOINTS * 3);
    else
        writer_coordinates(&map, "wrist", hand->wrist, PROTO_POSE);
    write_bits(&map, "touching", hand->touching, NULL);
    writer_id(&map, "holding", hand->holding);
}

void plain_state_body(byte_buffer *out, const proto_avatar *avatar) {
    map_writer body = writer_entries(out);
    writer_coordinates(&body, "head", avatar->head, PROTO_POSE);
    writer_coordinates(&body, "feet", avatar->feet, 3);
    for (int side = 0; side < HAND_SIDES; side++)
        write_hand(&body, names_of_hands[side], &avatar->hands[side]);
    writer_id(&body, "ground", avatar->ground);
}

void plain_state_opening(byte_buffer *out, uint64_t tick, const proto_rig *rig,
                         uint32_t body_keys) {
    map_writer state = writer_message(out, names_of_server_kinds[SERVER_STATE]);
    writer_whole(&state, "tick", tick);
    writer_key(&state, "you");
    writer_expect(&state, 2); // `users` and `objects`

    map_writer you = writer_map(out);
    writer_whole(&you, "seq", rig->seq);
    writer_whole(&you, "epoch", rig->epoch);
    if (body_keys == 0)
        return;
    writer_coordinates(&you, "origin", rig->origin, 3);
    writer_float(&you, "yaw", rig->yaw);
    writer_flag(&you, "grounded", rig->grounded);
    if (rig->climbing)
        writer_flag(&you, "climbing", true);
    writer_float(&you, "fade", rig->fade);
    write_bits(&you, "bump", rig->bump, names_of_bump_segments);
    writer_expect(&you, body_keys);
}

void plain_state_users(byte_buffer *out, size_t count) {
    writer_put_text(out, "users");
    writer_put_array(out, count);
}

void plain_state_user(byte_buffer *out, user_id id, uint32_t body_keys) {
    map_writer user = writer_map(out);
    writer_whole(&user, "id", id);
    writer_expect(&user, body_keys);
}

void plain_state_objects(byte_buffer *out, size_t count) {
    writer_put_text(out, "objects");
    writer_put_array(out, count);
}

static void write_holder(byte_buffer *out, object_holder holder) {
    for (uint32_t hands = holder.hands; hands; hands &= hands - 1) {
        map_writer map = writer_map(out);
        writer_whole(&map, "user", holder.user);
        writer_text(&map, "hand", names_of_hands[__builtin_ctz(hands)]);
    }
}

static void write_holders(map_writer *map, const proto_object *object) {
    object_holder first = {object->holder, object->holder ? object->hands : 0};
    size_t count = __builtin_popcount(first.hands);
    for (uint32_t i = 0; i < object->other_count; i++)
        count += __builtin_popcount(object->others[i].hands);
    writer_list(map, "holders", count);
    write_holder(map->out, first);
    for (uint32_t i = 0; i < object->other_count; i++)
        write_holder(map->out, object->others[i]);
}

static map_writer write_object(byte_buffer *out, const proto_object *object) {
    map_writer map = writer_map(out);
    writer_whole(&map, "id", object->id);
    writer_coordinates(&map, "pose", object->pose, PROTO_POSE);
    write_holders(&map, object);
    if (object->has_value)
        writer_double(&map, "value", object->value);
    writer_text(&map, "socket", object->socket);
    writer_id(&map, "carrier", object->carrier);
    writer_mark(&map, "fastened", object->fastened);
    if (object->has_target)
        writer_double(&map, "target", object->target);
    return map;
}

void plain_state_object(byte_buffer *out, const proto_object *object) {
    write_object(out, object);
}

static void write_state(byte_buffer *out, const proto_state *state) {
    plain_state_opening(out, state->tick, &state->rig,
                        state->has_body ? plain_state_body_keys(&state->body) : 0);
    if (state->has_body)
        plain_state_body(out, &state->body);
    plain_state_users(out, state->user_count);
    for (size_t i = 0; i < state->user_count; i++) {
        plain_state_user(out, state->users[i].id, plain_state_body_keys(&state->users[i]));
        plain_state_body(out, &state->users[i]);
    }
    plain_state_objects(out, state->object_count);
    for (size_t i = 0; i < state->object_count; i++)
        plain_state_object(out, &state->objects[i]);
}

static void write_names(map_writer *map, const char *key, const char *const *names, size_t count) {
    writer_list(map, key, count);
    for (size_t i = 0; i < count; i++)
        writer_put_text(map->out, names[i]);
}

static void write_unless_zero(map_writer *map, const char *key, double number) {
    if (number != 0)
        writer_double(map, key, number);
}

static void write_joint(map_writer *item, const proto_joint *joint) {
    map_writer map = writer_inner(item, "joint");
    writer_text(&map, "type", joint->type);
    writer_doubles(&map, "anchor", joint->anchor, 3);
    writer_doubles(&map, "axis", joint->axis, 3);
    writer_double(&map, "min", joint->min);
    writer_double(&map, "max", joint->max);
    writer_flag(&map, "locked", joint->locked);
    write_unless_zero(&map, "pitch", joint->pitch);
    writer_mark(&map, "comes_out", joint->comes_out);
    if (joint->has_spring)
        writer_double(&map, "spring", joint->spring);
    write_unless_zero(&map, "speed", joint->speed);
    if (joint->tool_count)
        write_names(&map, "tool", joint->tools, joint->tool_count);
    if (!joint->labels[0] && !joint->labels[1])
        return;
    map_writer labels = writer_inner(&map, "labels");
    writer_text(&labels, "min", joint->labels[0]);
    writer_text(&labels, "max", joint->labels[1]);
}

void plain_put_item(byte_buffer *out, const proto_item *item) {
    map_writer map = write_object(out, &item->now);
    writer_text(&map, "name", item->name);
    writer_text(&map, "like", item->like);
    writer_text(&map, "mesh", item->mesh);
    writer_text(&map, "up", item->z_up ? "z" : "y");
    writer_doubles(&map, "scale", item->scale, 3);
    if (item->has_node) {
        writer_whole(&map, "node", item->node);
        writer_doubles(&map, "matrix", item->matrix, PROTO_MATRIX);
    }
    writer_coordinates(&map, "min", item->min, 3);
    writer_coordinates(&map, "max", item->max, 3);
    writer_mark(&map, "locked", item->locked);
    writer_id(&map, "parent", item->parent);
    write_unless_zero(&map, "mass", item->mass);
    writer_mark(&map, "tool", item->tool);
    writer_mark(&map, "ratchet", item->ratchet);
    writer_mark(&map, "climb", item->climb);
    if (item->has_mate)
        writer_doubles(&map, "mate", item->mate, PROTO_POSE);
    if (item->joint.type)
        write_joint(&map, &item->joint);
    if (!item->animation.given)
        return;
    map_writer animation = writer_inner(&map, "animation");
    writer_double(&animation, "duration", item->animation.duration);
    writer_flag(&animation, "loops", item->animation.loops);
}

void plain_put_user(byte_buffer *out, const proto_user *user) {
    map_writer map = writer_map(out);
    writer_whole(&map, "id", user->id);
    writer_text(&map, "name", user->name);
    writer_text(&map, "role", names_of_roles[user->role]);
}

static void write_parent(map_writer *map, const proto_parent *parent) {
    if (!parent->id)
        return;
    writer_id(map, "parent", parent->id);
    writer_text(map, "parent_name", parent->name);
    writer_doubles(map, "in_parent", parent->pose, PROTO_POSE);
}

static void write_socket(byte_buffer *out, const proto_socket *socket) {
    map_writer map = writer_map(out);
    writer_text(&map, "name", socket->name);
    writer_coordinates(&map, "position", socket->position, 3);
    if (socket->has_rotation)
        writer_doubles(&map, "rotation", socket->rotation, 4);
    writer_double(&map, "radius", socket->radius);
    write_names(&map, "accepts", socket->accepts, socket->accept_count);
    write_parent(&map, &socket->parent);
    writer_mark(&map, "part", socket->part);
    writer_mark(&map, "thread", socket->thread);
}

static void write_zone(byte_buffer *out, const proto_zone *zone) {
    map_writer map = writer_map(out);
    writer_text(&map, "name", zone->name);
    writer_doubles(&map, "position", zone->position, 3);
    writer_doubles(&map, "rotation", zone->rotation, 4);
    writer_doubles(&map, "size", zone->size, 3);
    write_parent(&map, &zone->parent);
}

void plain_put_layers(byte_buffer *out, const proto_layers *layers) {
    writer_put_array(out, layers->count);
    for (size_t i = 0; i < layers->count; i++) {
        map_writer map = writer_map(out);
        writer_text(&map, "name", layers->names[i]);
        writer_flag(&map, "on", !(layers->off >> i & 1));
    }
}

static void write_solver(map_writer *welcome, const proto_solver *solver) {
    map_writer map = writer_inner(welcome, "solver");
    writer_text(&map, "module", solver->module);
    writer_text(&map, "scene", solver->scene);
    writer_text(&map, "parts", solver->parts);
    writer_text(&map, "version", solver->version);
    writer_bytes(&map, "objects", solver->objects.bytes, solver->objects.size);
}

static void write_welcome(map_writer *map, const proto_welcome *welcome) {
    writer_whole(map, "id", welcome->id);
    writer_text(map, "resume", welcome->resume);
    writer_whole(map, "tick_rate", welcome->tick_rate);
    writer_whole(map, "send_rate", welcome->send_rate);
    writer_double(map, "strength", welcome->strength);
    writer_text(map, "recording", welcome->recording);
    if (welcome->fence)
        writer_whole(map, "fence", welcome->fence);

    map_writer scene = writer_inner(map, "scene");
    writer_text(&scene, "name", welcome->scene_name);
    writer_text(&scene, "url", welcome->scene_url);
    writer_text(&scene, "version", welcome->scene_version);
    writer_doubles(&scene, "origin", welcome->origin, 3);
    if (welcome->solver.module)
        write_solver(map, &welcome->solver);

    writer_list(map, "users", welcome->user_count);
    for (size_t i = 0; i < welcome->user_count; i++)
        plain_put_user(map->out, &welcome->users[i]);

    writer_list(map, "objects", welcome->object_count);
    if (welcome->encoded_objects.size)
        buffer_append(map->out, welcome->encoded_objects.bytes, welcome->encoded_objects.size);
    for (size_t i = 0; i < welcome->object_count && !welcome->encoded_objects.size; i++)
        plain_put_item(map->out, &welcome->objects[i]);

    writer_list(map, "sockets", welcome->socket_count);
    for (size_t i = 0; i < welcome->socket_count; i++)
        write_socket(map->out, &welcome->sockets[i]);

    writer_list(map, "zones", welcome->zone_count);
    for (size_t i = 0; i < welcome->zone_count; i++)
        write_zone(map->out, &welcome->zones[i]);

    if (welcome->layers.count) {
        writer_key(map, "layers");
        plain_put_layers(map->out, &welcome->layers);
    }
}

static void write_event(map_writer *map, const proto_event *event) {
    writer_text(map, "kind", event->kind);
    writer_whole(map, "tick", event->tick);
    writer_id(map, "user", event->user);
    writer_text(map, "name", event->name);
    writer_text(map, "role", event->has_role ? names_of_roles[event->role] : NULL);
    writer_text(map, "hand", event->has_hand ? names_of_hands[event->hand] : NULL);
    writer_id(map, "object", event->object);
    writer_text(map, "reason", event->reason);
    writer_text(map, "label", event->label);
    writer_id(map, "by", event->by);
    if (event->item) {
        writer_key(map, "item");
        plain_put_item(map->out, event->item);
    }
    if (event->solver.size)
        writer_bytes(map, "solver", event->solver.bytes, event->solver.size);
}

static void write_result(map_writer *map, const proto_result *result) {
    writer_signed(map, "id", result->id);
    writer_id(map, "object", result->object);
    if (result->has_value)
        writer_double(map, "value", result->value);
    if (result->has_target)
        writer_double(map, "target", result->target);
    if (!result->code)
        return;
    map_writer error = writer_inner(map, "error");
    writer_text(&error, "code", result->code);
    writer_text(&error, "message", result->message);
}

void plain_encode_server(byte_buffer *out, const server_message *message) {
    if (message->kind == SERVER_STATE) {
        write_state(out, &message->state);
        return;
    }
    map_writer map = writer_message(out, names_of_server_kinds[message->kind]);
    switch (message->kind) {
    case SERVER_WELCOME:
        write_welcome(&map, &message->welcome);
        break;
    case SERVER_EVENT:
        write_event(&map, &message->event);
        break;
    case SERVER_RELAY:
        writer_text(&map, "topic", message->relay.topic);
        writer_value(&map, "data", message->relay.data);
        writer_id(&map, "to", message->relay.to);
        writer_id(&map, "from", message->relay.from);
        break;
    case SERVER_PONG:
        writer_value(&map, "t", message->pong.t);
        writer_whole(&map, "tick", message->pong.tick);
        break;
    case SERVER_ERROR:
        writer_text(&map, "code", message->error.code);
        writer_text(&map, "message", message->error.message);
        writer_flag(&map, "fatal", message->error.fatal);
        writer_flag(&map, "retry", message->error.retry);
        break;
    case SERVER_RESULT:
        write_result(&map, &message->result);
        break;
    case SERVER_STATE:
    case SERVER_UNKNOWN:
        break;
    }
}
