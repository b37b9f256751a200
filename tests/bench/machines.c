// The program behind `make bench-machines`: what machines add to a world's step.
//
// With a room's number, and 1 or 0 for hands, it only steps that room, for a profiler.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/flags.h"
#include "collision/hand/tracking/skeleton.h"
#include "scene/import/import.h"
#include "tests/bench/timing.h"
#include "world/commands.h"

enum { USERS = 32, RATE = 60, TICKS = 120, REPEATS = 31, DOORS = 24, LIFT = 1 };

#define CIRCLE 1.5F // Users start on one of this radius, and each walks round one half as large.

typedef enum { WORKSHOP, UNPOWERED, AT_REST, RIDERS, ROOMS } room_kind;

static const char CUBE[] = "v -.5 0 -.5\nv .5 0 -.5\nv .5 0 .5\nv -.5 0 .5\n"
                           "v -.5 1 -.5\nv .5 1 -.5\nv .5 1 .5\nv -.5 1 .5\n"
                           "f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";

// A deck 6 m square, with a wall round it.
static const char CAR[] = "v -3 0 -3\nv 3 0 -3\nv 3 0 3\nv -3 0 3\n"
                          "v -3 1.2 -3\nv 3 1.2 -3\nv 3 1.2 3\nv -3 1.2 3\n"
                          "f 4 3 2 1\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";

typedef struct {
    scene *scene;
    world *world;
    user_input (*inputs)[USERS]; // For each tick.
    uint32_t seq;
} room;

