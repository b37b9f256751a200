#include "collision/hand/proxy/finger.h"

#include "collision/geometry/matrix.h"

// A link that stops part way ends on the chord of its arc, a little short. Aiming only this angle
// past the contact keeps that loss near 1%.
#define OVERSHOOT 0.012F
#define LEAST_TURN 0.002F // Radians: a fifth of a millimetre at a fingertip.
#define LONGEST_CHORD 0.03F
#define NO_SHARE 0.01F // Of a motion, which is then not worth a sweep.

// A link that has slid less than this is taken to lie on the same plane, until its contact is found
// again at the end of the step.
#define KEPT_SLIDE 0.006F

enum { MOST_AIMS = 3 };

typedef struct {
    proxy *hand;
    const query_set *near;
    const hand_form *target;
    matrix palm;
    int tip;
    vec3
        next[HAND_JOINTS]; // The shape being tried, in the palm's frame; only this finger's is set.
} bending;

// It leaves `next` unset but for the wrist, since clearing that would cost as much as a short
// sweep.
static void start_bending(bending *bend, proxy *proxy, const query_set *near, int finger) {
    bend->hand = proxy;
    bend->near = near;
    bend->palm = matrix_of(proxy->form.palm);
    bend->tip = skeleton_tip(finger);
    bend->next[0] = proxy->form.shape[0];
}

// The share of its motion after which a link rests on the plane of a contact; 1 if it never does.
static float share_before(const capsule_move *move, const mesh_hit *hit) {
    capsule from = move->from;
    float share = 1;
    for (int end = 0; end < 2; end++) {
        float rest = from.radius + FINE_SKIN;
        float now = vec_dot(vec_sub(end ? from.b : from.a, hit->point), hit->normal) - rest;
        float then =
            vec_dot(vec_sub(end ? move->to_b : move->to_a, hit->point), hit->normal) - rest;
        if (then < min_f(now, 0) - FINE_SKIN / 2)
            share = min_f(share, max_f(now, 0) / (now - then));
    }
    return share;
}

// The motions of the links from `first` to the tip. Each starts where the one before it ends.
static void plan_moves(const bending *bend, int first, capsule_move moves[HAND_JOINTS]) {
    const hand_form *form = &bend->hand->form;
    vec3 now = matrix_apply(&bend->palm, form->shape[skeleton_parent(first)]);
    vec3 next = matrix_apply(&bend->palm, bend->next[skeleton_parent(first)]);
    for (int link = first; link <= bend->tip; link++) {
        vec3 end = matrix_apply(&bend->palm, form->shape[link]);
        vec3 next_end = matrix_apply(&bend->palm, bend->next[link]);
        moves[link] = (capsule_move){{now, end, form->radii[link]}, next, next_end};
        now = end;
        next = next_end;
    }
}

// The keep-contact rule for one link: the share of its motion that the plane which it touches
// allows.
static float kept_share(const bending *bend, int link, const capsule_move *move) {
    const proxy *proxy = bend->hand;
    if (!(proxy->touching >> link & 1) ||
        (proxy->contacts[link].object && proxy_ignores(proxy, proxy->contacts[link].object)))
        return 1;
    contact kept = proxy_contact(proxy, &bend->near->collision, link);
    capsule from = move->from;
    // The palm may have carried the link away from where it touched.
    vec3 off = vec_sub(capsule_nearest(from, kept.hit.point), kept.hit.point);
    float height = vec_dot(off, kept.hit.normal);
    bool there = height < from.radius + TOUCH_OFF &&
                 vec_length2(off) - height * height < KEPT_SLIDE * KEPT_SLIDE;
    return there ? share_before(move, &kept.hit) : 1;
}

static float least_kept_share(const bending *bend, int first,
                              const capsule_move moves[HAND_JOINTS]) {
    float share = 1;
    for (int link = bend->tip; link >= first && share > 0; link--)
        share = min_f(share, kept_share(bend, link, &moves[link]));
    return share;
}

// How much of their moves the links from `first` to the tip can make; 0 if no more than `least`.
static float free_share(const bending *bend, int first, const capsule_move moves[HAND_JOINTS],
                        float least) {
    float share = 1;
    for (int link = bend->tip; link >= first && share > least; link--) {
        contact met;
        if (query_set_sweep_move(bend->near, &moves[link], &met))
            share = min_f(share, min_f(met.hit.t, share_before(&moves[link], &met.hit)));
    }
    return share > least ? share : 0;
}

// Whether they can go all the way to `next`.
static bool way_is_free(const bending *bend, int first) {
    capsule_move moves[HAND_JOINTS];
    plan_moves(bend, first, moves);
    bool free = least_kept_share(bend, first, moves) >= NO_SHARE;
    for (int link = bend->tip; link >= first && free; link--)
        free = !query_set_stops(bend->near, &moves[link]);
    return free;
}

