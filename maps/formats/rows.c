#include "maps/formats/rows.h"

#include <stdlib.h>

#include "maps/world/snapshot.h"

/* What is settled once all rows are known. */
typedef struct {
    size_t first, last;   /* the rows from the first that is no blank line, to the last */
    size_t written_width; /* of the widest row, without its last blanks */
    size_t width;
    int floor; /* the terrain of the blanks round the written cells; YARD_UNSET for padding */
} layout;

static bool is_sheet(const yard_rows *rows)
{
    return rows->symbols.key == YARD_KEY_VALUES;
}

static uint8_t blank_terrain(yard_rows *rows, size_t line)
{
    return yard_symbol_terrain(&rows->symbols, is_sheet(rows) ? "" : " ", YARD_UNSET, YARD_UNSET,
                               line);
}

bool yard_rows_add_cell(yard_rows *rows, uint8_t terrain, size_t line)
{
    const yard_reading *in = rows->symbols.in;
    yard_row *row = &rows->open;
    row->width += row->blanks + 1;
    rows->has_first_column |= row->width == 1;
    if (row->width > YARD_MAX_SIDE)
        return YARD_REFUSE(in, line, "the row is over the limit of %d cells", YARD_MAX_SIDE);
    if (!yard_got_memory(in, YARD_RESERVE(rows->cells, rows->cells.count + row->blanks + 1)))
        return false;
    if (row->blanks > 0) {
        memset(rows->cells.items + rows->cells.count, blank_terrain(rows, line), row->blanks);
        rows->cells.count += row->blanks;
        rows->has_inner_blank = true;
        row->blanks = 0;
    }
    rows->cells.items[rows->cells.count++] = terrain;
    rows->is_written[terrain] = true;
    return true;
}

bool yard_rows_end_row(yard_rows *rows, size_t line, bool is_blank_line)
{
    const yard_reading *in = rows->symbols.in;
    yard_row row = {line, rows->open.width, rows->open.blanks, is_blank_line};
    rows->open = (yard_row){0};
    /* So many are padding, or else make the map too high whether or not more are kept. */
    if (is_blank_line && rows->blank_line_count > 2 * (size_t)YARD_MAX_SIDE)
        return true;
    rows->blank_line_count += is_blank_line;
    if (!is_blank_line && rows->rows.count - rows->blank_line_count == YARD_MAX_SIDE)
        return YARD_REFUSE(in, line, "the map is over the limit of %d rows", YARD_MAX_SIDE);
    return yard_got_memory(in, YARD_PUSH(rows->rows, row));
}

static layout lay_out(const yard_rows *rows)
{
    const yard_legend *legend = rows->symbols.in->legend;
    layout plan = {.first = SIZE_MAX, .floor = YARD_UNSET};
    size_t narrowest = SIZE_MAX; /* with its blanks */
    for (size_t i = 0; i < rows->rows.count; i++) {
        const yard_row *row = &rows->rows.items[i];
        if (row->is_blank_line)
            continue;
        plan.first = i < plan.first ? i : plan.first;
        plan.last = i;
        plan.written_width = row->width > plan.written_width ? row->width : plan.written_width;
        narrowest = row->width + row->blanks < narrowest ? row->width + row->blanks : narrowest;
    }
    plan.width = plan.written_width;
    bool has_inner_blank = rows->has_inner_blank;
    for (size_t i = plan.first; i <= plan.last; i++) {
        const yard_row *row = &rows->rows.items[i];
        if (row->width < plan.width && row->width + row->blanks >= plan.width)
            has_inner_blank = true;
    }
    int terrain = yard_legend_number(legend, YARD_KEY_DEFAULT);
    if (terrain < 0 || (rows->is_written[terrain] && !has_inner_blank))
        return plan;
    plan.floor = terrain;
    if (plan.first == SIZE_MAX && rows->rows.count > 0) /* it is all floor */
        plan.written_width = plan.width = rows->rows.items[0].blanks;
    else if (narrowest != SIZE_MAX && narrowest > plan.width) /* longer rows have stray blanks */
        plan.width = narrowest;
    return plan;
}

/* Scripts often end each line with a separator, which looks like a column of floor. That is in
 * doubt if it would run outside a wall, with no margin to match on the left. */
