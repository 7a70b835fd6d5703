#include "service/cli/picture.h"

#include <math.h>
#include <stdlib.h>

enum { WANTED_PIXELS = 1024, LARGEST_SCALE = 16 }; /* along the longer side; for each cell */

/* The same for floors side by side, which shrink if they would be wider than the most. */
enum { WANTED_SHEET_PIXELS = 1200, MOST_SHEET_PIXELS = 8192, LARGEST_SHEET_SCALE = 32 };

static const yard_colour paper = {255, 255, 255}, ink = {32, 32, 40};
static const yard_colour stroke_colours[] = {[YARD_WALK_STROKE] = {220, 30, 30},
                                             [YARD_LINK_STROKE] = {220, 30, 30},
                                             [YARD_FENCE_STROKE] = {32, 32, 40},
                                             [YARD_UP_STROKE] = {255, 140, 0},
                                             [YARD_DOWN_STROKE] = {160, 40, 230}};

yard_colour yard_colour_of_turn(double turn)
{
    uint8_t channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = (uint8_t)(160 + 90 * cos(2 * M_PI * (turn - i / 3.0)));
    return (yard_colour){channels[0], channels[1], channels[2]};
}

typedef struct {
    const yard_scene *scene;
    const yard_colour *colours;
    yard_canvas canvas;
    double scale;    /* pixels for each cell */
    int32_t columns; /* of floors */
    int32_t dot;     /* pixels for each dot of a letter; 0 if there are no labels */
    yard_rect panel; /* that of the first floor */
    yard_cell pitch; /* from one panel to the next */
} picture;

/* The number of columns in which the floors best fill a sheet of 3 by 2. */
static int32_t columns_for(const yard_scene *scene)
{
    int32_t best = 1;
    double least = INFINITY;
    for (int32_t columns = 1; columns <= scene->floor_count; columns++) {
        const int32_t rows = (scene->floor_count + columns - 1) / columns;
        const double side =
            fmax(2.0 * columns * scene->area.width, 3.0 * rows * scene->area.height);
        best = side < least ? columns : best;
        least = fmin(side, least);
    }
    return best;
}

static void lay_out(picture *sheet)
{
    enum { MARGIN_DOTS = 5, LABEL_DOTS = YARD_LETTER_HEIGHT + 2, PIXELS_PER_DOT = 500 };
    const yard_scene *scene = sheet->scene;
    const bool has_labels = scene->world_floors > 1;
    sheet->columns = columns_for(scene);
    const int32_t rows = (scene->floor_count + sheet->columns - 1) / sheet->columns;
    const int32_t longer = yard_max(sheet->columns * scene->area.width, rows * scene->area.height);
    sheet->scale =
        yard_max(1, has_labels ? yard_min(LARGEST_SHEET_SCALE, WANTED_SHEET_PIXELS / longer)
                               : yard_min(LARGEST_SCALE, WANTED_PIXELS / longer));
    sheet->scale = fmin(sheet->scale, (double)MOST_SHEET_PIXELS / longer);
    sheet->dot = has_labels ? yard_max(2, (int32_t)(sheet->scale * longer / PIXELS_PER_DOT)) : 0;
    const int32_t margin = MARGIN_DOTS * sheet->dot;
    const int32_t label = LABEL_DOTS * sheet->dot;
    sheet->panel =
        (yard_rect){margin, margin + label, (int32_t)ceil(scene->area.width * sheet->scale),
                    (int32_t)ceil(scene->area.height * sheet->scale)};
    const int32_t text = (int32_t)sizeof "# UP # DOWN" * YARD_LETTER_WIDTH * sheet->dot;
    sheet->pitch = (yard_cell){yard_max(sheet->panel.width, text) + margin,
                               label + sheet->panel.height + margin};
    sheet->canvas.width = margin + sheet->columns * sheet->pitch.x;
    sheet->canvas.height = 2 * margin + rows * sheet->pitch.y + YARD_LETTER_HEIGHT * sheet->dot;
}

/* Empty for a floor that is not shown. */
static yard_rect panel_of(const picture *sheet, int32_t floor)
{
    const int32_t index = floor - sheet->scene->first_floor;
    yard_rect panel = sheet->panel;
    panel.x += index % sheet->columns * sheet->pitch.x;
    panel.y += index / sheet->columns * sheet->pitch.y;
    return index >= 0 && index < sheet->scene->floor_count ? panel : (yard_rect){0};
}

static yard_colour colour_at(const picture *sheet, size_t cell)
{
    const yard_scene *scene = sheet->scene;
    if (cell == SIZE_MAX || scene->costs[cell] == 0)
        return ink;
    if (sheet->colours)
        return sheet->colours[cell];
    /* Labelled floors lie on white paper, from which their ground must differ. */
    const int lightest = sheet->dot ? 225 : 245;
    const uint8_t shade = (uint8_t)(lightest - 18 * fmin(log2(scene->costs[cell]), 8));
    return (yard_colour){shade, shade, shade};
}

