// A closed hand keeps what it holds, wherever walking, turning, a teleport or a glitch snags that.
#include <math.h>
#include <stdlib.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "tests/world/fixtures/tool_fixture.h"

#define AHEAD ((vec3){0.2F, 1.15F, -0.45F})
#define IN_HAND 0.06F // The hand's own place on the tool may differ by this much.

static const vec3 UP = {0, 1, 0};

static tool_fixture start(scene_builder builder, tool_kind tool, int seed, grip_kind grip,
                          vec3 handle) {
    tool_add_tool(&builder, tool, handle);
    return tool_start(builder, seed, grip, handle);
}

static void assert_in_hand(const tool_fixture *fixture, int run) {
    ASSERT_BETWEEN(tool_releases(fixture), 0, 0, run);
    ASSERT_BETWEEN(tool_lag(fixture), 0, IN_HAND, run);
}

// A wall across Z, from x = -6 to 6, with a doorway about x = 0.
static void add_doorway(scene_builder *builder, float z, float width) {
    mesh_box(&builder->statics, (vec3){-6, 0, z - 0.1F}, (vec3){-width / 2, 3, z});
    mesh_box(&builder->statics, (vec3){width / 2, 0, z - 0.1F}, (vec3){6, 3, z});
    mesh_box(&builder->statics, (vec3){-width / 2, 2.05F, z - 0.1F}, (vec3){width / 2, 3, z});
}

START_TEST(a_tool_held_ahead_is_kept_on_a_teleport_up_to_a_wall) {
    for (int run = 0; run < 2 * TOOL_KINDS; run++) {
        scene_builder builder = builder_with_floor();
        mesh_sheet(&builder.statics, (vec3){-5, 0, -4}, (vec3){10, 0, 0}, (vec3){0, 3, 0}, 1);
        tool_fixture fixture = start(builder, run / 2, run, run % 2, AHEAD);
        if (run / 2 == TOOL_WRENCH) // It points ahead.
            tool_move_hands(&fixture, (vec3){0, 0, -0.05F}, quat_about(UP, VEC_PI / 2), 0.3F);
        tool_teleport(&fixture, (vec3){0, 0, -3.6F});
        ASSERT_BETWEEN(props_position(fixture.play, 1).z, -4, -2.6F, run);
        tool_wait(&fixture, 0.8F);
        tool_walk(&fixture, (vec3){0, 0, -2}, 3, false);
        assert_in_hand(&fixture, run);
        play_end(fixture.play);
    }
}

START_TEST(a_tool_that_clips_a_jamb_comes_through_the_doorway) {
    for (int run = 0; run < 10; run++) {
        scene_builder builder = builder_with_floor();
        add_doorway(&builder, -1, 0.8F);
        tool_fixture fixture =
            start(builder, TOOL_WRENCH, run, run % 2, (vec3){0.205F, 1.15F, -0.45F});
        tool_walk(&fixture, (vec3){0, 0, -2}, 1.4F, run >= 5);
        assert_in_hand(&fixture, run);
        play_end(fixture.play);
    }
}

START_TEST(a_part_that_a_glitch_takes_under_the_bench_comes_back) {
    for (int run = 0; run < 10; run++) {
        tool_fixture fixture =
            start(story_table(), TOOL_WRENCH, run, run % 2, (vec3){0, 1.05F, -0.55F});
        tool_send_outliers(&fixture, (int[]){2, 10, 1}[run % 3], 0);
        tool_wait(&fixture, 0.3F);
        assert_in_hand(&fixture, run);
        play_end(fixture.play);
    }
}

START_TEST(a_hand_that_opens_just_after_a_glitch_throws_nothing) {
    for (int run = 0; run < 40; run++) {
        tool_fixture fixture = start(builder_with_floor(), TOOL_WRENCH, run, BY_CONTROLLER, AHEAD);
        tool_wait(&fixture, 0.2F);
        tool_send_outliers(&fixture, 1 + run / 4, run % 2 ? 0.7F : 0);
        for (int frame = 0; frame <= run % 4; frame++)
            tool_step(&fixture);
        fixture.play->objects_may_overtake = true;
        fixture.user->hands[HAND_RIGHT].curl[FINGER_INDEX] = 0;
        tool_wait(&fixture, 0.2F);
        ASSERT_BETWEEN(play_count(fixture.play, EVENT_RELEASE, REASON_OPENED), 1, 1, run);
        ASSERT_BETWEEN(vec_level_distance(props_position(fixture.play, 1), AHEAD), 0, IN_HAND, run);
        play_end(fixture.play);
    }
}

