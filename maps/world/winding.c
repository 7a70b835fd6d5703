#include "maps/world/winding.h"

#include <stdlib.h>

#include "maps/base/order.h"

static bool fill_row(const yard_winding *polygon, yard_crossing *row, size_t count)
{
    qsort(row, count, sizeof *row, yard_in_reading_order);
    int32_t winding = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        winding += row[i].winding;
        if (winding != 0 &&
            !polygon->fill(polygon->context, row[i].cell.y, row[i].cell.x, row[i + 1].cell.x))
            return false;
    }
    return true;
}

/* Crossings are sorted a row at a time, so that `fill`, and its stop check, is soon called. */
bool yard_winding_fill(const yard_winding *polygon)
{
    int32_t top = polygon->rows.first;
    int32_t height = polygon->rows.end - top;
    if (height <= 0)
        return true;
    size_t *ends = calloc((size_t)height + 1, sizeof *ends); /* of each row's crossings */
    if (!ends)
        return false;
    for (size_t i = 0; i < polygon->side_count; i++) {
        yard_run rows = polygon->rows_crossed(polygon->context, i);
        for (int32_t y = rows.first; y < rows.end; y++)
            ends[y - top + 1]++;
    }
    for (int32_t row = 0; row < height; row++)
        ends[row + 1] += ends[row];
    yard_crossing *found = malloc((ends[height] + 1) * sizeof *found);
    for (size_t i = 0; found && i < polygon->side_count; i++) {
        yard_run rows = polygon->rows_crossed(polygon->context, i);
        for (int32_t y = rows.first; y < rows.end; y++)
            found[ends[y - top]++] = polygon->crossing(polygon->context, i, y);
    }
    bool ok = found != NULL;
    size_t start = 0;
    for (int32_t row = 0; ok && row < height; start = ends[row++])
        ok = fill_row(polygon, &found[start], ends[row] - start);
    free(found);
    free(ends);
    return ok;
}
