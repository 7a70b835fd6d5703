#!lua flags=allow-oom
-- Every script begins with this. They run in a full Redis too, or it could never free itself.
-- A script does not roll back, so each orders its writes to be safe if it stops half way.

local GROUP, WAITING = 'workers', 'waiting/'
local REPLY_OVERHEAD, LARGE_PUSH_BYTES = 16, 65536 -- see reply_lists.lua

-- Redis 7.2.0 to 7.2.4 would pass a round number on as 1e+5.
local function integer(number)
  return string.format('%.0f', number)
end

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function id_ms(id)
  return tonumber(string.match(id, '^%d+'))
end

local function is_after(a, b)
  local a_ms, a_sequence = string.match(a, '^(%d+)-(%d+)$')
  local b_ms, b_sequence = string.match(b, '^(%d+)-(%d+)$')
  if a_ms ~= b_ms then
    return tonumber(a_ms) > tonumber(b_ms)
  end
  return tonumber(a_sequence) > tonumber(b_sequence)
end