START_TEST(a_bare_hand_whose_joints_all_read_zero_keeps_its_hold) {
    for (int run = 0; run < 5; run++) {
        tool_fixture fixture = start(story_table(), TOOL_MUG, run, BY_BARE_HAND, AHEAD);
        fixture.user->own_joints = true;
        fixture.user->input.hands[HAND_RIGHT] = (hand_input){.source = HAND_BARE};
        tool_wait(&fixture, (float)(2 * run + 2) * fixture.play->dt);
        fixture.user->own_joints = false;
        tool_wait(&fixture, 0.3F);
        assert_in_hand(&fixture, run);
        play_end(fixture.play);
    }
}

START_TEST(a_tool_strikes_nothing_on_its_way_back) {
    for (int run = 0; run < 10; run++) {
        scene_builder builder = story_table();
        tool_add_tool(&builder, TOOL_WRENCH, (vec3){0, 1.05F, -0.7F});
        for (int i = 0; i < 5; i++)
            props_box(&builder, (vec3){0.15F * (float)(i - 2), TABLE_TOP, -0.35F},
                      (vec3){0.1F, 0.3F, 0.05F});
        tool_fixture fixture = tool_start(builder, run, BY_CONTROLLER, (vec3){0, 1.05F, -0.7F});
        if (run % 2)
            tool_send_outliers(&fixture, run, 0);
        else
            tool_teleport(&fixture, (vec3){0, 0, 3});
        tool_wait(&fixture, 0.4F);
        assert_in_hand(&fixture, run);
        for (uint32_t id = 2; id <= 6; id++)
            ck_assert_uint_eq(world_object_changed(fixture.play->world, id), 0);
        play_end(fixture.play);
    }
}

START_TEST(a_load_stays_on_a_tray_that_is_brought_back) {
    for (int run = 0; run < 10; run++) {
        scene_builder builder = builder_with_floor();
        add_doorway(&builder, -1.5F, 0.7F);
        tool_fixture fixture =
            start(builder, TOOL_TRAY, run, BY_CONTROLLER, (vec3){0.3F, 1.15F, -0.45F});
        tool_wait(&fixture, 0.5F);
        tool_walk(&fixture, (vec3){0, 0, -3}, 2, false);
        tool_send_outliers(&fixture, 1 + run, 0);
        tool_wait(&fixture, 0.3F);
        tool_teleport(&fixture, (vec3){0.3F, 0, 1});
        tool_wait(&fixture, 0.3F);
        assert_in_hand(&fixture, run);
        vec3 load =
            pose_unapply(play_object(fixture.play, 1).pose, props_position(fixture.play, 2));
        ASSERT_BETWEEN(vec_distance(load, (vec3){-0.14F, -0.08F, -0.24F}), 0, 0.02F, run);
        play_end(fixture.play);
    }
}

START_TEST(a_tool_in_each_hand_comes_through_a_doorway) {
    for (int run = 0; run < 10; run++) {
        scene_builder builder = builder_with_floor();
        add_doorway(&builder, -2.5F, 0.8F);
        tool_add_tool(&builder, run % 2 ? TOOL_SPEAR : TOOL_WRENCH, AHEAD);
        tool_add_tool(&builder, run / 2 % 2 ? TOOL_POLE : TOOL_CRATE, (vec3){-0.3F, 0.95F, -0.3F});
        tool_fixture fixture = tool_start(builder, run, BY_CONTROLLER, AHEAD);
        fixture.wrists[HAND_LEFT] =
            story_squeeze(fixture.play, fixture.user, HAND_LEFT, (vec3){-0.32F, 0.95F, -0.27F})
                ->wrist;
        tool_walk(&fixture, (vec3){0, 0, -4}, 2, false);
        tool_teleport(&fixture, (vec3){0.5F, 0, 0});
        tool_wait(&fixture, 0.3F);
        assert_in_hand(&fixture, run);
        ASSERT_BETWEEN(vec_distance(props_position(fixture.play, 2), (vec3){0.2F, 0.95F, -0.3F}), 0,
                       IN_HAND, run);
        play_end(fixture.play);
    }
}

