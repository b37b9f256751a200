#include "collision/object/slide.h"

#include "collision/geometry/matrix.h"
#include "collision/geometry/planes.h"
#include "collision/object/riders.h"

// Stops whose normals agree this well are one stop.
#define SAME_NORMAL 0.9999F

// An object's edges and the corners that it meets are swept on straight lines in two frames, which
// agree only for small turns. These are in radians, as seen on a chord.
#define LONGEST_CARGO_TURN 0.35F // A longer one is made in parts.
#define TRUSTED_CARGO_TURN 0.03F // After a longer one, the object is checked where it ends.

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
    const mover *thing;
    stop_list *stops;
    pose start; // Of the whole move.
    pose candidate;
    int first_new;   // The stops from here on come from the sweep under way.
    float earliest;  // Its first contact.
    float impact;    // The first of its contacts that halts the mover, or 1.
    float travelled; // In the parts of the move before this one.
    bool halted;
    uint64_t of_passengers; // Bit i: stop i is of a passenger's part.
} attempt;

float stop_shortfall(const stop *limit, pose at) {
    vec3 normal = quat_rotate(quat_inverse(at.rotation), limit->normal);
    float nearest = min_f(vec_dot(limit->part.a, normal), vec_dot(limit->part.b, normal));
    return limit->part.radius + FINE_SKIN - nearest -
           vec_dot(vec_sub(at.position, limit->point), limit->normal);
}

// A flat surface stops many parts in the same way; only the one that it stops most matters.
static void add_stop(attempt *current, capsule part, const contact *met) {
    stop_list *stops = current->stops;
    stop added = {part, met->hit.point, met->hit.normal, met->object};
    current->earliest = min_f(current->earliest, met->hit.t);
    if (current->thing->halts && met->hit.t < current->impact &&
        stop_shortfall(&added, current->candidate) > IMPACT_DISTANCE)
        current->impact = met->hit.t;
    int alike = -1;
    float likeness = stops->count < SLIDE_MAX_STOPS ? SAME_NORMAL : -1;
    for (int i = stops->count < SLIDE_MAX_STOPS ? current->first_new : 0; i < stops->count; i++) {
        float cosine = vec_dot(stops->items[i].normal, added.normal);
        if (cosine >= likeness) {
            likeness = cosine;
            alike = i;
        }
    }
    if (alike < 0)
        stops->items[stops->count++] = added;
    else if (stop_shortfall(&added, current->candidate) >
             stop_shortfall(&stops->items[alike], current->candidate))
        stops->items[alike] = added;
}

static void add_cargo_stop(capsule part, const contact *met, void *context) {
    attempt *current = context;
    pose held = current->thing->cargo_pose;
    add_stop(current, capsule_from(held, part), met);
}

static void add_passenger_stop(capsule part, const contact *met, void *context) {
    add_stop(context, part, met);
}

static const query_set *for_cargo(const mover *thing, const query_set *near, query_set *wider) {
    for (int i = 0; i < thing->passed_count; i++) {
        object_slot slot = thing->passed[i];
        if (!slot || slot == thing->cargo ||
            object_rides_on(near->all, slot, carrier_of_object(thing->cargo)))
            continue;
        if (near != wider)
            query_set_copy(wider, near);
        near = wider;
        query_set_add(wider, slot);
    }
    return near;
}

static bool cargo_is_clear(attempt *current, const query_set *near, pose from) {
    const mover *thing = current->thing;
    pose to = pose_compose(current->candidate, thing->cargo_pose);
    from = pose_compose(from, thing->cargo_pose);
    query_set wider;
    near = for_cargo(thing, near, &wider);
    bool stopped = cargo_sweep(near, thing->cargo, from, to, add_cargo_stop, current);
    stopped |= cargo_sweep_capsules(near->all, thing->cargo, from, to, thing->obstacles,
                                    thing->obstacle_count, add_cargo_stop, current);
    int own = current->stops->count;
    stopped |= passengers_sweep(near->all, carrier_of_object(thing->cargo),
                                object_at(near->all, thing->cargo)->pose, from, to, add_cargo_stop,
                                current);
    for (int i = own; i < current->stops->count; i++)
        current->of_passengers |= 1ULL << i;
    if (stopped)
        return false;
    return turn_between(from.rotation, to.rotation) < TRUSTED_CARGO_TURN ||
           object_at(near->all, thing->cargo)->overlap != OVERLAP_NONE ||
           !cargo_cuts(near, thing->cargo, to);
}

