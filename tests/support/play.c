#include "tests/support/play.h"

#include <math.h>
#include <stdlib.h>

#include <check.h>

#include "tests/support/prediction_check.h"
#include "tests/support/reference.h"
#include "world/migration.h"

// Check records the place of every assertion that passes, which is slow for millions of them.
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

#define EYE_HEIGHT 1.6F

play *play_start(scene_builder builder) {
    return play_start_on(builder, builder_bake(&builder));
}

static void begin_scene(play *play, scene_builder builder, scene *scene, world *world) {
    play->builder = builder;
    play->scene = scene;
    play->world = world;
    const double *origin = play->scene->origin;
    play->shift =
        (vec3){(float)(origin[0] - builder.offset[0]), (float)(origin[1] - builder.offset[1]),
               (float)(origin[2] - builder.offset[2])};
    for (uint32_t i = 0; i < builder.object_count; i++)
        play->object_poses[i] = play_object(play, i + 1).pose;
}

static void end_scene(play *play) {
    world_free(play->world);
    scene_free(play->scene);
    builder_free(&play->builder);
}

play *play_start_on(scene_builder builder, scene *scene) {
    play *play = calloc(1, sizeof *play);
    if (!play)
        abort();
    play->dt = 1.0F / 60;
    begin_scene(play, builder, scene, world_create(scene));
    return play;
}

void play_end(play *play) {
    end_scene(play);
    free(play);
}

static void look_at(const play *play, test_user *user) {
    world_view_avatar(play->world, user->id, &user->seen);
    user->rig = world_view_rig(play->world, user->id);
    user->rig.origin = vec_add(user->rig.origin, play->shift);
    user->seen.feet = vec_add(user->seen.feet, play->shift);
    user->seen.head.position = vec_add(user->seen.head.position, play->shift);
    for (hand_view *seen = user->seen.hands; seen < user->seen.hands + HAND_SIDES; seen++)
        for (int joint = 0; seen->tracked && joint < HAND_JOINTS; joint++)
            seen->joints[joint] = vec_add(seen->joints[joint], play->shift);
}

test_user *play_join(play *play) {
    ck_assert_int_lt(play->user_count, PLAY_MAX_USERS);
    test_user *user = &play->users[play->user_count++];
    user->id = world_join(play->world, (join_options){0});
    user->input.head = (pose){{0, EYE_HEIGHT, 0}, QUAT_IDENTITY};
    user->hands[HAND_LEFT].wrist = user->hands[HAND_RIGHT].wrist = POSE_IDENTITY;
    look_at(play, user);
    play_step(play);
    return user;
}

void play_leave(play *play, test_user *user) {
    world_leave(play->world, user->id);
    user->id = 0;
}

object_view play_object(const play *play, uint32_t id) {
    object_view view = world_view_object(play->world, id);
    view.pose.position = vec_add(view.pose.position, play->shift);
    return view;
}

void play_tracked_joints(const test_hand *hand, hand_side side, vec3 joints[HAND_JOINTS]) {
    skeleton_pose(side, hand->wrist, hand->curl, joints);
}

static void fill_hand(play *play, test_user *user, hand_side side) {
    const test_hand *hand = &user->hands[side];
    pose rig = {user->rig.origin, quat_about((vec3){0, 1, 0}, user->rig.yaw)};
    hand_input *input = &user->input.hands[side];
    input->source = !hand->tracked     ? HAND_UNTRACKED
                    : hand->controller ? HAND_CONTROLLER
                                       : HAND_BARE;
    input->grip = pose_relative(rig, hand->wrist);
    input->squeeze = hand->curl[FINGER_INDEX];
    if (input->source != HAND_BARE)
        return;
    play_tracked_joints(hand, side, input->joints);
    for (vec3 *joint = input->joints; joint < input->joints + HAND_JOINTS; joint++)
        *joint = vec_add(pose_unapply(rig, *joint), random_point(&play->random, hand->noise));
}

static double gap_within(const play *play, const hand_view *seen, uint32_t object, double least) {
    const list *mesh = object ? &play->builder.objects[object - 1].mesh : &play->builder.statics;
    pose frame = object ? play_object(play, object).pose : POSE_IDENTITY;
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        vec3 a = pose_unapply(frame, seen->joints[skeleton_parent(joint)]);
        vec3 b = pose_unapply(frame, seen->joints[joint]);
        double radius = skeleton_radius(joint);
        least = reference_distance_within(mesh->items, mesh->count, a, b, least + radius) - radius;
    }
    return least;
}

