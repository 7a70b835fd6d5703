-- Moves a dead job back to its stream. Returns 0 if it has no body or nobody to answer.
local dead, id = KEYS[1], ARGV[1]
local streams = { jobs = KEYS[2], bulk = KEYS[3] }

local entry = redis.call('XRANGE', dead, id, id)[1]
if not entry then
  return redis.error_reply('there is no dead job with that ID')
end
local job = {}
for i = 1, #entry[2], 2 do
  job[entry[2][i]] = entry[2][i + 1]
end
if not (job.client and job.id and job.body and streams[job.stream]) then
  return 0
end
local fields = { 'client', job.client, 'id', job.id, 'body', job.body, job.data and 'data', job.data }
redis.call('XADD', streams[job.stream], '*', unpack(fields, 1, job.data and 8 or 6))
redis.call('XDEL', dead, id)
return 1
