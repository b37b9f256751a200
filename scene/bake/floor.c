#include "scene/bake/floor.h"

#include <math.h>
#include <stdlib.h>

#include "scene/bake/floor_samples.h"
#include "scene/reach/faces.h"
#include "scene/reach/flood.h"

#define MUCH_ALIKE 0.7F    // A floor or storey with this share of the best one's worth is a rival.
#define STOREY_BAND 0.25F  // Under the height of a bed.
#define OUTDOOR_PULL 0.002 // On the middle of a floor, against 1 for indoors.
#define ELBOW_ROOM 0.8F
#define GENTLE_UP 0.94F // The cosine of 20 degrees.

// Part of a large site has the main floor if that is worth as much as this many square metres
// indoors. Otherwise it is a heap of props, or a monument.
#define WORTHY_FLOOR 25.0F

// A sample is not shut in if this many square metres are reached from it, or this share of its
// storey.
#define FREE_AREA 40.0F
#define FREE_SHARE 0.4F
enum { MOST_TRIALS = 8, TRIAL_NODES = 2000 };

// Some of the samples: a floor, or one height of a floor.
typedef struct {
    double indoors, outdoors; // Areas, less what is unlikely.
    double weight, sum[3];    // For their middle.
    double area;
} floor_score;

typedef struct {
    const baked_scene *baked;
    floor_sample *samples;
    size_t count;
    float sample_area;
    float ground; // The height of the ground outside, or else that of the world's origin.
} spawn_search;

// How likely it is that users are meant to stand there.
static double likelihood(const floor_sample *sample) {
    double likely = sample->footing;
    if (sample->roof)
        return likely * 0.001;
    if (sample->around == INSIDE_SOLID)
        return likely * 0.003;
    return sample->inverted ? likely * 0.01 : likely;
}

static void score_add(floor_score *total, const floor_sample *sample, float area) {
    bool outdoors = sample->around == OUTDOORS;
    double likely = area * likelihood(sample);
    *(outdoors ? &total->outdoors : &total->indoors) += likely;
    double weight = outdoors ? likely * OUTDOOR_PULL : likely;
    total->area += area;
    total->weight += weight;
    total->sum[0] += weight * sample->feet.x;
    total->sum[1] += weight * sample->feet.y;
    total->sum[2] += weight * sample->feet.z;
}

static vec3 score_middle(const floor_score *total) {
    return (vec3){(float)(total->sum[0] / total->weight), (float)(total->sum[1] / total->weight),
                  (float)(total->sum[2] / total->weight)};
}

// Open ground counts by its width, so that a house outweighs its garden and a shed does not.
static double score_worth(const floor_score *total) {
    return total->indoors + fmin(total->outdoors, sqrt(total->outdoors));
}

// Of the best and its rivals, the one nearest to the ground.
static size_t score_choose(const floor_score *totals, size_t count, float ground) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = score_worth(&totals[i]) > score_worth(&totals[best]) ? i : best;
    double least = MUCH_ALIKE * score_worth(&totals[best]);
    for (size_t i = 0; i < count; i++)
        if (score_worth(&totals[i]) >= least &&
            abs_f(score_middle(&totals[i]).y - ground) + NAV_CROUCHING_HEIGHT <
                abs_f(score_middle(&totals[best]).y - ground))
            best = i;
    return best;
}

static float ground_height(const spawn_search *search) {
    floor_score outside = {0};
    for (const floor_sample *sample = search->samples; sample < search->samples + search->count;
         sample++)
        if (sample->around == OUTDOORS && !sample->roof && !sample->inverted)
            score_add(&outside, sample, search->sample_area);
    return outside.area >= WORTHY_FLOOR ? score_middle(&outside).y
                                        : (float)-search->baked->origin[1];
}

// Leaves only the main floor's samples in the search, and sums them. Returns false when out of
// memory.
static bool keep_main_floor(spawn_search *search, floor_score *floor) {
    floor_score *floors = calloc(search->count, sizeof *floors);
    if (!floors)
        return false;
    for (const floor_sample *sample = search->samples; sample < search->samples + search->count;
         sample++)
        score_add(&floors[sample->floor], sample, search->sample_area);
    size_t best = score_choose(floors, search->count, search->ground);
    *floor = floors[best];
    free(floors);
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++)
        if (search->samples[i].floor == best)
            search->samples[kept++] = search->samples[i];
    search->count = kept;
    return true;
}

// Stairs join storeys into one floor, whose own middle may be halfway up them.
static bool find_main_storey(const spawn_search *search, floor_score *storey) {
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < search->count; i++)
        extent = region_with(extent, search->samples[i].feet);
    size_t count = 2 + (size_t)((extent.high.y - extent.low.y) / STOREY_BAND);
    floor_score *bands = calloc(count, sizeof *bands);
    if (!bands)
        return false;
    for (const floor_sample *sample = search->samples; sample < search->samples + search->count;
         sample++)
        score_add(&bands[lroundf((sample->feet.y - extent.low.y) / STOREY_BAND)], sample,
                  search->sample_area);
    *storey = bands[score_choose(bands, count, search->ground)];
    free(bands);
    return true;
}

