/* Pixels, the few letters that label a picture, and PNG files. */
#pragma once
#include "maps/base/geometry.h"

typedef struct {
    uint8_t red, green, blue;
} yard_colour;

typedef struct {
    yard_colour *pixels; /* the owner frees them */
    int32_t width, height;
} yard_canvas;

/* For a canvas that has its size. This and yard_canvas_save return false after complaining. */
bool yard_canvas_open(yard_canvas *canvas, yard_colour background);
bool yard_canvas_save(const yard_canvas *canvas, const char *path);

static inline yard_colour *yard_canvas_pixel(const yard_canvas *canvas, int32_t x, int32_t y)
{
    return &canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x];
}

/* It is clipped to the canvas. */
void yard_canvas_fill(const yard_canvas *canvas, yard_rect rect, yard_colour colour);

enum { YARD_LETTER_WIDTH = 6, YARD_LETTER_HEIGHT = 7 }; /* in dots, with the gap after it */

/* A dot is `dot` pixels wide. There are digits, the capitals of FLOOR, UP and DOWN, and # for a
 * block. Any other character is a space. */
void yard_canvas_write(const yard_canvas *canvas, yard_cell corner, int32_t dot, const char *text,
                       yard_colour colour);
