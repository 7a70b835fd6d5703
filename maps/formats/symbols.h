/* Turns a file's characters, values or colours into terrain. It gathers those that the legend
 * leaves out, so that one refusal can list them all. */
#pragma once
#include "maps/formats/legend.h"

/* Set `in` and `key`, and leave the rest zero. */
typedef struct {
    const yard_reading *in;
    yard_key key;
    yard_listing unknown;
    size_t first_unknown_line;
} yard_symbols;

/* The legend's entry, else the terrain that is `built_in` to the format, else the legend's default,
 * which may ask for the symbol's `own` number. Either argument may be YARD_UNSET. An unknown symbol
 * is remembered, and gives 0. */
uint8_t yard_symbol_terrain(yard_symbols *symbols, const char *name, int built_in, int own,
                            size_t line);

/* Refuses if any was unknown. `advice` names the flags that would help. */
bool yard_symbols_check(const yard_symbols *symbols, const char *plural, const char *advice);
