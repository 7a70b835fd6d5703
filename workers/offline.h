/* Former names, until their last users have moved. */
#pragma once
#include "workers/engine/engine.h"
#define yard_offline yard_engine
#define yard_offline_reply yard_engine_reply
#define yard_offline_create yard_engine_create
#define yard_offline_share yard_engine_share
#define yard_offline_destroy yard_engine_destroy
#define yard_offline_edit yard_engine_edit
#define yard_offline_job yard_engine_job
#define yard_offline_field yard_engine_field
#define yard_offline_world yard_engine_world
#define yard_offline_fields yard_engine_fields
#define yard_offline_cache yard_engine_cache
#define yard_offline_searcher yard_engine_searcher
