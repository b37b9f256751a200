#include "scene/bake/floor.h"

#include <math.h>
#include <stdlib.h>

#include "scene/bake/floor_samples.h"
#include "scene/reach/flood.h"

#define MUCH_ALIKE 0.7F    // A floor or storey with this share of the best one's worth is a rival.
#define STOREY_BAND 0.25F  // Under the height of a bed.
#define OUTDOOR_PULL 0.002 // On the middle of a floor, against 1 for indoors.
#define ELBOW_ROOM 0.8F
#define VIEW_RANGE 24.0F

// Part of a large site has the main floor if that is worth as much as this many square metres
// indoors. Otherwise it is a heap of props, or a monument.
#define WORTHY_FLOOR 25.0F

// A spot is not shut in if this many square metres are reached from it, or this share of its
// storey.
#define FREE_AREA 40.0F
#define FREE_SHARE 0.4F
enum { MOST_TRIALS = 8, TRIAL_PLACES = 2000 };

// Some of a survey's spots: a floor, or one height of a floor.
typedef struct {
    double indoors, outdoors; // Areas, less what is unlikely.
    double weight, sum[3];    // For their middle.
    double area;
} tally;

typedef struct {
    const baked_scene *baked;
    spot *spots;
    size_t count;
    float spot_area;
    float ground; // The height of the ground outside, or else that of the world's origin.
} choice;

// How likely it is that users are meant to stand there.
static double likelihood(const spot *here) {
    if (here->roof)
        return 0.001;
    if (here->around == SHELTER_SOLID)
        return 0.003;
    return here->inverted ? 0.01 : 1;
}

static void tally_add(tally *total, const spot *here, float area) {
    bool outdoors = here->around == SHELTER_OUTDOORS;
    double likely = area * likelihood(here);
    *(outdoors ? &total->outdoors : &total->indoors) += likely;
    double weight = outdoors ? likely * OUTDOOR_PULL : likely;
    total->area += area;
    total->weight += weight;
    total->sum[0] += weight * here->feet.x;
    total->sum[1] += weight * here->feet.y;
    total->sum[2] += weight * here->feet.z;
}

static vec3 tally_middle(const tally *total) {
    return (vec3){(float)(total->sum[0] / total->weight), (float)(total->sum[1] / total->weight),
                  (float)(total->sum[2] / total->weight)};
}

// Open ground counts by its width, so that a house outweighs its garden and a shed does not.
static double tally_worth(const tally *total) {
    return total->indoors + fmin(total->outdoors, sqrt(total->outdoors));
}

// Of the best and its rivals, the one nearest to the ground.
static size_t tally_choose(const tally *totals, size_t count, float ground) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = tally_worth(&totals[i]) > tally_worth(&totals[best]) ? i : best;
    double least = MUCH_ALIKE * tally_worth(&totals[best]);
    for (size_t i = 0; i < count; i++)
        if (tally_worth(&totals[i]) >= least &&
            abs_f(tally_middle(&totals[i]).y - ground) + ATLAS_CROUCHING_HEIGHT <
                abs_f(tally_middle(&totals[best]).y - ground))
            best = i;
    return best;
}

static float ground_height(const choice *job) {
    tally outside = {0};
    for (const spot *here = job->spots; here < job->spots + job->count; here++)
        if (here->around == SHELTER_OUTDOORS && !here->roof && !here->inverted)
            tally_add(&outside, here, job->spot_area);
    return outside.area >= WORTHY_FLOOR ? tally_middle(&outside).y : (float)-job->baked->origin[1];
}

// Leaves only the main floor's spots in the choice, and sums them. Returns false when out of
// memory.
static bool keep_main_floor(choice *job, tally *floor) {
    tally *floors = calloc(job->count, sizeof *floors);
    if (!floors)
        return false;
    for (const spot *here = job->spots; here < job->spots + job->count; here++)
        tally_add(&floors[here->floor], here, job->spot_area);
    size_t best = tally_choose(floors, job->count, job->ground);
    *floor = floors[best];
    free(floors);
    size_t kept = 0;
    for (size_t i = 0; i < job->count; i++)
        if (job->spots[i].floor == best)
            job->spots[kept++] = job->spots[i];
    job->count = kept;
    return true;
}

// Stairs join storeys into one floor, whose own middle may be halfway up them.
static bool find_main_storey(const choice *job, tally *storey) {
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < job->count; i++)
        extent = region_with(extent, job->spots[i].feet);
    size_t count = 2 + (size_t)((extent.high.y - extent.low.y) / STOREY_BAND);
    tally *bands = calloc(count, sizeof *bands);
    if (!bands)
        return false;
    for (const spot *here = job->spots; here < job->spots + job->count; here++)
        tally_add(&bands[lroundf((here->feet.y - extent.low.y) / STOREY_BAND)], here,
                  job->spot_area);
    *storey = bands[tally_choose(bands, count, job->ground)];
    free(bands);
    return true;
}

