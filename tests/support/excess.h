/* Measures how much more `fast` answers cost than the shortest paths. The truth is plain Dijkstra
 * over the navigation grid's steps and links, so it shares the rules of movement with the engine,
 * but no search. With a wall margin, costs are those that the margin has raised. */
#pragma once
#include "tests/support/rig.h"

typedef enum {
    ANSWER_PATH,
    ANSWER_COST, /* `output: cost` */
    ANSWER_MATRIX,
    ANSWER_FIELD_COST,
    ANSWER_FIELD_WALK, /* following a field's directions */
    ANSWER_KINDS,
} answer_kind;

enum { EXCESS_BINS = 10000 }; /* of 0.01% each; the last takes all that are greater */

/* Zero it before use. Excesses are shares of the shortest cost. */
typedef struct {
    double sum, worst;
    uint64_t count, bins[EXCESS_BINS];
} excess;

const char *answer_name(answer_kind kind);

void excess_add(excess *found, double share);
void excess_merge(excess *into, const excess *other);
double excess_mean(const excess *found);
double excess_p99(const excess *found); /* rounded up to a bin's end */

/* Draws `goal_count` goals in the engine's world, whose origin must be [0, 0]. Adds every cell of
 * the fields to them, and `trips` of each other answer: a third each from within 12 cells, from
 * within 160 and from anywhere. Further trips that are picked to be bad count only towards
 * `worst`. Dies if an answer is illegal, or cheaper than the truth. */
void excess_measure(rig *engine, size_t goal_count, int trips, rng *random,
                    excess found[ANSWER_KINDS]);

/* Draws goals and trips likewise, and dies unless each `exact` path is as short as the truth. */
void excess_check_exact(rig *engine, size_t goal_count, int trips, rng *random);
