#include "collision/hand/proxy/finger.h"

#include "collision/geometry/matrix.h"

// A link that stops part way ends on the chord of its arc, a little short. Aiming only this angle
// past the contact keeps that loss near 1%.
#define OVERSHOOT 0.012F
#define LEAST_TURN 0.002F // Radians: a fifth of a millimetre at a fingertip.
#define LONGEST_CHORD 0.03F
#define NO_SHARE 0.01F // Of a motion, which is then not worth a sweep.

#define WHOLE_SHARE 0.99999F

// A plane that stands in for a sweep lets a link about as far into the skin as the sweep would.
#define PLANE_SKIN (0.6F * FINE_SKIN)

// A link that has slid less than this is taken to lie on the same plane, until its contact is found
// again at the end of the step.
#define KEPT_SLIDE 0.006F

enum { MOST_AIMS = 3, MOST_PLANES = 8 };

// All of it is in the palm's frame, and set for this finger alone.
typedef struct {
    proxy *hand;
    const query_set *near;
    matrix palm;
    int tip;
    uint32_t swept; // Links.
    bool learns;    // What a sweep meets is kept as a plane, which spares the next joint its sweep.
    int plane_count;
    link_plane planes[MOST_PLANES];
    vec3 next[HAND_JOINTS]; // The shape being tried.

    // Of each bone, once the finger has to go joint by joint.
    vec3 directions[HAND_JOINTS], tracked_directions[HAND_JOINTS];
    float tracked_lengths[HAND_JOINTS];
} bending;

static inline link_plane in_palm(const matrix *palm, vec3 point, vec3 normal, int link) {
    return (link_plane){
        matrix_unapply(palm, point),
        {vec_dot(normal, palm->x), vec_dot(normal, palm->y), vec_dot(normal, palm->z)},
        .link = link};
}

static uint32_t links_between(int first, int tip) {
    return (2U << tip) - (1U << first);
}

static void start_bending(bending *bend, proxy *proxy, const link_obstacles *obstacles,
                          int finger) {
    bend->hand = proxy;
    bend->near = obstacles->near;
    bend->palm = matrix_of(proxy->form.palm);
    bend->tip = skeleton_tip(finger);
    bend->next[0] = proxy->form.shape[0];
    uint32_t links = links_between(skeleton_root(finger), bend->tip);
    bend->swept = obstacles->swept & links;
    bend->plane_count = 0;
    bend->learns = obstacles->swept != ALL_LINKS;
    for (const link_plane *plane = obstacles->planes;
         plane < obstacles->planes + obstacles->plane_count; plane++)
        if (links >> plane->link & 1)
            bend->planes[bend->plane_count++] =
                in_palm(&bend->palm, plane->point, plane->normal, plane->link);
}

// The share of its motion after which a link rests `skin` off a plane; 1 if it never does.
static inline float share_before(const bending *bend, const link_plane *plane, float skin) {
    const hand_form *form = &bend->hand->form;
    float rest = vec_dot(plane->point, plane->normal) + form->radii[plane->link] + skin;
    float share = 1;
    UNROLL_IF_NATIVE(2)
    for (int end = 0; end < 2; end++) {
        int joint = end ? plane->link : skeleton_parent(plane->link);
        float now = vec_dot(form->shape[joint], plane->normal) - rest;
        float then = vec_dot(bend->next[joint], plane->normal) - rest;
        if (then < min_f(now, 0) - FINE_SKIN / 2)
            share = min_f(share, max_f(now, 0) / (now - then));
    }
    return share;
}

// The palm may have carried the link away from where it touched.
static bool is_still_at(const hand_form *form, const link_plane *plane) {
    capsule link = form_own_link(form, plane->link);
    vec3 off = vec_sub(capsule_nearest(link, plane->point), plane->point);
    float height = vec_dot(off, plane->normal);
    return height < link.radius + TOUCH_OFF &&
           vec_length2(off) - height * height < KEPT_SLIDE * KEPT_SLIDE;
}

