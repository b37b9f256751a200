#include "world/machines.h"

#include <float.h>
#include <math.h>

#include "collision/machine/drive.h"
#include "collision/object/joint.h"
#include "collision/object/object_sweep.h"
#include "world/dynamics/riding.h"

// No client makes a machine, or its own inputs, wait longer than this.
#define MOST_DELAY 0.5F

// Beyond the machine itself: where a user may meet it soon, and where they may be watching it.
#define MEETING_RANGE 3.0F
#define WATCHING_RANGE 8.0F

#define ARRIVED 0.002F

// stroke_toward goes some three radians at a time, and a valve may have many turns.
enum { MOST_CALLS = 256, SPARE_TICKS = 2 };

static void note_carried(object_slot slot, const motion *by, void *dynamics) {
    riding_carried(dynamics, slot, by);
}

static machine_context context_of(world *world) {
    machine_user *users = world->machine_users.items;
    for (size_t i = 0; i < world->users.count; i++) {
        world_user *user = users_at(world, i)->user;
        users[i] = (machine_user){user->spectator ? NULL : &user->state, &user->cache, 0};
    }
    return (machine_context){.collision = world->objects.collision,
                             .users = users,
                             .user_count = (uint32_t)world->users.count,
                             .cache = &world->machine_cache,
                             .listen = note_carried,
                             .context = world->objects.dynamics};
}

static void find_riders_zones(world *world) {
    zones_follow(&world->objects.zones, &world->objects.collision);
    for (size_t i = 0; world->objects.zones.count > 0 && i < world->users.count; i++)
        if (world->objects.collision.users[i].ground &&
            users_at(world, i)->user->state.rig.anchored)
            users_find_zones(world, users_at(world, i));
}

// A lift that was modelled on the floor comes back to it but for the skin.
static bool is_at_goal(const collision_world *collision, object_slot slot, float goal) {
    const object_state *object = object_at(collision, slot);
    return !object->fastened &&
           abs_f(goal - object->value) < joint_play(joint_of(collision, slot)) &&
           object_travel(collision, slot, object->pose, joint_pose(collision, slot, goal)) <
               ARRIVED;
}

static void run(world *world, const machine_context *context, object_slot slot) {
    world_objects *objects = &world->objects;
    const object_state *object = object_at(&objects->collision, slot);
    object_state before = *object;
    drive_outcome outcome = drive_run(
        context, slot,
        (machine_time){.tick = (uint32_t)world->tick, .tick_seconds = world->tick_seconds});
    if (object->moves != before.moves || outcome != DRIVE_GOING || object->drive.stalled ||
        object->drive.ordered != before.drive.ordered)
        objects_mark_changed(objects, slot);
    step_event event = {.kind = EVENT_STOP, .slot = slot};
    bool powered = joint_of(&objects->collision, slot)->powered;
    if (powered && outcome == DRIVE_GOING) {
        // It is told to have come to a stop only once it stands there.
        if (object->moves != before.moves)
            objects->infos[slot - 1].stop = REASON_NONE;
    } else if (outcome == DRIVE_BLOCKED && !before.drive.ordered &&
               is_at_goal(&objects->collision, slot, before.drive.goal)) {
        const joint_def *joint = joint_of(&objects->collision, slot);
        objects->infos[slot - 1].stop = before.drive.goal == joint->min   ? REASON_MIN
                                        : before.drive.goal == joint->max ? REASON_MAX
                                                                          : REASON_NONE;
        event.reason =
            objects->infos[slot - 1].stop ? objects->infos[slot - 1].stop : REASON_ARRIVED;
        objects_emit(objects, event);
    } else if ((outcome == DRIVE_BLOCKED || !objects_emit_stop(objects, event)) && powered) {
        event.reason = outcome == DRIVE_BLOCKED ? REASON_BLOCKED : REASON_ARRIVED;
        objects_emit(objects, event);
    }
}

// Takes each that sets out as a hand would, so that what lies on it is found, and comes along. All
// do before any moves, or a trolley would bring its load the way that its bridge just has. Returns
// whether any is running.
static bool start_running(world_objects *objects) {
    bool any = false;
    for (uint32_t i = 0; i < objects->drive_count; i++) {
        object_slot slot = objects->drives[i];
        if (!drive_is_running(&objects->collision, slot))
            continue;
        if (!objects->infos[slot - 1].running)
            dynamics_take(objects->dynamics, slot);
        any = objects->infos[slot - 1].running = true;
    }
    return any;
}

