#include "world/sockets.h"

#include <stdlib.h>
#include <string.h>

// A socket may be drawn a little inside its rack.
#define BURIED_DEPTH 0.02F

static bool accepts(const source_socket *socket, const object_info *info) {
    for (size_t i = 0; i < socket->accept_count; i++)
        if (strcmp(socket->accepts[i], info->source->name) == 0 ||
            strcmp(socket->accepts[i], object_info_name(info)) == 0)
            return true;
    return socket->accept_count == 0;
}

static bool is_in_view(collision_world collision, vec3 from, vec3 point) {
    vec3 line = vec_sub(point, from);
    capsule ray = {from, vec_add(from, vec_limit(line, max_f(vec_length(line) - BURIED_DEPTH, 0))),
                   0};
    query_set walls;
    query_set_of_barriers(&walls, collision, baked_statics(collision.baked, LAYER_FINE), ray);
    return !query_set_overlaps(&walls, ray);
}

// Either the object's origin or its middle may be what is brought to the socket.
static uint32_t find_socket(const socket_set *set, object_slot slot, vec3 eyes) {
    const scene_description *description = &set->scene->description;
    const object_state *object = object_at(set->collision, slot);
    uint32_t best = 0;
    float least = 1e30F;
    for (uint32_t i = 0;
         object->id && !object->joint && !object->holder && i < description->socket_count; i++) {
        const source_socket *socket = &description->sockets[i];
        vec3 at = baked_from_world(set->collision.baked, socket->position);
        float distance =
            min_f(vec_distance(at, object->pose.position), vec_distance(at, object->centre));
        if (!set->taken[i] && distance <= socket->radius && distance < least &&
            accepts(socket, &set->infos[slot - 1]) &&
            (is_in_view(set->collision, object->centre, at) ||
             is_in_view(set->collision, eyes, at))) {
            best = i + 1;
            least = distance;
        }
    }
    return best;
}

static uint32_t occupy(socket_set *set, object_slot slot, uint32_t socket) {
    if (socket) {
        set->taken[socket - 1] = true;
        object_at(set->collision, slot)->socket = socket;
    }
    return socket;
}

bool sockets_open(socket_set *set, const scene *scene, collision_world collision,
                  const object_info *infos) {
    *set = (socket_set){scene, collision, infos,
                        calloc(scene->description.socket_count + 1, sizeof(bool)),
                        calloc(collision.object_count + 1, sizeof(uint32_t))};
    if (!set->taken || !set->homes)
        return false;
    for (object_slot slot = 1; slot <= collision.object_count; slot++)
        set->homes[slot - 1] =
            occupy(set, slot, find_socket(set, slot, object_at(collision, slot)->pose.position));
    return true;
}

void sockets_close(socket_set *set) {
    free(set->taken);
    free(set->homes);
}

uint32_t sockets_home(const socket_set *set, object_slot slot) {
    return slot <= set->scene->description.object_count ? set->homes[slot - 1] : 0;
}

uint32_t sockets_restore(socket_set *set, object_slot slot) {
    uint32_t home = sockets_home(set, slot);
    return home && !set->taken[home - 1] ? occupy(set, slot, home) : 0;
}

static uint32_t put_in(socket_set *set, object_slot slot, uint32_t number) {
    if (!occupy(set, slot, number))
        return 0;
    object_state *state = object_at(set->collision, slot);
    const source_socket *socket = &set->scene->description.sockets[number - 1];
    const double *turn = socket->rotation;
    if (turn[0] == 0 && turn[1] == 0 && turn[2] == 0 && turn[3] == 0)
        turn = set->infos[slot - 1].source->placement.rotation;
    object_move(set->collision, slot, scene_pose(set->scene, socket->position, turn));
    state->velocity = state->spin = (vec3){0, 0, 0};
    return number;
}

uint32_t sockets_offer(socket_set *set, object_slot slot, vec3 eyes) {
    // Both hands may let go in one step.
    return object_at(set->collision, slot)->socket
               ? 0
               : put_in(set, slot, find_socket(set, slot, eyes));
}

uint32_t sockets_put(socket_set *set, object_slot slot, const char *name) {
    const scene_description *description = &set->scene->description;
    for (uint32_t i = 0; i < description->socket_count; i++)
        if (!set->taken[i] && strcmp(description->sockets[i].name, name) == 0 &&
            accepts(&description->sockets[i], &set->infos[slot - 1]))
            return put_in(set, slot, i + 1);
    return 0;
}

uint32_t sockets_vacate(socket_set *set, object_slot slot) {
    uint32_t *socket = &object_at(set->collision, slot)->socket;
    uint32_t left = *socket;
    if (left)
        set->taken[left - 1] = false;
    *socket = 0;
    return left;
}
