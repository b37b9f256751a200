#include "tests/audit/way_back.h"

#include <math.h>

#include "tests/audit/leg.h"
#include "tests/audit/must.h"
#include "tests/audit/point_set.h"

enum { LEGS = 6, WAYS = 16, MOST_FALLING_STEPS = 6 };
#define CRAWLING 0.3F // An eye height.
#define NUDGE 0.04F
#define SEARCH_RANGE 1.0F

typedef struct {
    collision_world collision;
    rig_cache cache;
    float eyes;
    const vec3 *trail;
} trip;

static void step(trip *run, rig *rig, vec3 motion) {
    const float dt = 0.1F;
    vec3 head = pose_unapply(rig->frame, vec_raise(rig->body.feet, run->eyes));
    rig->unstuck = (unstuck){.start = rig->body.feet}; // So that it is never lifted.
    rig_step(rig, &run->cache, &run->collision,
             &(user_input){
                 .head = {head, QUAT_IDENTITY}, .move_x = motion.x / dt, .move_z = motion.z / dt},
             dt);
}

static void push(trip *run, rig *rig, vec3 motion) {
    step(run, rig, motion);
    for (int i = 0; i < MOST_FALLING_STEPS && !rig->body.grounded; i++)
        step(run, rig, (vec3){0, 0, 0});
}

// The first of so many points of the trail that the body is at; or that count.
static size_t first_reached(const trip *run, const rig *rig, size_t count) {
    float range = run->collision.baked->walk.step + STEP_MARGIN;
    size_t i = 0;
    while (i < count && (vec_level_distance(run->trail[i], rig->body.feet) > NUDGE ||
                         fabsf(run->trail[i].y - rig->body.feet.y) > range))
        i++;
    return i;
}

// Tries every short push from every place nearby that pushes lead to, for one of those points.
static size_t search(trip *run, rig *user, size_t count) {
    list open = LIST_OF(rig);
    point_set seen = {.spacing = NUDGE / 2, .rise = NUDGE};
    *(rig *)must(list_add(&open, 1)) = *user;
    size_t reached = count;
    for (size_t next = 0; next < open.count && reached == count; next++) {
        for (int way = 0; way < WAYS && reached == count; way++) {
            float angle = (float)way * 2 * VEC_PI / WAYS;
            rig moved = ((rig *)open.items)[next];
            push(run, &moved, (vec3){NUDGE * cosf(angle), 0, NUDGE * sinf(angle)});
            if (!moved.body.grounded ||
                vec_level_distance(moved.body.feet, user->body.feet) > SEARCH_RANGE)
                continue;
            reached = first_reached(run, &moved, count);
            if (reached < count)
                *user = moved;
            else if (point_set_add(&seen, moved.body.feet))
                *(rig *)must(list_add(&open, 1)) = moved;
        }
    }
    list_free(&open);
    point_set_free(&seen);
    return reached;
}

// Follows so many points of the trail backward, as far as it can. Returns how many are left.
static size_t retrace(trip *run, rig *user, size_t count) {
    while (count > 0) {
        rig moved = *user;
        push(run, &moved, vec_level(vec_sub(run->trail[count - 1], moved.body.feet)));
        size_t reached = moved.body.grounded ? first_reached(run, &moved, count) : count;
        if (reached < count)
            *user = moved;
        else if ((reached = search(run, user, count)) == count)
            break;
        count = reached;
    }
    return count;
}

// Returns the user as they last stood, since a fall has no way back.
static rig walk_in(checked_walker *walker, random_source *random, float eyes, list *trail) {
    rig last = walker->user;
    for (int i = 0; i < LEGS; i++) {
        leg now = leg_random(random);
        user_input input = {.head.rotation = QUAT_IDENTITY};
        for (vec3 unused = {0, 0, 0}; now.inputs > 0; now.inputs--) {
            leg_next_input(&now, random, &unused, &input);
            input = (user_input){.dt = input.dt,
                                 .head = {{0, eyes, 0}, QUAT_IDENTITY},
                                 .move_x = input.move_x,
                                 .move_z = input.move_z};
            if (checked_walker_step(walker, &input).jumped || !walker->user.body.grounded ||
                walker->user.climb.mode)
                return last;
            if (vec_distance(((vec3 *)trail->items)[trail->count - 1], walker->feet) > NUDGE)
                *(vec3 *)must(list_add(trail, 1)) = walker->feet;
            last = walker->user;
        }
    }
    return last;
}

void way_back_check(const audit_scene *audited, vec3 start, random_source *random, uint64_t number,
                    audit_result *result) {
    trip run = {.collision = {.baked = audited->baked}, .eyes = random_between(random, 0.9F, 2)};
    // With less headroom, the start may be no place that this user could have walked to.
    if (!body_fits(audited->baked, start, run.eyes + HEAD_RADIUS + audited->baked->walk.step))
        return;
    checked_walker walker;
    checked_walker_start(&walker, audited, start, number, result);
    list trail = LIST_OF(vec3);
    *(vec3 *)must(list_add(&trail, 1)) = start;
    rig user = walk_in(&walker, random, run.eyes, &trail);
    run.trail = trail.items;
    result->counts[COUNT_WAYS_BACK]++;
    size_t left = retrace(&run, &user, trail.count);
    float eyes = run.eyes;
    walker.feet = user.body.feet;
    run.eyes = CRAWLING;
    if (left > 0 && retrace(&run, &user, left) < left)
        checked_walker_fault(&walker, FAULT_TRAPPED, "the way back needs ducking, with eyes at",
                             eyes);
    list_free(&trail);
}
