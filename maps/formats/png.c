/* A picture with a pixel for each cell. Colours are taken as stored, with no gamma correction. */
#include <png.h>
#include <string.h>

#include "maps/formats/readers.h"
#include "maps/formats/symbols.h"

enum { HEADER_NAME_AT = 12, WIDTH_AT = 16, HEIGHT_AT = 20, SIZE_END = 24 };

static void give_bytes(png_structp png, png_bytep out, size_t size)
{
    yard_source *unread = png_get_io_ptr(png);
    if (size > unread->size)
        png_error(png, "the file is cut short");
    memcpy(out, unread->text, size);
    unread->text += size;
    unread->size -= size;
}

static void on_error(png_structp png, png_const_charp message)
{
    yard_reading_fault(png_get_error_ptr(png), 0, "not a valid PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* Leaves rows of 8-bit RGB or RGBA in `info`. */
static bool decode(png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    /* Text and colour profiles are not needed, and may be compressed a thousandfold. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_benign_errors(png, 0);
    png_read_png(png, info,
                 PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_SCALE_16 | PNG_TRANSFORM_GRAY_TO_RGB, NULL);
    return true;
}

static uint8_t terrain_of(yard_symbols *symbols, const uint8_t *pixel, uint32_t rgba)
{
    const yard_legend *legend = symbols->in->legend;
    int threshold = yard_legend_number(legend, YARD_KEY_THRESHOLD);
    int brightness = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
    bool is_opaque = (rgba & 0xFF) == 0xFF;
    bool is_grey = is_opaque && pixel[0] == pixel[1] && pixel[1] == pixel[2];
    int usual = YARD_UNSET;
    if (threshold != YARD_UNSET && is_opaque)
        usual = brightness >= threshold;
    else if (!legend->of[YARD_KEY_DEFAULT] && is_grey && (pixel[0] == 0 || pixel[0] == UINT8_MAX))
        usual = pixel[0] != 0;
    return yard_symbol_terrain(symbols, yard_colour_name(rgba).text, usual,
                               is_grey ? pixel[0] : YARD_UNSET, 0);
}

static bool read_pixels(const yard_reading *in, png_bytepp rows, size_t channels)
{
    enum { REMEMBERED = 251 };
    struct {
        uint32_t rgba;
        uint8_t terrain;
        bool is_set;
    } recent[REMEMBERED] = {0};
    yard_symbols symbols = {.in = in, .key = YARD_KEY_COLOURS};
    uint8_t *cell = in->map->terrain;
    for (int32_t y = 0; y < in->map->height && !symbols.unknown.is_full; y++) {
        const uint8_t *pixel = rows[y];
        for (int32_t x = 0; x < in->map->width; x++, pixel += channels) {
            uint32_t rgba = (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]) << 8 |
                            (channels == 4 ? pixel[3] : UINT8_MAX);
            size_t slot = rgba % REMEMBERED;
            if (!recent[slot].is_set || recent[slot].rgba != rgba) {
                recent[slot].rgba = rgba;
                recent[slot].terrain = terrain_of(&symbols, pixel, rgba);
                recent[slot].is_set = true;
            }
            *cell++ = recent[slot].terrain;
        }
    }
    return yard_symbols_check(&symbols, "colours",
                              "black blocks and white is open, and the rest need --colour "
                              "RRGGBB=TERRAIN, --threshold N or --default TERRAIN (world file: "
                              "colours, threshold, default)");
}

bool yard_png_read(const yard_reading *in, const yard_source *source)
{
    /* The size comes first, so that no picture over the limit is unpacked. */
    png_const_bytep bytes = (png_const_bytep)source->text;
    if (source->size < SIZE_END || memcmp(bytes + HEADER_NAME_AT, "IHDR", 4) != 0)
        return YARD_REFUSE(in, 0, "not a valid PNG: its header is cut short or damaged");
    if (!yard_reading_allocate(in, png_get_uint_32(bytes + WIDTH_AT),
                               png_get_uint_32(bytes + HEIGHT_AT)))
        return false;
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, (void *)in, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    yard_source unread = *source;
    png_set_read_fn(png, &unread, give_bytes);
    bool ok = yard_got_memory(in, info) && decode(png, info) &&
              read_pixels(in, png_get_rows(png, info), png_get_channels(png, info));
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
