/* Makes a table from the one before an edit, by measuring only the rows that may have changed. */
#pragma once
#include "maps/hierarchy/table.h"

/* As yard_table_build, with the same distances. NULL if that is the only way or the quicker. */
yard_table *yard_table_repair(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape,
                              const yard_cluster *base);
