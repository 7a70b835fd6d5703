#include "config/nearest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "maps/base/geometry.h"

enum { COMPARED = 63 }; /* characters of each word */

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strnlen(b, COMPARED);
    int32_t row[COMPARED + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = (int32_t)j;
    for (size_t i = 0; a[i] && i < COMPARED; i++) {
        int32_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            int32_t replaced = diagonal + (tolower((unsigned char)a[i]) != b[j - 1]);
            diagonal = row[j];
            row[j] = yard_min(replaced, yard_min(row[j], row[j - 1]) + 1);
        }
    }
    return (size_t)row[length];
}

void yard_nearest_offer(yard_nearest *search, const char *word)
{
    /* A word that begins with what was typed is as good as one slip. */
    size_t distance = edit_distance(search->typed, word);
    if (distance > 1 && strncmp(word, search->typed, strlen(search->typed)) == 0)
        distance = 1;
    if (search->best[0] && distance >= search->distance)
        return;
    snprintf(search->best, sizeof search->best, "%s", word);
    search->distance = distance;
}
