#include "clients/solver/input_clock.h"

// A tick's number is the clock rounded down, so one to spare is none at worst.
#define SPARE_TICKS 1.5
#define MOST_SLEW 0.05
#define MOST_ERROR 0.3F // Seconds. That much would take too long to slew away.

// So many of the latest inputs may be late. A stall is no reason to run ahead by its length.
enum { OUTLIERS = 2 };

void input_clock_start(input_clock *clock, uint64_t tick) {
    clock->offset = clock->wanted = (double)tick - clock->elapsed;
}

void input_clock_note(input_clock *clock, double elapsed, double arrived) {
    clock->needs[clock->need_count++ % CLOCK_SAMPLES] = arrived - elapsed;
    uint32_t count = clock->need_count < CLOCK_SAMPLES ? clock->need_count : CLOCK_SAMPLES;
    double greatest[OUTLIERS + 1] = {-1e300, -1e300, -1e300};
    for (uint32_t i = 0; i < count; i++) {
        double need = clock->needs[i];
        for (int rank = 0; rank <= OUTLIERS; rank++) {
            double less = need < greatest[rank] ? need : greatest[rank];
            greatest[rank] = need < greatest[rank] ? greatest[rank] : need;
            need = less;
        }
    }
    clock->wanted = greatest[count > 4 * OUTLIERS ? OUTLIERS : 0] + SPARE_TICKS;
}

void input_clock_advance(input_clock *clock, float dt, bool running) {
    double ticks = dt / clock->tick_seconds;
    double error = clock->wanted - clock->offset;
    double most = MOST_SLEW * ticks;
    bool jumps = !running || abs_f((float)error) * clock->tick_seconds > MOST_ERROR;
    clock->offset += jumps ? error : error > most ? most : error < -most ? -most : error;
    clock->elapsed += ticks;
}

machine_time input_clock_read(const input_clock *clock) {
    double now = clock->elapsed + clock->offset;
    long long tick = (long long)now;
    return (machine_time){(uint32_t)tick, max_f((float)(now - (double)tick), 0),
                          clock->tick_seconds};
}
