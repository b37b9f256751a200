#include "collision/walk/climb.h"

#include "collision/object/climbable.h"

#define CLIMB_SPEED 1.5F // By the stick, and over a ledge.
#define SIDEWAYS_SHARE 0.5F

// Cosines. Within the first of the ladder or its opposite, the stick means up or down. Within the
// second of where it pointed, it has not changed.
#define ALONG_LADDER 0.5F
#define SAME_STICK 0.7F

// A walker takes to a ladder that is this near, and that is still within this at chest height,
// which stairs are not. For a pole or something low, they have to push for this far in vain.
#define MOUNT_GAP 0.08F
#define STEEP_GAP 0.42F
#define CHEST_HEIGHT 0.9F
#define MOUNT_PUSH 0.4F

#define HOLD_GAP 0.45F // A climber has hold of what is this near their front...
#define ARM_REACH 0.3F // ...up to this far above their crown.
#define LEAN_GAP 0.75F // A ladder that leans is up to this far from their chest.

// Time constants.
#define HUG_SECONDS 0.08F
#define CENTRING_SECONDS 0.2F

// The floor at the top may be this far above the feet, or below. One who lets go has to have it
// below their chin.
#define TOP_ABOVE 1.45F
#define TOP_BELOW 1.0F
#define CHIN_DROP 0.35F
#define SEARCH_SECONDS 0.2F

// The rig follows a hand with this much play, which hides tracking noise.
#define BARE_PLAY 0.0025F
#define CONTROLLER_PLAY 0.0005F

// No arm goes further than this in one input, and this fast.
#define LEAP_DISTANCE 0.1F
#define LEAP_SPEED 8.0F

// A hand that has pulled this far in vain asks to be helped over the edge. Beyond the second, more
// pulling is forgotten.
#define HELP_PULL 0.15F
#define MOST_PULL 0.5F

static pose frame_of(climber who) {
    return object_frame(&who.space->doors, who.climb->object);
}

static vec3 facing_of(climber who) {
    return vec_unit(vec_level(quat_rotate(frame_of(who).rotation, who.climb->facing)),
                    (vec3){0, 0, -1});
}

static void attach(climber who, object_slot object, vec3 facing) {
    who.body->ground = who.climb->object = object;
    who.body->fall_speed = 0;
    who.climb->facing = quat_rotate(quat_inverse(frame_of(who).rotation), facing);
}

static void begin(climber who, climb_mode mode, object_slot object, vec3 facing) {
    *who.climb = (climb){.mode = mode, .stale_stick = who.climb->stale_stick};
    attach(who, object, facing);
}

// The path is in scene space.
static void begin_path(climber who, climb_mode mode, object_slot object, vec3 facing,
                       const ledge_path *path) {
    begin(who, mode, object, facing);
    who.body->grounded = false;
    who.climb->path.leg = path->leg;
    for (int i = 0; i <= LEDGE_LEGS; i++)
        who.climb->path.points[i] = pose_unapply(frame_of(who), path->points[i]);
}

static void end(climber who, vec3 stale_stick) {
    *who.climb = (climb){.stale_stick = stale_stick};
    who.body->grounded = false;
}

static void drop(climber who) {
    end(who, (vec3){0, 0, 0});
}

static bool is_zero(vec3 way) {
    return vec_length2(way) == 0;
}

// A search that finds nothing is dear, and would find nothing in the next input either.
static bool may_search(climb *climb) {
    if (climb->wait > 0)
        return false;
    climb->wait = SEARCH_SECONDS;
    return true;
}

// The feet go no lower than a floor, and rise out of one by `most_rise` at a time.
static void move(climber who, vec3 motion, float most, float most_rise) {
    body *body = who.body;
    motion = vec_limit(motion, most);
    float floor;
    bool over_floor = ladder_feel_floor(body, who.space, max_f(-motion.y, LEVEL_GROUND), &floor);
    if (over_floor)
        motion.y = max_f(motion.y, min_f(floor - body->feet.y, most_rise));
    body_glide(body, who.space, vec_limit(motion, most));
    body->grounded = over_floor && abs_f(body->feet.y - floor) < LEVEL_GROUND;
}

