#include "tests/audit/machines/machine_audit.h"

#include <inttypes.h>

#include "collision/hand/tracking/skeleton.h"
#include "tests/audit/leave.h"
#include "tests/audit/leg.h"
#include "tests/audit/machines/checked_room.h"
#include "world/commands.h"

enum { MOVES_A_ROOM = 20000, MOST_TRIES = 20 };

#define ARM 0.7F

typedef struct {
    hand_source source;
    object_slot wants; // What it reaches for, or 0...
    vec3 offset;       // ...and otherwise where it makes for, from the head.
    pose at;           // From the head, in tracking space.
    bool closed;
    bool clutches; // It closes on whatever is there, such as a rung.
} random_hand;

typedef struct {
    checked_user *checked;
    leg now;
    bool silent;      // It sends nothing on this leg.
    object_slot goal; // What it steers for, or 0.
    double owed;      // Seconds of input.
    vec3 head;
    random_hand hands[HAND_SIDES];
    user_input input;
} walker;

typedef struct {
    checked_room room;
    random_source random;
    walker walkers[ROOM_USERS];
    object_slot busiest; // Users and things gather at one machine at a time.
} session;

static const rig *rig_of(const session *run, const walker *user) {
    return &users_find(run->room.world, user->checked->id)->user->state.rig;
}

static object_slot any_object(session *run, bool jointed) {
    for (int tries = 0; run->room.count > 1 && tries < MOST_TRIES; tries++) {
        object_slot slot = 1 + random_bits(&run->random) % (run->room.count - 1);
        if (run->room.objects[slot].view.id && run->room.objects[slot].view.jointed == jointed)
            return slot;
    }
    return 0;
}

static object_slot any_machine(session *run) {
    return random_one_in(&run->random, 3) ? any_object(run, true) : run->busiest;
}

// A place to stand on the object, under it or near it.
static point3 spot_at(session *run, object_slot slot) {
    const checked_object *object = &run->room.objects[slot];
    vec3 offset = random_point(&run->random, slot ? 0.8F * (float)object->radius + 0.3F : 5);
    point3 above = {object->centre.x + offset.x,
                    object->centre.y + random_between(&run->random, -0.5F, 1.5F),
                    object->centre.z + offset.z};
    point3 below = point_raised(above, -10);
    solid_hit floor = checked_room_cast(&run->room, above, below, 0, &(object_slot){0});
    return floor.share <= 1 ? point_between(above, below, floor.share) : above;
}

static void to_world(const session *run, point3 point, double out[3]) {
    const double *origin = run->room.audited->baked->origin;
    out[0] = origin[0] + point.x;
    out[1] = origin[1] + point.y;
    out[2] = origin[2] + point.z;
}

// ---- The users

static object_slot within_reach(session *run, const walker *user) {
    point3 head = point_of_vec(rig_of(run, user)->head.position);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        object_slot slot = any_object(run, tries > MOST_TRIES / 2);
        if (slot && point_distance(run->room.objects[slot].centre, head) < 2.5 * ARM)
            return slot;
    }
    return 0;
}

static void choose_for_hand(session *run, walker *user, hand_side side) {
    random_source *random = &run->random;
    random_hand *hand = &user->hands[side];
    hand->offset = vec_raise(random_point(random, ARM), -0.3F);
    hand->wants = 0;
    if (user->checked->seen.hands[side].holding && !random_one_in(random, 5))
        return;
    hand->closed = false;
    hand->clutches = random_one_in(random, 4);
    hand->source = random_one_in(random, 2)   ? HAND_UNTRACKED
                   : random_one_in(random, 4) ? HAND_BARE
                                              : HAND_CONTROLLER;
    hand->at.rotation = random_rotation(random);
    if (hand->source == HAND_CONTROLLER && !random_one_in(random, 3))
        hand->wants = within_reach(run, user);
}

