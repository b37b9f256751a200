#include "clients/load/bot/carry.h"

#include "clients/load/bot/heading.h"

#define LIFT_HEIGHT 0.15F
#define SOCKET_RANGE 15.0F
#define SOCKET_REACH 0.65F // Leaves room for what is held before the chest.
#define LARGEST_MISSILE 0.15F
#define MISSILE_OBLONG 1.15F // Its longest side over its shortest, at most.
#define THROW_ODDS 0.6F
#define OPENING_TIME 0.12F // The end of the swing, during which the hand opens.

// In the chest's frame.
static const vec3 AT_CHEST = {0.1F, 0.1F, -0.3F};
static const vec3 AT_SHOULDER = {0.25F, 0.3F, 0.1F};
static const vec3 THROW_VELOCITY = {0, 1.2F, -3.8F};

actor_phase carry_begin(actor *user, const actor_beat *beat) {
    user->stand = beat->seen->feet;
    pose wrist = user->body.posture.hands[user->side].wrist;
    user->carry_twist = pose_relative(figure_chest(&user->body), wrist).rotation;
    return ACTOR_LIFT;
}

actor_phase carry_lift(actor *user, actor_beat *beat) {
    if (!beat_work(user, beat, LIFT_HEIGHT, CLOSED_CURL))
        return ACTOR_LIFT;
    // Away from the table, or whatever it was that the object lay on.
    vec3 away = vec_sub(user->stand, user->grip.wrist.position);
    user->walker.heading = heading_of(away) + dice_spread(&user->chance, 1);
    return ACTOR_CARRY;
}

static bool is_free(const sight *seen, size_t socket) {
    for (size_t i = 0; i < seen->object_count; i++)
        if (seen->objects[i].view.socket == socket + 1)
            return false;
    return true;
}

// Picks the nearest free socket that accepts the object.
static bool choose_socket(actor *user, const sight *seen) {
    float least = SOCKET_RANGE;
    for (size_t i = 0; i < seen->socket_count; i++) {
        const sight_socket *socket = &seen->sockets[i];
        float distance = vec_distance(socket->position, seen->feet);
        if (distance < least && sight_accepts(socket, user->object) &&
            grip_within_height(socket->position, seen) && is_free(seen, i)) {
            least = distance;
            user->socket = i;
        }
    }
    return least < SOCKET_RANGE;
}

// Balls and blocks are thrown, and tools and crockery are not.
static bool is_missile(const sight_object *object) {
    vec3 size = vec_sub(object->max, object->min);
    float longest = max_f(size.x, max_f(size.y, size.z));
    return longest < LARGEST_MISSILE &&
           longest < MISSILE_OBLONG * min_f(size.x, min_f(size.y, size.z));
}

actor_phase carry_about(actor *user, actor_beat *beat) {
    beat_walk(user, beat, legs_roam(&user->walker, &beat->now));
    beat_hold(user, beat, AT_CHEST);
    if (!beat_holding(user, beat))
        return ACTOR_ROAM;
    if (user->time_left > 0)
        return ACTOR_CARRY;
    if (is_missile(beat_object(user, beat)) && dice_odds(&user->chance, THROW_ODDS))
        return ACTOR_WIND_UP;
    return choose_socket(user, beat->seen) ? ACTOR_STOW : ACTOR_RETURN;
}

static pose wrist_in_world(const actor *user, const actor_beat *beat) {
    return pose_compose(beat->rig, user->body.posture.hands[user->side].wrist);
}

actor_phase carry_back(actor *user, actor_beat *beat) {
    const sight *seen = beat->seen;
    beat_hold(user, beat, AT_CHEST);
    if (!beat_holding(user, beat))
        return ACTOR_ROAM;
    bool lost = user->time_left <= 0;
    if (!beat_seek(user, beat,
                   lost ? (legs_goal){seen->feet, 1, 1} : (legs_goal){user->stand, 0.1F, 0.3F}))
        return ACTOR_RETURN;
    if (vec_distance(seen->feet, user->stand) < 0.4F)
        return ACTOR_OFFER;
    // There is no way back, so the floor will do.
    user->grip.wrist = wrist_in_world(user, beat);
    user->grip.wrist.position.y = seen->feet.y + user->grip.height;
    user->grip.outward = (vec3){0, 1, 0};
    return ACTOR_OFFER;
}

actor_phase carry_to_socket(actor *user, actor_beat *beat) {
    const sight_socket *socket = &beat->seen->sockets[user->socket];
    beat_hold(user, beat, AT_CHEST);
    if (!beat_holding(user, beat))
        return ACTOR_ROAM;
    if (!beat_seek(user, beat, (legs_goal){socket->position, SOCKET_REACH, FULL_REACH}))
        return user->time_left > 0 ? ACTOR_STOW : ACTOR_RETURN;
    // Short of the socket on the side of the eyes, and so of whatever it is mounted on.
    grip_plan *grip = &user->grip;
    vec3 eyes = vec_raise(beat->seen->feet, user->body.stature);
    grip->outward = vec_unit(vec_sub(eyes, socket->position), grip->outward);
    vec3 place = vec_mad(socket->position, grip->outward, min_f(socket->radius / 2, LIFT_HEIGHT));
    grip->wrist = wrist_in_world(user, beat);
    grip->wrist.position =
        vec_add(grip->wrist.position, vec_sub(place, grip_middle(beat_object(user, beat))));
    return ACTOR_OFFER;
}

actor_phase carry_offer(actor *user, actor_beat *beat) {
    return beat_work(user, beat, LIFT_HEIGHT, CLOSED_CURL) ? ACTOR_LOWER : ACTOR_OFFER;
}

actor_phase carry_lower(actor *user, actor_beat *beat) {
    return beat_work(user, beat, 0, CLOSED_CURL) ? ACTOR_OPEN : ACTOR_LOWER;
}

actor_phase carry_wind_up(actor *user, actor_beat *beat) {
    beat_hold(user, beat, AT_SHOULDER);
    return beat_arrived(user, beat) || user->time_left <= 0 ? ACTOR_THROW : ACTOR_WIND_UP;
}

actor_phase carry_throw(actor *user, actor_beat *beat) {
    beat_hold(user, beat, AT_SHOULDER);
    figure_hand *hand = &beat->wanted.hands[user->side];
    hand->swing = quat_rotate(figure_chest(&user->body).rotation, THROW_VELOCITY);
    if (user->time_left < OPENING_TIME)
        hand->curl = 0;
    return user->time_left > 0 ? ACTOR_THROW : ACTOR_ROAM;
}
