#include "world/dynamics/rigid_solver.h"

#include "collision/geometry/tolerance.h"
#include "world/dynamics/contact_batch.h"

// A faster impact is solved before the substeps, since its impulse is no guess at any later one.
#define IMPACT_SPEED 0.1F

// Iterations end once no contact changes by more than this.
#define SOLVED_SPEED 0.00002F
#define SOLVED_IMPACT_SPEED 0.002F
#define SOLVED_DISTANCE 0.000005F

#define STIFFNESS 0.2F // The share of what has sunk in this step that each substep undoes.

// Bodies that are nearer than they should be, by more than the one, are eased apart by up to the
// other in each step. That gives them no velocity.
#define SLOP 0.00008F
#define EASING 0.0003F
#define SOFT_EASING 0.00003F // Or the tremble of fingers would walk a thing off them.

enum { SUBSTEPS = 12, SUBSTEP_ITERATIONS = 2, IMPACT_ITERATIONS = 12, EASINGS = 8 };

// A small island gets more iterations, up to so many times those, until it has solved so many
// batches.
enum { SUBSTEP_WORK = 500, IMPACT_WORK = 1500, MOST_TIMES = 20 };

// Neighbouring contacts share bodies, so they are put into batches in strides of this many.
enum { BATCH_STRIDE = 16 };

void rigid_solver_free(rigid_solver *solver) {
    list_free(&solver->bodies);
    list_free(&solver->contacts);
    list_free(&solver->sorted);
    list_free(&solver->batches);
}

void rigid_solver_add(rigid_solver *solver, rigid_body *body) {
    solver->bodies.size = sizeof(rigid_body *);
    if (body->listed || !list_push(&solver->bodies, (const void *)&body))
        return;
    body->listed = true;
    body->island = body;
    body->next = NULL;
    body->contact_count = body->next_batch = 0;
    body->motion = (twist){0};
}

static rigid_body *island_of(rigid_body *body) {
    while (body->island != body)
        body = body->island = body->island->island;
    return body;
}

void rigid_solver_touch(rigid_solver *solver, rigid_body *body, rigid_body *other,
                        rigid_contact touch) {
    solver->contacts.size = sizeof(body_contact);
    rigid_solver_add(solver, body);
    if (other)
        rigid_solver_add(solver, other);
    if (body->listed && (!other || other->listed) &&
        list_push(&solver->contacts, &(body_contact){{body, other}, touch}) && other)
        island_of(other)->island = island_of(body);
}

typedef struct {
    rigid_body *bodies; // The first, which leads to the others.
    contact_batch *batches;
    size_t count;
} island;

// `fixed` stands for whatever has no body. There is space for a batch for each contact.
static void fill_batches(island *group, body_contact *const *contacts, rigid_body *fixed) {
    uint32_t count = group->bodies->contact_count;
    uint32_t first_open = 0;
    for (uint32_t start = 0; start < BATCH_STRIDE; start++) {
        for (uint32_t i = start; i < count; i += BATCH_STRIDE) {
            rigid_body **bodies = contacts[i]->bodies;
            bodies[1] = bodies[1] ? bodies[1] : fixed;
            fixed->next_batch = first_open;
            uint32_t at = bodies[0]->next_batch > first_open ? bodies[0]->next_batch : first_open;
            at = bodies[1]->next_batch > at ? bodies[1]->next_batch : at;
            while (at < group->count && group->batches[at].count == LANES)
                at++;
            if (at == group->count)
                group->batches[group->count++].count = 0;
            group->batches[at].contacts[group->batches[at].count++] = contacts[i];
            bodies[0]->next_batch = bodies[1]->next_batch = at + 1;
            while (first_open < group->count && group->batches[first_open].count == LANES)
                first_open++;
        }
    }
}

static void iterate(const island *group, size_t work, size_t least, float enough) {
    size_t most = work / group->count > least ? work / group->count : least;
    most = most < MOST_TIMES * least ? most : MOST_TIMES * least;
    while (most-- > 0 && batch_solve(group->batches, group->count) > enough) {
    }
}

static twist twist_mad(twist a, twist b, float factor) {
    return (twist){.linear = vec_mad(a.linear, b.linear, factor),
                   .angular = vec_mad(a.angular, b.angular, factor)};
}

// The contacts are taken to bear what they did in the last substep, so each body starts with the
// same gain again.
static void substep(const island *group, float h) {
    for (rigid_body *body = group->bodies; body; body = body->next) {
        twist before = body->velocity;
        body->velocity = twist_mad(before, body->gain, 1);
        body->gain = before;
    }
    for (contact_batch *batch = group->batches; batch < group->batches + group->count; batch++) {
        lanes gap = lanes_max(batch->gap, splat(0)) + batch_separation(batch, OF_MOTION);
        batch->wanted[0] = lanes_max(lanes_min(-gap, -gap * STIFFNESS) / h, batch->least_speed);
    }
    iterate(group, SUBSTEP_WORK, SUBSTEP_ITERATIONS, SOLVED_SPEED);
    for (rigid_body *body = group->bodies; body; body = body->next) {
        body->gain = twist_mad(body->velocity, body->gain, -1);
        body->motion = twist_mad(body->motion, body->velocity, h);
    }
}

