#include "world/kd_tree.h"

// A larger range has its median in the middle, with no greater point before it and no lesser one
// after, along the median's axis.
enum { LEAF = 16, MOST_DEPTH = 16 };

typedef struct {
    size_t first, count;
} range;

static uint16_t longest_axis(const kd_point *points, size_t count) {
    float sizes[3];
    for (int axis = 0; axis < 3; axis++) {
        float least = points[0].at[axis];
        float most = least;
        for (size_t i = 1; i < count; i++) {
            least = min_f(least, points[i].at[axis]);
            most = max_f(most, points[i].at[axis]);
        }
        sizes[axis] = most - least;
    }
    uint16_t longer = sizes[1] > sizes[0];
    return sizes[2] > sizes[longer] ? 2 : longer;
}

// Hoare's selection, which stays linear when many points are in one place.
static void place_median(kd_point *points, size_t count, int axis) {
    ptrdiff_t middle = (ptrdiff_t)count / 2;
    for (ptrdiff_t first = 0, last = (ptrdiff_t)count - 1; first < last;) {
        float pivot = points[middle].at[axis];
        ptrdiff_t up = first;
        ptrdiff_t down = last;
        while (up <= down) {
            while (points[up].at[axis] < pivot)
                up++;
            while (points[down].at[axis] > pivot)
                down--;
            if (up <= down) {
                kd_point lower = points[down];
                points[down--] = points[up];
                points[up++] = lower;
            }
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

void kd_tree_build(kd_point *points, size_t count) {
    range waiting[MOST_DEPTH] = {{0, count}};
    for (size_t depth = 1; depth > 0;) {
        for (range part = waiting[--depth]; part.count > LEAF; part.count /= 2) {
            size_t before = part.count / 2;
            uint16_t axis = longest_axis(points + part.first, part.count);
            place_median(points + part.first, part.count, axis);
            points[part.first + before].axis = axis;
            waiting[depth++] = (range){part.first + before + 1, part.count - before - 1};
        }
    }
}

// Who is within follows no pattern that a processor could foresee, so this has no branch.
static inline void test(const kd_point *points, size_t count, kd_search *search) {
    const vec3 centre = search->centre;
    const float most = search->radius * search->radius;
    uint64_t *marks = search->marks;
    size_t found = 0;
    for (const kd_point *point = points; point < points + count; point++) {
        vec3 at = {point->at[0], point->at[1], point->at[2]};
        uint64_t within = vec_length2(vec_sub(at, centre)) <= most;
        marks[point->number / 64] |= within << point->number % 64;
        found += within;
    }
    search->found += found;
    search->tested += count;
}

void kd_tree_search(const kd_point *points, size_t count, kd_search *search) {
    const float centre[3] = {search->centre.x, search->centre.y, search->centre.z};
    range waiting[MOST_DEPTH] = {{0, count}};
    for (size_t depth = 1; depth > 0 && search->found < search->most;) {
        range part = waiting[--depth];
        while (part.count > LEAF) {
            size_t before = part.count / 2;
            const kd_point *median = points + part.first + before;
            float beyond = centre[median->axis] - median->at[median->axis];
            const range sides[] = {{part.first, before},
                                   {part.first + before + 1, part.count - before - 1}};
            test(median, 1, search);
            waiting[depth] = sides[beyond <= 0];
            depth += abs_f(beyond) <= search->radius;
            part = sides[beyond > 0];
        }
        test(points + part.first, part.count, search);
    }
}
