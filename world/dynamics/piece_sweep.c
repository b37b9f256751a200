#include "world/dynamics/piece_sweep.h"

#include "world/dynamics/travel.h"

// Points are swept on straight lines, which follow a turn closely enough up to this, in radians.
#define LONGEST_TURN 0.35F

// Pieces that start within LEAST_GAP may lose this much more of their gap, down to the last.
#define GAP_LEEWAY 0.00002F
#define LAST_GAP 0.0002F

#define GAP_REGAINED 0.00015F // By a shift, so that the next motion has some play.

#define HIT_ERROR 0.0001F // A hit is found to within this distance.

enum { MOST_STEPS = 24 };

// One stretch of the motion, in the frame of the second mesh.
typedef struct {
    const mesh_pair *meshes;
    pose from, to;
    float travel;
    bool may_shift;

    float start, until;        // What is being swept, as shares of the stretch...
    matrix at_start, at_until; // ...and where the first mesh is then.
    float depth;               // Of the deepest shallow contact...
    vec3 normal;               // ...and its way out.
} sweep;

static matrix frame_at(const sweep *job, float t) {
    return matrix_of(pose_blend(job->from, job->to, job->meshes->shape->centre, t));
}

// Two pieces on their way. They are known to be apart up to `t`.
typedef struct {
    piece_hulls loaded;
    float t;
    matrix frame;
    hull_gap gap;
    float least;   // The gap that they have to keep...
    float wanted;  // ...and the one that a shift gives them.
    hull_gap last; // At the end of the step that was tried last.
} approach;

// Goes on to the time `t` if that can be shown to be clear, and returns whether it did.
static bool step_to(approach *way, float t, const matrix *frame) {
    const hull *hulls = way->loaded.hulls;
    way->last = way->gap;
    hull_distance(hulls, frame, SHALLOW_DEPTH, &way->last);
    if (way->last.overlap || way->last.distance < way->least ||
        !(hull_stays_apart(hulls, &way->frame, way->gap.normal, frame, way->last.normal) ||
          hull_gap_along(hulls, frame, way->gap.normal) >= way->least))
        return false;
    way->t = t;
    way->frame = *frame;
    way->gap = way->last;
    return true;
}

static bool is_blocked(const approach *way) {
    return way->last.overlap || way->last.distance < way->least;
}

// After a step to the end has failed, goes on to the first contact. Returns false if there is none.
static bool find_contact(const sweep *job, approach *way) {
    float aim = (min_f(way->gap.distance, 2 * RESTING_GAP - LEAST_GAP) + way->least) / 2;
    float limit = job->until;
    bool blocked = is_blocked(way);
    float failed = limit;
    matrix at_failed = job->at_until;
    for (int i = 0; i < MOST_STEPS && (failed - way->t) * job->travel > HIT_ERROR; i++) {
        float gap = way->gap.distance;
        float then = hull_gap_along(way->loaded.hulls, &at_failed, way->gap.normal);
        float share = clamp_f((gap - aim) / max_f(gap - then, 1e-9F), 0, 1);
        float t = way->t + (failed - way->t) * (share > 0.1F && share < 1 ? share : 0.5F);
        matrix frame = frame_at(job, t);
        if (!step_to(way, t, &frame)) {
            blocked |= is_blocked(way);
            failed = t;
            at_failed = frame;
        } else if (blocked && way->gap.distance < aim + HIT_ERROR / 2) {
            break;
        } else if (!blocked) {
            if (step_to(way, limit, &job->at_until))
                return false;
            failed = limit;
            at_failed = job->at_until;
        }
    }
    return true;
}

static void sweep_pair(const piece_pair *known, void *context);

static void split(sweep *job, piece_pair pair, int side, const approach *way) {
    float start = job->start;
    matrix at_start = job->at_start;
    job->start = way->t;
    job->at_start = way->frame;
    pair.normal = way->gap.normal;
    pieces_visit_children(job->meshes, &way->frame, &pair, side, sweep_pair, job);
    job->start = start;
    job->at_start = at_start;
}

// Notes how to get the pieces clear at the end, if that takes little. Returns whether it does.
static bool note_shift(sweep *job, const approach *way) {
    bool apart = !way->last.overlap && vec_dot(way->last.normal, way->gap.normal) > 0.7F;
    float gap = apart && is_blocked(way)
                    ? way->last.distance
                    : hull_gap_along(way->loaded.hulls, &job->at_until, way->gap.normal);
    float wanted = way->wanted;
    if (wanted - gap > SHALLOW_DEPTH || wanted <= gap)
        return false;
    if (wanted - gap > job->depth) {
        job->depth = wanted - gap;
        job->normal = apart && is_blocked(way) ? way->last.normal : way->gap.normal;
    }
    return true;
}

