FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/plan-conformance
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/plan-conformance
