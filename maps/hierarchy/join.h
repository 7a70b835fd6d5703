/* Makes a cluster from its two halves, by building its table or by repairing an earlier one. */
#pragma once
#include "maps/hierarchy/cluster.h"

/* A reference to the cluster over two halves, which it keeps alive. NULL if memory ran out. `base`
 * is NULL or an earlier cluster of the same block, which may save work and changes no distance. */
const yard_cluster *yard_cluster_join(yard_interner *interner, const yard_kernels *kernels,
                                      const yard_cluster *first, const yard_cluster *second,
                                      bool wide, const yard_cluster *base);
