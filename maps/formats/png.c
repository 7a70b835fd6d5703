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

/* Leaves rows of RGB or RGBA, with 8 or 16 bits a sample, in `info`. */
static bool decode(png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    /* Text and colour profiles are not needed, and may be compressed a thousandfold. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_benign_errors(png, 0);
    png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_GRAY_TO_RGB, NULL);
    return true;
}

/* Makes 16-bit samples 8-bit, in place. A picture of costs holds small numbers, which are kept. Any
 * other uses the whole range, which is scaled. */
static bool narrow_samples(const yard_reading *in, png_bytepp rows, size_t channels)
{
    enum { SCALE = UINT16_MAX / UINT8_MAX, ALPHA = 3 };
    size_t count = (size_t)in->map->width * channels;
    unsigned highest = 0;
    unsigned lowest = UINT16_MAX; /* above 0 */
    for (int32_t y = 0; y < in->map->height; y++) {
        for (size_t i = 0; i < count; i++) {
            unsigned sample = i % channels == ALPHA ? 0 : png_get_uint_16(rows[y] + 2 * i);
            highest = sample > highest ? sample : highest;
            lowest = sample && sample < lowest ? sample : lowest;
        }
    }
    bool is_small = highest > 0 && highest <= UINT8_MAX;
    bool are_costs = yard_legend_number(in->legend, YARD_KEY_DEFAULT) == YARD_OWN_VALUE;
    if (is_small && !are_costs &&
        !YARD_AMBIGUOUS(in, 0,
                        "its 16-bit values are at most %u, and would all pass for black; give "
                        "--default value if they are terrain (world file: default)",
                        highest))
        return false;
    if (!is_small && are_costs && lowest <= SCALE / 2 &&
        !YARD_AMBIGUOUS(in, 0,
                        "its 16-bit values reach %u, and scaling them to 255 would make %u a wall; "
                        "save costs as 0 to 255, or give --threshold N in place of --default value",
                        highest, lowest))
        return false;
    for (int32_t y = 0; y < in->map->height; y++) {
        for (size_t i = 0; i < count; i++) {
            unsigned sample = png_get_uint_16(rows[y] + 2 * i);
            bool is_kept = is_small && are_costs && i % channels != ALPHA;
            rows[y][i] = (uint8_t)(is_kept ? sample : (sample + SCALE / 2) / SCALE);
        }
    }
    return true;
}

static bool lists_colour_that(const yard_legend *legend, bool blocks)
{
    json_t *colours = legend->of[YARD_KEY_COLOURS];
    for (void *at = json_object_iter(colours); at; at = json_object_iter_next(colours, at))
        if ((json_integer_value(json_object_iter_value(at)) == 0) == blocks)
            return true;
    return false;
}

/* Whether black, or else white, takes the default in place of its built-in meaning. */
static bool takes_default(const yard_reading *in, bool is_black)
{
    int fallback = yard_legend_number(in->legend, YARD_KEY_DEFAULT);
    if (fallback < 0)
        return fallback == YARD_OWN_VALUE;
    int other = yard_legend_entry(in->legend, YARD_KEY_COLOURS, is_black ? "#ffffff" : "#000000");
    if (other != YARD_UNSET && (other == 0) == is_black) /* the picture is a negative */
        return true;
    /* A stored world file keeps its meaning, unless that is a map with no walls or no floor. */
    if (!in->has_world_file ||
        ((fallback == 0) != is_black && !lists_colour_that(in->legend, is_black)))
        return false;
    if (fallback != !is_black && yard_legend_entry(in->legend, YARD_KEY_COLOURS,
                                                   is_black ? "#000000" : "#ffffff") == YARD_UNSET)
        yard_reading_note(in, "%s takes the default; list it under colours to change that",
                          is_black ? "black" : "white");
    return true;
}

static uint8_t terrain_of(yard_symbols *symbols, const uint8_t *pixel, uint32_t rgba)
{
    int threshold = yard_legend_number(symbols->in->legend, YARD_KEY_THRESHOLD);
    int brightness = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
    bool is_opaque = (rgba & 0xFF) == 0xFF;
    bool is_grey = is_opaque && pixel[0] == pixel[1] && pixel[1] == pixel[2];
    int built_in = YARD_UNSET;
    if (threshold != YARD_UNSET && is_opaque)
        built_in = brightness >= threshold;
    else if (is_grey && (pixel[0] == 0 || pixel[0] == UINT8_MAX) &&
             !takes_default(symbols->in, pixel[0] == 0))
        built_in = pixel[0] != 0;
    return yard_symbol_terrain(symbols, yard_colour_name(rgba).text, built_in,
                               is_grey ? pixel[0] : YARD_UNSET, 0);
}

static bool read_pixels(const yard_reading *in, png_bytepp rows, size_t channels)
{
    enum { CACHE_SIZE = 251 };
    struct {
        uint32_t rgba;
        uint8_t terrain;
        bool is_set;
    } recent[CACHE_SIZE] = {0};
    yard_symbols symbols = {.in = in, .key = YARD_KEY_COLOURS};
    uint8_t *cell = in->map->terrain;
    for (int32_t y = 0; y < in->map->height && !symbols.unknown.is_full; y++) {
        const uint8_t *pixel = rows[y];
        for (int32_t x = 0; x < in->map->width; x++, pixel += channels) {
            uint32_t rgba = (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]) << 8 |
                            (channels == 4 ? pixel[3] : UINT8_MAX);
            size_t slot = rgba % CACHE_SIZE;
            if (!recent[slot].is_set || recent[slot].rgba != rgba) {
                recent[slot].rgba = rgba;
                recent[slot].terrain = terrain_of(&symbols, pixel, rgba);
                recent[slot].is_set = true;
            }
            *cell++ = recent[slot].terrain;
        }
    }
    if (in->has_world_file)
        return yard_symbols_check(&symbols, "colours",
                                  "list them under colours, or give threshold; with default, list "
                                  "black (\"#000000\") and white (\"#ffffff\") under colours too");
    return yard_symbols_check(&symbols, "colours",
                              "black blocks and white is open, and the rest need --colour "
                              "RRGGBB=TERRAIN, --threshold N or --default TERRAIN (world file: "
                              "colours, threshold)");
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
              (png_get_bit_depth(png, info) < 16 ||
               narrow_samples(in, png_get_rows(png, info), png_get_channels(png, info))) &&
              read_pixels(in, png_get_rows(png, info), png_get_channels(png, info));
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
