#include "collision/machine/drive.h"

#include "collision/object/joint.h"

static void set_out(object_state *object, float goal, uint32_t tick) {
    object->drive.from = object->value;
    object->drive.goal = goal;
    object->drive.start = tick;
}

void drive_start(const collision_world *collision, object_slot slot, uint32_t tick) {
    object_state *object = object_at(collision, slot);
    const joint_def *joint = joint_of(collision, slot);
    object->drive = (joint_drive){0};
    if (joint->powered && joint->loops && !object->locked)
        set_out(object, 2 * joint->max + 1, tick);
    else if (joint->powered)
        drive_halt(collision, slot);
}

void drive_order(const collision_world *collision, object_slot slot, float goal, uint32_t tick) {
    const joint_def *joint = joint_of(collision, slot);
    joint_drive *drive = &object_at(collision, slot)->drive;
    drive->ordered = true;
    drive->next_goal = joint->loops && goal > joint->max ? 2 * joint->max + 1
                                                         : clamp_f(goal, joint->min, joint->max);
    drive->next_start = tick;
}

void drive_halt(const collision_world *collision, object_slot slot) {
    object_state *object = object_at(collision, slot);
    float value = min_f(object->value, joint_of(collision, slot)->max);
    object->drive = (joint_drive){.from = object->value, .goal = value};
}

// A spring gives way to whatever holds it back, for as long as that does.
static drive_outcome run_spring(const machine_context *context, object_slot slot,
                                machine_time time) {
    const joint_def *joint = joint_of(&context->collision, slot);
    const object_state *object = object_at(&context->collision, slot);
    for (object_slot part = slot; part; part = assembly_next(&context->collision, slot, part))
        if (object_at(&context->collision, part)->holder)
            return DRIVE_GOING;
    for (uint32_t i = 0; i < context->user_count; i++) {
        const user_state *user = context->users[i].state;
        if (user && (user->hands[HAND_LEFT].engagement.joint == slot ||
                     user->hands[HAND_RIGHT].engagement.joint == slot))
            return DRIVE_GOING;
    }
    float most = joint->speed * time.tick_seconds * (time.fraction > 0 ? time.fraction : 1);
    stroke_toward(context, slot, clamp_f(joint->spring, object->value - most, object->value + most),
                  FORCE_SPRING);
    return DRIVE_GOING;
}

// An animation that has passed its end goes round by its last keyframe, which is its first again.
static bool run_loop(const machine_context *context, object_slot slot, double elapsed) {
    const collision_world *collision = &context->collision;
    float period = joint_period(collision->baked, joint_of(collision, slot));
    float value = (float)(elapsed - period * (double)(long long)(elapsed / period));
    if (value < object_at(collision, slot)->value) {
        if (!stroke_toward(context, slot, period, FORCE_POWER))
            return false;
        if (object_at(collision, slot)->value < period)
            return true;
        joint_set(collision, slot, 0);
    }
    return stroke_toward(context, slot, value, FORCE_POWER);
}

drive_outcome drive_run(const machine_context *context, object_slot slot, machine_time time) {
    const collision_world *collision = &context->collision;
    const joint_def *joint = joint_of(collision, slot);
    if (joint->sprung)
        return run_spring(context, slot, time);
    object_state *object = object_at(collision, slot);
    joint_drive *drive = &object->drive;
    uint32_t last = time.tick - (time.fraction == 0);
    if (drive->ordered && (int32_t)(last - drive->next_start) >= 0) {
        set_out(object, drive->next_goal, last);
        drive->ordered = drive->stalled = drive->next_start = 0;
        drive->next_goal = 0;
    } else if (object->value == drive->goal) {
        return DRIVE_GOING;
    }
    double way =
        ((double)(time.tick - drive->start) + time.fraction) * time.tick_seconds * joint->speed;
    float value = clamp_f(drive->goal, (float)(drive->from - way), (float)(drive->from + way));
    // No hand moves it anyway, so what it requires is an interlock.
    if ((!object->fastened || value == object->value) &&
        (drive_loops(collision, slot) ? run_loop(context, slot, drive->from + way)
                                      : stroke_toward(context, slot, value, FORCE_POWER))) {
        drive->stalled = false;
        return object->value == drive->goal ? DRIVE_ARRIVED : DRIVE_GOING;
    }
    bool known = drive->stalled;
    drive->stalled = drive_loops(collision, slot);
    set_out(object, drive->stalled ? drive->goal : object->value, time.tick);
    return known ? DRIVE_GOING : DRIVE_BLOCKED;
}