// The corridor is 1 m wide, turns right and then left, and climbs a flight of stairs between.
START_TEST(a_long_thing_comes_round_the_corners_of_a_corridor) {
    static const vec3 BENDS[] = {{0, 0, -4.5F}, {4, 0, -4.5F}, {4, 0, -9.5F}};
    for (int run = 0; run < 6; run++) {
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-6, 0, -8}, (vec3){-0.5F, 4, -2});
        mesh_box(&builder.statics, (vec3){0.5F, 0, -4}, (vec3){6, 4, -2});
        mesh_box(&builder.statics, (vec3){-0.5F, 0, -8}, (vec3){3.5F, 4, -5});
        mesh_box(&builder.statics, (vec3){4.5F, 0, -8}, (vec3){6, 4, -4});
        mesh_sheet(&builder.statics, (vec3){-1, 2.8F, -8}, (vec3){6, 0, 0}, (vec3){0, 0, 6}, 1);
        for (int i = 0; i < 3; i++)
            mesh_sheet(&builder.statics, (vec3){1.5F + 0.3F * (float)i, 0.2F * (float)(i + 1), -12},
                       (vec3){5, 0, 0}, (vec3){0, 0, 8}, 1);
        tool_kind tool = (tool_kind[]){TOOL_POLE, TOOL_SPEAR, TOOL_BOARD}[run % 3];
        tool_fixture fixture =
            start(builder, tool, run, tool == TOOL_SPEAR ? run / 3 % 2 : run / 3 % 3, AHEAD);
        for (int bend = 0; bend < 3; bend++) {
            if (run % 2)
                tool_teleport(&fixture, vec_raise(BENDS[bend], bend ? 0.6F : 0));
            tool_walk(&fixture, BENDS[bend], 2 + (float)(run % 4), false);
            tool_wait(&fixture, 0.25F);
        }
        tool_wait(&fixture, 0.3F);
        assert_in_hand(&fixture, run);
        play_end(fixture.play);
    }
}

START_TEST(a_tool_respawns_with_one_who_walks_off_the_world) {
    for (int run = 0; run < 2; run++) {
        scene_builder builder = builder_empty();
        mesh_box(&builder.statics, (vec3){-2, -0.1F, -2}, (vec3){2, 0, 2});
        tool_fixture fixture = start(builder, run ? TOOL_POLE : TOOL_MUG, run, 2 * run, AHEAD);
        tool_walk(&fixture, (vec3){0, 0, -3.5F}, 4, false);
        tool_wait(&fixture, 2);
        ck_assert_int_eq(play_count(fixture.play, EVENT_RESPAWN, REASON_NONE), 1);
        assert_in_hand(&fixture, run);
        play_end(fixture.play);
    }
}

START_TEST(a_tool_is_lifted_out_of_a_pit_with_its_holder) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = builder_with_floor();
        builder.spawn.y = 0.8F;
        mesh_box(&builder.statics, (vec3){-9, 0, -4}, (vec3){9, 0.8F, 9});
        mesh_box(&builder.statics, (vec3){-9, 0, -6}, (vec3){9, 3, -5});
        mesh_box(&builder.statics, (vec3){-9, 0, -5}, (vec3){-0.5F, 3, -3});
        mesh_box(&builder.statics, (vec3){0.5F, 0, -5}, (vec3){9, 3, -3});
        tool_fixture fixture = start(builder, (tool_kind[]){TOOL_MUG, TOOL_SPEAR, TOOL_CRATE}[run],
                                     run, BY_CONTROLLER, vec_raise(AHEAD, 0.8F));
        tool_walk(&fixture, (vec3){0, 0, -6}, 4, false);
        for (int side = 0; side < 5 && fixture.user->rig.epoch == 0; side++) {
            vec3 way = story_heading((float)side * VEC_PI / 2);
            tool_walk(&fixture, vec_mad(fixture.user->seen.feet, way, 2), 2, false);
        }
        tool_walk(&fixture, (vec3){0, 0, 0}, 4, false);
        ck_assert_int_eq(play_count(fixture.play, EVENT_RESPAWN, REASON_TRAPPED), 1);
        assert_in_hand(&fixture, run);
        play_end(fixture.play);
    }
}

// Four rooms, 4 m square, around the origin. Each has a doorway to each neighbour.
enum { ROOMS = 4 };
#define ROOM 4.0F
#define CEILING 2.9F

typedef struct {
    vec3 doors[ROOMS]; // Between room i and the next.
    int room;
} floor_plan;

// A quarter turn about the origin for each room.
static vec3 in_room(int room, vec3 point) {
    for (; room % ROOMS > 0; room--)
        point = (vec3){-point.z, point.y, point.x};
    return point;
}

static vec3 middle_of(int room) {
    return in_room(room, (vec3){ROOM / 2, 0, ROOM / 2});
}

static void add_box(scene_builder *builder, int room, vec3 low, vec3 high) {
    low = in_room(room, low);
    high = in_room(room, high);
    mesh_box(&builder->statics, vec_min(low, high), vec_max(low, high));
}

