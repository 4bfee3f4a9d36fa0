<?php
// A request that waits 7 s for a program, as one does that converts an upload.
$job = proc_open(["/usr/bin/python3", "-c", "import job; job.work(7)"], [], $pipes);
echo proc_close($job) === 0 ? "done\n" : "failed\n";
