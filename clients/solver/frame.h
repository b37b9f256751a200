// One frame of tracking and intent as the SDK writes it: doubles and nothing else.
#pragma once

#include "proto/messages.h"

enum { FRAME_YAW = 1, FRAME_TELEPORT = 2, FRAME_RECENTER = 4, FRAME_RESTATE = 8 };
enum { FRAME_UNTRACKED, FRAME_JOINTS, FRAME_JOINTS_AND_RADII, FRAME_CONTROLLER };

typedef struct {
    double form;
    double numbers[4 * HAND_JOINTS]; // The joints, then the radii; or grip, squeeze and trigger.
} frame_hand;

typedef struct {
    double seq, dt, flags, epoch, ack, yaw;
    double move[2], teleport[3], head[PROTO_POSE];
    frame_hand hands[HAND_SIDES];
} frame_numbers;

void frame_read(const frame_numbers *given, client_message *message);