double play_hand_gap(const play *play, const hand_view *seen, uint32_t object) {
    return gap_within(play, seen, object, INFINITY);
}

static void check_body(const play *play, const test_user *user, const test_user *before) {
    const scene_builder *builder = &play->builder;
    const triangle *faces = builder->statics.items;
    size_t for_bodies = builder->box_from ? builder->box_from : builder->statics.count;
    float bottom = builder->walk.step + builder->walk.radius + 0.01F;
    vec3 low = vec_raise(user->seen.feet, bottom);
    vec3 high = {low.x, max_f(low.y, user->seen.head.position.y - builder->walk.radius), low.z};
    // Once the head has changed its height, the body may not have had space to follow.
    if (user->bobbed)
        high = low;
    double clearance =
        reference_distance_within(faces, for_bodies, low, high, builder->walk.radius);
    REQUIRE(clearance > builder->walk.radius - 1e-4, "the body is %.4f m from a triangle",
            clearance);
    vec3 head = user->seen.head.position;
    clearance = reference_distance_within(faces, for_bodies, head, head, 0.1);
    REQUIRE(clearance > 0.1 - 1e-4, "the head is %.4f m from a triangle", clearance);

    bool jumped = user->input.has_teleport || user->rig.epoch != before->rig.epoch;
    vec3 was = vec_raise(before->seen.feet, bottom);
    // A long step may turn a corner, but never around anything that lies a radius from both ends.
    REQUIRE(jumped || vec_distance(was, low) > 0.55F ||
                reference_crossing(faces, for_bodies, was, low, 0) > 1,
            "the body crossed a triangle near %.2f %.2f %.2f", low.x, low.y, low.z);
}

// Doors and the like are as solid to a body and a head as walls are.
static void check_joints(const play *play, const test_user *user, const test_user *before) {
    float radius = play->builder.walk.radius;
    float bottom = play->builder.walk.step + radius + 0.01F;
    for (uint32_t i = 0; i < play->builder.object_count; i++) {
        if (!play_object(play, i + 1).jointed)
            continue;
        const list *mesh = &play->builder.objects[i].mesh;
        pose frame = play_object(play, i + 1).pose;
        vec3 low = pose_unapply(frame, vec_raise(user->seen.feet, bottom));
        vec3 head = pose_unapply(frame, user->seen.head.position);
        REQUIRE(reference_distance(mesh->items, mesh->count, low, low) > radius - 1e-4 &&
                    reference_distance(mesh->items, mesh->count, head, head) > 0.1 - 1e-4,
                "user %u is inside object %u at input %u", user->id, i + 1, user->rig.seq);
        vec3 was = pose_unapply(play->object_poses[i], vec_raise(before->seen.feet, bottom));
        REQUIRE(user->input.has_teleport || user->rig.epoch != before->rig.epoch ||
                    vec_distance(was, low) > 0.55F ||
                    reference_crossing(mesh->items, mesh->count, was, low, 0) > 1,
                "user %u went through object %u", user->id, i + 1);
    }
}

static void check_hands(const play *play, const test_user *user) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        uint32_t objects = play->objects_may_overtake ? 0 : (uint32_t)play->builder.object_count;
        for (uint32_t object = 0; user->seen.hands[side].tracked && object <= objects; object++) {
            double gap = gap_within(play, &user->seen.hands[side], object, 0);
            REQUIRE(gap > -0.001, "a hand is %.2f mm inside object %u at input %u", -gap * 1000,
                    object, user->rig.seq);
        }
    }
}

static void check_object(play *play, uint32_t id) {
    pose now = play_object(play, id).pose;
    pose *before = &play->object_poses[id - 1];
    if (play_object(play, id).jointed)
        *before = now; // It may pass through its frame.
    if (vec_equal(now.position, play->builder.objects[id - 1].at.position))
        *before = now; // A reset puts it back as it was drawn, touching what it stands on.
    if (vec_equal(now.position, before->position))
        return;
    const list *statics = &play->builder.statics;
    const list *mesh = &play->builder.objects[id - 1].mesh;
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        const vec3 *corners = ((const triangle *)mesh->items)[i / 3].corner;
        vec3 a = pose_apply(now, corners[i % 3]);
        vec3 b = pose_apply(now, corners[(i + 1) % 3]);
        REQUIRE(reference_crossing(statics->items, statics->count, a, b, 0) > 1,
                "object %u cuts the scene near %.3f %.3f %.3f", id, a.x, a.y, a.z);
    }
    for (size_t i = 0; i < 3 * statics->count; i++) {
        const vec3 *corners = ((const triangle *)statics->items)[i / 3].corner;
        vec3 a = pose_unapply(now, corners[i % 3]);
        vec3 b = pose_unapply(now, corners[(i + 1) % 3]);
        REQUIRE(reference_crossing(mesh->items, mesh->count, a, b, 0) > 1,
                "the scene pierces object %u", id);
    }
    *before = now;
}

