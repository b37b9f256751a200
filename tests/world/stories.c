#include "tests/world/stories.h"

#include <check.h>
#include <math.h>

play *story_at_pace(scene_builder builder, int pace, actor **user, float *speed) {
    static const float STEP_TIMES[] = {1.0F / 240, 1.0F / 90, 1.0F / 30, 0.1F};
    static const float SPEEDS[] = {0.5F, 1.4F, 5};
    play *game = play_start(builder);
    game->dt = STEP_TIMES[pace % 4];
    *speed = SPEEDS[pace / 4];
    *user = play_join(game);
    return game;
}

scene_builder story_wall(vec3 way) {
    scene_builder builder = builder_with_floor();
    vec3 along = {-way.z, 0, way.x};
    mesh_sheet(&builder.statics, vec_mad(way, along, -9), vec_scale(along, 18), (vec3){0, 3, 0}, 1);
    return builder;
}

vec3 story_heading(float angle) {
    return (vec3){-sinf(angle), 0, -cosf(angle)};
}

void story_move_head(play *game, actor *user, vec3 to, float seconds) {
    for (int left = (int)ceilf(seconds / game->dt); left > 0; left--) {
        user->input.head.position = vec_lerp(user->input.head.position, to, 1 / (float)left);
        play_step(game);
    }
}

void story_teleport(play *game, actor *user, vec3 feet, float pause) {
    user->input.has_teleport = true;
    user->input.teleport[0] = game->plan.offset[0] + feet.x;
    user->input.teleport[1] = game->plan.offset[1] + feet.y;
    user->input.teleport[2] = game->plan.offset[2] + feet.z;
    play_wait(game, pause);
}

scene_builder story_table(void) {
    scene_builder builder = builder_with_floor();
    mesh_box(&builder.statics, (vec3){-1, TABLE_TOP - 0.04F, -1.1F}, (vec3){1, TABLE_TOP, -0.3F});
    return builder;
}

uint32_t story_bottle(scene_builder *builder, float x, float z, float radius) {
    mesh_cylinder(builder_object(builder, (vec3){x, TABLE_TOP, z}), (vec3){0, 0, 0}, radius, 0.22F,
                  16, true);
    return (uint32_t)builder->object_count;
}

pose story_grip_around(hand_side side, vec3 middle) {
    float right = side == HAND_RIGHT ? 1 : -1;
    quat roll = quat_about((vec3){0, 0, 1}, -right * VEC_PI / 2);
    return (pose){vec_sub(middle, quat_rotate(roll, (vec3){0, -0.055F, -0.1F})), roll};
}

void story_approach(play *game, actor *user, hand_side side, vec3 middle) {
    acted_hand *reaching = &user->hands[side];
    pose grip = story_grip_around(side, middle);
    *reaching = (acted_hand){.tracked = true, .wrist = grip, .noise = reaching->noise};
    reaching->wrist.position =
        vec_add(grip.position, (vec3){side == HAND_RIGHT ? 0.06F : -0.06F, 0, 0.12F});
    play_wait(game, 0.1F);
    play_reach(game, reaching, grip.position, 0, 0.3F);
}

acted_hand *story_squeeze(play *game, actor *user, hand_side side, vec3 grip) {
    acted_hand *holding = &user->hands[side];
    *holding = (acted_hand){.tracked = true, .controller = true, .wrist = {grip, QUAT_IDENTITY}};
    play_reach(game, holding, grip, 1, 0.1F);
    return holding;
}

void story_take(play *game, actor *user, hand_side side, vec3 middle, uint32_t object) {
    story_approach(game, user, side, middle);
    play_reach(game, &user->hands[side], user->hands[side].wrist.position, GRIP_CURL, 0.3F);
    ck_assert_uint_eq(user->seen.hands[side].holding, object);
}
