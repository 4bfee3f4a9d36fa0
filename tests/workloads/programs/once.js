// Needs 7 s after SIGTERM to save its work. A second SIGTERM finds no handler, and kills it.
const fs = require("node:fs");

const running = setInterval(() => {}, 60000);
process.once("SIGTERM", () => {
  setTimeout(() => {
    fs.writeFileSync("result", "done\n");
    clearInterval(running);
  }, 7000);
});
fs.writeFileSync("ready", "");
