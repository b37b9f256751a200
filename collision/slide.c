#include "collision/slide.h"

#include "collision/cargo.h"
#include "collision/planes.h"
#include "collision/tolerance.h"

// Stops whose normals agree this well are one stop.
#define SAME_NORMAL 0.9999F

// An object's edges and the corners that it meets are swept on straight lines in two frames, which
// agree only for small turns. These are in radians, as seen on a chord.
#define LONGEST_CARGO_TURN 0.35F // A longer one is made in parts.
#define TRUSTED_CARGO_TURN 0.03F // After a longer one, the object is checked where it ends.

// Later tries ask for less, so that a mover in a tangle still makes some headway.
static const struct {
    float turn;   // The share of the rotation.
    float beyond; // The distance allowed past the last sweep's first contact.
} TRIES[] = {{1, 1e9F},      {1, 1e9F},      {1, 1e9F},   {1, 0.02F},
             {0.5F, 0.005F}, {0.2F, 0.002F}, {0, 0.002F}, {0, 0.001F}};

typedef struct {
    const mover *thing;
    stop_list *stops;
    pose candidate;
    int first_new;  // The stops from here on come from the sweep under way.
    float earliest; // Its first contact.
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
    add_stop(current, (capsule){pose_apply(held, part.a), pose_apply(held, part.b), part.radius},
             met);
}

static float turn_between(quat from, quat to) {
    quat turn = quat_mul(to, quat_inverse(from));
    return 2 * vec_length((vec3){turn.x, turn.y, turn.z});
}

static bool cargo_is_clear(attempt *current, const vicinity *near, pose from) {
    const mover *thing = current->thing;
    pose to = pose_compose(current->candidate, thing->cargo_pose);
    from = pose_compose(from, thing->cargo_pose);
    if (cargo_sweep(near, thing->cargo, from, to, add_cargo_stop, current))
        return false;
    return turn_between(from.rotation, to.rotation) < TRUSTED_CARGO_TURN ||
           object_at(near->all, thing->cargo)->overlap != OVERLAP_NONE ||
           !cargo_contacts(near, thing->cargo, to, -OBJECT_MESH_ERROR / 2, NULL, NULL);
}

static bool sweep_is_clear(attempt *current, const vicinity *near, pose from) {
    const mover *thing = current->thing;
    pose to = current->candidate;
    current->first_new = current->stops->count;
    current->earliest = 1;
    bool clear = true;
    for (int i = 0; i < thing->link_count; i++) {
        capsule link = thing->links[i];
        capsule start = {pose_apply(from, link.a), pose_apply(from, link.b), link.radius};
        contact met;
        if (vicinity_sweep(near, start, pose_apply(to, link.a), pose_apply(to, link.b), &met)) {
            add_stop(current, link, &met);
            clear = false;
        }
    }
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
    return thing->cargo ? 1 + (int)(turn_between(from.rotation, to.rotation) / LONGEST_CARGO_TURN)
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
    plane planes[SLIDE_MAX_STOPS];
    for (int i = 0; i < stops->count; i++) {
        const stop *limit = &stops->items[i];
        float excused = max_f(stop_shortfall(limit, from) - (restore ? 2 * FINE_SKIN : 0), 0);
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

static pose slide_once(const mover *thing, const vicinity *near, pose from, pose to,
                       stop_list *stops) {
    attempt current = {.thing = thing, .stops = stops, .candidate = to};
    vec3 centre = pose_apply(from, thing->centre);
    vec3 wanted = vec_sub(pose_apply(to, thing->centre), centre);
    float reached = 0;
    for (size_t i = 0; i < sizeof TRIES / sizeof *TRIES; i++) {
        if (i > 0 || any_stop_binds(stops, to)) {
            // Only what is left of the motion after sliding is shortened, not its push on the
            // stops.
            if (!propose(&current, from, to, TRIES[i].turn, wanted))
                break;
            vec3 motion = vec_sub(pose_apply(current.candidate, thing->centre), centre);
            float most = reached + TRIES[i].beyond;
            if (vec_length(motion) > most &&
                !propose(&current, from, to, TRIES[i].turn, vec_limit(motion, most)))
                break;
        }
        if (sweep_is_clear(&current, near, from))
            return current.candidate;
        reached =
            current.earliest * vec_distance(pose_apply(current.candidate, thing->centre), centre);
    }
    return from;
}

pose slide(const mover *thing, const vicinity *near, pose from, pose to, stop_list *stops) {
    int parts = parts_of(thing, from, to);
    vec3 start = pose_apply(from, thing->centre);
    vec3 end = pose_apply(to, thing->centre);
    pose at = from;
    for (int part = 1; part < parts; part++) {
        float share = (float)part / (float)parts;
        quat rotation = quat_blend(from.rotation, to.rotation, share);
        vec3 position = vec_sub(vec_lerp(start, end, share), quat_rotate(rotation, thing->centre));
        pose next = slide_once(thing, near, at, (pose){position, rotation}, stops);
        if (turn_between(next.rotation, rotation) > TRUSTED_CARGO_TURN)
            return next; // It cannot turn any further here.
        at = next;
    }
    return slide_once(thing, near, at, to, stops);
}
