#!/bin/bash
# As Selenium's entrypoint: asks the node to drain, and only then stops it.
trap 'curl -fsS --noproxy "*" -X POST -o result http://127.0.0.1:8080/drain; kill $!; wait' TERM
./grid_node.py &
wait
