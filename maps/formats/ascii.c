/* Plain text with a character for each cell. */
#include <ctype.h>
#include <string.h>

#include "maps/formats/readers.h"
#include "maps/formats/rows.h"

typedef struct {
    const yard_reading *in;
    yard_rows rows;
    bool lists_space;
    bool is_checked[UINT8_MAX + 1]; /* by check_letter_case */
} text_map;

/* X may be a slip for x, which the default would hide, or a thing of its own. */
static bool check_letter_case(text_map *text, const char *name, size_t line)
{
    unsigned char letter = (unsigned char)name[0];
    const yard_legend *legend = text->in->legend;
    if (text->is_checked[letter] || !legend->of[YARD_KEY_DEFAULT])
        return true;
    text->is_checked[letter] = true;
    const char *listed = yard_legend_spelling(legend, YARD_KEY_CHARACTERS, name);
    return !listed || listed == name ||
           YARD_AMBIGUOUS(text->in, line,
                          "\"%s\" has a terrain and \"%s\" would take the default; give "
                          "--character %s=TERRAIN too (world file: characters)",
                          listed, name, name);
}

static bool read_character(text_map *text, const char *name, size_t line)
{
    if (name[0] == ' ' && !text->lists_space) {
        text->rows.open.blanks++;
        return true;
    }
    int built_in = name[0] == '#' ? 0 : name[0] == '.' ? 1 : YARD_UNSET;
    int own = isdigit((unsigned char)name[0]) ? name[0] - '0' : YARD_UNSET;
    uint8_t terrain = yard_symbol_terrain(&text->rows.symbols, name, built_in, own, line);
    return check_letter_case(text, name, line) && yard_rows_add_cell(&text->rows, terrain, line);
}

static bool read_row(text_map *text, const yard_lines *line)
{
    const char *end = line->end;
    while (!text->lists_space && end > line->start && yard_is_blank(end[-1]))
        end--;
    for (const char *at = line->start; at < end;) {
        size_t size = yard_character_size(at);
        if (size == 0)
            return YARD_REFUSE(text->in, line->number,
                               "byte 0x%02X is not UTF-8; save the file as UTF-8",
                               (unsigned char)*at);
        char name[5] = {0};
        memcpy(name, at, size);
        if (!read_character(text, name, line->number))
            return false;
        at += size;
    }
    text->rows.open.blanks += strspn(end, " ");
    return yard_rows_end_row(&text->rows, line->number, end == line->start);
}

bool yard_ascii_read(const yard_reading *in, const yard_source *source)
{
    text_map text = {
        .in = in,
        .rows.symbols = {.in = in, .key = YARD_KEY_CHARACTERS},
        .lists_space = yard_legend_entry(in->legend, YARD_KEY_CHARACTERS, " ") != YARD_UNSET,
    };
    int64_t skipped = yard_legend_number(in->legend, YARD_KEY_SKIP_ROWS);
    bool ok = true;
    for (yard_lines line = {.next = source->text}; ok && yard_lines_next(&line);)
        ok = (int64_t)line.number <= skipped || read_row(&text, &line);
    ok = ok && yard_rows_finish(&text.rows, "characters",
                                "in plain text # blocks and . is open, and the rest need "
                                "--character C=TERRAIN or --default TERRAIN (world file: "
                                "characters, default)");
    yard_rows_free(&text.rows);
    return ok;
}
