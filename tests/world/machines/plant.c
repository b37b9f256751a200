#include "tests/world/machines/plant.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "scene/import/import.h"
#include "tests/world/fixtures/invariants.h"

static const char CUBE[] = "v -.5 0 -.5\nv .5 0 -.5\nv .5 0 .5\nv -.5 0 .5\n"
                           "v -.5 1 -.5\nv .5 1 -.5\nv .5 1 .5\nv -.5 1 .5\n"
                           "f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";

static scene_builder mirror(const scene_description *description) {
    scene_builder builder = builder_empty();
    const double zero[3] = {0, 0, 0};
    builder.walk = description->walk;
    triangles_add_run(&builder.statics, &description->geometry, 0,
                      description->geometry.triangle_count, zero);
    for (size_t i = 0; i < description->object_count; i++) {
        const source_object *object = &description->objects[i];
        const source_mesh *mesh = &description->object_meshes[object->mesh];
        const double *at = object->placement.position;
        triangles_add_run(
            builder_object(&builder, (vec3){(float)at[0], (float)at[1], (float)at[2]}), mesh, 0,
            mesh->triangle_count, zero);
    }
    return builder;
}

play *plant_start(const char *scenery, const char *keys) {
    char text[4096];
    int length = snprintf(text, sizeof text,
                          "{'world': [{" BOX(0, -1, 0, 120, 1, 120) "}%s], 'spawn': [{}], %s}",
                          scenery, keys);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    const embedded_file files[] = {{"plant.json", (const unsigned char *)text, (size_t)length},
                                   {"box.obj", (const unsigned char *)CUBE, sizeof CUBE - 1},
                                   {NULL, NULL, 0}};
    scene_description description;
    failure error;
    ck_assert_msg(import_scene("plant.json", files, &description, &error), "%s", error.message);
    scene_builder builder = mirror(&description);
    scene *baked = scene_bake(&description, &error);
    ck_assert_msg(baked, "%s", error.message);
    play *play = play_start_on(builder, baked);
    play->objects_may_overtake = true;
    play_join(play);
    return play;
}

void plant_restart(play *play) {
    saved_object objects[4 * BUILDER_MAX_OBJECTS];
    saved_world saved = {.tick = world_tick(play->world),
                         .last_id = world_last_id(play->world),
                         .last_object = world_last_object(play->world),
                         .objects = objects};
    for (object_slot slot = 1; slot <= world_object_count(play->world); slot++)
        saved.object_count += world_save_object(play->world, slot, &objects[saved.object_count]);
    world *restored = world_restore(play->scene, &saved);
    world_free(play->world);
    play->world = restored;
    play->user_count = 0;
    memset(play->users, 0, sizeof play->users);
}

void plant_step(play *play) {
    play_step(play);
    const char *broken = invariants_broken(play);
    if (broken)
        ck_abort_msg("in step %u: %s", (unsigned)world_tick(play->world), broken);
}

static int steps_in(const play *play, float seconds) {
    return (int)fmaxf(roundf(seconds / play->dt), 1);
}

void plant_wait(play *play, float seconds) {
    for (int left = steps_in(play, seconds); left > 0; left--)
        plant_step(play);
}

uint32_t plant_grab(play *play, test_user *user, hand_side side, vec3 point) {
    story_squeeze(play, user, side, point);
    return user->seen.hands[side].holding;
}

void plant_let_go(play *play, test_hand *hand) {
    plant_wait(play, 0.2F);
    play_reach(play, hand, hand->wrist.position, 0, 0.1F);
    hand->tracked = false;
    plant_step(play);
}

void plant_move(play *play, test_hand *hand, vec3 motion, float seconds) {
    int steps = steps_in(play, seconds);
    for (int i = 0; i < steps; i++) {
        hand->wrist.position = vec_mad(hand->wrist.position, motion, 1 / (float)steps);
        plant_step(play);
    }
}

void plant_swing(play *play, test_hand *hand, vec3 pivot, vec3 axis, float angle, float seconds) {
    pose start = pose_shifted(hand->wrist, vec_scale(pivot, -1));
    int steps = steps_in(play, seconds);
    for (int i = 1; i <= steps; i++) {
        hand->wrist =
            pose_compose((pose){pivot, quat_about(axis, angle * (float)i / (float)steps)}, start);
        plant_step(play);
    }
}

float plant_value(const play *play, uint32_t object) {
    return play_object(play, object).value;
}

void plant_send(play *play, uint32_t object, double value) {
    ck_assert_int_eq(command_turn(play->world, object, value), COMMAND_DONE);
    plant_step(play);
}

void plant_assert_near(vec3 point, vec3 wanted, float within, const char *name, const char *file,
                       int line) {
    if (!(vec_distance(point, wanted) <= within))
        ck_abort_msg("%s:%d: %s is at %.4f %.4f %.4f, not %.4f %.4f %.4f", file, line, name,
                     point.x, point.y, point.z, wanted.x, wanted.y, wanted.z);
}
