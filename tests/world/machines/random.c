// Up to four users and an instructor do anything at all to assemblies, tools and machines.
#include <string.h>

#include "collision/object/joint.h"
#include "tests/audit/draft.h"
#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/session.h"
#include "world/users.h"

// $HOLDFAST_MACHINES changes the count, and $HOLDFAST_MACHINE_SEED the first.
enum { USUAL_SEEDS = 4, TURNS = 80, MOST_OBJECTS = 48, LAYERS = 2 };

#define ALONG_X ((vec3){1, 0, 0})
#define UP ((vec3){0, 1, 0})
#define ALONG_Z ((vec3){0, 0, 1})

static vec3 on_table(float x, float y, float z) {
    return vec_add(HEAP, (vec3){x, y + 0.001F, z});
}

static source_object *add_bolt(draft *bench, const char *name, const char *parent, vec3 at) {
    source_object *bolt = draft_box(bench, name, parent, at, (vec3){0.02F, 0.03F, 0.02F});
    bolt->joint = draft_joint(JOINT_SCREW, UP, 0, 200, 0);
    bolt->joint.pitch = 0.02;
    bolt->joint.comes_out = true;
    return bolt;
}

static void require_empty(source_object *object, const char *socket) {
    object->conditions.size = sizeof(source_condition);
    ck_assert(
        list_push(&object->conditions,
                  &(source_condition){CONDITION_SOCKET, .place = strdup(socket), .negated = true}));
}

// It is loose, too heavy for one hand, and has a part of every kind.
static void add_pump(draft *bench) {
    draft_box(bench, "pump", NULL, on_table(0, 0, 0), (vec3){0.3F, 0.1F, 0.2F})->mass = 30;
    require_empty(
        draft_box(bench, "cover", "pump", on_table(-0.08F, 0.1F, 0), (vec3){0.12F, 0.02F, 0.16F}),
        "bolt");
    draft_box(bench, "plate", "cover", on_table(-0.08F, 0.12F, 0), (vec3){0.04F, 0.02F, 0.04F});
    source_object *bolt = add_bolt(bench, "bolt", "pump", on_table(-0.08F, 0.11F, 0.06F));
    size_t shape = bolt->mesh;
    ck_assert(list_add_string(&bolt->joint.tools, "wrench"));
    add_bolt(bench, "thumbscrew", "cover", on_table(-0.08F, 0.11F, -0.06F))->mesh = shape;
    add_bolt(bench, "stud", NULL, on_table(0.3F, -0.01F, 0.15F))->mesh = shape;
    draft_box(bench, "wheel", "pump", on_table(0.08F, 0.11F, -0.03F), (vec3){0.12F, 0.015F, 0.03F})
        ->joint = draft_joint(JOINT_HINGE, UP, -400, 400, 0);
    draft_socket(bench, "tag's place", "wheel", on_table(0.12F, 0.127F, -0.03F), 0.08F);
    source_object *button = draft_box(bench, "button", "pump", on_table(0.1F, 0.1F, 0.07F),
                                      (vec3){0.03F, 0.02F, 0.03F});
    button->joint = draft_joint(JOINT_SLIDER, UP, -0.015, 0, 0);
    button->joint.has_spring = button->push = true;
    draft_box(bench, "ram", "pump", on_table(0.17F, 0.03F, 0), (vec3){0.04F, 0.04F, 0.1F})->joint =
        draft_joint(JOINT_SLIDER, ALONG_X, 0, 0.2, 0.2);
    draft_zone(bench, "over the pump", "pump", on_table(0, 0.2F, 0), 0.2F);
}