static ladder_probe probe_ahead(climber who, vec3 way, float low, float gap) {
    return (ladder_probe){who.body->feet, low, max_f(who.body->height, CHEST_HEIGHT) + ARM_REACH,
                          way, who.space->baked->walk.radius + gap};
}

// ---- By the stick

vec3 climb_read_stick(climb *climb, vec3 stick, float dt) {
    climb->wait = max_f(climb->wait - dt, 0);
    if (is_zero(climb->stale_stick))
        return stick;
    if (vec_dot(stick, climb->stale_stick) <= SAME_STICK * vec_length(stick))
        climb->stale_stick = (vec3){0, 0, 0};
    return climb->mode || is_zero(climb->stale_stick) ? stick : (vec3){0, 0, 0};
}

// 1 for up, -1 for down, and 0 for sideways or no stick.
static float stick_sense(climber who, vec3 stick) {
    float along = vec_dot(stick, facing_of(who));
    if (!is_zero(who.climb->stale_stick))
        return -1;
    return abs_f(along) <= ALONG_LADDER * vec_length(stick) ? 0 : along > 0 ? 1.0F : -1.0F;
}

static float stick_stride(const climb_input *input) {
    return min_f(min_f(vec_length(input->stick), CLIMB_SPEED) * input->dt, input->budget);
}

static bool go_over_the_top(climber who) {
    ledge_path path;
    vec3 facing = facing_of(who);
    if (!may_search(who.climb) ||
        !ledge_find_floor(who.space, who.body, (ledge_search){facing, TOP_BELOW, TOP_ABOVE, true},
                          &path))
        return false;
    begin_path(who, CLIMB_OVER_LEDGE, who.climb->object, facing, &path);
    return true;
}

// Keeps the body before the middle of the ladder, and at its distance from one that leans.
static void hug(climber who, const ladder *held, float most, float dt) {
    float off = vec_dot(vec_sub(held->point, who.body->feet), held->facing) -
                who.space->baked->walk.radius - LADDER_GAP;
    vec3 aside = ladder_to_middle(who.space, probe_ahead(who, held->facing, 0, 0), held);
    vec3 way = vec_mad(vec_scale(aside, dt / (dt + CENTRING_SECONDS)), held->facing,
                       off * dt / (dt + HUG_SECONDS));
    body_nudge(who.body, who.space, vec_limit(way, max_f(most, 0)));
}

static void step_by_stick(climber who, const climb_input *input) {
    body *body = who.body;
    vec3 facing = facing_of(who);
    float sense = stick_sense(who, input->stick);
    ladder held;
    if (!ladder_feel(who.space, probe_ahead(who, facing, 0, HOLD_GAP), &held) ||
        (body->grounded && sense <= 0)) {
        // The stick that led down into a hatch would lead straight up again.
        vec3 stale = who.climb->stale_stick;
        end(who, body->grounded && vec_dot(stale, facing) > ALONG_LADDER ? stale : (vec3){0, 0, 0});
        return;
    }
    if (held.object != who.climb->object)
        attach(who, held.object, facing);
    float stride = stick_stride(input);
    if (stride <= 0)
        return;
    vec3 from = body->feet;
    vec3 right = ladder_right(facing);
    float aside = vec_dot(input->stick, right) > 0 ? SIDEWAYS_SHARE : -SIDEWAYS_SHARE;
    ladder above;
    if (sense <= 0 ||
        ladder_feel(who.space, probe_ahead(who, facing, CHEST_HEIGHT, LEAN_GAP), &above))
        move(who, vec_scale(sense == 0 ? vec_scale(right, aside) : (vec3){0, sense, 0}, stride),
             stride, stride);
    float rise = body->feet.y - from.y;
    if (sense > 0 && rise < PIT_HEADWAY * stride && go_over_the_top(who))
        return;
    // Against the rim of a hatch, that would undo the slide that gets the body through.
    if (sense * rise > SAME_STICK * stride)
        hug(who, &held, min_f(stride, input->budget - vec_distance(from, body->feet)), input->dt);
}

