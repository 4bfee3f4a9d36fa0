# A GitHub Actions job that fails unless the image, as it is shipped, stops cleanly within its grace period.
# It checks the verdict's line and not the exit status, because the app itself could exit 0 if the test never starts.
# Set PODINIT_STOP_SIGNAL to the image's STOPSIGNAL if it has one, and PODINIT_TEST_EXPECT to a file that it saves.
name: stop
on: push
jobs:
  stop:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - name: Build the image
        run: |
          docker build -t my-app:1 .
      - name: Fetch podinit
        run: |
          docker run --rm -u "$(id -u)" -v "$RUNNER_TEMP:/out" podinit:0.2.0 --install /out
      - name: Test its stop
        run: |
          docker run --rm --init -v "$RUNNER_TEMP/podinit:/sbin/docker-init:ro" \
            -e PODINIT_TEST_STOP=5s -e PODINIT_TEST_LIMIT=30s my-app:1 2>&1 | tee "$RUNNER_TEMP/stop.log"
          grep -q '^verdict: PASS' "$RUNNER_TEMP/stop.log"