static void *must(void *made, const char *otherwise) {
    if (!made) {
        fprintf(stderr, "bench: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
    return made;
}

static void write_box(FILE *out, double x, double y, double z, double wide, double high,
                      double deep) {
    fprintf(out, "\"mesh\": \"box.obj\", \"position\": [%g, %g, %g], \"scale\": [%g, %g, %g]", x, y,
            z, wide, high, deep);
}

// A lift in a shaft, a car like it that is scenery, in a shaft too, and doors round that.
static scene *load_hall(bool powered) {
    char *text;
    size_t length;
    FILE *out = must(open_memstream(&text, &length), OUT_OF_MEMORY);
    fputs("{\"spawn\": [{\"position\": [0, 0.1, 0]}], \"world\": [{\"mesh\": \"car.obj\", "
          "\"position\": [0, 0.1, 0]}, {",
          out);
    write_box(out, 0, -1, 0, 60, 1, 60);
    for (int wall = 0; wall < 4; wall++) {
        fputs("}, {", out);
        write_box(out, (wall < 2 ? 0 : 20) + (wall % 2 ? 3.15 : -3.15), 0, 0, 0.2, 100, 6);
    }
    fprintf(
        out,
        "}], \"objects\": [{\"name\": \"lift\", \"mesh\": \"car.obj\", \"position\": [20, 0.1, 0], "
        "\"joint\": {\"type\": \"slider\", \"axis\": [0, 1, 0], \"max\": 99%s}}",
        powered ? ", \"speed\": 1" : "");
    for (int door = 0; door < DOORS; door++) {
        int row = door / 2;
        fprintf(out, ", {\"name\": \"door %d\", ", door);
        write_box(out, 2 * row - 11, 0, door % 2 ? 3.6 : -3.6, 1, 2, 0.05);
        fprintf(out, ", \"joint\": {\"max\": 90%s}}",
                !powered   ? ""
                : door % 2 ? ", \"speed\": 30"
                           : ", \"spring\": 0");
    }
    fputs("]}", out);
    fclose(out);
    const embedded_file files[] = {{"hall.json", (const unsigned char *)text, length},
                                   {"box.obj", (const unsigned char *)CUBE, sizeof CUBE - 1},
                                   {"car.obj", (const unsigned char *)CAR, sizeof CAR - 1},
                                   {NULL, NULL, 0}};
    scene_description description;
    failure error;
    scene *hall = import_scene("hall.json", files, &description, &error)
                      ? scene_bake(&description, &error)
                      : NULL;
    free(text);
    return must(hall, error.message);
}

static float phase_of(int user, int tick) {
    return 2 * VEC_PI * ((float)tick / TICKS + (float)user / USERS);
}

static user_input input_at(int user, int tick, bool hands) {
    float phase = phase_of(user, tick);
    float speed = VEC_PI * CIRCLE * RATE / TICKS;
    user_input input = {
        .dt = 1.0F / RATE,
        .head = {{0, 1.6F + 0.02F * sinf(4 * phase), 0}, quat_about((vec3){0, 1, 0}, phase)},
        .move_x = -speed * sinf(phase),
        .move_z = speed * cosf(phase)};
    float curl = 0.2F + 0.1F * sinf(phase);
    for (hand_side side = HAND_LEFT; hands && side < HAND_SIDES; side++) {
        pose wrist = {{side ? 0.25F : -0.25F, -0.5F + 0.2F * sinf(2 * phase), -0.3F},
                      QUAT_IDENTITY};
        input.hands[side].source = HAND_BARE;
        skeleton_pose(side, pose_compose(input.head, wrist),
                      (float[]){curl, curl, curl, curl, curl}, input.hands[side].joints);
    }
    return input;
}

static void step_room(void *context) {
    room *stepped = context;
    for (int tick = 0; tick < TICKS; tick++) {
        stepped->seq++;
        for (int user = 0; user < USERS; user++) {
            stepped->inputs[tick][user].seq = stepped->seq;
            world_submit(stepped->world, user + 1, &stepped->inputs[tick][user]);
        }
        world_step(stepped->world, 1.0 / RATE);
    }
}

static room open_room(room_kind kind, bool hands) {
    failure error;
    room made = {.scene = kind == WORKSHOP ? must(scene_load(NULL, &error), error.message)
                                           : load_hall(kind != UNPOWERED)};
    made.world = must(world_create(made.scene), OUT_OF_MEMORY);
    made.inputs = must(calloc(TICKS, sizeof *made.inputs), OUT_OF_MEMORY);
    for (int user = 0; user < USERS; user++) {
        must(world_join(made.world, (join_options){0}) ? made.world : NULL, OUT_OF_MEMORY);
        double feet[3] = {(kind == RIDERS ? 20.0F : 0) + CIRCLE * cosf(phase_of(user, 0)), 0.1,
                          CIRCLE * sinf(phase_of(user, 0))};
        if (kind != WORKSHOP)
            command_move_user(made.world, user + 1, feet, NULL);
        for (int tick = 0; tick < TICKS; tick++)
            made.inputs[tick][user] = input_at(user, tick, hands);
    }
    if (kind == RIDERS)
        command_turn(made.world, (object_id)LIFT, 99);
    step_room(&made);
    return made;
}

static void close_room(room *closed, room_kind kind, int rounds) {
    avatar_view seen;
    world_view_avatar(closed->world, (user_id)USERS, &seen);
    if (kind == RIDERS && seen.feet.y + closed->scene->origin[1] < (double)(rounds * TICKS) / RATE)
        must(NULL, "the riders did not ride");
    world_free(closed->world);
    scene_free(closed->scene);
    free(closed->inputs);
}

static void measure(bool hands) {
    room rooms[ROOMS];
    timed_case cases[ROOMS];
    for (room_kind kind = 0; kind < ROOMS; kind++) {
        rooms[kind] = open_room(kind, hands);
        cases[kind] = (timed_case){.run = step_room, .context = &rooms[kind]};
    }
    double times[ROOMS];
    time_in_turns(cases, ROOMS, REPEATS, times);
    printf("| %s | %.1f | %.1f | %.1f | %.2f | %.1f | %.2f |\n", hands ? "Bare hands" : "No hands",
           times[WORKSHOP] / TICKS, times[UNPOWERED] / TICKS, times[AT_REST] / TICKS,
           times[AT_REST] / times[UNPOWERED], times[RIDERS] / TICKS,
           times[RIDERS] / times[AT_REST]);
    for (room_kind kind = 0; kind < ROOMS; kind++)
        close_room(&rooms[kind], kind, REPEATS);
}

int main(int argc, char **argv) {
    unsigned kind;
    unsigned hands;
    if (argc == 1) {
        puts("| Users | Workshop | Hall, unpowered | Hall, machines at rest | Ratio | Riders | "
             "Ratio |\n|---|--:|--:|--:|--:|--:|--:|");
        measure(true);
        measure(false);
    } else if (argc == 3 && flags_is_number(argv[1], 0, ROOMS - 1, &kind) &&
               flags_is_number(argv[2], 0, 1, &hands)) {
        room only = open_room(kind, hands);
        step_room(&only);
        close_room(&only, kind, 1);
    } else {
        fputs("Usage: bench-machines [ROOM HANDS]\n", stderr);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}
