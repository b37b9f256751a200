#include "tests/grasps/grasps.h"

#include <string.h>

#include "tests/audit/must.h"
#include "tests/grasps/closure.h"
#include "tests/grasps/trial.h"

#define RELEASE_SECONDS 0.1F

enum { SQUEEZES = 3, QUIET_EVERY = 8 };

const int GRASPS_RATES[GRASPS_RATE_COUNT] = {30, 60, 72, 90, 120};

static void add_score(score *sum, const score *one) {
    sum->reaches += one->reaches;
    sum->closed += one->closed;
    sum->held += one->held;
    sum->strays += one->strays;
    sum->wrapped += one->wrapped;
    sum->dropped += one->dropped;
    sum->late += one->late;
    sum->passes += one->passes;
    sum->touched += one->touched;
    sum->snatched += one->snatched;
    sum->squeezes += one->squeezes;
    sum->squeezes_held += one->squeezes_held;
    sum->squeezes_wrapped += one->squeezes_wrapped;
    sum->squeezes_dropped += one->squeezes_dropped;
    sum->slowest = max_f(sum->slowest, one->slowest);
    sum->jump = max_f(sum->jump, one->jump);
    sum->depth = max_f(sum->depth, one->depth);
    sum->stretch = max_f(sum->stretch, one->stretch);
}

static void add_to_row(scores *found, const char *kind, const char *name, const score *one) {
    score_row added = {.sum = {0}};
    snprintf(added.name, sizeof added.name, "%s %.48s", kind, name);
    int at = 0;
    while (at < found->row_count && strcmp(found->rows[at].name, added.name) < 0)
        at++;
    if (at == found->row_count || strcmp(found->rows[at].name, added.name) != 0) {
        if (found->row_count == GRASPS_MAX_ROWS)
            return;
        memmove(found->rows + at + 1, found->rows + at,
                (size_t)(found->row_count++ - at) * sizeof added);
        found->rows[at] = added;
    }
    add_score(&found->rows[at].sum, one);
}

static score score_reach(const test_object *object, const script *script, const outcome *played) {
    uint32_t fingers = closure_fingers(object, script);
    score one = {.reaches = 1, .closed = fingers != 0, .strays = !fingers && played->held};
    if (!fingers || !played->held)
        return one;
    one.held = 1;
    one.wrapped = played->digits >= 2;
    one.dropped = played->dropped;
    one.slowest = played->released - closure_opened_at(script, fingers);
    one.late = one.slowest > RELEASE_SECONDS;
    return one;
}

static score score_trial(const test_object *object, const script *script, jitter noise, float dt) {
    outcome played = trial_play(object, script, noise, dt);
    score one = {.squeezes = 1,
                 .squeezes_held = played.held,
                 .squeezes_wrapped = played.held && played.digits >= 2,
                 .squeezes_dropped = played.dropped};
    if (script->passes)
        one = (score){.passes = 1, .touched = played.touched, .snatched = played.grabbed};
    else if (script->gesture)
        one = score_reach(object, script, &played);
    one.jump = played.jump;
    one.depth = played.depth;
    // Noise changes a tracked bone's length by far more than 2%, so some are played again without.
    if (script->gesture && random_bits(&noise.random) % QUIET_EVERY == 0) {
        played = trial_play(object, script, (jitter){.deviation = 0}, dt);
        one.stretch = played.stretch;
        one.depth = max_f(one.depth, played.depth);
    }
    return one;
}

// An `gesture` of NULL is a controller.
static void run_trial(const test_object *object, const gesture *gesture, bool passes,
                      random_source random, scores *found) {
    random.state = random_bits(&random) * 0x9E3779B97F4A7C15ULL + random.state;
    script script = !gesture ? script_squeeze(object, &random)
                    : passes ? script_pass(object, gesture, &random)
                             : script_reach(object, gesture, &random);
    int rate = GRASPS_RATES[random_bits(&random) % GRASPS_RATE_COUNT];
    float memory = random_bits(&random) & 1 ? JITTER_WANDER : 0;
    jitter noise = {.random = random, .deviation = JITTER_DEVIATION, .memory = memory};
    score one = score_trial(object, &script, noise, 1 / (float)rate);

    char label[32];
    add_score(&found->total, &one);
    add_to_row(found, "object", object->name, &one);
    add_to_row(found, "noise", memory > 0 ? "wandering" : "white", &one);
    snprintf(label, sizeof label, "%3d Hz", rate);
    add_to_row(found, "rate", label, &one);
    if (!gesture)
        return;
    int size = 140 + 20 * (int)((script.length - 0.14F) / 0.02F);
    snprintf(label, sizeof label, "%d to %d mm", size, size + 20);
    add_to_row(found, "hand", label, &one);
    add_to_row(found, "hand", script.side == HAND_LEFT ? "left" : "right", &one);
    add_to_row(found, "recording", gesture->source->file, &one);
}

bool grasps_run(const char *data, unsigned rounds, unsigned seed, scores *found, failure *error) {
    *found = (scores){.row_count = 0};
    gesture gestures[GESTURES] = {{0}};
    list test_objects;
    bool loaded = test_objects_load(&test_objects, data, error);
    for (int i = 0; loaded && i < GESTURES; i++)
        loaded = gesture_load(&gestures[i], i, data, error);
    uint64_t number = (uint64_t)seed << 32;
    for (size_t turn = 0; loaded && turn < rounds * test_objects.count; turn++)
        for (int i = 0; i < GESTURES + SQUEEZES; i++)
            run_trial((const test_object *)test_objects.items + turn % test_objects.count,
                      i < GESTURES ? &gestures[i] : NULL, i >= GESTURES_CLOSING,
                      (random_source){number++}, found);
    for (int i = 0; i < GESTURES; i++)
        gesture_free(&gestures[i]);
    test_objects_free(&test_objects);
    return loaded;
}

const char *grasps_miss(const score *total) {
    if (100 * total->held < 95 * total->closed)
        return "under 95% of the reaches that close around the object hold it";
    if (100 * total->snatched >= total->passes)
        return "1% or more of the open-hand passes take the object";
    if (1000 * total->dropped >= total->held)
        return "0.1% or more of the carries drop the object";
    if (total->late > 0)
        return "a release came over 100 ms after the hand opened";
    if (total->depth > 0.001F)
        return "a link sank over 1 mm in";
    if (total->stretch > 0.02F)
        return "a bone changed its length by over 2%";
    if (100 * total->squeezes_held < 95 * total->squeezes || total->squeezes_dropped > 0)
        return "controllers miss or drop the object";
    return NULL;
}