// ---- Over the ledge

static void step_over_ledge(climber who, const climb_input *input) {
    climb *climb = who.climb;
    bool helped = climb->mode != CLIMB_OVER_LEDGE;
    bool down = helped ? climb->mode == CLIMB_HELPED_DOWN : stick_sense(who, input->stick) < 0;
    float stride = helped ? min_f(CLIMB_SPEED * input->dt, input->budget) : stick_stride(input);
    ledge_progress progress =
        ledge_follow(&climb->path, frame_of(who), who.body, who.space, down ? -stride : stride);
    if (progress == LEDGE_ARRIVED && down) {
        begin(who, CLIMB_BY_STICK, climb->object, facing_of(who));
    } else if (progress == LEDGE_ARRIVED) {
        // After a hatch, the stick that led out would lead into the hole.
        vec3 out = quat_rotate(frame_of(who).rotation,
                               vec_sub(climb->path.points[LEDGE_LEGS], climb->path.points[0]));
        vec3 stick = vec_unit(input->stick, (vec3){0, 0, 0});
        bool onward = vec_dot(stick, vec_level(out)) >= ALONG_LADDER * vec_length(vec_level(out));
        end(who, onward ? (vec3){0, 0, 0} : stick);
    } else if (!ladder_is_near(who.space, who.body, FARTHEST_LEDGE)) {
        drop(who);
    } else if (progress == LEDGE_STOPPED) {
        climb->mode = CLIMB_OVER_LEDGE; // The stick can still lead back.
    }
}

// ---- By hand

// The middle of the palm, or of the controller, in tracking space.
static bool find_hand(const hand_input *input, vec3 *point) {
    *point = input->grip.position;
    if (input->source != HAND_BARE)
        return input->source == HAND_CONTROLLER;
    static const int PALM[] = {0, 5, 6, 10, 11, 15, 16, 20, 21};
    enum { COUNT = sizeof PALM / sizeof *PALM };
    *point = (vec3){0, 0, 0};
    bool blank = true; // A device that has lost the hand may put all of its joints at one point.
    for (int i = 0; i < COUNT; i++) {
        *point = vec_mad(*point, input->joints[PALM[i]], 1.0F / COUNT);
        blank &= vec_equal(input->joints[PALM[i]], input->joints[0]);
    }
    return !blank;
}

static void anchor_hand(climber who, climb_hand *hand, pose rig_frame) {
    hand->anchor = pose_unapply(object_frame(&who.space->doors, hand->object),
                                pose_apply(rig_frame, hand->last));
}

// From the tracked hand to where it is to stay.
static vec3 pull_of(climber who, const climb_hand *hand, pose rig_frame) {
    return vec_sub(pose_apply(object_frame(&who.space->doors, hand->object), hand->anchor),
                   pose_apply(rig_frame, hand->last));
}

// A hand that is back after a gap, or that has leapt, holds on from where it now is.
static void read_hand(climber who, hand_side side, const climb_input *input) {
    climb_hand *hand = &who.climb->hands[side];
    vec3 point;
    bool was_seen = hand->seen;
    hand->seen = hand->held && find_hand(&input->hands[side], &point);
    if (!hand->seen)
        return;
    bool leapt = vec_distance(point, hand->last) > LEAP_DISTANCE + LEAP_SPEED * input->dt;
    hand->last = point;
    if (!was_seen || leapt || input->jumped)
        anchor_hand(who, hand, input->rig_frame);
}

static vec3 way_to(climber who, const climb_hand *hand) {
    vec3 anchor = pose_apply(object_frame(&who.space->doors, hand->object), hand->anchor);
    return vec_unit(vec_level(vec_sub(anchor, who.body->feet)), facing_of(who));
}

// A hand is to one side, so the way to it may pass the ladder by.
static vec3 turned(vec3 way, int try) {
    static const float TURNS[] = {0, 0.5F, -0.5F, 1, -1};
    return quat_rotate(quat_about((vec3){0, 1, 0}, TURNS[try]), way);
}
enum { TURNS_TRIED = 5 };