static void add_tools(draft *bench) {
    source_object *wrench =
        draft_box(bench, "wrench", NULL, on_table(-0.35F, 0, 0.1F), (vec3){0.18F, 0.015F, 0.025F});
    wrench->mate = (source_mate){true, {-0.08, 0, 0}, {0, 0, 0, 1}};
    draft_box(bench, "ratchet", NULL, on_table(-0.35F, 0, 0), (vec3){0.18F, 0.015F, 0.025F})
        ->ratchet = true;
    draft_box(bench, "tag", NULL, on_table(-0.35F, 0, -0.1F), (vec3){0.03F, 0.02F, 0.05F})->push =
        true;
    draft_object(bench, "case", NULL, on_table(-0.6F, 0, -0.2F));
    shapes_bin(draft_mesh(bench), 0, 0.08F, 0.04F);
    draft_box(bench, "lid", "case", on_table(-0.6F, 0.042F, -0.2F), (vec3){0.16F, 0.005F, 0.16F})
        ->joint = draft_joint(JOINT_SLIDER, ALONG_Z, 0, 0.15, 0);
    draft_socket(bench, "clip", "lid", on_table(-0.6F, 0.05F, -0.2F), 0.08F);
    draft_socket(bench, "rack", NULL, on_table(0, 0.3F, -0.3F), 0.08F);
    draft_box(bench, "spare", NULL, on_table(0, 1, 0), (vec3){0.1F, 0.05F, 0.1F})->absent = true;
    add_bolt(bench, "spare bolt", "spare", on_table(0, 1.04F, 0));
}

static void add_machines(draft *bench) {
    source_object *door =
        draft_box(bench, "door", NULL, on_table(0.6F, 0.05F, -0.3F), (vec3){0.3F, 0.3F, 0.02F});
    door->joint = draft_joint(JOINT_HINGE, UP, -90, 90, 60);
    door->joint.has_spring = true;
    draft_box(bench, "lever", "door", on_table(0.55F, 0.2F, -0.27F), (vec3){0.1F, 0.02F, 0.02F})
        ->joint = draft_joint(JOINT_HINGE, ALONG_Z, -60, 0, 0);
    draft_box(bench, "trolley", NULL, on_table(0, 0.8F, -0.1F), (vec3){0.1F, 0.05F, 0.1F})->joint =
        draft_joint(JOINT_SLIDER, ALONG_X, -0.6, 0.6, 0.5);
    draft_box(bench, "hook", "trolley", on_table(0, 0.6F, -0.1F), (vec3){0.03F, 0.1F, 0.03F})
        ->joint = draft_joint(JOINT_SLIDER, UP, -0.6, 0.1, 0.4);
    draft_box(bench, "load", "hook", on_table(0, 0.52F, -0.1F), (vec3){0.1F, 0.08F, 0.1F})->mass =
        5;
    draft_socket(bench, "sling", "load", on_table(0, 0.35F, -0.1F), 0.1F);
    source_object *belt =
        draft_box(bench, "belt", NULL, on_table(-0.4F, 0.02F, -0.45F), (vec3){0.3F, 0.02F, 0.15F});
    draft_key(belt, 0, (vec3){0, 0, 0}, QUAT_IDENTITY);
    draft_key(belt, 2, (vec3){0.4F, 0, 0}, quat_about(UP, 0.3F));
    draft_box(bench, "lift", NULL, (vec3){0.6F, 0, 0.35F}, (vec3){1.4F, 0.05F, 1})->joint =
        draft_joint(JOINT_SLIDER, UP, 0, 0.8, 0.5);
    draft_box(bench, "step", "lift", (vec3){0.5F, 0.05F, 0.2F}, (vec3){0.4F, 0.1F, 0.4F});
    draft_zone(bench, "on the lift", "lift", (vec3){0.6F, 0.5F, 0.35F}, 0.9F);
}

static scene_builder closed_room(void) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-1.5F, 0, -1.1F}, (vec3){1.5F, 2.5F, 1.5F});
    builder.spawn = (vec3){-0.4F, 0, 0.1F};
    return builder;
}