// The wall at x = 0, and sometimes a door that stands open into the room. Returns the doorway.
static vec3 add_wall(scene_builder *builder, int room, random_source *random) {
    float half = random_between(random, 0.33F, 0.6F);
    float thick = random_between(random, 0.002F, 0.12F);
    float z = random_between(random, 1.4F, 2.6F);
    add_box(builder, room, (vec3){-thick, 0, 0}, (vec3){thick, CEILING, z - half});
    add_box(builder, room, (vec3){-thick, 0, z + half}, (vec3){thick, CEILING, ROOM});
    add_box(builder, room, (vec3){-thick, 2.05F, z - half}, (vec3){thick, CEILING, z + half});
    if (random_bits(random) % 2) {
        vec3 leaf = in_room(room, (vec3){0.7F, 2, 0.04F});
        mesh_box(builder_object(builder, in_room(room, (vec3){thick, 0.01F, z + half})),
                 vec_min(leaf, (vec3){0, 0, 0}), vec_max(leaf, (vec3){0, 0, 0}));
        props_joint(builder, JOINT_HINGE, UP, -90, 0);
        builder->objects[builder->object_count - 1].joint.locked = true;
    }
    return in_room(room, (vec3){0, 0, z});
}

// A bench under a shelf, a railing, steps and a pillar: one in the far corner of each room.
static void furnish(scene_builder *builder) {
    add_box(builder, 0, (vec3){3.3F, 0.8F, 2}, (vec3){ROOM, 0.9F, ROOM});
    add_box(builder, 0, (vec3){3.7F, 1.4F, 2}, (vec3){ROOM, 1.42F, ROOM});
    for (int i = 0; i < 2; i++) {
        float height = 0.55F * (float)(i + 1);
        add_box(builder, 1, (vec3){3.2F, height - 0.04F, 2.2F}, (vec3){3.24F, height, ROOM});
        add_box(builder, 2, (vec3){3.1F + 0.3F * (float)i, 0, 2.5F},
                (vec3){ROOM, 0.2F * (float)(i + 1), ROOM});
    }
    add_box(builder, 1, (vec3){3.2F, 0, 2.2F}, (vec3){3.24F, 1.1F, 2.24F});
    add_box(builder, 3, (vec3){3, 0, 3}, (vec3){3.2F, CEILING, 3.2F});
}

static void go(tool_fixture *fixture, vec3 to) {
    random_source *random = &fixture->play->random;
    if (random_bits(random) % 3 == 0) {
        tool_teleport(fixture, to);
        tool_wait(fixture, 0.26F);
    } else {
        tool_walk(fixture, to, random_between(random, 1.4F, 4.5F), random_bits(random) % 4 == 0);
    }
}

static void go_next_door(tool_fixture *fixture, floor_plan *map) {
    random_source *random = &fixture->play->random;
    int back = (int)(random_bits(random) % 2);
    int door = (map->room + back * (ROOMS - 1)) % ROOMS;
    vec3 through = in_room(door, (vec3){back ? 1 : -1, 0, 0});
    vec3 at = vec_add(map->doors[door], vec_level(random_point(random, 0.1F)));
    go(fixture, vec_mad(at, through, -1.1F));
    go(fixture, vec_mad(at, through, random_between(random, 0.4F, 1.2F)));
}

// Tries for a teleport into another room, at any slant and however near to a jamb.
static void teleport_past_a_jamb(tool_fixture *fixture, const floor_plan *map) {
    random_source *random = &fixture->play->random;
    vec3 at = vec_add(map->doors[(map->room + random_bits(random) % 2 * (ROOMS - 1)) % ROOMS],
                      random_point(random, 0.4F));
    vec3 way = vec_unit(vec_level(vec_sub(at, fixture->user->seen.feet)), UP);
    tool_teleport(fixture, vec_mad(vec_level(at), way, random_between(random, 0.4F, 2.5F)));
    tool_wait(fixture, 0.26F);
}

static void hold_another_way(tool_fixture *fixture, quat first) {
    random_source *random = &fixture->play->random;
    vec3 point = vec_add(vec_level(fixture->user->input.head.position),
                         vec_add((vec3){0.1F, 1.25F, -0.3F}, random_point(random, 0.3F)));
    quat tilt = quat_about(random_direction(random), random_between(random, 0, 1.5F));
    pose now = fixture->wrists[HAND_RIGHT];
    tool_move_hands(fixture, vec_sub(point, now.position),
                    quat_mul(quat_mul(tilt, first), quat_inverse(now.rotation)), 0.3F);
}

