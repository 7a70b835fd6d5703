-- Shared by the scripts that push replies and the one that evicts them.
--
-- Redis does not say how many bytes a list has, so the hash `unread` has a record for each client
-- that may have replies waiting: "BYTES COUNT", as of the last push. A third number says since when
-- the client has read nothing (see evict.lua), or is 0 if it has just been seen to read. A fourth is
-- there while the total is near its limit: the unread bytes past which its jobs are refused.

-- The last thing in the list of a client that is cut off. Until it is read, replies are dropped.
local LOSS_NOTICE = '{"id":"","status":"error","error":{"code":"replies_lost","message":"too many replies were left unread, so some were dropped; send again what is unanswered"}}'

-- For a list that now has `length` replies: its bytes, taken to be in proportion, and the record's
-- other numbers. Replies that a worker of release 0.1 pushed are counted at the same mean size.
local function read_record(record, length)
  local bytes, count, since, share = string.match(record, '^(%d+) (%d+) ?(%d*) ?(%d*)$')
  return math.ceil(bytes * length / count), length < tonumber(count) and '0' or since, tonumber(share)
end

local function record_of(bytes, count, since, share)
  local form = since == '' and '%d %d' or share and '%d %d %s %d' or '%d %d %s'
  return string.format(form, bytes, count, since, share)
end

local function renew_list(key, ttl_ms, deadlines)
  if deadlines then
    keep_until(key, now_ms() + ttl_ms, deadlines)
  else
    redis.call('PEXPIRE', key, ttl_ms)
  end
end

