FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv && python -m venv /opt/trusttrace
COPY pyproject.toml README.md /source/
COPY trusttrace /source/trusttrace
# Add `train` for `trusttrace train`.
ARG EXTRAS=sql,cluster
RUN uv pip install --no-cache --compile-bytecode --torch-backend cpu --python /opt/trusttrace "/source[$EXTRAS]"

FROM python:3.12-slim
COPY --from=build /opt/trusttrace /opt/trusttrace
RUN useradd --uid 10001 --create-home trusttrace && install -d -o trusttrace -m 700 /data
ENV PATH=/opt/trusttrace/bin:$PATH TRUSTTRACE_WORKSPACE=/data/workspace XDG_CACHE_HOME=/data/cache
USER 10001
WORKDIR /data
VOLUME /data
ENTRYPOINT ["trusttrace"]
CMD ["--help"]
