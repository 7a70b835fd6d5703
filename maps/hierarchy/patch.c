#include "maps/hierarchy/patch.h"

#include <string.h>

uint32_t yard_patch_in_reference(const yard_patch *patch, uint32_t portal)
{
    if (!patch->is_renumbered)
        return portal;
    for (const yard_match *run = patch->matches; run < patch->matches + patch->match_count; run++)
        if (portal - run->later < run->count)
            return run->earlier + portal - run->later;
    return YARD_UNMATCHED;
}

static yard_row reference_row(const yard_patch *patch, uint32_t number)
{
    return yard_row_from(patch->reference, (size_t)number * patch->reference_stride);
}

static yard_row renumbered_row(const yard_patch *patch, uint32_t portal, void *space)
{
    size_t size = yard_row_item_size(patch->reference);
    if (patch->reference.is_narrow)
        memset(space, 0xFF, patch->stride * size);
    else
        yard_row_clear(space, patch->stride);
    uint32_t number = yard_patch_in_reference(patch, portal);
    for (uint32_t i = 0; number != YARD_UNMATCHED && i < patch->match_count; i++) {
        yard_match run = patch->matches[i];
        memcpy((char *)space + run.later * size,
               yard_row_from(reference_row(patch, number), run.earlier).items, run.count * size);
    }
    return (yard_row){space, patch->reference.is_narrow};
}

yard_row yard_patch_unchanged_row(const yard_patch *patch, uint32_t portal, void *space)
{
    return patch->is_renumbered ? renumbered_row(patch, portal, space)
                                : reference_row(patch, portal);
}

yard_row yard_patch_row(const yard_patch *patch, uint32_t portal, uint32_t length, void *space)
{
    yard_row row = yard_patch_unchanged_row(patch, portal, space);
    uint32_t first = patch->first_change[portal];
    uint32_t end = patch->first_change[portal + 1];
    if (first == end || patch->columns[first] >= length)
        return row;
    if (row.items != space)
        memcpy(space, row.items, length * yard_row_item_size(row));
    for (uint32_t i = first; row.is_narrow && i < end && patch->columns[i] < length; i++)
        ((uint16_t *)space)[patch->columns[i]] = ((const uint16_t *)patch->distances)[i];
    for (uint32_t i = first; !row.is_narrow && i < end && patch->columns[i] < length; i++)
        ((uint32_t *)space)[patch->columns[i]] = ((const uint32_t *)patch->distances)[i];
    return (yard_row){space, row.is_narrow};
}

uint32_t yard_patch_distance(const yard_patch *patch, uint32_t from, uint32_t to)
{
    /* The table is symmetric, and one of the two rows has few changes, or none. */
    const uint32_t *first = patch->first_change;
    bool is_reversed = first[to + 1] - first[to] < first[from + 1] - first[from];
    uint32_t row = is_reversed ? to : from;
    uint32_t column = is_reversed ? from : to;
    for (uint32_t i = first[row]; i < first[row + 1]; i++)
        if (patch->columns[i] == column)
            return yard_row_at((yard_row){patch->distances, patch->reference.is_narrow}, i);
    from = yard_patch_in_reference(patch, from);
    to = yard_patch_in_reference(patch, to);
    return from == YARD_UNMATCHED || to == YARD_UNMATCHED
               ? YARD_FAR
               : yard_row_at(reference_row(patch, from), to);
}
