// A glTF's animations, which are called clips here: what each does to which node.
#pragma once

#include "scene/import/gltf/accessor.h"
#include "scene/import/motion.h"

#define CLIPS_ANY UINT32_MAX

// What a file does to a node that is not played.
enum { UNPLAYED_SCALE = 1, UNPLAYED_MORPH = 2, UNPLAYED_SKIN = 4, UNPLAYED_CLIPS = 8 };

typedef struct clip_channel clip_channel;

typedef struct {
    accessors arrays;
    list channels;       // Of clip_channel.
    list durations;      // Of double, by clip.
    list names;          // Of strings, by clip.
    uint32_t *last_of;   // By node: its last channel, from 1. NULL if no node has any.
    bool *in_skin;       // By node.
    size_t keys_to_read; // What is left of the limits.
    size_t keys_to_keep;
    failure flaw; // Empty, or why the file is taken to have no clips.
} clips;

// How one clip moves a node.
typedef struct {
    const clip_channel *moves, *turns; // Either may be NULL.
    double duration;                   // The whole clip's, or 0 if the node stays still.
    unsigned unplayed;
} clip_choice;

// A flaw in the clips is no reason to refuse the geometry, so this never fails the document.
void clips_open(clips *clips, json_field root, buffers *buffers);
void clips_close(clips *clips);

// The number of the clip with this name; CLIPS_ANY if there is none.
uint32_t clips_find(const clips *clips, const char *name);

// With CLIPS_ANY, takes the first clip that moves or turns the node.
clip_choice clips_choose(const clips *clips, size_t node, uint32_t clip);

// For motion_free. `node` is the node's entry. Returns NULL when out of memory. Beyond the limit of
// keys, it has no curves.
motion *clips_read_motion(clips *clips, clip_choice choice, json_field node);
