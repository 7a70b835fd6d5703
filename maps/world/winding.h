/* Fills a polygon row by row, under the nonzero winding rule. */
#pragma once
#include "maps/base/geometry.h"

/* The rows or columns from `first` up to but not including `end`. */
typedef struct {
    int32_t first, end;
} yard_run;

/* Where a side crosses the middle of a row. */
typedef struct {
    yard_cell cell;  /* first, so that crossings sort as cells do */
    int32_t winding; /* 1 if the side goes down, and -1 if it goes up */
} yard_crossing;

typedef struct {
    const void *context;
    size_t side_count;
    yard_run rows; /* holds all of rows_crossed */
    yard_run (*rows_crossed)(const void *context, size_t side);
    yard_crossing (*crossing)(const void *context, size_t side, int32_t row);
    /* Gets the columns of two crossings, in order, between which the row is inside. */
    bool (*fill)(const void *context, int32_t row, int32_t left, int32_t right);
} yard_winding;

/* False if memory ran out or `fill` says so. */
bool yard_winding_fill(const yard_winding *polygon);
