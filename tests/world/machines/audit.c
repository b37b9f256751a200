// The audit of machines: it finds nothing in a yard of them, and each kind of fault that is
// planted.
#include <string.h>

#include "collision/object/joint.h"
#include "tests/audit/machines/machine_audit.h"
#include "tests/audit/machines/yard.h"
#include "tests/support/suite.h"
#include "world/users.h"

START_TEST(users_among_running_machines_cross_nothing_and_are_never_trapped) {
    audit_scene yard = yard_open();
    audit_result result = machine_audit_run(&yard, (audit_plan){.moves = 40000, .seed = 1}, NULL);
    if (audit_result_fault_count(&result) > 0) {
        audit_print(stderr, "", &result, &yard);
        ck_abort_msg("the audit found faults");
    }
    ck_assert_uint_gt(result.counts[COUNT_RIDDEN], 1000);
    ck_assert_uint_gt(result.counts[COUNT_LADEN], 1000);
    ck_assert_uint_gt(result.counts[COUNT_BOARDINGS], 50);
    ck_assert_uint_gt(result.counts[COUNT_BLOCKED], 20);
    audit_scene_close(&yard);
}

static rig *first_rig(world *world) {
    return &users_at(world, 0)->user->state.rig;
}

static void move_wagon_onto(world *world, vec3 point) {
    collision_world collision = world->objects.collision;
    object_slot slot = 1;
    while (strcmp(world_view_info(world, slot).name, "wagon") != 0)
        slot++;
    object_move(&collision, slot, (pose){vec_add(point, (vec3){-1.5F, -0.8F, 0}), QUAT_IDENTITY});
}

static void run_into_a_body(world *world) {
    move_wagon_onto(world, vec_raise(first_rig(world)->body.feet, 0.6F));
}

static void run_into_a_hand(world *world) {
    const user_state *user = &users_at(world, 0)->user->state;
    if (user->hands->tracked &&
        vec_level_distance(user->hands->proxy.form.palm.position, user->rig.body.feet) > 0.5F)
        move_wagon_onto(world, user->hands->proxy.form.palm.position);
}

static void sink_the_cargo(world *world) {
    collision_world collision = world->objects.collision;
    pose at = object_at(&collision, collision.object_count)->pose;
    at.position.y = (float)-collision.baked->origin[1];
    object_move(&collision, collision.object_count, at);
    objects_mark_changed(&world->objects, collision.object_count);
}

static void drop_the_events(world *world) {
    world->reported = world->objects.events.count = 0;
}

static void let_riders_slip(world *world) {
    for (size_t i = 0; i < world->users.count; i++) {
        body *body = &users_at(world, i)->user->state.rig.body;
        body->feet.x += body->ground ? 0.0005F : 0;
    }
}

static void stop_for_nothing(world *world) {
    objects_emit(&world->objects,
                 (step_event){.kind = EVENT_STOP, .reason = REASON_BLOCKED, .slot = 2});
    world->reported = world->objects.events.count;
}

// Inside the block by the crane, with nowhere else to be lifted to.
static void wall_in(world *world) {
    collision_world collision = world->objects.collision;
    rig *rig = first_rig(world);
    rig->body.feet = baked_from_world(collision.baked, (double[]){2.5, 0, 10});
    rig->body.height = 0.8F;
    rig->unstuck = (unstuck){rig->body.feet, .has_last_free = true, .last_free = rig->body.feet};
}

START_TEST(the_audit_of_machines_sees_each_kind_of_planted_fault) {
    static const struct {
        machine_audit_tamper *plant;
        const char *seen; // Or NULL, for someone trapped.
    } FAULTS[] = {{run_into_a_body, "a body is inside"},
                  {run_into_a_hand, "a hand is inside"},
                  {sink_the_cargo, "is cut by"},
                  {drop_the_events, "with no event"},
                  {let_riders_slip, "rider slipped"},
                  {stop_for_nothing, "nothing stopped"},
                  {wall_in, NULL}};
    audit_scene yard = yard_open();
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
        audit_result result =
            machine_audit_run(&yard, (audit_plan){.moves = 3000, .seed = 1}, FAULTS[i].plant);
        bool seen = !FAULTS[i].seen && result.faults[FAULT_TRAPPED] > 0;
        for (int note = 0; FAULTS[i].seen && note < result.note_count; note++)
            seen |= strstr(result.notes[note].what, FAULTS[i].seen) != NULL;
        ck_assert_msg(seen, "fault %zu was missed", i);
    }
    audit_scene_close(&yard);
}

TEST_CASE(machine_audit, users_among_running_machines_cross_nothing_and_are_never_trapped,
          the_audit_of_machines_sees_each_kind_of_planted_fault)
