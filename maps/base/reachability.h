/* The transitive closure of a directed graph. Tarjan's algorithm finds its strongly connected
 * components, and a bit matrix covers only the arcs between those: it has a row for each one that
 * an arc leaves, and a column for each that an arc enters. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t leader;      /* the least vertex of its strongly connected component */
    uint32_t row, column; /* a leader's, from 1; 0 if it has none */
} yard_reachability_vertex;

typedef struct {
    yard_reachability_vertex *vertices;
    uint64_t *bits;
    size_t row_words, bytes;
} yard_reachability;

/* `arcs` has each arc's tail and then its head. False if memory ran out. Clear it either way. */
bool yard_reachability_find(yard_reachability *out, uint32_t vertex_count, const uint32_t *arcs,
                            uint32_t arc_count);
void yard_reachability_clear(yard_reachability *reachability);

static inline bool yard_reachability_leads(const yard_reachability *reachability, uint32_t from,
                                           uint32_t to)
{
    const yard_reachability_vertex *vertices = reachability->vertices;
    const yard_reachability_vertex *tail = &vertices[vertices[from].leader];
    const yard_reachability_vertex *head = &vertices[vertices[to].leader];
    if (tail == head || !tail->row || !head->column)
        return tail == head;
    const uint64_t *row = reachability->bits + (tail->row - 1) * reachability->row_words;
    return row[head->column / 64] >> head->column % 64 & 1;
}
