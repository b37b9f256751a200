#include "server/room/scheduling/time_share.h"

#include <math.h>

#define MOST_OVERRUN 15.0

void time_share_begin_round(time_share *share, double pool, size_t rooms, unsigned saved_rounds) {
    double least = pool / (double)(rooms ? rooms : 1);
    double spare = pool - share->light_seconds;
    double heavy_rooms = (double)share->heavy_rooms;
    double part = fmax(heavy_rooms > 0 ? spare / heavy_rooms : spare + share->largest_light, least);
    double heavy_pool = part * fmax(heavy_rooms, 1);
    *share = (time_share){.pool = pool,
                          .heavy_pool = heavy_pool,
                          .part = part,
                          .slice = fmax(fmin(part * saved_rounds, heavy_pool / 2), part),
                          .least = least,
                          .earned = share->earned + part};
}

// Light rooms do not wait for heavy ones. But many may turn heavy in one round, so once they have
// used up the pool each gets little more than it last needed.
static double grant(const time_share *share, const time_account *account) {
    double debt = fmax(account->paid_at - share->earned, 0);
    if (debt > share->part / 2)
        return 0;
    if (!account->heavy)
        return fmax(share->pool - share->taken_by_light,
                    fmax(share->least, fmin(2 * account->last, share->part)));
    // The last turn of a round may overrun the pool, or the rooms that come last would get none.
    return share->taken_by_heavy < share->heavy_pool ? share->slice - debt : 0;
}

static bool is_spent(void *context) {
    time_turn *turn = context;
    if (!turn->stopped)
        turn->stopped = work_clock_read(turn->clock) - turn->started >= turn->left;
    return turn->stopped;
}

void time_turn_begin(time_turn *turn, const time_share *share, const time_account *account,
                     const work_clock *clock, double assured) {
    double left = grant(share, account) / (1 + (account->heavy ? account->overrun : 0));
    *turn = (time_turn){.clock = clock,
                        .budget = {is_spent, turn},
                        .left = fmax(left, assured),
                        .assured = assured};
}

const work_budget *time_turn_start(time_turn *turn, double reading) {
    turn->started = reading;
    return &turn->budget;
}

void time_turn_stop(time_turn *turn, bool whole, double reading) {
    turn->seconds += reading - turn->started;
    turn->left -= reading - turn->started;
    turn->cut |= !whole;
}

void time_turn_end(const time_turn *turn, time_share *share, time_account *account) {
    double allowed = turn->seconds + turn->left;
    if (allowed > 0)
        account->overrun = turn->stopped ? fmin(-turn->left / allowed, MOST_OVERRUN) : 0;
    *(account->heavy ? &share->taken_by_heavy : &share->taken_by_light) += turn->seconds;
    double owed = turn->seconds > turn->assured ? turn->seconds - turn->assured : 0;
    account->paid_at = fmax(account->paid_at, share->earned) + owed;
    account->last = turn->seconds;
    account->heavy = turn->cut || owed > share->part;
    if (account->heavy) {
        share->heavy_rooms++;
    } else {
        share->light_seconds += turn->seconds;
        share->largest_light = fmax(share->largest_light, turn->seconds);
    }
}
