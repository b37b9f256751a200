#include "tests/audit/checked_walker.h"

#include <float.h>

// The figures of docs/architecture.md, stated again so that a change to the solver's is noticed.
#define HEAD_SIZE 0.1
#define MOST_LEAN 0.7
#define STEP_ALLOWANCE 0.01

#define SOLE 0.005 // The feet may be this far over or under what they stand on.

// What may be lost to rounding: 0.1 mm, and a few of a float's steps at this distance.
static double allowance(vec3 where) {
    return 1e-4 + 4 * FLT_EPSILON * vec_length(where);
}

static double axis_bottom(const walk_settings *walk) {
    return walk->step + STEP_ALLOWANCE + walk->radius;
}

static upright_sweep axis_between(const walk_settings *walk, vec3 from, vec3 to, float height) {
    double bottom = axis_bottom(walk);
    return (upright_sweep){point_raised(point_of_vec(from), bottom),
                           point_raised(point_of_vec(to), bottom),
                           fmax(height - walk->radius - bottom, 0)};
}

void checked_walker_fault(checked_walker *walker, fault_kind kind, const char *what,
                          double figure) {
    audit_result_fault(walker->result, (fault_note){kind, what, figure, walker->feet,
                                                    walker->number, walker->move, NULL});
}

static void check_clear(checked_walker *walker, const solid *mesh, upright_sweep path,
                        double radius, const char *what) {
    double depth = radius - solid_gap(mesh, path, radius);
    walker->result->counts[COUNT_SUB_MOVES]++;
    walker->result->deepest = fmax(walker->result->deepest, depth);
    if (!(depth <= allowance(walker->feet)))
        checked_walker_fault(walker, FAULT_CROSSING, what, depth);
}

static void notice(body_observer *self, vec3 feet, float height, bool swept) {
    checked_walker *walker = (checked_walker *)self;
    const walk_settings *walk = &walker->audited->baked->walk;
    vec3 from = swept ? walker->feet : feet;
    // A body that only shrinks is within what has been checked.
    bool known = swept && vec_equal(from, feet) && height <= walker->height;
    if (from.y == feet.y)
        walker->travel += vec_distance(from, feet);
    if (!swept && walker->placings++ == 0)
        walker->landing = feet;
    walker->feet = feet;
    walker->height = height;
    if (!known)
        check_clear(walker, &walker->audited->for_bodies, axis_between(walk, from, feet, height),
                    walk->radius, "the body is inside a triangle by");
}

static void check_head(checked_walker *walker) {
    const rig *rig = &walker->user;
    // It is swept from within the capsule, as near to the tracked height as that allows.
    point3 neck = point_of_vec(walker->feet);
    neck.y += fmin(fmax(rig->tracked_head.y - neck.y, axis_bottom(&walker->audited->baked->walk)),
                   walker->height - HEAD_SIZE);
    point3 head = point_of_vec(rig->head.position);
    check_clear(walker, &walker->audited->for_heads, (upright_sweep){neck, head, 0}, HEAD_SIZE,
                "the head is inside a triangle by");
    double lean = point_distance(neck, head);
    if (!(lean <= MOST_LEAN + allowance(walker->feet)))
        checked_walker_fault(walker, FAULT_RULE, "the head is off the body by", lean);
}

static bool is_floor(const audit_scene *audited, solid_hit met) {
    return met.up > audited->baked->min_up + 0.001;
}

// A body that stands is not sunk in a floor, and has something at its feet or under its capsule.
static void check_footing(checked_walker *walker) {
    const audit_scene *audited = walker->audited;
    point3 feet = point_of_vec(walker->feet);
    double bottom = axis_bottom(&audited->baked->walk);
    point3 under = point_raised(feet, -SOLE);
    solid_hit floor = solid_cast(&audited->for_bodies, point_raised(feet, bottom), under, 0);
    double sunk = (bottom + SOLE) * (1 - floor.share) - SOLE;
    // On an edge, rounding decides which face is met, so both answers have to be a floor.
    if (sunk > SOLE &&
        is_floor(audited,
                 solid_cast(&audited->for_bodies, point_raised(feet, bottom), feet, 1e-4)) &&
        is_floor(audited,
                 solid_cast(&audited->for_bodies, point_raised(feet, bottom), feet, -1e-4)))
        checked_walker_fault(walker, FAULT_CROSSING, "the feet are under a floor by", sunk);
    double reach = audited->baked->walk.radius + SOLE;
    if (floor.share > 1 && !audit_scene_has_boxes(audited) &&
        solid_gap(&audited->for_bodies, (upright_sweep){feet, feet, bottom}, reach) >= reach)
        checked_walker_fault(walker, FAULT_RULE, "the body stands on nothing within", reach);
}

static void check_teleport(checked_walker *walker, const rig *before, const user_input *input) {
    const baked_scene *baked = walker->audited->baked;
    vec3 target = baked_from_world(baked, input->teleport);
    double distance = vec_distance(target, before->body.feet);
    if (distance > baked->walk.teleport + allowance(target))
        checked_walker_fault(walker, FAULT_RULE, "a teleport went", distance);
    point3 eyes = point_raised(point_of_vec(walker->landing), before->body.height - HEAD_SIZE);
    solid_hit met =
        solid_cast(&walker->audited->for_heads, point_of_vec(before->head.position), eyes, 1e-4);
    if (met.share <= 1)
        checked_walker_fault(walker, FAULT_CROSSING, "a teleport went through a triangle, of",
                             distance);
}

void checked_walker_start(checked_walker *walker, const audit_scene *audited, vec3 feet,
                          uint64_t number, audit_result *result) {
    *walker = (checked_walker){
        .observer = {notice}, .audited = audited, .result = result, .number = number};
    rig_start(&walker->user, &walker->cache, &(collision_world){.baked = audited->baked},
              (uint32_t)number);
    walker->cache.observer = &walker->observer;
    body_place(&walker->user.body,
               &(body_space){.baked = audited->baked,
                             .cache = &walker->cache.body,
                             .observer = &walker->observer},
               feet);
    walker->user.unstuck = (unstuck){.start = feet};
    walker->user.tracked_head = vec_raise(feet, (float)axis_bottom(&audited->baked->walk));
    walker->user.head.position = walker->user.tracked_head;
}

rig_outcome checked_walker_step(checked_walker *walker, const user_input *input) {
    const baked_scene *baked = walker->audited->baked;
    rig before = walker->user;
    walker->travel = 0;
    walker->placings = 0;
    walker->move++;
    rig_outcome outcome = rig_step(&walker->user, &walker->cache,
                                   &(collision_world){.baked = baked}, input, input->dt);
    // If the solver made a move and did not report it, it is checked as a straight one.
    notice(&walker->observer, walker->user.body.feet, walker->user.body.height, true);
    check_head(walker);
    if (walker->user.body.grounded)
        check_footing(walker);
    bool teleported = input->has_teleport && outcome.refusal == REASON_NONE;
    if (teleported)
        check_teleport(walker, &before, input);
    if (walker->placings != teleported + outcome.respawned)
        checked_walker_fault(walker, FAULT_RULE, "the body was put down unannounced, times",
                             walker->placings);
    // Easing off a wall may add a fiftieth.
    if (!(walker->travel <= 1.02 * baked->walk.speed * input->dt + 10 * allowance(walker->feet)))
        checked_walker_fault(walker, FAULT_RULE, "the body's speed is", walker->travel / input->dt);
    return outcome;
}