static void draw_stroke(const picture *sheet, yard_stroke stroke)
{
    enum { DASH_PIXELS = 6 };
    const yard_rect panel = panel_of(sheet, stroke.floor);
    const yard_point change = yard_point_minus(stroke.to, stroke.from);
    const int steps = 1 + (int)(sheet->scale * fmax(fabs(change.x), fabs(change.y)));
    const int32_t scale = (int32_t)sheet->scale;
    const int32_t thickness = stroke.kind >= YARD_UP_STROKE ? yard_max(3, scale / 4)
                              : stroke.kind == YARD_FENCE_STROKE
                                  ? 1 + scale / 8
                                  : yard_max(1 + scale / 6, sheet->dot / 2 + 1);
    for (int i = 0; i <= steps; i++) {
        if (stroke.kind == YARD_LINK_STROKE && i / DASH_PIXELS % 2)
            continue;
        const yard_rect dot = {
            panel.x + (int32_t)(sheet->scale * (stroke.from.x + change.x * i / steps)) -
                thickness / 2,
            panel.y + (int32_t)(sheet->scale * (stroke.from.y + change.y * i / steps)) -
                thickness / 2,
            thickness, thickness};
        yard_canvas_fill(&sheet->canvas, yard_rect_overlap(dot, panel),
                         stroke_colours[stroke.kind]);
    }
}

/* The cells of a floor, or else only the paths' ends. Among small cells those are enlarged. */
static void draw_cells(const picture *sheet, int32_t floor, bool only_ends)
{
    const yard_scene *scene = sheet->scene;
    const yard_rect panel = panel_of(sheet, floor);
    const int32_t spread = yard_max(0, 2 * sheet->dot - (int32_t)sheet->scale / 2);
    for (int32_t y = 0; y < panel.height; y++) {
        for (int32_t x = 0; x < panel.width; x++) {
            const size_t cell = yard_scene_cell_under(
                scene, (yard_point){(x + 0.5) / sheet->scale, (y + 0.5) / sheet->scale}, floor);
            const yard_rect pixel = {panel.x + x, panel.y + y, 1, 1};
            if (!only_ends)
                *yard_canvas_pixel(&sheet->canvas, pixel.x, pixel.y) = colour_at(sheet, cell);
            else if (cell != SIZE_MAX && scene->markings[cell] > YARD_ON_PATH)
                yard_canvas_fill(
                    &sheet->canvas,
                    yard_rect_overlap(yard_rect_grown(pixel, sheet->colours ? 0 : spread), panel),
                    scene->markings[cell] == YARD_AT_START ? (yard_colour){0, 160, 0}
                                                           : (yard_colour){0, 60, 255});
        }
    }
}

static void draw_labels(const picture *sheet)
{
    const yard_canvas *canvas = &sheet->canvas;
    const int32_t dot = sheet->dot;
    for (int32_t i = 0; i < sheet->scene->floor_count; i++) {
        const yard_rect panel = panel_of(sheet, sheet->scene->first_floor + i);
        char label[sizeof "FLOOR -2147483648"];
        snprintf(label, sizeof label, "FLOOR %d", sheet->scene->first_floor + i);
        yard_canvas_write(canvas, (yard_cell){panel.x, panel.y - (YARD_LETTER_HEIGHT + 2) * dot},
                          dot, label, ink);
    }
    const yard_cell key = {sheet->panel.x,
                           canvas->height - sheet->panel.x - YARD_LETTER_HEIGHT * dot};
    yard_canvas_write(canvas, key, dot, "# UP", stroke_colours[YARD_UP_STROKE]);
    yard_canvas_write(canvas, key, dot, "     # DOWN", stroke_colours[YARD_DOWN_STROKE]);
}

bool yard_picture_write(const char *path, const yard_scene *scene, const yard_colour *colours)
{
    picture sheet = {.scene = scene, .colours = colours};
    lay_out(&sheet);
    if (!yard_canvas_open(&sheet.canvas, paper))
        return false;
    for (int32_t i = 0; i < scene->floor_count; i++)
        draw_cells(&sheet, scene->first_floor + i, false);
    for (size_t i = 0; i < scene->strokes.count; i++)
        draw_stroke(&sheet, scene->strokes.items[i]);
    for (int32_t i = 0; i < scene->floor_count; i++)
        draw_cells(&sheet, scene->first_floor + i, true);
    if (sheet.dot)
        draw_labels(&sheet);
    const bool ok = yard_canvas_save(&sheet.canvas, path);
    free(sheet.canvas.pixels);
    return ok;
}
