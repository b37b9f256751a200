// Two users and an instructor do anything at all to heaps of things, in any order, and the room is
// saved and restored in between. The world's invariants are checked after each command and step.
#include <ode/ode.h>
#include <stdlib.h>
#include <string.h>

#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/invariants.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"
#include "world/migration.h"

// $HOLDFAST_HEAPS changes the count, and $HOLDFAST_HEAP_SEED the first.
enum { USUAL_SEEDS = 8, TURNS = 60, MOST_OBJECTS = 20 };

#define HEAP ((vec3){0, TABLE_TOP, -0.5F})

typedef struct {
    play *play;
    int seed, turn;
    const char *doing;
    object_view seen[MOST_OBJECTS]; // At the last check.
} session;

// A closed room. On its table are a stack, a tray with a cup in it, a ball, a drawer and a hatch.
static scene_builder bench(void) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-1.5F, 0, -1.1F}, (vec3){1.5F, 2.5F, 1.5F});
    mesh_sheet(&builder.statics, (vec3){-0.8F, TABLE_TOP, -1.1F}, (vec3){1.6F, 0, 0},
               (vec3){0, 0, 0.8F}, 1);
    props_box(&builder, HEAP, (vec3){0.12F, 0.05F, 0.1F});
    props_box(&builder, vec_raise(HEAP, 0.05F), (vec3){0.06F, 0.06F, 0.06F});
    props_box(&builder, vec_raise(HEAP, 0.11F), (vec3){0.02F, 0.02F, 0.02F});
    shapes_bin(builder_object(&builder, vec_add(HEAP, (vec3){-0.25F, 0.001F, 0})), 0, 0.12F, 0.02F);
    mesh_cylinder(builder_object(&builder, vec_add(HEAP, (vec3){-0.25F, 0.001F, 0})),
                  (vec3){0, 0, 0}, 0.04F, 0.09F, 8, false);
    shapes_ball(builder_object(&builder, vec_add(HEAP, (vec3){0, 0.03F, -0.2F})), 0.03F);
    for (size_t i = 0; i < builder.object_count; i++)
        builder.objects[i].push = i % 2;
    shapes_bin(builder_object(&builder, vec_add(HEAP, (vec3){0.3F, 0.01F, -0.1F})), 0, 0.12F,
               0.05F);
    props_joint(&builder, JOINT_SLIDER, (vec3){-1, 0, 0}, -0.2, 0.3);
    mesh_box(builder_object(&builder, vec_add(HEAP, (vec3){0, 0.25F, -0.4F})), (vec3){-0.15F, 0, 0},
             (vec3){0.15F, 0.01F, 0.25F});
    props_joint(&builder, JOINT_HINGE, (vec3){1, 0, 0}, -80, 40);
    builder.sockets[builder.socket_count].position = vec_add(HEAP, (vec3){0.1F, 0.15F, 0.1F});
    builder.sockets[builder.socket_count++].radius = 0.05F;
    builder.zones[builder.zone_count].position = HEAP;
    builder.zones[builder.zone_count++].size = (vec3){0.3F, 0.3F, 0.3F};
    return builder;
}

static void require(const session *run, bool holds, const char *what) {
    if (!holds)
        ck_abort_msg("seed %d, turn %d, %s, tick %u: %s", run->seed, run->turn, run->doing,
                     (unsigned)world_tick(run->play->world), what);
}

// Clients are sent only the objects that are marked as changed.
static void require_changes_marked(session *run) {
    const world *world = run->play->world;
    for (object_slot slot = 1; slot <= world_object_count(world); slot++) {
        object_view was = run->seen[slot - 1];
        object_view now = run->seen[slot - 1] = world_view_object(world, slot);
        bool same = pose_equal(was.pose, now.pose) && was.holder == now.holder &&
                    was.socket == now.socket && was.locked == now.locked;
        require(run, !was.id || same || world_object_changed(world, slot) >= world_tick(world),
                "an object changed unmarked");
    }
}

static void check(session *run) {
    require_changes_marked(run);
    const char *broken = invariants_broken(run->play);
    require(run, !broken, broken);
}

static void step(session *run) {
    play_step(run->play);
    check(run);
}

static uint32_t one_in(const session *run, uint32_t count) {
    return random_bits(&run->play->random) % count;
}

// The id is 0 if the slot that was drawn is empty.
static object_view any_object(const session *run) {
    return play_object(run->play, 1 + one_in(run, world_object_count(run->play->world)));
}

static test_user *any_user(const session *run) {
    return &run->play->users[one_in(run, run->play->user_count)];
}

// Mostly over something, and at times in it or in the table.
static object_placement any_place(const session *run) {
    random_source *random = &run->play->random;
    vec3 at = one_in(run, 2) ? HEAP : any_object(run).pose.position;
    at = vec_add(at, random_point(random, 0.03F));
    at = vec_raise(at, one_in(run, 5) ? random_between(random, 0.1F, 0.3F) : 0);
    at = vec_min(vec_max(at, (vec3){-1.2F, 0.1F, -0.8F}), (vec3){1.2F, 2, 1.2F});
    quat q = one_in(run, 2) ? QUAT_IDENTITY : random_rotation(random);
    return (object_placement){{at.x, at.y, at.z}, {q.x, q.y, q.z, q.w}, .falls = one_in(run, 5)};
}

