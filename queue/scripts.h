/* The Lua scripts. Each is scripts/common.lua followed by the files that are listed for it; the
 * build turns scripts/NAME.lua into the string YARD_LUA_NAME. */
#pragma once

#define YARD_SCRIPTS(SCRIPT)                                                                       \
    SCRIPT(JOIN, YARD_LUA_JOIN)                                                                    \
    SCRIPT(                                                                                        \
        FINISH,                                                                                    \
        YARD_LUA_FINISH_LONE YARD_LUA_EXPIRY YARD_LUA_UNREAD YARD_LUA_REPLY_LISTS YARD_LUA_FINISH) \
    SCRIPT(EVICT, YARD_LUA_EXPIRY YARD_LUA_UNREAD YARD_LUA_EVICT)                                  \
    SCRIPT(ANSWER,                                                                                 \
           YARD_LUA_EXPIRY YARD_LUA_UNREAD YARD_LUA_REPLY_LISTS YARD_LUA_LEVELS YARD_LUA_ANSWER)   \
    SCRIPT(SET_ASIDE, YARD_LUA_QUEUES YARD_LUA_SET_ASIDE)                                          \
    SCRIPT(TAKE_WAITING, YARD_LUA_QUEUES YARD_LUA_TAKE_WAITING)                                    \
    SCRIPT(RECLAIM, YARD_LUA_RECLAIM)                                                              \
    SCRIPT(HEARTBEAT, YARD_LUA_EXPIRY YARD_LUA_HEARTBEAT)                                          \
    SCRIPT(WORKING_SET, YARD_LUA_WORKING_SET)                                                      \
    SCRIPT(CHECKPOINT, YARD_LUA_CHECKPOINT)                                                        \
    SCRIPT(PRELOAD, YARD_LUA_LEVELS YARD_LUA_STORE_LOSS YARD_LUA_PRELOAD)                          \
    SCRIPT(LOSSES, YARD_LUA_STORE_LOSS YARD_LUA_LOSSES)                                            \
    SCRIPT(VERDICTS, YARD_LUA_LEVELS YARD_LUA_VERDICTS)                                            \
    SCRIPT(APPEND, YARD_LUA_APPEND)                                                                \
    SCRIPT(CENSUS, YARD_LUA_CENSUS)                                                                \
    SCRIPT(COUNT_UNREAD, YARD_LUA_EXPIRY YARD_LUA_UNREAD YARD_LUA_COUNT_UNREAD)                    \
    SCRIPT(SKIP, YARD_LUA_SKIP)                                                                    \
    SCRIPT(RETRY, YARD_LUA_RETRY)                                                                  \
    SCRIPT(FIELD_STORE, YARD_LUA_EXPIRY YARD_LUA_FIELD_STORE)

#define YARD_SCRIPT_NAME(name, source) YARD_SCRIPT_##name,
typedef enum { YARD_SCRIPTS(YARD_SCRIPT_NAME) YARD_SCRIPT_COUNT } yard_script;
