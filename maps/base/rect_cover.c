#include "maps/base/rect_cover.h"

#include <stdlib.h>

#include "maps/base/meter.h"

enum { MAX_PARTS = 8192, SORTED_RECT_NS = 100 };

static int compare_numbers(int32_t a, int32_t b)
{
    return (a > b) - (a < b);
}

static int by_bucket(const void *first, const void *second, void *cover)
{
    unsigned shift = ((const yard_rect_cover *)cover)->shift;
    yard_cell a = ((const yard_anchored_rect *)first)->anchor;
    yard_cell b = ((const yard_anchored_rect *)second)->anchor;
    int order = compare_numbers(a.y >> shift, b.y >> shift);
    return order ? order : compare_numbers(a.x >> shift, b.x >> shift);
}

/* Leaves one part in each bucket. */
static bool fill_buckets(yard_rect_cover *cover)
{
    yard_anchored_rect *parts = cover->parts.items;
    size_t count = cover->parts.count;
    if (count == 0)
        return true;
    qsort_r(parts, count, sizeof *parts, by_bucket, cover);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (by_bucket(&parts[last], &parts[i], cover) == 0)
            parts[last].rect = yard_rect_around(parts[last].rect, parts[i].rect);
        else
            parts[++last] = parts[i];
    }
    cover->parts.count = last + 1;
    return yard_meter(cover->stop, count * SORTED_RECT_NS);
}

bool yard_rect_cover_add(yard_rect_cover *cover, yard_cell anchor, yard_rect rect)
{
    for (bool is_full = cover->parts.count == MAX_PARTS; is_full; cover->shift += is_full) {
        if (!fill_buckets(cover))
            return false;
        is_full = cover->parts.count > MAX_PARTS / 2;
    }
    return YARD_PUSH(cover->parts, (yard_anchored_rect){anchor, rect});
}

static int by_rows(const void *first, const void *second)
{
    const yard_rect *a = first;
    const yard_rect *b = second;
    int order = compare_numbers(a->y, b->y);
    order = order ? order : compare_numbers(a->height, b->height);
    order = order ? order : compare_numbers(a->x, b->x);
    return order ? order : compare_numbers(a->width, b->width);
}

/* Joins those that have the same rows and touch. Then it swaps rows and columns, so that a second
 * call joins the other way and swaps them back. */
static void join_and_transpose(yard_rect_list *rects)
{
    yard_rect *items = rects->items;
    qsort(items, rects->count, sizeof *items, by_rows);
    size_t last = 0;
    for (size_t i = 1; i < rects->count; i++) {
        yard_rect *run = &items[last];
        if (items[i].y == run->y && items[i].height == run->height &&
            items[i].x <= run->x + run->width)
            *run = yard_rect_around(*run, items[i]);
        else
            items[++last] = items[i];
    }
    rects->count = last + 1;
    for (size_t i = 0; i < rects->count; i++)
        items[i] = (yard_rect){items[i].y, items[i].x, items[i].height, items[i].width};
}

bool yard_rect_cover_finish(yard_rect_cover *cover, size_t max, yard_rect_list *rects)
{
    rects->count = 0;
    for (; cover->parts.count > 0; cover->shift++) {
        if (!fill_buckets(cover) || !YARD_RESERVE(*rects, cover->parts.count))
            return false;
        rects->count = cover->parts.count;
        for (size_t i = 0; i < rects->count; i++)
            rects->items[i] = cover->parts.items[i].rect;
        for (int axis = 0; axis < 2; axis++) {
            join_and_transpose(rects);
            if (!yard_meter(cover->stop, cover->parts.count * SORTED_RECT_NS))
                return false;
        }
        if (rects->count <= max)
            break;
    }
    return true;
}