// ---- The instructor

static void spawn(session *run) {
    world *world = run->play->world;
    object_placement placement = any_place(run);
    uint32_t id;
    if (world_object_count(world) < MOST_OBJECTS)
        command_spawn(world, world_view_info(world, 1 + one_in(run, BUILDER_MAX_OBJECTS)).name,
                      NULL, &placement, &id);
}

static void move(session *run) {
    object_placement placement = any_place(run);
    command_move(run->play->world, any_object(run).id, &placement);
}

static void take_out(session *run) {
    // Now and then by a number that is not an id.
    command_remove(run->play->world,
                   one_in(run, 4) ? any_object(run).id : one_in(run, MOST_OBJECTS));
}

static void turn(session *run) {
    for (int tries = 0; tries < 8; tries++)
        if (command_turn(run->play->world, any_object(run).id,
                         random_between(&run->play->random, -1, 1)) == COMMAND_DONE)
            return;
}

static void lock(session *run) {
    object_view object = any_object(run);
    command_lock(run->play->world, object.id, !object.locked);
}

static void reset(session *run) {
    command_reset(run->play->world, one_in(run, 2));
}

// ---- The users

// Moves a hand evenly, with its fingers as they are.
static void reach(session *run, test_hand *moved, vec3 to, float seconds) {
    for (int left = 1 + (int)(seconds / run->play->dt); left > 0; left--) {
        moved->wrist.position = vec_lerp(moved->wrist.position, to, 1 / (float)left);
        step(run);
    }
}

static void curl(session *run, test_hand *moved, float fingers) {
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        moved->curl[finger] = fingers;
    reach(run, moved, moved->wrist.position, 0.05F);
}

static void grasp_any(session *run) {
    test_hand *moved = &any_user(run)->hands[one_in(run, HAND_SIDES)];
    moved->tracked = false;
    step(run);
    vec3 at = vec_add(any_object(run).pose.position, (vec3){0, 0.07F, 0.04F});
    *moved = (test_hand){.tracked = true, .controller = true, .wrist = {at, QUAT_IDENTITY}};
    curl(run, moved, 0);
    curl(run, moved, 1);
}

// One that holds something, if that is soon found.
static test_hand *busy_hand(const session *run) {
    for (int tries = 0;; tries++) {
        test_user *user = any_user(run);
        hand_side side = one_in(run, HAND_SIDES);
        if (user->seen.hands[side].holding || tries == 8)
            return &user->hands[side];
    }
}

static void carry(session *run) {
    random_source *random = &run->play->random;
    test_hand *moved = busy_hand(run);
    moved->wrist.rotation =
        quat_unit(quat_mul(quat_about(random_direction(random), 0.3F), moved->wrist.rotation));
    reach(run, moved, vec_add(vec_raise(HEAP, 0.15F), random_point(random, 0.25F)), 0.3F);
}

static void throw_away(session *run) {
    test_hand *moved = busy_hand(run);
    vec3 swing = random_point(&run->play->random, 0.2F);
    reach(run, moved, vec_add(moved->wrist.position, swing), 0.1F);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        moved->curl[finger] = 0;
    reach(run, moved, vec_add(moved->wrist.position, swing), 0.1F);
}

static void drop_on_palm(session *run) {
    test_hand *moved = &any_user(run)->hands[one_in(run, HAND_SIDES)];
    vec3 at = vec_add(vec_raise(HEAP, 0.3F), random_point(&run->play->random, 0.15F));
    *moved = (test_hand){
        .tracked = true, .wrist = {at, quat_about((vec3){0, 0, 1}, VEC_PI)}, .noise = 0.001F};
    curl(run, moved, 0.15F);
    command_move(run->play->world, any_object(run).id,
                 &(object_placement){.position = {at.x, at.y + 0.1, at.z - 0.08}, .falls = true});
}

// An open hand goes through the heap.
static void sweep(session *run) {
    random_source *random = &run->play->random;
    test_hand *moved = &any_user(run)->hands[one_in(run, HAND_SIDES)];
    vec3 middle = any_object(run).pose.position;
    vec3 way = vec_scale(random_direction(random), 0.2F);
    *moved = (test_hand){.tracked = true, .wrist = {vec_sub(middle, way), random_rotation(random)}};
    reach(run, moved, vec_add(middle, way), 0.3F);
}

static void teleport(session *run) {
    test_user *user = any_user(run);
    user->input.has_teleport = true;
    user->input.teleport[0] = random_between(&run->play->random, -0.5F, 0.5F);
    step(run);
}

static void fall_silent(session *run) {
    test_user *user = any_user(run);
    user->silent = !user->silent && one_in(run, 2);
}

static void leave_and_join(session *run) {
    play *play = run->play;
    play_leave(play, &play->users[--play->user_count]);
    check(run);
    play->users[play->user_count] = (test_user){0};
    play_join(play);
}

