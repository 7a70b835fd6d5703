/* An exported world is a file of saved worlds (checkpoint.h) that has exactly one. */
#pragma once
#include "workers/replica/checkpoint.h"

/* False if memory ran out. */
bool yard_export_encode(const yard_named_world *world, yard_archive *file);

/* The caller owns a reference to the snapshot. A refusal calls the file "it". */
bool yard_export_decode(yard_bytes file, yard_named_world *world, yard_fault *fault);