static void do_anything(tool_fixture *fixture, floor_plan *map, quat first) {
    random_source *random = &fixture->play->random;
    vec3 spot = vec_level(random_point(random, ROOM / 2 - 0.21F));
    switch (random_bits(random) % 8) {
    case 0:
        spot = (vec3){copysignf(ROOM / 2 - 0.33F, spot.x), 0, copysignf(ROOM / 2 - 0.33F, spot.z)};
        // fall through
    case 1:
        go(fixture, vec_add(middle_of(map->room), spot));
        break;
    case 2:
        tool_turn(fixture, random_between(random, -3, 3), (float)(random_bits(random) % 2) * 0.6F);
        break;
    case 3:
        tool_send_outliers(fixture, 1 + (int)(random_bits(random) % 10),
                           (float)(random_bits(random) % 3) * 0.8F);
        tool_wait(fixture, 0.1F);
        break;
    case 4:
        hold_another_way(fixture, first);
        break;
    case 5:
        teleport_past_a_jamb(fixture, map);
        break;
    default:
        go_next_door(fixture, map);
    }
    vec3 feet = fixture->user->seen.feet;
    map->room = feet.z > 0 ? feet.x < 0 : 2 + (feet.x > 0);
}

static tool_fixture start_in_rooms(int seed, floor_plan *map) {
    random_source random = {(uint64_t)seed};
    scene_builder builder = builder_empty();
    builder.spawn = middle_of(0);
    tool_kind tool = seed % TOOL_KINDS;
    vec3 handle = vec_add(builder.spawn, AHEAD);
    tool_add_tool(&builder, tool, handle);
    mesh_box(&builder.statics, (vec3){-ROOM, 0, -ROOM}, (vec3){ROOM, CEILING, ROOM});
    for (int room = 0; room < ROOMS; room++)
        map->doors[room] = add_wall(&builder, room, &random);
    furnish(&builder);
    grip_kind grip = seed % GRIP_KINDS;
    bool two_handles = tool == TOOL_POLE || tool == TOOL_BOARD;
    return tool_start(builder, seed, grip == BY_TWO_CONTROLLERS && !two_handles ? 0 : grip, handle);
}

// Stands in the open, holding the tool as at first.
static void come_to_rest(tool_fixture *fixture, const floor_plan *map, pose first) {
    tool_wait(fixture, 0.3F);
    for (int tries = 0; tries < 3; tries++)
        tool_walk(fixture, middle_of(map->room), 3, false);
    tool_turn(fixture, -fixture->user->rig.yaw, 0);
    pose now = fixture->wrists[HAND_RIGHT];
    vec3 point = vec_add(first.position, vec_level(fixture->user->input.head.position));
    tool_move_hands(fixture, vec_sub(point, now.position),
                    quat_mul(first.rotation, quat_inverse(now.rotation)), 0.2F);
    tool_wait(fixture, 0.5F);
}

// $HOLDFAST_SNAGS changes the count.
START_TEST(nothing_is_dropped_by_one_who_goes_anywhere_in_a_building) {
    const char *given = getenv("HOLDFAST_SNAGS");
    int count = given ? (int)strtol(given, NULL, 10) : TOOL_KINDS;
    for (int seed = 0; seed < count; seed++) {
        floor_plan map = {.room = 0};
        tool_fixture fixture = start_in_rooms(seed, &map);
        pose first = fixture.wrists[HAND_RIGHT];
        for (int move = 0; move < 10; move++)
            do_anything(&fixture, &map, first.rotation);
        come_to_rest(&fixture, &map, first);
        bool in_the_open = vec_level_distance(fixture.user->seen.feet, middle_of(map.room)) < 0.1F;
        ASSERT_BETWEEN(tool_releases(&fixture), 0, 0, seed);
        if (in_the_open)
            ASSERT_BETWEEN(tool_lag(&fixture), 0, 0.25F, seed);
        play_end(fixture.play);
    }
}

TEST_CASE(recovery, a_tool_held_ahead_is_kept_on_a_teleport_up_to_a_wall,
          a_tool_that_clips_a_jamb_comes_through_the_doorway,
          a_part_that_a_glitch_takes_under_the_bench_comes_back,
          a_hand_that_opens_just_after_a_glitch_throws_nothing,
          a_bare_hand_whose_joints_all_read_zero_keeps_its_hold,
          a_tool_strikes_nothing_on_its_way_back, a_load_stays_on_a_tray_that_is_brought_back,
          a_tool_in_each_hand_comes_through_a_doorway,
          a_long_thing_comes_round_the_corners_of_a_corridor,
          a_tool_is_lifted_out_of_a_pit_with_its_holder,
          a_tool_respawns_with_one_who_walks_off_the_world,
          nothing_is_dropped_by_one_who_goes_anywhere_in_a_building)
