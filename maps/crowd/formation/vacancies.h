/* Finds the best vacant cell for a slot: that with the least distance plus penalty. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/numbering.h"
#include "maps/base/point.h"

#define YARD_NO_VACANCY UINT32_MAX

typedef struct {
    yard_cell cell;
    double penalty;
    uint32_t id, next; /* in its block */
} yard_vacancy;

typedef struct {
    yard_cell corner;
    double min_penalty;
    uint32_t first;
} yard_vacancy_block;

/* A zeroed one is empty. */
typedef struct {
    YARD_ARRAY(yard_vacancy) cells;
    YARD_ARRAY(yard_vacancy_block) blocks;
    yard_numbering numbers; /* of the blocks */
} yard_vacancies;

/* The cell is in the world. False if memory ran out. */
bool yard_vacancies_add(yard_vacancies *all, yard_cell from_above, double penalty, uint32_t id);

/* Once it has said no for an id, it always must. */
typedef bool (*yard_vacancy_test)(const void *context, uint32_t id);

/* The lowest id of those that are as good, or YARD_NO_VACANCY. */
uint32_t yard_vacancies_best(yard_vacancies *all, yard_cell wanted, yard_vacancy_test is_vacant,
                             const void *context);

void yard_vacancies_clear(yard_vacancies *all);
