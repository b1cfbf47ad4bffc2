function spin(/** @type {number} */ count) {
  let sum = 0;
  for (let i = 0; i < count; i++) { // LOOP
    sum = (sum * 31 + i) % 1000003; // BODY
  }
  return sum;
}

const { process } = /** @type {any} */ (globalThis);
const start = process.cpuUsage();
while (process.cpuUsage(start).user < 400e3) {
  spin(1e6);
}
console.log(`/tmp/perf-${process.pid}.map`);
