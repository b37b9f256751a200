// Chooses the tick that each input is predicted for: the one in which it will just have reached the
// server.
//
// The clock is the sum of the inputs' lengths, plus an offset. The server tells how early each one
// came, and the offset is steered by that, so gently that no machine is seen to change its speed.
#pragma once

#include "collision/machine/drive.h"

enum { CLOCK_SAMPLES = 64 };

// All zero but for `tick_seconds` has not started. Times are in ticks.
typedef struct {
    float tick_seconds;
    double elapsed, offset;
    double
        needs[CLOCK_SAMPLES]; // A ring: the offsets with which inputs would just have been on time.
    uint32_t need_count;
    double wanted;
} input_clock;

// Sets it to a tick, for want of any sample.
void input_clock_start(input_clock *clock, uint64_t tick);

// An input that was sent at `elapsed` could first be applied in the tick `arrived`.
void input_clock_note(input_clock *clock, double elapsed, double arrived);

// Goes on by one input. While no machine is `running`, it may jump unseen.
void input_clock_advance(input_clock *clock, float dt, bool running);

machine_time input_clock_read(const input_clock *clock);
