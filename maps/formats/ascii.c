/* Plain text with a character for each cell. */
#include <ctype.h>
#include <string.h>

#include "maps/formats/readers.h"
#include "maps/formats/symbols.h"

static bool read_row(yard_rows *rows, yard_symbols *symbols, const yard_lines *line)
{
    for (const char *at = line->start; at < line->end;) {
        size_t size = yard_character_size(at);
        if (size == 0)
            return YARD_REFUSE(rows->in, line->number,
                               "byte 0x%02X is not UTF-8; save the file as UTF-8",
                               (unsigned char)*at);
        char name[5] = {0};
        memcpy(name, at, size);
        int usual = *at == '#' ? 0 : *at == '.' ? 1 : YARD_UNSET;
        int own = isdigit((unsigned char)*at) ? *at - '0' : YARD_UNSET;
        if (!yard_rows_add_cell(rows, yard_symbol_terrain(symbols, name, usual, own, line->number),
                                line->number))
            return false;
        at += size;
    }
    return yard_rows_end_row(rows, line->number);
}

static bool read_rows(yard_rows *rows, yard_symbols *symbols, const char *text)
{
    const yard_legend *legend = rows->in->legend;
    bool spaces_are_cells = yard_legend_entry(legend, YARD_KEY_CHARACTERS, " ") != YARD_UNSET;
    int64_t skipped = yard_legend_number(legend, YARD_KEY_SKIP_ROWS);
    size_t last_row_line = 0;
    for (yard_lines line = {.next = text}; yard_lines_next(&line);) {
        while (!spaces_are_cells && line.end > line.start && yard_is_blank(line.end[-1]))
            line.end--;
        if (line.start == line.end || (int64_t)line.number <= skipped)
            continue;
        /* An empty line between rows may be a row whose spaces an editor took away. */
        while (last_row_line && ++last_row_line < line.number)
            if (!yard_rows_end_row(rows, last_row_line))
                return false;
        last_row_line = line.number;
        if (!read_row(rows, symbols, &line))
            return false;
    }
    return true;
}

bool yard_ascii_read(const yard_reading *in, const yard_source *source)
{
    yard_rows rows = {.in = in};
    yard_symbols symbols = {.in = in, .key = YARD_KEY_CHARACTERS};
    bool ok = read_rows(&rows, &symbols, source->text) &&
              yard_symbols_check(&symbols, "characters",
                                 "in plain text # blocks and . is open, and the rest need "
                                 "--character C=TERRAIN or --default TERRAIN (world file: "
                                 "characters, default)") &&
              yard_rows_finish(&rows);
    yard_rows_free(&rows);
    return ok;
}
