/* A table with a value for each cell, as spreadsheets and scripts write it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "maps/formats/readers.h"
#include "maps/formats/rows.h"

enum {
    MAX_VALUE_BYTES = 63,
    MIN_LABELS = 4, /* a shorter run such as 1,2,3 is as likely to be terrain */
};

typedef struct {
    const yard_reading *in;
    yard_rows rows;
    char separator;   /* ' ' stands for any run of spaces and tabs */
    bool lists_blank; /* the legend gives the empty value a terrain */
    bool has_legend;
    size_t row_count;
    bool has_separator;
    size_t long_line;  /* the first with more than one character, or 0 */
    size_t first_line; /* the first with a value, or 0 */
    json_t *title;     /* the set of that line's values, for as long as they may be a title */
} table;

#define CHARACTER_ROWS                                                                             \
    "its lines have no separators; if each character is a cell, give --character C=TERRAIN for "   \
    "each, as in --character 0=open --character 1=blocked (world file: characters), and if it is " \
    "one column, end each line with a comma"

static bool has_rows_of_characters(const table *csv)
{
    return !csv->has_separator && csv->long_line;
}

/* Takes off the separators and empty values that follow the last value. */
static yard_lines trimmed(yard_lines line)
{
    while (line.end > line.start) {
        if (strchr(" \t,;|", line.end[-1]))
            line.end--;
        else if (line.end - line.start >= 2 && memcmp(line.end - 2, "\"\"", 2) == 0)
            line.end -= 2;
        else
            break;
    }
    return line;
}

/* 0 for none. Beside semicolons or tabs, a comma is a decimal mark. */
static char separator_in(const char *start, const char *end)
{
    const char *separator = ";\t,|";
    while (*separator && !memchr(start, *separator, (size_t)(end - start)))
        separator++;
    return *separator;
}

/* The first line that has a separator before a value decides, or else the first that has any. */
static char find_separator(yard_lines line, int64_t skipped)
{
    char trailing = 0;
    bool has_spaces = false;
    while (yard_lines_next(&line)) {
        if ((int64_t)line.number <= skipped)
            continue;
        const char *end = trimmed(line).end;
        char inner = separator_in(line.start, end);
        if (inner)
            return inner;
        const char *first = line.start + strspn(line.start, " ");
        has_spaces = has_spaces || (first < end && memchr(first, ' ', (size_t)(end - first)));
        if (has_spaces && !separator_in(end, line.end))
            break;
        if (!trailing)
            trailing = separator_in(end, line.end);
    }
    if (trailing && !has_spaces)
        return trailing;
    return ' ';
}

/* Writes "+07", "7.0", "7,00" and numpy's "7.000e+00" as "7". */
static void respell_number(char value[static MAX_VALUE_BYTES + 1])
{
    bool is_plain = value[0] != '0' && !value[strspn(value, "0123456789")];
    if (is_plain || strcmp(value, "0") == 0 || value[strspn(value, "0123456789+-.,eE")])
        return;
    char dotted[MAX_VALUE_BYTES + 1];
    memcpy(dotted, value, strlen(value) + 1);
    char *comma = strchr(dotted, ',');
    if (comma)
        *comma = '.';
    char *end;
    double number = strtod(dotted, &end);
    if (!*end && fabs(number) <= UINT32_MAX && number == floor(number))
        snprintf(value, MAX_VALUE_BYTES + 1, "%lld", (long long)number);
}