static bool help_up(climber who, bool any_side) {
    vec3 facing = facing_of(who);
    ladder face;
    for (int try = 0; try < TURNS_TRIED; try++) {
        if (ladder_find_face(who.space, probe_ahead(who, turned(facing, try), 0, LEAN_GAP),
                             &face)) {
            facing = face.facing;
            break;
        }
    }
    float below = who.space->baked->walk.step;
    ledge_search search = {facing, below, max_f(who.body->height - CHIN_DROP, below), any_side};
    ledge_path path;
    if (!ledge_find_floor(who.space, who.body, search, &path))
        return false;
    begin_path(who, CLIMB_HELPED_UP, who.climb->object, facing, &path);
    return true;
}

static void help_down(climber who) {
    ledge_path path;
    ladder below;
    for (int try = 0; try < TURNS_TRIED; try++) {
        if (ledge_find_ladder(who.space, who.body, turned(facing_of(who), try), &path, &below)) {
            begin_path(who, CLIMB_HELPED_DOWN, below.object, below.facing, &path);
            return;
        }
    }
}

// Returns the pull that is left.
static vec3 follow_hand(climber who, climb_hand *leader, const climb_input *input, float play) {
    vec3 from = who.body->feet;
    vec3 pull = pull_of(who, leader, input->rig_frame);
    move(who, vec_sub(pull, vec_limit(pull, play)), input->budget, CLIMB_SPEED * input->dt);
    vec3 left = vec_sub(pull, vec_sub(who.body->feet, from));
    // What is only behind for the speed limit is no pull in vain, and is made good in time.
    if (vec_length(pull) - vec_length(left) > PIT_HEADWAY * input->budget)
        return (vec3){0, 0, 0};
    if (vec_length(left) > MOST_PULL)
        leader->anchor =
            vec_sub(leader->anchor, quat_rotate(quat_inverse(frame_of(who).rotation),
                                                vec_sub(left, vec_limit(left, MOST_PULL))));
    return left;
}

static void step_by_hand(climber who, const climb_input *input) {
    climb *climb = who.climb;
    climb_hand *hands = climb->hands;
    if (!hands[HAND_LEFT].held && !hands[HAND_RIGHT].held) {
        if (who.body->grounded || !help_up(who, true))
            drop(who);
        return;
    }
    read_hand(who, HAND_LEFT, input);
    read_hand(who, HAND_RIGHT, input);
    hand_side side = hands[climb->leader].seen ? climb->leader : !climb->leader;
    if (!hands[side].seen)
        return;
    attach(who, hands[side].object, way_to(who, &hands[side]));
    vec3 from = who.body->feet;
    vec3 left = follow_hand(who, &hands[side], input,
                            input->hands[side].source == HAND_BARE ? BARE_PLAY : CONTROLLER_PLAY);
    // The other hand is ready to lead from here.
    if (hands[!side].seen)
        anchor_hand(who, &hands[!side],
                    pose_shifted(input->rig_frame, vec_sub(who.body->feet, from)));
    if (who.body->grounded && left.y < -HELP_PULL && may_search(climb))
        help_down(who);
    else if (vec_dot(left, facing_of(who)) > HELP_PULL && may_search(climb))
        help_up(who, false);
}

void climb_take(climber who, hand_side side, object_slot object, pose rig_frame,
                const hand_input *input) {
    climb *climb = who.climb;
    if (climb->mode == CLIMB_HELPED_UP || climb->mode == CLIMB_HELPED_DOWN)
        return;
    if (climb->mode != CLIMB_BY_HAND)
        begin(who, CLIMB_BY_HAND, object, (vec3){0, 0, -1});
    climb_hand *hand = &climb->hands[side];
    *hand = (climb_hand){.held = true, .object = object};
    hand->seen = find_hand(input, &hand->last);
    anchor_hand(who, hand, rig_frame);
    if (climb->hands[!side].seen)
        anchor_hand(who, &climb->hands[!side], rig_frame);
    climb->leader = side;
    attach(who, object, way_to(who, hand));
}

