#include "maps/formats/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "maps/world/snapshot.h"

uint8_t yard_symbol_terrain(yard_symbols *symbols, const char *name, int usual, int own,
                            size_t line)
{
    int terrain = yard_legend_entry(symbols->in->legend, symbols->key, name);
    if (terrain == YARD_UNSET)
        terrain = usual;
    if (terrain == YARD_UNSET)
        terrain = yard_legend_number(symbols->in->legend, YARD_KEY_DEFAULT);
    if (terrain == YARD_OWN_VALUE)
        terrain = own;
    if (terrain != YARD_UNSET)
        return (uint8_t)terrain;
    if (!symbols->unknown.text[0])
        symbols->first_unknown_line = line;
    yard_listing_add(&symbols->unknown, name);
    return 0;
}

bool yard_symbols_check(const yard_symbols *symbols, const char *plural, const char *advice)
{
    return !symbols->unknown.text[0] || YARD_REFUSE(symbols->in, symbols->first_unknown_line,
                                                    "no terrain is given for the %s %s; %s", plural,
                                                    symbols->unknown.text, advice);
}

static size_t open_row_width(const yard_rows *rows)
{
    return rows->cells.count - (rows->ends.count ? rows->ends.items[rows->ends.count - 1] : 0);
}

bool yard_rows_add_cell(yard_rows *rows, uint8_t terrain, size_t line)
{
    if (open_row_width(rows) == YARD_MAX_SIDE)
        return YARD_REFUSE(rows->in, line, "the row is over the limit of %d cells", YARD_MAX_SIDE);
    return yard_got_memory(rows->in, YARD_PUSH(rows->cells, terrain));
}

bool yard_rows_end_row(yard_rows *rows, size_t line)
{
    if (rows->ends.count == YARD_MAX_SIDE)
        return YARD_REFUSE(rows->in, line, "the map is over the limit of %d rows", YARD_MAX_SIDE);
    size_t width = open_row_width(rows);
    if (rows->ends.count > 0 && width != rows->ends.items[0] && !rows->uneven_line) {
        rows->uneven_line = line;
        rows->uneven_width = width;
    }
    if (width > rows->widest)
        rows->widest = width;
    return yard_got_memory(rows->in, YARD_PUSH(rows->ends, rows->cells.count));
}

bool yard_rows_finish(const yard_rows *rows)
{
    const yard_reading *in = rows->in;
    int pad = yard_legend_number(in->legend, YARD_KEY_PAD);
    if (rows->uneven_line && pad == YARD_UNSET)
        return YARD_REFUSE(in, rows->uneven_line,
                           "the row has %zu cells but the first has %zu; unless the file is cut "
                           "short, fill short rows with --pad TERRAIN or drop a title with "
                           "--skip-rows N (world file: pad, skip_rows)",
                           rows->uneven_width, rows->ends.items[0]);
    if (!yard_reading_allocate(in, (int64_t)rows->widest, (int64_t)rows->ends.count))
        return false;
    size_t start = 0;
    for (size_t y = 0; y < rows->ends.count; y++) {
        uint8_t *row = in->map->terrain + y * rows->widest;
        size_t width = rows->ends.items[y] - start;
        memcpy(row, rows->cells.items + start, width);
        memset(row + width, pad, rows->widest - width);
        start += width;
    }
    return true;
}

void yard_rows_free(yard_rows *rows)
{
    free(rows->cells.items);
    free(rows->ends.items);
}
