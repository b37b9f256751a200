// Whatever its holder does, nothing comes out of a place that it has no way out of.
#include <math.h>
#include <stdlib.h>

#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "tests/world/fixtures/tool_fixture.h"

#define MIDDLE ((vec3){0, 1.2F, -0.6F})
#define HALF 0.25F  // Of a cage.
#define WIDTH 0.16F // The least of what is in it.

typedef enum { BARS, SLOT, WINDOW, GAP_UNDER_A_DOOR, BASKET, RAIL, CAGE_KINDS } cage_kind;

static const vec3 UP = {0, 1, 0};

// A piece of the cage's front, from its middle.
static void add_front(list *mesh, vec3 middle, float left, float right, float low, float high) {
    mesh_sheet(mesh, vec_add(middle, (vec3){left, low, HALF}), (vec3){right - left, 0, 0},
               (vec3){0, high - low, 0}, 1);
}

static void add_other_sides(list *mesh, vec3 middle) {
    vec3 low = vec_sub(middle, (vec3){HALF, HALF, HALF});
    vec3 x = {2 * HALF, 0, 0};
    vec3 y = {0, 2 * HALF, 0};
    vec3 z = {0, 0, 2 * HALF};
    mesh_sheet(mesh, low, x, y, 1);
    mesh_sheet(mesh, low, x, z, 1);
    mesh_sheet(mesh, vec_add(low, y), x, z, 1);
    mesh_sheet(mesh, low, y, z, 1);
    mesh_sheet(mesh, vec_add(low, x), y, z, 1);
}

// A box around MIDDLE, whose front has an opening `gap` wide.
static void add_cage(scene_builder *builder, cage_kind kind, float gap) {
    list *mesh = kind == BASKET ? builder_object(builder, MIDDLE) : &builder->statics;
    vec3 middle = kind == BASKET ? (vec3){0, 0, 0} : MIDDLE;
    float edge = gap / 2;
    add_other_sides(mesh, middle);
    if (kind == BARS) {
        for (int side = -1; side <= 1; side += 2)
            mesh_cylinder(mesh, vec_add(middle, (vec3){(float)side * (edge + 0.01F), -HALF, HALF}),
                          0.01F, 2 * HALF, 4, true);
        add_front(mesh, middle, -HALF, -0.2F, -HALF, HALF);
        add_front(mesh, middle, 0.2F, HALF, -HALF, HALF);
    } else if (kind == GAP_UNDER_A_DOOR) {
        add_front(mesh, middle, -HALF, HALF, -HALF, -edge);
        add_front(builder_object(builder, middle), (vec3){0, 0, 0}, -HALF, HALF, edge, HALF);
        props_joint(builder, JOINT_SLIDER, UP, 0, 0.3);
        builder->objects[builder->object_count - 1].joint.locked = true;
    } else {
        add_front(mesh, middle, -HALF, HALF, -HALF, -edge);
        add_front(mesh, middle, -HALF, HALF, edge, HALF);
    }
    if (kind == WINDOW) {
        add_front(mesh, middle, -HALF, -edge, -edge, edge);
        add_front(mesh, middle, edge, HALF, -edge, edge);
    }
}

// A square frame about the origin, across X.
static void add_ring(list *mesh, float half, float thick) {
    for (int side = -1; side <= 1; side += 2) {
        float at = (float)side * half;
        mesh_box(mesh, (vec3){-thick, at - thick, -half}, (vec3){thick, at + thick, half});
        mesh_box(mesh, (vec3){-thick, -half, at - thick}, (vec3){thick, half, at + thick});
    }
}

// A rail through MIDDLE, on a post at its left end and, if `closed`, at its right end too.
static void add_rail(scene_builder *builder, bool closed) {
    mesh_box(&builder->statics, vec_add(MIDDLE, (vec3){-HALF, -0.01F, -0.01F}),
             vec_add(MIDDLE, (vec3){HALF, 0.01F, 0.01F}));
    for (int end = -1; end <= (closed ? 1 : -1); end += 2)
        mesh_cylinder(&builder->statics, (vec3){(float)end * HALF, 0, MIDDLE.z}, 0.01F, MIDDLE.y, 4,
                      true);
}

// The user holds a ball or a brick through an opening that is this share of its width, or a ring.
static tool_fixture start_at_cage(cage_kind kind, float share, int seed) {
    scene_builder builder = builder_with_floor();
    vec3 point = kind == RAIL ? MIDDLE : vec_add(MIDDLE, (vec3){0, 0, HALF - WIDTH / 2 - 0.02F});
    list *mesh = builder_object(&builder, point);
    vec3 half = {WIDTH / 2, WIDTH / 2, WIDTH / 2};
    if (kind == RAIL)
        add_ring(mesh, WIDTH / 2, 0.005F);
    else if (seed / CAGE_KINDS % 2)
        shapes_ball(mesh, WIDTH / 2);
    else
        mesh_box(mesh, vec_scale(half, -1), half);
    if (kind == RAIL)
        add_rail(&builder, share < 1);
    else
        add_cage(&builder, kind, share * WIDTH);
    return tool_start(builder, seed, BY_CONTROLLER, vec_add(point, (vec3){-0.02F, 0, 0.1F}));
}