// ---- The store

static void require_same_objects(const session *run, const world *old, const world *restored) {
    for (object_slot slot = 1; slot <= world_object_count(old); slot++) {
        object_view was = world_view_object(old, slot);
        if (!was.id) {
            require(run, !world_object_slot(restored, (object_id)slot),
                    "a removed object came back");
            continue;
        }
        uint32_t place = world_object_slot(restored, was.id);
        require(run, place, "an object was lost");
        object_view now = world_view_object(restored, place);
        require(run, now.locked == was.locked && now.socket == was.socket && now.value == was.value,
                "an object's state changed");
        // One that is on the move may be shifted out of another as it wakes.
        saved_object saved;
        bool moving = world_save_object(old, slot, &saved) && saved.motion.moving;
        require(run, moving || vec_distance(now.pose.position, was.pose.position) < 0.04F,
                "an object moved");
    }
}

// As after a restart, or as when the room moves to another server with its users' grasps.
static void save_and_restore(session *run) {
    play *play = run->play;
    world *old = play->world;
    saved_object objects[MOST_OBJECTS];
    saved_world saved = {.tick = world_tick(old),
                         .last_id = world_last_id(old),
                         .last_object = world_last_object(old),
                         .objects = objects};
    for (object_slot slot = 1; slot <= world_object_count(old); slot++)
        saved.object_count += world_save_object(old, slot, &objects[saved.object_count]);
    play->world = world_restore(play->scene, &saved);
    memset(run->seen, 0, sizeof run->seen);
    check(run);
    require_same_objects(run, old, play->world);
    bool with_grasps = one_in(run, 2);
    for (const test_user *user = play->users; user < play->users + play->user_count; user++) {
        saved_stance stance = world_save_stance(old, user->id);
        require(run, world_rejoin(play->world, user->id, (join_options){0}, &stance), "no seat");
        uint8_t bytes[MIGRATION_MOST_BYTES];
        size_t size = with_grasps ? migration_write_grasp(old, user->id, bytes) : 0;
        require(run, !size || migration_read_grasp(play->world, user->id, bytes, size),
                "a grasp was lost");
    }
    world_free(old);
}

static void let_time_pass(session *run) {
    for (int left = (int)(random_between(&run->play->random, 0.2F, 1.5F) / run->play->dt); left--;)
        step(run);
}

#define DEED(function, weight)                                                                     \
    { #function, function, weight }

static const struct {
    const char *name;
    void (*act)(session *run);
    uint32_t weight;
} DEEDS[] = {DEED(spawn, 14),         DEED(move, 10),
             DEED(take_out, 4),       DEED(turn, 4),
             DEED(lock, 5),           DEED(reset, 1),
             DEED(grasp_any, 12),     DEED(carry, 10),
             DEED(throw_away, 6),     DEED(drop_on_palm, 5),
             DEED(teleport, 2),       DEED(fall_silent, 2),
             DEED(leave_and_join, 2), DEED(save_and_restore, 5),
             DEED(sweep, 5),          DEED(let_time_pass, 13)};
enum { TOTAL_WEIGHT = 100 };

static void do_anything(session *run) {
    size_t deed = 0;
    for (uint32_t left = one_in(run, TOTAL_WEIGHT); left >= DEEDS[deed].weight; deed++)
        left -= DEEDS[deed].weight;
    run->doing = DEEDS[deed].name;
    DEEDS[deed].act(run);
    world_collect(run->play->world);
    check(run);
}

static void come_to_rest(session *run) {
    play *play = run->play;
    run->doing = "coming to rest";
    for (; play->user_count > 0; play->user_count--)
        play_leave(play, &play->users[play->user_count - 1]);
    for (int steps = 0; !world_at_rest(play->world); steps++) {
        require(run, (float)steps * play->dt < 30, "something never sleeps");
        step(run);
    }
}

static int number_from(const char *variable, int usual) {
    const char *given = getenv(variable);
    return given ? (int)strtol(given, NULL, 10) : usual;
}

START_TEST(no_mix_of_commands_grasps_throws_and_restarts_breaks_the_world) {
    int first = number_from("HOLDFAST_HEAP_SEED", 0);
    int count = number_from("HOLDFAST_HEAPS", USUAL_SEEDS);
    int grabs = 0;
    for (int seed = first; seed < first + count; seed++) {
        dRandSetSeed(seed); // ODE shuffles contacts with a generator of its own.
        session run = {.play = props_start(bench(), seed), .seed = seed};
        run.play->objects_come_and_go = true;
        if (seed % 4) // One who is alone is also checked against their prediction.
            play_join(run.play);
        for (; run.turn < TURNS; run.turn++) {
            do_anything(&run);
            grabs += play_count(run.play, EVENT_GRAB, REASON_NONE);
            run.play->event_count = 0;
        }
        come_to_rest(&run);
        play_end(run.play);
    }
    ck_assert_int_ge(grabs, count / 2);
}

TEST_CASE(heaps, no_mix_of_commands_grasps_throws_and_restarts_breaks_the_world)
