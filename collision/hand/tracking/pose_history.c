#include "collision/hand/tracking/pose_history.h"

#include "collision/geometry/tolerance.h"

// One wrong frame spoils two moves, so five leave a majority.
enum { VOTERS = 5, FEWEST_MOVES = 3 };

// From one sample to the next.
typedef struct {
    pose_motion motion;
    float seconds;
    float off; // Seconds between its middle and the moment in question.
} move;

void pose_history_add(pose_history *history, pose palm, float dt) {
    history->unsampled += dt;
    if (history->count > 0 && history->unsampled < THROW_SAMPLE_SECONDS)
        return;
    history->newest = (history->newest + 1) % HISTORY_SAMPLES;
    history->samples[history->newest] = (pose_sample){palm, history->unsampled};
    history->count += history->count < HISTORY_SAMPLES;
    history->unsampled = 0;
}

vec3 rotation_vector(quat from, quat to) {
    quat turn = quat_mul(to, quat_inverse(from));
    vec3 axis = vec_scale((vec3){turn.x, turn.y, turn.z}, turn.w < 0 ? -1 : 1);
    // From one frame to the next, the arcsine's series is exact to a float's last bit or two.
    float sine2 = vec_length2(axis);
    if (sine2 < 0.01F)
        return vec_scale(axis, 2 + sine2 * (1.0F / 3 + sine2 * 0.15F));
    return vec_scale(vec_unit(axis, axis), 2 * angle_of(vec_length(axis), abs_f(turn.w)));
}

// Lists the moves, nearest to the moment first.
static int list_moves(const pose_history *history, float ago, move moves[HISTORY_SAMPLES]) {
    float age = history->unsampled;
    int count = 0;
    for (; count + 1 < history->count; count++) {
        int index = history->newest - count + HISTORY_SAMPLES;
        const pose_sample *to = &history->samples[index % HISTORY_SAMPLES];
        pose from = history->samples[(index - 1) % HISTORY_SAMPLES].palm;
        move made = {{vec_scale(vec_sub(to->palm.position, from.position), 1 / to->seconds),
                      vec_scale(rotation_vector(from.rotation, to->palm.rotation), 1 / to->seconds),
                      quat_blend(from.rotation, to->palm.rotation, 0.5F)},
                     to->seconds,
                     abs_f(age + to->seconds / 2 - ago)};
        age += to->seconds;
        int at = count;
        for (; at > 0 && moves[at - 1].off > made.off; at--)
            moves[at] = moves[at - 1];
        moves[at] = made;
    }
    return count;
}

static bool agree(const pose_motion *a, const pose_motion *b) {
    float slower = min_f(vec_length(a->velocity), vec_length(b->velocity));
    return vec_distance(a->velocity, b->velocity) <
               THROW_AGREEMENT + THROW_AGREEMENT_SHARE * slower &&
           vec_distance(a->spin, b->spin) < THROW_MAX_SPIN;
}

// The nearest move that a majority agrees with, or else the one that has most on its side.
static const move *find_trusted(const move *moves, int count) {
    const move *best = moves;
    int most = 0;
    count = count < VOTERS ? count : VOTERS;
    for (int i = 0; i < count && 2 * most <= VOTERS; i++) {
        int votes = 0;
        for (int other = 0; other < count; other++)
            votes += agree(&moves[i].motion, &moves[other].motion);
        if (votes > most) {
            best = &moves[i];
            most = votes;
        }
    }
    return best;
}

bool pose_history_motion(const pose_history *history, float ago, pose_motion *motion) {
    move moves[HISTORY_SAMPLES];
    int count = list_moves(history, ago, moves);
    if (count < FEWEST_MOVES)
        return false;
    const move *trusted = find_trusted(moves, count);
    *motion = (pose_motion){.rotation = trusted->motion.rotation};
    float seconds = 0;
    for (const move *made = moves; made < moves + count && seconds < THROW_WINDOW; made++) {
        if (!agree(&made->motion, &trusted->motion))
            continue;
        float weight = min_f(made->seconds, THROW_WINDOW - seconds);
        seconds += weight;
        motion->velocity = vec_lerp(motion->velocity, made->motion.velocity, weight / seconds);
        motion->spin = vec_lerp(motion->spin, made->motion.spin, weight / seconds);
    }
    return true;
}
