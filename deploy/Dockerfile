# From the top of the project: docker build --file deploy/Dockerfile --tag pathyard .
FROM debian:12-slim AS build
COPY deploy/install-packages.sh /usr/local/bin/
RUN install-packages.sh package
COPY . /source
WORKDIR /build
RUN cmake -S /source -B . -DCMAKE_BUILD_TYPE=Release -DPATHYARD_BAKE=OFF \
    && cmake --build . --parallel "$(nproc)" && cpack

# The CA certificates are for a rediss:// URL that names none.
FROM debian:12-slim
COPY --from=build /build/pathyard_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates /tmp/pathyard_*.deb \
    && rm -rf /tmp/pathyard_*.deb /var/lib/apt/lists/*
USER 65534:65534
ENV PATHYARD_HTTP=:9750
EXPOSE 9750
ENTRYPOINT ["pathyard"]
CMD ["serve"]
