#include "maps/nav/body.h"

#include <stdlib.h>
#include <string.h>

enum { REACH = YARD_MAX_UNIT_SIZE + 2, SIDE = 2 * REACH + 1 };

typedef struct {
    uint8_t sides; /* a bit for each direction */
    bool is_stood_on;
    uint16_t number; /* among the body's cells, from 1 */
} overlap;

typedef struct {
    overlap cells[SIDE][SIDE];
} overlaps;

static overlap *overlap_at(overlaps *all, yard_cell offset)
{
    return &all->cells[REACH + offset.y][REACH + offset.x];
}

static void add_stencil(overlaps *all, const yard_stencil_cell *cells, int count, yard_cell place,
                        bool is_standing)
{
    for (const yard_stencil_cell *cell = cells; cell < cells + count; cell++) {
        const yard_cell at = {place.x + cell->x, place.y + cell->y};
        overlap_at(all, at)->is_stood_on |= is_standing && cell->is_covered;
        overlap_at(all, at)->sides |= cell->edges;
        for (unsigned axis = 0; axis < YARD_DIRECTIONS / 2; axis++)
            if (cell->edges >> axis & 1)
                overlap_at(all, yard_cell_moved(at, axis, 1))->sides |=
                    (uint8_t)(1U << yard_opposite(axis));
    }
}

static void add_standing(overlaps *all, const yard_footprint *footprint, int shifted,
                         yard_cell place)
{
    const yard_stencil *stencil = &footprint->standing[shifted];
    add_stencil(all, stencil->cells, stencil->count, place, true);
}

static bool add_cell(yard_body *body, overlaps *all, yard_cell at)
{
    overlap *cell = overlap_at(all, at);
    if (cell->number)
        return true;
    cell->number = (uint16_t)(body->cells.count + 1);
    return YARD_PUSH(body->cells, (yard_body_cell){(int8_t)at.x, (int8_t)at.y, !cell->is_stood_on});
}

/* Breadth first from the anchor. */
static bool join(yard_body *body, overlaps *all, const yard_footprint *footprint)
{
    bool ok = add_cell(body, all, (yard_cell){footprint->shape.anchor, footprint->shape.anchor});
    for (size_t from = 0; ok && from < body->cells.count; from++) {
        const yard_cell at = {body->cells.items[from].x, body->cells.items[from].y};
        for (unsigned rest = overlap_at(all, at)->sides; ok && rest; rest &= rest - 1) {
            const unsigned direction = (unsigned)__builtin_ctz(rest);
            const yard_cell next = yard_cell_moved(at, direction, 1);
            ok = add_cell(body, all, next);
            const uint16_t to = (uint16_t)(overlap_at(all, next)->number - 1);
            if (ok && to > from)
                ok = YARD_PUSH(body->sides,
                               (yard_body_side){(uint16_t)from, to, (uint8_t)direction});
        }
    }
    if (!ok)
        yard_body_clear(body);
    return ok;
}

bool yard_body_standing(yard_body *body, const yard_footprint *footprint, int shifted)
{
    overlaps all = {0};
    add_standing(&all, footprint, shifted, (yard_cell){0, 0});
    return join(body, &all, footprint);
}

bool yard_body_stepping(yard_body *body, const yard_footprint *footprint, int shifted,
                        unsigned axis, int bend)
{
    const bool is_hex = yard_grid_is_hex(footprint->grid);
    const yard_cell end = yard_step(axis);
    const bool changes_line = yard_grid_shifts_columns(footprint->grid) ? end.x : end.y;
    const yard_step_stencil *step = &footprint->stepping[shifted][axis][bend];
    overlaps all = {0};
    add_standing(&all, footprint, shifted, (yard_cell){0, 0});
    add_standing(&all, footprint, is_hex && shifted != changes_line, end);
    add_stencil(&all, step->cells, step->count, (yard_cell){is_hex ? 0 : yard_min(0, end.x), 0},
                false);
    return join(body, &all, footprint);
}

void yard_body_clear(yard_body *body)
{
    free(body->cells.items);
    free(body->sides.items);
    *body = (yard_body){0};
}
