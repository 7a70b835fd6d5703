/* Gathers the rows of a CSV or text map, whose size is not known beforehand.
 *
 * A *blank* is an empty value or a space that the legend does not list. Blanks round the written
 * cells may be floor, or padding that a spreadsheet or an editor added. They are floor if the
 * default is a terrain and the map depends on it: there are blanks among the written cells too, or
 * no written cell has that terrain. */
#pragma once
#include "maps/base/array.h"
#include "maps/formats/symbols.h"

typedef struct {
    size_t line;
    size_t width;  /* up to its last written cell */
    size_t blanks; /* after that */
    bool is_blank_line;
} yard_row;

/* Set `symbols`, with the key YARD_KEY_VALUES for a sheet (a CSV), and leave the rest zero. */
typedef struct {
    yard_symbols symbols;
    YARD_ARRAY(uint8_t) cells; /* each row's first `width` */
    YARD_ARRAY(yard_row) rows;
    yard_row open; /* the one being read; the caller adds to its `blanks` */
    size_t blank_line_count;
    bool has_inner_blank;
    bool has_first_column;          /* some row begins with a written cell */
    bool is_written[UINT8_MAX + 1]; /* by terrain */
} yard_rows;

bool yard_rows_add_cell(yard_rows *rows, uint8_t terrain, size_t line);

bool yard_rows_end_row(yard_rows *rows, size_t line, bool is_blank_line);

/* Makes them the map's terrain. Refuses unknown symbols, as yard_symbols_check does, and uneven
 * rows unless the legend pads them. */
bool yard_rows_finish(yard_rows *rows, const char *plural, const char *advice);

void yard_rows_free(yard_rows *rows);
