# podinit mounted into an unchanged image, with its options in the environment.
#   scripts/build && docker compose -f examples/compose.yaml up
services:
  app:
    image: busybox:1.35
    entrypoint: [/podinit, --]
    command: [sh, -c, "/app; echo done"]
    environment:
      PODINIT_HOLD: failure
    volumes:
      - ../build/podinit:/podinit:ro
      - ./app:/app:ro
