# Builds podinit from source with any engine, for the engine's architecture. The image holds only /podinit.
#   docker build -t podinit:0.1.0 -f Containerfile .
ARG BASE=docker.io/library/debian:12
FROM $BASE AS build
# git gives --version its commit.
RUN apt-get update && apt-get install -y --no-install-recommends git
WORKDIR /src
# The libraries come first, so that a change to podinit does not compile them again.
COPY scripts/toolchain scripts/
COPY scripts/lib/ scripts/lib/
RUN scripts/toolchain
COPY . .
RUN rm -rf build && scripts/build init

FROM scratch
COPY --from=build /src/build/podinit /podinit
ENTRYPOINT ["/podinit"]
CMD ["--pause"]
