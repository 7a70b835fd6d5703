// The worker's two calls. Both throw an Error with the service's own words.

async function call(name, partition, options) {
  const response = await fetch(`inspect/${name}?partition=${encodeURIComponent(partition)}`, options);
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return response.json();
}

export const readStatus = (partition) => call("status", partition);

export async function runJob(partition, job) {
  const reply = await call("job", partition, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ deadline_ms: 25000, ...job }),
  });
  if (reply.error) throw Object.assign(new Error(reply.error.message), { code: reply.error.code });
  return reply;
}

// Calls made while `task` runs become one more run after it, so a drag cannot flood the workers.
export function coalesced(task, onError) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await task().catch(onError);
    }
    isRunning = false;
  };
}
