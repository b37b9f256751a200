#include "collision/object/socket.h"

#include "collision/object/depenetrate.h"
#include "collision/object/joint.h"
#include "collision/object/slide.h"

// A socket may be drawn a little inside its rack.
#define BURIED_DEPTH 0.02F

// A seat that is no deeper in a neighbour than this is flush with it. A part that gets this near,
// but for the skin and a slight tilt, has arrived.
#define FLUSH_DEPTH 0.003F
#define ARRIVED 0.006F
enum { MOST_SLIDES = 4 };

// A part is drawn all the way within this share of a socket's range. The pull fades between two
// angles, as turn_between measures them: 45 and 90 degrees.
#define GUIDE_CORE 0.4F
#define GUIDE_FULL_TURN 0.765F
#define GUIDE_NO_TURN 1.414F

object_slot socket_occupant(const collision_world *collision, seat place) {
    if (place.parent) {
        object_slot child = object_at(collision, place.parent)->first_child;
        while (child && object_at(collision, child)->socket != place.socket)
            child = object_at(collision, child)->next_sibling;
        return child;
    }
    for (object_slot slot = 1; slot <= collision->object_count; slot++)
        if (object_at(collision, slot)->socket == place.socket)
            return slot;
    return 0;
}

static bool accepts(const collision_world *collision, const socket_def *socket, object_slot slot) {
    if (socket->thread)
        return joint_of(collision, slot)->comes_out &&
               object_at(collision, slot)->shape + 1 == socket->thread;
    return socket->accepts.count == 0 || object_is_named(collision, slot, socket->accepts);
}

// Recursion over a tree is bounded by its depth, which sockets must not raise without end.
static bool has_headroom(const collision_world *collision, object_slot parent) {
    int depth = 0;
    for (; parent; parent = object_at(collision, parent)->parent)
        depth++;
    return depth <= ASSEMBLY_MOST_DEPTH;
}

bool socket_is_open(const collision_world *collision, seat place, object_slot slot) {
    return accepts(collision, baked_socket(collision->baked, place.socket), slot) &&
           !assembly_has(collision, slot, place.parent) && has_headroom(collision, place.parent) &&
           !socket_occupant(collision, place);
}

static const object_model *model_under(const collision_world *collision, object_slot parent) {
    return baked_model(collision->baked, parent ? object_at(collision, parent)->model : 0);
}

// Goes through all sockets, from all zero. Returns false after the last.
static bool next_seat(const collision_world *collision, seat *place) {
    place->socket = place->socket ? baked_socket(collision->baked, place->socket)->next
                                  : model_under(collision, 0)->first_socket;
    while (!place->socket && collision->baked->carried_sockets &&
           place->parent < collision->object_count)
        if (object_at(collision, ++place->parent)->id)
            place->socket = model_under(collision, place->parent)->first_socket;
    return place->socket;
}

static pose mount_of(const collision_world *collision, seat place, object_slot slot) {
    const socket_def *socket = baked_socket(collision->baked, place.socket);
    const object_model *model = object_model_of(collision, slot);
    quat rotation = socket->turns
                        ? quat_mul(socket->seat.rotation, quat_inverse(model->mate.rotation))
                        : quat_mul(quat_inverse(model_under(collision, place.parent)->rotation),
                                   model->rotation);
    return (pose){vec_sub(socket->seat.position, quat_rotate(rotation, model->mate.position)),
                  rotation};
}

// Where the object would sit. A screw starts at any angle about its axis, so it gets the one that
// is nearest to `from`.
static pose pose_on(const collision_world *collision, seat place, object_slot slot, pose from) {
    pose seated =
        pose_compose(object_frame(collision, place.parent), mount_of(collision, place, slot));
    if (!baked_socket(collision->baked, place.socket)->thread)
        return seated;
    const joint_def *joint = joint_of(collision, slot);
    seated = pose_compose(seated, joint_motion(collision->baked, joint, joint->max));
    quat off = quat_mul(quat_inverse(seated.rotation), from.rotation);
    vec3 about = vec_scale(joint->axis, vec_dot((vec3){off.x, off.y, off.z}, joint->axis));
    quat roll = quat_unit((quat){about.x, about.y, about.z, off.w});
    return pose_compose(seated,
                        (pose){vec_sub(joint->anchor, quat_rotate(roll, joint->anchor)), roll});
}

