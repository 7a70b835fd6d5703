#include "service/picture.h"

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

static yard_colour colour_at(const yard_scene *scene, const yard_colour *ground, size_t cell)
{
    static const yard_colour marked[] = {[YARD_ON_PATH] = {220, 30, 30},
                                         [YARD_AT_START] = {0, 160, 0},
                                         [YARD_AT_GOAL] = {0, 60, 255}};
    if (scene->markings[cell] != YARD_UNMARKED)
        return marked[scene->markings[cell]];
    if (scene->terrain[cell] == 0)
        return (yard_colour){32, 32, 40};
    if (ground)
        return ground[cell];
    uint8_t shade = (uint8_t)(245 - 18 * log2(scene->terrain[cell]));
    return (yard_colour){shade, shade, shade};
}

bool yard_picture_write(const char *path, const yard_scene *scene, const yard_colour *ground)
{
    int32_t longer = yard_max(scene->area.width, scene->area.height);
    size_t scale = (size_t)yard_max(1, yard_min(LARGEST_SCALE, WANTED_PIXELS / longer));
    size_t columns = (size_t)scene->area.width;
    size_t width = columns * scale;
    size_t height = (size_t)scene->area.height * scale;
    yard_colour *pixels = calloc(width * height, sizeof *pixels);
    if (!pixels) {
        yard_complain("no memory for the picture");
        return false;
    }
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            pixels[y * width + x] = colour_at(scene, ground, y / scale * columns + x / scale);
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
