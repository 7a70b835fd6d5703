/* A list of partitions as users write it: names and ranges, with commas between them. The range
 * `game-0~63` stands for `game-0` to `game-63`. No name has a `~`, so none is taken for a range. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/bytes.h"

enum { YARD_MAX_PARTITIONS = 256 };
#define YARD_TOO_MANY_PARTITIONS "there may be at most 256 partitions"

typedef struct {
    char text[YARD_MAX_NAME + 1];
} yard_partition_name;

typedef YARD_ARRAY(yard_partition_name) yard_partition_list;

/* Appends the names in order. Returns NULL, or what is wrong as a static text. Either way the
 * caller frees the items. */
const char *yard_partition_list_read(yard_partition_list *list, const char *text);

/* The name's place in the list, or the list's count if it is not there. */
size_t yard_partition_list_find(const yard_partition_list *list, yard_bytes name);
