#include "maps/crowd/steer/routes/cell_pages.h"

#include <stdlib.h>

void yard_cell_pages_clear(yard_cell_pages *pages)
{
    yard_index_clear(&pages->index, free);
    *pages = (yard_cell_pages){0};
}

yard_cell_page *yard_cell_pages_find(yard_cell_pages *pages, yard_cell tile)
{
    const yard_hash key = yard_hash_of(&tile, sizeof tile);
    yard_cell_page *page = yard_index_find(&pages->index, key);
    if (page)
        return page;
    page = calloc(1, sizeof *page);
    if (!page)
        return NULL;
    page->entry.key = key;
    page->tile = tile;
    yard_index_add(&pages->index, &page->entry);
    return page;
}
