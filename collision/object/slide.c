#include "collision/object/slide.h"

#include "collision/geometry/matrix.h"
#include "collision/geometry/planes.h"
#include "collision/object/riders.h"

// Stops whose normals agree this well are one stop.
#define SAME_NORMAL 0.9999F

// An object's edges and the corners that it meets are swept on straight lines in two frames, which
// agree only for small turns. These are in radians, as seen on a chord.
#define LONGEST_OBJECT_TURN 0.35F // A longer one is made in parts.
#define TRUSTED_OBJECT_TURN 0.03F // After a longer one, the object is checked where it ends.

// A mover that halts does so at a surface that it would have gone this far into. Sliding on would
// lose the bounce, and would lift a flat thing that slaps the floor, which then never stops.
#define IMPACT_DISTANCE 0.002F

// Later tries ask for less, so that a mover in a tangle still makes some headway.
static const struct {
    float turn;   // The share of the rotation.
    float beyond; // The distance allowed past the last sweep's first contact.
} TRIES[] = {{1, 1e9F},      {1, 1e9F},      {1, 1e9F},   {1, 0.02F},
             {0.5F, 0.005F}, {0.2F, 0.002F}, {0, 0.002F}, {0, 0.001F}};

typedef struct {
    const mover *mover;
    stop_list *stops;
    pose start; // Of the whole move.
    pose candidate;
    int first_new;   // The stops from here on come from the sweep under way.
    float earliest;  // Its first contact.
    float impact;    // The first of its contacts that halts the mover, or 1.
    float travelled; // In the parts of the move before this one.
    bool halted;
    uint64_t of_riders; // Bit i: stop i is of a rider's part.
} attempt;

float stop_shortfall(const stop *limit, pose at) {
    vec3 normal = quat_rotate(quat_inverse(at.rotation), limit->normal);
    float nearest = min_f(vec_dot(limit->part.a, normal), vec_dot(limit->part.b, normal));
    return limit->part.radius + FINE_SKIN - nearest -
           vec_dot(vec_sub(at.position, limit->point), limit->normal);
}

// A flat surface stops many parts in the same way; only the one that it stops most matters.
static void add_stop(attempt *attempt, capsule part, const contact *met) {
    stop_list *stops = attempt->stops;
    stop added = {part, met->hit.point, met->hit.normal, met->object};
    attempt->earliest = min_f(attempt->earliest, met->hit.t);
    if (attempt->mover->halts && met->hit.t < attempt->impact &&
        stop_shortfall(&added, attempt->candidate) > IMPACT_DISTANCE)
        attempt->impact = met->hit.t;
    int alike = -1;
    float likeness = stops->count < SLIDE_MAX_STOPS ? SAME_NORMAL : -1;
    for (int i = stops->count < SLIDE_MAX_STOPS ? attempt->first_new : 0; i < stops->count; i++) {
        float cosine = vec_dot(stops->items[i].normal, added.normal);
        if (cosine >= likeness) {
            likeness = cosine;
            alike = i;
        }
    }
    if (alike < 0)
        stops->items[stops->count++] = added;
    else if (stop_shortfall(&added, attempt->candidate) >
             stop_shortfall(&stops->items[alike], attempt->candidate))
        stops->items[alike] = added;
}

static void add_object_stop(capsule part, const contact *met, void *context) {
    attempt *attempt = context;
    pose held = attempt->mover->object_pose;
    add_stop(attempt, capsule_from(held, part), met);
}

static void add_rider_stop(capsule part, const contact *met, void *context) {
    add_stop(context, part, met);
}

static const query_set *with_passed(const mover *mover, const query_set *near, query_set *wider) {
    for (int i = 0; i < mover->passed_count; i++) {
        object_slot slot = mover->passed[i];
        if (!slot || assembly_has(&near->collision, mover->object, slot) ||
            object_rides_on(&near->collision, slot, carrier_of_object(mover->object)))
            continue;
        if (near != wider)
            query_set_copy(wider, near);
        near = wider;
        query_set_add(wider, slot);
    }
    return near;
}

