// Converts what a step shows, in scene space, to what a message says, in world space.
#pragma once

#include "proto/messages.h"

void proto_point_from_view(double out[3], vec3 point, const double origin[3]);

// Fills in all but the id. Tracked hands get `detail`.
void proto_avatar_from_view(proto_avatar *out, const avatar_view *view, hand_detail detail,
                            const double origin[3]);

proto_rig proto_rig_from_view(const rig_view *view, const double origin[3]);
proto_object proto_object_from_view(object_id id, const object_view *view, const char *socket,
                                    const double origin[3]);