static void advance(bending *bend, int first, float share) {
    vec3 *shape = bend->hand->form.shape;
    for (int joint = first; joint <= bend->tip; joint++) {
        shape[joint] =
            share == 1 ? bend->next[joint] : vec_lerp(shape[joint], bend->next[joint], share);
        bend->next[joint] = shape[joint];
    }
}

static vec3 bone_of(const vec3 *shape, int joint) {
    return vec_sub(shape[joint], shape[skeleton_parent(joint)]);
}

static vec3 direction_of(const vec3 *shape, int joint) {
    return vec_unit(bone_of(shape, joint), (vec3){0, 0, -1});
}

// Sets `next` to the bones from `first` on, turned together and at their tracked lengths.
static void plan_turn(bending *bend, int first, quat turn) {
    for (int joint = first; joint <= bend->tip; joint++) {
        vec3 direction = quat_rotate(turn, direction_of(bend->hand->form.shape, joint));
        bend->next[joint] = vec_mad(bend->next[joint - 1], direction,
                                    vec_length(bone_of(bend->target->shape, joint)));
    }
}

// Turns the bone that ends in `joint` toward the tracked angle that it makes with the one before.
static void bend_joint(bending *bend, int joint, bool at_knuckle) {
    const vec3 *shape = bend->hand->form.shape;
    const vec3 *tracked = bend->target->shape;
    vec3 wanted = direction_of(tracked, joint);
    if (!at_knuckle)
        wanted = quat_rotate(
            quat_between(direction_of(tracked, joint - 1), direction_of(shape, joint - 1)), wanted);
    vec3 now = direction_of(shape, joint);
    float angle = vec_distance(now, wanted);
    if (angle <= LEAST_TURN)
        return;
    quat turn = quat_between(now, wanted);
    plan_turn(bend, joint, turn);
    capsule_move moves[HAND_JOINTS];
    plan_moves(bend, joint, moves);
    // A long sweep is dear, and would mostly find the plane that is known.
    float share = least_kept_share(bend, joint, moves);
    if (share * angle <= LEAST_TURN)
        share = 0;
    else if ((1 - share) * angle <= 2 * OVERSHOOT)
        share = free_share(bend, joint, moves, LEAST_TURN / angle);
    // The arc may meet what the chord did not, so it can take more than one aim.
    for (int aims = 0; share > 0 && (1 - share) * angle > 2 * OVERSHOOT; aims++) {
        float part = share + OVERSHOOT / angle;
        turn = quat_blend(QUAT_IDENTITY, turn, part);
        angle *= part;
        plan_turn(bend, joint, turn);
        plan_moves(bend, joint, moves);
        share = aims < MOST_AIMS ? free_share(bend, joint, moves, LEAST_TURN / angle) : 0;
    }
    advance(bend, joint, share);
}

static bool go_straight(bending *bend, int first, const vec3 shape[HAND_JOINTS]) {
    for (int joint = first; joint <= bend->tip; joint++)
        bend->next[joint] = shape[joint];
    if (!way_is_free(bend, first))
        return false;
    advance(bend, first, 1);
    return true;
}

bool finger_reshape(proxy *proxy, const query_set *near, int finger,
                    const vec3 shape[HAND_JOINTS]) {
    bending bend;
    start_bending(&bend, proxy, near, finger);
    int knuckle = bend.tip - 3;
    bend.next[knuckle] = proxy->form.shape[knuckle];
    return go_straight(&bend, knuckle + 1, shape);
}

bool finger_move(proxy *proxy, const query_set *near, const hand_form *target, int finger,
                 bool holding) {
    bending bend;
    start_bending(&bend, proxy, near, finger);
    bend.target = target;
    int root = skeleton_root(finger);
    int knuckle = bend.tip - 3;
    // The straight way to a fist cuts inside the arc, and would miss what the hand holds.
    bool by_arc = holding && vec_distance(proxy->form.shape[bend.tip], target->shape[bend.tip]) >
                                 LONGEST_CHORD;
    if (!by_arc && go_straight(&bend, root, target->shape))
        return true;

    // The joints in the palm shift a little with tracking, and take the finger with them.
    vec3 shift = vec_sub(target->shape[knuckle], proxy->form.shape[knuckle]);
    for (int joint = root; joint <= bend.tip; joint++)
        bend.next[joint] =
            joint <= knuckle ? target->shape[joint] : vec_add(proxy->form.shape[joint], shift);
    float moved = vec_length(shift) + vec_distance(target->shape[root], proxy->form.shape[root]);
    float share = 0;
    if (moved > FINE_SKIN) {
        capsule_move moves[HAND_JOINTS];
        plan_moves(&bend, root, moves);
        if (least_kept_share(&bend, root, moves) >= NO_SHARE)
            share = free_share(&bend, root, moves, 0);
    }
    advance(&bend, root, share);

    for (int joint = knuckle + 1; joint <= bend.tip; joint++)
        bend_joint(&bend, joint, joint == knuckle + 1);
    return false;
}
