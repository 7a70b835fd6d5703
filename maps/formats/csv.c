/* A table with a value for each cell, as spreadsheets and scripts write it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "maps/formats/readers.h"
#include "maps/formats/symbols.h"

enum {
    LONGEST_VALUE = 63,
    FEWEST_LABELS = 4, /* a shorter run such as 1,2,3 is as likely to be terrain */
};

typedef struct {
    const yard_reading *in;
    yard_rows rows;
    yard_symbols symbols;
    char separator; /* 0 until the first row; ' ' stands for any run of blanks */
    bool empty_is_a_cell;
} table;

static char find_separator(const yard_lines *line)
{
    const char *end = line->end;
    while (end > line->start && yard_is_blank(end[-1]))
        end--;
    /* Beside semicolons or tabs, a comma is a decimal mark. */
    for (const char *separator = ";\t,|"; *separator; separator++)
        if (memchr(line->start, *separator, (size_t)(end - line->start)))
            return *separator;
    return ' ';
}

/* Writes "+07", "7.0", "7,00" and numpy's "7.000e+00" as "7". */
static void respell_number(char value[static LONGEST_VALUE + 1])
{
    bool is_plain = value[0] != '0' && !value[strspn(value, "0123456789")];
    if (is_plain || strcmp(value, "0") == 0 || value[strspn(value, "0123456789+-.,eE")])
        return;
    char dotted[LONGEST_VALUE + 1];
    memcpy(dotted, value, strlen(value) + 1);
    char *comma = strchr(dotted, ',');
    if (comma)
        *comma = '.';
    char *end;
    double number = strtod(dotted, &end);
    if (!*end && fabs(number) <= UINT32_MAX && number == floor(number))
        snprintf(value, LONGEST_VALUE + 1, "%lld", (long long)number);
}

/* Takes the line's next value and the separator after it. `start` is NULL after the last. */
static bool take_value(const table *csv, yard_lines *line, char value[static LONGEST_VALUE + 1])
{
    size_t length = 0;
    bool is_quoted = false;
    const char *at = line->start;
    for (; at < line->end; at++) {
        bool is_padding = length == 0 && yard_is_blank(*at);
        if (!is_quoted &&
            (csv->separator == ' ' ? yard_is_blank(*at) && !is_padding : *at == csv->separator))
            break;
        if (*at == '"')
            is_quoted = !is_quoted;
        else if (!is_padding && length < LONGEST_VALUE)
            value[length++] = *at;
        else if (!yard_is_blank(*at))
            return YARD_REFUSE(csv->in, line->number, "a value is over the limit of %d bytes",
                               LONGEST_VALUE);
    }
    while (length > 0 && yard_is_blank(value[length - 1]))
        length--;
    value[length] = '\0';
    respell_number(value);
    line->start = at < line->end ? at + 1 : NULL;
    return !is_quoted || YARD_REFUSE(csv->in, line->number, "a quotation mark is not closed");
}

static uint8_t terrain_of(table *csv, const char *value, size_t line)
{
    const yard_legend *legend = csv->in->legend;
    int64_t own;
    if (!yard_whole_number(value, 0, UINT8_MAX, &own))
        own = YARD_UNSET;
    /* A file that needs a legend may hold tile numbers, which are not costs. */
    bool has_legend = legend->of[YARD_KEY_VALUES] || legend->of[YARD_KEY_DEFAULT];
    return yard_symbol_terrain(&csv->symbols, value, has_legend ? YARD_UNSET : (int)own, (int)own,
                               line);
}

static bool read_row(table *csv, yard_lines line)
{
    int skipped = yard_legend_number(csv->in->legend, YARD_KEY_SKIP_COLUMNS);
    for (int64_t column = 0; line.start; column++) {
        char value[LONGEST_VALUE + 1];
        if (!take_value(csv, &line, value))
            return false;
        if (column >= skipped &&
            !yard_rows_add_cell(&csv->rows, terrain_of(csv, value, line.number), line.number))
            return false;
    }
    return yard_rows_end_row(&csv->rows, line.number);
}

/* pandas and spreadsheets put the columns' numbers first, and those would pass for terrain. */
static bool check_first_row(const table *csv, yard_lines line)
{
    int64_t count = 0;
    int64_t first = 0;
    for (int64_t number; line.start; count++) {
        char value[LONGEST_VALUE + 1];
        if (!take_value(csv, &line, value))
            return false;
        if (!yard_whole_number(value, count + first, count ? count + first : 1, &number))
            return true;
        first = number - count;
    }
    return count < FEWEST_LABELS ||
           YARD_REFUSE(csv->in, line.number,
                       "the first row counts up like column numbers; give --skip-rows %zu if it is "
                       "a header, or --skip-rows 0 if it is terrain (world file: skip_rows)",
                       line.number);
}

/* Spreadsheets pad rows with empty values, and add rows of them. */
static void trim(const table *csv, yard_lines *line)
{
    const char *padding = csv->empty_is_a_cell ? " " : " \t,;|";
    while (line->end > line->start) {
        if (strchr(padding, line->end[-1]))
            line->end--;
        else if (!csv->empty_is_a_cell && line->end - line->start >= 2 &&
                 memcmp(line->end - 2, "\"\"", 2) == 0)
            line->end -= 2;
        else
            break;
    }
}

static bool read_rows(table *csv, const char *text)
{
    int64_t skipped = yard_legend_number(csv->in->legend, YARD_KEY_SKIP_ROWS);
    for (yard_lines line = {.next = text}; yard_lines_next(&line);) {
        if (line.number == 1 && line.end - line.start == 5 && strncmp(text, "sep=", 4) == 0) {
            csv->separator = text[4]; /* Excel's hint */
            continue;
        }
        trim(csv, &line);
        if (line.start == line.end || (int64_t)line.number <= skipped)
            continue;
        if (!csv->separator)
            csv->separator = find_separator(&line);
        if (csv->rows.ends.count == 0 && skipped == YARD_UNSET && !check_first_row(csv, line))
            return false;
        if (!read_row(csv, line))
            return false;
    }
    return true;
}

bool yard_csv_read(const yard_reading *in, const yard_source *source)
{
    table csv = {
        .in = in,
        .rows.in = in,
        .symbols = {.in = in, .key = YARD_KEY_VALUES},
        .empty_is_a_cell = yard_legend_entry(in->legend, YARD_KEY_VALUES, "") != YARD_UNSET,
    };
    bool ok =
        read_rows(&csv, source->text) &&
        yard_symbols_check(&csv.symbols, "values",
                           "give --value V=TERRAIN, with --default TERRAIN or --default value "
                           "for the rest, or drop headers with --skip-rows N and "
                           "--skip-columns N (world file: values, default, skip_rows, "
                           "skip_columns)") &&
        yard_rows_finish(&csv.rows);
    if (!in->legend->of[YARD_KEY_VALUES] && !in->legend->of[YARD_KEY_DEFAULT])
        yard_reading_note(in, "0 blocks, and any other value is its cell's cost");
    yard_rows_free(&csv.rows);
    return ok;
}
