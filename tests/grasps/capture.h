// Reads the files in a data folder's lifts/: motion capture of two hands and the object they lift.
#pragma once

#include "collision/hand/tracking/skeleton.h"
#include "tests/grasps/test_object.h"

typedef struct {
    pose object;
    vec3 joints[HAND_SIDES][HAND_JOINTS];
    // How far the hand is from having two digits on the object: the gap of the second nearest.
    float gaps[HAND_SIDES];
} captured_frame;

// Times are seconds into the recording; the folder's README says what each is.
typedef struct {
    float still_from, rest, up, down;
    vec3 shift;         // From the recording's space to the scene's.
    test_object tested; // As it lay at `rest`. It borrows its mesh from the recording.
} captured_lift;

typedef struct {
    char name[64];
    float rate;
    solid mesh;
    vec3 middle; // Of the mesh's bounding box.
    list frames, lifts;
} capture;

// Fills a list of capture with every recording in the folder.
bool captures_load(list *captures, const char *data, failure *error);
void captures_free(list *captures);

static inline float capture_seconds(const capture *capture) {
    return (float)(capture->frames.count - 1) / capture->rate;
}

// Between the two frames around that time.
captured_frame capture_at(const capture *capture, float time);