static size_t best_sample(const spawn_search *search, const floor_score *storey) {
    mesh_bvh statics = baked_statics(search->baked, FILTER_BODY);
    vec3 middle = score_middle(storey);
    bool indoors = storey->indoors > storey->weight / 2;
    size_t best = 0;
    float least = INFINITY;
    for (size_t i = 0; i < search->count; i++) {
        const floor_sample *sample = &search->samples[i];
        // Height counts for more than distance, so that the top of a bed loses to the floor.
        vec3 apart = vec_sub(sample->feet, middle);
        float cost = vec_length(vec_level(apart)) + 30 * abs_f(apart.y) +
                     (indoors && sample->around != INDOORS ? 20.0F : 0) +
                     40 * (1 - sample->footing);
        vec3 chest = vec_raise(sample->feet, ELBOW_ROOM + search->baked->walk.step);
        if (cost < least && bvh_overlaps(&statics, (capsule){chest, chest, ELBOW_ROOM}))
            cost += 6;
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    return best;
}

// Walks from one sample, and takes all that it reaches out of the search. Returns the area from
// which there is a way back, or a negative one when out of memory.
static float try_sample(spawn_search *search, size_t index) {
    nav_grid nav = nav_grid_create(search->baked, search->baked->walk.radius, TRIAL_NODES);
    flood_from(&nav, &(spawn_point){.feet = search->samples[index].feet}, 1);
    double area[ACCESS_KINDS];
    nav_grid_sum_areas(&nav, area);
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        uint32_t id = nav_grid_find(&nav, search->samples[i].feet);
        if (i != index && (!id || nav_grid_node(&nav, id)->access != ACCESS_UPRIGHT))
            search->samples[kept++] = search->samples[i];
    }
    search->count = kept;
    nav_grid_free(&nav);
    return nav.failed ? -1 : (float)area[ACCESS_UPRIGHT];
}

static bool choose_feet(spawn_search *search, main_floor *found, double *worth) {
    floor_score floor, storey;
    search->ground = ground_height(search);
    if (!keep_main_floor(search, &floor) || !find_main_storey(search, &storey))
        return false;
    *worth = score_worth(&floor);
    found->area = (float)floor.area;
    found->indoors = storey.indoors > storey.outdoors;
    float enough = min_f(FREE_AREA, FREE_SHARE * (float)storey.area);
    float most = -1;
    for (int trial = 0; trial < MOST_TRIALS && search->count > 0 && most < enough; trial++) {
        size_t index = best_sample(search, &storey);
        vec3 tried = search->samples[index].feet;
        float area = try_sample(search, index);
        if (area < 0)
            return false;
        if (area > most) {
            most = area;
            found->feet = tried;
        }
    }
    return true;
}

// Either is a fair floor where there is no other, as on a hillside or in a house of glass.
float floor_footing(const baked_scene *baked, const floor_hints *hints, vec3 feet) {
    const float NEAR = 0.01F;
    mesh_hit hit;
    bool steep = faces_ray(baked, vec_raise(feet, NEAR), (vec3){0, -1, 0}, 2 * NEAR, &hit) &&
                 hit.normal.y < GENTLE_UP;
    bool clear = hints->see_through.top_count &&
                 bvh_overlaps(&hints->see_through, (capsule){feet, feet, NEAR / 10});
    return (steep ? 0.02F : 1) * (clear ? 0.02F : 1);
}

static bool is_under_the_sky(const baked_scene *baked, const floor_hints *hints, vec3 feet) {
    mesh_hit hit;
    return faces_ray(baked, vec_raise(feet, NAV_CROUCHING_HEIGHT), (vec3){0, 1, 0}, 1e5F, &hit) &&
           hit.point.y > hints->inner.high.y + 0.1F;
}

static bool search_region(const baked_scene *baked, region extent, const floor_hints *hints,
                          main_floor *floor, double *worth) {
    floor_samples taken;
    bool done = floor_samples_take(baked, extent, &taken);
    spawn_search search = {baked, taken.samples.items, taken.samples.count, taken.sample_area, 0};
    for (size_t i = 0; hints && i < search.count; i++) {
        floor_sample *sample = &search.samples[i];
        sample->footing = floor_footing(baked, hints, sample->feet);
        if (sample->around != OUTDOORS && is_under_the_sky(baked, hints, sample->feet))
            floor_samples_open(sample);
        // In a cutaway of one small room, the top of a bench may be all that is under its roof.
        if (sample->around == OUTDOORS && !sample->roof &&
            (float)search.count * search.sample_area < FLOOR_SMALL)
            sample->around = INDOORS;
    }
    done = done && (search.count == 0 || choose_feet(&search, floor, worth));
    list_free(&taken.samples);
    return done;
}

bool floor_find(const baked_scene *baked, region extent, const floor_hints *hints,
                main_floor *floor) {
    vec3 size = vec_sub(extent.high, extent.low);
    double worth = 0;
    *floor = (main_floor){0};
    // Samples of a whole campus would step over its rooms.
    return (max_f(size.x, size.z) <= 2 * FLOOR_SAMPLES_FINE_SPAN ||
            search_region(baked, floor_samples_busiest(baked, extent), hints, floor, &worth)) &&
           (worth >= WORTHY_FLOOR || search_region(baked, extent, hints, floor, &worth));
}