static void check_way_out(session *run, const walker *user) {
    collision_world collision = run->room.world->objects.collision;
    uint64_t *counts = run->room.result->counts;
    rig *rig = (struct rig[]){*rig_of(run, user)};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        climb_let_go(&rig->climb, side);
    counts[COUNT_PLACES]++;
    if (leave_on_foot(rig, &collision))
        return;
    if (leave_by_lift(rig, &collision))
        counts[rig->unstuck.cut_off ? COUNT_PITS : COUNT_NOOKS]++;
    else
        checked_room_fault(&run->room, FAULT_TRAPPED, rig->body.ground, rig->body.feet,
                           "a user cannot get away by", LEAVE_DISTANCE);
}

// Most of the legs that test walking would soon leave any machine, so half are tamed.
static void start_leg(session *run, walker *user) {
    random_source *random = &run->random;
    check_way_out(run, user);
    user->now = leg_random(random);
    user->silent = random_one_in(random, 8);
    user->goal = random_one_in(random, 2) ? any_machine(run) : 0;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        choose_for_hand(run, user, side);
    bool reaches = user->hands[HAND_LEFT].wants || user->hands[HAND_RIGHT].wants;
    if (reaches)
        user->now.eye_height = random_between(random, 0.6F, 1.2F);
    if (reaches || random_one_in(random, 2)) {
        user->now.stick = vec_limit(user->now.stick, random_between(random, 0, 0.5F));
        user->now.stroll = vec_limit(user->now.stroll, random_between(random, 0, 0.5F));
        user->now.teleports = false;
    }
}

static void move_hand(session *run, walker *user, hand_side side) {
    random_hand *hand = &user->hands[side];
    const rig *rig = rig_of(run, user);
    vec3 goal = hand->offset;
    if (hand->wants && !hand->closed) {
        vec3 centre = point_to_vec(run->room.objects[hand->wants].centre);
        goal = vec_sub(pose_unapply(rig->frame, centre), user->input.head.position);
        hand->closed = vec_distance(goal, hand->at.position) < 0.05F;
    } else if (hand->clutches) {
        hand->closed |= random_one_in(&run->random, 15);
    }
    hand->at.position =
        vec_add(hand->at.position, vec_limit(vec_sub(goal, hand->at.position), 4 * user->input.dt));
    hand_input *input = &user->input.hands[side];
    input->source = hand->source;
    input->grip = (pose){vec_add(user->input.head.position, hand->at.position), hand->at.rotation};
    input->squeeze = hand->closed;
    if (hand->source == HAND_BARE)
        skeleton_pose(side, input->grip, (float[HAND_FINGERS]){0}, input->joints);
}

static void send_input(session *run, walker *user) {
    user_input *input = &user->input;
    leg_next_input(&user->now, &run->random, &user->head, input);
    if (user->goal) {
        vec3 way = vec_level(vec_sub(point_to_vec(run->room.objects[user->goal].centre),
                                     rig_of(run, user)->body.feet));
        way = vec_scale(vec_unit(way, way), vec_length(user->now.stick));
        input->move_x = way.x;
        input->move_z = way.z;
    }
    if (input->has_teleport)
        to_world(run, spot_at(run, any_machine(run)), input->teleport);
    run->room.result->counts[COUNT_REFUSALS] += input->has_teleport;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        move_hand(run, user, side);
    input->seq++;
    user->owed -= input->dt;
    world_submit(run->room.world, user->checked->id, input);
}

// Frames and ticks differ in length, so a tick has any number of a user's inputs.
static void act(session *run, walker *user, double seconds) {
    user->owed = user->silent ? 0 : user->owed + seconds;
    user->now.inputs -= user->silent;
    for (; user->owed > 0; user->now.inputs--)
        send_input(run, user);
    if (user->now.inputs <= 0)
        start_leg(run, user);
}

// ---- The instructor

static void send_machine(session *run) {
    object_slot slot = any_machine(run);
    if (!slot)
        return;
    const source_joint *joint = &run->room.audited->loaded->description.objects[slot - 1].joint;
    double share = random_between(&run->random, -0.5F, 1.5F);
    // An animation is mostly left to loop, and a screw is left in.
    share = joint->loops && !random_one_in(&run->random, 8) ? 2 : fmin(share, 1);
    command_turn(run->room.world, (object_id)slot,
                 unit_of(joint) * (joint->min + share * (joint->max - joint->min)));
    run->room.result->counts[COUNT_COMMANDS]++;
}

