# From the repository's root: docker build --file deploy/Dockerfile --tag freshet .
FROM --platform=$BUILDPLATFORM node:22.22.3-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && node services/cli/build.mjs

# The bundle needs no npm packages, and is the same on every platform. npm run test:pods runs it on this version of Node.
FROM node:22.22.3-alpine
COPY --from=build /src/package.json /opt/freshet/package.json
COPY --from=build /src/dist /opt/freshet/dist
RUN ln -s /opt/freshet/dist/freshet.js /usr/local/bin/freshet
# A number, so that the kubelet can tell that it is not root.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["freshet"]
