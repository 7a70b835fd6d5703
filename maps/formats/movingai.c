/* The format of the Moving AI benchmarks: a header (`type octile`, `height H`, `width W`, `map`)
 * and H rows of W letters. Blank lines and spaces around a line make no difference. */
#include <string.h>

#include "maps/formats/readers.h"
#include "maps/world/snapshot.h"

/* Finds the next line that is not blank, and trims it. */
static bool next_line(yard_lines *line)
{
    while (yard_lines_next(line)) {
        line->start += strspn(line->start, " \t");
        while (line->end > line->start && yard_is_blank(line->end[-1]))
            line->end--;
        if (line->start < line->end)
            return true;
    }
    return false;
}

/* Whether the text is `keyword`, a blank and more. */
static bool has_keyword(const char *text, const char *keyword)
{
    return strncasecmp(text, keyword, strlen(keyword)) == 0 && yard_is_blank(text[strlen(keyword)]);
}

static bool read_side(const yard_reading *in, size_t line, const char *name, const char *digits,
                      int64_t *side)
{
    if (*side != 0)
        return YARD_REFUSE(in, line, "%s is given twice", name);
    if (digits[strspn(digits, "0123456789")] || !digits[strspn(digits, "0")])
        return YARD_REFUSE(in, line, "%s must be a whole number from 1 to %d, not \"%s\"", name,
                           YARD_MAX_SIDE, digits);
    return yard_integer(digits, 1, YARD_MAX_SIDE, side) ||
           YARD_REFUSE(in, line, "%s %s is over the limit of %d", name, digits, YARD_MAX_SIDE);
}

static bool read_header(const yard_reading *in, yard_lines *line)
{
    int64_t width = 0;
    int64_t height = 0;
    for (;;) {
        if (!next_line(line))
            return YARD_REFUSE(in, line->number, "the file ends before the header's \"map\" line");
        char text[64];
        snprintf(text, sizeof text, "%.*s", (int)(line->end - line->start), line->start);
        if (strcasecmp(text, "map") == 0)
            break;
        const char *value = text + strcspn(text, " \t");
        value += strspn(value, " \t");
        bool ok = true;
        if (has_keyword(text, "height"))
            ok = read_side(in, line->number, "height", value, &height);
        else if (has_keyword(text, "width"))
            ok = read_side(in, line->number, "width", value, &width);
        else if (!has_keyword(text, "type") || strcasecmp(value, "octile") != 0)
            ok = YARD_REFUSE(
                in, line->number,
                "expected a Moving AI header (\"type octile\", \"height N\", \"width N\", "
                "\"map\"), found \"%.40s\"",
                text);
        if (!ok)
            return false;
    }
    if (width == 0 || height == 0)
        return YARD_REFUSE(in, line->number, "the header has no %s", height ? "width" : "height");
    return yard_reading_allocate(in, width, height);
}

static int terrain_of(const yard_legend *legend, int byte)
{
    if (byte <= ' ' || byte > '~')
        return YARD_UNSET;
    int listed = yard_legend_entry(legend, YARD_KEY_CHARACTERS, (char[]){(char)byte, '\0'});
    if (listed != YARD_UNSET)
        return listed;
    if (strchr(".GS", byte))
        return 1;
    return strchr("@OTW", byte) ? 0 : yard_legend_number(legend, YARD_KEY_DEFAULT);
}

static bool read_row(const yard_reading *in, const yard_lines *line, const int *terrains,
                     uint8_t *row)
{
    int32_t width = in->map->width;
    int32_t x = 0;
    for (; line->start + x < line->end; x++) {
        unsigned char letter = (unsigned char)line->start[x];
        if (terrains[letter] == YARD_UNSET)
            return YARD_REFUSE(
                in, line->number,
                "unknown terrain %s in column %d; expected one of . G S @ O T W, or give "
                "--character C=TERRAIN (world file: characters)",
                yard_sprintf(letter >= ' ' && letter <= '~' ? "'%c'" : "byte 0x%02X", letter).text,
                x + 1);
        if (x == width)
            return YARD_REFUSE(in, line->number, "the row has more than the %d cells of the width",
                               width);
        row[x] = (uint8_t)terrains[letter];
    }
    return x == width ||
           YARD_REFUSE(in, line->number, "the row has %d cells but the width is %d", x, width);
}

bool yard_movingai_read(const yard_reading *in, const yard_source *source)
{
    yard_lines line = {.next = source->text};
    if (!read_header(in, &line))
        return false;
    int terrains[UINT8_MAX + 1];
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        terrains[byte] = terrain_of(in->legend, byte);
    const yard_map *map = in->map;
    for (int32_t y = 0; y < map->height; y++) {
        if (!next_line(&line))
            return YARD_REFUSE(in, line.number + 1, "the file ends after %d of its %d rows", y,
                               map->height);
        if (!read_row(in, &line, terrains, map->terrain + (size_t)y * (size_t)map->width))
            return false;
    }
    return !next_line(&line) ||
           YARD_REFUSE(in, line.number, "there is more after the %d rows of the height",
                       map->height);
}