static bool sweep_is_clear(attempt *current, const query_set *near, pose from) {
    const mover *thing = current->thing;
    matrix start = matrix_of(from);
    matrix end = matrix_of(current->candidate);
    current->first_new = current->stops->count;
    current->earliest = current->impact = 1;
    bool clear = true;
    capsule_move move;
    for (int i = 0; i < thing->link_count; i++) {
        capsule link = thing->links[i];
        bool joined = i > 0 && vec_equal(link.a, thing->links[i - 1].b);
        move.from.a = joined ? move.from.b : matrix_apply(&start, link.a);
        move.to_a = joined ? move.to_b : matrix_apply(&end, link.a);
        move.from.b = matrix_apply(&start, link.b);
        move.to_b = matrix_apply(&end, link.b);
        move.from.radius = link.radius;
        contact met;
        if (query_set_sweep_move(near, &move, &met)) {
            add_stop(current, link, &met);
            clear = false;
        }
    }
    if (thing->carrier && passengers_sweep(near->all, thing->carrier, current->start, from,
                                           current->candidate, add_passenger_stop, current))
        clear = false;
    return (!thing->cargo || cargo_is_clear(current, near, from)) && clear;
}

// The farthest that turning from one rotation to the other moves any point of the mover.
static float swing(const mover *thing, quat from, quat to) {
    return thing->radius * turn_between(from, to);
}

float slide_travel(const mover *thing, pose from, pose to) {
    return swing(thing, from.rotation, to.rotation) +
           vec_distance(pose_apply(from, thing->centre), pose_apply(to, thing->centre));
}

static int parts_of(const mover *thing, pose from, pose to) {
    return thing->cargo || thing->carrier
               ? 1 + (int)(turn_between(from.rotation, to.rotation) / LONGEST_CARGO_TURN)
               : 1;
}

float slide_range(const mover *thing, pose from, pose to) {
    // A part that was deflected sets out again from further off.
    float detours = parts_of(thing, from, to) > 1 ? 3 : 1;
    return thing->radius + detours * (slide_travel(thing, from, to) + 12 * FINE_SKIN);
}

// The pose with this rotation whose centre is as near to `wanted` as the stops allow. Unless it
// must `restore` the skin, a part may stay as close as it already is.
static bool solve(attempt *current, pose from, quat rotation, vec3 wanted, bool restore) {
    const mover *thing = current->thing;
    const stop_list *stops = current->stops;
    vec3 centre = pose_apply(from, thing->centre);
    pose turned = {vec_sub(centre, quat_rotate(rotation, thing->centre)), rotation};
    // A loose thing that was lifted a whole skin by one corner would fall back, again and again.
    float regained = thing->halts ? FINE_SKIN / 10 : 2 * FINE_SKIN;
    plane planes[SLIDE_MAX_STOPS];
    for (int i = 0; i < stops->count; i++) {
        const stop *limit = &stops->items[i];
        float excused = max_f(stop_shortfall(limit, from) - (restore ? regained : 0), 0);
        planes[i] = (plane){limit->normal, stop_shortfall(limit, turned) - excused};
    }
    vec3 motion;
    if (!planes_solve(planes, stops->count, wanted, &motion))
        return false;
    current->candidate = (pose){vec_add(turned.position, motion), rotation};
    // Nearly opposite stops can be satisfied only far away, which is no way to slide.
    return vec_length(motion) <=
           vec_length(wanted) + swing(thing, from.rotation, rotation) + 4 * FINE_SKIN;
}