void climb_let_go(climb *climb, hand_side side) {
    climb->hands[side] = (climb_hand){0};
}

void climb_step(climber who, const climb_input *input) {
    if (who.climb->mode == CLIMB_BY_HAND)
        step_by_hand(who, input);
    else if (who.climb->mode == CLIMB_BY_STICK)
        step_by_stick(who, input);
    else
        step_over_ledge(who, input);
    if (who.climb->mode)
        who.body->ground = who.climb->object;
}

// ---- Beginning

static bool is_on_rung(climber who) {
    float floor;
    return who.body->grounded && !ladder_feel_floor(who.body, who.space, LEVEL_GROUND, &floor);
}

// The rungs of a ladder that leans would otherwise be walked down like stairs.
static bool has_left_floor(climber who, vec3 from) {
    return !who.body->grounded || (who.body->feet.y < from.y - LEVEL_GROUND && is_on_rung(who));
}

static bool catch_ladder(climber who, vec3 edge, vec3 way) {
    ledge_path path;
    ladder below;
    if (!has_left_floor(who, edge) || !ladder_is_near(who.space, who.body, FARTHEST_LEDGE) ||
        !ledge_catch_ladder(who.space, who.body, edge, way, &path, &below))
        return false;
    begin_path(who, CLIMB_OVER_LEDGE, below.object, below.facing, &path);
    who.climb->stale_stick = way;
    return true;
}

// Whether the walker is pushing at the rails of a ladder that goes down, and has been let onto it.
static bool pass_rails(climber who, vec3 way) {
    ledge_path path;
    ladder found;
    if (!who.body->grounded ||
        ladder_feel(who.space, probe_ahead(who, way, who.body->height - LEAST_STEP, LEAN_GAP),
                    &found) ||
        !ledge_find_ladder(who.space, who.body, way, &path, &found))
        return false;
    begin_path(who, CLIMB_OVER_LEDGE, found.object, found.facing, &path);
    who.climb->stale_stick = way;
    return true;
}

static void mount(climber who, vec3 way) {
    ladder found;
    ladder_probe at_chest = probe_ahead(who, way, CHEST_HEIGHT, STEEP_GAP);
    bool steep = is_on_rung(who) ? ladder_find_face_near(who.space, at_chest, &found)
                                 : ladder_find_face(who.space, at_chest, &found);
    if (!steep && who.climb->pushed < MOUNT_PUSH)
        return;
    who.climb->pushed = 0;
    ladder_probe near = probe_ahead(who, way, who.space->baked->walk.step, MOUNT_GAP);
    if (!pass_rails(who, way) && (steep || ladder_find_face(who.space, near, &found) ||
                                  ladder_find_pole(who.space, near, &found)))
        begin(who, CLIMB_BY_STICK, found.object, found.facing);
}

void climb_watch(climber who, vec3 from, bool was_grounded, vec3 asked) {
    if (!climbables_exist(who.space->baked))
        return;
    vec3 way = vec_unit(asked, (vec3){0, 0, 0});
    if (!is_zero(way) && was_grounded && catch_ladder(who, from, way))
        return;
    if (!is_zero(way) && ladder_is_near(who.space, who.body, MOUNT_GAP)) {
        bool in_vain =
            vec_dot(vec_sub(who.body->feet, from), way) < PIT_HEADWAY * vec_length(asked);
        who.climb->pushed = in_vain ? who.climb->pushed + vec_length(asked) : 0;
        mount(who, way);
    } else {
        who.climb->pushed = 0;
    }
}

void climb_resume(climber who) {
    enum { WAYS = 8 };
    for (int i = 0; i < WAYS && !who.body->grounded && !who.climb->mode; i++) {
        vec3 way = quat_rotate(quat_about((vec3){0, 1, 0}, 2 * VEC_PI * (float)i / WAYS),
                               (vec3){0, 0, -1});
        ladder found;
        if (ladder_find_face(who.space, probe_ahead(who, way, 0, HOLD_GAP), &found))
            begin(who, CLIMB_BY_STICK, found.object, found.facing);
    }
}
