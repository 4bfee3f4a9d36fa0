# Builds podinit from source with any engine, for the engine's architecture. The image holds /podinit and the licences.
#   docker build -t podinit:0.2.0 -f Containerfile .
ARG BASE=docker.io/library/debian:12
FROM $BASE AS build
# git gives --version its commit.
RUN apt-get update && apt-get install -y --no-install-recommends git
WORKDIR /src
# The libraries come first, so that a change to podinit does not compile them again.
COPY scripts/toolchain scripts/
COPY scripts/lib/ scripts/lib/
COPY packaging/ packaging/
RUN scripts/toolchain
COPY . .
RUN rm -rf build && scripts/build init

FROM scratch
COPY --from=build /src/build/podinit /podinit
COPY --from=build /src/LICENSE /usr/share/common-licenses/LGPL-2.1 /licenses/
# A number, since runAsNonRoot cannot check a name.
USER 65532:65532
ENTRYPOINT ["/podinit"]
CMD ["--pause"]
