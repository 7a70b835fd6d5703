/* Turns a file's characters, values or colours into terrain. It gathers those that the legend
 * leaves out, so that one refusal can list them all. */
#pragma once
#include "maps/base/array.h"
#include "maps/formats/legend.h"

/* Set `in` and `key`, and leave the rest zero. */
typedef struct {
    const yard_reading *in;
    yard_key key;
    yard_listing unknown;
    size_t first_unknown_line;
} yard_symbols;

/* The legend's entry, else `usual`, else the legend's default, which may ask for the symbol's `own`
 * number. Either may be YARD_UNSET. An unknown symbol is remembered, and gives 0. */
uint8_t yard_symbol_terrain(yard_symbols *symbols, const char *name, int usual, int own,
                            size_t line);

/* Refuses if any was unknown. `advice` names the flags that would help. */
bool yard_symbols_check(const yard_symbols *symbols, const char *plural, const char *advice);

/* Rows whose number and width are not known beforehand. Set `in`, and leave the rest zero. */
typedef struct {
    const yard_reading *in;
    YARD_ARRAY(uint8_t) cells;
    YARD_ARRAY(size_t) ends; /* of each row, in `cells` */
    size_t widest;
    size_t uneven_line, uneven_width; /* of the first row that is not as wide as the first */
} yard_rows;

bool yard_rows_add_cell(yard_rows *rows, uint8_t terrain, size_t line);
bool yard_rows_end_row(yard_rows *rows, size_t line);

/* Makes them the map's terrain. Uneven rows are refused unless the legend pads them. */
bool yard_rows_finish(const yard_rows *rows);

void yard_rows_free(yard_rows *rows);
