// From what a step shows, in scene space, to what a message says, in world space.
#pragma once

#include "proto/messages.h"

void place_point(double out[3], vec3 point, const double origin[3]);

// Fills in all but the id. Tracked hands get `detail`.
void place_avatar(proto_avatar *out, const avatar_view *view, hand_detail detail,
                  const double origin[3]);

proto_rig place_rig(const rig_view *view, const double origin[3]);
proto_object place_object(object_id id, const object_view *view, const char *socket,
                          const double origin[3]);
