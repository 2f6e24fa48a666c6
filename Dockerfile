FROM debian:trixie-slim

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates chromium fonts-liberation git postgresql-client python3 python3-venv tini xvfb \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home avito \
    && install -d -o avito -g avito -m 0700 /data \
    && install -d -m 1777 /tmp/.X11-unix \
    && python3 -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH DATA_DIR=/data LANG=C.UTF-8 PYTHONUNBUFFERED=1

WORKDIR /app
COPY requirements*.txt ./
# In one go, so that the operator's packages cannot move our pins.
RUN touch requirements-local.txt && pip install --no-cache-dir -r requirements.txt -r requirements-local.txt
COPY pyproject.toml README.md ./
COPY avito_parser avito_parser
RUN pip install --no-cache-dir --no-deps .

USER avito
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=60s --timeout=30s --start-period=120s CMD ["avito-parser", "health"]
ENTRYPOINT ["tini", "--", "avito-parser"]
CMD ["start"]
