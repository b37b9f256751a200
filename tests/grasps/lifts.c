#include "tests/grasps/lifts.h"

#include "tests/audit/must.h"
#include "tests/grasps/grasps.h"
#include "tests/grasps/lift.h"

#define RELEASE_SECONDS 0.15F
#define DEGREES (180 / VEC_PI)

typedef struct {
    lifts_score sum;
    list distances, angles, offsets, releases;
} audit_result;

static void append(list *values, float value) {
    *(float *)must(list_add(values, 1)) = value;
}

static float take_median(list *values) {
    float median = values->count ? lift_median(values->items, values->count) : 0;
    list_free(values);
    return median;
}

static void add_outcome(audit_result *all, const lift_outcome *played) {
    lifts_score *sum = &all->sum;
    sum->played++;
    sum->taken += played->taken;
    sum->kept += played->kept;
    sum->depth = max_f(sum->depth, played->depth);
    if (played->taken) {
        append(&all->distances, played->distance);
        append(&all->angles, played->angle);
        append(&all->offsets, played->offset);
    }
    for (int i = 0; i < played->release_count; i++) {
        append(&all->releases, played->releases[i]);
        sum->releases++;
        sum->late += played->releases[i] > RELEASE_SECONDS;
        sum->slowest = max_f(sum->slowest, played->releases[i]);
    }
}

static lift_style draw_style(lifts_style kind, unsigned round, random_source *random) {
    lift_style style = {.rate = GRASPS_RATES[round % GRASPS_RATE_COUNT]};
    if (kind == LIFTS_NOISY || kind == LIFTS_BOTH) {
        style.noise.random.state = random_bits(random);
        style.noise.deviation = JITTER_DEVIATION;
        style.noise.memory = random_bits(random) & 1 ? JITTER_WANDER : 0;
    }
    if (kind == LIFTS_CLOSED || kind == LIFTS_BOTH) {
        style.further = random_between(random, 0.01F, 0.03F);
        style.always = random_bits(random) & 1;
    }
    return style;
}

static lifts_score run_style(const list *captures, lifts_style kind, unsigned rounds,
                             random_source *random) {
    audit_result all = {{0}, LIST_OF(float), LIST_OF(float), LIST_OF(float), LIST_OF(float)};
    for (size_t i = 0; i < captures->count; i++) {
        const capture *recorded = (const capture *)captures->items + i;
        for (size_t turn = 0; turn < rounds * recorded->lifts.count; turn++) {
            const captured_lift *lift =
                (const captured_lift *)recorded->lifts.items + turn / rounds;
            lift_style style = draw_style(kind, all.sum.played, random);
            lift_outcome played = lift_play(recorded, lift, style);
            add_outcome(&all, &played);
        }
    }
    all.sum.distance = take_median(&all.distances);
    all.sum.angle = take_median(&all.angles);
    all.sum.offset = take_median(&all.offsets);
    all.sum.release = take_median(&all.releases);
    return all.sum;
}

bool lifts_run(const char *data, unsigned rounds, unsigned seed, lifts_score found[LIFTS_STYLES],
               failure *error) {
    list captures;
    random_source random = {seed};
    bool loaded = captures_load(&captures, data, error);
    for (lifts_style kind = 0; loaded && kind < LIFTS_STYLES; kind++)
        found[kind] = run_style(&captures, kind,
                                kind == LIFTS_AS_RECORDED ? GRASPS_RATE_COUNT : rounds, &random);
    captures_free(&captures);
    return loaded;
}

const char *lifts_miss(const lifts_score found[LIFTS_STYLES]) {
    for (const lifts_score *sum = found; sum < found + LIFTS_STYLES; sum++) {
        if (10 * sum->kept < 9 * sum->played)
            return "under 90% of the recorded lifts are taken and held";
        if (sum->depth > 0.001F)
            return "a link sank over 1 mm into a lifted object";
    }
    const lifts_score *plain = &found[LIFTS_AS_RECORDED];
    if (plain->distance > 0.015F || plain->angle * DEGREES > 15)
        return "a lifted object is over 15 mm or 15 degrees from the real one";
    return plain->late > 0 ? "a release came over 150 ms after the real hand had left" : NULL;
}

void lifts_print(FILE *out, const lifts_score found[LIFTS_STYLES]) {
    static const char *const NAMES[LIFTS_STYLES] = {"as recorded", "with noise", "closed further",
                                                    "with both"};
    fprintf(out,
            "%-21s played taken%% held%%    mm degrees wrist mm in mm releases late"
            " median ms most ms\n",
            "");
    for (lifts_style kind = 0; kind < LIFTS_STYLES; kind++) {
        const lifts_score *sum = &found[kind];
        fprintf(out, "lifts %-15s %6u %6.1f %5.1f %5.1f %7.1f %8.1f %5.2f %8u %4u %9.0f %7.0f\n",
                NAMES[kind], sum->played, grasps_percent(sum->taken, sum->played),
                grasps_percent(sum->kept, sum->played), 1000 * sum->distance, DEGREES * sum->angle,
                1000 * sum->offset, 1000 * sum->depth, sum->releases, sum->late,
                1000 * sum->release, 1000 * sum->slowest);
    }
}
