#include "clients/load/bot/bot_body.h"

#include "clients/load/bot/heading.h"
#include "collision/hand/tracking/skeleton.h"

// Each part closes on its goal at this rate per second, but no faster than its own limit.
#define BRISKNESS 14.0F
#define TURN_SPEED 4.0F  // Radians a second.
#define TRUNK_SPEED 1.0F // Metres a second.
#define HAND_SPEED 1.5F
#define CURL_SPEED 1.8F  // Whole curls a second.
#define FLING_SPEED 9.0F // The same, in a throw.

#define CHEST_DROP 0.4F
#define STRIDE_LENGTH 1.4F
#define GLANCE_SECONDS 5.0F
#define RELAXED_CURL 0.15F
#define TRACKING_NOISE 0.0003F

void bot_body_start(bot_body *body, rng *rng) {
    *body = (bot_body){0};
    body->stature = rng_between(rng, 1.5F, 1.8F);
    body->stride = rng_spread(rng, VEC_PI);
    body->glance = rng_spread(rng, VEC_PI);
    body->posture.height = body->stature;
    body->posture = bot_body_at_ease(body);
}

static vec3 neck(const body_posture *posture) {
    return vec_raise(vec_scale(heading_direction(posture->facing), posture->lean), posture->height);
}

pose bot_body_chest(const bot_body *body) {
    return (pose){vec_raise(neck(&body->posture), -CHEST_DROP),
                  heading_rotation(body->posture.facing)};
}

body_posture bot_body_at_ease(const bot_body *body) {
    body_posture posture = {
        .facing = body->posture.facing, .pitch = -0.1F, .height = body->stature};
    pose chest = bot_body_chest(body);
    for (hand_side side = 0; side < HAND_SIDES; side++) {
        float outward = side == HAND_LEFT ? -1.0F : 1.0F;
        float swing = outward * sinf(body->stride);
        pose wrist = {{0.22F * outward, -0.17F + 0.04F * swing, -0.2F - 0.1F * swing},
                      quat_about((vec3){0, 0, -1}, outward * (1.1F + 0.2F * swing))};
        posture.hands[side] =
            (body_hand){.wrist = pose_compose(chest, wrist), .curl = RELAXED_CURL};
    }
    return posture;
}

static float ease(float gap, float share, float most) {
    return clamp_f(gap * share, -most, most);
}

void bot_body_move(bot_body *body, const body_posture *wanted, float pace, float dt) {
    body_posture *now = &body->posture;
    float share = min_f(1, BRISKNESS * dt);
    now->facing += ease(heading_turn(now->facing, wanted->facing), share, TURN_SPEED * dt);
    now->pitch += ease(wanted->pitch - now->pitch, share, TURN_SPEED * dt);
    now->height += ease(wanted->height - now->height, share, TRUNK_SPEED * dt);
    now->lean += ease(wanted->lean - now->lean, share, TRUNK_SPEED * dt);
    for (hand_side side = 0; side < HAND_SIDES; side++) {
        body_hand *hand = &now->hands[side];
        const body_hand *goal = &wanted->hands[side];
        vec3 step = vec_scale(vec_sub(goal->wrist.position, hand->wrist.position), share);
        bool swings = vec_length2(goal->swing) > 0;
        step = swings ? vec_scale(goal->swing, dt) : vec_limit(step, HAND_SPEED * dt);
        hand->wrist.position = vec_add(hand->wrist.position, step);
        hand->controller = goal->controller;
        hand->wrist.rotation = quat_blend(hand->wrist.rotation, goal->wrist.rotation, share);
        hand->curl += ease(goal->curl - hand->curl, 1, (swings ? FLING_SPEED : CURL_SPEED) * dt);
    }
    body->stride = remainderf(body->stride + 2 * VEC_PI * pace * dt / STRIDE_LENGTH, 2 * VEC_PI);
    body->glance = remainderf(body->glance + 2 * VEC_PI * dt / GLANCE_SECONDS, 2 * VEC_PI);
}

bool bot_body_hand_arrived(const bot_body *body, const body_posture *wanted, hand_side side) {
    const body_hand *hand = &body->posture.hands[side];
    const body_hand *goal = &wanted->hands[side];
    return vec_distance(hand->wrist.position, goal->wrist.position) < 0.005F &&
           abs_f(hand->curl - goal->curl) < 0.01F;
}

static vec3 noisy(vec3 point, rng *rng) {
    point.x += rng_spread(rng, TRACKING_NOISE);
    point.y += rng_spread(rng, TRACKING_NOISE);
    point.z += rng_spread(rng, TRACKING_NOISE);
    return point;
}

void bot_body_track(const bot_body *body, rng *rng, user_input *input) {
    const body_posture *now = &body->posture;
    quat look = heading_rotation(now->facing + 0.25F * sinf(body->glance));
    vec3 sway = {0.02F * sinf(body->stride), 0.015F * cosf(2 * body->stride), 0};
    input->head.position = noisy(vec_add(neck(now), quat_rotate(look, sway)), rng);
    input->head.rotation = quat_mul(look, quat_about((vec3){1, 0, 0}, now->pitch));
    for (hand_side side = 0; side < HAND_SIDES; side++) {
        pose wrist = now->hands[side].wrist;
        wrist.position = noisy(wrist.position, rng);
        float curl = now->hands[side].curl;
        if (now->hands[side].controller) {
            pose in_wrist =
                pose_relative(skeleton_wrist_for_grip(side, POSE_IDENTITY), POSE_IDENTITY);
            input->hands[side] = (hand_input){
                .source = HAND_CONTROLLER, .grip = pose_compose(wrist, in_wrist), .squeeze = curl};
            continue;
        }
        input->hands[side].source = HAND_BARE;
        skeleton_pose(side, wrist, (float[]){curl, curl, curl, curl, curl},
                      input->hands[side].joints);
    }
}
