#include "workers/replica/directory.h"

static yard_lineage *summarised(yard_lineage *node)
{
    yard_listing *own = &node->listing;
    own->first_expiry_ms = own->last_expiry_ms = own->expiry_ms;
    for (int side = 0; side < 2; side++) {
        const yard_listing *below = own->sides[side] ? &own->sides[side]->listing : own;
        if (below->first_expiry_ms < own->first_expiry_ms)
            own->first_expiry_ms = below->first_expiry_ms;
        if (below->last_expiry_ms > own->last_expiry_ms)
            own->last_expiry_ms = below->last_expiry_ms;
    }
    return node;
}

static bool outranks(const yard_lineage *a, const yard_lineage *b)
{
    return a->entry.key.high > b->entry.key.high;
}

static yard_lineage *joined(yard_lineage *before, yard_lineage *after)
{
    if (!before || !after)
        return before ? before : after;
    if (outranks(before, after)) {
        before->listing.sides[1] = joined(before->listing.sides[1], after);
        return summarised(before);
    }
    after->listing.sides[0] = joined(before, after->listing.sides[0]);
    return summarised(after);
}

/* The tree with this lineage in or out, as its expiry says. */
static yard_lineage *updated(yard_lineage *tree, yard_lineage *lineage)
{
    yard_listing *own = &lineage->listing;
    if (!tree)
        own->sides[0] = own->sides[1] = NULL;
    if (!tree || tree == lineage)
        return own->expiry_ms ? summarised(lineage) : joined(own->sides[0], own->sides[1]);
    int side = strcmp(lineage->name, tree->name) > 0;
    yard_lineage *child = tree->listing.sides[side] = updated(tree->listing.sides[side], lineage);
    if (!child || !outranks(child, tree))
        return summarised(tree);
    tree->listing.sides[side] = child->listing.sides[!side];
    child->listing.sides[!side] = summarised(tree);
    return summarised(child);
}

void yard_directory_set(yard_lineage **directory, yard_lineage *lineage, uint64_t expiry_ms)
{
    if (lineage->listing.expiry_ms == expiry_ms)
        return;
    lineage->listing.expiry_ms = expiry_ms;
    *directory = updated(*directory, lineage);
}

yard_lineage *yard_directory_seek(yard_lineage *directory, const char *from, uint64_t now_ms)
{
    for (yard_lineage *node = directory; node && now_ms <= node->listing.last_expiry_ms;
         node = node->listing.sides[1]) {
        if (strcmp(node->name, from) < 0)
            continue;
        yard_lineage *earlier = yard_directory_seek(node->listing.sides[0], from, now_ms);
        if (earlier || now_ms <= node->listing.expiry_ms)
            return earlier ? earlier : node;
    }
    return NULL;
}

yard_lineage *yard_directory_first_to_expire(yard_lineage *directory)
{
    yard_lineage *node = directory;
    while (node && node->listing.expiry_ms != node->listing.first_expiry_ms) {
        const yard_lineage *before = node->listing.sides[0];
        bool is_before = before && before->listing.first_expiry_ms == node->listing.first_expiry_ms;
        node = node->listing.sides[!is_before];
    }
    return node;
}
