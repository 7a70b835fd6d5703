#include "sdk/client/edited_worlds.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORLDS = 1 << 16 };

static int compare(const void *a, const void *b)
{
    return strcmp(((const yard_edited_world *)a)->world, ((const yard_edited_world *)b)->world);
}

void yard_edited_worlds_init(yard_edited_worlds *worlds)
{
    *worlds = (yard_edited_worlds){0};
    TAILQ_INIT(&worlds->by_age);
}

void yard_edited_worlds_clear(yard_edited_worlds *worlds)
{
    tdestroy(worlds->tree, free);
    yard_edited_worlds_init(worlds);
}

yard_edited_world *yard_edited_worlds_find(const yard_edited_worlds *worlds, const char *world)
{
    yard_edited_world **node = tfind(&(yard_edited_world){.world = world}, &worlds->tree, compare);
    return node ? *node : NULL;
}

static yard_edited_world *add(yard_edited_worlds *worlds, const char *world)
{
    size_t size = strlen(world) + 1;
    yard_edited_world *edited = calloc(1, sizeof *edited + size);
    if (!edited)
        return NULL;
    edited->world = memcpy(edited + 1, world, size);
    if (!tsearch(edited, &worlds->tree, compare)) {
        free(edited);
        return NULL;
    }
    if (++worlds->count > MAX_WORLDS)
        yard_edited_worlds_remove(worlds, TAILQ_FIRST(&worlds->by_age));
    return edited;
}

yard_edited_world *yard_edited_worlds_touch(yard_edited_worlds *worlds, const char *world)
{
    yard_edited_world *edited = yard_edited_worlds_find(worlds, world);
    if (edited)
        TAILQ_REMOVE(&worlds->by_age, edited, by_age);
    else if (world[0])
        edited = add(worlds, world);
    if (edited)
        TAILQ_INSERT_TAIL(&worlds->by_age, edited, by_age);
    return edited;
}

void yard_edited_worlds_remove(yard_edited_worlds *worlds, yard_edited_world *edited)
{
    if (!edited)
        return;
    tdelete(edited, &worlds->tree, compare);
    TAILQ_REMOVE(&worlds->by_age, edited, by_age);
    worlds->count--;
    free(edited);
}
