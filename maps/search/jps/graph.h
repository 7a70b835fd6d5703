/* The graph that JPS+ searches, which is found as the search goes. Its *points* are cells, and a
 * *scan* finds the jumps from a point that is entered in some direction. A jump is a diagonal run
 * and then a straight one; the cell where it turns is no point.
 *
 * A scan depends on the goal only if it passes a cell from which a straight run leads there. Other
 * scans are kept for later searches, as long as those are in an equal jump table. No result depends
 * on what is kept. */
#pragma once
#include "maps/base/numbering.h"
#include "maps/search/jps/table.h"

/* An arrival is a direction. After this one, or a greater, a scan goes every way. */
enum { YARD_NO_ARRIVAL = YARD_DIRECTIONS };

/* Every search has the same points for its ends, so that those do not fill the graph. */
enum { YARD_START_POINT, YARD_GOAL_POINT, YARD_END_POINTS };

typedef struct {
    int64_t cost; /* over cells of cost ½ */
    yard_cell cell;
    uint32_t point;
    unsigned arrival;
} yard_jump;

typedef struct {
    uint32_t node;                   /* for the search to use; it starts at 0 */
    uint16_t scans[YARD_DIRECTIONS]; /* by arrival, numbered from 1 */
} yard_jump_point;

typedef struct {
    yard_cell low, high; /* the corners of a box */
} yard_jump_box;

typedef struct {
    yard_jump_box box;   /* around the point and its diagonal runs */
    uint32_t first, end; /* of its jumps */
} yard_jump_scan;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    const yard_jump_table *table;
    yard_hash name; /* of that table, or 0 if nothing can be kept */
    /* Keeping scans slows a search, so it begins with the second in a table, and ends for good if
     * that table's graph is too large to keep. */
    bool keeps, is_too_large;
    yard_cell goal;
    yard_jump_box sights[2]; /* the goal's row and column, up to the walls */
    yard_numbering numbers;  /* of the points after the ends */
    YARD_ARRAY(yard_jump_point) points;
    YARD_ARRAY(yard_jump_scan) scans;
    YARD_ARRAY(yard_jump) jumps; /* those of a scan that is not kept lie after the last */
} yard_jump_graph;

void yard_jump_graph_clear(yard_jump_graph *graph);

/* These return false if memory ran out, and the graph must then be begun again. */

bool yard_jump_graph_begin(yard_jump_graph *graph, const yard_jump_table *table, yard_cell goal);

/* Sets the point of a jump that has its cell. */
bool yard_jump_graph_number(yard_jump_graph *graph, yard_jump *jump);

/* The jumps are valid until the next scan. */
bool yard_jump_graph_scan(yard_jump_graph *graph, yard_cell cell, uint32_t point, unsigned arrival,
                          yard_jump_scan *scan);

static inline bool yard_jump_graph_nears_goal(const yard_jump_graph *graph, yard_jump_box box)
{
    bool meets = false;
    for (const yard_jump_box *sight = graph->sights; sight < graph->sights + 2; sight++)
        meets |= ((box.high.x - sight->low.x) | (sight->high.x - box.low.x) |
                  (box.high.y - sight->low.y) | (sight->high.y - box.low.y)) >= 0;
    return meets;
}

/* A kept scan that holds for this goal, or NULL. */
static inline const yard_jump_scan *yard_jump_graph_recall(const yard_jump_graph *graph,
                                                           uint32_t point, unsigned arrival)
{
    const uint32_t number =
        arrival < YARD_NO_ARRIVAL ? graph->points.items[point].scans[arrival] : 0;
    return number && !yard_jump_graph_nears_goal(graph, graph->scans.items[number - 1].box)
               ? &graph->scans.items[number - 1]
               : NULL;
}
