// A scene's picture, for choosing among scenes: its solid geometry around the first spawn, seen
// from above at an angle, and cut open below the ceiling if there is one.
#pragma once

#include "base/buffer.h"
#include "scene/scene.h"

// A PNG with a clear background, for the caller to free.
byte_buffer scene_picture_draw(const scene *scene);