static size_t best_spot(const choice *job, const tally *storey) {
    mesh_bvh statics = baked_statics(job->baked, LAYER_BODY);
    vec3 middle = tally_middle(storey);
    bool indoors = storey->indoors > storey->weight / 2;
    size_t best = 0;
    float least = INFINITY;
    for (size_t i = 0; i < job->count; i++) {
        const spot *here = &job->spots[i];
        // Height counts for more than distance, so that the top of a bed loses to the floor.
        vec3 apart = vec_sub(here->feet, middle);
        float cost = vec_length(vec_level(apart)) + 30 * abs_f(apart.y) +
                     (indoors && here->around != SHELTER_INDOORS ? 20.0F : 0);
        vec3 chest = vec_raise(here->feet, ELBOW_ROOM + job->baked->walk.step);
        if (cost < least && bvh_overlaps(&statics, (capsule){chest, chest, ELBOW_ROOM}))
            cost += 6;
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    return best;
}

// Walks from one spot, and takes all that it reaches out of the choice. Returns the area from which
// there is a way back, or a negative one when out of memory.
static float try_spot(choice *job, size_t index) {
    atlas chart = atlas_create(job->baked, job->baked->walk.radius, TRIAL_PLACES);
    flood_from(&chart, &(spawn_point){.feet = job->spots[index].feet}, 1);
    atlas_mark_spares(&chart);
    double area[ACCESS_KINDS];
    atlas_sum_areas(&chart, area);
    size_t kept = 0;
    for (size_t i = 0; i < job->count; i++) {
        uint32_t id = atlas_find(&chart, job->spots[i].feet);
        if (i != index && (!id || atlas_place(&chart, id)->access != ACCESS_UPRIGHT))
            job->spots[kept++] = job->spots[i];
    }
    job->count = kept;
    atlas_free(&chart);
    return chart.failed ? -1 : (float)area[ACCESS_UPRIGHT];
}

static floor_result choose_feet(choice *job, vec3 *feet, double *worth) {
    tally floor, storey;
    job->ground = ground_height(job);
    if (!keep_main_floor(job, &floor) || !find_main_storey(job, &storey))
        return FLOOR_NO_MEMORY;
    *worth = tally_worth(&floor);
    float enough = min_f(FREE_AREA, FREE_SHARE * (float)storey.area);
    float most = -1;
    for (int trial = 0; trial < MOST_TRIALS && job->count > 0 && most < enough; trial++) {
        size_t index = best_spot(job, &storey);
        vec3 tried = job->spots[index].feet;
        float area = try_spot(job, index);
        if (area < 0)
            return FLOOR_NO_MEMORY;
        if (area > most) {
            most = area;
            *feet = tried;
        }
    }
    return FLOOR_FOUND;
}

static floor_result search(const baked_scene *baked, region extent, vec3 *feet, double *worth) {
    survey site;
    floor_result result = survey_take(baked, extent, &site) ? FLOOR_NONE : FLOOR_NO_MEMORY;
    choice job = {baked, site.spots.items, site.spots.count, site.spot_area, 0};
    if (result == FLOOR_NONE && job.count > 0)
        result = choose_feet(&job, feet, worth);
    list_free(&site.spots);
    return result;
}

static float best_yaw(const baked_scene *baked, vec3 feet) {
    int best = 0;
    float longest = 0;
    for (int eighth = 0; eighth < 8; eighth++) {
        float view = shelter_view(baked, feet, shelter_heading(eighth), VIEW_RANGE);
        if (view > longest) {
            longest = view;
            best = eighth;
        }
    }
    return (float)best * VEC_PI / 4;
}

floor_result floor_find_spawn(const baked_scene *baked, region extent, spawn_point *spawn) {
    vec3 size = vec_sub(extent.high, extent.low);
    floor_result result = FLOOR_NONE;
    double worth = 0;
    // A survey of a whole campus would step over its rooms.
    if (max_f(size.x, size.z) > 2 * SURVEY_FINE_SPAN)
        result = search(baked, survey_busiest(baked, extent), &spawn->feet, &worth);
    if (result != FLOOR_NO_MEMORY && worth < WORTHY_FLOOR) {
        floor_result overall = search(baked, extent, &spawn->feet, &worth);
        result = overall == FLOOR_NONE ? result : overall;
    }
    if (result == FLOOR_FOUND)
        spawn->yaw = best_yaw(baked, spawn->feet);
    return result;
}