// Deals with pieces that start in contact, by a shift or by their children. Returns whether it did.
static bool settle_by_shift(sweep *job, const piece_pair *pair, const approach *way) {
    if (!job->may_shift || job->until < 1 || way->gap.distance > SHALLOW_DEPTH || !is_blocked(way))
        return false;
    int side = pieces_side_to_split(job->meshes, pair, &way->gap);
    if (side != NEITHER_SIDE)
        split(job, *pair, side, way);
    return side != NEITHER_SIDE || note_shift(job, way);
}

static void sweep_pair(const piece_pair *known, void *context) {
    sweep *job = context;
    if (job->start >= job->until ||
        known->distance - (job->until - job->start) * job->travel >= LEAST_GAP)
        return;
    approach way;
    pieces_load(job->meshes, known, &way.loaded);
    const hull *hulls = way.loaded.hulls;
    if (hull_gap_along(hulls, &job->at_until, known->normal) >= LEAST_GAP &&
        hull_gap_along(hulls, &job->at_start, known->normal) >= LEAST_GAP / 2)
        return;
    way.t = job->start;
    way.frame = job->at_start;
    way.gap = (hull_gap){.normal = known->normal, .simplex = known->simplex};
    hull_distance(hulls, &way.frame, SHALLOW_DEPTH, &way.gap);
    float gap = way.gap.distance;
    int side = gap < LEAST_GAP ? pieces_side_to_split(job->meshes, known, &way.gap) : NEITHER_SIDE;
    if (side == NEITHER_SIDE) {
        way.least = min_f(gap, clamp_f(gap - GAP_LEEWAY, LAST_GAP, LEAST_GAP));
        way.wanted = min_f(gap + GAP_REGAINED, RESTING_GAP);
        if (way.gap.overlap || step_to(&way, job->until, &job->at_until) ||
            settle_by_shift(job, known, &way))
            return;
        hull_gap at_end = way.last;
        if (!find_contact(job, &way))
            return;
        way.last = at_end;
        side = pieces_side_to_split(job->meshes, known, &way.gap);
    }
    if (side != NEITHER_SIDE) {
        split(job, *known, side, &way);
    } else if (!job->may_shift || job->until < 1 || !note_shift(job, &way)) {
        job->until = way.t;
        job->at_until = way.frame;
    }
}

static pose relative_at(const pair_motion *moving, float t) {
    pose at[2];
    for (int side = 0; side < 2; side++)
        at[side] = t == 0 ? moving->from[side]
                   : t == 1
                       ? moving->to[side]
                       : pose_blend(moving->from[side], moving->to[side], moving->centres[side], t);
    return pose_relative(at[1], at[0]);
}

static void sweep_stretch(sweep *job, const known_front *known) {
    float moved[2] = {0, 0};
    if (known->count) {
        moved[0] = shape_travel(job->meshes->shape, known->at, job->from);
        moved[1] = shape_travel(job->meshes->shape, known->at, job->to);
    }
    float beyond = LEAST_GAP + max_f(moved[0], moved[1]);
    if (known->count && known->nearest >= beyond)
        return;
    job->travel = shape_travel(job->meshes->shape, job->from, job->to);
    job->at_start = matrix_of(job->from);
    job->at_until = matrix_of(job->to);
    if (known->count == 0)
        pieces_visit_tops(job->meshes, &job->at_start, sweep_pair, job);
    for (const piece_pair *pair = known->pairs; pair < known->pairs + known->count; pair++) {
        if (pair->distance >= beyond)
            continue;
        piece_pair now = *pair;
        now.distance -= moved[0];
        sweep_pair(&now, job);
    }
}

bool piece_sweep(const mesh_pair *meshes, const pair_motion *moving, const known_front *known,
                 bool may_shift, sweep_result *result) {
    float turn = turn_between(moving->from[0].rotation, moving->to[0].rotation) +
                 turn_between(moving->from[1].rotation, moving->to[1].rotation);
    int stretches = 1 + (int)(turn / LONGEST_TURN);
    *result = (sweep_result){.until = 1};
    pose from = relative_at(moving, 0);
    for (int i = 1; i <= stretches; i++) {
        sweep job = {.meshes = meshes,
                     .from = from,
                     .to = relative_at(moving, (float)i / (float)stretches),
                     .may_shift = may_shift,
                     .until = 1};
        sweep_stretch(&job, known);
        if (job.until < 1) {
            result->until = ((float)(i - 1) + job.until) / (float)stretches;
            return false;
        }
        if (job.depth > 0) {
            result->shift =
                quat_rotate(moving->to[1].rotation,
                            vec_scale(job.normal, job.depth * (float)stretches / (float)i));
            return false;
        }
        from = job.to;
    }
    return true;
}