static bool object_is_clear(attempt *attempt, const query_set *near, pose from) {
    const mover *mover = attempt->mover;
    pose to = pose_compose(attempt->candidate, mover->object_pose);
    from = pose_compose(from, mover->object_pose);
    query_set wider;
    near = with_passed(mover, near, &wider);
    bool stopped = object_sweep(near, mover->object, from, to, add_object_stop, attempt);
    stopped |= object_sweep_capsules(&near->collision, mover->object, from, to, mover->obstacles,
                                     mover->obstacle_count, add_object_stop, attempt);
    int own = attempt->stops->count;
    stopped |= riders_sweep(&near->collision, carrier_of_object(mover->object),
                            object_at(&near->collision, mover->object)->pose, from, to,
                            add_object_stop, attempt);
    for (int i = own; i < attempt->stops->count; i++)
        attempt->of_riders |= 1ULL << i;
    if (stopped)
        return false;
    return turn_between(from.rotation, to.rotation) < TRUSTED_OBJECT_TURN ||
           object_at(&near->collision, mover->object)->overlap != OVERLAP_NONE ||
           !object_cuts(near, mover->object, to);
}

static bool sweep_is_clear(attempt *attempt, const query_set *near, pose from) {
    const mover *mover = attempt->mover;
    matrix start = matrix_of(from);
    matrix end = matrix_of(attempt->candidate);
    attempt->first_new = attempt->stops->count;
    attempt->earliest = attempt->impact = 1;
    bool clear = true;
    capsule_move move;
    for (int i = 0; i < mover->link_count; i++) {
        capsule link = mover->links[i];
        bool joined = i > 0 && vec_equal(link.a, mover->links[i - 1].b);
        move.from.a = joined ? move.from.b : matrix_apply(&start, link.a);
        move.to_a = joined ? move.to_b : matrix_apply(&end, link.a);
        move.from.b = matrix_apply(&start, link.b);
        move.to_b = matrix_apply(&end, link.b);
        move.from.radius = link.radius;
        contact met;
        if (query_set_sweep_move(near, &move, &met)) {
            met.hit.point = vec_mad(met.hit.point, met.hit.normal, rounding_at(from.position));
            add_stop(attempt, link, &met);
            clear = false;
        }
    }
    if (mover->carrier && riders_sweep(&near->collision, mover->carrier, attempt->start, from,
                                       attempt->candidate, add_rider_stop, attempt))
        clear = false;
    return (!mover->object || object_is_clear(attempt, near, from)) && clear;
}

// The farthest that turning from one rotation to the other moves any point of the mover.
static float swing(const mover *mover, quat from, quat to) {
    return mover->radius * turn_between(from, to);
}

float slide_travel(const mover *mover, pose from, pose to) {
    return swing(mover, from.rotation, to.rotation) +
           vec_distance(pose_apply(from, mover->centre), pose_apply(to, mover->centre));
}

static int parts_of(const mover *mover, pose from, pose to) {
    return mover->object || mover->carrier
               ? 1 + (int)(turn_between(from.rotation, to.rotation) / LONGEST_OBJECT_TURN)
               : 1;
}

float slide_range(const mover *mover, pose from, pose to) {
    // A part that was deflected sets out again from further off.
    float detours = parts_of(mover, from, to) > 1 ? 3 : 1;
    return mover->radius + detours * (slide_travel(mover, from, to) + 12 * FINE_SKIN);
}

// The pose with this rotation whose centre is as near to `wanted` as the stops allow. Unless it
// must `restore` the skin, a part may stay as close as it already is.
static bool solve(attempt *attempt, pose from, quat rotation, vec3 wanted, bool restore) {
    const mover *mover = attempt->mover;
    const stop_list *stops = attempt->stops;
    vec3 centre = pose_apply(from, mover->centre);
    pose turned = {vec_sub(centre, quat_rotate(rotation, mover->centre)), rotation};
    // A loose thing that was lifted a whole skin by one corner would fall back, again and again.
    float regained = mover->halts ? FINE_SKIN / 10 : 2 * FINE_SKIN;
    plane planes[SLIDE_MAX_STOPS];
    for (int i = 0; i < stops->count; i++) {
        const stop *limit = &stops->items[i];
        float excused = max_f(stop_shortfall(limit, from) - (restore ? regained : 0), 0);
        planes[i] = (plane){limit->normal, stop_shortfall(limit, turned) - excused};
    }
    vec3 motion;
    if (!planes_solve(planes, stops->count, wanted, &motion))
        return false;
    attempt->candidate = (pose){vec_add(turned.position, motion), rotation};
    // Nearly opposite stops can be satisfied only far away, which is no way to slide.
    return vec_length(motion) <=
           vec_length(wanted) + swing(mover, from.rotation, rotation) + 4 * FINE_SKIN;
}

