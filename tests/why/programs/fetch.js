// Fetches a URL.
require('http').get(process.argv[2], (reply) => reply.resume());
