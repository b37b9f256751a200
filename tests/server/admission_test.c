// Who is let in, on machines that the tests make up.

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "server/runtime/file_path.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

#define STEP ADMISSION_STEP_SECONDS

typedef struct {
    double cores;
    double room_cost, io_cost; // Of a core, for a user.
    double pair_cost;          // On the I/O thread, for each user and each other.
    double heaps;              // Of a core, that loose objects would take.
    double stolen;             // The share of the time in which other programs have the core.

    bool is_late; // Its rounds are, whatever the cause.

    admission_sums sums;
    admission_control admission;
    thread_load load;
    size_t users;
    double now, busiest;
} machine;

static void run_step(machine *machine, double seconds) {
    admission_control *admission = &machine->admission;
    if (!admission->sums)
        *admission = (admission_control){&machine->sums, 1, .cores = machine->cores};
    double users = (double)machine->users;
    double own = users * machine->room_cost;
    double io = users * (machine->io_cost + users * machine->pair_cost);
    machine->busiest = fmax(machine->busiest, fmax((own + io) / machine->cores, fmax(own, io)));
    admission->sums->users = machine->users;
    machine->now += seconds;
    own += machine->heaps;
    round_totals round = {machine->is_late ? 0 : INFINITY, .connected = machine->users,
                          .heap_seconds = machine->heaps * seconds};
    admission_count(admission, &round, machine->now);
    usage_times used = {(own + io) * seconds, own * seconds, io * seconds};
    double waited = fmax(1 - own / (1 - machine->stolen), 0) * seconds;
    machine->load = admission_measure(admission, used, waited, machine->now);
}

// So many come at once. Returns the seconds until the last has been let in or refused.
static double rush(machine *machine, size_t waiting) {
    run_step(machine, STEP);
    double started = machine->now;
    for (;; run_step(machine, STEP)) {
        for (; waiting && admission_judge(&machine->admission) == ADMISSION_OPEN; waiting--) {
            admission_add_user(&machine->admission);
            machine->users++;
        }
        if (!waiting || admission_judge(&machine->admission) == ADMISSION_FULL)
            break;
        ck_assert_double_lt(machine->now - started, 7);
    }
    run_step(machine, STEP);
    return machine->now - started;
}

START_TEST(a_burst_fills_the_scarcest_processor_and_no_more) {
    machine machines[] = {
        {1, 0.0008, .io_cost = 0.0005},    // One core for both threads.
        {0.25, 0.0008, .io_cost = 0.0005}, // A quota.
        {4, 0.0002, .io_cost = 0.001},     // The I/O thread fills first...
        {4, 0.002, .io_cost = 0.0005},     // ...or the room thread does.
        {1, 0.0004, .pair_cost = 2e-6},    // In a crowd each costs more than the last.
        {1, 0.01, .io_cost = 0.005},       // A slow machine.
    };
    for (machine *each = machines; each < machines + sizeof machines / sizeof *machines; each++) {
        rush(each, 2000);
        ck_assert_msg(each->busiest > 0.84 && each->busiest < 0.95, "machine %d: %.2f busy",
                      (int)(each - machines), each->busiest);
        ck_assert_uint_eq(each->admission.overload.shed, 0);
        ck_assert_double_le(rush(each, 1), 1.5 * STEP); // The next is refused at once.
        each->users /= 2;
        run_step(each, STEP);
        ck_assert_int_eq(admission_judge(&each->admission), ADMISSION_OPEN);
    }
}

START_TEST(all_who_fit_are_let_in_within_seconds) {
    machine crowd = {1, 0.0006, 0.0005, .pair_cost = 5e-7};
    ck_assert_double_lt(rush(&crowd, 600), 3);
    ck_assert(crowd.users == 600 && crowd.busiest > 0.83);
}

START_TEST(heaps_shut_nobody_out) {
    machine stirred = {1, 0.0008, 0.0005, .heaps = 0.45};
    rush(&stirred, 500);
    ck_assert_uint_eq(stirred.users, 500);
}

START_TEST(a_thread_whose_rounds_stay_late_is_full) {
    machine late = {2, 0.0008, 0.0005, .is_late = true, .users = 100};
    for (int step = 0; step < 20; step++)
        run_step(&late, STEP);
    ck_assert_int_eq(admission_judge(&late.admission), ADMISSION_FULL);
}

START_TEST(spare_time_is_what_users_and_other_programs_leave) {
    machine machines[] = {
        {1, 0.002, 0.001, .heaps = 0.1, .users = 100},
        {0.5, 0.002, 0.001, .heaps = 0.1, .users = 100},
        {4, 0.002, 0.001, .heaps = 0.1, .stolen = 0.4, .users = 100},
    };
    const double spare[] = {0.6, 0.15, 0.3}; // Less what the heaps may always have.
    for (int i = 0; i < 3; i++) {
        run_step(&machines[i], STEP);
        ck_assert_double_eq_tol(machines[i].load.spare, spare[i], 0.001);
    }
}

