// What a scene says of its objects and sockets, as it is baked. An object's model is the scene's
// object that it is, or is a copy of. Models and sockets are numbered from 1; model 0 stands for
// the static scene.
#pragma once

#include <stdint.h>

#include "collision/geometry/vec.h"

// Some consecutive elements of one of the baked arrays.
typedef struct {
    uint32_t first, count;
} baked_run;

typedef struct {
    PADDED_VEC3(position);
    quat rotation;
} baked_pose;

static inline baked_pose pose_baked(pose from) {
    return (baked_pose){.position = from.position, .rotation = from.rotation};
}

static inline pose pose_unbaked(baked_pose from) {
    return (pose){from.position, from.rotation};
}

typedef struct {
    float time;
    baked_pose pose;
} keyframe;

// How one number moves an object, in that object's own frame. Values are radians, metres or, with
// keyframes, seconds.
typedef struct {
    bool given, slides;
    bool powered, sprung, loops;
    bool collides; // With the static scene and other joints.
    bool comes_out;
    PADDED_VEC3(anchor);
    PADDED_VEC3(axis);
    float min, max;
    float modelled; // The value at which it has not moved.
    float advance;  // Metres a radian, of a screw.
    float speed, spring;
    baked_run tools; // Of names.
    baked_run keyframes;
} joint_def;

typedef struct {
    uint64_t name; // A hash of it, as all names here are.
    float mass;    // Kilograms, or 0 if the file gives none.
    quat rotation; // As it was placed.
    baked_pose mate;
    bool has_mate, tool, ratchet, climb;
    bool guided; // Some socket draws it in.
    uint32_t first_socket;
    joint_def joint;
} object_model;

// Every object of one model has it.
typedef struct {
    uint32_t next;   // On the same model.
    baked_pose seat; // Of the mating point, in that object's frame.
    bool turns;      // Otherwise each object is turned as it was placed.
    float radius, guide;
    float widest_turn; // As turn_between measures.
    baked_run accepts; // Of names. With none, it takes any loose object.
    uint32_t thread;   // From 1: the shape of the screws that it is a hole for; or 0.
} socket_def;