static bool is_captive(const tool_fixture *fixture, cage_kind kind) {
    vec3 at = vec_sub(props_position(fixture->play, 1), MIDDLE);
    if (kind == BASKET)
        at = pose_unapply(play_object(fixture->play, 2).pose, props_position(fixture->play, 1));
    if (kind != RAIL)
        return fabsf(at.x) < HALF && fabsf(at.y) < HALF && fabsf(at.z) < HALF + WIDTH / 2;
    float from_post = vec_level_distance(at, (vec3){copysignf(HALF, at.x), 0, 0});
    return fabsf(at.x) < HALF ? hypotf(at.y, at.z) < WIDTH || from_post < WIDTH : from_post < WIDTH;
}

static void try_anything(tool_fixture *fixture) {
    random_source *random = &fixture->play->random;
    vec3 spot = vec_add((vec3){0, 0, 0.2F}, vec_level(random_point(random, 0.8F)));
    switch (random_bits(random) % 6) {
    case 0:
        tool_walk(fixture, spot, 4, random_bits(random) % 2);
        break;
    case 1:
        tool_teleport(fixture, spot);
        break;
    case 2:
        tool_turn(fixture, random_between(random, -3, 3), 0);
        break;
    case 3:
        tool_send_outliers(fixture, 1 + (int)(random_bits(random) % 10),
                           (float)(random_bits(random) % 3));
        break;
    default: // Pulls and twists.
        tool_move_hands(
            fixture,
            vec_sub(vec_add(fixture->user->input.head.position, random_point(random, 0.6F)),
                    fixture->wrists[HAND_RIGHT].position),
            random_rotation(random), (float)(random_bits(random) % 2) * 0.2F);
    }
    tool_wait(fixture, random_between(random, 0, 0.3F));
}

// $HOLDFAST_CAGES changes the count.
START_TEST(nothing_comes_out_of_a_cage_and_one_who_leaves_it_there_lets_go) {
    const char *given = getenv("HOLDFAST_CAGES");
    int count = given ? (int)strtol(given, NULL, 10) : 2 * CAGE_KINDS;
    for (int seed = 0; seed < count; seed++) {
        cage_kind kind = seed % CAGE_KINDS;
        tool_fixture fixture = start_at_cage(kind, 0.97F, seed);
        for (int move = 0; move < 6; move++) {
            try_anything(&fixture);
            ck_assert_msg(is_captive(&fixture, kind), "it is out, with seed %d", seed);
        }
        tool_walk(&fixture, (vec3){fixture.user->seen.feet.x, 0, 1}, 4, false);
        tool_teleport(&fixture, (vec3){0, 0, 5});
        tool_walk(&fixture, (vec3){0, 0, 5}, 4, false);
        tool_wait(&fixture, 1.3F);
        ck_assert_msg(is_captive(&fixture, kind), "it has followed, with seed %d", seed);
        if (kind != BASKET) // That may come along, hanging on what is in it.
            ASSERT_BETWEEN(play_count(fixture.play, EVENT_RELEASE, REASON_STUCK), 1, 1, seed);
        play_end(fixture.play);
    }
}

START_TEST(one_who_stays_at_a_cage_keeps_hold_however_hard_they_pull) {
    for (int seed = 0; seed < CAGE_KINDS; seed++) {
        tool_fixture fixture = start_at_cage(seed, 0.9F, seed);
        tool_move_hands(&fixture, (vec3){0, 0, 0.6F}, QUAT_IDENTITY, 0.2F);
        tool_wait(&fixture, 1.6F);
        ck_assert(is_captive(&fixture, seed));
        ASSERT_BETWEEN(tool_releases(&fixture), 0, 0, seed);
        play_end(fixture.play);
    }
}

START_TEST(what_has_a_way_out_comes_along) {
    for (int seed = 0; seed < 2 * CAGE_KINDS; seed++) {
        tool_fixture fixture = start_at_cage(seed % CAGE_KINDS, 1.3F, seed);
        tool_teleport(&fixture, vec_scale(story_heading(2 + (float)(seed % 23) / 10), 4));
        tool_wait(&fixture, 1.1F);
        ASSERT_BETWEEN(tool_releases(&fixture), 0, 0, seed);
        ASSERT_BETWEEN(tool_lag(&fixture), 0, 0.06F, seed);
        play_end(fixture.play);
    }
}

TEST_CASE(cages, nothing_comes_out_of_a_cage_and_one_who_leaves_it_there_lets_go,
          one_who_stays_at_a_cage_keeps_hold_however_hard_they_pull, what_has_a_way_out_comes_along)
