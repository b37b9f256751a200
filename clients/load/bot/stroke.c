#include "clients/load/bot/stroke.h"

#include "clients/load/bot/heading.h"

#define POISE_HEIGHT 0.15F
#define HANDS_APART 0.25F
#define WRIST_TO_PALM 0.08F
#define CIRCLE_RADIUS 0.03F
#define CIRCLE_RATE 4.0F // Radians a second, which makes 12 cm/s.
#define MOST_CURL 0.12F  // The fingers stir, but never enough to take hold.

actor_phase stroke_begin(actor *user, const actor_beat *beat) {
    const sight_object *object = beat_object(user, beat);
    vec3 middle = grip_middle(object);
    float heading = heading_of(vec_sub(middle, beat->seen->feet));
    vec3 wrist = vec_mad(middle, heading_direction(heading), -WRIST_TO_PALM);
    user->grip = (grip_plan){.wrist = {wrist, heading_rotation(heading)},
                             .outward = {0, 1, 0},
                             .height = grip_extent(object, (vec3){0, 1, 0}) / 2};
    return ACTOR_POISE;
}

// The working hand is aimed at the object's middle and the other at the level of its underside,
// so it is the server that stops them.
static void lay_hands(const actor *user, actor_beat *beat, vec3 offset, float curl) {
    beat_reach(user, beat, 0, curl);
    figure_hand *working = &beat->wanted.hands[user->side];
    figure_hand *other = &beat->wanted.hands[!user->side];
    working->wrist.position = pose_apply(working->wrist, offset);
    vec3 beside = {user->side == HAND_LEFT ? HANDS_APART : -HANDS_APART, -user->grip.height, 0};
    *other = *working;
    other->wrist.position = pose_apply(working->wrist, beside);
}

actor_phase stroke_poise(actor *user, actor_beat *beat) {
    lay_hands(user, beat, (vec3){0, POISE_HEIGHT, 0}, 0);
    return beat_arrived(user, beat) || user->time_left <= 0 ? ACTOR_STROKE : ACTOR_POISE;
}

actor_phase stroke_about(actor *user, actor_beat *beat) {
    float angle = CIRCLE_RATE * user->time_left;
    lay_hands(user, beat, vec_scale(heading_direction(angle), CIRCLE_RADIUS),
              MOST_CURL * (1 + sinf(angle / 2)) / 2);
    if (user->time_left > 0 && !beat_holding(user, beat))
        return ACTOR_STROKE;
    return ACTOR_ROAM;
}
