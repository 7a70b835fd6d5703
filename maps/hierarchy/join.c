#include "maps/hierarchy/join.h"

#include "maps/hierarchy/repair.h"

/* `shape` is the cluster without its distances. */
static const yard_table *table_for(yard_interner *interner, const yard_kernels *kernels,
                                   const yard_cluster *shape, const yard_cluster *base)
{
    yard_hash halves = yard_hash_join(shape->halves[0]->outward, shape->halves[1]->outward);
    yard_hash key = yard_interned_key(YARD_INTERNED_TABLE,
                                      yard_hash_extend(halves, &shape->wide, sizeof shape->wide));
    const yard_table *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_table *fresh = base ? yard_table_repair(key, kernels, shape, base) : NULL;
    if (!fresh)
        fresh = yard_table_build(key, kernels, shape);
    return fresh ? yard_interned_publish(interner, fresh) : NULL;
}

const yard_cluster *yard_cluster_join(yard_interner *interner, const yard_kernels *kernels,
                                      const yard_cluster *first, const yard_cluster *second,
                                      bool wide, const yard_cluster *base)
{
    yard_hash names = yard_hash_join(yard_interned_name(first), yard_interned_name(second));
    yard_hash key =
        yard_interned_key(YARD_INTERNED_CLUSTER, yard_hash_extend(names, &wide, sizeof wide));
    const yard_cluster *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_cluster shape = {.halves = {first, second}, .wide = wide};
    shape.boundary = yard_boundary_join(&first->boundary, &second->boundary, wide);
    shape.stride = (uint32_t)yard_whole_lanes(yard_boundary_total(&shape.boundary));
    shape.strides_below =
        shape.stride +
        (first->strides_below > second->strides_below ? first : second)->strides_below;
    const yard_table *table = table_for(interner, kernels, &shape, base);
    yard_cluster *cluster = table ? yard_interned_allocate(key, sizeof *cluster) : NULL;
    if (!cluster) {
        yard_interned_release(interner, table);
        return NULL;
    }
    shape.interned = cluster->interned;
    *cluster = shape;
    cluster->distances = yard_table_distances(table);
    cluster->outward = table->outward;
    cluster->longest = table->longest;
    cluster->leaf_strides = first->leaf_strides + second->leaf_strides;
    cluster->longest_upward =
        table->longest +
        (first->longest_upward > second->longest_upward ? first : second)->longest_upward;
    cluster->interned.held[0] = yard_interned_retain(first);
    cluster->interned.held[1] = yard_interned_retain(second);
    cluster->interned.held[YARD_HELD_TABLE] = table;
    return yard_interned_publish(interner, cluster);
}