START_TEST(a_stall_refuses_nobody_and_a_busy_machine_nobody_on_a_nearly_empty_server) {
    machine stalled = {2, 0.0008, .io_cost = 0.0005};
    rush(&stalled, 100);
    stalled.stolen = 0.999;
    run_step(&stalled, 30);
    stalled.stolen = 0;
    rush(&stalled, 100);
    ck_assert(stalled.users == 200 && !stalled.admission.overload.shed);

    machine starved = {2, 0.0008, 0.0005, .stolen = 0.9999};
    for (size_t users = 1; users <= ADMISSION_FEW_USERS; users++) {
        ck_assert_double_le(rush(&starved, 1), 1.5 * STEP);
        ck_assert(starved.users == users && !starved.admission.overload.shed);
    }
    rush(&starved, 100);
    ck_assert_uint_lt(starved.users, 100);
}

// ---- In the rooms

// The process takes so much of its one core for each user.
static void measure(server_fixture *server, double cost, int steps) {
    admission_control *admission = server->rooms.context.admission;
    for (int i = 0; i < steps; i++) {
        fixture_run(server, STEP);
        double used = cost * (double)admission->sums->users * STEP;
        admission_measure(admission, (usage_times){used, used, 0}, STEP - used, server->now);
    }
    fixture_exchange(server);
}

START_TEST(newcomers_wait_for_a_measurement_and_those_who_resume_do_not) {
    server_fixture *server = fixture_create(60, 30);
    admission_sums sums = {0};
    admission_control admission = {&sums, 1, .cores = 1, .measured_at = server->now};
    server->rooms.context.admission = &admission;
    server->role = ROLE_SPECTATOR;
    for (int i = 0; i < ADMISSION_FEW_USERS + 1; i++)
        fixture_join(server, "hall", NULL);
    test_client *held = server->clients[ADMISSION_FEW_USERS];
    test_client *pretender = fixture_join(server, "hall", "no secret of this room");
    ck_assert(!held->id && !*held->error && !*pretender->history);
    test_client *lost = server->clients[0];
    fixture_part(server, lost, CLOSE_LOST);
    lost = fixture_join(server, "hall", lost->secret);
    ck_assert_uint_eq(lost->id, 1);
    measure(server, 0.001, 1);
    ck_assert(held->id && pretender->id);

    measure(server, 0.027, 20);
    ck_assert_str_eq(fixture_join(server, "hall", NULL)->error, "overloaded");
    ck_assert_str_eq(fixture_join(server, "other", NULL)->error, "overloaded");
    ck_assert(names_error(ERROR_OVERLOADED, "").retry && server->room_count == 1);
    fixture_part(server, lost, CLOSE_LOST);
    ck_assert_uint_eq(fixture_join(server, "hall", lost->secret)->id, 1);
    fixture_free(server);
}

START_TEST(users_who_are_still_loading_count_for_what_they_will_cost) {
    server_fixture *server = fixture_create(60, 30);
    admission_sums sums = {0};
    admission_control admission = {&sums, 1, .cores = 1, .measured_at = server->now};
    server->rooms.context.admission = &admission;
    for (int i = 0; i < 100; i++)
        fixture_join(server, "hall", NULL);
    measure(server, 0.004, 20); // With no inputs. They would all fit if they stayed so.
    ck_assert(sums.users > 45 && sums.users <= 55);
    ck_assert_str_eq(server->clients[99]->error, "overloaded");
    fixture_free(server);
}

// ---- Quotas

static void write_text(const char *folder, const char *name, const char *text) {
    FILE *file = fopen(file_path_format("%s/%s", folder, name).text, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

START_TEST(the_least_quota_of_a_control_group_and_those_above_it_counts) {
    char root[] = "/tmp/holdfast-cgroup-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(root));
    static const char *const FOLDERS[] = {"slice", "slice/unit", "cpu,cpuacct"};
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(mkdir(file_path_format("%s/%s", root, FOLDERS[i]).text, 0700), 0);
    file_path membership = file_path_format("%s/membership", root);
    ck_assert(isinf(usage_quota(membership.text, root)));
    write_text(root, "membership", "0::/slice/unit\n");
    write_text(root, "slice/unit/cpu.max", "max 100000\n");
    ck_assert(isinf(usage_quota(membership.text, root)));
    write_text(root, "cpu.max", "300000 100000\n");
    ck_assert_double_eq(usage_quota(membership.text, root), 3);
    write_text(root, "slice/cpu.max", "50000 100000\n");
    ck_assert_double_eq(usage_quota(membership.text, root), 0.5);

    write_text(root, "membership", "5:cpuset:/slice\n4:cpu,cpuacct:/docker/abc\n");
    write_text(root, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_text(root, "cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    ck_assert(isinf(usage_quota(membership.text, root)));
    write_text(root, "cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
    ck_assert_double_eq(usage_quota(membership.text, root), 1.5);
    fixture_remove_folder(root);
}

TEST_CASE(admission, a_burst_fills_the_scarcest_processor_and_no_more,
          all_who_fit_are_let_in_within_seconds, heaps_shut_nobody_out,
          a_thread_whose_rounds_stay_late_is_full,
          spare_time_is_what_users_and_other_programs_leave,
          a_stall_refuses_nobody_and_a_busy_machine_nobody_on_a_nearly_empty_server,
          newcomers_wait_for_a_measurement_and_those_who_resume_do_not,
          users_who_are_still_loading_count_for_what_they_will_cost,
          the_least_quota_of_a_control_group_and_those_above_it_counts)
