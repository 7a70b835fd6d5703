#pragma once
#include "maps/base/clock.h"