// The table and a shelf are layers, so the play checks users only against the room.
static play *start(int seed) {
    draft bench = draft_start(closed_room());
    builder_part(&bench.scenery, 1, false);
    mesh_sheet(&bench.scenery.statics, (vec3){-0.8F, TABLE_TOP, -1.1F}, (vec3){1.6F, 0, 0},
               (vec3){0, 0, 0.8F}, 1);
    builder_part(&bench.scenery, 2, false);
    mesh_box(&bench.scenery.statics, on_table(0.2F, 0.4F, -0.6F), on_table(0.8F, 0.42F, -0.35F));
    add_pump(&bench);
    add_tools(&bench);
    add_machines(&bench);
    scene_description description = draft_finish(&bench, "pump bench");
    failure error;
    scene *baked = scene_bake(&description, &error);
    ck_assert_msg(baked, "%s", error.message);
    play *play = play_start_on(closed_room(), baked);
    play->dt = (float[]){1.0F / 60, 1.0F / 90, 1.0F / 30}[seed % 3];
    play->random.state = seed;
    for (int i = 0; i <= seed % PLAY_MAX_USERS; i++)
        play_join(play);
    return play;
}

static const collision_world *collision_of(const session *run) {
    return &run->play->world->objects.collision;
}

// The slot of an object that suits, if one is soon found; or 0.
static object_slot any_that(const session *run,
                            bool (*suits)(const collision_world *, object_slot)) {
    const collision_world *collision = collision_of(run);
    for (int tries = 0; tries < 60; tries++) {
        object_slot slot = 1 + session_one_in(run, collision->object_count);
        if (object_at(collision, slot)->id && suits(collision, slot))
            return slot;
    }
    return 0;
}

static bool is_anything(const collision_world *collision, object_slot slot) {
    return object_at(collision, slot)->solid;
}

static bool is_jointed(const collision_world *collision, object_slot slot) {
    return object_at(collision, slot)->joint;
}

static bool is_screwed_in(const collision_world *collision, object_slot slot) {
    return is_jointed(collision, slot) && joint_of(collision, slot)->comes_out;
}

static bool is_tool(const collision_world *collision, object_slot slot) {
    return object_model_of(collision, slot)->tool;
}

static bool is_heavy(const collision_world *collision, object_slot slot) {
    return object_model_of(collision, slot)->mass > collision->baked->walk.strength;
}

static bool is_loose(const collision_world *collision, object_slot slot) {
    return !object_at(collision, slot)->joint && !object_at(collision, slot)->socket;
}

static pose pose_of(const session *run, object_slot slot) {
    return play_object(run->play, slot).pose;
}

static vec3 top_of(const session *run, object_slot slot) {
    const object_state *object = object_at(collision_of(run), slot);
    return vec_add((vec3){object->centre.x, object->box.high.y, object->centre.z},
                   run->play->shift);
}

// ---- The instructor

// Often to a stop, or past it.
static void deed_send(session *run) {
    object_slot slot = any_that(run, is_jointed);
    if (!slot)
        return;
    const joint_def *joint = joint_of(collision_of(run), slot);
    float share = random_between(&run->play->random, -0.3F, 1.5F);
    command_turn(run->play->world, object_id_of(collision_of(run), slot),
                 joint->min + share * (joint->max - joint->min));
}

// Finds a socket of the scene or of any object, and in it the pose of this one.
static bool any_seat(const session *run, object_slot slot, pose *seated) {
    const collision_world *collision = collision_of(run);
    const scene_description *description = &run->play->scene->description;
    for (int tries = 0; tries < 200; tries++) {
        seat place = {1 + session_one_in(run, (uint32_t)description->socket_count), 0};
        uint32_t model = description->sockets[place.socket - 1].parent.id;
        place.parent = model ? any_that(run, is_anything) : 0;
        if ((place.parent ? object_at(collision, place.parent)->model : 0) != model ||
            !socket_is_open(collision, place, slot))
            continue;
        *seated = pose_compose(object_frame(collision, place.parent),
                               pose_unbaked(baked_socket(collision->baked, place.socket)->seat));
        seated->position = vec_raise(vec_add(seated->position, run->play->shift), 0.012F);
        return true;
    }
    return false;
}

