/* What is known of a cell, beside its cost, while a navigation tile is made. */
#pragma once

/* Each of the low four says that a fence bars the step in that direction. */
enum {
    YARD_FENCED = 0xF,
    YARD_STRADDLES = 1 << 4, /* a large unit here would have a fence through it */
    YARD_STOPS = 1 << 5,     /* in a zone of control */
    YARD_CLOSED = 1 << 6,    /* its cost is 0, but it is no wall: diagonals pass beside it */
    /* The reverse, for which the same bit serves: it has a cost, but diagonals take it for a wall.
     */
    YARD_BREACHED = YARD_CLOSED,
    /* At its south-east corner, a disc has room for the diagonal step between two places where it
     * cannot stand. */
    YARD_OPEN_PINCH = 1 << 7,
};
