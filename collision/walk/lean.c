#include "collision/walk/lean.h"

// Just short of where the view would fade.
#define STEPPING_LEAN (HEAD_MAX_LEAN - 2 * FADE_START)

// Short enough not to pass over anything that could be stood on.
#define LONGEST_MOVE 0.12F

// Longer than a stair's tread, and shorter than a seat.
#define NEXT_TREAD 0.45F

// A body that may not go straight tries these turns to each side, to get along the edge.
#define TURN_ASIDE 0.45F
enum { TURNS_ASIDE = 3 };

static float walk_toward(body *body, const body_space *space, vec3 lag, float budget) {
    vec3 before = body->feet;
    float gone = body_walk(body, space, vec_limit(lag, budget));
    if (vec_length(lag) <= budget || gone > 0.9F * budget || gone == 0)
        return gone;
    // Most of that went into the table that the head is over. The rest goes along its edge.
    vec3 made = vec_level(vec_sub(body->feet, before));
    vec3 edge = vec_unit(made, (vec3){0, 0, 0});
    float left = vec_dot(vec_sub(lag, made), edge);
    return gone + body_walk(body, space, vec_scale(edge, clamp_f(left, 0, budget - gone)));
}

// How much higher than `at` the ground is there, if it is within a step of it.
static bool rise_at(const body *like, const body_space *space, vec3 at, float *rise) {
    body feeler = *like;
    feeler.feet = at;
    object_slot object;
    bool found =
        body_feel_ground(&feeler, space, space->baked->walk.step + STEP_MARGIN, rise, &object);
    *rise = found ? *rise - at.y : 0;
    return found;
}

// The rise for each metre of the ground under the body's middle.
static float gradient(const body *body, const baked_scene *baked) {
    vec3 normal = body->bump.hits[BUMP_DOWN].hit.normal;
    return bump_touches(&body->bump, BUMP_DOWN) && normal.y >= baked->min_up
               ? vec_length(vec_level(normal)) / normal.y
               : 0;
}

static bool leaves_its_level(const body *from, const body *to, const body_space *space) {
    float rise = to->feet.y - from->feet.y;
    if (!to->grounded || rise == 0)
        return !to->grounded;
    vec3 made = vec_level(vec_sub(to->feet, from->feet));
    float smooth = LEAST_STEP + vec_length(made) *
                                    max_f(gradient(from, space->baked), gradient(to, space->baked));
    // A footprint that goes out over an edge sinks little by little.
    float below = bump_touches(&to->bump, BUMP_DOWN)
                      ? to->bump.hits[BUMP_DOWN].hit.point.y - from->feet.y
                      : -space->baked->walk.bump_height;
    float change = rise < 0 ? min_f(rise, below) : rise;
    if (abs_f(change) <= smooth)
        return false;

    // It is only a gap if the floor goes on, and a stair if there is another before it or after it.
    vec3 tread = vec_scale(vec_unit(made, made), NEXT_TREAD);
    vec3 ahead = vec_add(vec_add(from->feet, made), tread);
    float next;
    if (change < 0 && rise_at(from, space, ahead, &next) && next > rise && next < LEAST_STEP)
        return false;
    if (change < -space->baked->walk.step - STEP_MARGIN)
        return true;
    if (rise_at(from, space, vec_raise(ahead, 2 * change), &next) && next / change > -0.5F)
        return false;
    return !rise_at(from, space, vec_raise(vec_sub(from->feet, tread), -change), &next) ||
           next / change > 0.5F;
}

// Sets `edge` if it could not go straight.
static float keep_level(body *body, const body_space *space, vec3 lag, float budget, bool *edge) {
    body_space unseen = *space;
    unseen.observer = NULL;
    for (int tried = 0; tried <= 2 * TURNS_ASIDE; tried++) {
        vec3 way = lag;
        if (tried > 0) {
            int turns = tried % 2 ? (tried + 1) / 2 : -tried / 2;
            way = quat_rotate(quat_about((vec3){0, 1, 0}, (float)turns * TURN_ASIDE), lag);
            way = vec_scale(way, vec_dot(way, lag) / vec_length2(lag));
        }
        struct body moved = *body;
        float gone = walk_toward(&moved, &unseen, way, budget);
        if (leaves_its_level(body, &moved, &unseen)) {
            *edge = true;
        } else if (space->observer) {
            return walk_toward(body, space, way, budget);
        } else {
            *body = moved;
            return gone;
        }
    }
    return 0;
}

float lean_follow(body *body, const body_space *space, vec3 head, float budget) {
    vec3 lag = vec_level(vec_sub(head, body->feet));
    if (!body->grounded || vec_length2(lag) < 1e-10F)
        return walk_toward(body, space, lag, budget);
    float gone = 0;
    bool edge = false;
    for (float made = LONGEST_MOVE; made > LONGEST_MOVE / 2 && gone < budget; gone += made) {
        made = keep_level(body, space, lag, min_f(budget - gone, LONGEST_MOVE), &edge);
        lag = vec_level(vec_sub(head, body->feet));
    }
    float beyond = min_f(vec_length(lag) - STEPPING_LEAN, budget - gone);
    return edge && beyond > 0 ? gone + walk_toward(body, space, lag, beyond) : gone;
}
