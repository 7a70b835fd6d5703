-- Keeps track of which file each world in the workers' settings was made from; see configured.h.
-- For each world, `state` has the edit that last created it, and a record of the current file, the
-- files that it replaced, and the live workers that have it (`holders`). The steps are:
--   look  returns how the worker's file stands against that record, that edit's ID, and 1 if a worker
--         of level 1 is alive
--   set   makes it the current file, unless another worker has created the world since `seen`. It
--         adds any `fork` and `body` as edits, and returns the ID of the second.
local state, edits, workers, losses = unpack(KEYS)
local step, world, file, worker, seen, fork, lost, id, body, data = unpack(ARGV)
local CURRENT, UNRECORDED, NEW, REPLACED, OUTRANKED = 0, 1, 2, 3, 4
local REPLACED_FILES_KEPT = 100

local stored = redis.call('HMGET', state, 'preload:' .. world, 'file:' .. world)
local created = stored[1] or '0-0'
local record = stored[2] and cjson.decode(stored[2]) or { replaced = {}, holders = {} }

local holders, now = {}, now_ms()
for _, holder in ipairs(record.holders) do
  if holder ~= worker and id_ms(redis.call('HGET', workers, holder) or '0') >= now then
    holders[#holders + 1] = holder
  end
end

local function hold()
  if record.file ~= file then
    record.replaced[#record.replaced + 1] = record.file
    if #record.replaced > REPLACED_FILES_KEPT then
      table.remove(record.replaced, 1)
    end
    holders = {}
  end
  holders[#holders + 1] = worker
  record.file, record.holders = file, holders
  redis.call('HSET', state, 'file:' .. world, cjson.encode(record))
end

local function look()
  if record.file == file then
    hold()
    return CURRENT
  end
  for _, replaced in ipairs(record.replaced) do
    if replaced == file then
      return #holders > 0 and OUTRANKED or REPLACED
    end
  end
  return record.file and NEW or UNRECORDED
end

if step == 'look' then
  return { look(), created, has_worker_of_level_1(workers) and 1 or 0 }
end

if is_after(created, seen) then
  return ''
end
local added = ''
if fork ~= '' then
  redis.call('XADD', edits, '*', 'body', fork)
end
if body ~= '' then
  added = redis.call('XADD', edits, '*', 'id', id, 'body', body, 'data', data)
  redis.call('HSET', state, 'preload:' .. world, added)
end
if fork ~= '' then
  store_loss(state, losses, world, added .. lost)
end
hold()
return added
