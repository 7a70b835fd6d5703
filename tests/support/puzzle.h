/* Small simulated scenes in which a few agents must get past each other, and an oracle that tells
 * whether they can: a search of all that they could do from cell to cell, one at a time. */
#pragma once
#include "tests/support/crowd.h"

enum { PUZZLE_AGENTS = 6, PUZZLE_WIDTH = 12, PUZZLE_HEIGHT = 9 };

typedef enum {
    PUZZLE_RUBBLE, /* a third of the cells are walls */
    PUZZLE_MAZE,   /* corridors one cell wide, with few loops or none */
    PUZZLE_ROOMS,  /* two, joined by a corridor, and a dead end */
    PUZZLE_MIXED,  /* corridors two cells wide, and some agents that fill them */
    PUZZLE_KINDS,
} puzzle_kind;

typedef struct {
    yard_cell from, to; /* the top-left cells of its square */
    int32_t size;       /* 1 for a radius of 0.4, or 2 for 0.9 */
    bool has_target;
} puzzle_agent;

typedef struct {
    int32_t width, height;
    bool is_free[PUZZLE_HEIGHT][PUZZLE_WIDTH];
    puzzle_agent agents[PUZZLE_AGENTS];
    size_t count;
} puzzle;

const char *puzzle_kind_name(puzzle_kind kind);

/* It has 2 to 6 agents. Some start at their targets, and some have none. */
puzzle puzzle_random(puzzle_kind kind, uint64_t seed);

/* Rows between spaces. `#` is a wall, `a` an agent and `A` its target; `1` is `a` on its own. */
puzzle puzzle_drawn(const char *rows);

/* Mirrored in x and y by bits 0 and 1, and with its agents shuffled unless `variant` is 0. */
puzzle puzzle_varied(puzzle original, uint64_t variant);

/* False also if the oracle gives up, after 200,000 configurations. */
bool puzzle_is_solvable(const puzzle *scene);

crowd puzzle_crowd(const puzzle *scene);

/* Steers until all that have targets have arrived at once, which it returns, or the time is up. */
bool puzzle_run(crowd *scene, double max_seconds, crowd_outcome *outcome);