static void deed_put_in_socket(session *run) {
    object_slot slot = any_that(run, is_loose);
    pose at;
    if (slot && any_seat(run, slot, &at))
        command_move(
            run->play->world, object_id_of(collision_of(run), slot),
            &(object_placement){{at.position.x, at.position.y, at.position.z},
                                {at.rotation.x, at.rotation.y, at.rotation.z, at.rotation.w},
                                true});
}

static void deed_switch_layer(session *run) {
    command_layer(run->play->world, 1 + session_one_in(run, LAYERS), session_one_in(run, 3),
                  &(layer_blocker){0});
}

static void deed_move_user(session *run) {
    vec3 feet = vec_add((vec3){0.3F, 0.4F, 0.3F}, random_point(&run->play->random, 0.5F));
    command_move_user(run->play->world, session_any_user(run)->id,
                      (double[]){feet.x, feet.y, feet.z}, NULL);
}

// ---- The users

static test_hand *squeeze(session *run, test_user *user, hand_side side, vec3 at) {
    test_hand *moved = &user->hands[side];
    moved->tracked = false;
    session_step(run);
    *moved = (test_hand){
        .tracked = true, .controller = true, .wrist = {vec_raise(at, 0.04F), QUAT_IDENTITY}};
    session_curl(run, moved, 0);
    session_curl(run, moved, 1);
    return moved;
}

// Takes the hand round an upright axis.
static void circle(session *run, test_hand *moved, vec3 pivot) {
    quat turn = quat_about(UP, random_between(&run->play->random, -6, 12) * run->play->dt);
    for (int left = (int)(random_between(&run->play->random, 0.2F, 1) / run->play->dt); left--;) {
        moved->wrist.position =
            vec_add(pivot, quat_rotate(turn, vec_sub(moved->wrist.position, pivot)));
        moved->wrist.rotation = quat_unit(quat_mul(turn, moved->wrist.rotation));
        session_step(run);
    }
}

static void deed_twist(session *run) {
    object_slot slot = any_that(run, session_one_in(run, 2) ? is_jointed : is_screwed_in);
    if (!slot)
        return;
    test_hand *moved =
        squeeze(run, session_any_user(run), session_one_in(run, HAND_SIDES), top_of(run, slot));
    circle(run, moved, pose_of(run, slot).position);
    session_reach(run, moved, vec_raise(moved->wrist.position, 0.1F), 0.2F);
}

// Moves a hand so that what it holds comes to a pose.
static void bring(session *run, test_hand *moved, object_slot held, pose to) {
    pose wrist = pose_compose(to, pose_relative(pose_of(run, held), moved->wrist));
    moved->wrist.rotation = quat_unit(wrist.rotation);
    session_reach(run, moved, vec_raise(wrist.position, 0.1F), 0.2F);
    session_reach(run, moved, wrist.position, 0.3F);
}

static void deed_use_tool(session *run) {
    object_slot tool = any_that(run, is_tool);
    object_slot screw = any_that(run, is_screwed_in);
    if (!tool || !screw)
        return;
    test_hand *moved =
        squeeze(run, session_any_user(run), session_one_in(run, HAND_SIDES), top_of(run, tool));
    session_reach(run, moved, vec_raise(moved->wrist.position, 0.2F), 0.15F);
    vec3 head = top_of(run, screw);
    bring(run, moved, tool, (pose){vec_add(head, (vec3){0.08F, 0.003F, 0}), QUAT_IDENTITY});
    circle(run, moved, head);
}

static void deed_seat_by_hand(session *run) {
    object_slot slot = any_that(run, is_loose);
    pose seated;
    if (!slot || !any_seat(run, slot, &seated))
        return;
    test_hand *moved =
        squeeze(run, session_any_user(run), session_one_in(run, HAND_SIDES), top_of(run, slot));
    session_reach(run, moved, vec_raise(moved->wrist.position, 0.2F), 0.15F);
    bring(run, moved, slot, seated);
    session_curl(run, moved, 0);
}

