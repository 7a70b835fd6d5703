#include "maps/base/reachability.h"

#include <stdlib.h>

#define FINISHED UINT32_MAX

typedef struct {
    uint32_t first_arc, untried_arc; /* from 1, as are the lists' other links; 0 ends a list */
    uint32_t visit;                  /* from 1 */
    uint32_t lowest_visit;           /* that it is known to lead to, or FINISHED */
    uint32_t parent;
} visited;

typedef struct {
    yard_reachability_vertex *vertices;
    const uint32_t *arcs;
    visited *visits;
    uint32_t *next_arc;
    uint32_t *stack;
    uint32_t *order; /* the finished vertices; each component comes after those that it leads to */
    uint32_t visit_count, stack_count, order_count;
} search;

static uint32_t head_of(const search *work, uint32_t arc)
{
    return work->arcs[2 * (size_t)arc - 1];
}

static void finish_component(search *work, uint32_t root)
{
    uint32_t first = work->order_count;
    uint32_t leader = root;
    for (uint32_t member = FINISHED; member != root;) {
        member = work->order[work->order_count++] = work->stack[--work->stack_count];
        work->visits[member].lowest_visit = FINISHED;
        leader = member < leader ? member : leader;
    }
    for (uint32_t i = first; i < work->order_count; i++)
        work->vertices[work->order[i]].leader = leader;
}

/* An arc is tried again when the search comes back along it. */
static void search_from(search *work, uint32_t at)
{
    for (work->visits[at].parent = FINISHED; at != FINISHED;) {
        visited *own = &work->visits[at];
        if (!own->visit) {
            own->visit = own->lowest_visit = ++work->visit_count;
            own->untried_arc = own->first_arc;
            work->stack[work->stack_count++] = at;
        }
        if (!own->untried_arc) {
            if (own->lowest_visit == own->visit)
                finish_component(work, at);
            at = own->parent;
            continue;
        }
        uint32_t head = head_of(work, own->untried_arc);
        if (!work->visits[head].visit) {
            work->visits[head].parent = at;
            at = head;
            continue;
        }
        if (work->visits[head].lowest_visit < own->lowest_visit)
            own->lowest_visit = work->visits[head].lowest_visit;
        own->untried_arc = work->next_arc[own->untried_arc - 1];
    }
}

static yard_reachability_vertex *leader_of(const search *work, uint32_t vertex)
{
    return &work->vertices[work->vertices[vertex].leader];
}

static bool fill_matrix(yard_reachability *out, const search *work, uint32_t arc_count)
{
    uint32_t rows = 0;
    uint32_t columns = 0;
    for (size_t arc = 0; arc < arc_count; arc++) {
        yard_reachability_vertex *tail = leader_of(work, work->arcs[2 * arc]);
        yard_reachability_vertex *head = leader_of(work, work->arcs[2 * arc + 1]);
        if (tail != head && !tail->row)
            tail->row = ++rows;
        if (tail != head && !head->column)
            head->column = ++columns;
    }
    size_t words = out->row_words = columns / 64 + 1;
    out->bits = calloc(rows * words + 1, sizeof *out->bits);
    out->bytes += rows * words * sizeof *out->bits;
    for (uint32_t i = 0; out->bits && i < work->order_count; i++) {
        const yard_reachability_vertex *tail = leader_of(work, work->order[i]);
        for (uint32_t arc = work->visits[work->order[i]].first_arc; arc;
             arc = work->next_arc[arc - 1]) {
            const yard_reachability_vertex *head = leader_of(work, head_of(work, arc));
            if (head == tail)
                continue;
            uint64_t *row = out->bits + (tail->row - 1) * words;
            row[head->column / 64] |= UINT64_C(1) << head->column % 64;
            for (size_t word = 0; head->row && word < words; word++)
                row[word] |= out->bits[(head->row - 1) * words + word];
        }
    }
    return out->bits != NULL;
}

bool yard_reachability_find(yard_reachability *out, uint32_t vertex_count, const uint32_t *arcs,
                            uint32_t arc_count)
{
    *out = (yard_reachability){calloc(vertex_count + 1, sizeof *out->vertices),
                               .bytes = vertex_count * sizeof *out->vertices};
    search work = {out->vertices, arcs, calloc(vertex_count + 1, sizeof(visited)),
                   .next_arc = calloc(arc_count + 2 * (size_t)vertex_count + 1, sizeof(uint32_t))};
    bool ok = work.vertices && work.visits && work.next_arc;
    if (ok) {
        work.stack = work.next_arc + arc_count;
        work.order = work.stack + vertex_count;
        for (uint32_t arc = 0; arc < arc_count; arc++) {
            uint32_t *first = &work.visits[arcs[2 * (size_t)arc]].first_arc;
            work.next_arc[arc] = *first;
            *first = arc + 1;
        }
        for (uint32_t vertex = 0; vertex < vertex_count; vertex++)
            if (!work.visits[vertex].visit)
                search_from(&work, vertex);
        ok = fill_matrix(out, &work, arc_count);
    }
    free(work.visits);
    free(work.next_arc);
    return ok;
}

void yard_reachability_clear(yard_reachability *reachability)
{
    free(reachability->vertices);
    free(reachability->bits);
    *reachability = (yard_reachability){0};
}
