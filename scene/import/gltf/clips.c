#include "scene/import/gltf/clips.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/gltf/node_transform.h"

// Many channels may name one accessor, so a small file could otherwise take hours.
enum { MAX_KEYS_READ = 100000000 };

// Exporters bake a channel for every node, with this much noise on one that stands still.
#define STILL 1e-5
#define STILL_SHARE (4 * FLT_EPSILON)

#define LEAST_SECONDS 0.001

typedef enum { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS, PATH_OTHER } channel_path;

struct clip_channel {
    uint32_t clip;
    uint32_t earlier; // The same node's channel before this one, from 1.
    channel_path path;
    curve_kind kind;
    const accessor *times, *values;
    bool changes;
};

// ---- Opening

static channel_path read_path(json_field target) {
    static const char *const names[] = {"translation", "rotation", "scale", "weights"};
    const char *name = field_text(field_get(target, "path"), "");
    channel_path path = PATH_TRANSLATION;
    while (path < PATH_OTHER && strcmp(name, names[path]) != 0)
        path++;
    return path;
}

static bool spend(clips *clips, json_field at, size_t keys) {
    if (keys > clips->keys_to_read)
        return field_fail(at, "the file has more than the limit of %d keys", MAX_KEYS_READ);
    clips->keys_to_read -= keys;
    return true;
}

// Returns the last time.
static double check_times(json_field at, const accessor *times) {
    double last = -DBL_MAX;
    for (size_t i = 0; i < times->count && field_ok(at); i++) {
        double time;
        accessor_read(times, i, &time);
        if (!(time >= last && time <= MOTION_MAX_SECONDS))
            field_fail(at, "its times must rise, to at most %g s, and time %zu is %g",
                       MOTION_MAX_SECONDS, i, time);
        last = time;
    }
    return last;
}

static bool is_still(const double value[4], const double first[4], double way) {
    for (int i = 0; i < 4; i++)
        if (fabs(way * value[i] - first[i]) > STILL + STILL_SHARE * fabs(first[i]))
            return false;
    return true;
}

static void check_values(json_field at, clip_channel *channel) {
    bool cubic = channel->kind == CURVE_CUBIC;
    double first[4] = {0}, value[4] = {0};
    accessor_read(channel->values, cubic, first);
    for (size_t i = 0; i < channel->values->count && field_ok(at); i++) {
        accessor_read(channel->values, i, value);
        if (!isfinite(value[0] + value[1] + value[2] + value[3]))
            field_fail(at, "value %zu is not finite", i);
        if (cubic && i % 3 != 1)
            channel->changes |= !is_still(value, (double[4]){0}, 1);
        else
            channel->changes |= !is_still(value, first, 1) &&
                                !(channel->path == PATH_ROTATION && is_still(value, first, -1));
    }
}

static void open_values(clips *clips, json_field sampler, clip_channel *channel) {
    json_field output = field_require(sampler, "output");
    channel->kind = field_choice(field_get(sampler, "interpolation"),
                                 WORDS("LINEAR", "STEP", "CUBICSPLINE"), CURVE_LINEAR);
    channel->values = accessor_open(&clips->arrays, output, channel->path == PATH_ROTATION ? 4 : 3);
    if (!channel->values)
        return;
    size_t needed = channel->times->count * (channel->kind == CURVE_CUBIC ? 3 : 1);
    if (channel->values->count != needed)
        field_fail(output, "it has %zu values, and its times need %zu", channel->values->count,
                   needed);
    else if (spend(clips, output, needed))
        check_values(output, channel);
    channel->changes &= channel->times->count > 1;
}

// Returns the time at which it ends.
static double open_channel(clips *clips, json_field clip, json_field entry) {
    json_field target = field_require(entry, "target"), samplers = field_require(clip, "samplers");
    json_field reference = field_require(entry, "sampler");
    size_t index = field_whole(reference, 0, 0, UINT32_MAX);
    size_t node = field_index(field_get(target, "node"), "nodes");
    if (index >= field_count(samplers))
        field_fail(reference, "there is no sampler %zu", index);
    json_field sampler = field_at(samplers, index), input = field_require(sampler, "input");
    clip_channel channel = {.clip = (uint32_t)clip.index,
                            .path = read_path(target),
                            .times = accessor_open(&clips->arrays, input, 1)};
    if (!channel.times || channel.times->count == 0 || !spend(clips, input, channel.times->count))
        return 0;
    double end = check_times(input, channel.times);
    if (node == SIZE_MAX || channel.path == PATH_OTHER || !field_ok(entry))
        return end;
    if (channel.path == PATH_WEIGHTS)
        channel.changes = true;
    else
        open_values(clips, sampler, &channel);
    channel.earlier = clips->last_of[node];
    if (!list_push(&clips->channels, &channel))
        field_fail(entry, OUT_OF_MEMORY);
    clips->last_of[node] = (uint32_t)clips->channels.count;
    return end;
}

static void open_clip(clips *clips, json_field clip) {
    json_field channels = field_get(clip, "channels");
    const char *name = json_string_value(json_object_get(clip.value, "name"));
    double duration = 0;
    for (size_t i = 0; i < field_count(channels) && field_ok(clip); i++)
        duration = fmax(duration, open_channel(clips, clip, field_at(channels, i)));
    if (!list_push(&clips->durations, &duration) ||
        !list_add_string(&clips->names, "%s", name ? name : ""))
        field_fail(clip, OUT_OF_MEMORY);
}

static void mark_joints(clips *clips, json_field skin) {
    json_field joints = field_get(skin, "joints");
    for (size_t i = 0; i < field_count(joints); i++) {
        size_t node = field_index(field_at(joints, i), "nodes");
        if (field_ok(skin) && node != SIZE_MAX)
            clips->in_skin[node] = true;
    }
}

