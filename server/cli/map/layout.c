#include "server/cli/map/layout.h"

#include "scene/reach/faces.h"

#define PANEL_PIXELS 880.0F // Along its longer side.

// In a wider window than this, in metres, a doorway is a speck.
#define READABLE_SPAN 150.0F
#define CLOSE_UP_SPAN 40.0F

// Scenery is left out if it spreads over this many times as far as the floor that matters.
#define SCENERY_RATIO 3.0F

// For all panels together, which keeps the file to some megabytes.
enum { MOST_LINES = 120000 };

static float span_of(region extent) {
    return max_f(extent.high.x - extent.low.x, extent.high.z - extent.low.z);
}

static region joined(region a, region b) {
    return (region){vec_min(a.low, b.low), vec_max(a.high, b.high)};
}

// With a margin, and never too narrow for a scale bar.
static region framed(region extent) {
    float span = max_f(span_of(extent), 2);
    vec3 middle = vec_lerp(extent.low, extent.high, 0.5F);
    extent = joined(extent, region_around(middle, middle, span / 8));
    return region_around(extent.low, extent.high, 0.5F + span / 40);
}

static region common_window(const panel *common) {
    const baked_scene *baked = common->loaded->baked;
    region floors = REGION_EMPTY;
    for (size_t i = 0; i < common->all->count; i++)
        floors = joined(floors, common->all->levels[i].extent);
    bool no_floor = span_of(floors) < 0;
    for (uint32_t i = 0; i < baked->spawns.count; i++)
        floors = region_with(floors, baked_spawn(baked, i).feet);
    region everything = joined(floors, faces_extent(baked));
    bool whole =
        no_floor || span_of(everything) <= max_f(SCENERY_RATIO * span_of(floors), CLOSE_UP_SPAN);
    return framed(whole ? everything : floors);
}

static void add_panel(layout *chosen, panel view, region window) {
    view.number = chosen->count + 1;
    view.window = window;
    view.scale = PANEL_PIXELS / span_of(window);
    chosen->panels[chosen->count++] = view;
}

static bool is_readable(const layout *chosen, vec3 point) {
    for (const panel *view = chosen->panels; view < chosen->panels + chosen->count; view++)
        if (span_of(view->window) <= READABLE_SPAN && panel_holds(view, point))
            return true;
    return false;
}

static void add_close_ups(panel view, layout *chosen) {
    const baked_scene *baked = view.loaded->baked;
    size_t most = chosen->count + LAYOUT_MOST_CLOSE_UPS;
    for (uint32_t i = 0; i < baked->spawns.count && chosen->count < most; i++) {
        vec3 feet = baked_spawn(baked, i).feet;
        if (is_readable(chosen, feet))
            continue;
        view.shown = view.all->levels;
        while (!level_holds(view.shown, feet.y))
            view.shown++;
        view.close_up = i + 1;
        add_panel(chosen, view, region_around(feet, feet, CLOSE_UP_SPAN / 2));
    }
}

void layout_choose(panel common, layout *chosen) {
    chosen->count = 0;
    region window = common_window(&common);
    for (size_t i = 0; i < common.all->count && i < LAYOUT_MOST_LEVELS; i++) {
        common.shown = &common.all->levels[i];
        // Storeys are compared best in one window, but a campus would dwarf its upper floors.
        float own_span = span_of(common.shown->extent);
        bool dwarfed =
            span_of(window) > READABLE_SPAN && own_span > 0 && own_span < span_of(window) / 2;
        add_panel(chosen, common, dwarfed ? framed(common.shown->extent) : window);
    }
    add_close_ups(common, chosen);
    for (size_t i = 0; i < chosen->count; i++)
        chosen->panels[i].budget = MOST_LINES / chosen->count;
}
