// Whether the server has processor time for another user, and how much a room thread has to spare.
//
// Each room thread judges for itself: by its own time against its own users, and by the process's
// and the busiest I/O thread's against everyone. Work that a budget limits gives way to users, so
// it is left out. Newcomers are let in by steps, each as large as the last measurement makes safe,
// and those who come faster wait for the next. Only a lasting lack of time refuses anyone.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "server/room/scheduling/overload.h"
#include "server/runtime/process_usage.h"

#define ADMISSION_STEP_SECONDS 0.2

// Of a core. Loose objects may always have this much, so that much of their time does count.
#define ADMISSION_OBJECTS_SHARE 0.1

// So many are let in unmeasured, for each core up to one, whatever the machine is doing.
enum { ADMISSION_FEW_USERS = 32 };

// In order of severity.
typedef enum { ADMISSION_OPEN, ADMISSION_WAIT, ADMISSION_FULL } admission_verdict;

// What one round of ticks found.
typedef struct {
    double longest_interval; // From the round before, for this one not to be late.
    size_t connected, lost, paused_rooms;
    double growth; // In users: how much more the newcomers will cost the thread than they do.
    size_t squared_sizes; // The sum of the squares of the rooms' counts of users.
    size_t in_small_rooms;
    double input_seconds;
    double heap_seconds;  // Of the loose objects of the rooms that would take more than their part.
    size_t delayed_users; // In the rooms whose inputs had to wait...
    double delayed_seconds; // ...and what those rooms' inputs took.
} round_totals;

// In cores, and none is more than one.
typedef struct {
    double core;      // The most that the thread could have.
    double available; // What the other threads leave of that...
    double spare;     // ...and what its own users do.
} thread_load;

// What a room thread tells the others. The sums run from the start.
typedef struct {
    atomic_size_t users;
    _Atomic double user_seconds, growth_seconds, limited_seconds;
} admission_sums;

typedef struct {
    double user_seconds, growth_seconds, limited_seconds; // The sums at the last step.
    double busy, users; // Sums over the steps, in which the older ones fade.
    double allowed;     // Users, until the next step.
    unsigned full_steps;
} admission_forecast;

// Set the first four and zero the rest.
typedef struct {
    admission_sums *sums; // One for each room thread.
    size_t threads, own;
    double cores;

    admission_forecast of_thread, of_server;
    double counted_at, measured_at;
    double growth;         // Of the last round.
    bool is_behind;        // That was late, or many users' inputs had to wait...
    double behind_seconds; // ...as has been so for this long since the last step.
    overload overload;
} admission_control;

// These two are true of NULL, a server with time for anyone.
admission_verdict admission_judge(const admission_control *admission);
void admission_add_user(admission_control *admission);

// Call after each round of ticks.
void admission_count(admission_control *admission, const round_totals *round, double now);

// The thread has spent so many seconds on work that a budget limits.
void admission_discount(admission_control *admission, double seconds);

// Call every ADMISSION_STEP_SECONDS with the time that was used since the last call, of which the
// thread spent `waited` with nothing to do.
thread_load admission_measure(admission_control *admission, usage_times used, double waited,
                              double now);