static bool settle_last_column(const yard_rows *rows, layout *plan)
{
    enum { SHORTEST_WALL = 4 };
    if (!is_sheet(rows) || plan->width != plan->written_width + 1 || !rows->has_first_column)
        return true;
    size_t wall = 0;
    for (size_t i = plan->first; i <= plan->last; i++)
        wall += rows->rows.items[i].width == plan->written_width;
    if (wall < SHORTEST_WALL || 2 * wall <= plan->last - plan->first + 1)
        return true;
    plan->width = plan->written_width;
    return YARD_AMBIGUOUS(rows->symbols.in, 0,
                          "every line ends with a separator; give --value =%d if an empty last "
                          "column is part of the map (world file: values), or else delete the "
                          "separators",
                          plan->floor);
}

/* Separators are never stray, so in a sheet even a short line of them is a row. Spaces may be. */
static bool is_all_floor(const yard_rows *rows, const layout *plan, const yard_row *row)
{
    return row->is_blank_line && plan->floor != YARD_UNSET &&
           (row->blanks >= plan->written_width || (is_sheet(rows) && row->blanks > 1));
}

/* An empty line between rows of text may be a row whose spaces an editor took away. */
static bool is_kept(const yard_rows *rows, const layout *plan, size_t index)
{
    const yard_row *row = &rows->rows.items[index];
    return !row->is_blank_line || is_all_floor(rows, plan, row) ||
           (!is_sheet(rows) && index > plan->first && index < plan->last);
}

static size_t width_of(const yard_rows *rows, const layout *plan, const yard_row *row)
{
    if (plan->floor == YARD_UNSET)
        return row->width;
    size_t width = row->width + row->blanks;
    return width >= plan->written_width || is_all_floor(rows, plan, row) ? plan->width : width;
}

/* `first` is the first row, and `uneven` the first of another width, or NULL. */
static bool check_even(const yard_rows *rows, const layout *plan, const yard_row *first,
                       const yard_row *uneven)
{
    const yard_reading *in = rows->symbols.in;
    if (!uneven || in->legend->of[YARD_KEY_PAD])
        return true;
    yard_reading_fault(in, uneven->line,
                       "the row has %zu cells but the first has %zu; unless the file is cut short, "
                       "fill short rows with --pad TERRAIN or drop a title with --skip-rows N "
                       "(world file: pad, skip_rows)",
                       width_of(rows, plan, uneven), width_of(rows, plan, first));
    /* A stored world file may name a sheet that starts with one value. Its short rows block. */
    return is_sheet(rows) && first->width <= 1 && yard_reading_tolerate(in);
}

static void copy_rows(const yard_rows *rows, const layout *plan)
{
    const yard_reading *in = rows->symbols.in;
    int pad = yard_legend_number(in->legend, YARD_KEY_PAD);
    const uint8_t *from = rows->cells.items;
    uint8_t *to = in->map->terrain;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const yard_row *row = &rows->rows.items[i];
        if (!is_kept(rows, plan, i))
            continue;
        size_t width = width_of(rows, plan, row);
        if (row->width > 0)
            memcpy(to, from, row->width);
        memset(to + row->width, plan->floor, width - row->width);
        memset(to + width, pad == YARD_UNSET ? 0 : pad, plan->width - width);
        from += row->width;
        to += plan->width;
    }
}

bool yard_rows_finish(yard_rows *rows, const char *plural, const char *advice)
{
    const yard_reading *in = rows->symbols.in;
    layout plan = lay_out(rows);
    if (!settle_last_column(rows, &plan))
        return false;
    const yard_row *first = NULL;
    const yard_row *uneven = NULL;
    int64_t height = 0;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const yard_row *row = &rows->rows.items[i];
        if (!is_kept(rows, &plan, i))
            continue;
        height++;
        first = first ? first : row;
        if (!uneven && width_of(rows, &plan, row) != width_of(rows, &plan, first))
            uneven = row;
        /* A row that blanks complete needs their terrain. Padding it would crop the map. */
        if (!in->legend->of[YARD_KEY_PAD] && row->width < plan.written_width &&
            row->width + row->blanks >= plan.written_width)
            blank_terrain(rows, row->line);
    }
    if (!yard_symbols_check(&rows->symbols, plural, advice) ||
        !check_even(rows, &plan, first, uneven) ||
        !yard_reading_allocate(in, (int64_t)plan.width, height))
        return false;
    copy_rows(rows, &plan);
    return true;
}

void yard_rows_free(yard_rows *rows)
{
    free(rows->cells.items);
    free(rows->rows.items);
}
