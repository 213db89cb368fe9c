// Preloaded into a command: kills the process just before its Nth rename or removal of a file.
const fs = require('node:fs/promises');

let stepsLeft = Number(process.env.KILL_AT_STEP);
for (const name of ['rename', 'rm']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (--stepsLeft === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}
