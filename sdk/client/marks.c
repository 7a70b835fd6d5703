#include "sdk/client/marks.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MARKS = 1 << 16 };

static int compare(const void *a, const void *b)
{
    return strcmp(((const yard_mark *)a)->world, ((const yard_mark *)b)->world);
}

void yard_marks_init(yard_marks *marks)
{
    *marks = (yard_marks){0};
    TAILQ_INIT(&marks->by_age);
}

void yard_marks_clear(yard_marks *marks)
{
    tdestroy(marks->tree, free);
    yard_marks_init(marks);
}

yard_mark *yard_marks_find(const yard_marks *marks, const char *world)
{
    yard_mark **node = tfind(&(yard_mark){.world = world}, &marks->tree, compare);
    return node ? *node : NULL;
}

static yard_mark *add(yard_marks *marks, const char *world)
{
    size_t size = strlen(world) + 1;
    yard_mark *mark = calloc(1, sizeof *mark + size);
    if (!mark)
        return NULL;
    mark->world = memcpy(mark + 1, world, size);
    if (!tsearch(mark, &marks->tree, compare)) {
        free(mark);
        return NULL;
    }
    if (++marks->count > MAX_MARKS)
        yard_marks_remove(marks, TAILQ_FIRST(&marks->by_age));
    return mark;
}

yard_mark *yard_marks_touch(yard_marks *marks, const char *world)
{
    yard_mark *mark = yard_marks_find(marks, world);
    if (mark)
        TAILQ_REMOVE(&marks->by_age, mark, by_age);
    else if (world[0])
        mark = add(marks, world);
    if (mark)
        TAILQ_INSERT_TAIL(&marks->by_age, mark, by_age);
    return mark;
}

void yard_marks_remove(yard_marks *marks, yard_mark *mark)
{
    if (!mark)
        return;
    tdelete(mark, &marks->tree, compare);
    TAILQ_REMOVE(&marks->by_age, mark, by_age);
    marks->count--;
    free(mark);
}
