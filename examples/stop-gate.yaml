# A GitHub Actions job that fails unless the image stops cleanly within its grace period. The image needs no podinit.
# Set PODINIT_STOP_SIGNAL to its STOPSIGNAL, if it has one.
name: stop
on: push
jobs:
  stop:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Build the image
        run: docker build -t my-app:1 .
      - name: Fetch podinit
        run: docker run --rm -u "$(id -u)" -v "$RUNNER_TEMP:/out" podinit:0.1.0 --install /out
      - name: Test its stop
        run: >-
          docker run --rm --init -v "$RUNNER_TEMP/podinit:/sbin/docker-init:ro"
          -e PODINIT_TEST_STOP=5s -e PODINIT_TEST_LIMIT=30s my-app:1