static void bring_user(session *run) {
    double feet[3];
    to_world(run, spot_at(run, any_machine(run)), feet);
    command_move_user(run->room.world, run->room.users[random_bits(&run->random) % ROOM_USERS].id,
                      feet, NULL);
}

static void bring_cargo(session *run) {
    object_slot slot = any_object(run, false);
    const checked_object *object = &run->room.objects[slot];
    if (!slot || object->view.socket || object->view.locked || object->view.holder ||
        run->room.world->objects.collision.objects[slot - 1].first_child)
        return;
    point3 centre = point_raised(spot_at(run, any_machine(run)), object->radius + 0.02);
    object_placement placement = {.rotation = {0, 0, 0, 1}, .falls = true};
    to_world(run, point_minus(centre, object->middle), placement.position);
    if (checked_room_cast(&run->room, centre, point_raised(centre, -10), 0, &(object_slot){0})
                .share <= 1 &&
        checked_room_has_space(&run->room, centre, object->radius))
        command_move(run->room.world, (object_id)slot, &placement);
}

static void instruct(session *run) {
    uint32_t deed = random_bits(&run->random) % 40;
    if (deed < 26)
        send_machine(run);
    else if (deed < 33)
        bring_user(run);
    else if (deed < 39)
        bring_cargo(run);
    else
        run->busiest = any_object(run, true);
    world_collect(run->room.world);
    checked_room_check(&run->room, 0);
}

// Refusals that repeat have no events, but a teleport that is made starts a wait.
static void step(session *run, double seconds) {
    float waits[ROOM_USERS];
    for (int i = 0; i < ROOM_USERS; i++)
        waits[i] = rig_of(run, &run->walkers[i])->teleport_wait;
    world_step(run->room.world, seconds);
    uint64_t *counts = run->room.result->counts;
    for (int i = 0; i < ROOM_USERS; i++) {
        bool made = rig_of(run, &run->walkers[i])->teleport_wait > waits[i];
        counts[COUNT_TELEPORTS] += made;
        counts[COUNT_REFUSALS] -= made;
    }
    size_t count;
    const step_event *events = world_events(run->room.world, &count);
    for (const step_event *event = events; event < events + count; event++)
        counts[COUNT_FALLS_OUT] +=
            event->kind == EVENT_RESPAWN && event->user && event->reason == REASON_NONE;
}

static void play_room(session *run, uint64_t until, machine_audit_tamper *tamper) {
    static const uint32_t RATES[] = {60, 30, 60, 90};
    uint32_t rate = RATES[run->room.number % (sizeof RATES / sizeof *RATES)];
    world_set_tick_rate(run->room.world, rate);
    run->busiest = any_object(run, true);
    for (int i = 0; i < ROOM_USERS; i++)
        run->walkers[i] = (walker){.checked = &run->room.users[i],
                                   .head = {0, 1.6F, 0},
                                   .input.head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    while (run->room.result->counts[COUNT_MOVES] < until) {
        if (random_one_in(&run->random, rate / 6))
            instruct(run);
        for (int i = 0; i < ROOM_USERS; i++)
            act(run, &run->walkers[i], 1.0 / rate);
        step(run, 1.0 / rate);
        if (tamper)
            tamper(run->room.world);
        checked_room_check(&run->room, 1.0 / rate);
    }
}

audit_result machine_audit_run(const audit_scene *audited, audit_plan plan,
                               machine_audit_tamper *tamper) {
    audit_result result = {0};
    // A room goes by its own number, so SEED=N begins with room N of any other run.
    for (uint64_t number = plan.seed; result.counts[COUNT_MOVES] < plan.moves; number++) {
        session run = {.random = {number * 0x9E3779B97F4A7C15ULL}};
        checked_room_open(&run.room, audited, number, &result);
        uint64_t until = result.counts[COUNT_MOVES] + MOVES_A_ROOM;
        uint64_t faults = audit_result_fault_count(&result);
        play_room(&run, until < plan.moves ? until : plan.moves, tamper);
        checked_room_close(&run.room);
        if (plan.alerts && audit_result_fault_count(&result) > faults)
            fprintf(plan.alerts, "audit: room %" PRIu64 " has a fault\n", number);
    }
    return result;
}