// The keep-contact rule for these links: the share of their motion that their planes allow.
static float kept_share(const bending *bend, uint32_t links) {
    float share = 1;
    for (const link_plane *plane = bend->planes; plane < bend->planes + bend->plane_count;
         plane++) {
        bool swept = bend->swept >> plane->link & 1;
        if ((links >> plane->link & 1) && (!swept || is_still_at(&bend->hand->form, plane)))
            share = min_f(share, share_before(bend, plane, swept ? FINE_SKIN : PLANE_SKIN));
    }
    return share;
}

// How much of their motion those of the links that are swept can make, up to `share`; 0 if no more
// than `least`.
static float swept_share(bending *bend, uint32_t links, float share, float least) {
    // The tip goes farthest, and is the likeliest to be stopped.
    for (links &= bend->swept; links && share > least;) {
        int link = 31 - __builtin_clz(links);
        links ^= 1U << link;
        const matrix *palm = &bend->palm;
        capsule from = form_own_link(&bend->hand->form, link);
        capsule_move move = {{matrix_apply(palm, from.a), matrix_apply(palm, from.b), from.radius},
                             matrix_apply(palm, bend->next[skeleton_parent(link)]),
                             matrix_apply(palm, bend->next[link])};
        contact met;
        if (least >= WHOLE_SHARE) {
            share = query_set_stops(bend->near, &move) ? 0 : share;
        } else if (query_set_sweep_move(bend->near, &move, &met)) {
            link_plane plane = in_palm(palm, met.hit.point, met.hit.normal, link);
            if (bend->learns && bend->plane_count < MOST_PLANES)
                bend->planes[bend->plane_count++] = plane;
            share = min_f(share, min_f(met.hit.t, share_before(bend, &plane, FINE_SKIN)));
        }
    }
    return share > least ? share : 0;
}

// The same for all of them.
static float free_share(bending *bend, uint32_t links, float least) {
    return swept_share(bend, links, kept_share(bend, links & ~bend->swept), least);
}

// As that, unless the plane of a swept link says that its sweep is not worth making.
static float likely_share(bending *bend, uint32_t links, float least) {
    return (links & bend->swept) && kept_share(bend, links & bend->swept) < NO_SHARE
               ? 0
               : free_share(bend, links, least);
}

static void advance(bending *bend, int first, float share) {
    vec3 *shape = bend->hand->form.shape;
    for (int joint = first; joint <= bend->tip; joint++) {
        shape[joint] =
            share == 1 ? bend->next[joint] : vec_lerp(shape[joint], bend->next[joint], share);
        bend->next[joint] = shape[joint];
    }
}

static inline vec3 direction_of(const vec3 *shape, int joint) {
    return vec_unit(vec_sub(shape[joint], shape[joint - 1]), (vec3){0, 0, -1});
}

static void find_directions(bending *bend, int first) {
    for (int joint = first; joint <= bend->tip; joint++)
        bend->directions[joint] = direction_of(bend->hand->form.shape, joint);
}

// Sets `next` to the bones from `first` on, turned together and at their tracked lengths.
static void plan_turn(bending *bend, int first, quat turn) {
    vec3 at = bend->next[first - 1];
    for (int joint = first; joint <= bend->tip; joint++)
        bend->next[joint] = at =
            vec_mad(at, quat_rotate(turn, bend->directions[joint]), bend->tracked_lengths[joint]);
}

