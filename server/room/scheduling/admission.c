#include "server/room/scheduling/admission.h"

#include <math.h>

// Users are let in until they would keep the scarcest processor this busy.
#define MOST_BUSY 0.88

// Of the users that would fit, so that the steps get there.
#define LEAST_STEP_SHARE 0.03

#define FADING 0.6 // What a measurement counts for, one step later.

#define TELLING_SHARE 0.2 // Of the time. A thread that wants a core for less learns little of it.

// A server is full after so many steps with no time for another user. A stall is one step, however
// long it is. It stays full until it has fewer than this share of the users that would fit.
enum { STEPS_TO_FULL = 12 };
#define EASED_SHARE 0.9

static size_t count_everyone(const admission_control *admission) {
    size_t users = 0;
    for (size_t i = 0; i < admission->threads; i++)
        users += admission->sums[i].users;
    return users;
}

static double few_users(const admission_control *admission) {
    return ceil(ADMISSION_FEW_USERS * fmin(admission->cores, 1));
}

static double core_of(const admission_control *admission) {
    return fmin(admission->cores / (double)admission->threads, 1);
}

static admission_verdict judge(const admission_forecast *forecast, size_t users, double few) {
    if ((double)users + 1 <= fmax(forecast->allowed, few))
        return ADMISSION_OPEN;
    return forecast->full_steps >= STEPS_TO_FULL ? ADMISSION_FULL : ADMISSION_WAIT;
}

admission_verdict admission_judge(const admission_control *admission) {
    if (!admission)
        return ADMISSION_OPEN;
    double few = few_users(admission);
    admission_verdict here =
        judge(&admission->of_thread, admission->sums[admission->own].users, few);
    admission_verdict overall = judge(&admission->of_server, count_everyone(admission), few);
    return here > overall ? here : overall;
}

void admission_add_user(admission_control *admission) {
    if (admission)
        admission->sums[admission->own].users++;
}

// Only its own thread writes a sum.
static void add(_Atomic double *sum, double amount) {
    atomic_store_explicit(sum, *sum + amount, memory_order_relaxed);
}

void admission_discount(admission_control *admission, double seconds) {
    if (admission)
        add(&admission->sums[admission->own].limited_seconds, seconds);
}

// What the last round found has lasted until now.
static void catch_up(admission_control *admission, double now) {
    admission_sums *sums = &admission->sums[admission->own];
    double elapsed = now - fmax(admission->counted_at, admission->measured_at);
    add(&sums->user_seconds, (double)sums->users * elapsed);
    add(&sums->growth_seconds, admission->growth * elapsed);
    admission->behind_seconds += admission->is_behind ? elapsed : 0;
}

// A few users whose inputs cost too much slow only their own rooms, and keep nobody out of others.
void admission_count(admission_control *admission, const round_totals *round, double now) {
    catch_up(admission, now);
    double interval = now - admission->counted_at;
    bool many = (double)round->delayed_users >= few_users(admission);
    admission->counted_at = now;
    admission->sums[admission->own].users = round->connected;
    admission->growth = round->growth;
    admission->is_behind = many || interval > round->longest_interval;
    double kept = ADMISSION_OBJECTS_SHARE * core_of(admission) * interval;
    admission_discount(admission,
                       fmax(round->heap_seconds - kept, 0) + (many ? 0 : round->delayed_seconds));
}

// The means since the last step, of some threads' sums.
typedef struct {
    double users, growth, limited;
} means;

static means take_means(admission_forecast *forecast, const admission_sums *sums, size_t count,
                        double elapsed) {
    admission_forecast before = *forecast;
    forecast->user_seconds = forecast->growth_seconds = forecast->limited_seconds = 0;
    for (size_t i = 0; i < count; i++) {
        forecast->user_seconds += sums[i].user_seconds;
        forecast->growth_seconds += sums[i].growth_seconds;
        forecast->limited_seconds += sums[i].limited_seconds;
    }
    return (means){(forecast->user_seconds - before.user_seconds) / elapsed,
                   (forecast->growth_seconds - before.growth_seconds) / elapsed,
                   (forecast->limited_seconds - before.limited_seconds) / elapsed};
}

static void plan_step(admission_forecast *forecast, double busy, means mean, size_t users,
                      size_t threads) {
    forecast->busy = FADING * forecast->busy + busy;
    forecast->users = FADING * forecast->users + mean.users;
    double most = MOST_BUSY * forecast->users / fmax(forecast->busy, 1e-6);
    if (users > 0 && (double)users + 1 > most)
        forecast->full_steps++;
    else if ((double)users <= EASED_SHARE * most)
        forecast->full_steps = 0;
    // In a crowd the cost grows with the square of the users, and a step has to be safe even so.
    double growth = sqrt(MOST_BUSY / fmax(busy, 1e-6));
    double step = fmax(mean.users * (growth - 1), LEAST_STEP_SHARE * most + 1);
    step = fmin(step, mean.users + (double)(ADMISSION_FEW_USERS * threads));
    forecast->allowed = fmin(mean.users + step, most);
}

thread_load admission_measure(admission_control *admission, usage_times used, double waited,
                              double now) {
    admission_sums *sums = &admission->sums[admission->own];
    double elapsed = now - admission->measured_at;
    catch_up(admission, now);
    admission->measured_at = now;
    means here = take_means(&admission->of_thread, sums, 1, elapsed);
    means overall = take_means(&admission->of_server, admission->sums, admission->threads, elapsed);

    double own = fmax(used.own / elapsed - here.limited, 0);
    double process = fmax(used.process / elapsed - overall.limited, own);
    double shared = fmax(process / admission->cores, used.busiest_other / elapsed);
    // Time on the clock counts too, for when other programs take the processor.
    double on_the_clock = (1 - waited / elapsed) * own / fmax(used.own / elapsed, 1e-6);
    double behind = admission->behind_seconds / elapsed;
    admission->behind_seconds = 0;
    bool is_nearly_empty = (double)sums->users < few_users(admission);
    double busy = is_nearly_empty ? own : fmax(own, fmax(on_the_clock, behind));

    double cost = own / fmax(here.users, 1); // Of a user here, which stands for one anywhere.
    plan_step(&admission->of_thread, busy + cost * here.growth, here, sums->users, 1);
    plan_step(&admission->of_server, shared + cost * overall.growth / admission->cores, overall,
              count_everyone(admission), admission->threads);
    if (sums->users == 0) // The thread may have slept, and so never have seen the load go.
        admission->overload = (overload){0};
    overload_note(&admission->overload, fmax(busy, shared), now);

    double idle = fmax(admission->cores - process, 0) / (double)admission->threads;
    // What the thread got while it wanted a core shows what other programs leave of one.
    double wanted = elapsed - waited;
    double got = wanted > TELLING_SHARE * elapsed ? fmin(used.own / wanted, 1) : 1;
    double spare = fmin(idle, fmax(got - own, 0));
    return (thread_load){core_of(admission), fmin(own + spare, 1), spare};
}