static void deed_lift_together(session *run) {
    play *play = run->play;
    object_slot slot = any_that(run, is_heavy);
    if (!slot)
        return;
    for (int i = 0; i < play->user_count; i++)
        squeeze(run, &play->users[i], session_one_in(run, HAND_SIDES),
                pose_apply(pose_of(run, slot),
                           (vec3){i % 2 ? 0.12F : -0.12F, 0.02F, i < 2 ? 0.14F : -0.14F}));
    vec3 way = vec_raise(random_point(&play->random, 0.3F * play->dt), 0.3F * play->dt);
    for (int left = (int)(0.5F / play->dt); left--;) {
        for (int i = 0; i < HAND_SIDES * play->user_count; i++) {
            test_hand *moved = &play->users[i / HAND_SIDES].hands[i % HAND_SIDES];
            moved->wrist.position = vec_add(moved->wrist.position, way);
        }
        session_step(run);
    }
}

// A bare hand comes down on something, closes and rises.
static void deed_pinch(session *run) {
    object_slot slot = any_that(run, is_anything);
    if (!slot)
        return;
    hand_side side = session_one_in(run, HAND_SIDES);
    test_hand *moved = &session_any_user(run)->hands[side];
    quat turn = quat_about(UP, random_between(&run->play->random, -1, 1));
    vec3 wrist =
        vec_sub(vec_raise(top_of(run, slot), -0.01F), quat_rotate(turn, skeleton_hollow(side)));
    *moved = (test_hand){.tracked = true, .wrist = {vec_raise(wrist, 0.1F), turn}, .noise = 0.001F};
    session_reach(run, moved, wrist, 0.15F);
    for (int tenths = 1; tenths <= 8; tenths++)
        session_curl(run, moved, 0.1F * (float)tenths);
    session_reach(run, moved, vec_raise(wrist, 0.1F), 0.15F);
}

static void deed_walk(session *run) {
    test_user *user = session_any_user(run);
    vec3 way = vec_sub(vec_add((vec3){0.2F, 0, 0}, random_point(&run->play->random, 0.6F)),
                       user->seen.feet);
    user->input.move_x = 3 * way.x;
    user->input.move_z = 3 * way.z;
    for (int left = (int)(0.3F / run->play->dt); left--;)
        session_step(run);
    user->input.move_x = user->input.move_z = 0;
}

static const deed DEEDS[] = {DEED(spawn, 5),          DEED(move, 5),
                             DEED(take_out, 3),       DEED(send, 14),
                             DEED(lock, 5),           DEED(reset, 2),
                             DEED(put_in_socket, 7),  DEED(switch_layer, 2),
                             DEED(move_user, 3),      DEED(grasp_any, 6),
                             DEED(carry, 5),          DEED(throw_away, 3),
                             DEED(drop_on_palm, 2),   DEED(sweep, 2),
                             DEED(twist, 5),          DEED(use_tool, 5),
                             DEED(seat_by_hand, 4),   DEED(lift_together, 3),
                             DEED(pinch, 4),          DEED(walk, 3),
                             DEED(teleport, 2),       DEED(fall_silent, 1),
                             DEED(leave_and_join, 2), DEED(save_and_restore, 7),
                             DEED(let_time_pass, 5),  {0}};

START_TEST(no_mix_of_commands_grasps_and_restarts_breaks_an_assembly_or_a_machine) {
    int first = session_setting("HOLDFAST_MACHINE_SEED", 0);
    int count = session_setting("HOLDFAST_MACHINES", USUAL_SEEDS);
    int grabs = 0;
    for (int seed = first; seed < first + count; seed++) {
        session run = {.play = start(seed), .seed = seed, .most_objects = MOST_OBJECTS};
        session_play(&run, DEEDS, TURNS);
        grabs += run.events[EVENT_GRAB];
    }
    ck_assert_int_ge(grabs, count - 1);
}

TEST_CASE(random_machines, no_mix_of_commands_grasps_and_restarts_breaks_an_assembly_or_a_machine)
