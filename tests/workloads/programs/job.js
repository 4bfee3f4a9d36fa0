// A job with no handler of its own, as job.py is.
const fs = require("fs");

fs.writeFileSync("ready", "");
const poll = setInterval(() => {
  if (!fs.existsSync("stopping")) return;
  clearInterval(poll);
  setTimeout(() => fs.writeFileSync("output", "done\n"), 7000);
}, 50);