// The point, in the object's frame, that tells how near it is to its seat. Its origin may be
// anywhere.
static vec3 leading_point(const collision_world *collision, object_slot slot) {
    const object_model *model = object_model_of(collision, slot);
    return model->has_mate ? model->mate.position : object_shape_of(collision, slot)->centre;
}

// With no mating point, either its origin or its middle may be what is brought to the socket.
static float distance_to(const collision_world *collision, object_slot slot, pose seated) {
    const object_state *object = object_at(collision, slot);
    vec3 point = leading_point(collision, slot);
    float distance = vec_distance(pose_apply(seated, point), pose_apply(object->pose, point));
    if (object_model_of(collision, slot)->has_mate)
        return distance;
    return min_f(distance, min_f(vec_distance(seated.position, object->pose.position),
                                 vec_distance(seated.position, object->centre)));
}

static bool is_in_view(const collision_world *collision, seat place, vec3 from, vec3 point) {
    vec3 line = vec_sub(point, from);
    capsule ray = {from, vec_add(from, vec_limit(line, max_f(vec_length(line) - BURIED_DEPTH, 0))),
                   0};
    query_set walls;
    query_set_of_barriers(&walls, collision, baked_statics(collision->baked, FILTER_FINE), ray);
    query_set_remove(&walls, place.parent);
    return !query_set_overlaps(&walls, ray);
}

// A screw's hole, and a part's origin, may well be deep in a wall.
static bool is_reachable(const collision_world *collision, seat place, object_slot slot,
                         pose seated, vec3 eyes) {
    vec3 points[] = {pose_apply(seated, object_model_of(collision, slot)->mate.position),
                     object_centre_at(collision, slot, seated)};
    int count = baked_socket(collision->baked, place.socket)->guide > 0 ? 2 : 1;
    for (int i = 0; i < count; i++)
        if (is_in_view(collision, place, object_at(collision, slot)->centre, points[i]) ||
            is_in_view(collision, place, eyes, points[i]))
            return true;
    return false;
}

seat socket_find(const collision_world *collision, object_slot slot, vec3 eyes) {
    pose now = object_at(collision, slot)->pose;
    seat best = {0, 0};
    float least = 1e30F;
    for (seat place = {0, 0}; next_seat(collision, &place);) {
        const socket_def *socket = baked_socket(collision->baked, place.socket);
        if (!accepts(collision, socket, slot))
            continue;
        pose seated = pose_on(collision, place, slot, now);
        float distance = distance_to(collision, slot, seated);
        if (distance <= socket->radius && distance < least &&
            turn_between(now.rotation, seated.rotation) <= socket->widest_turn &&
            socket_is_open(collision, place, slot) &&
            is_reachable(collision, place, slot, seated, eyes)) {
            best = place;
            least = distance;
        }
    }
    return best;
}

void socket_put(const collision_world *collision, object_slot slot, seat place) {
    object_state *object = object_at(collision, slot);
    assembly_attach(collision, slot, place.parent);
    object->socket = place.socket;
    object->joint = baked_socket(collision->baked, place.socket)->thread;
    object->mount = mount_of(collision, place, slot);
    object->overlap = OVERLAP_NONE;
    object->velocity = object->spin = (vec3){0, 0, 0};
    joint_set(collision, slot, object->joint ? joint_of(collision, slot)->max : object->value);
}

// Parts are often modelled into one another, as a bolt is into a casing that has no hole. A part
// may go back into what is fixed there, unless that is what it requires to be gone.
static bool is_modelled_into(const collision_world *collision, seat place, object_slot slot,
                             pose seated, object_slot other) {
    const object_state *neighbour = object_at(collision, other);
    if (other != place.parent &&
        (object_at(collision, slot)->unmet ||
         !(neighbour->joint || neighbour->socket || assembly_has(collision, other, place.parent))))
        return false;
    query_set one;
    query_set_of_object(&one, collision, other);
    vec3 shift;
    return !depenetrate_find_shift(&one, slot, seated, &shift) || vec_length(shift) > FLUSH_DEPTH;
}

