// The background worker.
#include "server/runtime/worker.h"

#include "server/runtime/clock.h"
#include "tests/support/suite.h"

enum { JOBS = 2000, MOST_WAITING = 4 };

// Only jobs and the timer change these, with no lock, so ThreadSanitizer sees any two at once.
static int begun, finished, timer_calls, stopping_calls;

static completion reached;

static worker *start(worker_timer *timer, size_t most_waiting) {
    begun = finished = timer_calls = stopping_calls = 0;
    completion_init(&reached);
    failure error = {""};
    worker *worker = worker_start((worker_options){"test", timer, NULL, most_waiting}, &error);
    ck_assert_msg(worker, "%s", error.message);
    return worker;
}

static void begin_in_turn(void *number) {
    ck_assert_int_eq(*(int *)number, begun);
    begun++;
}

START_TEST(jobs_run_in_order_on_their_own_copies_and_a_stop_finishes_them) {
    worker *worker = start(NULL, 0);
    for (int i = 0; i < JOBS; i++) {
        worker_post(worker, begin_in_turn, &i, sizeof i);
        if (i == JOBS / 2) {
            worker_call(worker, NULL, NULL);
            ck_assert_int_eq(begun, i + 1);
        }
    }
    worker_stop(worker);
    ck_assert_int_eq(begun, JOBS);
}
END_TEST

static double ring_thrice(void *context, bool stopping) {
    (void)context;
    if (!stopping && ++timer_calls == 3)
        completion_signal(&reached);
    stopping_calls += stopping;
    return (stopping ? stopping_calls : timer_calls) < 3 ? clock_now() + 0.001 : INFINITY;
}

START_TEST(the_timer_is_called_when_it_asks_and_can_put_off_the_stop) {
    worker *worker = start(ring_thrice, 0);
    completion_wait(&reached);
    worker_stop(worker);
    ck_assert_int_eq(stopping_calls, 3);
}
END_TEST

static double signal_each_call(void *context, bool stopping) {
    (void)context, (void)stopping;
    completion_signal(&reached);
    return INFINITY;
}

START_TEST(posting_no_job_has_the_timer_called) {
    worker *worker = start(signal_each_call, 0);
    completion_wait(&reached);
    worker_post(worker, NULL, NULL, 0);
    completion_wait(&reached);
    worker_stop(worker);
}
END_TEST

static void wait_until_reached(void *argument) {
    (void)argument;
    begun++;
    completion_wait(&reached);
    finished++;
}

START_TEST(jobs_that_wait_let_later_ones_pass) {
    worker *worker = start(NULL, MOST_WAITING);
    for (int i = 0; i < MOST_WAITING; i++)
        worker_post(worker, wait_until_reached, NULL, 0);
    worker_call(worker, NULL, NULL);
    ck_assert(begun == MOST_WAITING && finished == 0);
    for (int i = 0; i < MOST_WAITING; i++)
        completion_signal(&reached);
    worker_stop(worker);
    ck_assert_int_eq(finished, MOST_WAITING);
}
END_TEST

static void wait_until_passed(void *argument) {
    (void)argument;
    completion ready;
    completion_init(&ready);
    while (!finished) {
        completion_signal(&ready);
        completion_wait(&ready);
    }
}

static void pass(void *argument) {
    (void)argument;
    finished++;
}

// As two downloads do, whose clients take each part at once.
START_TEST(jobs_that_are_always_ready_to_go_on_starve_no_later_one) {
    worker *worker = start(NULL, MOST_WAITING);
    for (int i = 0; i < 2; i++)
        worker_post(worker, wait_until_passed, NULL, 0);
    worker_call(worker, pass, NULL);
    worker_stop(worker);
    ck_assert_int_eq(finished, 1);
}
END_TEST

static worker *other;

static void begin_and_call_other(void *number) {
    begin_in_turn(number);
    worker_call(other, NULL, NULL);
    finished++;
}

static double look_at_jobs(void *context, bool stopping) {
    (void)context, (void)stopping;
    ck_assert_int_le(begun - finished, MOST_WAITING);
    return INFINITY;
}

START_TEST(jobs_that_wait_still_begin_in_order_and_run_one_at_a_time) {
    other = start(NULL, 0);
    worker *worker = start(look_at_jobs, MOST_WAITING - 1);
    for (int i = 0; i < JOBS; i++)
        worker_post(worker, begin_and_call_other, &i, sizeof i);
    worker_stop(worker);
    worker_stop(other);
    ck_assert_int_eq(finished, JOBS);
}
END_TEST

TEST_CASE(worker, jobs_run_in_order_on_their_own_copies_and_a_stop_finishes_them,
          the_timer_is_called_when_it_asks_and_can_put_off_the_stop,
          posting_no_job_has_the_timer_called, jobs_that_wait_let_later_ones_pass,
          jobs_that_are_always_ready_to_go_on_starve_no_later_one,
          jobs_that_wait_still_begin_in_order_and_run_one_at_a_time)
