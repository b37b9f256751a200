#include "server/cli/map/legend.h"

#include "server/cli/map/overlays.h"
#include "server/cli/map/svg.h"

enum { ROWS = 5, COLUMNS = 3 };

#define SWATCH "<path d=\"M-11-7h22v14h-22z\"/>"
#define RULE "<path d=\"M-11 0h22\"/>"
#define LINES "fill:none;stroke-linecap:round;"

typedef struct {
    const char *group, *style, *symbol, *meaning;
} entry;

// The floors' colours differ in lightness too, for print and for colour-blind readers.
static const entry ENTRIES[] = {
    {"upright", "fill:#cdeccf", SWATCH, "Reached upright"},
    {"crouching", "fill:#5fa8e0", SWATCH, "Reached only crouching"},
    {"one-way", "fill:#f7c948", SWATCH, "Reached, with no way back on foot"},
    {"other-level", "fill:#eef8ee", SWATCH, "Reached, and drawn with another level"},
    {"not-reached", "fill:#ee9a94", SWATCH, "Floor that is not reached"},
    {"other-surfaces", "fill:#e3e1dd", SWATCH, "Furniture, roof or solid block"},
    {"walls", LINES "stroke:#16181c;stroke-width:1.8", RULE, "Wall, cut 1.2 m above the floor"},
    {"low-edges", LINES "stroke:#4a4f57;stroke-width:.7", RULE, "Edge below the cut"},
    {"box-colliders", LINES "stroke:#9b2fc4;stroke-width:2", SWATCH, "Box collider"},
    {"upright-boxes", LINES "stroke:#c77b30;stroke-width:.5;stroke-opacity:.55", SWATCH,
     "Upright box of an obstacle"},
    {"grid", LINES "stroke:#35608c;stroke-width:.5;stroke-opacity:.25",
     "<path d=\"M-11-4h22M-11 4h22M-4-8v16M4-8v16\"/>", "Grid"},
    {"spawns", "fill:#1347b8;stroke:#fff", "<path d=\"" MARKS_SPAWN_PATH "\"/>",
     "Spawn, and its heading"},
    {"objects", "fill:#b3261e;stroke:#fff", "<circle r=\"3.5\"/>", "Object"}};

enum { ENTRY_COUNT = sizeof ENTRIES / sizeof *ENTRIES };

void legend_write_styles(FILE *out) {
    fputs("<style>\n"
          "text{font:12px sans-serif;fill:#16181c;stroke:none}\n"
          ".title{font-size:20px;font-weight:bold}\n"
          ".heading{font-size:14px;font-weight:bold}\n"
          ".note{fill:#565b63}\n"
          ".alert{fill:#b3261e}\n"
          ".middle{text-anchor:middle}\n"
          ".end{text-anchor:end}\n"
          ".name{text-anchor:middle;stroke:#fff;stroke-width:3;stroke-linejoin:round;"
          "paint-order:stroke}\n"
          ".leader{stroke:#16181c;stroke-width:.5}\n"
          ".axes,.scale-bar{fill:none;stroke:#565b63}\n",
          out);
    for (int i = 0; i < ENTRY_COUNT; i++)
        fprintf(out, ".%s{%s}\n", ENTRIES[i].group, ENTRIES[i].style);
    fputs("</style>\n", out);
}

void legend_draw(FILE *out, double x, double y) {
    fprintf(out, "<g id=\"legend\" transform=\"translate(%g %g)\">\n", x, y);
    for (int i = 0; i < ENTRY_COUNT; i++) {
        int left = i / ROWS * LEGEND_WIDTH / COLUMNS;
        int middle = i % ROWS * LEGEND_HEIGHT / ROWS + 10;
        fprintf(out, "<g class=\"%s\" transform=\"translate(%d %d)\">%s</g>", ENTRIES[i].group,
                left + 11, middle, ENTRIES[i].symbol);
        svg_label(out, "start", left + 30, middle + 4, "%s", ENTRIES[i].meaning);
    }
    svg_end_group(out);
}