/* Takes the line's next value and the separator after it. `start` is NULL after the last. */
static bool take_value(const table *csv, yard_lines *line, char value[static MAX_VALUE_BYTES + 1])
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
        else if (!is_padding && length < MAX_VALUE_BYTES)
            value[length++] = *at;
        else if (!yard_is_blank(*at))
            return YARD_REFUSE(
                csv->in, line->number, "a value is over the limit of %d bytes%s", MAX_VALUE_BYTES,
                has_rows_of_characters(csv) && csv->separator == ' ' ? "; " CHARACTER_ROWS : "");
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
    if (!yard_integer(value, 0, UINT8_MAX, &own))
        own = YARD_UNSET;
    /* A spreadsheet capitalises what is typed into it. */
    const char *listed =
        own == YARD_UNSET ? yard_legend_spelling(legend, YARD_KEY_VALUES, value) : NULL;
    /* A file that needs a legend may hold tile numbers, which are not costs. */
    return yard_symbol_terrain(&csv->rows.symbols, listed ? listed : value,
                               csv->has_legend ? YARD_UNSET : (int)own, (int)own, line);
}

/* A title or a header is words that the legend does not list and that the sheet has only once. */
static bool watch_for_title(table *csv, const char *value, size_t line)
{
    if (!csv->title || !value[0])
        return true;
    csv->first_line = csv->first_line ? csv->first_line : line;
    int64_t number;
    bool is_first = line == csv->first_line;
    if (json_object_get(csv->title, value) ||
        (is_first && (yard_integer(value, INT64_MIN, INT64_MAX, &number) ||
                      yard_legend_spelling(csv->in->legend, YARD_KEY_VALUES, value)))) {
        json_decref(csv->title);
        csv->title = NULL;
        return true;
    }
    return !is_first || yard_got_memory(csv->in, json_object_set_new_nocheck(csv->title, value,
                                                                             json_null()) == 0);
}

/* The default would make it a row of cells, and move the map down. A few single characters are
 * more likely marks, such as S for a start. */
static bool check_title(const table *csv)
{
    size_t count = json_object_size(csv->title);
    for (void *at = json_object_iter(csv->title); at; at = json_object_iter_next(csv->title, at)) {
        const char *word = json_object_iter_key(at);
        if (count >= MIN_LABELS || word[yard_character_size(word)])
            return YARD_AMBIGUOUS(csv->in, csv->first_line,
                                  "\"%s\" may be a title or a header; give --skip-rows %zu if it "
                                  "is, or --value \"%s=TERRAIN\" if it is a cell (world file: "
                                  "skip_rows, values)",
                                  word, csv->first_line, word);
    }
    return true;
}

static bool read_row(table *csv, yard_lines line)
{
    int skipped = yard_legend_number(csv->in->legend, YARD_KEY_SKIP_COLUMNS);
    const char *line_end = line.end;
    if (!csv->lists_blank)
        line = trimmed(line);
    const char *written_end = line.end;
    bool is_blank_line = line.start == line.end;
    int64_t column = 0;
    do {
        char value[MAX_VALUE_BYTES + 1];
        if (!take_value(csv, &line, value))
            return false;
        if (column++ < skipped)
            continue;
        if (!watch_for_title(csv, value, line.number))
            return false;
        if (!value[0] && !csv->lists_blank)
            csv->rows.open.blanks++;
        else if (!yard_rows_add_cell(&csv->rows, terrain_of(csv, value, line.number), line.number))
            return false;
    } while (line.start);
    for (const char *at = written_end; csv->separator != ' ' && at < line_end; at++)
        if (*at == csv->separator && column++ >= skipped)
            csv->rows.open.blanks++;
    csv->has_separator = csv->has_separator || column > 1;
    csv->row_count += !is_blank_line;
    return yard_rows_end_row(&csv->rows, line.number, is_blank_line);
}

/* pandas and spreadsheets put the columns' numbers first, and those would pass for terrain. */
static bool check_first_row(const table *csv, yard_lines line)
{
    int64_t count = 0;
    int64_t first = 0;
    for (int64_t number; line.start; count++) {
        char value[MAX_VALUE_BYTES + 1];
        if (!take_value(csv, &line, value))
            return false;
        if (!yard_integer(value, count + first, count ? count + first : 1, &number))
            return true;
        first = number - count;
    }
    return count < MIN_LABELS ||
           YARD_REFUSE(csv->in, line.number,
                       "the first row counts up like column numbers; give --skip-rows %zu if it is "
                       "a header, or --skip-rows 0 if it is terrain (world file: skip_rows)",
                       line.number);
}

