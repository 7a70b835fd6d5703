/* A small partition for the job and edit targets. */
#pragma once
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "workers/engine/engine.h"

/* Worlds are kept small, or every input would spend its time filling one. */
static inline yard_engine *small_partition(void)
{
    static const char *const edits[] = {
        "{\"op\":\"partition.configure\",\"max_side\":200}",
        ("{\"op\":\"world.create\",\"world\":\"w\",\"width\":130,\"height\":70,\"fill\":1,"
         "\"changes\":["
         "{\"do\":\"paint\",\"circle\":[40,30,9],\"terrain\":0},"
         "{\"do\":\"paint\",\"rect\":[36,28,3,3],\"terrain\":7}]}"),
        ("{\"op\":\"world.create\",\"world\":\"h\",\"width\":40,\"height\":9,\"fill\":1,"
         "\"floors\":3,\"heights\":true,\"changes\":["
         "{\"do\":\"paint\",\"rect\":[0,0,40,9],\"height\":0},"
         "{\"do\":\"paint\",\"rect\":[32,0,8,5],\"floor\":1,\"height\":1},"
         "{\"do\":\"ramp\",\"name\":\"r\",\"edges\":[[[31,1,0],[32,1,1]]]}]}")};
    yard_engine *engine = yard_engine_create((yard_cache_options){.budget_bytes = 8 << 20});
    for (size_t i = 0; i < sizeof edits / sizeof edits[0]; i++)
        if (!yard_engine_edit(engine, edits[i], NULL, 0).ok)
            abort();
    return engine;
}

/* Whatever was asked, the reply must be JSON. */
static inline void check_reply(yard_engine_reply reply)
{
    json_t *parsed = json_loadb(reply.json, reply.size, JSON_ALLOW_NUL, NULL);
    if (!json_is_string(json_object_get(parsed, "status")))
        abort();
    json_decref(parsed);
}
