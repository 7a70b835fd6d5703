#include "maps/world/tree_node.h"

void *yard_tree_node_seal(yard_sealed_nodes *sealed, yard_tree_node *draft, yard_hash hash)
{
    pthread_mutex_lock(&sealed->lock);
    yard_tree_node *earlier = yard_index_find(&sealed->index, hash);
    if (earlier) {
        yard_tree_node_retain(earlier);
    } else {
        draft->entry.key = hash;
        draft->is_draft = false;
        yard_index_add(&sealed->index, &draft->entry);
    }
    pthread_mutex_unlock(&sealed->lock);
    return earlier ? earlier : draft;
}

bool yard_tree_node_release(yard_sealed_nodes *sealed, yard_tree_node *node)
{
    if (node->is_draft)
        return atomic_fetch_sub(&node->references, 1) == 1;
    /* The last reference goes under the lock, or sealing could revive a dying node. */
    unsigned references = atomic_load(&node->references);
    while (references > 1)
        if (atomic_compare_exchange_weak(&node->references, &references, references - 1))
            return false;
    pthread_mutex_lock(&sealed->lock);
    bool was_last = atomic_fetch_sub(&node->references, 1) == 1;
    if (was_last)
        yard_index_remove(&sealed->index, &node->entry);
    if (sealed->index.count == 0)
        yard_index_clear(&sealed->index, NULL);
    pthread_mutex_unlock(&sealed->lock);
    return was_last;
}