static bool propose(attempt *current, pose from, pose to, float turn, vec3 wanted) {
    for (int halvings = 0; halvings < 4; halvings++) {
        float share = halvings < 3 ? turn / (float)(1 << 2 * halvings) : 0;
        quat rotation = share == 1   ? to.rotation
                        : share == 0 ? from.rotation
                                     : quat_blend(from.rotation, to.rotation, share);
        if (solve(current, from, rotation, wanted, true) ||
            solve(current, from, rotation, wanted, false))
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

// Part of the way, with the centre on a straight line.
static pose between(const mover *thing, pose from, pose to, float share) {
    quat rotation = quat_blend(from.rotation, to.rotation, share);
    vec3 centre = vec_lerp(pose_apply(from, thing->centre), pose_apply(to, thing->centre), share);
    return (pose){vec_sub(centre, quat_rotate(rotation, thing->centre)), rotation};
}

static pose slide_once(attempt *current, const query_set *near, pose from, pose to) {
    const mover *thing = current->thing;
    current->candidate = to;
    vec3 centre = pose_apply(from, thing->centre);
    vec3 wanted = vec_sub(pose_apply(to, thing->centre), centre);
    float reached = 0;
    for (size_t i = 0; i < sizeof TRIES / sizeof *TRIES; i++) {
        if (i > 0 || any_stop_binds(current->stops, to)) {
            // Only what is left of the motion after sliding is shortened, not its push on the
            // stops.
            if (!propose(current, from, to, TRIES[i].turn, wanted))
                break;
            vec3 motion = vec_sub(pose_apply(current->candidate, thing->centre), centre);
            float most = reached + TRIES[i].beyond;
            if (vec_length(motion) > most &&
                !propose(current, from, to, TRIES[i].turn, vec_limit(motion, most)))
                break;
        }
        if (sweep_is_clear(current, near, from))
            return current->candidate;
        // What is nearer than that was a contact already, and would hold the mover for ever.
        if (current->impact < 1 && !current->halted &&
            current->impact * slide_travel(thing, from, current->candidate) + current->travelled >
                IMPACT_DISTANCE / 2) {
            current->halted = true;
            return slide_once(current, near, from,
                              between(thing, from, current->candidate, current->impact));
        }
        reached =
            current->earliest * vec_distance(pose_apply(current->candidate, thing->centre), centre);
    }
    return from;
}

static pose slide_in_parts(attempt *current, const query_set *near, pose from, pose to) {
    int parts = parts_of(current->thing, from, to);
    pose at = from;
    for (int part = 1; part < parts; part++) {
        pose goal = between(current->thing, from, to, (float)part / (float)parts);
        at = slide_once(current, near, at, goal);
        if (current->halted || turn_between(at.rotation, goal.rotation) > TRUSTED_CARGO_TURN)
            return at; // It cannot go, or turn, any further here.
        current->travelled = slide_travel(current->thing, from, at);
    }
    return slide_once(current, near, at, to);
}

// The passengers will have moved on too, so they stop nothing, and their stops are not handed back.
static pose slide_laden(attempt *current, const query_set *near, pose from, pose to) {
    stop_list *stops = current->stops;
    carrier_ref carrier = carrier_of_object(current->thing->cargo);
    query_set others;
    query_set_copy(&others, near);
    query_set_remove_riders(&others, carrier);
    for (int i = stops->count; i-- > 0;)
        if (stops->items[i].object && object_rides_on(near->all, stops->items[i].object, carrier))
            stops->items[i] = stops->items[--stops->count];
    pose end = slide_in_parts(current, &others, from, to);
    for (int i = stops->count; i-- > 0;)
        if (current->of_passengers >> i & 1)
            stops->items[i] = stops->items[--stops->count];
    return end;
}

pose slide(const mover *thing, const query_set *near, pose from, pose to, stop_list *stops) {
    attempt current = {.thing = thing, .stops = stops, .start = from};
    bool laden = thing->cargo && object_at(near->all, thing->cargo)->passengers;
    return (laden ? slide_laden : slide_in_parts)(&current, near, from, to);
}
