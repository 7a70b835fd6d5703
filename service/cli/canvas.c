#include "service/cli/canvas.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "service/base/complain.h"

bool yard_canvas_open(yard_canvas *canvas, yard_colour background)
{
    canvas->pixels = calloc((size_t)canvas->width * (size_t)canvas->height, sizeof *canvas->pixels);
    if (!canvas->pixels)
        return !yard_complain("no memory for the picture");
    yard_canvas_fill(canvas, (yard_rect){0, 0, canvas->width, canvas->height}, background);
    return true;
}

bool yard_canvas_save(const yard_canvas *canvas, const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGB};
    return png_image_write_to_file(&image, path, 0, canvas->pixels, 0, NULL) ||
           !yard_complain("cannot write %s: %s", path, image.message);
}

void yard_canvas_fill(const yard_canvas *canvas, yard_rect rect, yard_colour colour)
{
    rect = yard_rect_overlap(rect, (yard_rect){0, 0, canvas->width, canvas->height});
    for (int32_t y = rect.y; y < rect.y + rect.height; y++)
        for (int32_t x = rect.x; x < rect.x + rect.width; x++)
            *yard_canvas_pixel(canvas, x, y) = colour;
}

static const char letters[] = "0123456789DFLNOPRUW#";
static const char *const letter_rows[YARD_LETTER_HEIGHT] = {
    /* clang-format off */
    " ###    #    ###  ####  #   # #####  ###  #####  ###   ###  ####  ##### #     #   #  ###  ####  ####  #   # #   #       ",
    "#   #  ##   #   #     # #   # #     #         # #   # #   # #   # #     #     ##  # #   # #   # #   # #   # #   # ##### ",
    "#  ##   #       #     # #   # ####  #        #  #   # #   # #   # #     #     ##  # #   # #   # #   # #   # #   # ##### ",
    "# # #   #      #   ###  #####     # ####    #    ###   #### #   # ####  #     # # # #   # ####  ####  #   # # # # ##### ",
    "##  #   #     #       #     #     # #   #   #   #   #     # #   # #     #     #  ## #   # #     # #   #   # # # # ##### ",
    "#   #   #    #        #     # #   # #   #   #   #   #     # #   # #     #     #  ## #   # #     #  #  #   # ## ## ##### ",
    " ###   ###  ##### ####      #  ###   ###    #    ###   ###  ####  #     ##### #   #  ###  #     #   #  ###  #   #       ",
    /* clang-format on */
};

void yard_canvas_write(const yard_canvas *canvas, yard_cell corner, int32_t dot, const char *text,
                       yard_colour colour)
{
    for (; *text; text++, corner.x += YARD_LETTER_WIDTH * dot) {
        const char *letter = strchr(letters, *text);
        for (int32_t y = 0; letter && y < YARD_LETTER_HEIGHT; y++)
            for (int32_t x = 0; x < YARD_LETTER_WIDTH; x++)
                if (letter_rows[y][(letter - letters) * YARD_LETTER_WIDTH + x] == '#')
                    yard_canvas_fill(canvas,
                                     (yard_rect){corner.x + x * dot, corner.y + y * dot, dot, dot},
                                     colour);
    }
}