// An armature with only rigid parts on its bones has a skin that no mesh uses, and does play.
static void mark_skins(clips *clips, json_field root) {
    json_field nodes = field_get(root, "nodes"), skins = field_get(root, "skins");
    size_t count = field_count(skins);
    bool *marked = calloc(count + 1, sizeof *marked);
    if (!marked) {
        field_fail(root, OUT_OF_MEMORY);
        return;
    }
    for (size_t i = 0; count > 0 && i < field_count(nodes) && field_ok(root); i++) {
        document_release(root.file);
        size_t skin = field_index(field_get(field_at(nodes, i), "skin"), "skins");
        if (skin >= count)
            continue;
        clips->in_skin[i] = true;
        if (!marked[skin])
            mark_joints(clips, field_at(skins, skin));
        marked[skin] = true;
    }
    free(marked);
}

static void open_all(clips *clips, json_field root) {
    json_field all = field_get(root, "animations");
    if (field_count(all) == 0)
        return;
    size_t node_count = field_count(field_get(root, "nodes"));
    clips->last_of = calloc(node_count + 1, sizeof *clips->last_of);
    clips->in_skin = calloc(node_count + 1, sizeof *clips->in_skin);
    if (!clips->last_of || !clips->in_skin) {
        field_fail(root, OUT_OF_MEMORY);
        return;
    }
    mark_skins(clips, root);
    for (size_t i = 0; i < field_count(all) && field_ok(root); i++) {
        document_release(root.file);
        open_clip(clips, field_at(all, i));
    }
}

void clips_open(clips *all, json_field root, buffers *buffers) {
    *all = (clips){.arrays.data = buffers,
                   .channels = LIST_OF(clip_channel),
                   .durations = LIST_OF(double),
                   .keys_to_read = MAX_KEYS_READ,
                   .keys_to_keep = MOTION_MAX_KEYFRAMES * (size_t)2};
    if (!field_ok(root))
        return;
    open_all(all, root);
    if (field_ok(root))
        return;
    clips_close(all);
    failure_set(&all->flaw, "%s", document_forgive(root.file));
}

void clips_close(clips *all) {
    free(all->arrays.opened);
    list_free(&all->channels);
    list_free(&all->durations);
    list_free_strings(&all->names);
    free(all->last_of);
    free(all->in_skin);
    *all = (clips){0};
}

// ---- Using

uint32_t clips_find(const clips *clips, const char *name) {
    for (uint32_t i = 0; i < clips->names.count; i++)
        if (strcmp(list_string(&clips->names, i), name) == 0)
            return i;
    return CLIPS_ANY;
}

static const clip_channel *channel_at(const clips *clips, uint32_t number) {
    return number ? (const clip_channel *)clips->channels.items + number - 1 : NULL;
}

clip_choice clips_choose(const clips *clips, size_t node, uint32_t clip) {
    const clip_channel *last = channel_at(clips, clips->last_of ? clips->last_of[node] : 0);
    const double *durations = clips->durations.items;
    clip_choice choice = {0};
    uint32_t chosen = CLIPS_ANY;
    for (const clip_channel *at = last; at; at = channel_at(clips, at->earlier)) {
        if (!at->changes || (clip != CLIPS_ANY && at->clip != clip) ||
            durations[at->clip] < LEAST_SECONDS)
            continue;
        if (at->path >= PATH_SCALE) {
            choice.unplayed |= at->path == PATH_SCALE ? UNPLAYED_SCALE : UNPLAYED_MORPH;
            continue;
        }
        if (chosen != CLIPS_ANY && chosen != at->clip)
            choice.unplayed |= UNPLAYED_CLIPS;
        chosen = at->clip;
    }
    if (chosen == CLIPS_ANY)
        return choice;
    if (clips->in_skin[node])
        return (clip_choice){.unplayed = UNPLAYED_SKIN};
    choice.duration = durations[chosen];
    for (const clip_channel *at = last; at; at = channel_at(clips, at->earlier))
        if (at->clip == chosen && at->path <= PATH_ROTATION)
            *(at->path == PATH_ROTATION ? &choice.turns : &choice.moves) = at;
    return choice;
}

static size_t count_keys(const clip_channel *channel) {
    return !channel ? 0 : channel->changes ? channel->times->count : 1;
}

// One that never changes still counts, since it need not be where the node is at rest.
static bool read_curve(const clip_channel *channel, motion_curve *curve) {
    if (!channel)
        return true;
    bool cubic = channel->kind == CURVE_CUBIC;
    size_t count = count_keys(channel), value_count = cubic ? 3 * count : count;
    *curve = (motion_curve){channel->kind, count, calloc(count, sizeof *curve->times),
                            calloc(value_count, sizeof *curve->values)};
    if (!curve->times || !curve->values)
        return false;
    for (size_t i = 0; i < count; i++)
        accessor_read(channel->times, i, &curve->times[i]);
    for (size_t i = 0; i < value_count; i++) {
        accessor_read(channel->values, i, curve->values[i]);
        if (channel->path == PATH_ROTATION && !cubic)
            vector_normalize(curve->values[i], 4);
    }
    return true;
}

motion *clips_read_motion(clips *clips, clip_choice choice, json_field node) {
    motion *result = calloc(1, sizeof *result);
    if (!result)
        return NULL;
    result->duration = choice.duration;
    node_transform_parts(node, result->position, result->rotation, &result->scale);
    size_t keys = count_keys(choice.moves) + count_keys(choice.turns);
    if (keys > clips->keys_to_keep)
        return result;
    clips->keys_to_keep -= keys;
    if (read_curve(choice.moves, &result->moves) && read_curve(choice.turns, &result->turns))
        return result;
    motion_free(result);
    return NULL;
}