static bool read_rows(table *csv, const char *text)
{
    int64_t skipped = yard_legend_number(csv->in->legend, YARD_KEY_SKIP_ROWS);
    yard_lines line = {.next = text};
    if (strncmp(text, "sep=", 4) == 0 && strcspn(text, "\n") == 5 && yard_lines_next(&line))
        csv->separator = text[4]; /* Excel's hint */
    else
        csv->separator = find_separator(line, skipped);
    while (yard_lines_next(&line)) {
        while (line.end > line.start && line.end[-1] == ' ')
            line.end--;
        if (line.start == line.end || (int64_t)line.number <= skipped)
            continue;
        if (!csv->long_line && line.end - line.start - (ptrdiff_t)strspn(line.start, " ") > 1)
            csv->long_line = line.number;
        if (csv->row_count == 0 && skipped == YARD_UNSET &&
            !check_first_row(csv, csv->lists_blank ? line : trimmed(line)))
            return false;
        if (!read_row(csv, line))
            return false;
    }
    return true;
}

/* With no legend the numbers are terrain, unless they look like another convention's. */
static bool check_convention(const table *csv)
{
    const bool *has = csv->rows.is_written;
    int kinds = 0; /* of value, other than 0 */
    int highest = 0;
    for (int value = 1; value <= UINT8_MAX; value++) {
        kinds += has[value];
        highest = has[value] ? value : highest;
    }
    yard_reading_note(csv->in, "0 blocks, and any other value is its cell's cost");
    /* Masks and occupancy grids mark their walls with these. */
    if (has[0] && kinds <= 1 && (highest <= 1 || highest == 100 || highest == UINT8_MAX)) {
        int other = highest ? highest : 1;
        return YARD_AMBIGUOUS(csv->in, 0,
                              "it holds only 0 and %d, and either may be the walls; give --value "
                              "0=open --value %d=blocked, or --value 0=blocked --value %d=open "
                              "(world file: values)",
                              other, other, other);
    }
    return has[0] || highest < UINT8_MAX ||
           YARD_AMBIGUOUS(csv->in, 0,
                          "it has 255 and no 0; give --value 255=blocked --default value if 255 is "
                          "a wall, or --default value if it is a cost (world file: values, "
                          "default)");
}

bool yard_csv_read(const yard_reading *in, const yard_source *source)
{
    table csv = {
        .in = in,
        .rows.symbols = {.in = in, .key = YARD_KEY_VALUES},
        .lists_blank = yard_legend_entry(in->legend, YARD_KEY_VALUES, "") != YARD_UNSET,
        .has_legend = in->legend->of[YARD_KEY_VALUES] || in->legend->of[YARD_KEY_DEFAULT],
    };
    bool may_hide_title = yard_legend_number(in->legend, YARD_KEY_DEFAULT) >= 0 &&
                          yard_legend_number(in->legend, YARD_KEY_SKIP_ROWS) != 0;
    csv.title = may_hide_title ? json_object() : NULL;
    bool ok =
        (!may_hide_title || yard_got_memory(in, csv.title)) && read_rows(&csv, source->text) &&
        (!has_rows_of_characters(&csv) || YARD_AMBIGUOUS(in, csv.long_line, CHARACTER_ROWS)) &&
        yard_rows_finish(&csv.rows, "values",
                         has_rows_of_characters(&csv)
                             ? CHARACTER_ROWS
                             : "give --value V=TERRAIN (--value =TERRAIN for empty cells), "
                               "with --default TERRAIN or --default value for the rest, or "
                               "drop headers with --skip-rows N and --skip-columns N (world "
                               "file: values, default, skip_rows, skip_columns)") &&
        (csv.row_count < 2 || check_title(&csv)) && (csv.has_legend || check_convention(&csv));
    json_decref(csv.title);
    yard_rows_free(&csv.rows);
    return ok;
}
