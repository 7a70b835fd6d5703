#include "service/cli/picture.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum { WANTED_PIXELS = 1024, LARGEST_SCALE = 16 }; /* along the longer side; for each cell */

yard_colour yard_colour_of_turn(double turn)
{
    uint8_t channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = (uint8_t)(160 + 90 * cos(2 * M_PI * (turn - i / 3.0)));
    return (yard_colour){channels[0], channels[1], channels[2]};
}

typedef struct {
    yard_colour *pixels;
    int32_t width, height, scale;
} canvas;

static yard_colour colour_at(const yard_scene *scene, const yard_colour *colours, size_t cell)
{
    if (cell == SIZE_MAX || scene->costs[cell] == 0)
        return (yard_colour){32, 32, 40};
    if (colours)
        return colours[cell];
    uint8_t shade = (uint8_t)(245 - 18 * fmin(log2(scene->costs[cell]), 8));
    return (yard_colour){shade, shade, shade};
}

static void draw_stroke(const canvas *picture, yard_stroke stroke)
{
    enum { DASH_PIXELS = 6 };
    yard_point change = {stroke.to.x - stroke.from.x, stroke.to.y - stroke.from.y};
    int steps = 1 + (int)(picture->scale * fmax(fabs(change.x), fabs(change.y)));
    int32_t thickness = 1 + picture->scale / 6;
    for (int i = 0; i <= steps; i++) {
        if (stroke.is_link && i / DASH_PIXELS % 2)
            continue;
        yard_rect dot = {
            (int32_t)(picture->scale * (stroke.from.x + change.x * i / steps)) - thickness / 2,
            (int32_t)(picture->scale * (stroke.from.y + change.y * i / steps)) - thickness / 2,
            thickness, thickness};
        dot = yard_rect_overlap(dot, (yard_rect){0, 0, picture->width, picture->height});
        for (int32_t y = dot.y; y < dot.y + dot.height; y++)
            for (int32_t x = dot.x; x < dot.x + dot.width; x++)
                picture->pixels[y * picture->width + x] = (yard_colour){220, 30, 30};
    }
}

/* The cells, or else only the paths' ends. */
static void draw_cells(const canvas *picture, const yard_scene *scene, const yard_colour *colours,
                       bool only_ends)
{
    for (int32_t y = 0; y < picture->height; y++) {
        for (int32_t x = 0; x < picture->width; x++) {
            size_t cell = yard_scene_cell_under(
                scene, (yard_point){(x + 0.5) / picture->scale, (y + 0.5) / picture->scale});
            yard_colour *pixel = &picture->pixels[y * picture->width + x];
            if (!only_ends)
                *pixel = colour_at(scene, colours, cell);
            else if (cell != SIZE_MAX && scene->markings[cell] > YARD_ON_PATH)
                *pixel = scene->markings[cell] == YARD_AT_START ? (yard_colour){0, 160, 0}
                                                                : (yard_colour){0, 60, 255};
        }
    }
}

bool yard_picture_write(const char *path, const yard_scene *scene, const yard_colour *colours)
{
    int32_t longer = yard_max(scene->area.width, scene->area.height);
    int32_t scale = yard_max(1, yard_min(LARGEST_SCALE, WANTED_PIXELS / longer));
    int32_t width = scene->area.width * scale;
    int32_t height = scene->area.height * scale;
    yard_colour *pixels = calloc((size_t)width * (size_t)height, sizeof *pixels);
    if (!pixels) {
        yard_complain("no memory for the picture");
        return false;
    }
    const canvas picture = {pixels, width, height, scale};
    draw_cells(&picture, scene, colours, false);
    for (size_t i = 0; i < scene->strokes.count; i++)
        draw_stroke(&picture, scene->strokes.items[i]);
    draw_cells(&picture, scene, colours, true);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB};
    bool ok = png_image_write_to_file(&image, path, 0, pixels, 0, NULL);
    if (!ok)
        yard_complain("cannot write %s: %s", path, image.message);
    free(pixels);
    return ok;
}