static bool can_get_to(const collision_world *collision, seat place, object_slot slot,
                       grid_cache *cache) {
    pose at = object_at(collision, slot)->pose;
    pose seated = pose_on(collision, place, slot, at);
    mover mover = mover_of_object(collision, slot);
    query_set near;
    object_gather(&near, collision, slot, at, 2 * slide_range(&mover, at, seated), cache);
    near.statics = (mesh_bvh){0};
    query_set_remove_riders(&near, carrier_of_object(slot));
    for (uint32_t i = near.count; i-- > 0;)
        if (is_modelled_into(collision, place, slot, seated, near.slots[i]))
            near.slots[i] = near.slots[--near.count];
    for (int tries = 0; tries < MOST_SLIDES && slide_travel(&mover, at, seated) > ARRIVED;
         tries++) {
        stop_list stops;
        stops.count = 0;
        at = slide(&mover, &near, at, seated, &stops);
    }
    return slide_travel(&mover, at, seated) <= ARRIVED;
}

uint32_t socket_offer(const collision_world *collision, object_slot slot, vec3 eyes,
                      grid_cache *cache) {
    const object_state *object = object_at(collision, slot);
    // Both hands may let go in one step.
    if (!object->id || object->joint || object->socket || object->holder || object->hand_count)
        return 0;
    seat place = socket_find(collision, slot, eyes);
    if (!place.socket || !can_get_to(collision, place, slot, cache))
        return 0;
    socket_put(collision, slot, place);
    return place.socket;
}

// The sine of half the angle by which a screw at `at` is short of the start of its thread.
static float short_of(const joint_def *joint, pose start, pose at) {
    quat off = quat_mul(quat_inverse(start.rotation), at.rotation);
    return vec_dot((vec3){off.x, off.y, off.z}, joint->axis) * (off.w < 0 ? -1.0F : 1.0F);
}

seat socket_find_thread(const collision_world *collision, object_slot slot, pose before, pose goal,
                        vec3 eyes, grid_cache *cache, pose *start) {
    seat hole = socket_find(collision, slot, eyes);
    if (!hole.socket || !baked_socket(collision->baked, hole.socket)->thread)
        return (seat){0, 0};
    const joint_def *joint = joint_of(collision, slot);
    pose now = object_at(collision, slot)->pose;
    *start = pose_compose(
        pose_compose(object_frame(collision, hole.parent), mount_of(collision, hole, slot)),
        joint_motion(collision->baked, joint, joint->max));
    bool caught = short_of(joint, *start, before) >= 0 && short_of(joint, *start, now) < 0 &&
                  short_of(joint, *start, goal) < 0 &&
                  turn_between(start->rotation, now.rotation) < GUIDE_FULL_TURN &&
                  can_get_to(collision, hole, slot, cache);
    return caught ? hole : (seat){0, 0};
}

seat socket_vacate(const collision_world *collision, object_slot slot) {
    object_state *object = object_at(collision, slot);
    seat left = {object->socket, object->parent};
    if (!left.socket)
        return left;
    if (object->joint)
        object->value = joint_of(collision, slot)->max;
    assembly_attach(collision, slot, 0);
    object->socket = 0;
    object->joint = object->fastened = false;
    object->mount = object->local = (pose){0};
    return left;
}

pose socket_guide(const collision_world *collision, object_slot slot, pose goal,
                  object_slot *parent) {
    *parent = 0;
    if (!object_model_of(collision, slot)->guided)
        return goal;
    vec3 point = leading_point(collision, slot);
    vec3 wanted = pose_apply(goal, point);
    pose best = goal;
    float most = 0;
    for (seat place = {0, 0}; next_seat(collision, &place);) {
        const socket_def *socket = baked_socket(collision->baked, place.socket);
        if (socket->guide <= 0 || !accepts(collision, socket, slot))
            continue;
        pose seated = pose_on(collision, place, slot, goal);
        float nearness = 1 - vec_distance(pose_apply(seated, point), wanted) / socket->guide;
        float turn = turn_between(goal.rotation, seated.rotation);
        float pull = clamp_f(nearness / (1 - GUIDE_CORE), 0, 1) *
                     clamp_f((GUIDE_NO_TURN - turn) / (GUIDE_NO_TURN - GUIDE_FULL_TURN), 0, 1);
        if (pull > most && turn <= socket->widest_turn && socket_is_open(collision, place, slot)) {
            most = pull;
            best = seated;
            *parent = place.parent;
        }
    }
    return most > 0 ? pose_blend(goal, best, point, most * most * (3 - 2 * most)) : goal;
}
