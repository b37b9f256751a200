// Plays users through a world, step by step, and checks after every step that nothing has passed
// through anything: bodies, heads, hands and objects, against the scene builder's own triangles.
#pragma once

#include "collision/hand/tracking/skeleton.h"
#include "tests/support/random.h"
#include "tests/support/scene_builder.h"
#include "world/world.h"

enum { PLAY_MAX_USERS = 4, PLAY_MAX_EVENTS = 256 };

// The model hand, as the user's tracker would report it.
typedef struct {
    bool tracked, controller;
    pose wrist; // In the scene builder's space; for a controller, the grip.
    float curl[HAND_FINGERS];
    float noise; // On every coordinate of every joint, either way.
} test_hand;

typedef struct {
    user_id id;       // 0 once the user has left.
    bool silent;      // Sends no input.
    user_input input; // Sent at each step, with `seq`, `dt` and the hands filled in.
    test_hand hands[HAND_SIDES];
    bool own_joints; // The test fills in input.hands itself.

    // After the last step, in the scene builder's space.
    avatar_view seen;
    rig_view rig;
    bool bobbed; // The head has not always been at its first height.
} test_user;

typedef struct {
    scene_builder builder;
    scene *scene;
    world *world;
    vec3 shift; // From scene space to the scene builder's.
    float dt;
    random_source random;
    test_user users[PLAY_MAX_USERS];
    int user_count;
    step_event events[PLAY_MAX_EVENTS];
    uint64_t event_ticks[PLAY_MAX_EVENTS];
    int event_count;
    pose object_poses[BUILDER_MAX_OBJECTS];
    bool objects_may_overtake; // Hands are not checked against objects.
    bool objects_come_and_go;  // Nothing is checked against the scene builder's list of objects.
} play;

// Takes over the scene builder. Steps last 1/60 s until `dt` is changed.
play *play_start(scene_builder builder);
// The same with a scene that the builder only mirrors. It takes over both.
play *play_start_on(scene_builder builder, scene *scene);
void play_end(play *play);

// Goes on in another scene, with the same users. The events of the change are counted as any are.
void play_change_scene(play *play, scene_builder builder);

// Joins a user whose eyes are 1.6 m up, and takes a step.
test_user *play_join(play *play);
void play_leave(play *play, test_user *user);

void play_step(play *play);
void play_wait(play *play, float seconds);

// Holds the stick for this long.
void play_walk(play *play, test_user *user, float move_x, float move_z, float seconds);

// Moves a hand evenly to a wrist position and to one curl for all of its fingers.
void play_reach(play *play, test_hand *moved, vec3 wrist, float curl, float seconds);

object_view play_object(const play *play, uint32_t id);

// How many events of this kind and reason there have been.
int play_count(const play *play, event_kind kind, event_reason reason);

// The least gap between a link of the hand and the static scene (object 0) or an object.
double play_hand_gap(const play *play, const hand_view *seen, uint32_t object);

// Where the test hand's joints are, with no noise, in the scene builder's space.
void play_tracked_joints(const test_hand *hand, hand_side side, vec3 joints[HAND_JOINTS]);