void machines_step(world *world) {
    world_objects *objects = &world->objects;
    collision_world collision = objects->collision;
    bool any = start_running(objects);
    if (!any && !world->machines_ran)
        return;
    world->machines_ran = any;
    machine_context context = context_of(world);
    for (uint32_t i = 0; i < objects->drive_count; i++)
        if (drive_is_running(&collision, objects->drives[i]))
            run(world, &context, objects->drives[i]);
    for (uint32_t i = 0; i < objects->drive_count; i++) {
        object_info *info = &objects->infos[objects->drives[i] - 1];
        if (info->running)
            riding_driven(objects->dynamics, objects->drives[i], world->tick_seconds);
        info->running = info->running && drive_is_running(&collision, objects->drives[i]);
    }
    riding_end_carrying(objects->dynamics);
    find_riders_zones(world);
}

static bool is_near(const collision_world *collision, object_slot slot, const world_user *user,
                    float range) {
    return !user->spectator &&
           vec_distance(user->state.rig.head.position, object_at(collision, slot)->centre) <
               assembly_radius(collision, slot) + range;
}

// Clients that predict are already some ticks ahead when they hear of a command.
static uint32_t notice_for(const world *world, object_slot slot) {
    float ticks = 0;
    for (size_t i = 0; i < world->users.count; i++) {
        const world_user *user = users_at(world, i)->user;
        if (user->timing.given && is_near(&world->objects.collision, slot, user, WATCHING_RANGE))
            ticks = max_f(ticks, user->lead + SPARE_TICKS);
    }
    return (uint32_t)ceilf(min_f(ticks, MOST_DELAY / world->tick_seconds));
}

static void move_at_once(world *world, const machine_context *context, object_slot slot,
                         float goal) {
    world_objects *objects = &world->objects;
    const object_state *object = object_at(&objects->collision, slot);
    for (int i = 0; i < MOST_CALLS && object->value != goal; i++)
        if (!stroke_toward(context, slot, goal, FORCE_COMMAND))
            break;
    riding_driven(objects->dynamics, slot, 0);
    riding_end_carrying(objects->dynamics);
    find_riders_zones(world);
    for (size_t i = 0; i < world->users.count; i++)
        users_at(world, i)->user->restatement.owed |= context->users[i].going != 0;
}

static float within_stops(const joint_def *joint, double value) {
    return (float)fmin(fmax(value, joint->min), joint->max);
}

bool machines_can_send(world *world, object_slot slot, double value) {
    const joint_def *joint = joint_of(&world->objects.collision, slot);
    float goal = within_stops(joint, value);
    machine_context context = context_of(world);
    dynamics_take(world->objects.dynamics, slot);
    return goal == object_at(&world->objects.collision, slot)->value ||
           stroke_is_possible(&context, slot, goal, joint->powered ? FORCE_POWER : FORCE_COMMAND);
}

void machines_send(world *world, object_slot slot, double value) {
    const joint_def *joint = joint_of(&world->objects.collision, slot);
    machine_context context = context_of(world);
    if (joint->powered)
        drive_order(&world->objects.collision, slot, (float)fmin(fmax(value, -FLT_MAX), FLT_MAX),
                    (uint32_t)world->tick + notice_for(world, slot));
    else
        move_at_once(world, &context, slot, within_stops(joint, value));
}

bool machines_are_busy(const world *world) {
    collision_world collision = world->objects.collision;
    for (uint32_t i = 0; i < world->objects.drive_count; i++) {
        object_slot slot = world->objects.drives[i];
        // A spring that something holds back may stay so for ever.
        if (drive_is_running(&collision, slot) && !drive_loops(&collision, slot) &&
            (joint_of(&collision, slot)->powered ||
             world->objects.infos[slot - 1].changed >= world->tick))
            return true;
    }
    return false;
}

bool machines_delay(const world *world, const world_user *user, const user_input *input) {
    int32_t early = (int32_t)(input->tick - (uint32_t)world->tick);
    if (!input->has_tick || early <= 0 || (float)input->margin * world->tick_seconds > MOST_DELAY)
        return false;
    collision_world collision = world->objects.collision;
    for (uint32_t i = 0; i < world->objects.drive_count; i++) {
        object_slot slot = world->objects.drives[i];
        if ((joint_of(&collision, slot)->sprung || drive_is_running(&collision, slot)) &&
            is_near(&collision, slot, user, MEETING_RANGE))
            return true;
    }
    return false;
}
