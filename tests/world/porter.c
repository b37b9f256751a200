#include "tests/world/porter.h"

#include <math.h>

#include "tests/audit/shapes.h"
#include "tests/world/props.h"

#define SECOND_HANDLE ((vec3){-0.3F, 0, 0})

static void add_handle(list *mesh, vec3 middle) {
    mesh_cylinder(mesh, vec_raise(middle, -0.08F), 0.02F, 0.16F, 6, true);
}

void porter_add_tool(scene_builder *builder, tool_kind kind, vec3 handle) {
    static const region BODIES[TOOL_KINDS] = {
        [TOOL_WRENCH] = {{-0.02F, 0.08F, -0.015F}, {0.23F, 0.1F, 0.015F}},
        [TOOL_POLE] = {{-1.1F, 0.08F, -0.015F}, {0.7F, 0.11F, 0.015F}},
        [TOOL_SPEAR] = {{-0.015F, 0.08F, -1.3F}, {0.015F, 0.11F, 0.2F}},
        [TOOL_CRATE] = {{-0.35F, -0.48F, -0.3F}, {0.1F, -0.08F, 0.05F}},
        [TOOL_BOARD] = {{-0.75F, -0.68F, -0.01F}, {0.45F, -0.08F, 0.01F}},
        [TOOL_TRAY] = {{-0.35F, -0.09F, -0.4F}, {0.1F, -0.08F, 0}}};
    list *mesh = builder_object(builder, handle);
    add_handle(mesh, (vec3){0, 0, 0});
    if (kind == TOOL_MUG)
        mesh_cylinder(mesh, (vec3){-0.07F, 0.08F, 0}, 0.06F, 0.1F, 8, false);
    else
        mesh_box(mesh, BODIES[kind].low, BODIES[kind].high);
    if (kind == TOOL_POLE || kind == TOOL_BOARD)
        add_handle(mesh, SECOND_HANDLE);
    if (kind == TOOL_TRAY)
        props_box(builder, vec_add(handle, (vec3){-0.14F, -0.079F, -0.24F}),
                  (vec3){0.08F, 0.05F, 0.08F});
}

static pose rig_of(const actor *user) {
    return (pose){user->rig.origin, quat_about((vec3){0, 1, 0}, user->rig.yaw)};
}

porter porter_start(scene_builder builder, int seed, grip_kind grip, vec3 handle) {
    play *game = play_start(builder);
    game->dt = 1 / (float[]){60, 30, 90, 120, 72}[seed % 5];
    game->random.state = (uint64_t)seed;
    game->objects_may_overtake = builder.object_count > 1;
    porter who = {.game = game, .user = play_join(game)};
    if (grip == BY_BARE_HAND)
        story_take(game, who.user, HAND_RIGHT, handle, 1);
    else
        story_squeeze(game, who.user, HAND_RIGHT, vec_add(handle, (vec3){0.02F, 0, 0.03F}));
    if (grip == BY_TWO_CONTROLLERS)
        story_squeeze(game, who.user, HAND_LEFT,
                      vec_add(vec_add(handle, SECOND_HANDLE), (vec3){-0.02F, 0, 0.03F}));
    ck_assert_uint_eq(play_object(game, 1).hands, grip == BY_TWO_CONTROLLERS ? 3 : 2);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        who.wrists[side] = pose_relative(rig_of(who.user), who.user->hands[side].wrist);
    who.in_wrist = pose_unapply(who.user->hands[HAND_RIGHT].wrist, props_position(game, 1));
    return who;
}

void porter_step(porter *who) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        who->user->hands[side].wrist = pose_compose(rig_of(who->user), who->wrists[side]);
    play_step(who->game);
}

static int steps_in(const porter *who, float seconds) {
    return (int)fmaxf(roundf(seconds / who->game->dt), 1);
}

void porter_wait(porter *who, float seconds) {
    for (int left = steps_in(who, seconds); left > 0; left--)
        porter_step(who);
}

void porter_walk(porter *who, vec3 to, float speed, bool on_foot) {
    user_input *input = &who->user->input;
    vec3 way = vec_level(vec_sub(to, who->user->seen.feet));
    int steps = steps_in(who, vec_length(way) / speed);
    vec3 stride = vec_scale(way, 1 / (float)steps);
    vec3 tracked = quat_rotate(quat_inverse(rig_of(who->user).rotation), stride);
    input->move_x = on_foot ? 0 : stride.x / who->game->dt;
    input->move_z = on_foot ? 0 : stride.z / who->game->dt;
    for (; steps > 0; steps--) {
        if (on_foot)
            input->head.position = vec_add(input->head.position, tracked);
        porter_move_hands(who, vec_scale(tracked, on_foot), QUAT_IDENTITY, 0);
    }
    input->move_x = input->move_z = 0;
}

void porter_teleport(porter *who, vec3 feet) {
    user_input *input = &who->user->input;
    input->has_teleport = true;
    input->teleport[0] = feet.x;
    input->teleport[1] = feet.y;
    input->teleport[2] = feet.z;
    porter_step(who);
}

void porter_turn(porter *who, float angle, float seconds) {
    int steps = steps_in(who, seconds);
    who->user->input.has_yaw = true;
    for (int i = 0; i < steps; i++) {
        who->user->input.yaw = who->user->rig.yaw + angle / (float)steps;
        porter_step(who);
    }
}

void porter_move_hands(porter *who, vec3 motion, quat turn, float seconds) {
    int steps = steps_in(who, seconds);
    pose from = who->wrists[HAND_RIGHT];
    pose left = pose_relative(from, who->wrists[HAND_LEFT]);
    for (int i = 1; i <= steps; i++) {
        float share = (float)i / (float)steps;
        quat rotation = quat_mul(quat_blend(QUAT_IDENTITY, turn, share), from.rotation);
        who->wrists[HAND_RIGHT] =
            (pose){vec_mad(from.position, motion, share), quat_unit(rotation)};
        who->wrists[HAND_LEFT] = pose_compose(who->wrists[HAND_RIGHT], left);
        porter_step(who);
    }
}

void porter_glitch(porter *who, int frames, float scatter) {
    random_source *random = &who->game->random;
    pose real = who->wrists[HAND_RIGHT];
    for (; frames > 0; frames--) {
        pose *wrong = &who->wrists[HAND_RIGHT];
        wrong->position = vec_add(real.position, random_point(random, scatter));
        wrong->rotation = random_rotation(random);
        if (scatter == 0)
            *wrong = (pose){{0, 0, 0}, real.rotation};
        porter_step(who);
    }
    who->wrists[HAND_RIGHT] = real;
}

float porter_lag(const porter *who) {
    pose wrist = pose_compose(rig_of(who->user), who->wrists[HAND_RIGHT]);
    return vec_distance(props_position(who->game, 1), pose_apply(wrist, who->in_wrist));
}

int porter_releases(const porter *who) {
    int count = 0;
    for (int i = 0; i < who->game->event_count; i++)
        count += who->game->events[i].kind == EVENT_RELEASE;
    return count;
}