// Turns the bone that ends in `joint` toward the tracked angle that it makes with the one before.
static void bend_joint(bending *bend, int joint, bool at_knuckle) {
    vec3 wanted = bend->tracked_directions[joint];
    if (!at_knuckle)
        wanted = quat_rotate(
            quat_between(bend->tracked_directions[joint - 1], bend->directions[joint - 1]), wanted);
    float angle = vec_distance(bend->directions[joint], wanted);
    if (angle <= LEAST_TURN)
        return;
    quat turn = quat_between(bend->directions[joint], wanted);
    plan_turn(bend, joint, turn);
    uint32_t links = links_between(joint, bend->tip);
    // A long sweep is dear, and would mostly find the plane that is known.
    float share = kept_share(bend, links);
    if (share * angle <= LEAST_TURN)
        share = 0;
    else if ((1 - share) * angle <= 2 * OVERSHOOT && (links & bend->swept))
        share = free_share(bend, links, LEAST_TURN / angle);
    // The arc may meet what the chord did not, so it can take more than one aim.
    for (int aims = 0; share > 0 && (1 - share) * angle > 2 * OVERSHOOT; aims++) {
        float part = share + OVERSHOOT / angle;
        turn = quat_blend(QUAT_IDENTITY, turn, part);
        angle *= part;
        plan_turn(bend, joint, turn);
        share = aims < MOST_AIMS ? free_share(bend, links, LEAST_TURN / angle) : 0;
    }
    advance(bend, joint, share);
    if (share > 0 && joint < bend->tip)
        find_directions(bend, joint);
}

static bool go_straight(bending *bend, int first, const vec3 shape[HAND_JOINTS]) {
    for (int joint = first; joint <= bend->tip; joint++)
        bend->next[joint] = shape[joint];
    if (likely_share(bend, links_between(first, bend->tip), WHOLE_SHARE) == 0)
        return false;
    for (int joint = first; joint <= bend->tip; joint++)
        bend->hand->form.shape[joint] = shape[joint];
    return true;
}

bool finger_reshape(proxy *proxy, const link_obstacles *obstacles, int finger,
                    const vec3 shape[HAND_JOINTS]) {
    bending bend;
    start_bending(&bend, proxy, obstacles, finger);
    int knuckle = bend.tip - 3;
    bend.next[knuckle] = proxy->form.shape[knuckle];
    return go_straight(&bend, knuckle + 1, shape);
}

static void go_by_joints(bending *bend, int root, const vec3 tracked[HAND_JOINTS]) {
    const vec3 *shape = bend->hand->form.shape;
    int knuckle = bend->tip - 3;
    for (int joint = knuckle + 1; joint <= bend->tip; joint++) {
        bend->tracked_directions[joint] = direction_of(tracked, joint);
        bend->tracked_lengths[joint] = vec_distance(tracked[joint], tracked[joint - 1]);
    }
    find_directions(bend, knuckle + 1);

    // The joints in the palm shift a little with tracking, and take the finger with them.
    vec3 shift = vec_sub(tracked[knuckle], shape[knuckle]);
    for (int joint = root; joint <= bend->tip; joint++)
        bend->next[joint] = joint <= knuckle ? tracked[joint] : vec_add(shape[joint], shift);
    float moved = vec_length(shift) + vec_distance(tracked[root], shape[root]);
    advance(bend, root,
            moved > FINE_SKIN ? likely_share(bend, links_between(root, bend->tip), 0) : 0);

    for (int joint = knuckle + 1; joint <= bend->tip; joint++)
        bend_joint(bend, joint, joint == knuckle + 1);
}

bool finger_move(proxy *proxy, const link_obstacles *obstacles, const hand_form *target, int finger,
                 bool holding) {
    int root = skeleton_root(finger);
    int tip = skeleton_tip(finger);
    if (!((obstacles->swept | obstacles->planed) & links_between(root, tip))) {
        proxy->form.shape[root] = target->shape[root];
        __builtin_memcpy(proxy->form.shape + tip - 3, target->shape + tip - 3, 4 * sizeof(vec3));
        return true;
    }
    bending bend;
    start_bending(&bend, proxy, obstacles, finger);
    // The straight way to a fist cuts inside the arc, and would miss what the hand holds.
    bool by_arc =
        holding && vec_distance(proxy->form.shape[tip], target->shape[tip]) > LONGEST_CHORD;
    if (!by_arc && go_straight(&bend, root, target->shape))
        return true;
    go_by_joints(&bend, root, target->shape);
    return false;
}
