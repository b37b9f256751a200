#include "tests/audit/wander.h"

#include "tests/audit/leave.h"

// Some tens of inputs with one intent.
typedef struct {
    int inputs;
    float dt;         // 0: another at each input.
    vec3 stick;       // Metres a second.
    float swerve;     // Radians a second, of the stick.
    vec3 stroll;      // Of the head, in tracking space.
    float eye_height; // What the head makes for.
    float jitter;
    bool teleports;
} leg;

static bool one_in(random_source *random, uint32_t odds) {
    return random_bits(random) % odds == 0;
}

// From a creep to far over any limit, and as often a walk or a run.
static vec3 random_velocity(random_source *random) {
    float speed = one_in(random, 2) ? random_between(random, 0.5F, 5)
                                    : powf(10, random_between(random, -1.5F, 2));
    // Models are built along the axes, where ties and exact contacts lurk.
    float angle = one_in(random, 6) ? (float)(random_bits(random) % 8) * VEC_PI / 4
                                    : random_between(random, -VEC_PI, VEC_PI);
    return (vec3){speed * cosf(angle), 0, speed * sinf(angle)};
}

static leg random_leg(random_source *random) {
    static const float FRAMES[] = {0,         0,         INPUT_MIN_DT, 1.0F / 90,
                                   1.0F / 72, 1.0F / 30, INPUT_MAX_DT};
    leg next = {.inputs = 10 + (int)(random_bits(random) % 80)};
    next.dt = FRAMES[random_bits(random) % (sizeof FRAMES / sizeof *FRAMES)];
    if (!one_in(random, 5))
        next.stick = random_velocity(random);
    if (one_in(random, 3))
        next.swerve = random_between(random, -6, 6);
    if (one_in(random, 3))
        next.stroll = random_velocity(random);
    next.eye_height = one_in(random, 2)    ? random_between(random, 1.4F, 1.9F)
                      : one_in(random, 10) ? random_between(random, -1, 4)
                                           : random_between(random, 0.4F, 1.6F);
    next.jitter = one_in(random, 2) ? 0 : one_in(random, 20) ? 0.5F : 0.005F;
    next.teleports = one_in(random, 3);
    return next;
}

// Mostly at what a ray from the head meets, as a user points; sometimes at nothing.
static vec3 random_target(const checked_walker *walker, random_source *random) {
    float range = 1.2F * random_between(random, 0, walker->audited->baked->walk.teleport);
    point3 head = point_of_vec(walker->user.head.position);
    point3 end = point_of_vec(vec_mad(walker->user.head.position, random_direction(random), range));
    if (one_in(random, 4))
        return point_to_vec(end);
    if (one_in(random, 2)) // An arc, which comes down on what is above eye level too.
        head = end, end = point_raised(end, -range);
    double share = solid_cast(&walker->audited->for_bodies, head, end, 0).share;
    return point_to_vec(point_between(head, end, fmin(share, 1)));
}

static void aim(user_input *input, const baked_scene *baked, vec3 feet) {
    input->teleport[0] = baked->origin[0] + feet.x;
    input->teleport[1] = baked->origin[1] + feet.y;
    input->teleport[2] = baked->origin[2] + feet.z;
}

static void next_input(const checked_walker *walker, random_source *random, leg *now, vec3 *head,
                       user_input *input) {
    float dt = now->dt > 0 ? now->dt : random_between(random, INPUT_MIN_DT, INPUT_MAX_DT);
    now->stick = quat_rotate(quat_about((vec3){0, 1, 0}, now->swerve * dt), now->stick);
    *head = vec_mad(*head, now->stroll, dt);
    head->y += (now->eye_height - head->y) * min_f(6 * dt, 1);
    input->recenter = vec_length(*head) > 50 || one_in(random, 2000);
    if (input->recenter)
        *head = vec_raise(vec_level(random_point(random, 3)), head->y);
    input->dt = dt;
    input->move_x = now->stick.x;
    input->move_z = now->stick.z;
    input->head.position = vec_add(*head, random_point(random, now->jitter));
    if (one_in(random, 20))
        input->head.rotation = random_rotation(random);
    input->has_yaw = one_in(random, 100);
    input->yaw = random_between(random, -7, 7);
    input->has_teleport = now->teleports && one_in(random, 8);
    if (input->has_teleport)
        aim(input, walker->audited->baked, random_target(walker, random));
}

static void check_way_out(checked_walker *walker) {
    const baked_scene *baked = walker->audited->baked;
    uint64_t *counts = walker->result->counts;
    counts[COUNT_PLACES]++;
    if (leave_on_foot(&walker->user, baked))
        return;
    if (leave_by_lift(&walker->user, baked))
        counts[walker->user.unstuck.cut_off ? COUNT_PITS : COUNT_NOOKS]++;
    else
        checked_walker_fault(walker, FAULT_TRAPPED, "the walker cannot get away by",
                             LEAVE_DISTANCE);
}

static void take_step(checked_walker *walker, const user_input *input) {
    uint64_t *counts = walker->result->counts;
    rig_outcome outcome = checked_walker_step(walker, input);
    bool teleported = input->has_teleport && outcome.refusal == REASON_NONE;
    counts[COUNT_MOVES]++;
    counts[COUNT_MILLIMETRES] += (uint64_t)lround(walker->travel * 1000);
    counts[COUNT_TELEPORTS] += teleported;
    counts[COUNT_REFUSALS] += outcome.refusal != REASON_NONE;
    counts[COUNT_FALLS_OUT] += outcome.respawned && !outcome.lifted;
}

void wander(checked_walker *walker, random_source *random, uint64_t moves) {
    vec3 head = {0, 1.6F, 0};
    user_input input = {.head = {head, QUAT_IDENTITY}};
    while (moves > 0) {
        for (leg now = random_leg(random); now.inputs > 0 && moves > 0; now.inputs--, moves--) {
            next_input(walker, random, &now, &head, &input);
            take_step(walker, &input);
        }
        check_way_out(walker);
    }
}
