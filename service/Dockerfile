# Build it in a folder that holds the packed file. The image holds no workspace and no key. See docs/guides/service.md.
FROM node:22-bookworm-slim

# The package is installed from its file: on npm, its name may be a stranger's.
COPY interlock-gate-*.tgz /tmp/interlock-gate.tgz
# The image's own user has the id 1000, as the host's first user does, and an agent may well run as that one.
RUN npm install --ignore-scripts --no-audit --no-fund --prefix /opt/interlock /tmp/interlock-gate.tgz \
  && npm cache clean --force \
  && groupadd --gid 10001 interlock \
  && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /workspace --shell /usr/sbin/nologin interlock \
  && install --directory --owner 10001 --group 10001 --mode 0700 /workspace

ENV PATH=/opt/interlock/node_modules/.bin:$PATH
USER 10001:10001
WORKDIR /workspace
VOLUME /workspace
EXPOSE 8787
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8787/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["interlock"]
CMD ["serve", "--watch", "--host", "0.0.0.0", "--allow-host", "interlock"]
