# Go builds for any platform on the builder's own, so no emulator is needed.
# The classic builder does not set BUILDPLATFORM, and takes "linux" for its own platform.
FROM --platform=${BUILDPLATFORM:-linux} golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
ARG TARGETOS
ARG TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /image/bin/ \
      -ldflags "-s -w ${VERSION:+-X github.com/wordmill/wordmill/internal/presenting/cli.version=$VERSION}" \
      ./cmd/... ./deploy/compose/asowner \
 && mkdir -p /image/etc/ssl/certs && cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ \
 && cp LICENSE NOTICE /image/ \
 && mkdir -m 1777 /image/spill

FROM scratch
COPY --from=build /image /
ENV PATH=/bin TMPDIR=/spill
USER 65532:65532
CMD ["submit", "--help"]
