# docker build -t jittop:0.2.0 .
# docs/kubernetes.md says how to run the image, and how far it has been tried. It has not been run on a cluster.
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
    build-essential meson ninja-build pkg-config libglib2.0-dev libncurses-dev libjansson-dev libinih-dev libarchive-dev \
    libcurl4-openssl-dev libmicrohttpd-dev zlib1g-dev libexpat1-dev libsqlite3-dev libzstd-dev scdoc dpkg-dev
COPY . /source
RUN /source/share/debian/build.sh /source /package

FROM debian:12-slim
# The package depends on every library, also on those that jittop loads on demand.
RUN --mount=type=bind,from=build,source=/package,target=/package \
    apt-get update && apt-get install -y --no-install-recommends /package/jittop_*.deb ca-certificates \
    && rm -rf /var/lib/apt/lists/*
ENV LANG=C.UTF-8
USER 65534:65534
ENTRYPOINT ["jittop"]
CMD ["--help"]
