#include "tests/audit/leave.h"

#include <math.h>

#include "base/list.h"
#include "tests/audit/must.h"
#include "tests/audit/point_set.h"

enum { WAYS = 16, MOST_FALLING_STEPS = 30, MOST_STRIDES = 120 };
#define CRAWLING 0.3F // An eye height.
#define NUDGE 0.04F

typedef struct {
    collision_world collision;
    rig_cache cache;
    vec3 start;
} trial;

static vec3 heading(int way, int ways) {
    float angle = (float)way * 2 * VEC_PI / (float)ways;
    return (vec3){cosf(angle), 0, sinf(angle)};
}

// The user has physically come back to where the body is.
static user_input input_at_body(const rig *rig, float eyes, float dt) {
    vec3 head = pose_unapply(rig->frame, vec_raise(rig->body.feet, eyes));
    return (user_input){.dt = dt, .head = {head, QUAT_IDENTITY}};
}

static rig_outcome push(trial *run, rig *rig, vec3 motion, float dt) {
    user_input input = input_at_body(rig, CRAWLING, dt);
    rig->tracked_head = vec_raise(rig->body.feet, CRAWLING); // Or it would be a jump in tracking.
    input.move_x = motion.x / dt;
    input.move_z = motion.z / dt;
    return rig_step(rig, &run->cache, &run->collision, &input, dt);
}

static bool is_away(const trial *run, const rig *rig) {
    return vec_distance(rig->body.feet, run->start) >= LEAVE_DISTANCE;
}

static void walk(trial *run, rig *rig, vec3 motion, float dt) {
    rig->unstuck = (unstuck){.start = rig->body.feet}; // So that it is never lifted.
    push(run, rig, motion, dt);
}

static bool leaves_straight(trial *run, rig rig, vec3 way) {
    for (int step = 0; step < MOST_STRIDES; step++) {
        vec3 before = rig.body.feet;
        bool climbed = rig.climb.mode;
        walk(run, &rig, vec_scale(way, 0.35F), INPUT_MAX_DT);
        if (is_away(run, &rig))
            return true;
        if (vec_dot(vec_sub(rig.body.feet, before), way) < 0.01F && !climbed && !rig.climb.mode &&
            rig.body.grounded)
            return false;
    }
    return false;
}

// Tries every short push from every place that pushes lead to.
static bool leaves_by_search(trial *run, const rig *user) {
    list open = LIST_OF(rig);
    point_set seen = {.spacing = NUDGE / 2, .rise = NUDGE};
    *(rig *)must(list_add(&open, 1)) = *user;
    bool left = false;
    while (open.count > 0 && !left) {
        rig from = ((rig *)open.items)[--open.count];
        for (int way = 0; way < WAYS && !left; way++) {
            rig moved = from;
            walk(run, &moved, vec_scale(heading(way, WAYS), NUDGE), 0.02F);
            for (int i = 0; i < MOST_FALLING_STEPS && !moved.body.grounded; i++)
                walk(run, &moved, (vec3){0, 0, 0}, 0.05F);
            left = is_away(run, &moved);
            if (point_set_add(&seen, moved.body.feet))
                *(rig *)must(list_add(&open, 1)) = moved;
        }
    }
    list_free(&open);
    point_set_free(&seen);
    return left;
}

bool leave_on_foot(const rig *rig, const collision_world *collision) {
    trial run = {.collision = *collision, .start = rig->body.feet};
    for (int way = 0; way < 8; way++)
        if (leaves_straight(&run, *rig, heading(way * 3, 8)))
            return true;
    return leaves_by_search(&run, rig);
}

bool leave_by_lift(const rig *user, const collision_world *collision) {
    trial run = {.collision = *collision};
    rig pushing = *user;
    for (int step = 0; step < 4 * 150; step++)
        if (push(&run, &pushing, vec_scale(heading(step / 150, 4), 1.4F / 30), 1.0F / 30).lifted)
            return leave_on_foot(&pushing, collision);
    return false;
}
