/* Finds the word that a mistyped one was most likely meant to be. */
#pragma once
#include <stddef.h>

/* Set `typed`, leave the rest zero, and offer each known word. */
typedef struct {
    const char *typed;
    char best[64]; /* empty until one is offered */
    size_t distance;
} yard_nearest;

void yard_nearest_offer(yard_nearest *search, const char *word);
