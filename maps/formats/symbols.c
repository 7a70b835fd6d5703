#include "maps/formats/symbols.h"

uint8_t yard_symbol_terrain(yard_symbols *symbols, const char *name, int built_in, int own,
                            size_t line)
{
    int terrain = yard_legend_entry(symbols->in->legend, symbols->key, name);
    if (terrain == YARD_UNSET)
        terrain = built_in;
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