// Takes away the speed with which what had sunk was coming out.
static void relax(const island *group) {
    for (contact_batch *batch = group->batches; batch < group->batches + group->count; batch++)
        batch->wanted[0] = lanes_max(lanes_min(batch->wanted[0], splat(0)), batch->least_speed);
    iterate(group, SUBSTEP_WORK, SUBSTEP_ITERATIONS, SOLVED_SPEED);
}

static void ease_apart(const island *group) {
    for (contact_batch *batch = group->batches; batch < group->batches + group->count; batch++) {
        batch->impulses[0] = splat(0);
        batch->wanted[0] = lanes_min(-SLOP - batch->gap, splat(EASING));
        for (unsigned lane = 0; lane < batch->count; lane++) {
            if (batch->bodies[1][lane]->is_pusher)
                batch->normal_mass[lane] = 0;
            if (batch->soft >> lane & 1)
                batch->wanted[0][lane] = min_f(batch->wanted[0][lane], SOFT_EASING);
        }
    }
    for (rigid_body *body = group->bodies; body; body = body->next)
        body->gain = body->motion;
    for (int i = 0; i < EASINGS && batch_separate(group->batches, group->count) > SOLVED_DISTANCE;)
        i++;
    for (rigid_body *body = group->bodies; body; body = body->next)
        rigid_pay_for_rise(body, body->motion.linear.y - body->gain.linear.y);
}

static void solve_island(const island *group, rigid_body *fixed, float dt) {
    contact_batch *end = group->batches + group->count;
    body_contact spare = {.bodies = {fixed, fixed}};
    float h = dt / SUBSTEPS;
    for (rigid_body *body = group->bodies; body; body = body->next) {
        body->inverse_inertia = rigid_inverse_inertia(body);
        body->gain = (twist){.linear = {0, body->is_pusher ? 0 : -GRAVITY * h, 0}};
    }
    float fastest = 0;
    for (contact_batch *batch = group->batches; batch < end; batch++)
        fastest = max_f(fastest, batch_prepare(batch, &spare, dt));
    if (fastest > IMPACT_SPEED)
        iterate(group, IMPACT_WORK, IMPACT_ITERATIONS, SOLVED_IMPACT_SPEED);
    for (contact_batch *batch = group->batches; batch < end; batch++)
        batch_warm_start(batch, h);
    for (int i = 0; i < SUBSTEPS; i++)
        substep(group, h);
    relax(group);
    for (const contact_batch *batch = group->batches; batch < end; batch++)
        batch_keep_forces(batch, h);
    ease_apart(group);
}

// Lists each island's bodies and contacts. Returns false when out of memory.
static bool sort_islands(rigid_solver *solver) {
    rigid_body **bodies = (rigid_body **)solver->bodies.items;
    body_contact *contacts = solver->contacts.items;
    if (!list_reserve(&solver->sorted.items, &solver->sorted.capacity, solver->contacts.count,
                      sizeof(body_contact *)))
        return false;
    for (size_t i = 0; i < solver->contacts.count; i++)
        island_of(contacts[i].bodies[0])->contact_count++;
    uint32_t end = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < solver->bodies.count; i++) {
        rigid_body *first = island_of(bodies[i]);
        bodies[i]->first_contact = end += bodies[i]->contact_count;
        most = first->contact_count > most ? first->contact_count : most;
        if (first != bodies[i]) {
            bodies[i]->next = first->next;
            first->next = bodies[i];
        }
    }
    for (size_t i = solver->contacts.count; i-- > 0;)
        ((body_contact **)solver->sorted.items)[--island_of(contacts[i].bodies[0])->first_contact] =
            &contacts[i];
    return list_reserve(&solver->batches.items, &solver->batches.capacity, most,
                        sizeof(contact_batch));
}

static void step_island(const rigid_solver *solver, rigid_body *first, float dt) {
    if (first->contact_count) {
        rigid_body fixed = {0};
        island group = {first, solver->batches.items, 0};
        fill_batches(&group, (body_contact **)solver->sorted.items + first->first_contact, &fixed);
        solve_island(&group, &fixed, dt);
    } else {
        first->motion = twist_mad(first->motion, first->velocity, dt);
        first->motion.linear.y -= GRAVITY * dt * dt / 2;
        first->velocity.linear.y -= GRAVITY * dt;
    }
    for (rigid_body *body = first; body; body = body->next)
        if (!body->is_pusher)
            rigid_move(body, first->contact_count == 0, dt);
}

void rigid_solver_step(rigid_solver *solver, float dt) {
    rigid_body **bodies = (rigid_body **)solver->bodies.items;
    bool sorted = sort_islands(solver);
    for (size_t i = 0; i < solver->bodies.count; i++) {
        if (sorted && bodies[i]->island == bodies[i])
            step_island(solver, bodies[i], dt);
        bodies[i]->listed = false;
    }
    solver->bodies.count = solver->contacts.count = 0;
}