static void step_world(play *play) {
    const test_user *first = play->users;
    bool alone = play->user_count == 1 && first->id && !first->silent;
    prediction_check check;
    if (alone)
        prediction_check_begin(&check, play->world, play->scene, first->id, &first->input);
    world_step(play->world, play->dt);
    if (alone)
        prediction_check_end(&check, play->world, first->id);
}

static void note_events(play *play) {
    size_t count;
    const step_event *events = world_events(play->world, &count);
    for (size_t i = 0; i < count && play->event_count < PLAY_MAX_EVENTS; i++) {
        play->event_ticks[play->event_count] = world_tick(play->world);
        play->events[play->event_count++] = events[i];
    }
}

void play_step(play *play) {
    for (test_user *user = play->users; user < play->users + play->user_count; user++) {
        if (!user->id || user->silent)
            continue;
        user->input.seq++;
        user->input.dt = play->dt;
        for (hand_side side = HAND_LEFT; !user->own_joints && side < HAND_SIDES; side++)
            fill_hand(play, user, side);
        REQUIRE(world_submit(play->world, user->id, &user->input) == INPUT_QUEUED, "input refused");
    }
    step_world(play);

    note_events(play);
    for (test_user *user = play->users; user < play->users + play->user_count; user++) {
        if (!user->id)
            continue;
        user->bobbed |= user->input.head.position.y != EYE_HEIGHT;
        test_user before = *user;
        look_at(play, user);
        check_body(play, user, &before);
        if (!play->objects_come_and_go)
            check_joints(play, user, &before);
        check_hands(play, user);
        user->input.has_teleport = user->input.recenter = false;
    }
    for (uint32_t id = 1; !play->objects_come_and_go && id <= play->builder.object_count; id++)
        check_object(play, id);
}

static int steps_in(const play *play, float seconds) {
    return (int)fmaxf(roundf(seconds / play->dt), 1);
}

void play_change_scene(play *play, scene_builder builder) {
    saved_object objects[BUILDER_MAX_OBJECTS];
    saved_world saved = {.tick = world_tick(play->world),
                         .last_id = world_last_id(play->world),
                         .objects = objects,
                         .edited = true};
    for (object_slot slot = 1; slot <= world_object_count(play->world); slot++)
        saved.object_count += world_save_object(play->world, slot, &objects[saved.object_count]);
    scene *scene = builder_bake(&builder);
    world *world = world_restore(scene, &saved);
    REQUIRE(migration_change_scene(play->world, world), "no memory");
    world_collect(play->world);
    note_events(play);
    end_scene(play);
    begin_scene(play, builder, scene, world);
    for (test_user *user = play->users; user < play->users + play->user_count; user++)
        if (user->id)
            look_at(play, user);
}

void play_wait(play *play, float seconds) {
    for (int i = steps_in(play, seconds); i > 0; i--)
        play_step(play);
}

void play_walk(play *play, test_user *user, float move_x, float move_z, float seconds) {
    user->input.move_x = move_x;
    user->input.move_z = move_z;
    play_wait(play, seconds);
    user->input.move_x = user->input.move_z = 0;
}

void play_reach(play *play, test_hand *moved, vec3 wrist, float curl, float seconds) {
    for (int left = steps_in(play, seconds); left > 0; left--) {
        moved->wrist.position = vec_lerp(moved->wrist.position, wrist, 1 / (float)left);
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            moved->curl[finger] += (curl - moved->curl[finger]) / (float)left;
        play_step(play);
    }
}

int play_count(const play *play, event_kind kind, event_reason reason) {
    int count = 0;
    for (int i = 0; i < play->event_count; i++)
        count += play->events[i].kind == kind && play->events[i].reason == reason;
    return count;
}