static bool propose(attempt *attempt, pose from, pose to, float turn, vec3 wanted) {
    for (int halvings = 0; halvings < 4; halvings++) {
        float share = halvings < 3 ? turn / (float)(1 << 2 * halvings) : 0;
        quat rotation = share == 1   ? to.rotation
                        : share == 0 ? from.rotation
                                     : quat_blend(from.rotation, to.rotation, share);
        if (solve(attempt, from, rotation, wanted, true) ||
            solve(attempt, from, rotation, wanted, false))
            return true;
    }
    return false;
}

static bool any_stop_binds(const stop_list *stops, pose at) {
    for (int i = 0; i < stops->count; i++)
        if (stop_shortfall(&stops->items[i], at) > 0)
            return true;
    return false;
}

static pose slide_once(attempt *attempt, const query_set *near, pose from, pose to) {
    const mover *mover = attempt->mover;
    attempt->candidate = to;
    vec3 centre = pose_apply(from, mover->centre);
    vec3 wanted = vec_sub(pose_apply(to, mover->centre), centre);
    float reached = 0;
    for (size_t i = 0; i < sizeof TRIES / sizeof *TRIES; i++) {
        if (i > 0 || any_stop_binds(attempt->stops, to)) {
            // Only what is left of the motion after sliding is shortened, not its pressure on the
            // stops.
            if (!propose(attempt, from, to, TRIES[i].turn, wanted))
                break;
            vec3 motion = vec_sub(pose_apply(attempt->candidate, mover->centre), centre);
            float most = reached + TRIES[i].beyond;
            if (vec_length(motion) > most &&
                !propose(attempt, from, to, TRIES[i].turn, vec_limit(motion, most)))
                break;
        }
        if (sweep_is_clear(attempt, near, from))
            return attempt->candidate;
        // What is nearer than that was a contact already, and would hold the mover for ever.
        if (attempt->impact < 1 && !attempt->halted &&
            attempt->impact * slide_travel(mover, from, attempt->candidate) + attempt->travelled >
                IMPACT_DISTANCE / 2) {
            attempt->halted = true;
            return slide_once(attempt, near, from,
                              pose_blend(from, attempt->candidate, mover->centre, attempt->impact));
        }
        reached =
            attempt->earliest * vec_distance(pose_apply(attempt->candidate, mover->centre), centre);
    }
    return from;
}

static pose slide_in_parts(attempt *attempt, const query_set *near, pose from, pose to) {
    int parts = parts_of(attempt->mover, from, to);
    pose at = from;
    for (int part = 1; part < parts; part++) {
        pose goal = pose_blend(from, to, attempt->mover->centre, (float)part / (float)parts);
        at = slide_once(attempt, near, at, goal);
        if (attempt->halted || turn_between(at.rotation, goal.rotation) > TRUSTED_OBJECT_TURN)
            return at; // It cannot go, or turn, any further here.
        attempt->travelled = slide_travel(attempt->mover, from, at);
    }
    return slide_once(attempt, near, at, to);
}

// The riders will have moved on too, so they stop nothing, and their stops are not handed back.
static pose slide_with_riders(attempt *attempt, const query_set *near, pose from, pose to) {
    stop_list *stops = attempt->stops;
    carrier_ref carrier = carrier_of_object(attempt->mover->object);
    query_set others;
    query_set_copy(&others, near);
    query_set_remove_riders(&others, carrier);
    for (int i = stops->count; i-- > 0;)
        if (stops->items[i].object &&
            object_rides_on(&near->collision, stops->items[i].object, carrier))
            stops->items[i] = stops->items[--stops->count];
    pose end = slide_in_parts(attempt, &others, from, to);
    for (int i = stops->count; i-- > 0;)
        if (attempt->of_riders >> i & 1)
            stops->items[i] = stops->items[--stops->count];
    return end;
}

pose slide(const mover *mover, const query_set *near, pose from, pose to, stop_list *stops) {
    attempt attempt = {.mover = mover, .stops = stops, .start = from};
    bool has_riders = mover->object && riders_any(&near->collision, mover->object);
    return (has_riders ? slide_with_riders : slide_in_parts)(&attempt, near, from, to);
}
