// How bodies move in one scene: the `walk` key of a scene file.
#pragma once

typedef struct {
    float radius;   // Of the body.
    float step;     // The highest ledge that is walked onto.
    float slope;    // The steepest ground, in degrees.
    float speed;    // Stick and physical motion together, in metres a second.
    float teleport; // Range; 0 forbids it.
    float reach;    // The farthest a wrist may be from the head.
    float strength; // The kilograms that one hand lifts.
    float bump_width, bump_length, bump_height;
} walk_settings;

static inline walk_settings walk_settings_default(void) {
    return (walk_settings){.radius = 0.2F,
                           .step = 0.35F,
                           .slope = 50,
                           .speed = 5,
                           .teleport = 10,
                           .reach = 1.5F,
                           .strength = 25,
                           .bump_width = 0.6F,
                           .bump_length = 0.6F,
                           .bump_height = 4};
}
