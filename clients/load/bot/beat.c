#include "clients/load/bot/beat.h"

#include "clients/load/bot/heading.h"

#define LOWEST_CROUCH 0.85F
#define HEAD_OVER_WRIST 0.6F

void beat_walk(const actor *user, actor_beat *beat, vec3 velocity) {
    beat->velocity = velocity;
    beat->wanted.facing = user->walker.heading - beat->seen->rig.yaw;
}

bool beat_seek(actor *user, actor_beat *beat, legs_goal goal) {
    vec3 velocity;
    bool arrived = legs_seek(&user->walker, &beat->now, goal, &velocity);
    beat_walk(user, beat, velocity);
    return arrived;
}

bool beat_arrived(actor *user, const actor_beat *beat) {
    if (!user->arrival_seq && figure_hand_arrived(&user->body, &beat->wanted, user->side))
        user->arrival_seq = user->seq;
    return user->arrival_seq && beat->seen->rig.seq >= user->arrival_seq;
}

void beat_reach(const actor *user, actor_beat *beat, float away, float curl) {
    pose wrist = pose_relative(beat->rig, user->grip.wrist);
    figure_posture *wanted = &beat->wanted;
    wanted->facing = heading_of(wrist.position);
    wanted->pitch = -0.8F;
    wanted->height = clamp_f(wrist.position.y + HEAD_OVER_WRIST, LOWEST_CROUCH, user->body.stature);
    // A head that leant after a door would stop it.
    if (beat_object(user, beat)->loose)
        wanted->lean = clamp_f(vec_length(vec_level(wrist.position)) - EASY_REACH, 0, 0.3F);
    wrist.position =
        pose_unapply(beat->rig, vec_mad(user->grip.wrist.position, user->grip.outward, away));
    wanted->hands[user->side] = (figure_hand){.wrist = wrist, .curl = curl};
}

bool beat_work(actor *user, actor_beat *beat, float away, float curl) {
    beat_reach(user, beat, away, curl);
    return beat_arrived(user, beat) || user->time_left <= 0;
}

void beat_hold(const actor *user, actor_beat *beat, vec3 place) {
    place.x *= user->side == HAND_LEFT ? -1.0F : 1.0F;
    pose wrist = pose_compose(figure_chest(&user->body), (pose){place, user->carry_twist});
    beat->wanted.hands[user->side] = (figure_hand){.wrist = wrist, .curl = CLOSED_CURL};
}
